"""Tokenized texts on the training device, and padded batches of their passages."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mpaa_core.training.data.tokenized_texts import SPECIAL_TOKEN_COUNT, TokenizedTexts

_CPU_HAS_BFLOAT16 = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
_MAX_LENGTH = 504  # tokens; only a teacher's own tokenization can exceed it
_LEXICON_BATCH_SIZE = 128
_BATCH_SIZES = {"cuda": (128, 1024), "cpu": (12, 12)}  # passages, with and without gradients


class Segments:
    """Consecutive runs of items, given by each run's size."""

    def __init__(self, sizes: Tensor) -> None:
        self.sizes, self.starts = sizes, sizes.cumsum(0) - sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def get_items(self, indices: Tensor) -> tuple[Tensor, Tensor]:
        """The items of the segments at `indices`, and each item's position in `indices`."""
        sizes = self.sizes[indices]
        positions = torch.repeat_interleave(sizes)
        offsets = torch.arange(len(positions), device=sizes.device) - (sizes.cumsum(0) - sizes)[positions]
        return self.starts[indices][positions] + offsets, positions

    def get_segment_indices(self) -> Tensor:
        """(items,): each item's segment. Unlike `repeat_interleave`, its ONNX export uses linear memory."""
        ends = self.starts + self.sizes
        return ends.new_zeros(ends[-1] + 1).scatter_add(0, ends, torch.ones_like(ends)).cumsum(0)[:-1]  # type: ignore[call-overload]

    def sum_rows(self, rows: Tensor) -> Tensor:
        """(segments, width) from (items, width). Unlike `reduce_rows`, it can be traced for export."""
        sums = rows.new_zeros(self.sizes.shape[0], rows.shape[1])
        return sums.scatter_add(0, self.get_segment_indices()[:, None].expand_as(rows), rows)

    def reduce_rows(self, rows: Tensor, reduction: str = "sum") -> Tensor:
        """(segments, ...) from (items, ...), by "sum" or "amax". An empty segment gives zeros."""
        index = torch.repeat_interleave(self.sizes).view(-1, *[1] * (rows.dim() - 1)).expand_as(rows)
        reduced = rows.new_zeros(len(self), *rows.shape[1:])
        return reduced.scatter_reduce(0, index, rows, reduction, include_self=False)


class PassageBatch(NamedTuple):
    tokens: Tensor  # (passages, length)
    spoken: Tensor  # (passages, length)
    mask: Tensor  # (passages, length): false for padding
    sentences: Tensor  # (passages, sentences, length): 1 where the token is in the sentence


class PassageDataset:
    """Each of `passages`, `scenes` and `texts` segments the level below it. `passages` holds sentences."""

    def __init__(self, source: TokenizedTexts, device: torch.device) -> None:
        def to_tensor(array: np.ndarray, dtype: torch.dtype = torch.long) -> Tensor:
            return torch.from_numpy(array).to(device, dtype)

        self.source, self.device = source, device
        self.tokens, self.spoken = (
            to_tensor(source.tokens, torch.int32),
            to_tensor(source.spoken, torch.uint8),
        )
        self.labels = to_tensor(source.labels, torch.int8)
        self.sentence_sizes = to_tensor(source.tokens_per_sentence)
        self.passages = Segments(to_tensor(source.sentences_per_passage))
        self.scenes = Segments(to_tensor(source.passages_per_scene))
        self.texts = Segments(to_tensor(source.scenes_per_text))
        self.passage_tokens = Segments(self.passages.reduce_rows(self.sentence_sizes) + SPECIAL_TOKEN_COUNT)

    def __len__(self) -> int:
        return len(self.passages)

    def get_all_indices(self) -> Tensor:
        return torch.arange(len(self), device=self.device)

    def get_dialogue_flags(self) -> Tensor:
        """(passages,): whether each passage's text is dialogue alone."""
        by_text = torch.from_numpy(self.source.dialogue_only).to(self.device)
        return by_text.repeat_interleave(self.texts.sizes).repeat_interleave(self.scenes.sizes)

    def tag_passages(self, model: nn.Module, indices: Tensor) -> Tensor:
        """(sentences, TAG_COUNT + 1): the log probabilities of `model` for the passages at `indices`.

        Passages of similar length run together, to reduce padding.
        """
        is_on_gpu = self.device.type == "cuda"
        order = self.passage_tokens.sizes[indices].argsort()
        outputs = []
        group_size = _BATCH_SIZES["cuda" if is_on_gpu else "cpu"][not torch.is_grad_enabled()]
        for group in order.split(group_size if getattr(model, "use_encoder", True) else _LEXICON_BATCH_SIZE):
            batch, is_sentence = self._create_batch(indices[group])
            with torch.autocast(self.device.type, torch.bfloat16, enabled=is_on_gpu or _CPU_HAS_BFLOAT16):
                outputs.append(model(*batch).log_tags[is_sentence])
        return torch.cat(outputs)[Segments(self.passages.sizes[indices[order]]).get_items(order.argsort())[0]]

    @torch.no_grad()
    def iterate_tags(
        self, model: nn.Module, indices: Tensor, shard_size: int
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield each shard of `indices` with its sentences' tag probabilities."""
        model.eval()
        for shard in indices.split(shard_size) if len(indices) else ():
            yield shard, self.tag_passages(model, shard).exp()

    def _create_batch(self, indices: Tensor) -> tuple[PassageBatch, Tensor]:
        """The batch, and a (passages, sentences) mask that is false for padding sentences."""
        lengths, sentence_counts = self.passage_tokens.sizes[indices], self.passages.sizes[indices]
        positions = torch.arange(min(-(-int(lengths.max()) // 8) * 8, _MAX_LENGTH), device=self.device)
        mask = positions < lengths[:, None]
        offsets = (self.passage_tokens.starts[indices, None] + positions) * mask
        numbers = torch.arange(int(sentence_counts.max()), device=self.device)
        is_sentence = numbers < sentence_counts[:, None]
        sizes = (
            self.sentence_sizes[(self.passages.starts[indices, None] + numbers) * is_sentence] * is_sentence
        )
        ends = 1 + sizes.cumsum(1)[..., None]
        sentences = (positions >= ends - sizes[..., None]) & (positions < ends)
        batch = PassageBatch(
            self.tokens[offsets].long(), self.spoken[offsets].long(), mask, sentences.float()
        )
        return batch, is_sentence
