"""Trains the sentence taggers: the lexicon and the teacher on labels, and the encoder on the teacher's tags.

No tagger sees a film's rating, so the tags that the rating head trains on do not leak its label.
"""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from sklearn.metrics import average_precision_score
from torch import Tensor, nn
from tqdm import tqdm

from mpaa_core.rating.categories import ANY_CATEGORY, SEVERITIES, TAG_COUNT
from mpaa_core.training.data.batches import PassageDataset, Segments
from mpaa_core.training.data.sentence_labels import UNLABELLED
from mpaa_core.training.model.losses import compute_tag_loss, expand_labels
from mpaa_core.training.model.passage_encoder import get_tag_grid
from mpaa_core.training.trainer import TrainerConfig, run_training_loop

SHARD_SIZE = 20_000  # passages

_WEIGHT_DECAY = 0.05
_WRITTEN_WEIGHT = 0.1  # of written scenes in the validation score
_BASE_PRIORITY = 0.1  # lets a passage without a suggestive word be sampled for distillation
_DIALOGUE_PRIORITY = 0.15  # of a passage of subtitles, against one of a screenplay
_EXTRA_REPEATS = (0.0, 1.0, 3.0)  # for a passage that certainly reaches each severity


class Examples(NamedTuple):
    """`targets` (sentences, TAG_COUNT + 1) holds probabilities, with NaN for unknown. An epoch visits each of
    `indices`, which index the dataset's passages and may repeat."""

    dataset: PassageDataset
    targets: Tensor
    indices: Tensor
    sentence_weight: float = 2.0

    @classmethod
    def from_labels(cls, dataset: PassageDataset, repeated_count: int = 0) -> "Examples":
        """The first `repeated_count` passages are visited twice. A passage at the edge of a labelled span,
        with few labelled sentences and no incident above PG, is skipped to save time."""
        severity = dataset.labels[:, ANY_CATEGORY].long()
        labelled_counts = dataset.passages.reduce_rows((severity != UNLABELLED).long())
        is_used = (2 * labelled_counts >= dataset.passages.sizes) | (
            dataset.passages.reduce_rows(severity, "amax") > 1
        )
        indices = dataset.get_all_indices()
        return cls(
            dataset, expand_labels(dataset.labels), torch.cat([indices[:repeated_count], indices[is_used]])
        )


@dataclass(frozen=True)
class Validation:
    """Labelled scenes of validation films, and held-out written scenes."""

    films: PassageDataset
    written: PassageDataset

    def measure_tagger(
        self, model: nn.Module, film_tags: tuple[Tensor, Tensor] | None = None
    ) -> dict[str, float]:
        """Average precision of scenes by severity, and the exact-severity accuracy of written scenes.

        `film_tags` is the result of `predict_scene_tags` on `films`, if the caller has it.
        """
        metrics = {}
        tags, severity = film_tags or predict_scene_tags(model, self.films)
        for index, name in enumerate(SEVERITIES):
            if (truth := (severity > index).cpu()).any():
                metrics[f"average precision, {name}"] = float(
                    average_precision_score(truth, tags[:, index].cpu())
                )
        tags, severity = predict_scene_tags(model, self.written)
        if len(tags):
            metrics["written scenes, accuracy"] = float(((tags > 0.5).sum(1) == severity).float().mean())
        return metrics

    def score_tagger(self, model: nn.Module) -> float | None:
        metrics = self.measure_tagger(model)
        tqdm.write(f"Validation: {metrics}", file=sys.stderr)
        precision = metrics.get(f"average precision, {SEVERITIES[-1]}")
        return precision and precision + _WRITTEN_WEIGHT * metrics.get("written scenes, accuracy", 0)


class _TaggingLoss(nn.Module):
    def __init__(self, model: nn.Module, examples: Examples) -> None:
        super().__init__()
        self.model, self.examples = model, examples

    def forward(self, positions: Tensor) -> Tensor:
        dataset, targets, indices, sentence_weight = self.examples
        passages = indices[positions]
        log_tags = dataset.tag_passages(self.model, passages)
        sentences = dataset.passages.get_items(passages)[0]
        return compute_tag_loss(
            log_tags, targets[sentences].float(), Segments(dataset.passages.sizes[passages]), sentence_weight
        )


def train_tagger(
    model: nn.Module,
    learning_rates: Iterable[tuple[nn.Module, float]],
    examples: Examples,
    plan: TrainerConfig,
    state_path: Path,
    validation: Validation | None = None,
) -> None:
    """Train the modules in `learning_rates`. With `validation`, end with the best epoch's weights."""
    if not len(examples.indices):
        return
    groups = [
        {"params": [parameter for parameter in module.parameters() if parameter.requires_grad], "lr": rate}
        for module, rate in learning_rates
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True)
    score_epoch = (lambda _: validation.score_tagger(model)) if validation else None
    run_training_loop(
        _TaggingLoss(model, examples), optimizer, len(examples.indices), plan, state_path, score_epoch
    )


def predict_sentence_tags(model: nn.Module, dataset: PassageDataset) -> Tensor:
    """(sentences, TAG_COUNT + 1) uncalibrated probabilities, in half precision."""
    shards = dataset.iterate_tags(model, dataset.get_all_indices(), SHARD_SIZE)
    empty = torch.zeros(0, TAG_COUNT + 1, dtype=torch.half, device=dataset.device)
    return torch.cat([empty, *(tags.half() for _, tags in shards)])


def predict_passage_tags(model: nn.Module, dataset: PassageDataset, indices: Tensor) -> Tensor:
    """(passages, TAG_COUNT): the maximum over each passage's sentences, uncalibrated."""
    parts = [
        Segments(dataset.passages.sizes[shard]).reduce_rows(tags[:, :TAG_COUNT], "amax")
        for shard, tags in dataset.iterate_tags(model, indices, SHARD_SIZE)
    ]
    return torch.cat([torch.zeros(0, TAG_COUNT, device=dataset.device), *parts])


def predict_scene_tags(model: nn.Module, dataset: PassageDataset) -> tuple[Tensor, Tensor]:
    """Each scene's uncalibrated ANY_CATEGORY probabilities (scenes, severities), and labelled severity."""
    tags = get_tag_grid(predict_passage_tags(model, dataset, dataset.get_all_indices()))[:, ANY_CATEGORY]
    severity = dataset.passages.reduce_rows(dataset.labels[:, ANY_CATEGORY].long(), "amax")
    return dataset.scenes.reduce_rows(tags, "amax"), dataset.scenes.reduce_rows(severity, "amax")


def sample_passages(word_tags: Tensor, scripts: PassageDataset, count: int, seed: int) -> Tensor:
    """The sorted indices of `count` passages for distillation, by priority sampling on `word_tags`."""
    priority = get_tag_grid(word_tags)[:, ANY_CATEGORY, 1] + _BASE_PRIORITY
    priority = priority * torch.where(scripts.get_dialogue_flags(), _DIALOGUE_PRIORITY, 1.0)
    noise = torch.rand(len(scripts), generator=torch.Generator().manual_seed(seed)).to(scripts.device)
    return (priority / noise).topk(min(count, len(scripts))).indices.sort().values


def create_distillation_examples(dataset: PassageDataset, teacher_tags: Tensor, repeats: Tensor) -> Examples:
    """`dataset.labels` covers its leading sentences, whose targets are the mean of label and teacher.

    Passage i is visited `repeats[i]` times in an epoch, and more often if it holds a strong incident.
    """
    targets, labels = teacher_tags.clone(), expand_labels(dataset.labels)
    labelled = targets[: len(labels)]
    labelled[:] = torch.where(labels.isnan(), labelled, (labelled + labels) / 2)
    grid = get_tag_grid(targets)[:, ANY_CATEGORY]
    # The on-screen probability is undefined for a sentence without an incident.
    targets[grid[:, 0] < 0.2, TAG_COUNT] = torch.nan
    peak = dataset.passages.reduce_rows(grid.float(), "amax")
    extra_repeats = (peak.sqrt() @ peak.new_tensor(_EXTRA_REPEATS)).long()
    return Examples(dataset, targets, torch.repeat_interleave(repeats + extra_repeats))
