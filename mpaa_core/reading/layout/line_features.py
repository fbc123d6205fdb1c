"""Encodes each laid-out line as a feature vector for the line classifier.

A change to any feature needs new weights: see `mpaa_core.training.layout`.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mpaa_core.reading.conventions import (
    has_speech_extension,
    is_camera_direction,
    is_capitalized,
    is_shot,
    is_transition,
)
from mpaa_core.reading.layout.dialogue_classifier import MAX_LOG_ODDS, compute_spoken_log_odds
from mpaa_core.reading.layout.features import LayoutFeatures, count_stray_gaps
from mpaa_core.reading.layout.lines import LayoutLine, flag_parenthetical_lines

Array = NDArray[np.float32]

_FIRST_CHARACTERS = ("([{", "\"“'‘", ".-–—…")
_LAST_CHARACTERS = (".", "?!", ":", "-–—…", ",;", ")]}", "\"”'’")
_SCREEN_TEXT_WORDS = re.compile(
    r"(?i)\b(?:reads?|signs?|screen|texts?|message|written|writes|types|headline|title|super|insert|card)\b"
)
_CAPITALIZED_WORD = re.compile(r"[A-Z][A-Z][A-Z]")
_NAME_FEATURE_COUNT = 14
# Text copied from a PDF shifts sideways between pages, so indents are compared with this many nearby samples.
_MEDIAN_WINDOW = 7
_DEFAULT_SPEECH_WIDTH = 35


def encode_lines(lines: list[LayoutLine], layout: LayoutFeatures) -> Array:
    """Return an array of shape (len(lines), feature count). `lines` must not be empty."""
    texts = [line.text for line in lines]
    gaps = np.array([-1 if line.turned else line.gap for line in lines])
    gaps[0] = -1
    bracketed = _to_array(flag_parenthetical_lines(texts))
    paragraph_ids = np.cumsum(gaps != 0) - 1
    columns = [
        gaps == -1,
        gaps == 0,
        gaps > 1,
        bracketed,
        np.isin(np.arange(len(lines)), list(layout.headings)),
        *_encode_shapes(texts),
        *_encode_wording(texts, layout, paragraph_ids, bracketed),
        *_encode_names(texts, layout),
        *_encode_indents(lines, layout, bracketed),
        *_encode_widths(texts, layout, paragraph_ids),
        *(np.full(len(lines), value) for value in _encode_document(lines, layout, gaps)),
    ]
    return np.array(columns, dtype=np.float32).T


def _to_array(values: Iterable[float]) -> Array:
    return np.fromiter(values, np.float32)


def _encode_shapes(texts: list[str]) -> list[Array]:
    first_characters = np.array([text[0] for text in texts])
    last_characters = np.array([text[-1] for text in texts])
    return [
        _to_array(map(str.isupper, texts)),
        _to_array(text[0].islower() for text in texts),
        _to_array(text[0].isdigit() for text in texts),
        _to_array(text[:3].isupper() and text[:3].isalpha() for text in texts),
        _to_array(text[-1].isalnum() for text in texts),
        _to_array(map(bool, map(_CAPITALIZED_WORD.search, texts))),
        _to_array(text.isupper() and is_transition(text) for text in texts),
        _to_array(text[-1] in ":-" and bool(_SCREEN_TEXT_WORDS.search(text)) for text in texts),
        *(_to_array(np.isin(first_characters, list(group))) for group in _FIRST_CHARACTERS),
        *(_to_array(np.isin(last_characters, list(group))) for group in _LAST_CHARACTERS),
    ]


def _encode_wording(
    texts: list[str], layout: LayoutFeatures, paragraph_ids: NDArray[np.int64], bracketed: Array
) -> list[Array]:
    odds_by_text = {text: compute_spoken_log_odds(text, layout.cast) for text in set(texts)}
    log_odds = _to_array(map(odds_by_text.__getitem__, texts)) * (1 - bracketed)
    log_odds[layout.cue_indices] = 0
    paragraph_odds = np.bincount(paragraph_ids, log_odds)[paragraph_ids].clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
    # The character after a leading speaker's name: lower case in action, upper case after a run-in cue.
    initials = [
        rest[:1] if word.upper() in layout.cast else ""
        for word, _, rest in (text.partition(" ") for text in texts)
    ]
    return [
        log_odds / 4,
        paragraph_odds.astype(np.float32) / 4,
        _to_array(map(str.islower, initials)),
        _to_array(map(str.isupper, initials)),
    ]


def _encode_names(texts: list[str], layout: LayoutFeatures) -> Array:
    """The features of lines shaped like a cue. All are 0 for other lines."""
    cue_counts = Counter((layout.names[index] or "").upper() for index in layout.cue_indices)
    line_counts = Counter(name.upper() for name in layout.names if name)
    encoded = np.zeros((len(texts), _NAME_FEATURE_COUNT), np.float32)
    cache: dict[str, tuple[float, ...]] = {}
    for index, (text, name) in enumerate(zip(texts, layout.names, strict=True)):
        if not name:
            continue
        if text not in cache:
            cache[text] = (
                1,
                is_capitalized(name),
                name.istitle(),
                name.count(" ") / 3,
                name[-1] == ".",
                name != text,
                has_speech_extension(text),
                is_shot(name),
                is_camera_direction(name),
                name.upper() in layout.cast,
                math.log1p(min(cue_counts[name.upper()], 20)) / 2,
                math.log(min(line_counts[name.upper()], 20)) / 2,
                len(name) < 3,
                name.islower(),
            )
        encoded[index] = cache[text]
    return encoded.T


def _encode_indents(lines: list[LayoutLine], layout: LayoutFeatures, bracketed: Array) -> list[Array]:
    """Each indent relative to the line above, and to nearby action, dialogue and cues."""
    indents = _to_array(line.indent for line in lines)
    speech_indices = [
        index
        for cue_index in layout.cue_indices
        if (index := cue_index + 1 + int(bracketed[cue_index + 1])) < len(lines) and not bracketed[index]
    ]
    min_action_width = (layout.speech_width or math.inf) + 8
    action_indices = [index for index, line in enumerate(lines) if len(line.text) > min_action_width]
    margins = _compute_rolling_median(indents, action_indices, layout.margin)
    speech_indents = _compute_rolling_median(indents, speech_indices, layout.margin)
    cue_indents = _compute_rolling_median(indents, layout.cue_indices, layout.margin)
    offsets = (
        np.diff(indents, prepend=indents[:1]),
        indents - layout.margin,
        indents - margins,
        indents - speech_indents,
        indents - cue_indents,
        speech_indents - margins,
    )
    return [column for offset in offsets for column in (np.tanh(offset / 3), offset.clip(-40, 40) / 20)] + [
        _to_array(abs(offset) <= 1) for offset in offsets[:5]
    ]


def _compute_rolling_median(values: Array, sample_indices: list[int], default: float) -> Array:
    """For each index of `values`, the median of the nearest values among `sample_indices`."""
    if not sample_indices:
        return np.full_like(values, default)
    samples = np.pad(values[sample_indices], _MEDIAN_WINDOW // 2, mode="symmetric")
    medians = np.sort(sliding_window_view(samples, _MEDIAN_WINDOW))[:, _MEDIAN_WINDOW // 2]
    positions = np.searchsorted(sample_indices, np.arange(len(values)), side="right") - 1
    return medians[positions.clip(0)]


def _encode_widths(texts: list[str], layout: LayoutFeatures, paragraph_ids: NDArray[np.int64]) -> list[Array]:
    widths = _to_array(map(len, texts))
    next_word_widths = _to_array(len(text.partition(" ")[0]) + 1 for text in [*texts[1:], ""])
    speech_width = layout.speech_width or _DEFAULT_SPEECH_WIDTH
    full_width = float(np.sort(widths)[int(0.95 * len(widths))])
    paragraph_widths = np.zeros(paragraph_ids[-1] + 1, np.float32)
    np.maximum.at(paragraph_widths, paragraph_ids, widths)
    return [
        np.log(widths.clip(max=200)) - 3,
        np.tanh((widths - speech_width - 3) / 4),
        np.tanh((paragraph_widths[paragraph_ids] - speech_width - 3) / 4),
        # Positive where the next word does not fit, so that the line end may be a wrap.
        np.tanh((widths + next_word_widths - speech_width) / 4),
        np.tanh((widths + next_word_widths - full_width) / 6),
    ]


def _encode_document(lines: list[LayoutLine], layout: LayoutFeatures, gaps: NDArray[np.int64]) -> list[float]:
    cue_indices = np.array(layout.cue_indices, dtype=np.int64)
    cue_count = max(1, len(cue_indices))
    return [
        math.log(min(len(lines), 400)) / 3 - 1,
        layout.indented,
        layout.regular,
        layout.speech_width is not None,
        min(1, 5 * len(cue_indices) / len(lines)),
        np.count_nonzero(gaps[cue_indices] == 0) / cue_count,
        np.count_nonzero(gaps[cue_indices + 1] > 0) / cue_count,
        math.sqrt(min(1, count_stray_gaps(lines) / cue_count)),
        np.count_nonzero(gaps > 0) / len(lines),
        sum(line.text.isupper() for line in lines) / len(lines),
        sum(is_capitalized(layout.names[index] or "") for index in layout.cue_indices) / cue_count,
    ]
