"""Trains a neural system for each seed.

Each stage's output is cached in the work directory under a hash of its inputs, so that an interrupted run
resumes and recipes share identical stages.
"""

import hashlib
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from mpaa_core.atomic_write import atomic_output_path
from mpaa_core.errors import LensError
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.metadata_features import encode_features, encode_genres
from mpaa_core.training.papers.neural.passages import PackedPassages
from mpaa_core.training.papers.neural.settings import NeuralSettings, TopSettings
from mpaa_core.training.papers.neural.training_module import (
    INFERENCE_BATCH_SIZE,
    RatingTrainingModule,
    VectorSource,
)
from mpaa_core.training.trainer import TrainerConfig, run_training_loop

_TUNING_SETTINGS = TopSettings(head="average", classifier_rate=5e-3, anneal=True)


class ExperimentRunner:
    """Trains one system on one dataset."""

    def __init__(self, settings: NeuralSettings, dataset: FilmDataset) -> None:
        self.settings, self.dataset = settings, dataset
        torch.manual_seed(0)
        self._tokenizer, self._encoder = settings.create_encoder(dataset)
        # Every cache key includes the corpus, the sample size and the tokenizer.
        self._base_key = _hash_values(dataset.fingerprint, dataset.sample_size, self._tokenizer.to_str())
        self._seconds_by_stage: dict[str, dict[Path, float]] = {}

    def fit(self, seed: int, additional_features: Tensor | None = None) -> RatingTrainingModule:
        """`additional_features`, (texts, features), is concatenated to the recipe's extra features."""
        features = self._extra_features
        if additional_features is not None:
            features = torch.cat([features, additional_features], 1)
        top_settings = TopSettings(**{name: getattr(self.settings, name) for name in vars(_TUNING_SETTINGS)})
        source = self._cached_source if self.settings.cached else self._create_trainable_source(seed)
        top_settings = replace(top_settings, seeds=1, checkpoint=False)
        return self._load_or_train("seed", source, top_settings, seed, features)

    def predict_held_out(self) -> list[np.ndarray]:
        """Fit every seed, and return (seeds, held-out rows) predicted labels."""
        indices = self.dataset.held_out_indices
        return [self.fit(seed).predict(indices).labels for seed in range(self.settings.seeds)]

    def get_cpu_times(self) -> dict[str, float]:
        """Return the CPU time of the seeds, and of the shareable encoder stages. Cached stages count too."""
        seconds = {
            stage: sum(self._seconds_by_stage.get(stage, {}).values())
            for stage in ("seed", "tuning", "vectors")
        }
        return {
            "cpu_seconds": seconds["seed"],
            "shared_cpu_seconds": round(seconds["tuning"] + seconds["vectors"], 1),
        }

    @property
    def total_cpu_seconds(self) -> float:
        return sum(self.get_cpu_times().values())

    @cached_property
    def _extra_features(self) -> Tensor:
        """(texts, features), centered and divided by the training range, as emotion fractions are small."""
        features = encode_features(self.dataset, self.settings.extra_names)
        train_features = features[self.dataset.get_split_indices("train")]
        ranges = np.ptp(train_features, 0)
        return torch.from_numpy((features - train_features.mean(0)) / np.where(ranges, ranges, 1))

    @cached_property
    def _initial_source(self) -> VectorSource:
        settings, dataset = self.settings, self.dataset

        def segment_texts() -> dict[str, Tensor]:
            texts = tqdm(dataset.iterate_texts(), "Splitting passages", len(dataset.rows), mininterval=5)
            return PackedPassages.from_texts(texts, self._tokenizer, settings.segmentation).to_tensors()

        path = self._ensure_cached(self._get_cache_path("passages", settings.segmentation), segment_texts)
        passages = PackedPassages.from_tensors(load_file(path))
        for split in ("train", "validation"):
            if not passages.passage_counts[dataset.get_split_indices(split)].any():
                raise LensError(f"The {split} split has no readable texts. Expected at least 1.")
        if settings.most_chunks:
            passages = passages.subsample_passages(settings.most_chunks)
        if settings.reads == "script":
            passages = passages.merge_passages(settings.max_tokens)
        genres = torch.tensor(encode_genres(dataset))
        return VectorSource(settings, dataset, self._tokenizer, self._encoder, passages, genres)

    def _create_trainable_source(self, seed: int) -> VectorSource:
        torch.manual_seed(seed)
        encoder = self.settings.create_encoder(self.dataset)[1]
        return replace(self._initial_source, encoder=encoder)

    @cached_property
    def _cached_source(self) -> VectorSource:
        """The source with precomputed vectors, from an encoder that is fine-tuned once."""
        settings, source, text_count = self.settings, self._initial_source, len(self.dataset.rows)
        if settings.tuning_epochs:
            tuning_settings = replace(_TUNING_SETTINGS, epochs=settings.tuning_epochs)
            self._load_or_train("tuning", source, tuning_settings, 0, torch.zeros(text_count, 0))
        encoder = source.encoder.eval().to(PartialState().device)

        @torch.no_grad()
        def encode_passages() -> dict[str, Tensor]:
            vectors = {
                name: torch.empty(len(source.passages.lengths), size, dtype=torch.half)
                for name, size in encoder.output_sizes.items()
            }
            batches = source.filter_readable(np.arange(text_count)).split(INFERENCE_BATCH_SIZE)
            for text_indices in tqdm(batches, "Encoding passages", mininterval=5):
                batch = source.passages.create_batch(text_indices)
                for name, batch_vectors in source.get_vectors(text_indices, batch).items():
                    vectors[name][batch.passage_indices] = batch_vectors.half().cpu()
            return vectors

        path = self._ensure_cached(
            self._get_cache_path("vectors", settings.encoder_settings), encode_passages
        )
        with safe_open(path, "pt") as file:
            return replace(source, vectors=file.get_tensor(settings.pooler_name))

    def _load_or_train(
        self, stage: str, source: VectorSource, top_settings: TopSettings, seed: int, extra_features: Tensor
    ) -> RatingTrainingModule:
        torch.manual_seed(seed)
        module = RatingTrainingModule(source, top_settings, extra_features, is_tuning=stage == "tuning")
        path = self._get_cache_path(
            stage, self.settings.encoder_settings, top_settings, seed, [*module.tops], extra_features.tolist()
        )

        def train_module() -> dict[str, Tensor]:
            plan = TrainerConfig(
                epochs=top_settings.epochs, items_per_step=top_settings.texts_per_step, seed=seed
            )
            if not top_settings.anneal:
                plan = replace(plan, warm_up=0, decay=False)
            optimizer, item_count = module.create_optimizer(), len(module.train_indices)
            run_training_loop(
                module, optimizer, item_count, plan, path.with_suffix(".pt"), module.validate_epoch
            )
            return module.get_trainable_parameters()

        _load_trainable_parameters(module, self._ensure_cached(path, train_module))
        return module.eval()

    def _get_cache_path(self, stage: str, *key_values: object) -> Path:
        return (
            self.dataset.work_directory / f"{stage}-{_hash_values(self._base_key, *key_values)}.safetensors"
        )

    def _ensure_cached(self, path: Path, compute_tensors: Callable[[], Mapping[str, Tensor]]) -> Path:
        """Write `path` atomically if it is missing. Each process computes its own copy, so none blocks."""
        if not path.exists():
            start_time = time.process_time()
            tensors = {name: value.detach().cpu().contiguous() for name, value in compute_tensors().items()}
            with atomic_output_path(path) as temporary_path:
                save_file(tensors, temporary_path, {"seconds": str(time.process_time() - start_time)})
        stage = path.name.partition("-")[0]
        with safe_open(path, "pt") as file:
            self._seconds_by_stage.setdefault(stage, {})[path] = float(file.metadata()["seconds"])
        return path


def _load_trainable_parameters(module: RatingTrainingModule, path: Path) -> None:
    """Load `path`, which must hold exactly the trainable parameters: no frozen ones or buffers."""
    stored, expected = load_file(path), module.get_trainable_parameters()
    if stored.keys() != expected.keys():
        raise LensError(
            f"{path} does not match this system: missing keys {sorted(expected.keys() - stored.keys())},"
            f" unexpected keys {sorted(stored.keys() - expected.keys())}. Delete the file to train it again."
        )
    module.load_state_dict(module.state_dict() | stored)


def _hash_values(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:10]
