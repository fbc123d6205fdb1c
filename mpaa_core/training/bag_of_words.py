"""Bag-of-words statistics for the film map: a baseline layout, and each rating's typical words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from mpaa_core.profanity import find_profanity
from mpaa_core.rating.passages import IDENTITIES, Vocabulary
from mpaa_core.rating.scale import FIRST_PG13_YEAR, RATINGS, Rating
from mpaa_core.training.data.corpus import KEY, Corpus
from mpaa_core.training.data.vocabulary import split_ascii_words

_MAP_VOCABULARY_SIZE = 5000
_SVD_DIMENSIONS = 50
_TYPICAL_WORD_COUNT = 12
_SMOOTHING_FRACTION = 0.05  # prevents a word that occurs in very few films from ranking as typical
_STEM_LENGTH = 4  # letters


@dataclass(frozen=True)
class WordCounts:
    words: list[str]
    counts: sparse.csr_array  # (texts, words)


def count_words(corpus: Corpus, texts: pd.DataFrame, vocabulary: Vocabulary) -> WordCounts:
    """Return one row per row of `texts`. As in the model, names and identity terms are excluded."""
    words = sorted(word for word in vocabulary.common - IDENTITIES if len(word) > 2)
    columns = {word.encode(): column for column, word in enumerate(words)}
    rows = dict.fromkeys(texts[KEY].itertuples(index=False, name=None))
    for split in texts.split.unique():
        keys = corpus.get_rows(split)[KEY].itertuples(index=False, name=None)
        for key, text in zip(keys, corpus.iterate_texts(split), strict=True):
            if key in rows:
                # "Don't" is one word, which is not in the vocabulary.
                counts = Counter(split_ascii_words(text, punctuation="'"))
                in_vocabulary = counts.keys() & columns.keys()
                row = np.zeros((1, len(words)), np.float32)
                row[0, [columns[word] for word in in_vocabulary]] = [counts[word] for word in in_vocabulary]
                rows[key] = sparse.csr_array(row)
    return WordCounts(words, sparse.vstack(list(rows.values()), "csr"))


def compute_word_vectors(word_counts: WordCounts, texts: pd.DataFrame, seed: int) -> np.ndarray:
    """Return (texts, dimensions) unit vectors: TF-IDF reduced by SVD, both fitted on the training texts."""
    train_indices = np.flatnonzero(texts.split == "train")
    document_counts = (word_counts.counts[train_indices] > 0).sum(0)
    columns = np.argsort(-document_counts, kind="stable")[:_MAP_VOCABULARY_SIZE]
    counts = word_counts.counts[:, columns]
    tfidf = TfidfTransformer(sublinear_tf=True).fit(counts[train_indices]).transform(counts)
    svd = TruncatedSVD(min(_SVD_DIMENSIONS, len(train_indices), len(columns)), random_state=seed)
    return normalize(svd.fit(tfidf[train_indices]).transform(tfidf))


def find_typical_words(
    word_counts: WordCounts, texts: pd.DataFrame
) -> dict[Rating, dict[str, dict[Rating, float]]]:
    """Return each rating's most discriminative words, each with its document frequency in every rating."""
    mask = texts.split == "train"
    # Text kind and year correlate with the rating, which would make "INT" and "telegram" discriminative.
    for condition in (texts.kind == "dialogue", texts.year >= FIRST_PG13_YEAR):
        mask = mask & condition if (mask & condition).any() else mask
    has_word = word_counts.counts > 0
    groups = {rating: np.flatnonzero(mask & (texts.rating == rating)) for rating in RATINGS}
    frequencies = {rating: has_word[rows].sum(0) / len(rows) for rating, rows in groups.items() if len(rows)}

    typical_words: dict[Rating, dict[str, dict[Rating, float]]] = {}
    for rating, frequency in frequencies.items():
        # Compare with the maximum over the other ratings, so that a word is typical of only one.
        others = [values for other, values in frequencies.items() if other != rating]
        baseline = np.max([np.zeros_like(frequency), *others], 0)
        log_ratio = np.log((frequency + _SMOOTHING_FRACTION) / (baseline + _SMOOTHING_FRACTION))
        scores = (frequency - baseline) * log_ratio * (frequency > baseline)
        selected = typical_words[rating] = {}
        for column in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]:
            word = word_counts.words[column]
            is_duplicate = any(
                word[:_STEM_LENGTH] in other or other[:_STEM_LENGTH] in word for other in selected
            )
            if not is_duplicate and not any(match.family == "slur" for match in find_profanity(word)):
                selected[word] = {key: round(float(values[column]), 3) for key, values in frequencies.items()}
            if len(selected) == _TYPICAL_WORD_COUNT:
                break
    return typical_words
