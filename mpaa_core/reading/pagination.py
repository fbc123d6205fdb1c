"""Estimated page numbers, for files that have none: the page each paragraph reaches in standard format."""

from collections.abc import Iterable
from itertools import pairwise

from mpaa_core.reading.limits import MAX_PAGES

# A page holds 55 lines, less those lost to (MORE) and to page breaks before short paragraphs.
LINES_PER_PAGE = 54
_WIDTHS = {"dialogue": 35, "parenthetical": 25}
_FULL_WIDTH = 61
_BLANK_LINES_ABOVE = {"heading": 2, "action": 1, "character": 1, "transition": 1}
# A page does not end on a heading or a cue: each needs this many lines under it.
_MIN_LINES_BELOW = {"heading": 3, "character": 2}


def estimate_pages(paragraphs: Iterable[tuple[str, str]]) -> list[int]:
    """Return the page on which each (kind, text) starts."""
    pages, page, used_line_count = [], 1, 0
    for kind, text in paragraphs:
        used_line_count += _BLANK_LINES_ABOVE.get(kind, 0) if used_line_count else 0
        if used_line_count + 1 + _MIN_LINES_BELOW.get(kind, 0) > LINES_PER_PAGE:
            page, used_line_count = page + 1, 0
        pages.append(page)
        page_increment, last_line = divmod(
            used_line_count + _count_wrapped_lines(text, _WIDTHS.get(kind, _FULL_WIDTH)) - 1, LINES_PER_PAGE
        )
        page, used_line_count = page + page_increment, last_line + 1
    return pages


def anchor_pages(estimates: list[int], saved: list[int | None]) -> list[int]:
    """Align `estimates` with the `saved` pages of some paragraphs, unless those pages are stale."""
    anchors = [(index, page) for index, page in enumerate(saved) if page]
    if not anchors or not 0.7 < anchors[-1][1] / estimates[anchors[-1][0]] < 1.4:
        return estimates
    if any(earlier[1] > later[1] for earlier, later in pairwise(anchors)):
        return estimates
    pages = [min(page, anchors[0][1]) for page in estimates[: anchors[0][0]]]
    for (start, first), (end, last) in pairwise([*anchors, (len(saved), MAX_PAGES)]):
        pages += [min(last, first + page - estimates[start]) for page in estimates[start:end]]
    return pages


def _count_wrapped_lines(text: str, width: int) -> int:
    line_count, start = 1, 0
    while len(text) - start > width:
        space = text.rfind(" ", start, start + width + 1)
        line_count, start = line_count + 1, space + 1 if space > start else start + width
    return line_count
