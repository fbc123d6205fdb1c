"""The rated films stored in a checkpoint, and a new script's position among them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal
from unicodedata import combining, normalize

import numpy as np
import pandas as pd
from pyarrow.parquet import ParquetFile

from mpaa_core.errors import CheckpointError
from mpaa_core.rating.scale import Rating

FILMS = "film_map.parquet"
FINDINGS = "film_map.json"

NEAREST = 10
THESIS_KEYWORDS = ("blood", "female nudity", "bare chested male", "dancing")
# Each key tag implies its value tag.
IMPLIED_TAGS = {"pervasive language": "language", "strong violence": "violence", "drug use": "drug content"}

# Two layouts of the model's embedding, and one of plain word counts.
Layout = Literal["tsne", "umap", "words"]


@dataclass(frozen=True)
class Overlay:
    """A film attribute to mark on the map: a keyword, or a tag from the official reason."""

    source: Literal["keywords", "tags"]
    name: str


@dataclass(frozen=True)
class Filters:
    """An empty field matches every text. A film needs only one of `genres`."""

    ratings: Sequence[Rating] = ()
    genres: Sequence[str] = ()
    kinds: Sequence[str] = ()
    years: tuple[int, int] | None = None
    correct_only: bool = False
    unseen_only: bool = False


@dataclass(frozen=True)
class Neighbours:
    """The mean count of a validation text's 10 nearest training films that have its rating.

    The field names are the keys of `film_map.json`.
    """

    texts: int
    by_model: float
    on_map: float
    by_words: float
    by_chance: float


@dataclass(frozen=True, eq=False)
class FilmMap:
    """The corpus's texts, with their embeddings and 2D coordinates.

    `texts` has one row per screenplay or dialogue text: imdb_id, title, year, rating, genres, tags, keywords,
    kind, split, called (the predicted rating), each content score, and x and y for each layout. `embeddings`
    is (texts, dimensions). `typical_words` holds each word's document frequency by rating.
    """

    texts: pd.DataFrame
    embeddings: np.ndarray
    neighbours: Neighbours | None
    typical_words: Mapping[Rating, Mapping[str, Mapping[Rating, float]]]

    @cached_property
    def films(self) -> pd.DataFrame:
        """One row per film, indexed like "Heat (1995)". `text` indexes `texts`, preferring the screenplay."""
        films = self.texts.sort_values("kind", ascending=False, kind="stable").drop_duplicates("imdb_id")
        names = films.title + " (" + films.year.astype(str) + ")"
        names = names.where(~names.duplicated(keep=False), names + " " + films.imdb_id)
        return films.assign(text=films.index).set_index(names).sort_index(key=lambda n: n.str.lower())

    @cached_property
    def genres(self) -> list[str]:
        return sorted({genre for genres in self.films.genres for genre in genres})

    @cached_property
    def overlays(self) -> Mapping[Overlay, int]:
        """The film count of each overlay, ordered as thesis keywords, tags, then other keywords."""
        counts = {Overlay("keywords", name): 0 for name in THESIS_KEYWORDS}
        for source in ("tags", "keywords"):
            film_counts = Counter(name for names in self.films[source] for name in names)
            counts |= {Overlay(source, name): films for name, films in film_counts.most_common()}
        return counts

    def filter_texts(self, filters: Filters) -> pd.DataFrame:
        texts = self.texts
        mask = np.ones(len(texts), bool)
        if filters.ratings:
            mask &= texts.rating.isin(filters.ratings).to_numpy()
        if filters.genres:
            mask &= contains_any(texts.genres, *filters.genres)
        if filters.kinds:
            mask &= texts.kind.isin(filters.kinds).to_numpy()
        if filters.years:
            mask &= texts.year.between(*filters.years).to_numpy()
        if filters.correct_only:
            mask &= (texts.rating == texts.called).to_numpy()
        if filters.unseen_only:
            mask &= (texts.split != "train").to_numpy()
        return texts[mask]

    def find_nearest(self, embedding: Sequence[float], among: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the films nearest to `embedding`, one text each, with a `distance` column.

        `among` restricts the search to a subset of `texts`.
        """
        among = self.texts if among is None else among
        return find_nearest_films(among, self.embeddings[among.index], np.asarray(embedding))

    def project_embedding(self, embedding: Sequence[float], layout: Layout) -> np.ndarray:
        return interpolate_position(self.find_nearest(embedding), layout)


def format_searchable_title(title: str) -> str:
    """`title`, followed by its unaccented spelling if that differs, so that a search for either matches."""
    name = title.rpartition(" (")[0]
    unaccented = "".join(char for char in normalize("NFKD", name) if not combining(char))
    return title if unaccented == name else f"{title} · {unaccented}"


def contains_any(lists: pd.Series, *names: str) -> np.ndarray:
    """A Boolean mask of the `lists` that contain any of `names`."""
    required = set(names)
    return np.array([not required.isdisjoint(values) for values in lists], bool)


def get_coordinates(texts: pd.DataFrame, layout: Layout) -> np.ndarray:
    return texts[[f"{layout}_x", f"{layout}_y"]].to_numpy()


def find_nearest_films(texts: pd.DataFrame, vectors: np.ndarray, vector: np.ndarray) -> pd.DataFrame:
    distances = np.linalg.norm(vectors - vector, axis=1)
    order = np.argsort(distances, kind="stable")[: 2 * NEAREST]  # a film has at most two texts
    return texts.iloc[order].assign(distance=distances[order]).drop_duplicates("imdb_id").head(NEAREST)


def interpolate_position(nearest: pd.DataFrame, layout: Layout) -> np.ndarray:
    """The weighted geometric median of the nearest films' coordinates. A layout may separate neighbours,
    and their mean would then lie in an unrelated region."""
    points = get_coordinates(nearest, layout).astype(float)
    weights = 1 / (nearest.distance.to_numpy(float) ** 2 + 1e-9)
    position = np.average(points, 0, weights)
    for _ in range(30):
        # Smoothed, so that the result does not snap to one film and a small rewrite moves it.
        position = np.average(points, 0, weights / np.hypot(np.linalg.norm(points - position, axis=1), 1))
    return position


def load_film_map(directory: Path) -> FilmMap | None:
    """Load the map in checkpoint `directory`. Returns None if the checkpoint has none."""
    if not (directory / FINDINGS).is_file():
        return None
    return _load_cached(directory, (directory / FINDINGS).stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _load_cached(directory: Path, _modified_time: int) -> FilmMap:
    try:
        metadata = json.loads((directory / FINDINGS).read_bytes())
        # pandas's own reader takes more memory for its threads than the whole map does.
        with ParquetFile(directory / FILMS) as file:
            texts = file.read(use_threads=False).to_pandas(use_threads=False)
        embeddings = np.stack(texts.pop("embedding"))
        neighbours = metadata["neighbours"] and Neighbours(**metadata["neighbours"])
        return FilmMap(texts, embeddings, neighbours, metadata["typical_words"])
    except (OSError, ValueError, KeyError) as error:
        raise CheckpointError(
            f"The map of films in {directory} is damaged ({error}). Reinstall MPAA Lens, or train it again."
        ) from error
