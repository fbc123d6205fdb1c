"""Extracts each page's text from a PDF, as runs of characters with their coordinates."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from mpaa_core.errors import PasswordNeeded, UnreadableScript
from mpaa_core.reading.decoding import create_damaged_error
from mpaa_core.reading.formats.pdf_limits import (
    MAX_EXCESS_OBJECTS,
    OBJECT_ALLOWANCE,
    check_excess,
    check_stream_sizes,
)
from mpaa_core.reading.formats.pdf_strikethrough import (
    Point,
    Strokes,
    find_horizontal_strokes,
    find_struck_coordinates,
)
from mpaa_core.reading.limits import MAX_CHARACTERS, MAX_PAGES, check_length

# PDFium is not thread-safe, even across documents. Every object is made and closed under this lock.
_PDFIUM_LOCK = threading.Lock()
_MAX_SKEW = math.radians(6)  # above the skew of a scan, below the angle of a watermark
_MAX_PAGE_CHARACTERS = 100_000
# More objects than this are artwork, not letters drawn as outlines, and would be slow to render for OCR.
_MAX_OUTLINE_OBJECTS = 100_000
_LINE_END_HYPHEN = re.compile("[\xad\ufffe]")  # PDFium's other code for one is U+0002
_PHRASE = re.compile(r"[^\s\x02](?: ?[^\s\x02]){5,100}")
# A font that is flagged as symbolic maps each letter to U+F000 plus the letter's code.
_SYMBOL_CODES = range(0xF020, 0xF100)
# The placeholder for a struck-through letter until the lines are laid out. It is a Unicode noncharacter.
STRUCK_LETTER = "\ufdd0"


@dataclass(slots=True)
class Run:
    """Characters side by side on one baseline. Coordinates are in points, and `y` grows down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: str


@dataclass(frozen=True, slots=True)
class Page:
    """`pictured` marks a page with little text that shows something else: a scan, or letters as shapes."""

    runs: list[Run]
    pictured: bool
    height: float = 0
    width: float = 0


@contextmanager
def open_document(data: bytes, password: str | None) -> Iterator[pdfium.PdfDocument]:
    """Yield the open document while holding the PDFium lock."""
    check_stream_sizes(data)
    with _PDFIUM_LOCK:
        document = _load_document(data, password)
        try:
            check_length(len(document), MAX_PAGES)
            yield document
        finally:
            document.close()


def extract_pages(data: bytes, password: str | None) -> list[Page]:
    with open_document(data, password) as document:
        pages, character_count, excess_object_count = [], 0, 0
        for index in range(len(document)):
            page, object_count = _read_page(document, index)
            pages.append(page)
            character_count += sum(len(run.text) for run in page.runs)
            check_length(character_count, MAX_CHARACTERS)
            excess_object_count += max(0, object_count - OBJECT_ALLOWANCE)
            check_excess(excess_object_count, MAX_EXCESS_OBJECTS)
        return pages


def _load_document(data: bytes, password: str | None) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(
            data, password=password.encode(errors="replace").decode() if password else None
        )
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            cause = "That password does not open this PDF." if password else "This PDF is locked."
            raise PasswordNeeded(f"{cause} Give its password, or export an unlocked copy.") from error
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise UnreadableScript(
                "This PDF is protected against reading. Export an unlocked copy."
            ) from error
        raise create_damaged_error("PDF") from error


def _read_page(document: pdfium.PdfDocument, index: int) -> tuple[Page, int]:
    """Return the page at `index`, and the number of objects drawn on it."""
    try:
        page = document[index]
    except pdfium.PdfiumError:
        return Page([], pictured=True), 0
    try:
        text = page.get_textpage()
        check_length(text.count_chars(), _MAX_PAGE_CHARACTERS)
        codes = _read_codes(text.raw, text.count_chars())
        angle = _detect_page_angle(text.raw, codes)
        rotate = _build_rotation(angle)
        runs = _extract_runs(text.raw, codes, angle, find_horizontal_strokes(page, rotate))
        box = page.get_bbox()
        (left, right), (top, bottom) = map(sorted, zip(rotate(*box[:2]), rotate(*box[2:]), strict=True))
        for run in runs:
            run.left, run.right, run.y = run.left - left, run.right - left, run.y - top
        object_count = raw.FPDFPage_CountObjects(page.raw)
        is_artwork = bool(runs) and object_count > _MAX_OUTLINE_OBJECTS
        pictured = not is_artwork and sum(len(run.text) for run in runs) < 300 and _is_pictured(page)
        return Page(runs, pictured, bottom - top, right - left), object_count
    except pdfium.PdfiumError:
        return Page([], pictured=True), 0
    finally:
        page.close()


def _is_pictured(page: pdfium.PdfPage) -> bool:
    counts = Counter(page_object.type for page_object in islice(page.get_objects(), OBJECT_ALLOWANCE))
    return counts[raw.FPDF_PAGEOBJ_IMAGE] > 0 or counts[raw.FPDF_PAGEOBJ_PATH] > 100


def _read_codes(text: raw.FPDF_TEXTPAGE, count: int) -> list[int]:
    """Return the code point of each of the `count` characters."""
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    length = raw.FPDFText_GetText(text, 0, count, buffer) - 1
    codes: list[int] = buffer[:count]
    # Offsets in the bulk result are not indices if it omits a character or holds surrogates.
    if length != count or (
        max(codes, default=0) >= 0xD800 and any(0xD800 <= code < 0xE000 for code in codes)
    ):
        codes = [raw.FPDFText_GetUnicode(text, index) for index in range(count)]
    if max(codes, default=0) < _SYMBOL_CODES.start:
        return codes
    return [code & 0xFF if code in _SYMBOL_CODES else code for code in codes]


def _get_baseline(text: raw.FPDF_TEXTPAGE, index: int) -> tuple[float, float]:
    """Return a character's baseline angle and scale. PDFium's own angle includes italic skew."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    return math.atan2(matrix.b, matrix.a), math.hypot(matrix.a, matrix.b)


def _detect_page_angle(text: raw.FPDF_TEXTPAGE, codes: list[int]) -> float:
    """Return the multiple of 90 degrees, in radians, at which most of the page is written."""
    sample = (index for index in range(0, len(codes), len(codes) // 40 + 1) if codes[index] > 32)
    counts = Counter(round(_get_baseline(text, index)[0] / (math.pi / 2)) % 4 for index in sample)
    return max(counts, key=lambda quadrant: counts[quadrant], default=0) * math.pi / 2


def _build_rotation(angle: float) -> Callable[[float, float], Point]:
    """Return the transform from the file's coordinates to those of the upright page."""
    cos, sin = round(math.cos(angle)), round(math.sin(angle))
    return lambda x, y: (x * cos + y * sin, x * sin - y * cos)


def _extract_runs(
    text: raw.FPDF_TEXTPAGE, codes: list[int], page_angle: float, strokes: Strokes
) -> list[Run]:
    rotate = _build_rotation(page_angle)
    page_x, page_y = ctypes.c_double(), ctypes.c_double()
    font, box = ctypes.create_string_buffer(128), raw.FS_RECTF()
    characters = "".join([chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes])
    characters = _LINE_END_HYPHEN.sub("\x02", characters)

    def get_origin(index: int) -> Point:
        raw.FPDFText_GetCharOrigin(text, index, page_x, page_y)
        return rotate(page_x.value, page_y.value)

    runs: list[Run] = []
    letter_lists: list[list[str]] = []
    last_indices: list[int] = []
    last_x = last_y = size = math.inf
    after_space, last_letter = False, ""
    struck_coordinates: set[int] = set()
    index = -1
    while (index := index + 1) < len(characters):
        letter = characters[index]
        if letter in " \r\n\t\xa0":
            # PDFium adds line ends of its own, at times between the letters of one word.
            after_space = after_space or letter not in "\r\n"
            continue
        letter = "-" if letter == "\x02" else letter
        x, y = get_origin(index)
        step = x - last_x
        if abs(y - last_y) < 0.5 and -1 < step < size * (2.1 if after_space else 1.1):
            # Some files print bold by drawing a letter twice. An "ff" ligature has one origin too.
            if step < size / 10 and letter == last_letter and not (letter == "f" and step == 0):
                continue
            letter_lists[-1] += (" ", letter) if after_space else letter
            last_indices[-1] = index
        else:
            angle, scale = _get_baseline(text, index)
            if abs(math.remainder(angle - page_angle, math.tau)) > _MAX_SKEW:
                continue
            size = max(1.0, abs(raw.FPDFText_GetFontSize(text, index)) * scale)
            raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
            runs.append(Run("", x, x, y, size, font.value.decode("latin-1")))
            struck_coordinates = find_struck_coordinates(strokes, y, size) if strokes else set()
            letter_lists.append([letter])
            phrase = None if struck_coordinates else _PHRASE.match(characters, index)
            if phrase and _is_monospaced(phrase, get_origin, size):
                # The phrase is one run, so the origins of its other letters are not needed.
                letter_lists[-1], index = [phrase[0]], phrase.end() - 1
                letter, (x, y) = characters[index], get_origin(index)
            last_indices.append(index)
        if struck_coordinates and round(x + size / 6) in struck_coordinates:
            letter_lists[-1][-1] = STRUCK_LETTER
        last_x, last_y, after_space, last_letter = x, y, False, letter
    for run, letters, last_index in zip(runs, letter_lists, last_indices, strict=True):
        raw.FPDFText_GetLooseCharBox(text, last_index, box)
        run.text = "".join(letters)
        run.right = max(rotate(box.left, box.top)[0], rotate(box.right, box.bottom)[0])
    return runs


def _is_monospaced(phrase: re.Match[str], get_origin: Callable[[int], Point], size: float) -> bool:
    """Whether the last letter of `phrase` is where the pitch of its first two letters puts it."""
    start, end = phrase.span()
    # A space that PDFium generated has no origin of its own.
    offset = 2 if phrase[0][1] == " " else 1
    (first_x, first_y), (second_x, _), (last_x, last_y) = map(get_origin, (start, start + offset, end - 1))
    pitch = (second_x - first_x) / offset
    return (
        0.55 < pitch / size < 0.65
        and abs(last_y - first_y) < 0.5
        and abs(last_x - first_x - pitch * (end - start - 1)) < pitch / 4
    )
