"""Reads file bytes and decodes them to text, XML or zip members. Every failure is an `UnreadableScript`."""

import io
import os
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from mpaa_core.errors import UnreadableScript, describe_os_error
from mpaa_core.reading.limits import MAX_BYTES, MAX_MARKUP, MAX_UNPACKED_BYTES, check_length

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_MISDECODED_UTF_8 = re.compile("â€|Ã[\\xa0-\\xbf]")  # curly quotes, dashes and accented letters
_CONTROL_CHARACTER = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f]"
)  # invalid in XML, but some programs save them
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True, slots=True)
class Decoded:
    """A text file's contents, and the encoding in which to write it back."""

    text: str
    encoding: str


def create_damaged_error(file_type: str) -> UnreadableScript:
    return UnreadableScript(
        f"This {file_type} is damaged or incomplete. Save or export it again from the program that made it."
    )


def read_file_bytes(path: str | os.PathLike[str]) -> bytes:
    """Read at most `MAX_BYTES` + 1 bytes, which is enough for `check_size` to reject the file."""
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        cause = describe_os_error(error)
        raise UnreadableScript(f"This file cannot be opened: {cause}. Check its path.") from error


def decode(data: bytes) -> Decoded:
    from chardet import detect

    encoding = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise _make_encoding_error()
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _make_encoding_error() from error
    if encoding == "Windows-1252" and _MISDECODED_UTF_8.search(text):
        raise UnreadableScript(
            "This file is UTF-8 with some bytes in another encoding, so its apostrophes and accents would be "
            "garbled. Open it in a text editor and save it again as UTF-8."
        )
    # Plain ASCII fits Windows-1252 too, but an accent that is typed into it later must be saved as UTF-8.
    return Decoded(text, "utf-8" if text.encode() == data else encoding)


def _make_encoding_error() -> UnreadableScript:
    return UnreadableScript(
        "This file is damaged, or is not in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8."
    )


def parse_xml(text: str, file_type: str) -> Element:
    from defusedxml.ElementTree import fromstring

    check_length(text.count("<") + text.count("=") // 4, MAX_MARKUP)
    try:
        return fromstring(_CONTROL_CHARACTER.sub("", text).lstrip())
    except (ParseError, ValueError) as error:
        raise create_damaged_error(file_type) from error


class Archive:
    """A zip file, from which at most `MAX_UNPACKED_BYTES` are extracted in total."""

    def __init__(self, data: bytes, root: "Archive | None" = None) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS as error:
            raise create_damaged_error("file") from error
        self.names = [name for name in self._zip.namelist() if not name.startswith("__MACOSX/")]
        self._root: Archive = root or self
        self._remaining_bytes = MAX_UNPACKED_BYTES

    def open_nested(self, data: bytes) -> "Archive":
        """Open a zip that is a member of this one. Both share one limit."""
        return Archive(data, self._root)

    def read_text(self, name: str) -> str:
        return decode(self.read_bytes(name)).text

    def read_bytes(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        self._root._remaining_bytes -= member.file_size
        if self._root._remaining_bytes < 0:
            raise UnreadableScript(
                f"This file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB of text. "
                "Export the script alone, as a PDF, Final Draft or Fountain file."
            )
        # No writing program uses another compression method, and those decompress without a bound.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise create_damaged_error("file")
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)
        except _ZIP_ERRORS as error:
            raise create_damaged_error("file") from error
