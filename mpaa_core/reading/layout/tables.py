"""Puts the cells of a table in reading order, and sets the kind of each line that the table determines."""

import re
from dataclasses import replace

from mpaa_core.reading.conventions import is_capitalized, is_shot, split_heading, split_label
from mpaa_core.reading.layout.dialogue_classifier import compute_spoken_log_odds
from mpaa_core.reading.layout.features import parse_cue_name
from mpaa_core.reading.layout.lines import LayoutLine
from mpaa_core.reading.layout.speaker_labels import build_speech_lines, is_speaker, split_dash_label
from mpaa_core.script import Kind

# The lines of each cell, from left to right.
Row = list[list[LayoutLine]]

_VIDEO_TITLE = re.compile(
    r"(?i)(?:video|visuals?|vision|pictures?|images?|action|on[ -]screen|what we see)\b"
)
_AUDIO_TITLE = re.compile(r"(?i)(?:audio|sound|dialog(?:ue)?|narration|voice(?:[ -]?over)?|what we hear)\b")
_SOUND_LABEL = re.compile(
    r"(?i)[(\[]?(?:s?fx|music|sounds?|nat sound|nats|grams|atmos)\b ?(?:[:)\]–—-]|up|in|out|$)"
)
_MAX_TITLE_LENGTH = 25


def unfold_table(rows: list[Row]) -> list[LayoutLine]:
    """Recognize an audio/video table, names in a column, or simultaneous speeches."""
    for index, row in enumerate(rows[:3]):
        if (audio_column := find_audio_column([_join_cell(cell) for cell in row])) is not None:
            return unfold_table(rows[:index]) + unfold_audio_video_rows(rows[index + 1 :], audio_column)
    rows = _merge_cue_rows(rows)
    speeches = [_read_speech_row([cell for cell in row if cell]) for row in rows]
    if not any(speeches) and sum(sum(map(bool, row)) > 1 for row in rows) > 1:
        return unfold_audio_video_rows(rows, None)
    return [
        line
        for row, speech_lines in zip(rows, speeches, strict=True)
        for line in speech_lines or (each for cell in row for each in _start_paragraph(cell))
    ]


def _join_cell(cell: list[LayoutLine]) -> str:
    return " ".join(line.text for line in cell)


def _start_paragraph(cell: list[LayoutLine]) -> list[LayoutLine]:
    return [replace(line, gap=line.gap if position else 1) for position, line in enumerate(cell)]


def _is_cue(text: str) -> bool:
    name = parse_cue_name(text)
    return bool(name and is_capitalized(name) and not is_shot(name) and not split_heading(text))


def _merge_cue_rows(rows: list[Row]) -> list[Row]:
    """Join a row of cues with the rows under it, up to the next row that has a cue."""
    merged: list[Row] = []
    is_open = False
    for row in rows:
        has_cue = any(cell and _is_cue(cell[0].text) for cell in row)
        if is_open and not has_cue and len(row) == len(merged[-1]):
            for cell, below in zip(merged[-1], row, strict=True):
                cell += below
            is_open = any(cell and cell[-1].text[-1] == ")" for cell in row)
        else:
            merged.append([list(cell) for cell in row])
            is_open = sum(map(bool, row)) > 1 and all(_is_cue(_join_cell(cell)) for cell in row if cell)
    return merged


def _read_speech_row(cells: list[list[LayoutLine]]) -> list[LayoutLine]:
    """Return the speeches in the non-empty `cells` of a row, or an empty list if it has none."""
    if len(cells) < 2:
        return []
    if all(len(cell) > 1 and _is_cue(cell[0].text) for cell in cells):
        return [
            replace(line, kind="dialogue" if position else "character", gap=int(not position), column=column)
            for column, cell in enumerate(cells, 1)
            for position, line in enumerate(cell)
        ]
    # A column of row numbers or times may precede the names.
    while len(cells) > 2 and not any(map(str.isalpha, _join_cell(cells[0]))):
        cells = cells[1:]
    cue, (first, *rest) = _join_cell(cells[0]).removesuffix(":"), cells[1]
    if not is_speaker(cue) or split_heading(cue) or _SOUND_LABEL.match(cue):
        return []
    return [
        *build_speech_lines(first, cue, first.text),
        *(replace(line, kind="dialogue") for line in rest),
        *(line for cell in cells[2:] for line in _start_paragraph(cell)),
    ]


def find_audio_column(titles: list[str]) -> int | None:
    """Return the index of the audio column, if `titles` are the header of an audio/video table."""
    if any(len(title) > _MAX_TITLE_LENGTH or title.endswith((".", "!", "?")) for title in titles):
        return None
    if not any(_VIDEO_TITLE.match(title) for title in titles):
        return None
    return next((index for index, title in enumerate(titles) if _AUDIO_TITLE.match(title)), None)


def unfold_audio_video_rows(rows: list[Row], audio_column: int | None) -> list[LayoutLine]:
    """If `audio_column` is None, it is the column whose words read most like speech."""
    if audio_column is None:
        log_odds = [
            sum(compute_spoken_log_odds(line.text, frozenset()) for cell in column for line in cell)
            for column in zip(*rows, strict=False)
        ]
        audio_column = log_odds.index(max(log_odds))
    lines: list[LayoutLine] = []
    for row in rows:
        for cell in row[:audio_column] + row[audio_column + 1 :]:
            lines += [replace(line, indent=0, kind="action") for line in _start_paragraph(cell)]
        for cell in row[audio_column : audio_column + 1]:
            lines += _read_audio_cell(cell)
    return lines


def _read_audio_cell(cell: list[LayoutLine]) -> list[LayoutLine]:
    """Everything in the cell is spoken, except cues, headings, music and sound effects."""
    lines: list[LayoutLine] = []
    kind: Kind = "dialogue"
    for position, line in enumerate(cell):
        line = replace(line, indent=0)
        below = cell[position + 1] if position + 1 < len(cell) else None
        label = split_label(line.text) or split_dash_label(line.text)
        if (_SOUND_LABEL.match(line.text) and line.text[:2].strip("([").isupper()) or split_heading(
            line.text
        ):
            kind = "action"
            lines.append(replace(line, kind=kind, gap=1))
        elif label and label[1] and (is_capitalized(label[0]) or label[0].istitle()):
            kind = "dialogue"
            lines += build_speech_lines(line, *label)
        elif _is_cue(line.text) and below and not below.text.isupper():
            kind = "dialogue"
            lines.append(replace(line, kind="character", gap=1))
        else:
            if line.gap or (lines and lines[-1].text[-1] in ".!?)]"):
                kind = "dialogue"
            lines.append(replace(line, kind=kind))
    return lines
