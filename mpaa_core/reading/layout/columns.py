"""Unfolds text that is printed side by side: simultaneous speeches, and audio/video tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from mpaa_core.reading.conventions import (
    MAX_HEADING_LENGTH,
    collapse_whitespace,
    ends_sentence,
    is_capitalized,
    is_shot,
    split_heading,
    split_label,
)
from mpaa_core.reading.layout.features import parse_cue_name
from mpaa_core.reading.layout.lines import LayoutLine
from mpaa_core.reading.layout.tables import Row, find_audio_column, unfold_audio_video_rows

_MAX_SPEECH_LINES = 55
_MIN_COLUMN_WIDTH = 15  # characters
_GUTTER = re.compile(r" {2,}")
_WIDE_GUTTER = re.compile(r" {3,}")


def unfold_columns(lines: list[LayoutLine]) -> list[LayoutLine]:
    """Return `lines` in reading order. Lines that came from a column have their `kind` set."""
    for index, line in enumerate(lines):
        if (audio_column := _find_audio_column(line)) is not None:
            body = [below for below in lines[index + 1 :] if below.text != line.text]
            return _unfold_speeches(lines[:index]) + _unfold_table(body, audio_column)
    unfolded = _unfold_speeches(lines)
    return _unfold_table(lines, None) if _is_two_column_text(unfolded) else unfolded


def _find_audio_column(line: LayoutLine) -> int | None:
    """Return the index of the audio column, if `line` is the header of a two-column table."""
    if "  " not in line.spaced or len(line.text) > 60:
        return None
    titles = _GUTTER.split(line.spaced)
    return find_audio_column(titles) if len(titles) == 2 else None


def _unfold_speeches(lines: list[LayoutLine]) -> list[LayoutLine]:
    unfolded, index = [], 0
    while index < len(lines):
        line = lines[index]
        cues = _split_cues(line) if "   " in line.spaced and not line.kind else []
        end = index + 1
        while cues and end < len(lines) and not (lines[end].gap or lines[end].turned):
            end += 1
        boundaries = [(left + right) / 2 - 1 for (left, _), (right, _) in pairwise(cues)]
        # Without blank lines, nothing marks the end of the columns.
        body = lines[index + 1 : end] if end - index <= _MAX_SPEECH_LINES else []
        rows = [_split_cells(below, boundaries) for below in body]
        if any(row[-1] for row in rows):
            for position, (_, cue) in enumerate(cues):
                column = position + 1
                unfolded.append(replace(line, text=cue, spaced=cue, gap=1, column=column, kind="character"))
                unfolded += [
                    replace(cell, indent=line.indent, column=column, kind="dialogue")
                    for row in rows
                    if (cell := row[position])
                ]
        else:
            unfolded += lines[index:end]
        index = end
    return unfolded


def _split_cues(line: LayoutLine) -> list[tuple[int, str]]:
    """Return the indent and the text of each cue, if `line` consists of two or more cues."""
    if len(line.spaced) > MAX_HEADING_LENGTH or split_heading(line.text):
        return []
    # An extension stays with its name.
    gutters = [
        gutter for gutter in _WIDE_GUTTER.finditer(line.spaced) if line.spaced[gutter.end() :][:1] != "("
    ]
    starts = [0, *(gutter.end() for gutter in gutters), len(line.spaced)]
    cues = [
        (line.indent + start, collapse_whitespace(line.spaced[start:end])) for start, end in pairwise(starts)
    ]
    names = [parse_cue_name(text) for _, text in cues]
    are_cues = all(
        name and is_capitalized(name) and not is_shot(name) and not name[0].isdigit() for name in names
    )
    return cues if are_cues and len(cues) > 1 else []


def _split_cells(line: LayoutLine, boundaries: list[float]) -> list[LayoutLine | None]:
    """Split `line` at the first wide gutter that ends at or after each boundary. An empty cell is None."""
    starts = [0]
    for boundary in boundaries:
        offset = boundary - line.indent
        gutters = [gutter for gutter in _GUTTER.finditer(line.spaced, starts[-1]) if gutter.end() >= offset]
        first = min(gutters, key=lambda gutter: len(gutter[0]) < 3, default=None)
        starts.append(starts[-1] if starts[-1] >= offset else first.end() if first else len(line.spaced))
    return [
        replace(line, text=collapse_whitespace(text), spaced=text, indent=line.indent + start)
        if (text := line.spaced[start:end].strip())
        else None
        for start, end in pairwise([*starts, len(line.spaced)])
    ]


def _is_two_column_text(lines: list[LayoutLine]) -> bool:
    """Whether many lines hold two phrases, the second of which starts at one indent."""
    indents: Counter[int] = Counter()
    for line in lines:
        gutter = _WIDE_GUTTER.search(line.spaced) if "   " in line.spaced else None
        if gutter and gutter.end() >= _MIN_COLUMN_WIDTH:
            left, right = line.spaced[: gutter.start()], line.spaced[gutter.end() :]
            if " " in left and " " in right and not parse_cue_name(left) and not left[0].isdigit():
                # A speaker's label in the second column is stronger evidence.
                indents[line.indent + gutter.end()] += 3 if split_label(right) else 1
    return max(indents.values(), default=0) >= max(3, len(lines) / 10)


def _unfold_table(lines: list[LayoutLine], audio_column: int | None) -> list[LayoutLine]:
    margin = min((line.indent for line in lines), default=0)
    counts = Counter(
        indent
        for line in lines
        for indent in (line.indent, *(line.indent + gutter.end() for gutter in _GUTTER.finditer(line.spaced)))
        if indent >= margin + _MIN_COLUMN_WIDTH
    )
    if not counts:
        return lines
    max_count = max(counts.values())
    boundary = min(indent for indent, count in counts.items() if count >= max_count / 3) - 2
    return unfold_audio_video_rows(list(_group_rows(lines, boundary)), audio_column)


def _group_rows(lines: list[LayoutLine], boundary: int) -> Iterator[Row]:
    """A row starts where the left column resumes: after a blank, or with a heading or a new speech."""
    row: Row = [[], []]
    above_left = None
    for line in lines:
        left, right = _split_cells(line, [boundary])
        is_finished = all(not cell or ends_sentence(cell[-1].text) for cell in row)
        has_gap = line.gap and (is_finished or not line.turned)
        if left and (has_gap or not above_left or split_heading(left.text) or (right and is_finished)):
            yield row
            row = [[], []]
        for cell, part in zip(row, (left, right), strict=True):
            cell += [part] if part else []
        above_left = left
    yield row
