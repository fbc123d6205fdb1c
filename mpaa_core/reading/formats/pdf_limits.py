"""Bounds the drawing commands in a PDF, which PDFium would otherwise inflate and parse without limit."""

import base64
import re
import zlib

from mpaa_core.errors import UnreadableScript

# A page of text has under 256 KB of commands and 10,000 objects. The limits apply to the sum of the excess.
_STREAM_ALLOWANCE = 2**18
MAX_EXCESS_BYTES = 16 * 2**20
OBJECT_ALLOWANCE = 10_000
MAX_EXCESS_OBJECTS = 1_500_000
# Flate expands by at most about 1,000 times. Shorter streams are bounded by `MAX_EXCESS_OBJECTS`.
_MIN_CHECKED_LENGTH = 4_000
_MAX_DICTIONARY_LENGTH = 2_000
_STREAM_START = re.compile(rb">>\s*stream(?:\r\n|\n|\r)")
_FILTER = re.compile(rb"/(FlateDecode|ASCII85Decode)")
_NOT_DRAWING = re.compile(rb"/Subtype\s*/(?:Image|Type1C|CIDFontType0C|OpenType)|/Length1|/EmbeddedFile")


def check_stream_sizes(data: bytes) -> None:
    """Raise `UnreadableScript` if the drawing streams in `data` inflate beyond `MAX_EXCESS_BYTES`."""
    excess, end = 0, 0
    while match := _STREAM_START.search(data, end):
        dictionary = data[max(end, match.start() - _MAX_DICTIONARY_LENGTH) : match.start()].rpartition(
            b" obj"
        )[2]
        end = data.find(b"endstream", match.end())
        end = len(data) if end < 0 else end
        filters = _FILTER.findall(dictionary)
        is_short = end - match.end() < _MIN_CHECKED_LENGTH and filters.count(b"FlateDecode") < 2
        if not is_short and not _NOT_DRAWING.search(dictionary):
            excess += max(0, _measure_stream(data[match.end() : end], filters) - _STREAM_ALLOWANCE)
            check_excess(excess, MAX_EXCESS_BYTES)


def _measure_stream(stream: bytes, filters: list[bytes]) -> int:
    """Return the decoded length, capped just above the limit. An encrypted stream has its stored length."""
    try:
        for name in filters:
            if name == b"FlateDecode":
                stream = zlib.decompressobj().decompress(stream, MAX_EXCESS_BYTES + _STREAM_ALLOWANCE + 1)
            else:
                stream = base64.a85decode(stream.strip(), adobe=True)
            if len(stream) > MAX_EXCESS_BYTES + _STREAM_ALLOWANCE:
                break
    except (zlib.error, ValueError):
        pass
    return len(stream)


def check_excess(amount: int, limit: int) -> None:
    if amount > limit:
        raise UnreadableScript(
            "This PDF holds too much drawing to read. "
            "Export the script again without its artwork, as a PDF, Final Draft or Fountain file."
        )
