"""The papers' encoders, which map a passage's tokens to a vector."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from transformers import PreTrainedModel

from mpaa_core.explain.emotions import compute_affect_fractions
from mpaa_core.profanity import FAMILIES
from mpaa_core.profanity.lexicon import get_family
from mpaa_core.rating.hints import GENRES
from mpaa_core.training.data.batches import Segments
from mpaa_core.training.papers.neural.poolers import Pooler, PoolerName
from mpaa_core.training.papers.neural.recurrent import AttentiveLstm, bucket_by_length

_MAX_BUCKET_TOKENS = 3_000
_GRADIENT_CHECKPOINT_THRESHOLD = 40_000  # tokens per step, above which activations are recomputed
_NGRAM_HASH_SIZE, _NGRAM_EMBEDDING_SIZE = 1 << 15, 16


class ExplainedPassage(NamedTuple):
    """The outputs of `passage.onnx`, in order."""

    to_vector: Tensor  # (output_size,)
    token_weights: Tensor  # (tokens, 1): pooling attention, 0 for [CLS] and [SEP]
    attention: Tensor  # (layers, tokens, tokens): self-attention, summed over heads


class PackedEncoder(nn.Module):
    """`forward` takes concatenated `tokens` (tokens,), `lengths` (passages,) and `genres` (passages, GENRES).

    It returns (passages, output size) vectors for each pooler name in `output_sizes`.
    """

    output_sizes: dict[str, int]


class TransformerEncoder(PackedEncoder):
    """With a nonzero `genre_offset`, one token per genre of the film is appended to every passage, at
    position `genre_offset` + genre index. Omitting the other genres' tokens is equivalent to masking them."""

    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: Tokenizer,
        pooler_names: Sequence[PoolerName],
        genre_offset: int = 0,
    ) -> None:
        super().__init__()
        hidden_size = model.config.hidden_size
        self.model, self.genre_offset = model, genre_offset
        self.cls_id, self.sep_id = tokenizer.encode("").ids
        poolers = {name: Pooler(name, hidden_size) for name in pooler_names}
        self.poolers = nn.ModuleDict(poolers)  # type: ignore[arg-type]
        self.output_sizes = {name: pooler.output_size for name, pooler in poolers.items()}
        if genre_offset:
            embedding_std = float(next(model.get_input_embeddings().parameters()).detach().std())
            self.genres = nn.Parameter(torch.randn(len(GENRES), hidden_size) * embedding_std)

    def forward(self, tokens: Tensor, lengths: Tensor, genres: Tensor) -> dict[str, Tensor]:
        encode_padded = self._encode_padded
        if torch.is_grad_enabled() and len(tokens) > _GRADIENT_CHECKPOINT_THRESHOLD:
            encode_padded = partial(checkpoint, self._encode_padded, use_reentrant=False)
        starts, buckets, outputs = Segments(lengths).starts, bucket_by_length(lengths, _MAX_BUCKET_TOKENS), []
        for bucket in buckets:
            length = lengths[bucket, None]
            offsets = torch.arange(-1, int(length.max()) + 1, device=tokens.device)
            gathered = tokens[(starts[bucket, None] + offsets) % len(tokens)]
            padded = torch.where(offsets < length, gathered, self.sep_id).masked_fill(
                offsets < 0, self.cls_id
            )
            outputs.append(encode_padded(padded, offsets <= length, genres[bucket]))
        inverse_order = torch.cat(buckets).argsort()
        return {
            name: torch.cat([output[name] for output in outputs])[inverse_order] for name in self.output_sizes
        }

    def _encode_padded(self, tokens: Tensor, mask: Tensor, genres: Tensor) -> dict[str, Tensor]:
        """`tokens` and `mask` are (passages, length), and `genres` is (passages, GENRES)."""
        inputs = {"input_ids": tokens}
        if self.genre_offset:
            has_genre, genre_indices = genres.topk(int(genres.sum(1).max()))
            token_embeddings = self.model.get_input_embeddings()(tokens)
            positions = torch.arange(tokens.shape[1], device=tokens.device).expand_as(tokens)
            inputs = {
                "inputs_embeds": torch.cat([token_embeddings, self.genres[genre_indices]], 1),
                "position_ids": torch.cat([positions, self.genre_offset + genre_indices], 1),
            }
            mask = torch.cat([mask, has_genre > 0], 1)
        hidden_states = self.model(**inputs, attention_mask=mask, output_hidden_states=True).hidden_states
        return {name: pooler(hidden_states, mask).to_vector for name, pooler in self.poolers.items()}

    def explain_passage(self, tokens: Tensor, pooler_name: str) -> ExplainedPassage:
        """`tokens` is (1, tokens), including [CLS] and [SEP]. Requires eager attention."""
        output = self.model(input_ids=tokens, output_hidden_states=True, output_attentions=True)
        vector, pooler_weights = self.poolers[pooler_name](output.hidden_states, torch.ones_like(tokens))
        attention = torch.cat([layer.sum(1) for layer in output.attentions])
        # As in the thesis, a [CLS] pooler is explained by the last layer's attention from [CLS].
        weights = (attention[-1, 0] if pooler_weights is None else pooler_weights[0])[1:-1]
        weights = functional.pad(weights / (weights.sum() + 1e-12), (1, 1))
        return ExplainedPassage(vector[0], weights[:, None], attention)


class LstmEncoder(PackedEncoder):
    def __init__(self, embeddings: Tensor, hidden_size: int, bidirectional: bool) -> None:
        super().__init__()
        self.embed = nn.Embedding.from_pretrained(embeddings.clone(), freeze=False)
        self.lstm = AttentiveLstm(embeddings.shape[1], hidden_size, bidirectional)
        self.output_sizes = {"attention": self.lstm.output_size}

    def forward(self, tokens: Tensor, lengths: Tensor, genres: Tensor) -> dict[str, Tensor]:
        return {"attention": self.lstm(self.embed(tokens), lengths).pool_states(lengths)}

    def explain_passage(self, tokens: Tensor, pooler_name: str) -> ExplainedPassage:
        """`tokens` is (1, tokens), including [CLS] and [SEP]. An empty passage is encoded as [SEP]."""
        lengths = (torch.ones_like(tokens).sum(1) - 2).clamp(min=1)
        positions = 1 + torch.arange(lengths[0])  # type: ignore[call-overload]
        attended = self.lstm(self.embed(tokens[0, positions]), lengths)
        weights = torch.zeros_like(tokens[0], dtype=torch.float32).scatter(0, positions, attended.weights)
        return ExplainedPassage(
            attended.pool_states(lengths)[0], weights[:, None], weights.new_zeros(0, 0, 0)
        )


class UtteranceEncoder(PackedEncoder):
    """Martinez et al.'s utterance features: mean word embedding, profanity and emotion counts, and n-grams.

    Unigram and bigram counts are hashed, then projected linearly to _NGRAM_EMBEDDING_SIZE dimensions.
    """

    embeddings: Tensor  # (vocabulary, embedding size)
    lexicon: Tensor  # (vocabulary, FAMILIES), then AFFECTS columns if `use_sentiment`

    def __init__(self, embeddings: Tensor, tokenizer: Tokenizer, use_sentiment: bool) -> None:
        super().__init__()
        words = [tokenizer.id_to_token(index) or "" for index in range(len(embeddings))]
        indicators = [np.array([[family == name for name in FAMILIES] for family in map(get_family, words)])]
        indicators += (
            [np.array([compute_affect_fractions([word]) for word in words])] if use_sentiment else []
        )
        self.register_buffer("embeddings", embeddings, persistent=False)
        self.register_buffer("lexicon", torch.from_numpy(np.hstack(indicators)).float(), persistent=False)
        self.ngrams = nn.EmbeddingBag.from_pretrained(
            torch.zeros(_NGRAM_HASH_SIZE, _NGRAM_EMBEDDING_SIZE), freeze=False, mode="sum"
        )
        self.output_sizes = {"features": embeddings.shape[1] + self.lexicon.shape[1] + _NGRAM_EMBEDDING_SIZE}

    def forward(self, tokens: Tensor, lengths: Tensor, genres: Tensor) -> dict[str, Tensor]:
        starts = Segments(lengths).starts
        previous = tokens.roll(1).index_fill(0, starts, -1)
        ngram_ids = torch.stack([tokens, 1_000_003 * (previous + 2) + tokens], 1).flatten() % _NGRAM_HASH_SIZE
        features = (
            functional.embedding_bag(tokens, self.embeddings, starts, mode="mean"),
            functional.embedding_bag(tokens, self.lexicon, starts, mode="sum"),
            self.ngrams(ngram_ids, 2 * starts),
        )
        return {"features": torch.cat(features, -1)}
