"""The dataset, extra features and scoring that the papers' systems share."""

import shutil

import numpy as np
import pandas as pd
import pytest

from mpaa_core.explain.emotions import AFFECTS, compute_affect_fractions, has_lexicon
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.evaluation.accuracy import UNREADABLE_LABEL
from mpaa_core.training.papers.dataset import FilmDataset, WordSequences
from mpaa_core.training.papers.metadata_features import (
    FEATURE_ENCODERS,
    encode_emotions,
    encode_features,
    encode_keywords,
)
from mpaa_core.training.papers.scoring import score_predictions


@pytest.fixture
def dataset_factory(tiny_corpus, tmp_path):
    """A factory for the tiny corpus with film columns replaced. All datasets share a work directory."""

    def create_dataset(sample_size=None, **columns):
        shutil.copytree(tiny_corpus.directory, tmp_path / "corpus", dirs_exist_ok=True)
        path = tmp_path / "corpus" / "films.parquet"
        pd.read_parquet(path).assign(**columns).to_parquet(path)
        return FilmDataset(Corpus(tmp_path / "corpus"), tmp_path / "work", sample_size)

    return create_dataset


def decode_words(words):
    return [[words.vocabulary[word] for word in text] for text in words.ids]


def get_training_ids(dataset):
    return set(dataset.rows.imdb_id.iloc[dataset.get_split_indices("train")])


def test_word_splitting_lowercases_and_strips_quotes():
    words = WordSequences.from_texts(["'Don’t,' she SAID. F*** -- * 12 don't", ""])
    assert decode_words(words) == [["don't", "she", "said", "f***", "don't"], []]


def test_smaller_sample_is_subset_with_same_held_out_rows(dataset_factory):
    small, large = dataset_factory(5), dataset_factory(20)
    assert len(get_training_ids(small)) == 5
    assert get_training_ids(small) < get_training_ids(large)
    assert len(small.held_out_indices) == len(large.held_out_indices) == 24


def test_training_excludes_films_before_pg13(dataset_factory):
    dataset = dataset_factory(year=[1970] * 10 + [2010] * 54)
    assert get_training_ids(dataset) == {f"tt{index:03}" for index in range(10, 40)}


def test_samples_share_one_word_cache(dataset_factory):
    for sample_size in (5, 20):
        dataset = dataset_factory(sample_size)
        assert decode_words(dataset.words) == decode_words(WordSequences.from_texts(dataset.iterate_texts()))
        assert ["guts" in text for text in decode_words(dataset.words)] == list(dataset.rows.rating == "R")
    assert len(list(dataset.work_directory.iterdir())) == 1


def test_corpus_change_invalidates_word_cache(dataset_factory):
    dataset = dataset_factory()
    assert "kettle" in dataset.words.vocabulary
    path = dataset.corpus.directory / "scripts" / "all.parquet"
    pd.read_parquet(path).assign(text="Hello").to_parquet(path)
    assert FilmDataset(Corpus(dataset.corpus.directory), dataset.work_directory).words.vocabulary == ["hello"]


@pytest.mark.parametrize("film_index", [0, 44, 60], ids=["train", "validation", "test"])
def test_features_do_not_leak_own_label(film_index, dataset_factory):
    names = [name for name in FEATURE_ENCODERS if name != "emotion" or has_lexicon()]

    def encode_with_rating(rating):
        dataset = dataset_factory(
            rating=lambda table: table.rating.mask(table.index == film_index, rating),
            directors=lambda table: [[f"Director {index}"] for index in table.index],
            keywords=lambda table: [
                ["rain", *[f"rated {rating}"] * (i in (film_index, 7))] for i in table.index
            ],
        )
        return encode_features(dataset, names)[film_index]

    assert encode_with_rating("G").tolist() == encode_with_rating("R").tolist()


def test_features_do_not_leak_held_out_labels(dataset_factory):
    before = encode_features(dataset_factory(), ["similar", "keywords"])
    after = dataset_factory(rating=lambda table: table.rating.where(table.split == "train", "G"))
    assert np.array_equal(before, encode_features(after, ["similar", "keywords"]))


def test_keywords_exclude_held_out_and_rating_terms(dataset_factory):
    keyword_lists = [["rain", "pg 13 sequel", "r rated comedy", "f rated"]] * 40 + [["rain", "snow"]] * 24
    assert encode_keywords(dataset_factory(keywords=keyword_lists)).tolist() == [[1, 1]] * 40 + [[1, 0]] * 24


@pytest.mark.skipif(not has_lexicon(), reason="needs the emotion extra")
def test_emotion_features_match_lexicon_fractions(dataset_factory):
    dataset = dataset_factory(4)
    assert encode_emotions(dataset) == pytest.approx(
        np.array([compute_affect_fractions(text) for text in decode_words(dataset.words)])
    )
    assert encode_emotions(dataset)[:, AFFECTS.index("fear")].any()


def test_best_seed_uses_validation_and_unreadable_texts_count_as_errors(dataset_factory):
    dataset = dataset_factory()
    labels, is_test = (
        dataset.labels[dataset.held_out_indices],
        dataset.rows.split.iloc[dataset.held_out_indices] == "test",
    )
    metrics = score_predictions(
        dataset, [np.where(is_test, labels, UNREADABLE_LABEL), np.where(is_test, UNREADABLE_LABEL, labels)]
    )
    assert metrics["best_seed"] == 1
    assert [metrics["test"][name]["dialogue"] for name in ("each", "mean", "best")] == [[100, 0], 50, 0]
