"""Writes one CSV or JSON line for each script as soon as it is rated, so that an interruption loses none."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from mpaa_core.commands import serialization
from mpaa_core.commands.console import print_bytes, print_message, serialize_failure
from mpaa_core.commands.output_files import OutputFile, translate_write_errors
from mpaa_core.errors import LensError
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.scale import Rating

TABLE_EXTENSIONS = (".csv", ".jsonl")


class TableWriter:
    """Passes encoded rows to `append_bytes`. `defer_failures` buffers them until a script is rated."""

    def __init__(
        self, append_bytes: Callable[[bytes], None], is_csv: bool, target: Rating | None, defer_failures: bool
    ) -> None:
        self._append_bytes, self._is_csv, self._defer_failures = append_bytes, is_csv, defer_failures
        self._target = target
        self._buffered_lines = [serialization.format_csv_header(target)] if is_csv else []
        self.rated_count = self.failed_count = 0

    def add_row(self, file: str, result: Assessment | LensError) -> None:
        self._buffered_lines.append(self._format_row(file, result))
        is_rated = not isinstance(result, LensError)
        if is_rated or self.rated_count or not self._defer_failures:
            self._append_bytes("".join(self._buffered_lines).encode(errors="replace"))
            self._buffered_lines.clear()
        self.rated_count += is_rated
        self.failed_count += not is_rated

    def _format_row(self, file: str, result: Assessment | LensError) -> str:
        if isinstance(result, LensError):
            record = serialize_failure(file, result)
        elif self._is_csv:
            record = serialization.serialize_assessment_row(file, result, self._target)
        else:
            record = serialization.serialize_assessment(file, result, self._target)
        return (
            serialization.format_csv_line(record, self._target) if self._is_csv else json.dumps(record) + "\n"
        )


class _PartialFile:
    """`NAME.partial.EXT` beside the output. It is created by the first append, and holds whole rows only."""

    def __init__(self, output_path: Path) -> None:
        self._output_path = output_path
        self.path: Path | None = None

    def append_bytes(self, content: bytes) -> None:
        with translate_write_errors(self._output_path):
            self.path = self.path or self._create_file()
            size = self.path.stat().st_size
            try:
                with self.path.open("ab") as file:
                    file.write(content)
            except BaseException:
                os.truncate(self.path, size)
                if not size:
                    self.path.unlink()
                    self.path = None
                raise

    def _create_file(self) -> Path:
        """An earlier run's partial file is left in place."""
        final_path = self._output_path.resolve()
        infixes = (f".partial-{number}" if number > 1 else ".partial" for number in count(1))
        paths = (final_path.with_stem(final_path.stem + infix) for infix in infixes)
        path = next(path for path in paths if not os.path.lexists(path))
        path.touch(exist_ok=False)
        return path


@contextmanager
def open_table(output: OutputFile | None, target: Rating | None) -> Iterator[TableWriter]:
    """Write CSV to standard output, or to `output` in the format of its extension.

    `output` is replaced only if the block completes and a script was rated, since the input path may be
    mistyped.
    """
    if output is None:
        yield TableWriter(print_bytes, is_csv=True, target=target, defer_failures=False)
        return
    partial_file = _PartialFile(output.path)
    try:
        yield TableWriter(
            partial_file.append_bytes, output.path.suffix.lower() == ".csv", target, defer_failures=True
        )
        if partial_file.path:
            output.replace_with(partial_file.path)
    finally:
        if partial_file.path and partial_file.path.exists():
            print_message(f"The run did not finish. Its rows so far are in {partial_file.path}.")
