"""Shafaei et al.'s classical baselines, and boosted trees.

Each is a scikit-learn pipeline whose input is an array of indices into `FilmDataset.rows`.
"""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from sklearn.svm import LinearSVC
from tqdm import tqdm

from mpaa_core.errors import LensError
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.evaluation.accuracy import UNREADABLE_LABEL, Metrics
from mpaa_core.training.papers.bad_words import ThresholdClassifier, create_bad_word_mask
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.metadata_features import FEATURE_ENCODERS
from mpaa_core.training.papers.ngrams import NGramCounter
from mpaa_core.training.papers.scoring import compute_validation_f1, write_scores
from mpaa_core.training.papers.validation import require_minimum

SearchGrid = dict[str, list[Any]]


@dataclass(frozen=True)
class FittedPipeline:
    dataset: FilmDataset
    pipeline: Pipeline
    best_parameters: dict[str, Any]

    def predict(self, indices: np.ndarray) -> np.ndarray:
        """Return a label for each row at `indices`, or UNREADABLE_LABEL for a text with no words."""
        has_words = [len(self.dataset.words.ids[index]) > 0 for index in indices]
        return np.where(has_words, self.pipeline.predict(indices), UNREADABLE_LABEL)


@dataclass(frozen=True)
class ClassicalRecipe(ABC):
    films: int | None = None
    seeds: int = 1

    @abstractmethod
    def build_pipeline(self, dataset: FilmDataset, seed: int) -> tuple[Pipeline, SearchGrid]:
        """Return a pipeline whose first step extracts features, and a search grid for its other steps."""

    def fit(self, dataset: FilmDataset, train_indices: np.ndarray, seed: int) -> FittedPipeline:
        """Fit on the rows at `train_indices`, and select the grid point with the best validation F1."""
        dataset.require_multiple_classes(train_indices)
        labels = dataset.labels[train_indices]
        pipeline, grid = self.build_pipeline(dataset, seed)
        # Feature extraction dominates the cost, so it runs once for the whole grid.
        train_features = pipeline[0].fit_transform(train_indices, labels)
        validation_features = pipeline[0].transform(dataset.get_split_indices("validation"))
        trials = [
            (clone(pipeline[1:]).set_params(**parameters).fit(train_features, labels), parameters)
            for parameters in tqdm(ParameterGrid(grid), "Trying settings", mininterval=2, disable=not grid)
        ]
        estimator, best_parameters = max(
            trials, key=lambda trial: compute_validation_f1(dataset, trial[0].predict(validation_features))
        )
        return FittedPipeline(dataset, Pipeline([pipeline.steps[0], *estimator.steps]), best_parameters)

    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> Metrics:
        dataset = FilmDataset(Corpus(corpus_path), work_directory, self.films)
        start_time = time.process_time()
        predictions, best_parameters = [], []
        for seed in tqdm(range(self.seeds), "Seeds"):
            model = self.fit(dataset, dataset.get_split_indices("train"), seed)
            predictions.append(model.predict(dataset.held_out_indices))
            best_parameters.append(model.best_parameters)
        cpu_seconds = time.process_time() - start_time
        return write_scores(output_directory, self, dataset, predictions, cpu_seconds, chosen=best_parameters)


@dataclass(frozen=True)
class BadWordsRecipe(ClassicalRecipe):
    mild_words: bool = True  # whether to count words such as "stupid" and "kill", as the paper does

    def build_pipeline(self, dataset: FilmDataset, seed: int) -> tuple[Pipeline, SearchGrid]:
        is_bad_word = create_bad_word_mask(dataset.words.vocabulary, self.mild_words)
        fractions = [is_bad_word[text_ids].sum() / max(len(text_ids), 1) for text_ids in dataset.words.ids]
        features = np.column_stack([fractions, dataset.rows.kind == "screenplay"])
        return make_pipeline(_create_row_lookup(features), ThresholdClassifier()), {}


@dataclass(frozen=True)
class SvmRecipe(ClassicalRecipe):
    ngrams: int = 50_000  # the number of unigram and bigram features; 0 disables the text features
    extras: tuple[str, ...] = ()

    def build_pipeline(self, dataset: FilmDataset, seed: int) -> tuple[Pipeline, SearchGrid]:
        metadata = {name: FEATURE_ENCODERS[name](dataset) for name in self.extras}
        metadata = {name: features for name, features in metadata.items() if features.size}
        extractors = [_create_metadata_extractor(name, features) for name, features in metadata.items()]
        if self.ngrams:
            counter, tfidf = NGramCounter(self.ngrams, use_bigrams=True), TfidfTransformer(sublinear_tf=True)
            extractors.append(make_pipeline(_create_word_lookup(dataset), counter, tfidf))
        if not extractors:
            raise LensError(f"ngrams must be at least 1 when there are no extra features, not {self.ngrams}.")

        steps = [("features", make_union(*extractors)), ("svm", LinearSVC(tol=1e-2, random_state=seed))]
        grid: SearchGrid = {"svm__C": [1, 10, 100, 1000], "svm__class_weight": ["balanced", None]}
        if self.ngrams and metadata:
            # At weight 1, the SVM overfits to directors who have a single training film.
            column_count = sum(features.shape[1] for features in metadata.values())
            steps.insert(1, ("extras", FunctionTransformer(_scale_leading_columns)))
            grid["extras__kw_args"] = [{"columns": column_count, "weight": w} for w in (0.1, 0.3, 1)]
        return Pipeline(steps), grid


@dataclass(frozen=True)
class BoostedTreesRecipe(ClassicalRecipe):
    seeds: int = 5
    words: int = 1000  # the number of features, selected by chi-squared from the 8 * words most common
    rounds: int = 150

    def __post_init__(self) -> None:
        require_minimum(self, 1, "words", "rounds")

    def build_pipeline(self, dataset: FilmDataset, seed: int) -> tuple[Pipeline, SearchGrid]:
        extractor = make_pipeline(
            _create_word_lookup(dataset),
            NGramCounter(8 * self.words, use_bigrams=False),
            # log1p prevents a name that occurs 300 times in one film from ranking as discriminative.
            FunctionTransformer(lambda counts: counts.log1p().toarray()),
            SelectKBest(chi2, k=self.words),
        )
        train_count = len(dataset.get_split_indices("train"))
        trees = HistGradientBoostingClassifier(
            learning_rate=0.08,
            max_iter=self.rounds,
            max_leaf_nodes=8,
            min_samples_leaf=min(20, 1 + train_count // 20),  # at 20, a small training set allows no split
            max_features=0.3,
            max_bins=64,
            early_stopping=False,
            random_state=seed,
        )
        return make_pipeline(extractor, trees), {}


def _create_row_lookup(features: np.ndarray) -> FunctionTransformer:
    return FunctionTransformer(lambda indices: features[indices])


def _create_word_lookup(dataset: FilmDataset) -> FunctionTransformer:
    return FunctionTransformer(lambda indices: [dataset.words.ids[index] for index in indices])


def _create_metadata_extractor(name: str, features: np.ndarray) -> Pipeline:
    """Normalize rows to unit length, like TF-IDF. Emotion fractions vary little, so are standardized."""
    is_emotion = name == "emotion"
    scaler = StandardScaler(with_mean=is_emotion, with_std=is_emotion)
    return make_pipeline(_create_row_lookup(features), scaler, Normalizer())


def _scale_leading_columns(features: sparse.csr_matrix, columns: int, weight: float) -> sparse.csr_matrix:
    """Multiply the first `columns` columns by `weight`. Both parameter names are keys in `result.json`."""
    scaled = features.copy()
    scaled.data[scaled.indices < columns] *= weight
    return scaled


_METADATA = ("genre", "director", "emotion")
RECIPES: dict[str, ClassicalRecipe] = {
    "bad-words": BadWordsRecipe(),
    "ngram-svm": SvmRecipe(),
    "ngram-svm-metadata": SvmRecipe(extras=_METADATA),
    "ngram-svm-similar": SvmRecipe(extras=(*_METADATA, "similar")),
    "similar-only": SvmRecipe(ngrams=0, extras=("similar",)),
    "boosted-trees": BoostedTreesRecipe(),
}
