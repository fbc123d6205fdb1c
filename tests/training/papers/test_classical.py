import json
import shutil
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from mpaa_core.errors import LensError
from mpaa_core.explain.emotions import has_lexicon
from mpaa_core.rating.scale import RATINGS
from mpaa_core.training.evaluation.metrics import compute_weighted_f1
from mpaa_core.training.papers import classical
from mpaa_core.training.papers.analyses import AnalysesRecipe
from mpaa_core.training.papers.bad_words import ThresholdClassifier, find_best_thresholds
from mpaa_core.training.papers.dataset import WordSequences
from mpaa_core.training.papers.ngrams import NGramCounter
from mpaa_core.training.registry import configure_recipe

requires_lexicon = pytest.mark.skipif(not has_lexicon(), reason="needs the emotion extra")
TEST_OVERRIDES = {"boosted-trees": {"words": "20", "rounds": "20", "seeds": "2"}}


def copy_corpus(corpus_path, directory, films=lambda table: table, texts=lambda table: table):
    """Copy a corpus, transforming its tables. The table passed to `texts` has a `label` column."""
    shutil.copytree(corpus_path, directory)
    table = pd.read_parquet(corpus_path / "films.parquet")
    scripts = pd.read_parquet(corpus_path / "scripts")
    label = scripts.imdb_id.map(table.set_index("imdb_id").rating).map(RATINGS.index)
    films(table).to_parquet(directory / "films.parquet")
    texts(scripts.assign(label=label)).to_parquet(directory / "scripts" / "all.parquet")
    return directory


@pytest.fixture(scope="module")
def corpus_path(tiny_corpus, tmp_path_factory):
    """The tiny corpus, with profanity that increases by rating, one keyword per rating, and two periods."""
    return copy_corpus(
        tiny_corpus.directory,
        tmp_path_factory.mktemp("classical") / "corpus",
        lambda t: t.assign(keywords=[[f"plot {i % 4}"] for i in t.index], year=2000 + t.index // 8 % 2 * 10),
        lambda t: t.assign(text=t.text + ["\nDamn." * 2 * label for label in t.label]),
    )


@pytest.mark.parametrize("name", classical.RECIPES)
def test_recipe_learns_synthetic_signal(name, corpus_path, tmp_path):
    recipe = configure_recipe(name, TEST_OVERRIDES.get(name, {}))
    if "emotion" in getattr(recipe, "extras", ()) and not has_lexicon():
        pytest.skip("needs the emotion extra")
    metrics = recipe.run(corpus_path, tmp_path / "out", tmp_path)
    assert len(metrics["test"]["mean"]) == 3
    assert min(metrics["test"]["mean"].values()) >= 90
    assert json.loads((tmp_path / "out" / "result.json").read_text())["test"] == metrics["test"]


@pytest.mark.parametrize("extra", ["genre", "director", "similar"])
def test_extra_feature_determines_label_for_identical_texts(extra, corpus_path, tmp_path):
    genres = ["Family", "Comedy", "Action", "Horror"]
    modified_path = copy_corpus(
        corpus_path,
        tmp_path / "corpus",
        lambda t: t.assign(genres=[[genres[i % 4]] for i in t.index], directors=t.keywords),
        lambda t: t.assign(text="We should leave before the rain."),
    )
    assert classical.SvmRecipe().run(modified_path, tmp_path, tmp_path)["test"]["mean"]["dialogue"] < 30
    assert (
        classical.SvmRecipe(extras=(extra,)).run(modified_path, tmp_path, tmp_path)["test"]["mean"][
            "dialogue"
        ]
        == 100
    )


def test_text_without_words_counts_as_error(corpus_path, tmp_path):
    modified_path = copy_corpus(
        corpus_path, tmp_path / "c", texts=lambda t: t.assign(text=t.text.mask(t.split == "test", "?"))
    )
    assert set(
        classical.BadWordsRecipe().run(modified_path, tmp_path, tmp_path)["test"]["mean"].values()
    ) == {0}


def test_single_class_training_set_is_rejected(corpus_path, tmp_path):
    with pytest.raises(LensError, match="two different ratings"):
        classical.SvmRecipe(films=1).run(corpus_path, tmp_path, tmp_path)


def test_ngram_counts_match_count_vectorizer():
    texts = ["the cat saw the cat", "saw the dog", "cat", "", "the bird saw the cat"]
    ids = WordSequences.from_texts(texts).ids
    actual = NGramCounter(100, use_bigrams=True).fit(ids[:3]).transform(ids)
    expected = CountVectorizer(ngram_range=(1, 2)).fit(texts[:3]).transform(texts)
    assert sorted(actual.T.toarray().tolist()) == sorted(expected.T.toarray().tolist())


def test_threshold_search_matches_exhaustive_search():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=60)
    fractions = (labels + rng.integers(4, size=60) + 1.5) / 10_000

    def compute_f1(thresholds):
        return compute_weighted_f1(labels, np.searchsorted(thresholds, fractions, side="right"))

    candidates = combinations_with_replacement(np.arange(1, 9) / 10_000, 3)
    assert compute_f1(find_best_thresholds(fractions, labels)) == pytest.approx(
        max(map(compute_f1, candidates))
    )


def test_unseen_text_kind_uses_other_kinds_thresholds():
    fractions, labels = np.array([0, 0.01, 0.02, 0.03]), np.arange(4)
    classifier = ThresholdClassifier().fit(np.column_stack([fractions, [0] * 4]), labels)
    assert classifier.predict(np.column_stack([fractions, [1] * 4])).tolist() == [0, 1, 2, 3]


@requires_lexicon
def test_analyses_recover_synthetic_signal(corpus_path, tmp_path):
    metrics = AnalysesRecipe(system="ngram-svm", seeds=1).run(corpus_path, tmp_path, tmp_path)
    emotions, bad_words = metrics["emotion_by_rating"], metrics["bad_words_by_rating"]
    assert emotions["train"]["R"]["fear"] > emotions["train"]["G"]["fear"]
    assert emotions["wrong"] == {}
    assert bad_words["G"]["all"] == 0 < bad_words["PG"]["top"]["damn"] < bad_words["R"]["top"]["damn"]
    drama = metrics["f1_by_genre"]["Drama"]
    assert drama["system"] == 100 > drama["genre_alone"]
    assert metrics["periods"]["films_in_a_period"] == 6


@requires_lexicon
def test_period_analysis_detects_stricter_ratings(corpus_path, tmp_path):
    def merge_g_into_pg(table):
        return table.assign(rating=[RATINGS[max(i % 4, 1)] for i in table.index])

    def reduce_later_profanity(table):
        """Give later films less profanity at the same rating."""
        profanity_counts = 2 * table.label.clip(lower=1) - 2 * (table.index // 8 % 2)
        return table.assign(kind="dialogue", text=["rain " * 200 + "damn " * n for n in profanity_counts])

    modified_path = copy_corpus(corpus_path, tmp_path / "corpus", merge_g_into_pg, reduce_later_profanity)
    periods = AnalysesRecipe(system="bad-words", seeds=1).run(modified_path, tmp_path, tmp_path)["periods"]
    assert periods["earlier on earlier"]["weighted_f1"] == periods["later on later"]["weighted_f1"] == 100
    assert periods["earlier on later"]["R as PG-13"] == periods["later on earlier"]["PG-13 as R"] == 100
    assert periods["earlier on later"]["stricter"] == periods["later on earlier"]["milder"] == 0


@requires_lexicon
def test_analyses_read_predictions_from_result_directory(corpus_path, tmp_path):
    analyses = AnalysesRecipe(system="bad-words", seeds=1, result=tmp_path / "run")
    with pytest.raises(LensError, match="finished rating system"):
        analyses.run(corpus_path, tmp_path, tmp_path)
    classical.SvmRecipe(ngrams=0, extras=("genre",)).run(corpus_path, tmp_path / "run", tmp_path)
    assert analyses.run(corpus_path, tmp_path, tmp_path)["f1_by_genre"]["Drama"]["system"] < 50
    with pytest.raises(LensError, match="too few films"):
        replace(analyses, later_from=2020).run(corpus_path, tmp_path, tmp_path)
