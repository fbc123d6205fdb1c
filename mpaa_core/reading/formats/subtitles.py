"""Reads SubRip and WebVTT subtitles."""

import html
import re
from dataclasses import dataclass, field
from itertools import pairwise

from mpaa_core.reading.conventions import collapse_whitespace, ends_sentence, join_lines, remove_invisible
from mpaa_core.reading.formats.transcript import read_caption
from mpaa_core.reading.layout.lines import split_lines
from mpaa_core.reading.script_builder import ParsedDocument

_TIMESTAMP = r"-?(?:\d{1,4}:)?-?\d{1,2}:-?\d{1,2}(?:[.,:]-?\d{1,9})?"
TIMING = re.compile(rf"({_TIMESTAMP})\s{{0,20}}--?>\s{{0,20}}({_TIMESTAMP})")
_TIMESTAMP_FIELDS = re.compile(r"(?:(\d+):)?(\d+):(\d+)(?:[.,:](\d+))?")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,60})?[ \t]([^<>]{1,60})>")
_LINE_BREAK = re.compile(r"(?i:</?br ?/?>)|\\N")
_WORD_TIME = re.compile(r"<[\d:.]{5,14}>")
# Known tags, closing tags and tags with attributes. Other text in angle brackets is speech.
_TAG = re.compile(
    r"(?i:<(?:[biuscvp]|em|strong|font|span|ruby|rt)(?:\.[^<>\s]{1,200})? ?/?>|<lang [\w-]{2,20}>)"
    r"|</[^<>]{0,60}>|<[A-Za-z][\w.]{0,30} [\w-]{1,30} ?=[^<>]{0,200}>"
    rf"|{_WORD_TIME.pattern}|\{{(?:\\|[A-Za-z]:)[^{{}}]{{0,200}}\}}"
)
_ANGLE_BRACKETS = re.compile(r"<([^<>]{1,400})>")
_NON_CUE_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_MAX_GAP = 0.1  # seconds between two cues that redraw one caption
_MAX_STEP_DURATION = 0.6  # seconds for which a partial caption is shown


@dataclass(slots=True)
class _Cue:
    """`start` and `end` are in seconds. `markup` holds the rows as stored, and `lines` their plain text."""

    start: float
    end: float
    markup: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def read_subtitles(text: str) -> ParsedDocument:
    parsed = ParsedDocument("subtitles", dialogue_only=True)
    cues = _merge_redraws(_parse_cues(text, parsed))
    overlaps = [_count_repeated_lines(previous.lines, cue.lines) for previous, cue in pairwise(cues)]
    # Rolling captions repeat each line as it scrolls up. Elsewhere a repeated line was spoken twice.
    scrolls = any(0 < overlap < len(cue.lines) for overlap, cue in zip(overlaps, cues[1:], strict=True))
    is_rolling = (scrolls or _WORD_TIME.search(text)) and sum(map(bool, overlaps)) > len(overlaps) / 3
    for cue, overlap in zip(cues, [0, *overlaps], strict=False):
        turns: list[list[str]] = []
        for line in cue.lines[overlap if is_rolling else 0 :]:
            if not turns or line[0] in "-–—" or ":" in line:
                turns.append([])
            turns[-1].append(line)
        for turn in turns:
            parsed.paragraphs.extend(read_caption(join_lines(turn), time=_format_time(cue.start)))
    return parsed


def _parse_cues(text: str, parsed: ParsedDocument) -> list[_Cue]:
    rows = [row.strip() for row in split_lines(remove_invisible(text))]
    nonblank_rows = [(row, not previous) for previous, row in zip(["", *rows], rows, strict=False) if row]
    is_vtt = bool(nonblank_rows) and nonblank_rows[0][0].startswith("WEBVTT")
    cues: list[_Cue] = []
    other_blocks: list[list[str]] = []
    in_other_block = False
    for (row, after_blank), (next_row, before_blank) in pairwise([*nonblank_rows, ("", True)]):
        if timing := TIMING.match(row):
            cues.append(_Cue(_parse_timestamp(timing[1]), _parse_timestamp(timing[2])))
            in_other_block = False
        elif TIMING.match(next_row) and (row.isdigit() or (is_vtt and after_blank and not before_blank)):
            continue  # the next cue's identifier
        elif is_vtt and after_blank and _NON_CUE_BLOCK.match(row):
            other_blocks.append([row])
            in_other_block = True
        elif in_other_block:
            other_blocks[-1].append(row)
        elif cues:
            cues[-1].markup.append(row)
            cues[-1].lines += _strip_markup(row)
    for block in other_blocks:
        if block[0].startswith("NOTE"):
            parsed.record_omission("note", " ".join(block).removeprefix("NOTE"))
    return [cue for cue in cues if cue.lines]


def _parse_timestamp(timestamp: str) -> float:
    """Return seconds. A negative timestamp, which shifting a file can leave, is 0."""
    fields = _TIMESTAMP_FIELDS.fullmatch(timestamp)
    if not fields:
        return 0.0
    hours, minutes, seconds, fraction = fields.groups("0")
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")


def _format_time(seconds: float) -> str:
    return f"{int(seconds) // 3600}:{int(seconds) // 60 % 60:02}:{int(seconds) % 60:02}"


def _strip_markup(row: str) -> list[str]:
    """Return the lines of plain text in `row`. A voice tag becomes a speaker label on a new line."""
    text = _VOICE.sub(lambda voice: f"\n{voice[1].upper()}: ", _LINE_BREAK.sub("\n", row))
    text = html.unescape(_ANGLE_BRACKETS.sub(r" \1 ", _TAG.sub("", text))).replace("\\h", " ")
    return list(filter(None, map(collapse_whitespace, text.split("\n"))))


def _merge_redraws(cues: list[_Cue]) -> list[_Cue]:
    """Reduce duplicate cues, word-by-word highlights and growing captions to one cue each."""
    merged: list[_Cue] = []
    seen: set[tuple[float, tuple[str, ...]]] = set()
    previous = None
    for cue in cues:
        if (key := (cue.start, tuple(cue.lines))) in seen:
            continue
        seen.add(key)
        if previous and _is_redraw(previous, cue):
            merged[-1].lines = cue.lines
        else:
            merged.append(cue)
        previous = cue
    return merged


def _is_redraw(previous: _Cue, cue: _Cue) -> bool:
    if abs(cue.start - previous.end) > _MAX_GAP:
        return False
    previous_text, text = " ".join(previous.lines), " ".join(cue.lines)
    is_brief = previous.end - previous.start <= _MAX_STEP_DURATION
    if text == previous_text:
        return cue.markup != previous.markup or (is_brief and cue.end - cue.start <= _MAX_STEP_DURATION / 2)
    return text.startswith(previous_text) and (is_brief or not ends_sentence(previous_text))


def _count_repeated_lines(previous_lines: list[str], lines: list[str]) -> int:
    """Return how many of the first `lines` equal the last `previous_lines`."""
    counts = (count for count in (3, 2, 1) if len(lines) >= count)
    return next((count for count in counts if previous_lines[-count:] == lines[:count]), 0)
