"""Scores a system's predictions on the three benchmarks, and writes `result.json` and `calls.csv`."""

import json
import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpaa_core.training.data.corpus import KEY
from mpaa_core.training.evaluation.accuracy import Metrics
from mpaa_core.training.evaluation.metrics import compute_benchmark_f1, compute_weighted_f1
from mpaa_core.training.papers.dataset import FilmDataset

RESULT_FILE = "result.json"
PREDICTIONS_FILE = "calls.csv"


def compute_validation_f1(dataset: FilmDataset, predicted: np.ndarray) -> float:
    """Return the model selection metric. `predicted` has one label per validation row."""
    return compute_weighted_f1(dataset.labels[dataset.get_split_indices("validation")], predicted)


def select_best_seed(dataset: FilmDataset, predictions: Sequence[np.ndarray]) -> int:
    """Return the seed with the highest validation F1. `predictions` is (seeds, held-out rows)."""
    is_validation = (dataset.rows.split.iloc[dataset.held_out_indices] == "validation").to_numpy()
    return int(np.argmax([compute_validation_f1(dataset, labels[is_validation]) for labels in predictions]))


def score_predictions(dataset: FilmDataset, predictions: Sequence[np.ndarray]) -> Metrics:
    """Return weighted F1 by split: the `mean` over seeds, the `best` seed on validation, and `each` seed.

    `predictions` is (seeds, held-out rows). `UNREADABLE_LABEL` always counts as an error.
    """
    rows = dataset.rows.iloc[dataset.held_out_indices]
    split_masks = {split: (rows.split == split).to_numpy() for split in rows.split.unique()}
    best_seed = select_best_seed(dataset, predictions)
    metrics: Metrics = {"seeds": len(predictions), "best_seed": best_seed}
    for split, mask in split_masks.items():
        scores = pd.DataFrame(
            [compute_benchmark_f1(rows[mask], predicted[mask]) for predicted in predictions]
        )
        metrics[split] = {
            "mean": scores.mean().round(2).to_dict(),
            "best": scores.iloc[best_seed].round(2).to_dict(),
            "each": scores.round(2).to_dict("list"),
        }
    return metrics


def write_result(output_directory: Path, recipe: Any, cpu_seconds: float, metrics: Metrics) -> Metrics:
    """Write `metrics` with the command line and the fields of the dataclass `recipe`, and return them."""
    provenance = {"command": shlex.join(["mpaa", *sys.argv[1:]]), "settings": asdict(recipe)}
    metrics = {**metrics, "cpu_seconds": round(cpu_seconds, 1)}
    output_directory.mkdir(parents=True, exist_ok=True)
    (output_directory / RESULT_FILE).write_text(
        json.dumps(provenance | metrics, indent=2, default=str) + "\n"
    )
    return metrics


def write_scores(
    output_directory: Path,
    recipe: Any,
    dataset: FilmDataset,
    predictions: Sequence[np.ndarray],
    cpu_seconds: float,
    **extra_metrics: Any,
) -> Metrics:
    """Score `predictions`, write the result and the best seed's predictions, and return the metrics.

    `cpu_seconds` is the total over all seeds. Each keyword in `extra_metrics` becomes a key of the result.
    """
    train_rows = dataset.rows.iloc[dataset.get_split_indices("train")]
    counts = {"training_films": train_rows.imdb_id.nunique(), "training_texts": len(train_rows)}
    scores = score_predictions(dataset, predictions)
    metrics = write_result(output_directory, recipe, cpu_seconds, counts | scores | extra_metrics)
    keys = dataset.rows.iloc[dataset.held_out_indices][KEY]
    keys.assign(called=predictions[metrics["best_seed"]]).to_csv(
        output_directory / PREDICTIONS_FILE, index=False
    )
    return metrics
