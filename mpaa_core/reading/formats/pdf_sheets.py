"""Splits a PDF that prints two or four pages on each sheet into its pages."""

from collections import Counter
from dataclasses import replace

from mpaa_core.reading.conventions import split_heading
from mpaa_core.reading.formats.pdf_text import Page, Run

_PAGE_WIDTH, _PAGE_HEIGHT = 612, 792  # points
_MAX_FOUR_UP_FONT_SIZE = 7.0


def split_sheets(sheets: list[Page]) -> list[Page]:
    """Return the pages in reading order, at full size, or `sheets` itself if each holds one page."""
    candidates = [sheet for sheet in sheets if _count_rows(sheet)]
    if len(candidates) < len(sheets) / 2 or not _has_two_page_columns(candidates):
        return sheets
    return [page for sheet in sheets for page in _split_sheet(sheet)]


def _count_rows(sheet: Page) -> int:
    """Return the number of rows of pages that `sheet` could hold in two columns, or 0."""
    if not sheet.runs or not sheet.width:
        return 0
    if sheet.width > sheet.height:
        return 1
    return 2 if sheet.runs[len(sheet.runs) // 2].size < _MAX_FOUR_UP_FONT_SIZE else 0


def _has_two_page_columns(sheets: list[Page]) -> bool:
    """Whether the centre is clear, and the right half is laid out like the left and not as a table column."""
    left_starts: Counter[int] = Counter()
    right_starts: Counter[int] = Counter()
    crossing_count, has_right_heading = 0, False
    for sheet in sheets:
        centre = sheet.width / 2
        for run in sheet.runs:
            if run.left >= centre:
                right_starts[round((run.left - centre) / run.size)] += 1
                has_right_heading = has_right_heading or bool(split_heading(run.text))
            else:
                left_starts[round(run.left / run.size)] += 1
                crossing_count += run.right > centre
    if not right_starts or crossing_count > left_starts.total() / 10:
        return False
    return has_right_heading or abs(_find_margin(left_starts) - _find_margin(right_starts)) <= 2


def _find_margin(starts: Counter[int]) -> int:
    return min((start for start, count in starts.items() if count > starts.total() / 20), default=0)


def _split_sheet(sheet: Page) -> list[Page]:
    row_count = _count_rows(sheet)
    # A last sheet with one page is often printed upright.
    if not row_count:
        return [sheet]
    width, height = sheet.width / 2, sheet.height / row_count
    scale = max(_PAGE_WIDTH / width, _PAGE_HEIGHT / height)
    top_offset = (height * scale - _PAGE_HEIGHT) / 2
    cells: dict[tuple[int, int], list[Run]] = {}
    for run in sheet.runs:
        row, column = int(row_count > 1 and run.y >= height), int(run.left >= width)
        cells.setdefault((row, column), []).append(
            replace(
                run,
                left=(run.left - column * width) * scale,
                right=(run.right - column * width) * scale,
                y=(run.y - row * height) * scale - top_offset,
                size=run.size * scale,
            )
        )
    return [Page(cells[cell], sheet.pictured, _PAGE_HEIGHT, _PAGE_WIDTH) for cell in sorted(cells)]
