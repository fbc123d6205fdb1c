"""The training recipes of the default rating model."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """docs/training.md describes each setting."""

    encoder: str = "sentence-transformers/all-MiniLM-L12-v2"
    use_encoder: bool = True
    start: Path | None = None
    initial_encoder: Path | None = None
    frozen_layers: int = 0
    seed: int = 0
    word_epochs: int = 3
    word_rate: float = 4e-3
    # An incident's label covers its neutral sentences too, so a sentence loss raises every word's odds.
    word_sentence_weight: float = 0.0
    teacher: str = "FacebookAI/roberta-large"
    teacher_on_cpu: bool = False
    teacher_epochs: int = 3
    teacher_rate: float = 2e-5
    batch_size: int = 48
    distillation_passages: int = 320_000
    distillation_batch_size: int = 256
    written_repeats: int = 6
    epochs: int = 2
    encoder_rate: float = 2e-4
    head_rate: float = 1e-3
    skim: float = 0.0
    script_steps: int = 900
    script_rate: float = 0.1
    edit_weight: float = 0.1
    splice_weight: float = 0.1
    content_weight: float = 0.5
    tone_penalty: float = 2.0
    era_penalty: float = 3.0

    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> dict[str, Any]:
        from mpaa_core.training.pipeline import train_checkpoint  # the pipeline imports this module

        train_checkpoint(self, corpus_path, output_directory, work_directory)
        return {"checkpoint": str(output_directory)}


DEFAULT = Recipe()
RECIPES = {"default": DEFAULT, "no-encoder": replace(DEFAULT, use_encoder=False)}
