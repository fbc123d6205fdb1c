"""Expands FILE arguments, which may be directories or wildcards, so that every entry is accounted for."""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mpaa_core.atomic_write import TEMPORARY_PREFIX
from mpaa_core.reading import EXTENSIONS
from mpaa_core.reading.format_detection import OLD_FORMATS

# Word's lock files, macOS resource forks, and the temporary files of LibreOffice and of this package.
_AUXILIARY_PREFIXES = ("~$", "._", TEMPORARY_PREFIX)
_HIDDEN_NAME = re.compile(r"\.[A-Za-z_]")  # ".git", but not a title such as "...And Justice" or ".45"


@dataclass(frozen=True)
class InputFile:
    """`is_optional` marks a directory entry whose extension is not a script's: if it cannot be read, it is
    skipped instead of failing. An entry with a `skip_reason` is not opened."""

    path: str
    is_optional: bool = False
    skip_reason: str | None = None


def find_input_files(argument: str) -> list[InputFile]:
    """The files that `argument` names, sorted by path."""
    if os.path.lexists(argument):
        return _expand_path(argument)
    # The Windows shells leave wildcards to the program.
    matches = []
    for path in sorted(glob.glob(argument, include_hidden=True)):  # noqa: PTH207
        skip_reason = _get_skip_reason(Path(path))
        matches += [InputFile(path, skip_reason=skip_reason)] if skip_reason else _expand_path(path)
    return matches or [InputFile(argument)]


def _expand_path(path: str) -> list[InputFile]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises if a parent is not searchable)
        return [InputFile(path)]
    return sorted(_walk_directory(path), key=lambda file: file.path)


def _walk_directory(root: str) -> Iterator[InputFile]:
    """Symbolic links are followed after the real directories, and each directory is visited once."""
    pending_directories, visited_directories = [Path(root)], set()
    while pending_directories:
        directory = pending_directories.pop()
        if (real_path := os.path.realpath(directory)) in visited_directories:
            yield InputFile(str(directory), skip_reason="It links to a folder that was already read.")
            continue
        visited_directories.add(real_path)
        try:
            entries = sorted(directory.iterdir())
        except OSError:
            yield InputFile(str(directory))  # opening it reports the cause
            continue
        for entry in entries:
            if reason := _get_skip_reason(entry):
                yield InputFile(str(entry), skip_reason=reason)
            elif os.path.isdir(entry):  # noqa: PTH112
                pending_directories.insert(0 if entry.is_symlink() else len(pending_directories), entry)
            else:
                yield InputFile(str(entry), is_optional=not _has_script_extension(entry))


def _get_skip_reason(path: Path) -> str | None:
    if path.name.startswith(_AUXILIARY_PREFIXES):
        return "It is a lock file or a temporary file."
    if _HIDDEN_NAME.match(path.name) and not _has_script_extension(path):
        return "It is hidden."
    if os.path.exists(path) and not (path.is_file() or path.is_dir()):  # noqa: PTH110
        return "It is not a regular file."  # opening a named pipe would block
    return None


def _has_script_extension(path: Path) -> bool:
    return path.suffix.lower() in (*EXTENSIONS, *OLD_FORMATS)
