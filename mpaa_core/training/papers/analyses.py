"""Shafaei et al.'s analyses: emotions and bad words by rating, F1 by genre, and cross-period evaluation.

As in the paper, they use dialogue texts only.
"""

import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from mpaa_core.errors import LensError
from mpaa_core.explain.emotions import AFFECTS
from mpaa_core.rating.hints import GENRES
from mpaa_core.rating.scale import RATINGS
from mpaa_core.training.data.corpus import KEY, Corpus
from mpaa_core.training.evaluation.accuracy import Metrics
from mpaa_core.training.evaluation.metrics import compute_weighted_f1
from mpaa_core.training.papers import classical
from mpaa_core.training.papers.bad_words import create_bad_word_mask
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.metadata_features import encode_emotions, encode_genres
from mpaa_core.training.papers.scoring import PREDICTIONS_FILE, write_result
from mpaa_core.training.papers.validation import require_choice

_TOP_WORD_COUNT = 5
_PERIODS = ("earlier", "later")


@dataclass(frozen=True)
class AnalysesRecipe:
    films: int | None = None
    seeds: int = 5  # each seed resamples the halves of both periods
    system: str = "boosted-trees"  # the name of a classical recipe
    result: Path | None = (
        None  # a rating system's output directory, whose test predictions replace `system`'s
    )
    first_year: int = 1996
    later_from: int = 2007

    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> Metrics:
        require_choice("system", self.system, classical.RECIPES)
        system = classical.RECIPES[self.system]
        dataset = FilmDataset(Corpus(corpus_path), work_directory, self.films)
        start_time = time.process_time()
        train, test = _get_dialogue_indices(dataset, "train"), _get_dialogue_indices(dataset, "test")
        emotions = encode_emotions(dataset)
        if self.result:
            predicted = _read_predictions(self.result, dataset.rows.iloc[test])
        else:
            predicted = system.fit(dataset, dataset.get_split_indices("train"), 0).predict(test)
        is_correct = predicted == dataset.labels[test]
        subsets = {"train": train, "right": test[is_correct], "wrong": test[~is_correct]}
        genre_baseline = classical.SvmRecipe(ngrams=0, extras=("genre",)).fit(dataset, train, 0)
        predictions = {"system": predicted, "genre_alone": genre_baseline.predict(test)}
        metrics = {
            "emotion_by_rating": {
                name: compute_emotions_by_rating(emotions[indices], dataset.labels[indices])
                for name, indices in subsets.items()
            },
            "bad_words_by_rating": compute_bad_words_by_rating(dataset, train),
            "f1_by_genre": compute_f1_by_genre(dataset, test, predictions),
            "periods": self._compare_periods(system, dataset, train),
        }
        return write_result(output_directory, self, time.process_time() - start_time, metrics)

    def _compare_periods(
        self, system: classical.ClassicalRecipe, dataset: FilmDataset, train_indices: np.ndarray
    ) -> Metrics:
        """Train on each half of each period, and test on the other three folds."""
        rows = dataset.rows.iloc[train_indices]
        rows = rows[(rows.year >= self.first_year) & (rows.rating != "G")]  # too few G films for four folds
        rows = rows.assign(period=np.where(rows.year >= self.later_from, _PERIODS[1], _PERIODS[0]))
        trials = []
        for seed in tqdm(range(self.seeds), "Periods"):
            folds = _assign_folds(rows, seed)
            for (period, _), train_rows in folds.groupby(["period", "half"]):
                test_rows = folds.drop(train_rows.index)
                model = system.fit(dataset, train_rows.index.to_numpy(), seed)
                labels, predicted = dataset.labels[test_rows.index], model.predict(test_rows.index.to_numpy())
                trials.append(test_rows.assign(train_period=period, label=labels, predicted=predicted))
        metrics: Metrics = {"films_in_a_period": len(folds) // 2}
        for (train_period, test_period), group in pd.concat(trials).groupby(["train_period", "period"]):
            error_rates = _compute_error_rates(group.label.to_numpy(), group.predicted.to_numpy())
            metrics[f"{train_period} on {test_period}"] = error_rates
        return metrics


def compute_emotions_by_rating(emotions: np.ndarray, labels: np.ndarray) -> Metrics:
    """Average `emotions`, (texts, AFFECTS) word fractions, within each rating, as percentages."""
    groups = pd.DataFrame(100 * emotions.astype(float), columns=AFFECTS).groupby(labels)
    return {RATINGS[label]: {"films": len(rows), **rows.mean().round(2).to_dict()} for label, rows in groups}


def compute_bad_words_by_rating(dataset: FilmDataset, indices: np.ndarray) -> Metrics:
    """Return each rating's total and most frequent bad words, as percentages of its word count."""
    words = dataset.words
    is_bad_word = create_bad_word_mask(words.vocabulary, include_mild_words=True)
    metrics = {}
    for label, group in pd.Series(indices).groupby(dataset.labels[indices]):
        word_ids = np.concatenate([words.ids[index] for index in group])
        percentages = 100 * pd.Series(word_ids[is_bad_word[word_ids]]).value_counts() / len(word_ids)
        top = percentages.head(_TOP_WORD_COUNT).rename(words.vocabulary.__getitem__)
        metrics[RATINGS[label]] = {"all": round(float(percentages.sum()), 3), "top": top.round(3).to_dict()}
    return metrics


def compute_f1_by_genre(
    dataset: FilmDataset, indices: np.ndarray, predictions: dict[str, np.ndarray]
) -> Metrics:
    """`predictions` maps a system's name to its predicted labels for the rows at `indices`."""
    labels, genre_masks = dataset.labels[indices], encode_genres(dataset)[indices].T > 0
    return {
        genre: {
            "films": int(mask.sum()),
            **{
                name: round(compute_weighted_f1(labels[mask], predicted[mask]), 1)
                for name, predicted in predictions.items()
            },
        }
        for genre, mask in zip(GENRES, genre_masks, strict=True)
        if mask.any()
    }


def _get_dialogue_indices(dataset: FilmDataset, split: str) -> np.ndarray:
    indices = np.flatnonzero((dataset.rows.split == split) & (dataset.rows.kind == "dialogue"))
    if not len(indices):
        raise LensError(f"The {split} split has no dialogue texts. The analyses require at least 1.")
    return indices


def _read_predictions(result_directory: Path, rows: pd.DataFrame) -> np.ndarray:
    path = result_directory / PREDICTIONS_FILE
    if not path.is_file():
        raise LensError(
            f"{result_directory} has no {PREDICTIONS_FILE}."
            " Expected the output directory of a finished rating system."
        )
    predicted = rows[KEY].merge(pd.read_csv(path, dtype=dict.fromkeys(KEY, str)), "left", KEY)["called"]
    if predicted.isna().any():
        raise LensError(
            f"{path} has no prediction for {predicted.isna().sum()} of the {len(rows)} test texts."
            " Expected a system that was scored on the same corpus."
        )
    return predicted.to_numpy(int)


def _assign_folds(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Subsample `rows` to equal rating counts in both periods, and add a `half` column of 0 or 1."""
    rows = rows.sample(frac=1, random_state=seed)
    min_counts = pd.crosstab(rows.rating, rows.period).reindex(columns=_PERIODS, fill_value=0).min(axis=1)
    positions = rows.groupby(["period", "rating"]).cumcount()
    if (min_counts >= 2).sum() < 2:
        raise LensError(
            f"A period has too few films to split: the smaller counts are {min_counts.to_dict()}."
            " Expected at least 2 films for each of 2 ratings. Change later_from or first_year."
        )
    return rows.assign(half=positions % 2)[positions < rows.rating.map(min_counts)]


def _compute_error_rates(labels: np.ndarray, predicted: np.ndarray) -> Metrics:
    """Return percentages: of all texts for `milder` and `stricter`, and of the true class for each pair."""
    fractions = {"milder": np.mean(predicted < labels), "stricter": np.mean(predicted > labels)}
    for label, other in product(np.unique(labels), repeat=2):
        if label != other:
            fractions[f"{RATINGS[label]} as {RATINGS[other]}"] = np.mean(predicted[labels == label] == other)
    percentages = {name: round(100 * float(fraction), 1) for name, fraction in fractions.items()}
    return {"weighted_f1": round(compute_weighted_f1(labels, predicted), 1), **percentages}


RECIPES = {"analyses": AnalysesRecipe()}
