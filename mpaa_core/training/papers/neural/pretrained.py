"""Loads pretrained weights: a transformer encoder, or word embeddings from GloVe or from an encoder."""

from collections.abc import Container
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, logging

from mpaa_core.errors import LensError

_SPECIAL_TOKENS = ("[UNK]", "[CLS]", "[SEP]")
_GLOVE_STD = 0.4  # about 10 times that of an encoder's embeddings, which precede a layer norm


def load_tokenizer(encoder_name: str) -> Tokenizer:
    try:
        tokenizer = AutoTokenizer.from_pretrained(encoder_name).backend_tokenizer
    except (OSError, ValueError) as error:
        raise _create_load_error(encoder_name, error) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def load_encoder(encoder_name: str) -> PreTrainedModel:
    # Each seed reloads the model, which would repeat the warning about unused pretraining weights.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return AutoModel.from_pretrained(encoder_name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise _create_load_error(encoder_name, error) from error


def freeze_layers(encoder: PreTrainedModel, layer_count: int) -> None:
    """Freeze the embeddings and the lowest `layer_count` layers."""
    layers = next(module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    for module in (encoder.embeddings, *layers[:layer_count]):
        module.requires_grad_(False)


def load_input_embeddings(encoder_name: str) -> tuple[Tokenizer, Tensor]:
    """Return the tokenizer and (vocabulary, embedding size) embeddings, centered and scaled to _GLOVE_STD."""
    embeddings = next(load_encoder(encoder_name).get_input_embeddings().parameters()).detach()
    embeddings = embeddings - embeddings.mean(0)
    return load_tokenizer(encoder_name), embeddings * _GLOVE_STD / embeddings.std()


def read_glove(path: Path, vocabulary: Container[str]) -> tuple[Tokenizer, Tensor]:
    """Return a tokenizer and embeddings for the file's words in `vocabulary`. Other words embed as zeros."""
    vectors: dict[str, np.ndarray] = {}
    embedding_size = 0
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for line in lines:
                # Split from the right, since one Stanford file has words with spaces, such as ". . .".
                embedding_size = embedding_size or len(line.split()) - 1
                word, *values = line.rstrip().rsplit(" ", embedding_size)
                if word in vocabulary:
                    vectors.setdefault(word, np.array(values, np.float32))
        embeddings = torch.from_numpy(np.stack(list(vectors.values())))
    except (OSError, ValueError) as error:
        raise LensError(
            f"{path} cannot be read as GloVe vectors of the corpus’s words ({error}). Expected a word and"
            " its values on each line, as in glove.6B.300d.txt."
        ) from error
    unknown_token, cls_token, sep_token = _SPECIAL_TOKENS
    token_ids = {token: index for index, token in enumerate([*_SPECIAL_TOKENS, *vectors])}
    tokenizer = Tokenizer(models.WordLevel(token_ids, unknown_token))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing((sep_token, 2), (cls_token, 1))
    return tokenizer, torch.cat([embeddings.new_zeros(len(_SPECIAL_TOKENS), embeddings.shape[1]), embeddings])


def _create_load_error(encoder_name: str, error: Exception) -> LensError:
    cause = str(error).partition("\n")[0]
    return LensError(
        f"The encoder {encoder_name!r} could not be loaded. Expected a hub name or a directory. ({cause})"
    )
