"""The layers that map a text's passage vectors to rating logits, and their losses."""

import math
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mpaa_core.rating.scale import RATINGS
from mpaa_core.training.data.batches import Segments
from mpaa_core.training.papers.neural.recurrent import AttendedStates, AttentiveLstm

MAX_SCENE_LENGTH = 64  # sentences; a longer scene is split, which bounds the padding
_THRESHOLD_COUNT = len(RATINGS) - 1


class SequenceHead(nn.Module):
    """`forward` takes `vectors` (passages, input_size), `passage_counts` (texts,) and `scene_indices`
    (passages,). It returns a state and an attention weight for each passage."""

    output_size: int


class AverageHead(SequenceHead):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.output_size = input_size

    def forward(self, vectors: Tensor, passage_counts: Tensor, scene_indices: Tensor) -> AttendedStates:
        return AttendedStates(vectors, _compute_uniform_weights(passage_counts))


class BiLstmHead(SequenceHead):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = AttentiveLstm(input_size, hidden_size)
        self.output_size = self.lstm.output_size

    def forward(self, vectors: Tensor, passage_counts: Tensor, scene_indices: Tensor) -> AttendedStates:
        return self.lstm(vectors, passage_counts)


class SceneLstmHead(SequenceHead):
    """One LSTM `within` scenes and one `across` them. A sentence's weight is the product of both weights."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.within = AttentiveLstm(input_size, hidden_size)
        self.across = AttentiveLstm(self.within.output_size, hidden_size)
        self.output_size = self.across.output_size

    def forward(self, vectors: Tensor, passage_counts: Tensor, scene_indices: Tensor) -> AttendedStates:
        text_indices = Segments(passage_counts).get_segment_indices()
        positions = torch.arange(scene_indices.shape[0], device=scene_indices.device)
        is_scene_start = _detect_changes(text_indices) | _detect_changes(scene_indices)
        offsets = positions - positions[is_scene_start][is_scene_start.long().cumsum(0) - 1]
        # A segment is a scene, or up to MAX_SCENE_LENGTH sentences of a longer one.
        is_start = offsets % MAX_SCENE_LENGTH == 0
        segment_indices = is_start.long().cumsum(0) - 1
        lengths = torch.zeros_like(positions[is_start]).scatter_add(
            0, segment_indices, torch.ones_like(positions)
        )
        segment_counts = torch.zeros_like(passage_counts).scatter_add(0, text_indices, is_start.long())
        sentences = self.within(vectors, lengths)
        segments = self.across(sentences.pool_states(lengths), segment_counts)
        weights = segments.weights[segment_indices] * sentences.weights
        return AttendedStates(segments.states[segment_indices], weights)


class TransformerHead(SequenceHead):
    """One transformer layer, mean-pooled. It has the thesis's 12 heads if 12 divides `input_size`."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.output_size = 2 * hidden_size
        head_count = math.gcd(input_size, 12)
        self.layer = nn.TransformerEncoderLayer(input_size, head_count, 16 * hidden_size, 0, batch_first=True)
        self.narrow = nn.Linear(input_size, self.output_size)

    def forward(self, vectors: Tensor, passage_counts: Tensor, scene_indices: Tensor) -> AttendedStates:
        states = torch.cat([self.layer(text[None])[0] for text in vectors.split(passage_counts.tolist())])
        return AttendedStates(self.narrow(states), _compute_uniform_weights(passage_counts))


HEADS = {
    "bilstm": BiLstmHead,
    "scenes": SceneLstmHead,
    "transformer": TransformerHead,
    "average": AverageHead,
}


def _compute_uniform_weights(passage_counts: Tensor) -> Tensor:
    return 1 / passage_counts[Segments(passage_counts).get_segment_indices()]


def _detect_changes(values: Tensor) -> Tensor:
    """Return a mask that is true at index 0 and wherever a value differs from the previous one."""
    return values != torch.cat([values[:1] - 1, values[:-1]])


class AdjacencyLoss:
    """Ordinal targets (Cheng et al. 2008): PG-13 is (1, 1, 0). `logits` is (texts, 3)."""

    def compute_losses(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Return (texts,) binary cross-entropy, summed over the thresholds."""
        targets = labels[:, None] > torch.arange(_THRESHOLD_COUNT, device=labels.device)
        return functional.binary_cross_entropy_with_logits(logits, targets.float(), reduction="none").sum(1)

    def compute_prior_logits(self, class_probabilities: Tensor) -> Tensor:
        """Return the (3,) logits that reproduce the (4,) `class_probabilities`."""
        return (1 - class_probabilities.cumsum(0)[:-1]).logit()

    def compute_exceedance(self, logits: Tensor) -> Tensor:
        """Return (texts, 3) non-increasing probabilities that the rating exceeds G, PG and PG-13."""
        return torch.stack([logits[:, : index + 1].amin(1) for index in range(_THRESHOLD_COUNT)], 1).sigmoid()

    def predict_labels(self, logits: Tensor) -> Tensor:
        """Return the index of the first probability below 0.5, as in the thesis."""
        return (self.compute_exceedance(logits) >= 0.5).sum(1)


class NllLoss:
    """Negative log-likelihood, with the methods of `AdjacencyLoss`. `logits` is (texts, 4)."""

    def compute_losses(self, logits: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(logits, labels, reduction="none")

    def compute_prior_logits(self, class_probabilities: Tensor) -> Tensor:
        return class_probabilities.log()

    def compute_exceedance(self, logits: Tensor) -> Tensor:
        return logits.softmax(1).flip(1).cumsum(1).flip(1)[:, 1:].clamp(max=1)

    def predict_labels(self, logits: Tensor) -> Tensor:
        return logits.argmax(1)


LOSSES: dict[str, AdjacencyLoss | NllLoss] = {"adjacency": AdjacencyLoss(), "nll": NllLoss()}


def compute_mean_and_std(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """Return the (features,) mean and the scalar standard deviation of `vectors`, (passages, features).

    Encoder outputs vary little around their mean, so standardizing them speeds up the head's convergence.
    """
    return vectors.mean(0), (vectors.var(0, correction=0).mean() + 1e-6).sqrt()


class TopOutput(NamedTuple):
    logits: Tensor  # (texts, 3 or 4)
    embedding: Tensor  # (texts, embedding size): the classifier's input


class TopModel(nn.Module):
    """Pools passage vectors with `head`, appends extra features, and applies dense layers and a classifier.

    The classifier's bias is initialized to `prior_logits`. Otherwise a short run saturates the hidden layers
    while it learns the class frequencies.
    """

    input_mean: Tensor
    input_std: Tensor

    def __init__(
        self,
        head: SequenceHead,
        feature_count: int,
        dense_sizes: list[int],
        dropout: float,
        prior_logits: Tensor,
    ) -> None:
        super().__init__()
        self.head = head
        sizes = [head.output_size + feature_count, *dense_sizes]
        self.mixer = nn.Sequential(
            *(
                nn.Sequential(nn.Linear(input_size, size), nn.LayerNorm(size), nn.ReLU(), nn.Dropout(dropout))
                for input_size, size in pairwise(sizes)
            )
        )
        self.classifier = nn.Linear(sizes[-1], len(prior_logits))
        self.classifier.bias.data.copy_(prior_logits)
        self.register_buffer("input_mean", torch.zeros(()), persistent=False)
        self.register_buffer("input_std", torch.ones(()), persistent=False)

    def forward(
        self, vectors: Tensor, passage_counts: Tensor, scene_indices: Tensor, extra_features: Tensor
    ) -> TopOutput:
        """`extra_features` is (texts, feature_count). The other arguments are those of `SequenceHead`."""
        pooled = self.apply_head(vectors, passage_counts, scene_indices).pool_states(passage_counts)
        return self.classify_features(torch.cat([pooled, extra_features], -1))

    def apply_head(self, vectors: Tensor, passage_counts: Tensor, scene_indices: Tensor) -> AttendedStates:
        return self.head((vectors - self.input_mean) / self.input_std, passage_counts, scene_indices)

    def classify_features(self, features: Tensor) -> TopOutput:
        """`features` is (texts, head.output_size + feature_count)."""
        embedding = self.mixer(features)
        return TopOutput(self.classifier(embedding).float(), embedding.float())
