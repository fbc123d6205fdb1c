"""Starts and completes a checkpoint on disk. The manifest is written last, so a partial one cannot load."""

import json
from collections.abc import Mapping
from pathlib import Path

from mpaa_core.rating.checkpoint import EVALUATION, MANIFEST, compute_checksums


def clear_checkpoint(directory: Path) -> None:
    """Create `directory`, and delete any earlier checkpoint's manifest, film map and evaluations."""
    directory.mkdir(parents=True, exist_ok=True)
    for pattern in (MANIFEST, "film_map.*", EVALUATION.format(split="*")):
        for stale in directory.glob(pattern):
            stale.unlink()


def write_manifest(directory: Path, metadata: Mapping[str, object]) -> None:
    # `metadata` sets a higher format if the checkpoint needs a newer reader.
    """Write the manifest: `metadata` and the checksums of the ONNX files in `directory`."""
    manifest = {"format": 2, **metadata, "checksums": compute_checksums(directory)}
    (directory / MANIFEST).write_text(json.dumps(manifest, indent=1, default=str) + "\n")
