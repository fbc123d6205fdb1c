"""Reads a PDF: groups text runs into lines, and detects page numbers, headers and watermarks."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading.conventions import (
    collapse_whitespace,
    ends_sentence,
    is_transition,
    remove_invisible,
    split_heading,
)
from mpaa_core.reading.formats.pdf_sheets import split_sheets
from mpaa_core.reading.formats.pdf_text import STRUCK_LETTER, Page, Run
from mpaa_core.reading.formats.plain_text import read_lines
from mpaa_core.reading.language_detection import format_page_ranges
from mpaa_core.reading.layout.features import parse_cue_name
from mpaa_core.reading.layout.lines import DIGITS, LayoutLine, make_line
from mpaa_core.reading.script_builder import STRUCK, ParsedDocument

_TRAILING_NUMBER = re.compile(r"(?:^|[ (-])[A-Z]?([0-9]{1,4})[A-Z]{0,2}(?: of \d+)?\.? ?[-)]?$")
_STRUCK_WORDS = re.compile(f"{STRUCK_LETTER}[ {STRUCK_LETTER}]*")
_MARGIN = 70  # points: just under the usual inch
_MAX_COLUMN = 400  # characters


@dataclass(slots=True)
class _Row:
    line: LayoutLine
    y: float
    in_margin: bool
    isolated: bool = True  # a blank line above and below


def read_pages(pages: list[Page]) -> ParsedDocument:
    pages = split_sheets(pages)
    size = _find_body_font_size(pages)
    watermarks = _find_watermarks(pages, size)
    sheets = [
        _build_rows(
            [run for run in page.runs if _get_watermark_key(run) not in watermarks], size, page.height
        )
        for page in pages
    ]
    _set_gaps(sheets, size)
    printed_numbers = _extract_page_numbers(sheets)
    _remove_running_text(sheets)
    parsed = ParsedDocument("PDF", own_pages=True)
    sheets = [_remove_struck_text(rows, parsed) for rows in sheets]
    _report_unreadable(pages, sheets, parsed)
    lines = []
    for rows, number in zip(sheets, _assign_page_numbers(printed_numbers, len(sheets)), strict=True):
        for position, row in enumerate(rows):
            row.line.page, row.line.turned = number, position == 0
            lines.append(row.line)
    read_lines(lines, parsed)
    # With no numbers printed, the script's first page is page 1, whatever precedes it.
    page_offset = (parsed.paragraphs[0].page or 1) - 1 if parsed.paragraphs and not printed_numbers else 0
    for paragraph in parsed.paragraphs:
        paragraph.page = max(1, (paragraph.page or 1) - page_offset)
        paragraph.page_starts = tuple((index, page - page_offset) for index, page in paragraph.page_starts)
    return parsed


def _find_body_font_size(pages: list[Page]) -> float:
    sizes: Counter[float] = Counter()
    for page in pages:
        for run in page.runs:
            sizes[round(run.size, 1)] += len(run.text)
    return max(sizes, key=lambda size: sizes[size], default=12.0)


def _get_watermark_key(run: Run) -> tuple[str, int]:
    return run.text, round(run.size)


def _find_watermarks(pages: list[Page], size: float) -> set[tuple[str, int]]:
    """Return the horizontal watermarks: the same oversized text on at least half of the pages."""
    counts = Counter(
        key
        for page in pages
        for key in {_get_watermark_key(run) for run in page.runs if run.size > 1.6 * size}
    )
    return {key for key, count in counts.items() if count >= max(2, len(pages) / 2)}


def _build_rows(runs: list[Run], size: float, height: float) -> list[_Row]:
    groups: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.y):
        if groups and run.y - groups[-1][0].y < 0.45 * size:
            groups[-1].append(run)
        else:
            groups.append([run])
    rows = []
    for group in groups:
        y, line = group[0].y, _build_line(sorted(group, key=lambda run: run.left), 0.6 * size)
        rows.append(_Row(line, y, in_margin=not _MARGIN < y < height - _MARGIN))
    return [row for row in rows if row.line.text]


def _build_line(runs: list[Run], pitch: float) -> LayoutLine:
    """Join the runs of one row, padded with spaces so that each starts at its column."""
    parts, width, previous = [], 0, None
    for run in runs:
        column = min(_MAX_COLUMN, max(0, round(run.left / pitch)))
        if previous is None:
            spaces = column
        elif run.left - previous.left < pitch / 4 and run.text == previous.text:
            continue  # drawn twice, for bold
        elif (gap := (run.left - previous.right) / pitch) < 1.5:
            spaces = int(gap > 0.25)
        else:
            spaces = max(2 if gap < 2.5 else 3, column - width)
        parts.append(" " * spaces + run.text)
        width, previous = width + len(parts[-1]), run
    line = make_line(remove_invisible("".join(parts)), gap=1)
    line.font = max(runs, key=lambda run: len(run.text)).font
    return line


def _set_gaps(sheets: list[list[_Row]], size: float) -> None:
    pairs = [pair for rows in sheets for pair in pairwise(rows)]
    steps = Counter(round(below.y - above.y) for above, below in pairs)
    common = [
        step for step, count in steps.items() if count > len(pairs) / 8 and 0.8 * size < step < 1.7 * size
    ]
    leading = min(common, default=size * 1.1)
    for above, below in pairs:
        below.line.gap = min(2, int((below.y - above.y) / leading - 0.35))
        if not below.line.gap:
            above.isolated = below.isolated = False


def _extract_page_numbers(sheets: list[list[_Row]]) -> dict[int, int]:
    """Return the printed number of each numbered sheet, and remove its header or footer line."""
    candidates = [
        [
            (row, int(match[1]))
            for row in (rows if len(rows) < 5 else rows[:2] + rows[-2:])
            if (match := _TRAILING_NUMBER.search(row.line.text[-20:]))
            and _could_be_header_or_footer(row, rows)
        ]
        for rows in sheets
    ]
    printed_numbers: dict[int, int] = {}
    for sheet, sheet_candidates in enumerate(candidates):
        for row, number in sheet_candidates:
            # A page number is one of a series at one height. Locked pages break the step, but not by much.
            in_series = any(
                abs(other.y - row.y) < 6
                and abs(other_number - number - (neighbour - sheet))
                <= (row.isolated and _ends_in_right_margin(row))
                for neighbour in range(max(0, sheet - 2), min(len(sheets), sheet + 3))
                if neighbour != sheet
                for other, other_number in candidates[neighbour]
            )
            if in_series or (
                _ends_in_right_margin(row) and row is sheets[sheet][0] and number < len(sheets) + 50
            ):
                printed_numbers.setdefault(sheet, number)
                sheets[sheet] = [other for other in sheets[sheet] if other is not row]
                if not sheets[sheet]:
                    break
    return printed_numbers


def _ends_in_right_margin(row: _Row) -> bool:
    """Whether `row` ends in a short, separate segment near the right margin."""
    last = row.line.spaced.rpartition("   ")[2].strip()
    return len(last) < 12 and row.line.indent + len(row.line.spaced) - len(last) > 60


def _could_be_header_or_footer(row: _Row, rows: list[_Row]) -> bool:
    line = row.line
    if split_heading(line.text) or is_transition(line.text) or "CONTINUED" in line.text:
        return False
    if _ends_in_right_margin(row) or (row.isolated and len(line.text) < 12 and not parse_cue_name(line.text)):
        return True
    return row.in_margin and (row.isolated or (row is rows[0] and "   " in line.spaced))


def _remove_running_text(sheets: list[list[_Row]]) -> None:
    """Headers, footers and small watermarks: the same text at the same y on many pages."""

    def get_key(row: _Row) -> tuple[str, int]:
        return DIGITS.sub("", row.line.text), round(row.y / 4)

    counts = Counter(key for rows in sheets for key in set(map(get_key, rows)))
    recurring = sum(count for count in counts.values() if count > 1) > counts.total() / 2

    def is_running(row: _Row) -> bool:
        text, count = row.line.text, counts[get_key(row)]
        if count < 2 or split_heading(text) or is_transition(text):
            return False
        if row.in_margin and row.isolated:
            return count >= len(sheets) / 10 and not (recurring and ends_sentence(text))
        # Text that could be script is removed only if it is on 80% of the pages.
        is_candidate = row.in_margin or (row.isolated and not ends_sentence(text))
        return is_candidate and not recurring and count >= max(5, 0.8 * len(sheets))

    for rows in sheets:
        rows[:] = [row for row in rows if not is_running(row)]


def _remove_struck_text(rows: list[_Row], parsed: ParsedDocument) -> list[_Row]:
    """The remaining text keeps its indent, and a line that is wholly struck leaves no gap."""
    remaining, gap = [], 0
    for row in rows:
        line = row.line
        line.gap = max(gap, line.gap)
        if STRUCK_LETTER in line.text:
            for words in _STRUCK_WORDS.findall(line.text):
                parsed.record_omission(STRUCK, words)
            line.text = collapse_whitespace(line.text.replace(STRUCK_LETTER, ""))
            line.spaced = line.spaced.replace(STRUCK_LETTER, " ")
        gap = 0 if line.text else line.gap
        remaining += [row] if line.text else []
    return remaining


def _assign_page_numbers(printed_numbers: dict[int, int], count: int) -> list[int]:
    """Return every sheet's page number. Sheets before the first numbered one may get 0 or less."""
    first = min(printed_numbers, default=0)
    numbers = [printed_numbers.get(first, 1) - first - 1]
    for sheet in range(count):
        numbers.append(printed_numbers.get(sheet, numbers[-1] + 1))
    return numbers[1:]


def _report_unreadable(pages: list[Page], sheets: list[list[_Row]], parsed: ParsedDocument) -> None:
    unreadable = []
    for sheet, (page, rows) in enumerate(zip(pages, sheets, strict=True), 1):
        text = "".join(row.line.text.replace(" ", "") for row in rows)
        letters = sum(map(str.isalpha, text))
        if (page.pictured and letters < 20) or (len(text) > 200 and letters < len(text) / 3):
            unreadable.append(sheet)
    advice = "Export a PDF from the program that the script was written in."
    if not any(sheets) and unreadable:
        raise UnreadableScript(f"This PDF is a scan: its pages are pictures, with no text to read. {advice}")
    if len(unreadable) > len(pages) / 2:
        raise UnreadableScript(
            f"Most of this PDF is a scan or garbled, with no text to read: "
            f"{format_page_ranges(unreadable)}. {advice}"
        )
    if unreadable:
        parsed.warnings.append(
            f"No text could be read on {format_page_ranges(unreadable)} of the PDF file. "
            "Whatever is there was not rated, so the real rating may be higher."
        )
