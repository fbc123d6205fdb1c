"""The checkpoints that a server offers."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mpaa_core.paths import DEFAULT_CHECKPOINT
from mpaa_core.rating.checkpoint import load_checkpoint

_CHECKPOINTS_VARIABLE = "MPAA_CHECKPOINTS"  # directories, separated as in PATH


def register_checkpoints(directories: Sequence[Path]) -> None:
    """Load each checkpoint now, so that an invalid one fails at startup and not in a session."""
    if directories:
        paths = (str(load_checkpoint(directory).directory) for directory in directories)
        os.environ[_CHECKPOINTS_VARIABLE] = os.pathsep.join(paths)


def list_checkpoints() -> dict[str, Path]:
    """The configured checkpoints, then the default, by display name. Pages never show the paths."""
    paths = os.environ.get(_CHECKPOINTS_VARIABLE, "").split(os.pathsep)
    directories = dict.fromkeys(Path(path).resolve() for path in [*paths, str(DEFAULT_CHECKPOINT)] if path)
    name_counts = Counter(directory.name for directory in directories)
    return {
        directory.name if name_counts[directory.name] == 1 else f"{directory.name} ({number})": directory
        for number, directory in enumerate(directories, 1)
    }
