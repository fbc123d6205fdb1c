"""The hyperparameters of the neural systems. Field names are `--set` names; defaults are the thesis's."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any

from tokenizers import Tokenizer

from mpaa_core.errors import LensError
from mpaa_core.rating.passages import SegmentationConfig
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.neural.encoders import PackedEncoder
from mpaa_core.training.papers.neural.heads import HEADS, LOSSES
from mpaa_core.training.papers.validation import require_choice, require_minimum

_EXTRA_FEATURES = ("genre", "emotion", "similar")
_INPUT_UNITS = ("chunks", "sentences", "script")


@dataclass(frozen=True, kw_only=True)
class TopSettings:
    """Settings of the layers above the encoder. Systems that differ only in these share cached vectors.

    The `repr` is part of each seed's cache key, so renaming this class invalidates cached weights.
    """

    head: str = "bilstm"
    hidden: int = 128
    extras: str = ""  # comma-separated, such as "genre,emotion,similar"
    dense: int = 0  # the number of dense layers before the classifier; at least 1 is used with `extras`
    dropout: float = 0.0
    loss: str = "adjacency"
    balanced: bool = False  # whether to weight the loss by inverse class frequency
    rate: float = 1e-5
    classifier_rate: float = 1e-3
    anneal: bool = False  # enables momentum, warm-up and learning rate decay, which short runs need
    texts_per_step: int = 8
    epochs: int = 10  # not specified in the thesis
    seeds: int = 5
    checkpoint: bool = False  # whether to export the best seed as a checkpoint


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(TopSettings, ABC):
    """`chunks` is the number of passages sampled per text in each step that trains the encoder.
    `most_chunks` limits each text to that many evenly spaced passages, in training and in evaluation.

    With `cached`, the encoder is fine-tuned under the average head for `tuning_epochs`, then frozen, and its
    passage vectors are computed once.
    """

    reads: str = "chunks"
    max_tokens: int = 80
    encoder: str = "distilbert/distilbert-base-uncased"
    encoder_rate: float = 1e-5
    frozen_layers: int | None = None
    films: int | None = None
    chunks: int | None = None
    most_chunks: int | None = None
    cached: bool = False
    tuning_epochs: int = 1
    bfloat16: bool = False

    def __post_init__(self) -> None:
        require_choice("head", self.head, HEADS)
        require_choice("loss", self.loss, LOSSES)
        require_choice("reads value", self.reads, _INPUT_UNITS)
        for name in self.extra_names:
            require_choice("extra feature", name, _EXTRA_FEATURES)
        require_minimum(self, 1, "hidden", "word_hidden", "texts_per_step", "chunks", "most_chunks")
        require_minimum(self, 3, "max_tokens")
        if self.dropout >= 1:
            raise LensError(f"dropout must be less than 1, not {self.dropout}.")
        is_exportable = {
            "head": self.head in ("bilstm", "scenes"),
            "reads": self.reads != "script",
            "most_chunks": not self.most_chunks,
            "extras": not self.extras,
        }
        if self.checkpoint and (conflicts := [name for name, is_ok in is_exportable.items() if not is_ok]):
            raise LensError(
                f"{conflicts[0]}={getattr(self, conflicts[0])} cannot be exported. A checkpoint requires the"
                " bilstm or scenes head over all passages, with no extra features. To evaluate these settings"
                " without exporting, add: --set checkpoint=false"
            )

    def require_no_checkpoint(self) -> None:
        if self.checkpoint:
            raise LensError("checkpoint must be false, not true: this recipe cannot be exported.")

    @property
    def extra_names(self) -> list[str]:
        return self.extras.replace(",", " ").split()

    @property
    def segmentation(self) -> SegmentationConfig:
        """With `reads="script"`, the text is split into sentences, which are concatenated afterwards."""
        max_tokens = NeuralSettings.max_tokens if self.reads == "script" else self.max_tokens
        return SegmentationConfig(max_tokens, by_sentence=self.reads != "chunks", verbatim=True)

    @property
    def encoder_settings(self) -> dict[str, Any]:
        """The settings that the cached vectors depend on."""
        top_names = {field.name for field in fields(TopSettings)}
        return {name: value for name, value in vars(self).items() if name not in top_names}

    @property
    @abstractmethod
    def pooler_name(self) -> str:
        """The key of the encoder output that the head receives."""

    @abstractmethod
    def create_encoder(self, dataset: FilmDataset) -> tuple[Tokenizer, PackedEncoder]: ...
