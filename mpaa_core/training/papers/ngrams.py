"""Unigram and bigram counts, as a scikit-learn transformer over `WordSequences.ids`."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin


class NGramCounter(TransformerMixin, BaseEstimator):
    """Counts the `max_features` n-grams with the highest document frequency in the training texts.

    `CountVectorizer` gives the same counts, but takes minutes, since it builds a string per bigram.
    """

    def __init__(self, max_features: int, use_bigrams: bool) -> None:
        self.max_features = max_features
        self.use_bigrams = use_bigrams

    def fit(self, texts: Sequence[np.ndarray], labels: np.ndarray | None = None) -> Self:
        codes_by_text = [self._count_ngrams(word_ids)[0] for word_ids in texts]
        codes, document_counts = np.unique(np.concatenate(codes_by_text), return_counts=True)
        self.codes_ = np.sort(codes[np.argsort(-document_counts, kind="stable")[: self.max_features]])
        return self

    def transform(self, texts: Sequence[np.ndarray]) -> sparse.csr_matrix:
        """Return (texts, features) counts."""
        columns, values = [], []
        for codes, counts in map(self._count_ngrams, texts):
            indices = np.searchsorted(self.codes_, codes).clip(max=len(self.codes_) - 1)
            is_feature = self.codes_[indices] == codes
            columns.append(indices[is_feature].astype(np.int32))
            values.append(counts[is_feature].astype(np.float32))
        row_offsets = np.cumsum([0, *map(len, columns)])
        csr_arrays = (np.concatenate(values), np.concatenate(columns), row_offsets)
        return sparse.csr_matrix(csr_arrays, (len(texts), len(self.codes_)))

    def _count_ngrams(self, word_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return distinct codes and counts. A unigram's code is its ID; a bigram's is at least 2**32."""
        codes = word_ids.astype(np.int64)
        if self.use_bigrams:
            codes = np.concatenate([codes, (codes[:-1] + 1) << 32 | codes[1:]])
        return np.unique(codes, return_counts=True)
