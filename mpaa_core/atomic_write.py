"""Atomic file replacement: after any failure, a path holds its old content or the complete new content."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

TEMPORARY_PREFIX = ".~"


def make_temporary_name(suffix: str = "") -> str:
    return f"{TEMPORARY_PREFIX}{token_hex(8)}{suffix}"


@contextmanager
def atomic_output_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block completes and is deleted otherwise."""
    # The suffix is preserved because writers such as `numpy.save` choose the format by it.
    temporary_path = path.resolve().with_name(make_temporary_name(path.suffix))
    try:
        yield temporary_path
        replace_file(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with atomic_output_path(path) as temporary_path:
        temporary_path.write_bytes(content)


def replace_file(source: Path, destination: Path) -> None:
    """Sync `source` to disk and rename it over `destination`, whose permissions it takes.

    If `destination` is a symbolic link, its target is replaced. Both must be on one file system.
    """
    with source.open("rb+") as file:
        os.fsync(file.fileno())
    if destination.exists():
        shutil.copymode(destination, source)
    source.replace(destination.resolve())
