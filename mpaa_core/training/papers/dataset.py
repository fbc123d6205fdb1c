"""The rows, texts and word IDs on which the papers' systems are trained and scored."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from tqdm import tqdm

from mpaa_core.atomic_write import atomic_output_path
from mpaa_core.errors import LensError
from mpaa_core.rating.scale import FIRST_PG13_YEAR, RATINGS
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.data.targets import get_class_indices
from mpaa_core.training.data.vocabulary import split_ascii_words

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class WordSequences:
    vocabulary: list[str]  # covers all splits, unsorted: each system selects its features on `train`
    ids: list[np.ndarray]  # for each text, (words,) indices into `vocabulary`

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Self:
        """Split `texts` into lowercase words. "Don't" and "f***" are one word each."""
        raw_vocabulary: dict[bytes, int] = defaultdict(count().__next__)
        word_lists = (split_ascii_words(text, punctuation="'*") for text in texts)
        ids = [np.fromiter(map(raw_vocabulary.__getitem__, w), np.int32, len(w)) for w in word_lists]
        # Quotation marks and emphasis are stripped once per distinct word, not once per occurrence.
        stripped = [word.decode().lstrip("'*").rstrip("'") or None for word in raw_vocabulary]
        id_mapping, vocabulary = pd.factorize(np.array(stripped, object))
        ids = [id_mapping[text_ids].astype(np.int32) for text_ids in ids]
        return cls(vocabulary.tolist(), [text_ids[text_ids >= 0] for text_ids in ids])

    def save_npz(self, path: Path) -> None:
        vocabulary_bytes = np.frombuffer(" ".join(self.vocabulary).encode(), np.uint8)
        lengths = [len(text_ids) for text_ids in self.ids]
        with atomic_output_path(path) as temporary_path:
            np.savez(temporary_path, spelt=vocabulary_bytes, ids=np.concatenate(self.ids), lengths=lengths)

    @classmethod
    def load_npz(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            end_offsets = np.cumsum(arrays["lengths"])[:-1]
            return cls(arrays["spelt"].tobytes().decode().split(), np.split(arrays["ids"], end_offsets))


@dataclass(frozen=True)
class FilmDataset:
    """All held-out texts, and the texts of `sample_size` training films (None: all from 1985 on).

    A smaller sample is a subset of a larger one, independent of the system and its seed.
    """

    corpus: Corpus
    work_directory: Path
    sample_size: int | None = None

    def __post_init__(self) -> None:
        if self.sample_size is not None and self.sample_size < 1:
            raise LensError(f"films must be at least 1, not {self.sample_size}.")

    @cached_property
    def rows(self) -> pd.DataFrame:
        """One row per text, with its film's metadata, in the order of SPLITS."""
        return self._all_rows[self._sample_mask].reset_index(drop=True)

    @cached_property
    def labels(self) -> np.ndarray:
        """(rows,): class indices, from 0 for G to 3 for R."""
        return get_class_indices(self.rows)

    def get_split_indices(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.rows.split == split)

    @property
    def held_out_indices(self) -> np.ndarray:
        """The indices of the validation rows, then of the test rows."""
        return np.flatnonzero(self.rows.split != "train")

    def require_multiple_classes(self, train_indices: np.ndarray) -> None:
        """Raise LensError unless the rows at `train_indices` have at least two distinct labels."""
        ratings = [RATINGS[label] for label in np.unique(self.labels[train_indices])]
        if len(ratings) < 2:
            raise LensError(
                f"The training films have the ratings {ratings}. Expected at least two different ratings."
                " Use more films."
            )

    def iterate_texts(self) -> Iterator[str]:
        """Yield each row's plain text, in row order."""
        pairs = zip(self._iterate_all_texts(), self._sample_mask, strict=True)
        return (text for text, is_sampled in pairs if is_sampled)

    @cached_property
    def words(self) -> WordSequences:
        """Each row's words. The cache in `work_directory` covers the whole corpus, so samples share it."""
        path = self.work_directory / f"words-{self.fingerprint}.npz"
        if not path.exists():
            self.work_directory.mkdir(parents=True, exist_ok=True)
            texts = tqdm(self._iterate_all_texts(), "Listing words", len(self._all_rows), mininterval=2)
            WordSequences.from_texts(texts).save_npz(path)
        cached = WordSequences.load_npz(path)
        return WordSequences(cached.vocabulary, [cached.ids[i] for i in np.flatnonzero(self._sample_mask)])

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the corpus files, used in cache keys. It does not depend on `sample_size`."""
        paths = sorted(
            [self.corpus.directory / "films.parquet", *(self.corpus.directory / "scripts").rglob("*")]
        )
        digest = hashlib.sha256()
        for path in filter(Path.is_file, paths):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    @property
    def _splits(self) -> list[str]:
        """The test split is optional."""
        return [split for split in SPLITS if split != "test" or split in self.corpus.splits]

    @cached_property
    def _all_rows(self) -> pd.DataFrame:
        return pd.concat([self.corpus.get_rows(split) for split in self._splits], ignore_index=True)

    def _iterate_all_texts(self) -> Iterator[str]:
        return (text for split in self._splits for text in self.corpus.iterate_texts(split))

    @cached_property
    def _sample_mask(self) -> np.ndarray:
        rows = self._all_rows
        predates_pg13 = (rows.year < FIRST_PG13_YEAR).fillna(False)
        film_ids = sorted(rows.imdb_id[(rows.split == "train") & ~predates_pg13].unique())
        if not film_ids:
            raise LensError(
                f"The corpus has no training films from {FIRST_PG13_YEAR} on. Expected at least 1."
            )
        sampled_ids = np.random.default_rng(0).permutation(film_ids)[: self.sample_size]
        return ((rows.split != "train") | rows.imdb_id.isin(sampled_ids)).to_numpy()
