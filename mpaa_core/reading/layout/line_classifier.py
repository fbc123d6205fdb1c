"""Labels every line as unspoken, cue or speech, by the best path through a linear-chain CRF.

A two-layer convolutional network scores each pair of neighbouring labels from the features of five lines.
Time and memory are linear in the number of lines.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from mpaa_core.reading.conventions import is_omitted
from mpaa_core.reading.layout.features import LayoutFeatures
from mpaa_core.reading.layout.line_features import Array, encode_lines
from mpaa_core.reading.layout.lines import LayoutLine
from mpaa_core.reading.layout.weights import load_network_weights


class LineLabel(IntEnum):
    UNSPOKEN = 0
    CUE = 1
    SPEECH = 2  # dialogue or a parenthetical


_LABELS_BY_KIND = {
    "action": LineLabel.UNSPOKEN,
    "transition": LineLabel.UNSPOKEN,
    "character": LineLabel.CUE,
    "parenthetical": LineLabel.SPEECH,
    "dialogue": LineLabel.SPEECH,
}
# Finite, so that conflicting constraints still leave a path.
FORBIDDEN_SCORE = -100.0
# Added to the score of a paragraph of speech with no cue. An ambiguous one is then unspoken and uncertain.
_UNCUED_SPEECH_SCORE = -1.5
# Added to the score of indented speech that is left of its cue, or level with the speech above it.
_INDENT_SCORE = 2.0
# Temperature for the marginals, since real layout errors vary more than the synthetic training ones.
_TEMPERATURE = 1.3


@dataclass(frozen=True, slots=True)
class LineClassification:
    """The `LineLabel` of each line, and the marginal probability that it is speech."""

    labels: list[int]
    speech_probabilities: list[float]


def classify_lines(lines: list[LayoutLine], layout: LayoutFeatures) -> LineClassification:
    if not lines:
        return LineClassification([], [])
    scores = compute_scores(encode_lines(lines, layout)) + build_constraints(lines, layout)[:, None, :]
    # A cue is always followed by speech.
    scores[:, LineLabel.CUE, : LineLabel.SPEECH] += FORBIDDEN_SCORE
    _add_indent_scores(scores, lines, layout)
    speech_probabilities = _compute_speech_probabilities(scores / _TEMPERATURE)
    scores[:, LineLabel.UNSPOKEN, LineLabel.SPEECH] += _UNCUED_SPEECH_SCORE
    if layout.regular and not layout.indented:
        starts_paragraph = [line.gap > 0 and not line.turned for line in lines]
        scores[starts_paragraph, LineLabel.SPEECH, LineLabel.SPEECH] += _UNCUED_SPEECH_SCORE
    return LineClassification(_find_best_path(scores), speech_probabilities)


def _add_indent_scores(scores: Array, lines: list[LayoutLine], layout: LayoutFeatures) -> None:
    """Favour the standard indents, which outweigh the wording."""
    indents = np.array([line.indent for line in lines])
    steps, is_indented = np.diff(indents, prepend=0), indents > layout.margin
    if layout.indented:
        scores[(steps == 0) & (indents > layout.margin + 3), LineLabel.SPEECH, LineLabel.SPEECH] += (
            _INDENT_SCORE
        )
    scores[(steps < 0) & is_indented, LineLabel.CUE, LineLabel.SPEECH] += _INDENT_SCORE


def compute_scores(features: Array) -> Array:
    """Map features of shape (lines, features) to scores of shape (lines, previous label, label)."""
    weights = load_network_weights()
    hidden = features
    for layer in ("first", "second"):
        kernel, padded = weights[f"{layer}.weight"], np.pad(hidden, ((1, 1), (0, 0)))
        taps = (padded[tap : tap + len(features)] @ kernel[:, :, tap].T.copy() for tap in range(3))
        hidden = np.maximum(sum(taps, weights[f"{layer}.bias"]), 0)
    scores: Array = hidden @ weights["output.weight"][:, :, 0].T + weights["output.bias"]
    return scores.reshape(-1, len(LineLabel), len(LineLabel))


def build_constraints(lines: list[LayoutLine], layout: LayoutFeatures) -> Array:
    """Return scores of shape (lines, label): 0 where the label is allowed, else `FORBIDDEN_SCORE`."""
    allowed = np.ones((len(lines), len(LineLabel)), bool)
    allowed[:, LineLabel.CUE] = [bool(name and not is_omitted(name)) for name in layout.names]
    allowed[-1, LineLabel.CUE] = False
    required = dict.fromkeys(layout.headings, LineLabel.UNSPOKEN)
    required |= {index: _LABELS_BY_KIND[line.kind] for index, line in enumerate(lines) if line.kind}
    allowed[list(required)] = False
    allowed[list(required), list(required.values())] = True
    return np.where(allowed, 0, FORBIDDEN_SCORE).astype(np.float32)


def _iterate_matrices(matrices: Array) -> Iterator[tuple[float, ...]]:
    """Yield the 9 entries of each 3 by 3 matrix, in row-major order.

    Callers name an entry by the initials of its two labels: `uc` is from unspoken to cue.
    """
    return zip(*matrices.reshape(-1, 9).T.tolist(), strict=True)


def _find_best_path(scores: Array) -> list[int]:
    """Viterbi decoding, from an unspoken line before the first."""
    unspoken, cue, speech = 0.0, -np.inf, -np.inf
    totals: list[float] = []
    for uu, uc, us, cu, cc, cs, su, sc, ss in _iterate_matrices(scores):
        totals += unspoken, cue, speech
        unspoken, cue, speech = (
            max(unspoken + uu, cue + cu, speech + su),
            max(unspoken + uc, cue + cc, speech + sc),
            max(unspoken + us, cue + cs, speech + ss),
        )
    backpointers = (np.reshape(totals, (-1, 3, 1)) + scores).argmax(axis=1).ravel().tolist()
    path = [int(np.argmax([unspoken, cue, speech]))]
    for index in range(len(scores) - 1, 0, -1):
        path.append(backpointers[3 * index + path[-1]])
    return path[::-1]


def _compute_speech_probabilities(scores: Array) -> list[float]:
    """The forward-backward algorithm."""
    potentials = np.exp(scores.astype(np.float64) - scores.max(axis=(1, 2), keepdims=True)) + 1e-60
    forward = _propagate_messages(potentials, (1.0, 0.0, 0.0))[1:]
    backward = _propagate_messages(potentials[:0:-1].transpose(0, 2, 1), (1.0, 1.0, 1.0))[::-1]
    marginals = forward * backward
    probabilities: list[float] = (marginals[:, LineLabel.SPEECH] / marginals.sum(axis=1)).tolist()
    return probabilities


def _propagate_messages(potentials: Array, initial: tuple[float, float, float]) -> NDArray[np.float64]:
    """Return `initial`, and its normalized product with each prefix of the 3 by 3 `potentials`."""
    messages = list(initial)
    unspoken, cue, speech = initial
    for uu, uc, us, cu, cc, cs, su, sc, ss in _iterate_matrices(potentials):
        total = unspoken + cue + speech
        unspoken, cue, speech = (
            (unspoken * uu + cue * cu + speech * su) / total,
            (unspoken * uc + cue * cc + speech * sc) / total,
            (unspoken * us + cue * cs + speech * ss) / total,
        )
        messages += unspoken, cue, speech
    return np.reshape(messages, (-1, 3))
