"""Repairs the margins of indented text: removes OCR specks, and restores the indent of wrapped line ends."""

import re
from collections import Counter
from dataclasses import replace

from mpaa_core.reading.conventions import collapse_whitespace, is_omitted, split_heading
from mpaa_core.reading.layout.lines import LayoutLine

_LEADING_SPECK = re.compile(r"(\S{1,4}(?: {1,2}\S{1,2}){0,2}?)( {2,})(?=\S)")
_TRAILING_SPECK = re.compile(r"[il|\\/~_;:,.'`^°•·]{1,2}")
_WORD = re.compile(r"[^\W\d_]{3}|[A-Z][A-Za-z]|^[A-HJ-Z]:?$")
_MIN_WRAPPED_WIDTH = 55  # characters, indent included


def repair_margins(lines: list[LayoutLine]) -> list[LayoutLine]:
    """A line that held only specks is returned with an empty `text`."""
    counts = Counter(_get_text_indent(line) for line in lines)
    common_indents = {indent for indent, count in counts.items() if count >= max(2, len(lines) / 20)}
    heading_indents = (_get_text_indent(line) for line in lines[:50] if split_heading(line.text))
    margin = min(common_indents | {next(heading_indents, 1_000)})
    repaired: list[LayoutLine] = []
    for line in lines:
        if "  " in line.spaced and not line.kind:
            line = _strip_specks(line, margin, common_indents)
        if line.indent < margin - 3 and repaired and not line.kind and not split_heading(line.text):
            above = repaired[-1]
            if not line.gap and above.indent + len(above.spaced) >= _MIN_WRAPPED_WIDTH and line.indent <= 1:
                line = replace(line, indent=above.indent)
            elif len(line.text) <= 3 and not _WORD.search(line.text) and common_indents:
                line = replace(line, text="", spaced="")
        repaired.append(line)
    return repaired


def _match_speck(line: LayoutLine) -> re.Match[str] | None:
    match = _LEADING_SPECK.match(line.spaced) if "  " in line.spaced else None
    return match if match and not _WORD.search(match[1]) else None


def _get_text_indent(line: LayoutLine) -> int:
    """Return the indent of `line` after any speck or scene number."""
    match = _match_speck(line)
    return line.indent + (match.end() if match else 0)


def _strip_specks(line: LayoutLine, margin: int, common_indents: set[int]) -> LayoutLine:
    while (match := _match_speck(line)) and not is_omitted(line.text):
        heading = split_heading(line.text)
        if heading and heading[1] and line.indent + match.end() <= margin + 10:
            break  # a scene number
        is_in_margin = line.indent + match.end(1) < margin
        is_before_column = len(match[2]) > 3 and line.indent + match.end() in common_indents
        if not (is_in_margin or is_before_column):
            break
        text = line.spaced[match.end() :]
        line = replace(line, text=collapse_whitespace(text), spaced=text, indent=line.indent + match.end())
    text, gutter, last_part = line.spaced.rpartition("    ")
    if gutter and _TRAILING_SPECK.fullmatch(last_part):
        line = replace(line, text=collapse_whitespace(text), spaced=text.rstrip())
    return line
