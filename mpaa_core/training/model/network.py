"""The whole network, and its weights file."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from transformers import AutoModel

from mpaa_core.atomic_write import atomic_output_path
from mpaa_core.errors import LensError
from mpaa_core.training.model.passage_encoder import PassageEncoder
from mpaa_core.training.model.rating_head import RatingHead
from mpaa_core.training.model.teacher import load_tokenizer
from mpaa_core.training.model.tfidf_regressor import LexicalRegressor

WEIGHTS = "weights.safetensors"

# These get no attention and no lexical weight. The encoder still reads them as context.
_FUNCTION_WORDS = """someone a an the and or but if as so of in on at to from by for with into onto than then
that this these those there here it its he him his she her they them their we us our you your i me my is am
are was were be been being has have had do does did will would can could not no what who which when where how
s t m d re ll ve don didn doesn isn all just now up out oh yeah yes int ext day night"""


class Network(nn.Module):
    """`passage`, `script` and `tone` are the key prefixes of the weights file."""

    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.tokenizer = load_tokenizer(encoder_name)
        encoder = AutoModel.from_pretrained(
            encoder_name,
            add_pooling_layer=False,
            dtype=torch.float32,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
        )
        function_words = set(_FUNCTION_WORDS.split())
        pieces = (self.tokenizer.id_to_token(index) or "" for index in range(encoder.config.vocab_size))
        is_content = [piece.removeprefix("##").isalpha() and piece not in function_words for piece in pieces]
        self.passage = PassageEncoder(encoder, torch.tensor(is_content))
        self.script = RatingHead()
        self.tone = LexicalRegressor(len(is_content))

    def save_weights(self, path: Path) -> None:
        """Save what training changes. The frozen word embeddings come from the pretrained encoder."""
        weights = {
            name: (value.half() if name.startswith("passage.encoder.") else value).cpu().contiguous()
            for name, value in self.state_dict().items()
            if not _is_pretrained(name)
        }
        with atomic_output_path(path) as temporary_path:
            save_file(weights, temporary_path)

    def load_weights(self, path: Path, prefix: str = "") -> None:
        """Load every weight whose name starts with `prefix`."""
        saved = {name: value for name, value in load_file(path).items() if name.startswith(prefix)}
        retained = {
            k: v for k, v in self.state_dict().items() if _is_pretrained(k) or not k.startswith(prefix)
        }
        try:
            self.load_state_dict(retained | saved)
        except RuntimeError as error:
            raise LensError(
                f"The weights in {path} do not fit encoder={self.passage.encoder.name_or_path}. Expected the"
                " encoder that they were trained with."
            ) from error


def _is_pretrained(name: str) -> bool:
    return "word_embeddings" in name or "is_content_token" in name
