"""giniUs's line classifier: its preprocessing, its network and its checkpoint directory."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoTokenizer

from mpaa_core.errors import CheckpointError, LensError
from mpaa_core.training.papers.neural.poolers import Pooler, PoolerName
from mpaa_core.training.papers.neural.pretrained import load_encoder

HOPE, NOT_HOPE = "Hope_speech", "Non_hope_speech"
MANIFEST_FILE = "classifier.json"

_HEAD_FILE = "head.safetensors"
_URL_PATTERN = re.compile(r"https?:|\bwww\.|\w\.(?:com|org|net|edu|gov)\b")
_INFERENCE_BATCH_SIZE = 32


def preprocess_text(text: str) -> str:
    """Remove non-ASCII characters and URLs, and convert to lower case, as the paper does."""
    words = (word.encode("ascii", "ignore").decode().lower() for word in text.split())
    return " ".join(word for word in words if word and not _URL_PATTERN.search(word))


class LineClassifier(nn.Module):
    """An encoder, a pooler, a pre-classifier with ReLU and dropout, and one logit for hope speech."""

    def __init__(self, encoder: str, pooler: PoolerName, max_tokens: int, threshold: float = 0.5) -> None:
        super().__init__()
        self.max_tokens, self.threshold = max_tokens, threshold
        self.encoder = load_encoder(encoder)
        self.encoder.set_attn_implementation("eager")  # faster than SDPA for short sequences on a CPU
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(encoder)
        except (OSError, ValueError) as error:
            raise LensError(f"The encoder {encoder!r} has no tokenizer that can be loaded.") from error
        hidden_size = self.encoder.config.hidden_size
        self.pooler = Pooler(pooler, hidden_size)
        self.head = nn.Sequential(
            nn.Linear(self.pooler.output_size, hidden_size),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(hidden_size, 1),
        )

    def tokenize_texts(self, texts: Sequence[str]) -> list[list[int]]:
        preprocessed = [preprocess_text(text) for text in texts]
        return self.tokenizer(preprocessed, truncation=True, max_length=self.max_tokens).input_ids

    def forward(self, token_ids: list[list[int]]) -> Tensor:
        """Return (lines,) logits for the unpadded `token_ids` of each line."""
        batch = self.tokenizer.pad({"input_ids": token_ids}, return_tensors="pt").to(self.encoder.device)
        hidden_states = self.encoder(**batch, output_hidden_states=True).hidden_states
        return self.head(self.pooler(hidden_states, batch.attention_mask).to_vector)[:, 0].float()

    @torch.no_grad()
    def predict_probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Return (texts,) probabilities of hope speech."""
        self.eval()
        probabilities, token_ids = np.zeros(len(texts)), self.tokenize_texts(texts) if texts else []
        for batch in batch_by_length(token_ids, np.arange(len(token_ids)), _INFERENCE_BATCH_SIZE):
            probabilities[batch] = self([token_ids[index] for index in batch]).sigmoid().cpu().numpy()
        return probabilities

    def predict_labels(self, texts: Sequence[str]) -> list[tuple[str, float] | tuple[None, None]]:
        """Return (label, probability) for each text, or (None, None) if it is empty after preprocessing."""
        return [
            (HOPE if probability >= self.threshold else NOT_HOPE, round(probability, 4))
            if preprocess_text(text)
            else (None, None)
            for text, probability in zip(texts, self.predict_probabilities(texts).tolist(), strict=True)
        ]

    def save_checkpoint(self, directory: Path) -> None:
        (directory / MANIFEST_FILE).unlink(
            missing_ok=True
        )  # written last, so a partial checkpoint never loads
        self.encoder.save_pretrained(directory)
        self.tokenizer.save_pretrained(directory)
        save_file(self._get_head_modules().state_dict(), directory / _HEAD_FILE)
        manifest = {"pooler": self.pooler.name, "max_tokens": self.max_tokens, "threshold": self.threshold}
        (directory / MANIFEST_FILE).write_text(json.dumps(manifest, indent=1) + "\n")

    @classmethod
    def load(cls, directory: Path) -> "LineClassifier":
        try:
            manifest = json.loads((directory / MANIFEST_FILE).read_text())
            head_weights = load_file(directory / _HEAD_FILE)
            classifier = cls(str(directory), **manifest)
            classifier._get_head_modules().load_state_dict(head_weights)
        except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
            raise CheckpointError(
                f"{directory} contains no line classifier, or a corrupt one. Expected {MANIFEST_FILE} and"
                f" {_HEAD_FILE}, as written by: mpaa train hope"
            ) from error
        return classifier

    def _get_head_modules(self) -> nn.Module:
        return nn.ModuleDict({"pooler": self.pooler, "head": self.head})


def batch_by_length(token_ids: Sequence[list[int]], indices: np.ndarray, batch_size: int) -> list[np.ndarray]:
    """Sort `indices` by sequence length and split them into batches, to minimize padding."""
    ordered = indices[np.argsort([len(token_ids[index]) for index in indices], kind="stable")]
    return [ordered[start : start + batch_size] for start in range(0, len(ordered), batch_size)]
