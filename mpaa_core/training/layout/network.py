"""The line classifier in torch. `reading.layout.line_classifier` runs the same network with NumPy."""

import torch
from torch import Tensor, nn

from mpaa_core.reading.layout.line_classifier import FORBIDDEN_SCORE, LineLabel

LABEL_COUNT = len(LineLabel)


class LineNetwork(nn.Module):
    def __init__(self, feature_count: int, hidden_size: int) -> None:
        super().__init__()
        self.first = nn.Conv1d(feature_count, hidden_size, kernel_size=3, padding=1)
        self.second = nn.Conv1d(hidden_size, hidden_size, kernel_size=3, padding=1)
        self.output = nn.Conv1d(hidden_size, LABEL_COUNT**2, kernel_size=1)

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        """Map (batch, lines, features) to (batch, lines, previous label, label). `mask` is 0 at padding."""
        hidden = self.first(features.transpose(1, 2)).relu() * mask[:, None]
        scores: Tensor = self.output(self.second(hidden).relu())
        return scores.transpose(1, 2).unflatten(2, (LABEL_COUNT, LABEL_COUNT))


def compute_crf_loss(scores: Tensor, labels: Tensor, constraints: Tensor, mask: Tensor) -> Tensor:
    """The negative log likelihood of `labels` (batch, lines), per line. Padding is labelled unspoken."""
    transitions = torch.zeros(LABEL_COUNT, LABEL_COUNT)
    transitions[LineLabel.CUE, : LineLabel.SPEECH] = FORBIDDEN_SCORE
    scores = (scores + transitions) * mask[:, :, None, None] + constraints[:, :, None, :]
    pair_indices = labels[:, :-1] * LABEL_COUNT + labels[:, 1:]
    path_score = scores[:, 1:].flatten(2).gather(2, pair_indices[:, :, None]).sum()
    # Each window is conditioned on the label of its first line.
    totals = FORBIDDEN_SCORE * (1 - nn.functional.one_hot(labels[:, 0], LABEL_COUNT))
    for step_scores in scores[:, 1:].unbind(1):
        totals = (totals[:, :, None] + step_scores).logsumexp(1)
    return (totals.logsumexp(1).sum() - path_score) / mask.sum()
