"""Builds a checkpoint's film map from a synthetic corpus of 40 films."""

import json

import numpy as np
import pandas as pd
import pytest

from mpaa_core.explain.film_map import FILMS, FINDINGS, get_coordinates, load_film_map
from mpaa_core.rating.checkpoint import VOCABULARY
from mpaa_core.rating.scale import RATINGS
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.film_map import extract_reason_tags, measure_neighbours, write_film_map

WORD_BY_RATING = {"G": "bunny", "PG": "wizard", "PG-13": "missile", "R": "heroin"}
FILLER = ["table", "window", "morning", "river", "letter", "garden", "street", "coffee"]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory, random = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0)
    films = pd.DataFrame(
        {
            "imdb_id": f"tt{n}",
            "title": f"Film {n}",
            "year": 2000,
            "rating": RATINGS[n % 4],
            "reason": "Rated R for quixotic druguse" if n % 4 == 3 else None,
            "genres": ["Drama"],
            "keywords": ["blood", "boring"],
            "split": "train" if n < 32 else "validation",
        }
        for n in range(40)
    )
    texts = films[["imdb_id", "split"]].assign(kind="dialogue", language_rewritten=False)
    lines = [
        f"{WORD_BY_RATING[film.rating]}, {' '.join(random.choice(FILLER, 9))}"
        + (" Zorblat, gay" if film.rating == "R" else "")
        + (" unseen" if film.split == "validation" else "")
        for film in films.itertuples()
    ]
    (directory / "scripts").mkdir()
    films.to_parquet(directory / "films.parquet")
    texts.assign(text=lines).to_parquet(directory / "scripts" / "all.parquet")
    common = [*WORD_BY_RATING.values(), *FILLER, "unseen", "gay"]
    (directory / VOCABULARY).write_text(json.dumps({"common": common, "everyday": []}))
    placed = texts.assign(
        called=films.rating,
        content=[[n % 4] * 5 for n in range(40)],
        embedding=[random.normal(3 * (n % 4), 0.3, 6) for n in range(40)],
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling UMAP takes far longer than 40 films do
        write_film_map(Corpus(directory), placed.sample(frac=1, random_state=0), directory, seed=0)
    return directory


@pytest.mark.parametrize("layout", ["tsne", "umap"])
def test_every_film_is_on_the_map_with_the_mild_ones_on_the_left(directory, layout):
    texts = load_film_map(directory).texts
    across = pd.Series(get_coordinates(texts, layout)[:, 0]).groupby(texts.rating).mean()
    assert len(texts) == 40
    assert across["G"] < across["R"]


def test_validation_films_project_among_training_films_of_their_rating(directory):
    neighbours = load_film_map(directory).neighbours
    assert neighbours.texts == 8
    assert neighbours.by_model == pytest.approx(8)  # each rating has only eight training films
    assert neighbours.on_map > 2 * neighbours.by_chance == pytest.approx(5)


def test_with_no_validation_films_nothing_is_measured(directory):
    film_map = load_film_map(directory)
    texts = film_map.texts.assign(split="train")
    assert measure_neighbours(texts, film_map.embeddings, film_map.embeddings) is None


def test_typical_words_are_learnt_from_training_films_without_names_or_identities(directory):
    typical = load_film_map(directory).typical_words
    assert {rating: next(iter(words)) for rating, words in typical.items()} == WORD_BY_RATING
    assert typical["R"]["heroin"] == {"G": 0, "PG": 0, "PG-13": 0, "R": 1}
    assert not {"zorblat", "gay", "unseen"} & {word for words in typical.values() for word in words}


def test_the_map_keeps_tags_but_no_reasons_text(directory):
    stored = pd.read_parquet(directory / FILMS).to_json() + (directory / FINDINGS).read_text()
    assert "drug use" in stored
    assert "blood" in stored
    assert "quixotic" not in stored
    assert "boring" not in stored


@pytest.mark.parametrize(
    ("reason", "tags"),
    [
        ("Rated R for strong bloody violence", ["violence", "strong violence", "gore"]),
        ("For drug and alcohol use, and somenudity", ["nudity", "drug use", "drug content", "drinking"]),
        ("Rated PG-13 for a drug reference", ["drug content"]),
        ("Rated PG for rude humor and an awkward intruder", ["crude humor"]),
        ("Rated PG for an awkward intruder", []),
    ],
)
def test_tags_are_read_from_an_official_reason(reason, tags):
    assert extract_reason_tags(reason) == tags
