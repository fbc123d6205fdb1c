"""Accuracy metrics for a benchmark: ratings, calibration, content scores and reasons."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score

from mpaa_core.rating.assessment import Outcome
from mpaa_core.rating.channels import RATING_FACTORS
from mpaa_core.rating.scale import CONTENTS, RATINGS
from mpaa_core.training.data.targets import (
    SCORE_COLUMNS,
    SEVERITY_COLUMNS,
    get_class_indices,
    get_content_labels,
    get_reason_labels,
)
from mpaa_core.training.evaluation.metrics import F_WORD_THRESHOLD, compute_weighted_f1

Metrics = dict[str, Any]

UNREADABLE_LABEL = -1  # the predicted label of a text that the reader rejects; it matches no class
_R_LABEL = len(RATINGS) - 1
_MIN_GROUP_SIZE = 20
_BOOTSTRAP_SAMPLE_COUNT = 1000


def get_predicted_classes(outcomes: Sequence[Outcome | None]) -> np.ndarray:
    """Return the predicted label of each outcome, or UNREADABLE_LABEL for None."""
    return np.array([RATINGS.index(outcome.rating) if outcome else UNREADABLE_LABEL for outcome in outcomes])


def measure_accuracy(rows: pd.DataFrame) -> Metrics:
    """`rows` is one benchmark, with the columns `outcome`, `predicted_reason` and `f_words`."""
    labels, predicted = get_class_indices(rows), get_predicted_classes(rows.outcome.tolist())
    resamples = np.random.default_rng(0).integers(len(rows), size=(_BOOTSTRAP_SAMPLE_COUNT, len(rows)))

    def compute_subset_f1(subset: np.ndarray) -> float:
        return compute_weighted_f1(labels[subset], predicted[subset])

    def compute_f1_by_group(masks: dict[str, np.ndarray]) -> dict[str, float]:
        return {
            name: compute_subset_f1(mask)
            for name, mask in sorted(masks.items())
            if mask.sum() >= _MIN_GROUP_SIZE
        }

    interval = np.percentile([compute_subset_f1(indices) for indices in resamples], [2.5, 97.5])
    has_few_f_words = rows.f_words.to_numpy() < F_WORD_THRESHOLD
    is_r, is_predicted_r = labels == _R_LABEL, predicted == _R_LABEL
    genres = rows.genres.explode().dropna().unique()
    decades = rows.year.to_numpy() // 10 * 10
    readable_rows = rows[predicted != UNREADABLE_LABEL]
    has_content_scores = all(outcome.content for outcome in readable_rows.outcome)
    return {
        "texts": len(rows),
        "refused": len(rows) - len(readable_rows),
        "weighted_f1": compute_weighted_f1(labels, predicted),
        "weighted_f1_interval": interval.tolist(),
        "macro_f1": 100
        * f1_score(labels, predicted, labels=np.unique(labels), average="macro", zero_division=0),
        "confusion": confusion_matrix(labels, predicted, labels=range(len(RATINGS))).tolist(),
        "r_films": int(is_r.sum()),
        "r_films_called_milder": int((is_r & ~is_predicted_r).sum()),
        "few_f_words": {
            "texts": int(has_few_f_words.sum()),
            "weighted_f1": compute_subset_f1(has_few_f_words) if has_few_f_words.any() else None,
            "r_films": int((has_few_f_words & is_r).sum()),
            "r_films_called_r": int((has_few_f_words & is_r & is_predicted_r).sum()),
        },
        **_measure_calibration(readable_rows),
        "spearman": _measure_correlations(readable_rows) if has_content_scores else {},
        "reasons": _measure_reasons(readable_rows) if has_content_scores else {},
        "f1_by_genre": compute_f1_by_group(
            {g: np.array([g in film for film in rows.genres]) for g in genres}
        ),
        "f1_by_decade": compute_f1_by_group(
            {f"{decade}s": decades == decade for decade in np.unique(decades)}
        ),
    }


def _measure_calibration(rows: pd.DataFrame) -> Metrics:
    """Return the expected calibration error of the predicted rating, and its ten equal-width bins."""
    confidence = np.array([outcome.probabilities[outcome.rating] for outcome in rows.outcome])
    is_correct = get_predicted_classes(rows.outcome.tolist()) == get_class_indices(rows)
    table = pd.DataFrame({"confidence": confidence, "right": is_correct})
    groups = table.groupby(np.minimum(confidence * 10 // 1, 9))
    bins = groups.mean().assign(texts=groups.size())
    error = ((bins.confidence - bins.right).abs() * bins.texts).sum() / len(rows)
    return {"calibration_error": float(error), "calibration": bins.to_dict("records")}


def _measure_correlations(rows: pd.DataFrame) -> dict[str, float]:
    """Return each content type's Spearman correlation with reviewers' scores, or else voters' severities."""
    correlations: dict[str, float] = {}
    for index, kind in enumerate(CONTENTS):
        reference = get_content_labels(rows, SCORE_COLUMNS if kind in SCORE_COLUMNS else SEVERITY_COLUMNS)[
            :, index
        ]
        pairs = pd.DataFrame({"predicted": _get_content_scores(rows, index), "reference": reference}).dropna()
        if pairs.nunique().min() > 1:
            correlations[kind] = float(spearmanr(pairs.predicted, pairs.reference).statistic)
    return correlations


def _measure_reasons(rows: pd.DataFrame) -> Metrics:
    """Compare the rating factors in the predicted and official reasons, regardless of the rating."""
    rows = rows[rows.reason.notna()]
    if rows.empty:
        return {}
    official, predicted = (
        get_reason_labels(rows) > 0,
        get_reason_labels(rows.assign(reason=rows.predicted_reason)) > 0,
    )
    drugs_index = RATING_FACTORS.index("drugs")
    drugs_auc = None
    if len(set(official[:, drugs_index])) > 1:
        drugs_auc = roc_auc_score(official[:, drugs_index], _get_content_scores(rows, drugs_index))
    f1_by_factor = f1_score(official, predicted, average=None, zero_division=0)
    return {
        "texts": len(rows),
        "f1": 100 * f1_score(official, predicted, average="micro", zero_division=0),
        "f1_by_driver": dict(zip(RATING_FACTORS, (100 * f1_by_factor).tolist(), strict=True)),
        "drugs_score_auc": drugs_auc,
    }


def _get_content_scores(rows: pd.DataFrame, content_index: int) -> list[float]:
    return [outcome.content[CONTENTS[content_index]] for outcome in rows.outcome]
