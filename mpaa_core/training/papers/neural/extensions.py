"""The thesis's extensions of a trained hierarchical transformer: keywords, DeepMoji and genre masking."""

import time
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.svm import LinearSVC

from mpaa_core.rating.hints import GENRES
from mpaa_core.rating.scale import RATINGS
from mpaa_core.training.data.corpus import KEY, Corpus
from mpaa_core.training.evaluation.accuracy import UNREADABLE_LABEL, Metrics
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.metadata_features import encode_keywords
from mpaa_core.training.papers.neural.runner import ExperimentRunner
from mpaa_core.training.papers.neural.settings import TopSettings
from mpaa_core.training.papers.neural.systems import TransformerRecipe
from mpaa_core.training.papers.neural.training_module import RatingTrainingModule
from mpaa_core.training.papers.scoring import compute_validation_f1, select_best_seed, write_scores
from mpaa_core.training.papers.validation import require_choice

_MASKING_FILE = "masked.csv"
_SVM_C_GRID = (0.0001, 0.001, 0.01, 0.1, 1)  # as in the thesis


@dataclass(frozen=True, kw_only=True)
class ExtensionRecipe(TransformerRecipe):
    def __post_init__(self) -> None:
        self.require_no_checkpoint()
        super().__post_init__()

    def create_base_recipe(self, **overrides: Any) -> TransformerRecipe:
        """Return the recipe without its extension. It shares cached seeds with an equal TransformerRecipe."""
        settings = {field.name: getattr(self, field.name) for field in fields(TransformerRecipe)}
        return TransformerRecipe(**settings | overrides)


@dataclass(frozen=True, kw_only=True)
class KeywordsRecipe(ExtensionRecipe):
    """A linear SVM on the script embedding concatenated with a multi-hot keyword vector."""

    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> Metrics:
        dataset = FilmDataset(Corpus(corpus_path), work_directory, self.films)
        runner, keywords = ExperimentRunner(self.create_base_recipe(), dataset), encode_keywords(dataset)
        train, validation = dataset.get_split_indices("train"), dataset.get_split_indices("validation")
        dataset.require_multiple_classes(train)
        predictions, best_c_values, cpu_seconds = [], [], 0.0
        for seed in range(self.seeds):
            module = runner.fit(seed)
            start_time = time.process_time()
            base_labels, embeddings = module.predict(np.arange(len(keywords)))
            features = np.hstack([embeddings, keywords])
            svms = [
                LinearSVC(C=c, random_state=seed).fit(features[train], dataset.labels[train])
                for c in _SVM_C_GRID
            ]
            best_svm = max(
                svms, key=lambda svm: compute_validation_f1(dataset, svm.predict(features[validation]))
            )
            predicted = np.where(
                base_labels == UNREADABLE_LABEL, UNREADABLE_LABEL, best_svm.predict(features)
            )
            predictions.append(predicted[dataset.held_out_indices])
            best_c_values.append(best_svm.C)
            cpu_seconds += time.process_time() - start_time
        metrics = {"shared_cpu_seconds": round(runner.total_cpu_seconds, 1), "chosen_c": best_c_values}
        return write_scores(output_directory, self, dataset, predictions, cpu_seconds, **metrics)


@dataclass(frozen=True, kw_only=True)
class DeepMojiRecipe(ExtensionRecipe):
    """A biLSTM with attention over frozen sentence emotion vectors, concatenated with the script embedding.

    transformers cannot load DeepMoji's weights, so an encoder fine-tuned for sentiment replaces it.
    """

    emotion_encoder: str = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    emotion_sentences: int | None = None  # the maximum number of sentences per text

    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> Metrics:
        dataset = FilmDataset(Corpus(corpus_path), work_directory, self.films)
        top_settings = {field.name: getattr(self, field.name) for field in fields(TopSettings)}
        top_settings.update(head="bilstm", extras="")
        emotion_recipe = TransformerRecipe(
            **top_settings,
            encoder=self.emotion_encoder,
            reads="sentences",
            pooler="average",
            cached=True,
            tuning_epochs=0,
            films=self.films,
            most_chunks=self.emotion_sentences,
            bfloat16=self.bfloat16,
        )
        base_runner = ExperimentRunner(self.create_base_recipe(), dataset)
        runner, predictions = ExperimentRunner(emotion_recipe, dataset), []
        for seed in range(self.seeds):
            embeddings = base_runner.fit(seed).predict(np.arange(len(dataset.rows))).embeddings
            module = runner.fit(seed, torch.from_numpy(embeddings))
            predictions.append(module.predict(dataset.held_out_indices).labels)
        metrics = {"shared_cpu_seconds": round(base_runner.total_cpu_seconds, 1)}
        return write_scores(output_directory, self, dataset, predictions, runner.total_cpu_seconds, **metrics)


@dataclass(frozen=True, kw_only=True)
class GenreTokensRecipe(ExtensionRecipe):
    """GenreDistilBERT. The best seed also predicts the held-out texts of genre `masked` without its token."""

    genre_tokens: bool = True
    masked: str = "Family"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("genre", self.masked, GENRES)

    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> Metrics:
        dataset = FilmDataset(Corpus(corpus_path), work_directory, self.films)
        runner = ExperimentRunner(self.create_base_recipe(), dataset)
        predictions = runner.predict_held_out()
        table = predict_with_masked_genre(runner.fit(select_best_seed(dataset, predictions)), self.masked)
        table.to_csv(output_directory / _MASKING_FILE, index=False)
        shifts = table["without"].map(RATINGS.index) - table["called"].map(RATINGS.index)
        counts = {"texts": len(table), "harder": int((shifts > 0).sum()), "milder": int((shifts < 0).sum())}
        return write_scores(
            output_directory,
            self,
            dataset,
            predictions,
            **runner.get_cpu_times(),
            masking={self.masked: counts},
        )


def predict_with_masked_genre(module: RatingTrainingModule, genre: str) -> pd.DataFrame:
    """Return the held-out rows of `genre`, predicted with (`called`) and `without` that genre's token."""
    source, genre_index = module.source, GENRES.index(genre)
    indices = source.filter_readable(source.dataset.held_out_indices)
    indices = indices[source.genres[indices, genre_index] > 0]
    rows = source.dataset.rows.iloc[indices][[*KEY, "title", "split", "rating"]]
    masked_source = replace(
        source, genres=source.genres.index_fill(1, torch.tensor(genre_index), 0), vectors=None
    )
    for column, variant in (("called", source), ("without", masked_source)):
        labels = module.predict(indices.numpy(), variant).labels if len(indices) else np.zeros(0, int)
        rows[column] = pd.Series([RATINGS[label] for label in labels], rows.index, object)
    return rows
