"""Lines as they are laid out on a page, and the removal of headers and footers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from mpaa_core.reading.conventions import (
    MAX_HEADING_LENGTH,
    collapse_whitespace,
    ends_sentence,
    split_heading,
)
from mpaa_core.reading.limits import MAX_CHARACTERS, MAX_LINES, check_length
from mpaa_core.script import Kind, Span

_CONTINUATION_MARK = re.compile(
    r"(?:[A-Z]{0,2}\d{1,4}[A-Z]{0,2}\.? )?"
    r"(?:[({]? ?CONTI ?NUED ?[)}]? ?[:.]?(?: ?\( ?\d+ ?\)| -? ?\d+)?"
    r"|[({] ?(?i:more|continued|cont['’]d) ?[)}])"
    r"(?: [A-Z]{0,2}\d{1,4}[A-Z]{0,2}\.?){0,2}"
)
_PAGE_NUMBER = re.compile(r"(?:(?i:page|pg\.?|p\.) ?)?[-(]? ?([A-Z]?\d{1,3}[A-Z]{0,2})\.? ?[-)]?(?: \1\.?)?")
_HEADER_WORDS = re.compile(
    r"(?i)\b(?:rev|revised|revisions?|draft|script|pages|pg)\b|\d[/.-]\d+[/.-]\d|mm/dd|www\."
)
DIGITS = re.compile(r"\d+[A-Z]?")
# A line that recurs with this many different numbers in it is a running header.
_MIN_HEADER_PAGES = 8
_SPOKEN_BETWEEN = re.compile(r"\)[^()\w]*\w[^()]*\(")
# The last three are what Shift+Return leaves in text from Word, Pages and TextEdit.
_LINE_END_CHARACTERS = "\r\n\v\u2028\u2029"
LINE_END = re.compile(f"\r\n|[{_LINE_END_CHARACTERS}]")
_MAX_PARENTHETICAL_LINES = 6  # lines
_DEFAULT_TAB_WIDTH, _OTHER_TAB_WIDTHS = 8, (4, 5)


@dataclass(slots=True)
class LayoutLine:
    """`indent` is in characters, ten to the inch. `gap` counts the blank lines above.

    `spaced` keeps the runs of spaces inside the text, which separate columns.
    `turned` marks the first line after a page break, where `gap` is undefined. `column` counts
    simultaneous speeches from 1. `kind` is set where a table or a label determines it, and overrides the
    line classifier.
    """

    text: str
    spaced: str
    indent: int
    gap: int
    source: Span | None = None
    page: int | None = None
    turned: bool = False
    font: str = ""
    column: int = 0
    kind: Kind | None = None


def get_source_span(first: LayoutLine, last: LayoutLine) -> Span | None:
    return (first.source[0], last.source[1]) if first.source and last.source else None


def split_lines(text: str) -> list[str]:
    """Split at line ends only, not at form feeds. `source` spans index the result."""
    check_length(len(text), 2 * MAX_CHARACTERS)
    check_length(max(map(text.count, _LINE_END_CHARACTERS)), MAX_LINES)
    return LINE_END.split(text)


def make_line(raw: str, gap: int, source: Span | None = None, stars: bool = False) -> LayoutLine:
    """Build a line from `raw`, with its leading spaces. Unless `stars` is set, drop a revision star."""
    raw = raw.expandtabs().rstrip()
    if not stars and raw.endswith("*"):
        stripped = raw.rstrip("*")
        # A fully masked word follows one space. A revision star is single, or follows several spaces.
        if stripped[-2:] in "  " or (stripped[-1] == " " and len(raw) - len(stripped) == 1):
            raw = stripped.rstrip()
    spaced = raw.lstrip()
    return LayoutLine(collapse_whitespace(spaced), spaced, len(raw) - len(spaced), gap, source)


def build_text_lines(rows: Sequence[str | None], stars: bool = False) -> list[LayoutLine]:
    """Return the non-blank lines of `rows`. A row that is None is skipped, and does not count as a gap."""
    lines, gap, turned = [], 0, False
    tab_width = _infer_tab_width(rows)
    for number, row in enumerate(rows):
        if row is None:
            continue
        turned = turned or "\f" in row
        if not row or row.isspace():
            gap += 1
        else:
            lines.append(
                make_line(row.replace("\f", "").expandtabs(tab_width), gap, (number, number + 1), stars)
            )
            lines[-1].turned, gap, turned = turned, 0, False
    return lines


def _infer_tab_width(rows: Sequence[str | None]) -> int:
    """Infer the tab width from the rows that are indented with spaces."""
    prefix_counts = Counter(
        row[: -len(words)] for row in rows if row and (words := row.lstrip(" \t")).strip()
    )
    # An editor that turns spaces into tabs leaves at most the tab width minus 1.
    max_trailing_spaces = max(
        (len(prefix.rpartition("\t")[2]) for prefix in prefix_counts if "\t" in prefix), default=0
    )
    widths = [_DEFAULT_TAB_WIDTH, *(width for width in _OTHER_TAB_WIDTHS if width > max_trailing_spaces)]
    preferred_width = max_trailing_spaces + 1 if max_trailing_spaces + 1 in widths else _DEFAULT_TAB_WIDTH

    def score_alignment(width: int) -> float:
        """Highest for the `width` at which tab indents equal space indents."""
        columns: Counter[int] = Counter()
        for prefix, count in prefix_counts.items():
            columns[len(prefix.expandtabs(width))] += count
        return sum(count**2 for count in columns.values()) * (1.1 if width == preferred_width else 1)

    return max(widths, key=score_alignment)


def undo_double_spacing(lines: list[LayoutLine]) -> None:
    """Halve the gaps of text that gained an empty line after every line in copying or conversion."""
    while _is_double_spaced(lines):
        for line in lines:
            line.gap //= 2


def _is_double_spaced(lines: list[LayoutLine]) -> bool:
    if len(lines) < 3 or sum(not line.gap for line in lines[1:]) > len(lines) / 10:
        return False
    # Many empty lines inside sentences indicate a conversion artifact.
    mid_sentence_count = sum(
        line.gap % 2 for above, line in pairwise(lines) if _is_mid_sentence(above.text, line.text)
    )
    if mid_sentence_count > min(len(lines) / 8, max(5, len(lines) / 20)):
        return True
    # Two empty lines above headings are a style. Two between most paragraphs are not.
    wide_gap_count = sum(
        line.gap > 2 or (line.gap == 2 and not split_heading(line.text)) for line in lines[1:]
    )
    return wide_gap_count > len(lines) / 8 and sum(line.gap % 2 for line in lines[1:]) > len(lines) / 4


def _is_mid_sentence(above: str, text: str) -> bool:
    return text[:1].islower() and not (ends_sentence(above) or split_heading(above) or split_heading(text))


def flag_parenthetical_lines(texts: list[str]) -> list[bool]:
    """Flag the lines of each parenthetical: from an opening bracket to the line end that closes it."""
    flags = [False] * len(texts)
    for start, first in enumerate(texts):
        if not first.startswith(("(", "{")):
            continue
        depth = 0
        for end in range(start, min(start + _MAX_PARENTHETICAL_LINES, len(texts))):
            if end > start and texts[end].startswith("("):
                break  # brackets that enclose a parenthetical enclose a speech
            text = texts[end].replace("{", "(").replace("}", ")").rstrip(" .,")
            depth_before_last = depth + text.count("(") - text[:-1].count(")")
            depth = depth_before_last - text.endswith(")")
            if depth <= 0:
                # "(sighs) Fine. (leaves)" has words outside its brackets, and they are spoken.
                if depth_before_last == 1 and not _SPOKEN_BETWEEN.search(text):
                    flags[start : end + 1] = [True] * (end + 1 - start)
                break
    return flags


def remove_headers_and_footers(lines: list[LayoutLine]) -> list[LayoutLine]:
    """Remove page numbers, running headers, (MORE) and CONTINUED, and flag each page break."""
    headers = _find_running_headers(lines)
    remaining: list[LayoutLine] = []
    turned, gap = False, 0
    for line in lines:
        text = line.text
        if not text:
            gap += line.gap + 1
        elif text in headers or (
            len(text) < 40
            and (
                _CONTINUATION_MARK.fullmatch(text)
                or (_PAGE_NUMBER.fullmatch(text) and not _is_spoken(line, remaining))
            )
        ):
            turned, gap = True, max(gap, line.gap)
        else:
            line.turned, line.gap = line.turned or turned, max(gap, line.gap)
            remaining.append(line)
            turned, gap = False, 0
    return remaining


def _is_spoken(number: LayoutLine, previous_lines: list[LayoutLine]) -> bool:
    """Whether a bare `number` is dialogue: it is directly under a cue or under other dialogue."""
    if not previous_lines or number.gap or number.turned or number.indent > previous_lines[-1].indent:
        return False
    above = previous_lines[-1]
    return number.page is not None or number.indent == above.indent > 4 or _precedes_speech(above.text)


def _precedes_speech(text: str) -> bool:
    return text[-1] == ")" or (text.isupper() and text[-1].isalpha() and not split_heading(text))


def _find_running_headers(lines: list[LayoutLine]) -> set[str]:
    """Return the lines, in text copied from a PDF, that recur a page apart with only a number changed."""
    indices_by_text = defaultdict(list)
    for index, line in enumerate(lines):
        numbered = line.page is None and 8 < len(line.text) < MAX_HEADING_LENGTH and DIGITS.search(line.text)
        if (
            numbered
            and ("   " in line.spaced or _HEADER_WORDS.search(line.text))
            and not split_heading(line.text)
        ):
            indices_by_text[DIGITS.sub("", line.text).strip()].append(index)
    headers: set[str] = set()
    for indices in indices_by_text.values():
        texts = {lines[index].text for index in indices}
        if len(texts) >= _MIN_HEADER_PAGES and indices[-1] - indices[0] > 20 * len(indices):
            headers |= {text for text in texts if text[0].isdigit() or DIGITS.search(text[-4:])}
    return headers
