"""The module that the trainer optimizes: an encoder or its cached vectors, a top model and a loss."""

import sys
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from accelerate import PartialState
from tokenizers import Tokenizer
from torch import Tensor, nn
from tqdm import tqdm

from mpaa_core.rating.scale import RATINGS
from mpaa_core.training.evaluation.accuracy import UNREADABLE_LABEL
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.neural.encoders import PackedEncoder
from mpaa_core.training.papers.neural.heads import HEADS, LOSSES, TopModel, TopOutput, compute_mean_and_std
from mpaa_core.training.papers.neural.passages import PackedPassages, TextBatch
from mpaa_core.training.papers.neural.settings import NeuralSettings, TopSettings
from mpaa_core.training.papers.scoring import compute_validation_f1

INFERENCE_BATCH_SIZE = 16  # texts
_STATISTICS_SAMPLE_SIZE = 20_000  # passages used to estimate the cached vectors' mean and std


@dataclass(frozen=True)
class VectorSource:
    """Provides passage vectors: from `vectors` if they are precomputed, otherwise by running `encoder`."""

    settings: NeuralSettings
    dataset: FilmDataset
    tokenizer: Tokenizer
    encoder: PackedEncoder
    passages: PackedPassages
    genres: Tensor  # (texts, GENRES)
    vectors: Tensor | None = None  # (passages, encoder output size)

    def filter_readable(self, indices: np.ndarray) -> Tensor:
        """Return the `indices` of the texts that have at least one passage."""
        text_indices = torch.from_numpy(indices)
        return text_indices[self.passages.passage_counts[text_indices] > 0]

    def get_vectors(self, text_indices: Tensor, batch: TextBatch) -> dict[str, Tensor]:
        """Return (batch passages, output size) vectors by pooler name."""
        device = PartialState().device
        if self.vectors is not None:
            return {self.settings.pooler_name: self.vectors.index_select(0, batch.passage_indices).to(device)}
        tokens, lengths = self.passages.get_tokens(batch.passage_indices)
        genres = self.genres[text_indices].repeat_interleave(batch.passage_counts, 0)
        with self.create_autocast():
            return self.encoder(tokens.to(device), lengths.to(device), genres.to(device))

    def create_autocast(self) -> torch.autocast:
        return torch.autocast(PartialState().device.type, torch.bfloat16, enabled=self.settings.bfloat16)


class TextPredictions(NamedTuple):
    labels: np.ndarray  # (texts,)
    embeddings: np.ndarray  # (texts, embedding size)


class RatingTrainingModule(nn.Module):
    """`extra_features` is (texts, features).

    With `is_tuning`, each of the encoder's poolers has a top model, so one run fine-tunes all of them.
    """

    def __init__(
        self, source: VectorSource, settings: TopSettings, extra_features: Tensor, is_tuning: bool = False
    ) -> None:
        super().__init__()
        self.source, self.settings = source, settings
        self.extra_features, self.is_tuning = extra_features, is_tuning
        self.loss = LOSSES[settings.loss]
        self.train_indices = source.filter_readable(source.dataset.get_split_indices("train"))
        self.encoder = source.encoder if source.vectors is None else None
        self.sample_size = source.settings.chunks if source.vectors is None else None
        self.labels = torch.tensor(source.dataset.labels)
        class_counts = self.labels[self.train_indices].bincount(minlength=len(RATINGS)).clamp(min=1)
        balanced_weights = class_counts.sum() / len(RATINGS) / class_counts
        self.class_weights = balanced_weights if settings.balanced else torch.ones(len(RATINGS))
        weighted_counts = class_counts * self.class_weights
        prior_logits = self.loss.compute_prior_logits(weighted_counts / weighted_counts.sum())
        dense_sizes = [2 * settings.hidden] * max(settings.dense, bool(settings.extras))
        self.tops = nn.ModuleDict()
        for name, size in source.encoder.output_sizes.items():
            if is_tuning or name == source.settings.pooler_name:
                head, feature_count = HEADS[settings.head](size, settings.hidden), extra_features.shape[1]
                self.tops[name] = TopModel(head, feature_count, dense_sizes, settings.dropout, prior_logits)
        if source.vectors is not None:
            train_vectors = source.vectors[: source.passages.passage_counts[self.train_indices].sum()]
            sample = train_vectors[:: len(train_vectors) // _STATISTICS_SAMPLE_SIZE + 1].float()
            for top in self.tops.values():
                top.input_mean, top.input_std = compute_mean_and_std(sample)
        self.to(PartialState().device)

    def forward(self, item_indices: Tensor) -> Tensor:
        """Return the mean loss over the texts at `train_indices[item_indices]`."""
        text_indices, device = self.train_indices[item_indices.cpu()], item_indices.device
        labels = self.labels[text_indices]
        outputs = self._apply_tops(text_indices, self.source, self.sample_size)
        losses = torch.stack(
            [self.loss.compute_losses(output.logits, labels.to(device)) for output in outputs]
        )
        return (losses * self.class_weights[labels].to(device)).mean()

    def get_trainable_parameters(self) -> dict[str, Tensor]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def create_optimizer(self) -> torch.optim.Optimizer:
        """Return AdamW with separate learning rates for the encoder, the classifier and the other layers."""
        rates = {"encoder": self.source.settings.encoder_rate, "classifier": self.settings.classifier_rate}
        parameters_by_rate: dict[float, list[Tensor]] = {}
        for name, parameter in self.get_trainable_parameters().items():
            rate = next((rates[part] for part in name.split(".") if part in rates), self.settings.rate)
            parameters_by_rate.setdefault(rate, []).append(parameter)
        groups = [{"params": parameters, "lr": rate} for rate, parameters in parameters_by_rate.items()]
        betas = (0.9 * self.settings.anneal, 0.999)
        return torch.optim.AdamW(groups, betas=betas, weight_decay=1e-4, fused=True)

    def validate_epoch(self, epoch: int) -> float:
        """Return the validation F1. To reduce its cost, fine-tuning uses a fixed sample of the passages."""
        torch.manual_seed(0)
        dataset, sample_size = self.source.dataset, self.sample_size if self.is_tuning else None
        predicted = self.predict(dataset.get_split_indices("validation"), sample_size=sample_size).labels
        score = compute_validation_f1(dataset, predicted)
        if PartialState().is_main_process:
            tqdm.write(f"Epoch {epoch + 1}: weighted F1 {score:.1f} on validation", sys.stderr)
        return score

    @torch.no_grad()
    def predict(
        self, indices: np.ndarray, source: VectorSource | None = None, sample_size: int | None = None
    ) -> TextPredictions:
        """Predict the rows at `indices`. An unreadable text gets UNREADABLE_LABEL and a zero embedding."""
        source = source or self.source
        readable = source.filter_readable(indices)
        if not self.is_tuning:  # sorting by length minimizes padding
            readable = readable[source.passages.passage_counts[readable].argsort(stable=True)]
        outputs = [
            self._apply_tops(batch, source, sample_size)[0] for batch in readable.split(INFERENCE_BATCH_SIZE)
        ]
        logits, readable_embeddings = (torch.cat(tensors).cpu() for tensors in zip(*outputs, strict=True))
        labels = torch.full_like(self.labels, UNREADABLE_LABEL)
        embeddings = torch.zeros(len(self.labels), readable_embeddings.shape[1])
        labels[readable], embeddings[readable] = self.loss.predict_labels(logits), readable_embeddings
        return TextPredictions(labels[indices].numpy(), embeddings[indices].numpy())

    def _apply_tops(
        self, text_indices: Tensor, source: VectorSource, sample_size: int | None
    ) -> list[TopOutput]:
        batch = source.passages.create_batch(text_indices, sample_size)
        vectors = {name: tensor.float() for name, tensor in source.get_vectors(text_indices, batch).items()}
        if self.is_tuning:  # the encoder's output distribution changes, so use batch statistics
            for name, tensor in vectors.items():
                mean, std = compute_mean_and_std(tensor)
                vectors[name] = (tensor - mean) / std
        inputs = [
            tensor.to(PartialState().device)
            for tensor in (batch.passage_counts, batch.scene_indices, self.extra_features[text_indices])
        ]
        with source.create_autocast():
            return [top(vectors[name], *inputs) for name, top in self.tops.items()]
