"""`mpaa train` for the product's own network: from a corpus to a checkpoint, in stages that can resume."""

import json
import shutil
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from mpaa_core.atomic_write import atomic_output_path
from mpaa_core.errors import LensError
from mpaa_core.paths import DEFAULT_CHECKPOINT
from mpaa_core.rating.checkpoint import FORMAT, TOKENIZER, VOCABULARY
from mpaa_core.rating.scale import (
    CONTENTS,
    FIRST_PG13_YEAR,
    RATINGS,
    Content,
    Rating,
    compute_rating_probabilities,
)
from mpaa_core.training.calibration import calibrate_head, fit_hints
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.evaluation.metrics import F_WORD_THRESHOLD, compute_benchmark_f1
from mpaa_core.training.film_map import write_film_map
from mpaa_core.training.head_training import FilmBatch, SplitData, train_rating_head
from mpaa_core.training.manifest import clear_checkpoint, write_manifest
from mpaa_core.training.model.config import CONFIG
from mpaa_core.training.model.export import export_network
from mpaa_core.training.model.network import WEIGHTS, Network
from mpaa_core.training.model.tfidf_regressor import fit_lexical_regressor
from mpaa_core.training.recipes import DEFAULT, Recipe
from mpaa_core.training.tagging_stages import TaggingStages

_PRECEDENT_ROW_COUNT = 5


def train_checkpoint(recipe: Recipe, corpus_path: Path, output_directory: Path, work_directory: Path) -> None:
    corpus = Corpus(corpus_path)
    # A corpus without labels cannot train a tagger, so it keeps the default checkpoint's.
    if not recipe.start and recipe.encoder == DEFAULT.encoder and not corpus.has_labels:
        recipe = replace(recipe, start=DEFAULT_CHECKPOINT)
    stamp_path = work_directory / "run.json"
    stamp = json.dumps([asdict(recipe), corpus.directory.resolve()], default=str)
    if stamp_path.exists() and stamp_path.read_text() != stamp:
        raise LensError(
            f"{work_directory} holds a run of another recipe or corpus. Delete it, or name another --work."
        )
    with atomic_output_path(stamp_path) as temporary_path:
        temporary_path.write_text(stamp)
    run = NetworkRun(recipe, corpus, work_directory)
    run.fit_network()
    run.write_checkpoint(output_directory)


class NetworkRun:
    """One recipe on one corpus. A stage whose result is in `work_directory` is not run again."""

    def __init__(self, recipe: Recipe, corpus: Corpus, work_directory: Path) -> None:
        self.recipe, self.corpus, self.work_directory = recipe, corpus, work_directory
        self.metadata: dict[str, Any] = {"validation_f1": {}}
        torch.manual_seed(recipe.seed)
        self.network = Network(recipe.encoder)
        self.stages = TaggingStages(self.network, recipe, corpus, work_directory)
        self.network.to(self.stages.device)
        self.get_split, self._get_lexical = cache(self._load_split), cache(self._compute_lexical)

    def fit_network(self) -> None:
        self.metadata |= self.stages.fit_tagger()
        for split in self.corpus.splits:
            self.get_split(split)
        if self.recipe.use_encoder:
            self._fit_head("without incidents", "channels", "squares", "peaks")
        self._fit_head("whole network")
        fit_hints(self.network.script, self.get_films("train"), self.get_films("validation"))

    def write_checkpoint(self, directory: Path) -> None:
        predictions = pd.concat(
            self._predict_split(name, self.get_films(name)) for name in self.corpus.splits
        )
        clear_checkpoint(directory)
        shutil.copy(self.work_directory / VOCABULARY, directory)
        export_network(self.network, directory)
        self.network.save_weights(directory / WEIGHTS)
        self.network.tokenizer.save(str(directory / TOKENIZER), pretty=False)
        write_film_map(self.corpus, predictions, directory, self.recipe.seed)
        modern = predictions[(predictions.split == "train") & (predictions.year >= FIRST_PG13_YEAR)]
        metadata = {
            "format": FORMAT,
            "recipe": {k: v.name if isinstance(v, Path) else v for k, v in asdict(self.recipe).items()},
            "cutting": asdict(CONFIG.segmentation),
            **self.metadata,
            "usual": _compute_score_ranges(modern if len(modern) else predictions),
            "precedent": _count_precedent(modern[modern.kind == "dialogue"]),
        }
        write_manifest(directory, metadata)

    def get_films(self, split: str) -> FilmBatch:
        data = self.get_split(split)
        return FilmBatch(data.feature_sums, self._get_lexical(split), data.dialogue_only, data.targets)

    def _load_split(self, split: str) -> SplitData:
        return SplitData.from_features(
            self.corpus, split, self.stages.get_features(split), self.stages.device
        )

    def _compute_lexical(self, split: str) -> Tensor:
        data, regressor = self.get_split(split), self.network.tone
        counts = data.features.token_counts
        if split == "train":
            return fit_lexical_regressor(
                regressor, counts, data.rows.imdb_id, data.f_word_counts, data.dialogue_only, data.targets
            )
        self._get_lexical("train")
        return regressor(regressor.select_terms(counts), data.dialogue_only)

    def _fit_head(self, title: str, *removed_blocks: str) -> None:
        """Fit and calibrate the rating head without the named feature blocks; record its validation F1."""
        train, validation = (
            self.get_films(s).remove_blocks(*removed_blocks) for s in ("train", "validation")
        )
        inserted = self.get_split("train").get_r_scene_features()
        self.network.script = train_rating_head(
            train, inserted[:0] if removed_blocks else inserted, self.recipe
        )
        calibrate_head(self.network.script, validation)

        rows = self._predict_split("validation", validation)
        predicted = rows.called.map(RATINGS.index).to_numpy()
        has_few = rows.f_word_count.to_numpy() < F_WORD_THRESHOLD
        among_few = compute_benchmark_f1(rows[has_few], predicted[has_few])
        scores = compute_benchmark_f1(rows, predicted) | {
            f"{name}, few F-words": f1 for name, f1 in among_few.items()
        }
        self.metadata["validation_f1"][title] = {name: round(f1, 1) for name, f1 in scores.items()}

    @torch.no_grad()
    def _predict_split(self, split: str, films: FilmBatch) -> pd.DataFrame:
        """The split's rows, with the predicted rating (`called`), content scores and embedding."""
        data, output = self.get_split(split), films.predict(self.network.script)
        return data.rows.assign(
            called=np.array(RATINGS)[compute_rating_probabilities(output.exceedance.cpu().numpy()).argmax(1)],
            content=list(output.content.cpu().numpy()),
            embedding=list(output.embedding.cpu().numpy()),
            f_word_count=data.f_word_counts.cpu().numpy(),
        )


def _compute_score_ranges(rows: pd.DataFrame) -> dict[Rating, dict[Content, list[float]]]:
    """For each rating and content type, the 10th and 90th percentiles of the predicted score."""
    ranges = {}
    for rating in RATINGS:
        peers = rows[rows.rating == rating]
        percentiles = np.percentile(np.stack(list((peers if len(peers) else rows).content)), [10, 90], axis=0)
        ranges[rating] = {c: [round(float(x), 1) for x in percentiles[:, i]] for i, c in enumerate(CONTENTS)}
    return ranges


def _count_precedent(rows: pd.DataFrame) -> list[dict[str, int]]:
    """Row n counts the ratings of films with n F-words. The last row is for that many or more."""
    counts = rows.f_word_count.clip(upper=_PRECEDENT_ROW_COUNT - 1)
    return [
        {rating: int(((counts == count) & (rows.rating == rating)).sum()) for rating in RATINGS}
        for count in range(_PRECEDENT_ROW_COUNT)
    ]
