"""Adds highlights with comments to the writer's own PDF. Its page contents are unchanged."""

import ctypes
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mpaa_core.errors import LensError
from mpaa_core.reading.formats.pdf_text import open_document
from mpaa_core.script import Script
from mpaa_core.writing.note import AUTHOR, Note
from mpaa_core.writing.text_alignment import LetterAlignment, ScriptLetters, extract_letters

_Box = tuple[float, float, float, float]  # left, bottom, right and top, in points

_MIN_MATCHED_FRACTION = 0.5
_MAX_PUNCTUATION_LENGTH = 8  # characters between two letters of one highlight
_ICON_SIZE = 18  # points
_NO_TEXT_LAYER = (
    "This PDF has no text to highlight: it is a scan, or its text is not the draft’s."
    " Use the memo or the content log, or write the notes as a .fountain file."
)


class _Character(NamedTuple):
    page_index: int
    text_index: int


class _Annotation(NamedTuple):
    """`ranges` holds character indexes on one page. Without `is_highlight`, an icon is placed there."""

    note: Note
    ranges: list[range]
    is_highlight: bool


def annotate_pdf(data: bytes, password: str | None, script: Script, notes: Sequence[Note]) -> bytes:
    """`notes` refer to `script`, which may be an edited version of the PDF. Encryption is retained."""
    with open_document(data, password) as document:
        text, characters = _extract_letters(document)
        letters = ScriptLetters(script)
        alignment = LetterAlignment(letters.text, text)
        if alignment.matched_fraction < _MIN_MATCHED_FRACTION:
            raise LensError(_NO_TEXT_LAYER)
        by_page = defaultdict(list)
        for note in notes:
            ranges = [letters.get_range(note.scene_index, span) for span in note.spans]
            offsets = sorted(offset for each in ranges for offset in alignment.map_range(each))
            is_highlight = bool(offsets)
            offsets = offsets or [alignment.find_nearest(ranges[0].start) or 0]
            for page_index, group in groupby(offsets, key=lambda offset: characters[offset].page_index):
                by_page[page_index].append(_Annotation(note, _merge_offsets(group, characters), is_highlight))
        for page_index, annotations in by_page.items():
            with closing(document[page_index]) as page:
                text_page = page.get_textpage()
                for annotation in annotations:
                    _add_annotation(page, annotation, [*_list_line_boxes(text_page, annotation.ranges)])
        output = io.BytesIO()
        document.save(output)
    return output.getvalue()


def _extract_letters(document: pdfium.PdfDocument) -> tuple[str, list[_Character]]:
    """The letters of the text layer, as `extract_letters` gives them, and the position of each."""
    pieces, characters = [], list[_Character]()
    letters_by_code: dict[int, str] = {}
    for page_index in range(len(document)):
        try:
            page = document[page_index]
        except pdfium.PdfiumError:  # the reader has reported this page as unreadable
            continue
        with closing(page):
            text_page = page.get_textpage()
            for index in range(text_page.count_chars()):
                code = raw.FPDFText_GetUnicode(text_page.raw, index)
                if (letters := letters_by_code.get(code)) is None:
                    letters = letters_by_code[code] = extract_letters(_decode_character(code))
                if letters:
                    pieces.append(letters)
                    characters += [_Character(page_index, index)] * len(letters)
    return "".join(pieces), characters


def _decode_character(code: int) -> str:
    """A symbolic font maps each letter to U+F000 plus the letter's code."""
    return chr(code & 0xFF if code >> 8 == 0xF0 else min(code, 0x10FFFF))


def _merge_offsets(offsets: Iterable[int], characters: Sequence[_Character]) -> list[range]:
    """The ranges of character indexes that cover the letters at `offsets`, and the punctuation between."""
    ranges: list[range] = []
    previous = None
    for offset in offsets:
        index = characters[offset].text_index
        is_adjacent = previous == offset - 1 and index - ranges[-1].stop <= _MAX_PUNCTUATION_LENGTH
        ranges.append(range(ranges.pop().start if is_adjacent else index, index + 1))
        previous = offset
    return ranges


def _list_line_boxes(text_page: pdfium.PdfTextPage, ranges: Iterable[range]) -> Iterator[_Box]:
    """One box for each run of characters on one line, in any orientation."""
    line: _Box | None = None
    for index in (index for each in ranges for index in each):
        if _decode_character(raw.FPDFText_GetUnicode(text_page.raw, index)).isspace():
            continue
        box: _Box = text_page.get_charbox(index, loose=True)
        if line and _is_same_line(line, box):
            line = _get_union([line, box])
        else:
            yield from [line] if line else []
            line = box
    yield from [line] if line else []


def _is_same_line(line: _Box, box: _Box) -> bool:
    size = max(box[2] - box[0], box[3] - box[1])
    for along, across in ((0, 1), (1, 0)):
        is_aligned = all(abs(line[edge] - box[edge]) < size / 3 for edge in (across, across + 2))
        gap = max(box[along] - line[along + 2], line[along] - box[along + 2])
        if is_aligned and gap < 2 * size:
            return True
    return False


def _get_union(boxes: Sequence[_Box]) -> _Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _add_annotation(page: pdfium.PdfPage, annotation: _Annotation, boxes: Sequence[_Box]) -> None:
    note = annotation.note
    subtype = raw.FPDF_ANNOT_HIGHLIGHT if annotation.is_highlight else raw.FPDF_ANNOT_TEXT
    handle = raw.FPDFPage_CreateAnnot(page.raw, subtype)
    try:
        left, bottom, right, top = _get_union(boxes)
        if annotation.is_highlight:
            for x0, y0, x1, y1 in boxes:
                raw.FPDFAnnot_AppendAttachmentPoints(
                    handle, raw.FS_QUADPOINTSF(x0, y1, x1, y1, x0, y0, x1, y0)
                )
        else:
            left, bottom, right = right, top - _ICON_SIZE, right + _ICON_SIZE
        raw.FPDFAnnot_SetRect(handle, raw.FS_RECTF(left, top, right, bottom))
        raw.FPDFAnnot_SetColor(handle, raw.FPDFANNOT_COLORTYPE_Color, *note.color, 255)
        raw.FPDFAnnot_SetFlags(handle, raw.FPDF_ANNOT_FLAG_PRINT)
        timestamp = f"D:{datetime.now(UTC):%Y%m%d%H%M%S}Z"
        for key, value in {"T": AUTHOR, "Subj": note.title, "Contents": note.text, "M": timestamp}.items():
            buffer = ctypes.create_string_buffer(f"{value}\0".encode("utf-16-le"))
            raw.FPDFAnnot_SetStringValue(handle, key.encode(), ctypes.cast(buffer, raw.FPDF_WIDESTRING))
    finally:
        raw.FPDFPage_CloseAnnot(handle)
