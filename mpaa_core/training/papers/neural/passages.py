"""The dataset's texts as tokenized passages, segmented by the product's reader and splitter."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from mpaa_core.errors import UnreadableScript
from mpaa_core.rating.passages import SegmentationConfig, Splitter, Vocabulary
from mpaa_core.reading import read_text
from mpaa_core.training.data.batches import Segments

EMPTY_VOCABULARY = Vocabulary(frozenset(), frozenset())  # the papers do not mask names

# Maps each tensor name in a cache file to its field of `PackedPassages`.
_CACHE_FIELDS = {
    "tokens": "tokens",
    "sizes": "lengths",
    "scenes": "scene_indices",
    "counts": "passage_counts",
}


class TextBatch(NamedTuple):
    """The passages of several texts, concatenated."""

    passage_indices: Tensor  # (passages,): indices into `PackedPassages`
    passage_counts: Tensor  # (texts,)
    scene_indices: Tensor  # (passages,): relative to the passage's text


@dataclass(frozen=True)
class PackedPassages:
    """All texts' passages, concatenated without padding. An unreadable text has no passages."""

    tokens: Tensor  # (tokens,): without [CLS] or [SEP]
    lengths: Tensor  # (passages,)
    scene_indices: Tensor  # (passages,)
    passage_counts: Tensor  # (texts,)

    @classmethod
    def from_texts(cls, texts: Iterable[str], tokenizer: Tokenizer, segmentation: SegmentationConfig) -> Self:
        splitter = Splitter(tokenizer, EMPTY_VOCABULARY, segmentation)
        tokens, lengths, scene_indices = [], [], []
        for text in texts:
            passages = []
            with suppress(UnreadableScript):
                passages = [
                    (index, passage.tokens[1:-1])
                    for index, scene in enumerate(read_text(text).scenes)
                    for passage in splitter.split_scene(scene, frozenset()).passages
                    if len(passage.tokens) > 2
                ]
            tokens.append(np.fromiter(chain.from_iterable(ids for _, ids in passages), np.int32))
            lengths.append(np.array([len(ids) for _, ids in passages], np.int64))
            scene_indices.append(np.array([index for index, _ in passages], np.int64))
        return cls(
            torch.from_numpy(np.concatenate(tokens)),
            torch.from_numpy(np.concatenate(lengths)),
            torch.from_numpy(np.concatenate(scene_indices)),
            torch.tensor([len(text_lengths) for text_lengths in lengths]),
        )

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Tensor]) -> Self:
        return cls(**{field: tensors[key] for key, field in _CACHE_FIELDS.items()})

    def to_tensors(self) -> dict[str, Tensor]:
        return {key: getattr(self, field) for key, field in _CACHE_FIELDS.items()}

    def subsample_passages(self, max_count: int) -> "PackedPassages":
        """Select at most `max_count` evenly spaced passages of each text."""
        counts = self.passage_counts.clamp(max=max_count)
        sampled = Segments(counts)
        items, texts = sampled.get_items(torch.arange(len(counts)))
        offsets = (
            (2 * (items - sampled.starts[texts]) + 1) * self.passage_counts[texts] // (2 * counts[texts])
        )
        indices = self._text_segments.starts[texts] + offsets
        tokens, lengths = self.get_tokens(indices)
        return PackedPassages(tokens.int(), lengths, self.scene_indices[indices], counts)

    def merge_passages(self, max_tokens: int) -> "PackedPassages":
        """Concatenate each text into one passage, truncated to `max_tokens`."""
        texts = self.tokens.split(self._text_segments.reduce_rows(self.lengths).tolist())
        truncated = [text[:max_tokens] for text in texts if len(text)]
        lengths = torch.tensor([len(text) for text in truncated])
        counts = self.passage_counts.clamp(max=1)
        return PackedPassages(torch.cat(truncated), lengths, torch.zeros_like(lengths), counts)

    def create_batch(self, text_indices: Tensor, sample_size: int | None = None) -> TextBatch:
        """With `sample_size`, use that many random passages of each text, in their original order."""
        starts, counts = self._text_segments.starts[text_indices], self.passage_counts[text_indices]
        selections = [
            start
            + (torch.randperm(count)[:sample_size].sort().values if sample_size else torch.arange(count))
            for start, count in zip(starts, counts.tolist(), strict=True)
        ]
        indices = torch.cat(selections)
        return TextBatch(indices, torch.tensor([*map(len, selections)]), self.scene_indices[indices])

    def get_tokens(self, passage_indices: Tensor) -> tuple[Tensor, Tensor]:
        """Return the concatenated tokens, (tokens,), and the lengths, (passages,), at `passage_indices`."""
        token_indices, _ = self._passage_segments.get_items(passage_indices)
        return self.tokens[token_indices].long(), self.lengths[passage_indices]

    @cached_property
    def _text_segments(self) -> Segments:
        return Segments(self.passage_counts)

    @cached_property
    def _passage_segments(self) -> Segments:
        return Segments(self.lengths)
