"""An LSTM with attention (Yang et al. 2016), which the papers apply to words, sentences, chunks and scenes.

Its input is packed: `rows`, (rows, features), concatenates the sequences, whose `lengths` are (sequences,).
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mpaa_core.training.data.batches import Segments

_MAX_SCORE = 30.0  # bounds exp(), so the per-sequence softmax need not subtract a maximum
_MIN_LENGTH_RATIO = 0.6  # of a bucket's shortest sequence to its longest


class AttendedStates(NamedTuple):
    states: Tensor  # (rows, output_size)
    weights: Tensor  # (rows,): sums to 1 within each sequence

    def pool_states(self, lengths: Tensor) -> Tensor:
        """Return (sequences, output_size): the weighted sum of each sequence's states."""
        return Segments(lengths).sum_rows(self.states * self.weights[:, None])


def bucket_by_length(lengths: Tensor, max_rows: int | None = None) -> list[Tensor]:
    """Group sequence indices by similar length, longest first, with at most `max_rows` padded rows each."""
    if torch.jit.is_tracing():
        return [torch.arange(lengths.shape[0])]
    sorted_lengths, order = lengths.sort(descending=True, stable=True)
    buckets, start = [], 0
    while start < len(order):
        max_length = int(sorted_lengths[start])
        end = int((sorted_lengths >= _MIN_LENGTH_RATIO * max_length).sum())
        end = min(end, start + max(max_rows // max_length, 1)) if max_rows else end
        buckets.append(order[start:end])
        start = end
    return buckets


class AttentiveLstm(nn.Module):
    def __init__(self, input_size: int, hidden_size: int, bidirectional: bool = True) -> None:
        super().__init__()
        # One LSTM per direction, since `PackedSequence` is many times slower on a CPU.
        self.ways = nn.ModuleList(
            nn.LSTM(input_size, hidden_size, batch_first=True) for _ in range(1 + bidirectional)
        )
        self.output_size = len(self.ways) * hidden_size
        self.score = nn.Sequential(
            nn.Linear(self.output_size, hidden_size), nn.Tanh(), nn.Linear(hidden_size, 1, bias=False)
        )

    def forward(self, rows: Tensor, lengths: Tensor) -> AttendedStates:
        """`rows` is (rows, input_size). Every value in `lengths` must be at least 1."""
        buckets = bucket_by_length(lengths)
        outputs = [
            _apply_lstm(lstm, rows, lengths, buckets, index > 0) for index, lstm in enumerate(self.ways)
        ]
        states = torch.cat(outputs, -1)
        exponentials = self.score(states).float().clamp(-_MAX_SCORE, _MAX_SCORE).exp()
        segments = Segments(lengths)
        weights = exponentials / segments.sum_rows(exponentials)[segments.get_segment_indices()]
        return AttendedStates(states, weights[:, 0])


def _apply_lstm(
    lstm: nn.Module, rows: Tensor, lengths: Tensor, buckets: list[Tensor], reverse: bool
) -> Tensor:
    """Return (rows, hidden_size) states. Padding comes last in both directions, so it affects no state."""
    ends = lengths.cumsum(0)
    padding_index, index_grids = ends[-1], []  # each grid is (bucket sequences, steps)
    for bucket in buckets:
        length, end = lengths[bucket][:, None], ends[bucket][:, None]
        steps = torch.arange(length.max(), device=rows.device)  # type: ignore[call-overload]
        grid = end - 1 - steps if reverse else end - length + steps
        index_grids.append(torch.where(steps < length, grid, padding_index))
    row_indices = torch.cat([grid.flatten() for grid in index_grids])
    padded = rows.index_select(0, row_indices % padding_index)
    batches = padded.split([grid.numel() for grid in index_grids]) if len(index_grids) > 1 else [padded]
    states = [
        lstm(batch.view(grid.shape[0], -1, rows.shape[1]))[0].flatten(0, 1)
        for batch, grid in zip(batches, index_grids, strict=True)
    ]
    positions = torch.arange(row_indices.shape[0], device=rows.device)
    inverse_indices = row_indices.new_zeros(rows.shape[0] + 1).scatter(0, row_indices, positions)[:-1]
    return torch.cat(states).index_select(0, inverse_indices)
