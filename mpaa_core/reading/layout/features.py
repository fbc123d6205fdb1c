"""Measures a whole laid-out text: its speakers, its margins and the regularity of its spacing."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from mpaa_core.reading.conventions import (
    MAX_EXTENDED_CUE_LENGTH,
    ends_sentence,
    is_capitalized,
    is_shot,
    is_unambiguous_transition,
    split_cue,
)
from mpaa_core.reading.layout.headings import Headings, find_headings
from mpaa_core.reading.layout.lines import LayoutLine

_NAME = re.compile(r"[\"“#]?\w[\w .,'’‘\"“”#&/+?-]*")
# Matches most wrapped lines of prose, which then need no further test.
_LOWER_CASE_PHRASE = re.compile(r"[^(\[{]*\b[a-z]{4}[^(\[{)]*")
SPECKS = " .,:;|_~-'‘’`°*"


@dataclass(frozen=True, slots=True)
class LayoutFeatures:
    """`names` has an entry for each line: the speaker, if the line is shaped like a cue.

    `cue_indices` are the lines that are probably cues, and `cast` the names on two or more of them. `margin`
    is the indent of action. A `regular` text has a blank line before every cue and none inside a sentence.
    `speech_width` is None unless speeches are wrapped narrower than action.
    """

    names: list[str | None]
    headings: Headings
    cast: frozenset[str]
    cue_indices: list[int]
    margin: int
    indented: bool
    regular: bool
    speech_width: int | None


def extract_layout_features(lines: list[LayoutLine]) -> LayoutFeatures:
    headings = find_headings(lines)
    names_by_text = {text: parse_cue_name(text) for text in {line.text for line in lines}}
    names = [None if index in headings else names_by_text[line.text] for index, line in enumerate(lines)]
    cue_indices = _find_probable_cues(lines, _filter_names(names, lines), headings)
    counts = Counter((names[index] or "").upper() for index in cue_indices)
    margin = _measure_margin(lines, headings)
    return LayoutFeatures(
        names=names,
        headings=headings,
        cast=frozenset(name for name, count in counts.items() if count > 1),
        cue_indices=cue_indices,
        margin=margin,
        indented=sum(lines[index].indent > margin for index in cue_indices) > 0.6 * len(cue_indices),
        regular=_is_regular(lines, cue_indices),
        speech_width=_measure_speech_width(lines, cue_indices),
    )


def parse_cue_name(text: str) -> str | None:
    """Return the speaker, if `text` is shaped like a cue. OCR specks beside the name are ignored."""
    if len(text) > MAX_EXTENDED_CUE_LENGTH or (text.count(" ") > 7 and "(" not in text):
        return None
    if text.count(" ") > 2 and _LOWER_CASE_PHRASE.fullmatch(text):
        return None
    name = split_cue(text.strip(SPECKS) if text[-2:-1] == " " or text[1:2] == " " else text)[0]
    words = name.split()
    if not 0 < len(words) <= 6 or len(name) > 45 or not _NAME.fullmatch(name):
        return None
    if name[-1] in ",?-" or " - " in name or "--" in name or is_unambiguous_transition(text):
        return None
    return name if is_capitalized(name) or (len(words) <= 3 and name[-1].isalnum()) else None


def _find_probable_cues(lines: list[LayoutLine], names: list[str | None], headings: Headings) -> list[int]:
    indices = [
        index
        for index, name in enumerate(names[:-1])
        if name and index + 1 not in headings and not names[index + 1] and not is_shot(name)
    ]
    above_mixed_case = [index for index in indices if not lines[index + 1].text.isupper()]
    if len(above_mixed_case) < len(indices) / 2:
        # The text is all in capitals, so only the blank line above distinguishes a cue.
        indices = [index for index in indices if lines[index].gap]
    else:
        indices = above_mixed_case
    # In "MARA / runs for the gate" the name is the subject of a sentence, not a cue.
    return [index for index in indices if not lines[index + 1].text[0].islower()]


def _filter_names(names: list[str | None], lines: list[LayoutLine]) -> list[str | None]:
    """Keep a name in mixed case, or with a full stop, only if that style is usual or it is indented."""
    counts = Counter(filter(None, names))
    irregular = {name for name in counts if not is_capitalized(name) or _ends_in_full_stop(name)}
    recurring = {name for name in irregular if counts[name] > 1 and (name.istitle() or name.isupper())}
    regular_count = sum(count for name, count in counts.items() if name not in irregular and count > 1)
    if sum(counts[name] for name in recurring) > max(len(lines) / 15, regular_count):
        irregular -= recurring
    filtered = list(names)
    for index, name in enumerate(names):
        if name in irregular:
            line, below = lines[index], lines[min(index + 1, len(lines) - 1)]
            is_indented = line.indent - 4 > below.indent > 0 or below.text[0] == "("
            if not (line.gap and not below.gap and is_indented and (name.isupper() or name.istitle())):
                filtered[index] = None
    return filtered


def _ends_in_full_stop(name: str) -> bool:
    last_word = name.rpartition(" ")[2]
    return last_word[-1] == "." and len(last_word) > 3 and "." not in last_word[:-1]


def _measure_margin(lines: list[LayoutLine], headings: Headings) -> int:
    """Return the indent of the lines under headings, or else the smallest indent in common use."""
    under_headings = [lines[index + 1] for index in headings if index + 1 < len(lines)]
    action_indents = [line.indent for line in under_headings if not line.text.isupper()]
    if len(action_indents) >= 5:
        return int(median(action_indents))
    if action_indents and min(action_indents) in {lines[index].indent for index in headings}:
        return min(action_indents)
    counts = Counter(line.indent for line in lines)
    return min((indent for indent, count in counts.items() if count > len(lines) / 20), default=0)


def _is_regular(lines: list[LayoutLine], cue_indices: list[int]) -> bool:
    unspaced_count = sum(index > 0 and not (lines[index].gap or lines[index].turned) for index in cue_indices)
    detached_count = sum(lines[index + 1].gap > 0 for index in cue_indices)
    cue_count = len(cue_indices)
    return (
        unspaced_count <= cue_count / 10
        and detached_count <= cue_count / 3
        and count_stray_gaps(lines) <= cue_count / 50
    )


def count_stray_gaps(lines: list[LayoutLine]) -> int:
    """Count the blank lines that fall inside a sentence."""
    return sum(
        line.text[0].islower() and not line.turned and above.text[-1].islower()
        for above, line in pairwise(lines)
        if line.gap
    )


def _measure_speech_width(lines: list[LayoutLine], cue_indices: list[int]) -> int | None:
    first_lines = (lines[index + 1].text for index in cue_indices)
    widths = sorted(len(text) for text in first_lines if not ends_sentence(text) and text[0] != "(")
    if len(widths) < 10:
        return None
    width = widths[int(0.9 * len(widths))]
    return width if sum(len(line.text) > width + 8 for line in lines) > len(lines) / 30 else None
