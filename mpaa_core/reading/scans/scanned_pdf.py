"""Reads a PDF, and replaces its scanned or garbled pages with recognized text."""

from contextlib import closing
from importlib.util import find_spec
from typing import TypeVar

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading.formats.pdf import read_pages
from mpaa_core.reading.formats.pdf_text import Page, extract_pages, open_document
from mpaa_core.reading.language_detection import format_page_ranges, is_english, split_words
from mpaa_core.reading.scans import ProgressCallback
from mpaa_core.reading.script_builder import ParsedDocument

_Item = TypeVar("_Item")

_INSTALL_ADVICE = (
    'To read scans, install text recognition: run pip install ".[ocr]" in the MPAA Lens directory.'
)
_SAMPLE_PAGE_COUNT = 12
_TRIAL_PAGE_COUNT = 2
_MIN_LETTER_COUNT = 20


def is_ocr_installed() -> bool:
    return find_spec("rapidocr") is not None


def read_pdf_with_ocr(
    data: bytes, password: str | None, on_progress: ProgressCallback | None
) -> ParsedDocument:
    pages = extract_pages(data, password)
    has_garbled_layer = _is_garbled(_sample_evenly(pages, _SAMPLE_PAGE_COUNT))
    indices = [index for index, page in enumerate(pages) if has_garbled_layer or page.pictured]
    if not indices:
        return read_pages(pages)
    if not is_ocr_installed():
        return _read_without_ocr(pages, has_garbled_layer)
    recognized_pages = {
        index: page
        for index, page in _run_ocr(data, password, indices, on_progress or (lambda *_: None)).items()
        # A page with a logo or a photograph keeps its own text, which is exact.
        if has_garbled_layer or _count_letters(page) > 1.5 * _count_letters(pages[index]) + _MIN_LETTER_COUNT
    }
    parsed = read_pages([recognized_pages.get(index, page) for index, page in enumerate(pages)])
    if recognized_pages:
        is_whole = len(recognized_pages) == len(pages)
        location = (
            "in this PDF"
            if is_whole
            else f"on {format_page_ranges(index + 1 for index in recognized_pages)} of the PDF file"
        )
        parsed.warnings.append(
            f"The text {location} was recognised from pictures (OCR), so words may be misread or missed. "
            "For an exact count, rate a file exported from the program that the script was written in."
        )
    return parsed


def _read_without_ocr(pages: list[Page], has_garbled_layer: bool) -> ParsedDocument:
    if has_garbled_layer:
        raise UnreadableScript(
            "Most of this PDF's text is not in English, or is garbled, as a poor scan's text layer is. "
            f"Only English can be rated. {_INSTALL_ADVICE}"
        )
    try:
        parsed = read_pages(pages)
    except UnreadableScript as error:
        raise UnreadableScript(f"{error} {_INSTALL_ADVICE}") from error
    if any(page.pictured and _count_letters(page) < _MIN_LETTER_COUNT for page in pages):
        parsed.warnings.append(_INSTALL_ADVICE)
    return parsed


def _run_ocr(
    data: bytes, password: str | None, indices: list[int], on_progress: ProgressCallback
) -> dict[int, Page]:
    on_progress(0, len(indices))
    from mpaa_core.reading.scans.recognition import recognize_pages

    # A few pages from the middle go first, so that an illegible or foreign scan is rejected in seconds.
    trial_indices = _sample_evenly(indices, _TRIAL_PAGE_COUNT)
    order = trial_indices + [index for index in indices if index not in trial_indices]
    pages: dict[int, Page] = {}
    with open_document(data, password) as document, closing(recognize_pages(document, order)) as results:
        for index, page in zip(order, results, strict=True):
            pages[index] = page
            on_progress(len(pages), len(indices))
            is_trial_complete = len(pages) == _TRIAL_PAGE_COUNT and len(indices) > len(document) / 2
            if is_trial_complete and all(_is_garbled([trial_page]) for trial_page in pages.values()):
                raise UnreadableScript(
                    "This PDF is not in English, or is too garbled for text recognition. Only English can be "
                    "rated. Export the script again, or scan it upright at 200 dpi or more."
                )
    return pages


def _sample_evenly(items: list[_Item], count: int) -> list[_Item]:
    """Return at most `count` items, from the centers of equal intervals."""
    if len(items) <= count:
        return items
    return [items[(2 * position + 1) * len(items) // (2 * count)] for position in range(count)]


def _is_garbled(pages: list[Page]) -> bool:
    text = " ".join(run.text for page in pages for run in page.runs)
    words = split_words(text)
    character_count = len(text) - text.count(" ")
    is_mostly_symbols = character_count > 200 and sum(map(len, words)) < character_count / 3
    return is_mostly_symbols or not is_english(words)


def _count_letters(page: Page) -> int:
    return sum(character.isalpha() for run in page.runs for character in run.text)
