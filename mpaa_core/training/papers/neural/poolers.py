"""Poolers, which reduce hidden states to one vector: the thesis's three, and giniUs's last four layers."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import torch
from torch import Tensor, nn

PoolerName = Literal["cls", "average", "attention", "last-four"]
POOLERS: tuple[PoolerName, ...] = get_args(PoolerName)


class PoolerOutput(NamedTuple):
    to_vector: Tensor  # (sequences, output_size)
    weights: Tensor | None  # (sequences, tokens), summing to 1; None for a pooler that uses only [CLS]


class Pooler(nn.Module):
    """Pools the last `layer_count` layers into a vector of `output_size`."""

    def __init__(self, name: PoolerName, hidden_size: int) -> None:
        super().__init__()
        if name not in POOLERS:
            raise ValueError(f"Unknown pooler {name!r}. Expected one of: {', '.join(POOLERS)}.")
        self.name = name
        self.layer_count = 4 if name == "last-four" else 1
        self.output_size = self.layer_count * hidden_size
        if name in ("cls", "attention"):
            self.dense = nn.Sequential(nn.Linear(hidden_size, hidden_size), nn.Tanh())
        if name == "attention":
            self.query = nn.Linear(hidden_size, 1, bias=False)

    def forward(self, hidden_states: Sequence[Tensor], mask: Tensor) -> PoolerOutput:
        """Each of `hidden_states` is (sequences, tokens, hidden_size). `mask` is (sequences, tokens), and 0
        for padding."""
        states = hidden_states[-1]
        if self.name == "cls":
            return PoolerOutput(self.dense(states[:, 0]), None)
        if self.name == "last-four":
            # With fewer than four hidden states, the lowest is repeated.
            layers = [hidden_states[max(index, -len(hidden_states))] for index in range(-self.layer_count, 0)]
            return PoolerOutput(torch.cat([layer[:, 0] for layer in layers], -1), None)
        if self.name == "attention":
            scores = self.query(self.dense(states))[..., 0].float()
        else:
            scores = torch.zeros_like(mask, dtype=torch.float32)
        weights = scores.masked_fill(mask == 0, -1e9).softmax(-1)
        return PoolerOutput((weights[..., None] * states).sum(1), weights)
