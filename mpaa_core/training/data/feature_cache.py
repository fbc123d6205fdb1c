"""Caches the rating head's input features for a split, so that the tagger runs only once."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from mpaa_core.atomic_write import atomic_output_path
from mpaa_core.training.data.batches import PassageDataset

_MIN_PROBABILITY = 0.004  # smaller tag probabilities are stored as 0, which compresses well


@dataclass(frozen=True)
class ScriptFeatures:
    scene_tags: np.ndarray  # (scenes, TAG_COUNT): calibrated, the maximum over each scene's sentences
    profanity_counts: np.ndarray  # (scenes, COUNT_FEATURES)
    scene_lengths: np.ndarray  # (scenes,), in tokens
    scenes_per_text: np.ndarray
    dialogue_only: np.ndarray  # (texts,)
    row_index: np.ndarray  # (texts,), into `Corpus.rows`
    token_counts: sparse.csr_array  # (texts, vocabulary), of content tokens

    @classmethod
    def from_dataset(
        cls, dataset: PassageDataset, passage_tags: Tensor, is_content_token: Tensor
    ) -> "ScriptFeatures":
        scene_tags = dataset.scenes.reduce_rows(passage_tags, "amax")
        scene_lengths = dataset.scenes.reduce_rows(dataset.passage_tokens.sizes)
        source, mask = dataset.source, is_content_token.cpu().numpy()
        boundaries = dataset.texts.reduce_rows(scene_lengths).cumsum(0)[:-1].tolist()
        counts = (
            np.bincount(text, minlength=len(mask)) * mask for text in np.split(source.tokens, boundaries)
        )
        return cls(
            torch.where(scene_tags < _MIN_PROBABILITY, 0, scene_tags).half().cpu().numpy(),
            source.profanity_counts,
            scene_lengths.int().cpu().numpy(),
            source.scenes_per_text,
            source.dialogue_only,
            source.row_index,
            sparse.vstack([sparse.csr_array(row[None].astype(np.float32)) for row in counts], "csr"),
        )

    def save(self, path: Path) -> None:
        arrays = vars(self) | {"token_counts": self.token_counts.astype(np.uint16).toarray()}
        with atomic_output_path(path) as temporary_path, temporary_path.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> "ScriptFeatures":
        with np.load(path) as file:
            arrays = dict(file)
        return cls(**arrays | {"token_counts": sparse.csr_array(arrays["token_counts"]).astype(np.float32)})
