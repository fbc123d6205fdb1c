"""Shafaei et al.'s first baseline: three thresholds on a text's fraction of bad words give its rating."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from mpaa_core.profanity.lexicon import get_family
from mpaa_core.rating.scale import RATINGS

# The paper's full list is unpublished. These are the words in its excerpt that are not profanity.
MILD_WORDS = frozenset({"bad", "die", "fat", "hate", "kill", "stupid"})

_THRESHOLD_GRID = np.arange(1, 501) / 10_000  # 0.0001 to 0.05, as in the paper


def create_bad_word_mask(vocabulary: Sequence[str], include_mild_words: bool) -> np.ndarray:
    return np.array(
        [bool(get_family(word)) or (include_mild_words and word in MILD_WORDS) for word in vocabulary]
    )


class ThresholdClassifier(ClassifierMixin, BaseEstimator):
    """`features` is (texts, 2): the fraction of bad words, and 1 for a screenplay or 0 for dialogue.

    Action lines lower a screenplay's fraction, so each kind of text has separate thresholds.
    """

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        fractions, kinds = features.T
        masks = [kinds == kind if kind in kinds else slice(None) for kind in (0, 1)]
        self.thresholds_ = np.array([find_best_thresholds(fractions[mask], labels[mask]) for mask in masks])
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        fractions, kinds = features.T
        return (fractions[:, None] >= self.thresholds_[kinds.astype(int)]).sum(1)


def find_best_thresholds(fractions: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the three grid thresholds that maximize weighted F1.

    Weighted F1 is a sum over classes, and each term depends only on that class's two thresholds. Dynamic
    programming therefore finds the exact optimum without enumerating the 20 million triples.
    """
    edges = np.array([-np.inf, *_THRESHOLD_GRID, np.inf])
    counts_below = np.stack(  # (classes, edges)
        [np.searchsorted(np.sort(fractions[labels == label]), edges) for label in range(len(RATINGS))]
    )
    counts_between = counts_below[:, None, :] - counts_below[:, :, None]  # (classes, lower edge, upper edge)
    class_sizes = counts_below[:, -1, None, None]
    f1_terms = class_sizes * 2 * counts_between / np.maximum(class_sizes + counts_between.sum(0), 1)
    f1_terms = np.where(edges[:, None] <= edges, f1_terms, -np.inf)

    best_totals, backpointers = f1_terms[0, 0], []  # indexed by the upper edge of the last class added
    for class_terms in f1_terms[1:]:
        totals = best_totals[:, None] + class_terms
        best_totals = totals.max(0)
        backpointers.append(totals.argmax(0))
    edge_indices = [len(edges) - 1]
    for lower_edges in reversed(backpointers):
        edge_indices.insert(0, lower_edges[edge_indices[0]])
    return edges[edge_indices[:-1]]
