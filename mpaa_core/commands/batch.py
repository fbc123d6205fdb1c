"""Processes many scripts one at a time, so that memory stays constant and one failure stops no others."""

import argparse
from collections.abc import Callable, Iterator
from typing import TypeVar

from tqdm import tqdm

from mpaa_core.commands.console import print_message
from mpaa_core.commands.discovery import InputFile, find_input_files
from mpaa_core.commands.script_input import read_script
from mpaa_core.errors import CheckpointError, LensError, PasswordNeeded, UnreadableScript
from mpaa_core.reading import EXTENSIONS
from mpaa_core.script import Script

Result = TypeVar("Result")

_NO_SCRIPTS = f"There is no script in this folder. Scripts' names end in {', '.join(EXTENSIONS)}."


class Batch:
    """The files that `options.files` names. `skipped_files` lists those found not to be scripts so far."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._files_by_argument = [(argument, find_input_files(argument)) for argument in options.files]
        self.skipped_files: list[str] = []

    def map_scripts(self, function: Callable[[Script], Result]) -> Iterator[tuple[str, Result | LensError]]:
        """Yield each script's path with the result of `function`, or with the error that prevented it."""
        file_count = sum(len(files) for _, files in self._files_by_argument)
        with tqdm(
            total=file_count, unit="file", leave=False, disable=None if file_count > 1 else True
        ) as bar:
            for argument, files in self._files_by_argument:
                has_script = False
                for file in files:
                    if (result := self._process_file(file, function)) is not None:
                        has_script = True
                        yield file.path, result
                    bar.update()
                if not has_script:
                    yield argument, LensError(_NO_SCRIPTS)
        if self.skipped_files:
            skipped_count = len(self.skipped_files)
            print_message(f"Skipped {skipped_count} other file{'s' * (skipped_count > 1)}, named above.")

    def _process_file(
        self, file: InputFile, function: Callable[[Script], Result]
    ) -> Result | LensError | None:
        """None if `file` is skipped."""
        skip_reason = file.skip_reason
        try:
            if not skip_reason:
                # A directory run is unattended, so it must not block on a password prompt.
                return function(read_script(file.path, self._options, file.path in self._options.files))
        except CheckpointError:
            raise
        except UnreadableScript as error:
            if not file.is_optional or isinstance(error, PasswordNeeded):
                return error
            skip_reason = str(error)
        except LensError as error:
            return error
        except Exception as error:  # its message is withheld, since it may quote the script
            return LensError(
                f"Something went wrong in MPAA Lens itself ({type(error).__name__}). Try this script in"
                " another format."
            )
        self.skipped_files.append(file.path)
        print_message(f"Skipped {file.path}: {skip_reason}")
        return None
