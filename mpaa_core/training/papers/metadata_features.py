"""The papers' extra features, as arrays with one row per row of `FilmDataset.rows`."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from tqdm import tqdm

from mpaa_core.atomic_write import atomic_output_path
from mpaa_core.explain.emotions import AFFECTS, compute_affect_fractions, require_lexicon
from mpaa_core.rating.hints import GENRES
from mpaa_core.rating.scale import RATINGS
from mpaa_core.training.data.targets import build_known_hints
from mpaa_core.training.papers.dataset import FilmDataset

_KEYWORD_COUNT = 1000
# A keyword such as "pg 13 sequel to r rated franchise" leaks the label.
_RATING_PATTERN = re.compile(r"\b(?:pg|pg.?13|nc.?17|[grx].rat(?:ed|ing)|rated.[grx])\b", re.IGNORECASE)


def encode_genres(dataset: FilmDataset) -> np.ndarray:
    """Return (rows, GENRES), multi-hot."""
    return _encode_multi_hot(dataset.rows.genres, GENRES)


def encode_emotions(dataset: FilmDataset) -> np.ndarray:
    """Return (rows, AFFECTS): the fraction of the text's words with each affect. Requires the lexicon."""
    require_lexicon()
    words = dataset.words
    path = dataset.work_directory / f"emotions-{dataset.fingerprint}.npy"
    if not path.exists():
        vocabulary = tqdm(words.vocabulary, "Looking up emotions", mininterval=2)
        with atomic_output_path(path) as temporary_path:
            np.save(temporary_path, np.array([compute_affect_fractions([word]) for word in vocabulary], bool))
    has_affect = np.load(path).reshape(-1, len(AFFECTS))  # (vocabulary, AFFECTS)
    return np.array([has_affect[ids].sum(0) / max(len(ids), 1) for ids in words.ids], np.float32)


def encode_similar_films(dataset: FilmDataset) -> np.ndarray:
    """Return (rows, RATINGS): the rating distribution of the nearest other training films by metadata.

    This replaces IMDb's lists, which are not limited to a paper's films, so `sample_size` does not apply.
    """
    hints = build_known_hints(
        _drop_rating_keywords(dataset.rows), _drop_rating_keywords(dataset.corpus.films)
    )
    counts = [[hint.comparables.count(rating) for rating in RATINGS] for hint in hints]
    return (counts / np.sum(counts, 1, keepdims=True)).astype(np.float32)


def encode_directors(dataset: FilmDataset) -> np.ndarray:
    """Return (rows, directors of the training films), multi-hot."""
    return _encode_multi_hot(dataset.rows.directors, _rank_by_frequency(dataset, dataset.rows.directors))


def encode_keywords(dataset: FilmDataset) -> np.ndarray:
    """Return (rows, the 1,000 most frequent keywords of the training films), multi-hot."""
    keyword_lists = _drop_rating_keywords(dataset.rows).keywords
    return _encode_multi_hot(keyword_lists, _rank_by_frequency(dataset, keyword_lists)[:_KEYWORD_COUNT])


# The keys are the values that the `extras` setting accepts.
FEATURE_ENCODERS: dict[str, Callable[[FilmDataset], np.ndarray]] = {
    "genre": encode_genres,
    "emotion": encode_emotions,
    "similar": encode_similar_films,
    "director": encode_directors,
    "keywords": encode_keywords,
}


def encode_features(dataset: FilmDataset, names: Sequence[str]) -> np.ndarray:
    """Concatenate the named FEATURE_ENCODERS' columns. Empty `names` gives shape (rows, 0)."""
    empty = np.zeros((len(dataset.rows), 0), np.float32)
    return np.hstack([empty, *(FEATURE_ENCODERS[name](dataset) for name in names)])


def _drop_rating_keywords(table: pd.DataFrame) -> pd.DataFrame:
    filtered = [
        [word for word in keywords if not _RATING_PATTERN.search(word)] for keywords in table.keywords
    ]
    return table.assign(keywords=filtered)


def _rank_by_frequency(dataset: FilmDataset, value_lists: pd.Series) -> list[str]:
    """Sort the values by their number of training films. A film with two texts counts once."""
    mask = (dataset.rows.split == "train") & ~dataset.rows.imdb_id.duplicated()
    return value_lists[mask].explode().value_counts().index.tolist()


def _encode_multi_hot(value_lists: pd.Series, categories: Sequence[str]) -> np.ndarray:
    columns = {category: column for column, category in enumerate(categories)}
    encoded = np.zeros((len(value_lists), len(categories)), np.float32)
    for row, values in enumerate(value_lists):
        encoded[row, [columns[value] for value in values if value in columns]] = 1
    return encoded
