"""The three benchmarks and their weighted F1."""

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from mpaa_core.training.data.targets import get_class_indices

DIALOGUE, AS_SHOT, ALL_DRAFTS = "dialogue", "screenplay, as shot", "screenplay, all drafts"

# Below this number of spoken F-words, the count alone does not determine the rating.
F_WORD_THRESHOLD = 3


def get_benchmark_masks(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return the mask over `rows` of each nonempty benchmark."""
    is_screenplay = (rows.kind == "screenplay").to_numpy()
    is_as_shot = is_screenplay & ~rows.language_rewritten.to_numpy()
    masks = {DIALOGUE: ~is_screenplay, AS_SHOT: is_as_shot, ALL_DRAFTS: is_screenplay}
    return {name: mask for name, mask in masks.items() if mask.any()}


def compute_weighted_f1(labels: np.ndarray, predicted: np.ndarray) -> float:
    """Return the support-weighted F1 score, from 0 to 100."""
    return 100 * float(f1_score(labels, predicted, average="weighted", zero_division=0))


def compute_benchmark_f1(rows: pd.DataFrame, predicted: np.ndarray) -> dict[str, float]:
    """Return each benchmark's weighted F1. `predicted` has one label per row."""
    labels = get_class_indices(rows)
    return {
        name: compute_weighted_f1(labels[mask], predicted[mask])
        for name, mask in get_benchmark_masks(rows).items()
    }
