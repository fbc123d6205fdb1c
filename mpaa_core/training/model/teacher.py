"""A large tagger that is too slow to ship. The passage encoder is distilled from its tags."""

from dataclasses import replace

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from mpaa_core.training.data.tokenized_texts import TokenizedTexts
from mpaa_core.training.model.passage_encoder import TaggerOutput, TagHead

_SENTENCE_BATCH_SIZE = 200_000


class Teacher(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(name)
        self.encoder = AutoModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32)
        self.head = TagHead(self.encoder.config.hidden_size)

    def forward(self, tokens: Tensor, spoken: Tensor, mask: Tensor, sentences: Tensor) -> TaggerOutput:
        """The arguments are a PassageBatch's fields. Quotation marks replace `spoken`."""
        states = self.encoder(tokens, attention_mask=mask).last_hidden_state
        return TaggerOutput(self.head(sentences @ states / sentences.sum(-1, keepdim=True).clamp(min=1)))

    def retokenize_texts(self, texts: TokenizedTexts, source: Tokenizer) -> TokenizedTexts:
        """The same sentences in the teacher's tokens. They are decoded from the `source` tokenizer's, so
        the teacher sees no name or expletive that the student cannot."""
        pieces = np.array(
            [_decode_piece(source.id_to_token(i) or "") for i in range(source.get_vocab_size())], object
        )
        ends = _get_sentence_ends(texts.tokens_per_sentence, texts.sentences_per_passage)
        starts = ends - texts.tokens_per_sentence
        is_spoken = texts.spoken[starts]
        token_parts, size_parts = [np.zeros(0, np.uint16)], [np.zeros(0, np.int32)]
        for first in range(0, len(ends), _SENTENCE_BATCH_SIZE):
            batch = slice(first, first + _SENTENCE_BATCH_SIZE)
            offset = starts[first]
            words = pieces[texts.tokens[offset : ends[batch][-1]]].tolist()
            bounds = (
                (starts[batch] - offset).tolist(),
                (ends[batch] - offset).tolist(),
                is_spoken[batch].tolist(),
            )
            sentences = [_format_sentence(words[a:b], spoken) for a, b, spoken in zip(*bounds, strict=True)]
            encoded = [
                each.ids for each in self.tokenizer.encode_batch_fast(sentences, add_special_tokens=False)
            ]
            token_parts.append(np.array([token for ids in encoded for token in ids], np.uint16))
            size_parts.append(np.array(list(map(len, encoded)), np.int32))

        sizes = np.concatenate(size_parts)
        passage_ends = sizes.cumsum()[texts.sentences_per_passage.cumsum() - 1]
        first_token, last_token = self.tokenizer.encode("").ids
        positions = np.column_stack([np.concatenate([[0], passage_ends])[:-1], passage_ends]).ravel()
        special_tokens = np.tile([first_token, last_token], len(passage_ends))
        tokens = np.insert(np.concatenate(token_parts), positions, special_tokens)
        return replace(
            texts, tokens=tokens, spoken=np.zeros(len(tokens), np.uint8), tokens_per_sentence=sizes
        )


def load_tokenizer(name: str) -> Tokenizer:
    tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _get_sentence_ends(tokens_per_sentence: np.ndarray, sentences_per_passage: np.ndarray) -> np.ndarray:
    """Offsets into the flat tokens, which have [CLS] before and [SEP] after each passage."""
    passage_index = np.repeat(np.arange(len(sentences_per_passage)), sentences_per_passage)
    return tokens_per_sentence.cumsum() + 2 * passage_index + 1


def _decode_piece(piece: str) -> str:
    if piece.startswith("##") or not piece[:1].isalnum():
        return piece.removeprefix("##")
    return " I" if piece == "i" else f" {piece}"


def _format_sentence(pieces: list[str], is_spoken: bool) -> str:
    text = "".join(pieces).replace("' ", "'").lstrip()
    text = text[:1].upper() + text[1:]
    return f' "{text}"' if is_spoken else f" {text}"
