"""The recipe classes of the three neural architectures, which differ in their passage encoder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor, nn

from mpaa_core.errors import LensError
from mpaa_core.rating.hints import GENRES
from mpaa_core.rating.passages import PUNCTUATION
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.evaluation.accuracy import Metrics
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.neural.encoders import (
    LstmEncoder,
    PackedEncoder,
    TransformerEncoder,
    UtteranceEncoder,
)
from mpaa_core.training.papers.neural.export import write_checkpoint
from mpaa_core.training.papers.neural.poolers import POOLERS
from mpaa_core.training.papers.neural.pretrained import (
    freeze_layers,
    load_encoder,
    load_input_embeddings,
    load_tokenizer,
    read_glove,
)
from mpaa_core.training.papers.neural.runner import ExperimentRunner
from mpaa_core.training.papers.neural.settings import NeuralSettings
from mpaa_core.training.papers.scoring import write_scores
from mpaa_core.training.papers.validation import require_choice


@dataclass(frozen=True, kw_only=True)
class NeuralRecipe(NeuralSettings):
    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> Metrics:
        dataset = FilmDataset(Corpus(corpus_path), work_directory, self.films)
        runner = ExperimentRunner(self, dataset)
        predictions = runner.predict_held_out()
        metrics = write_scores(output_directory, self, dataset, predictions, **runner.get_cpu_times())
        if self.checkpoint:
            write_checkpoint(runner.fit(metrics["best_seed"]), output_directory)
            metrics["checkpoint"] = str(output_directory)
        return metrics


@dataclass(frozen=True, kw_only=True)
class TransformerRecipe(NeuralRecipe):
    """`genre_tokens` selects GenreDistilBERT. With `encoder_dropout=None`, the pretrained value applies."""

    pooler: str = "cls"
    genre_tokens: bool = False
    encoder_dropout: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("pooler", self.pooler, POOLERS)
        has_untrained_parameters = self.pooler in ("cls", "attention") or self.genre_tokens
        if self.cached and not self.tuning_epochs and has_untrained_parameters:
            setting = "genre_tokens=true" if self.genre_tokens else f"pooler={self.pooler}"
            raise LensError(
                f"tuning_epochs must be at least 1, not 0: {setting} adds parameters that must be trained"
                " before the vectors are cached."
            )
        if self.checkpoint and self.genre_tokens:
            raise LensError(
                "genre_tokens=true cannot be exported, since a checkpoint's only input is the text."
                " Add: --set checkpoint=false"
            )

    @property
    def pooler_name(self) -> str:
        return self.pooler

    @property
    def _pooler_names(self) -> tuple[Any, ...]:
        """A cached encoder is fine-tuned with all poolers, since each adds little cost."""
        return POOLERS if self.cached and self.tuning_epochs and not self.genre_tokens else (self.pooler,)

    @property
    def encoder_settings(self) -> dict[str, Any]:
        return super().encoder_settings | {"pooler": self._pooler_names}

    def create_encoder(self, dataset: FilmDataset) -> tuple[Tokenizer, PackedEncoder]:
        tokenizer, model = load_tokenizer(self.encoder), load_encoder(self.encoder)
        max_length = model.config.max_position_embeddings - self.genre_tokens * len(GENRES)
        if self.max_tokens > max_length:
            raise LensError(
                f"max_tokens must be at most {max_length} for {self.encoder}, not {self.max_tokens}."
            )
        if self.frozen_layers is not None:
            freeze_layers(model, self.frozen_layers)
        for module in model.modules():
            if isinstance(module, nn.Dropout) and self.encoder_dropout is not None:
                module.p = self.encoder_dropout
        genre_offset = self.max_tokens if self.genre_tokens else 0
        return tokenizer, TransformerEncoder(model, tokenizer, self._pooler_names, genre_offset)


@dataclass(frozen=True, kw_only=True)
class _WordEmbeddingRecipe(NeuralRecipe):
    reads: str = "sentences"
    glove: Path | None = None
    encoder_rate: float = 1e-4
    rate: float = 1e-4

    def load_word_embeddings(self, dataset: FilmDataset) -> tuple[Tokenizer, Tensor]:
        """Load the `glove` vectors of the training words, or else the input embeddings of `encoder`."""
        if not self.glove:
            return load_input_embeddings(self.encoder)
        words, train_indices = dataset.words, dataset.get_split_indices("train")
        word_ids = set().union(*(np.unique(words.ids[index]).tolist() for index in train_indices))
        tokens = {token for word_id in word_ids for token in words.vocabulary[word_id].split("'")}
        return read_glove(self.glove, {*tokens, *PUNCTUATION, "'"})


@dataclass(frozen=True, kw_only=True)
class LstmRecipe(_WordEmbeddingRecipe):
    """Any `frozen_layers` value other than None freezes the word embeddings."""

    word_hidden: int = 128
    both_ways: bool = True  # whether the word LSTM is bidirectional
    epochs: int = 20

    @property
    def pooler_name(self) -> str:
        return "attention"

    def create_encoder(self, dataset: FilmDataset) -> tuple[Tokenizer, PackedEncoder]:
        tokenizer, embeddings = self.load_word_embeddings(dataset)
        encoder = LstmEncoder(embeddings, self.word_hidden, self.both_ways)
        encoder.embed.requires_grad_(self.frozen_layers is None)
        return tokenizer, encoder


@dataclass(frozen=True, kw_only=True)
class UtteranceRecipe(_WordEmbeddingRecipe):
    sentiment: bool = True  # requires the emotion extra

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_no_checkpoint()

    @property
    def pooler_name(self) -> str:
        return "features"

    def create_encoder(self, dataset: FilmDataset) -> tuple[Tokenizer, PackedEncoder]:
        tokenizer, embeddings = self.load_word_embeddings(dataset)
        return tokenizer, UtteranceEncoder(embeddings, tokenizer, self.sentiment)
