"""The paths named by `-o`. None is replaced without consent, and none is left partly written."""

import errno
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mpaa_core.atomic_write import make_temporary_name, replace_file, write_atomically
from mpaa_core.commands.console import ask_confirmation
from mpaa_core.errors import LensError, describe_os_error


@dataclass(frozen=True)
class OutputFile:
    """A validated output path. `may_replace` records the user's consent to replace an existing file."""

    path: Path
    may_replace: bool

    def write_content(self, content: bytes) -> None:
        self._check_consent()
        with translate_write_errors(self.path):
            write_atomically(self.path, content)

    def replace_with(self, source: Path) -> None:
        """Move the complete file `source`, which is in the same directory, to `path`."""
        self._check_consent()
        with translate_write_errors(self.path):
            replace_file(source, self.path)

    def _check_consent(self) -> None:
        """Another program may have created `path` since it was validated."""
        if not self.may_replace and self.path.exists():
            raise _make_exists_error(self.path)


def prepare_output_file(
    path: Path, input_files: Iterable[str], extensions: Collection[str], force: bool
) -> OutputFile:
    """Validate `path` before any slow work. An input file is never replaced, even with `force`."""
    with translate_write_errors(path):
        if path.exists() and any(os.path.exists(file) and path.samefile(file) for file in input_files):  # noqa: PTH110
            raise LensError(f"{path} is the script itself, which is never changed. Name a new file after -o.")
        if path.suffix.lower() not in extensions:
            raise LensError(f"The name after -o must end in {' or '.join(extensions)}, and {path} does not.")
        if path.exists() and not path.is_file():
            raise LensError(f"{path} is not a regular file. Name a new file after -o.")
        # A rename would succeed on a read-only file, so its permission is checked here.
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        probe = Path(os.path.realpath(path)).with_name(make_temporary_name())
        probe.touch()
        probe.unlink()
    if exists := path.exists():
        _require_consent(path, force)
    return OutputFile(path, may_replace=exists or force)


def check_output_directory(directory: Path, work_directory: Path, force: bool) -> None:
    """Require consent if `directory` has visible entries other than `work_directory`."""
    with translate_write_errors(directory):
        entries = [*directory.iterdir()] if directory.exists() else []
    if any(not entry.name.startswith(".") and entry != work_directory.resolve() for entry in entries):
        _require_consent(directory, force)


@contextmanager
def stage_directory(directory: Path) -> Iterator[Path]:
    """Yield an unused path on the file system of `directory`, and delete what remains there afterwards."""
    staging_directory = (directory if directory.exists() else directory.parent) / make_temporary_name()
    try:
        yield staging_directory
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)


def move_staged_files(staging_directory: Path, directory: Path, manifest_names: Collection[str]) -> None:
    """The manifests are removed first and moved last, so that a mixture of two models never loads."""
    staged_files = [path for path in staging_directory.rglob("*") if path.is_file()]
    with translate_write_errors(directory):
        for name in manifest_names:
            if (staging_directory / name).exists():
                (directory / name).unlink(missing_ok=True)
        for source in sorted(staged_files, key=lambda path: path.name in manifest_names):
            destination = directory / source.relative_to(staging_directory)
            destination.parent.mkdir(parents=True, exist_ok=True)
            replace_file(source, destination)


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LensError(f"{path} cannot be written: {describe_os_error(error)}.") from error


def _require_consent(path: Path, force: bool) -> None:
    if not force and not ask_confirmation(f"{path} already exists. Replace it?"):
        raise _make_exists_error(path)


def _make_exists_error(path: Path) -> LensError:
    return LensError(f"{path} already exists. Name another after -o, or add --force to replace it.")
