"""All terminal input and output. Results go to standard output, and everything else to standard error."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from tqdm import tqdm

from mpaa_core.errors import LensError, describe_os_error

# Control characters can move the cursor or retitle the window, and bidirectional overrides reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def sanitize_text(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def print_result(record: Mapping[str, Any], lines: Iterable[str], as_json: bool) -> None:
    text = json.dumps(record) if as_json else sanitize_text("\n".join(lines))
    _check_output_open()
    with _translate_output_errors():
        tqdm.write(text)
        sys.stdout.flush()


def print_bytes(content: bytes) -> None:
    """Write `content` to standard output, bypassing the console's encoding."""
    _check_output_open()
    with _translate_output_errors(), tqdm.external_write_mode():
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def flush_output() -> None:
    with _translate_output_errors():
        sys.stdout.flush()


def print_message(message: str) -> None:
    """Write to standard error. A write error is ignored, since it cannot be reported."""
    try:
        tqdm.write(sanitize_text(message), sys.stderr)
    except OSError:
        _discard_stream(sys.stderr)


def print_failure(file: str, error: LensError, as_json: bool) -> None:
    if as_json:
        print_result(serialize_failure(file, error), [], as_json)
    else:
        print_message(f"{file}: {error}")


def serialize_failure(file: str, error: LensError) -> dict[str, Any]:
    return {"file": file, "error": str(error)}


def ask_confirmation(question: str) -> bool:
    """True only if the user answers yes at a terminal."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(sanitize_text(f"{question} [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _check_output_open() -> None:
    if sys.__stdout__ is None:
        raise LensError("Standard output cannot be written: it is closed.")


@contextmanager
def _translate_output_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        _discard_stream(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise LensError(f"Standard output cannot be written: {describe_os_error(error)}.") from error


def _discard_stream(stream: TextIO) -> None:
    """Redirect `stream` to the null device, since the interpreter flushes its buffer again on exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
