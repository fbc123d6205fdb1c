"""The stages of `mpaa train` below the rating head: reading, the lexicon, the teacher, the encoder, encoding.

Each stage saves its result in the work directory, and is skipped if that result exists.
"""

import json
import shutil
import sys
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from tqdm import tqdm

from mpaa_core.atomic_write import atomic_output_path
from mpaa_core.errors import LensError
from mpaa_core.rating.categories import ANY_CATEGORY
from mpaa_core.rating.checkpoint import VOCABULARY, load_checkpoint, read_vocabulary
from mpaa_core.rating.passages import Splitter
from mpaa_core.training.calibration import calibrate_tagger, estimate_skimmed_tags, fit_skim_weights
from mpaa_core.training.data.batches import PassageDataset
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.data.feature_cache import ScriptFeatures
from mpaa_core.training.data.tokenized_texts import (
    Part,
    TokenizedTexts,
    WrittenTexts,
    tokenize_split,
    tokenize_written,
)
from mpaa_core.training.data.vocabulary import build_vocabulary
from mpaa_core.training.model.config import CONFIG
from mpaa_core.training.model.network import WEIGHTS, Network
from mpaa_core.training.model.passage_encoder import get_tag_grid
from mpaa_core.training.model.teacher import Teacher
from mpaa_core.training.recipes import Recipe
from mpaa_core.training.tagger_training import (
    SHARD_SIZE,
    Examples,
    Validation,
    create_distillation_examples,
    predict_passage_tags,
    predict_scene_tags,
    predict_sentence_tags,
    sample_passages,
    train_tagger,
)
from mpaa_core.training.trainer import TrainerConfig

_WORD_BATCH_SIZE = 256
_SKIM_SAMPLE_SIZE = 4_000
_LABELLED_REPEATS = 2  # visits to a labelled film passage in an epoch of distillation


class TaggingStages:
    def __init__(self, network: Network, recipe: Recipe, corpus: Corpus, work_directory: Path) -> None:
        self.network, self.recipe, self.corpus, self.work_directory = network, recipe, corpus, work_directory
        self.device = Accelerator().device
        self.tagger = network.passage.to(self.device)
        if self.device.type == "cpu":
            self.tagger.encoder.set_attn_implementation("eager")  # 1.7 times as fast there in bfloat16

    def fit_tagger(self) -> dict[str, Any]:
        """Train and calibrate `network.passage`. Return its entries for the checkpoint's manifest."""
        if self.recipe.start:
            return self._load_start(self.recipe.start)
        weights_path, metadata_path = (
            self.work_directory / f"tagger.{end}" for end in ("safetensors", "json")
        )
        if not metadata_path.exists():
            self._fit_lexicon()
            metrics = self._fit_encoder() if self.recipe.use_encoder else {}
            validation = self._create_validation()
            scene_tags = predict_scene_tags(self.tagger, validation.films)
            metrics["tagger"] = validation.measure_tagger(self.tagger, scene_tags)
            thresholds = calibrate_tagger(self.tagger, *scene_tags)
            self.network.save_weights(weights_path)
            with atomic_output_path(metadata_path) as path:
                path.write_text(json.dumps({"possible_thresholds": thresholds, "tagger_validation": metrics}))
        self.network.load_weights(weights_path, "passage.")
        self.tagger.use_encoder = self.recipe.use_encoder
        return json.loads(metadata_path.read_text())

    def get_features(self, split: str) -> ScriptFeatures:
        """Tag every script of `split`. Passages under `recipe.skim` get an estimate from the lexicon."""
        path = self.work_directory / f"{split}-features.npz"
        if not path.exists():
            scripts = self._create_dataset(self._get_texts(split, "scripts"))
            shards = tqdm(scripts.get_all_indices().split(SHARD_SIZE), f"Encoding {split}", mininterval=5)
            tags = [self._tag_shard(scripts, shard, f"{split}-{i}.npy") for i, shard in enumerate(shards)]
            ScriptFeatures.from_dataset(scripts, torch.cat(tags), self.tagger.is_content_token).save(path)
        return ScriptFeatures.load(path)

    def _load_start(self, directory: Path) -> dict[str, Any]:
        checkpoint = load_checkpoint(directory)
        if not checkpoint.capabilities.has_incidents:
            raise LensError(
                f"start={directory} has no incident tagger. Expected a checkpoint of format 3, such as the"
                " default."
            )
        self.network.load_weights(directory / WEIGHTS, "passage.")
        self.tagger.use_encoder = self.recipe.use_encoder
        with atomic_output_path(self.work_directory / VOCABULARY) as path:
            shutil.copy(directory / VOCABULARY, path)
        return {"possible_thresholds": checkpoint.possible_thresholds}

    def _fit_lexicon(self) -> None:
        path = self.work_directory / "words.safetensors"
        self.tagger.use_encoder = False
        if not path.exists():
            texts = TokenizedTexts.concatenate([self._excerpts, self._labelled])
            plan = TrainerConfig(
                epochs=self.recipe.word_epochs, items_per_step=_WORD_BATCH_SIZE, seed=self.recipe.seed
            )
            examples = Examples.from_labels(self._create_dataset(texts))._replace(
                sentence_weight=self.recipe.word_sentence_weight
            )
            rates = [(self.tagger.lexicon, self.recipe.word_rate)]
            train_tagger(self.tagger, rates, examples, plan, path.with_suffix(".pt"))
            self.network.save_weights(path)
        self.network.load_weights(path, "passage.")
        self.tagger.lexicon.requires_grad_(False)  # frozen, so that it still works without the encoder

    def _fit_encoder(self) -> dict[str, dict[str, float]]:
        recipe, tagger, metrics = self.recipe, self.tagger, {}
        if recipe.initial_encoder:
            self.network.load_weights(recipe.initial_encoder / WEIGHTS, "passage.encoder.")
        if recipe.frozen_layers:
            for name in ("embeddings", *(f"encoder.layer.{index}" for index in range(recipe.frozen_layers))):
                tagger.encoder.get_submodule(name).requires_grad_(False)
        head = nn.ModuleList([tagger.scores, tagger.values, tagger.head])
        rates = [(tagger.encoder, recipe.encoder_rate), (head, recipe.head_rate)]
        if recipe.teacher and (self.device.type != "cpu" or recipe.teacher_on_cpu):
            examples, metrics["teacher"] = self._run_teacher()
            tagger.use_encoder = True
            plan = TrainerConfig(
                epochs=recipe.epochs, items_per_step=recipe.distillation_batch_size, seed=recipe.seed
            )
            state_path = self.work_directory / "distillation.pt"
            train_tagger(tagger, rates, examples, plan, state_path, self._create_validation())
        else:
            print("Training the encoder on the labels alone, without a teacher.", file=sys.stderr)
            tagger.use_encoder = True
            # A checkpoint's encoder has already been trained on the excerpts.
            self._train_on_labels(tagger, rates, int(not recipe.initial_encoder), recipe.epochs, "encoder")
        return metrics

    def _run_teacher(self) -> tuple[Examples, dict[str, float]]:
        """The labelled passages and a sample of all others, with the teacher's tags; and its metrics."""
        recipe, path = self.recipe, self.work_directory / "teacher-tags.safetensors"
        scripts = self._create_dataset(self._get_texts("train", "scripts"))
        word_tags = predict_passage_tags(self.tagger, scripts, scripts.get_all_indices())
        sample = sample_passages(word_tags, scripts, recipe.distillation_passages, recipe.seed).cpu().numpy()
        unlabelled = scripts.source.select_passages(np.isin(np.arange(len(scripts)), sample))
        dataset = self._create_dataset(TokenizedTexts.concatenate([self._labelled, unlabelled]))
        if not path.exists():
            teacher = Teacher(recipe.teacher).to(self.device)
            rates = [(teacher.encoder, recipe.teacher_rate), (teacher.head, 10 * recipe.teacher_rate)]
            self._train_on_labels(teacher, rates, 1, recipe.teacher_epochs, "teacher")
            with atomic_output_path(path.with_name("teacher.json")) as temporary_path:
                temporary_path.write_text(
                    json.dumps(self._create_validation(teacher).measure_tagger(teacher))
                )
            tags = predict_sentence_tags(teacher, self._create_dataset(dataset.source, teacher))
            with atomic_output_path(path) as temporary_path:
                save_file({"tags": tags}, temporary_path)
        written_count = len(self._written.train_scenes.sentences_per_passage)
        labelled_count = len(self._labelled.sentences_per_passage) - written_count
        repeats = np.repeat(
            [recipe.written_repeats, _LABELLED_REPEATS, 1], [written_count, labelled_count, len(sample)]
        )
        tags = load_file(path)["tags"].to(self.device)
        examples = create_distillation_examples(dataset, tags, torch.from_numpy(repeats).to(self.device))
        return examples, json.loads(path.with_name("teacher.json").read_text())

    def _train_on_labels(
        self,
        model: nn.Module,
        rates: list[tuple[nn.Module, float]],
        excerpt_epochs: int,
        epochs: int,
        name: str,
    ) -> None:
        """Train on the coarse excerpts, then on the incident labels."""
        for texts, epoch_count, stage in (
            (self._excerpts, excerpt_epochs, "excerpts"),
            (self._labelled, epochs, "incidents"),
        ):
            path = self.work_directory / f"{name}-{stage}.safetensors"
            if path.exists():
                model.load_state_dict(load_file(path))
                continue
            plan = TrainerConfig(
                epochs=epoch_count, items_per_step=self.recipe.batch_size, seed=self.recipe.seed
            )
            written_count = len(self._written.train_scenes.sentences_per_passage) * (stage == "incidents")
            examples = Examples.from_labels(self._create_dataset(texts, model), written_count)
            # On a CPU, scoring the validation scripts costs a quarter of an epoch, so the last epoch is kept.
            validation = None if self.device.type == "cpu" else self._create_validation(model)
            train_tagger(model, rates, examples, plan, path.with_suffix(".pt"), validation)
            with atomic_output_path(path) as temporary_path:
                save_file(model.state_dict(), temporary_path)

    def _tag_shard(self, scripts: PassageDataset, indices: Tensor, name: str) -> Tensor:
        path = self.work_directory / name
        if not path.exists():
            if self.recipe.use_encoder and self.recipe.skim:
                word_tags, is_skimmed = self._skim_passages(scripts, indices)
                tags = estimate_skimmed_tags(
                    self._skim_weights, word_tags, scripts.get_dialogue_flags()[indices]
                )
                tags[~is_skimmed] = self._tag_passages(scripts, indices[~is_skimmed])
            else:
                tags = self._tag_passages(scripts, indices)
            with atomic_output_path(path) as temporary_path, temporary_path.open("wb") as file:
                np.save(file, tags.cpu().numpy())
        return torch.from_numpy(np.load(path)).to(self.device)

    def _tag_passages(self, scripts: PassageDataset, indices: Tensor) -> Tensor:
        return self.tagger.calibrate_tags(predict_passage_tags(self.tagger, scripts, indices))

    def _skim_passages(self, scripts: PassageDataset, indices: Tensor) -> tuple[Tensor, Tensor]:
        """The lexicon's tags, and whether they are under `recipe.skim` for PG-13."""
        self.tagger.use_encoder = False
        word_tags = predict_passage_tags(self.tagger, scripts, indices)
        self.tagger.use_encoder = True
        return word_tags, get_tag_grid(word_tags)[:, ANY_CATEGORY, 1] < self.recipe.skim

    @cached_property
    def _skim_weights(self) -> Tensor:
        """Fitted on a sample of skimmed training passages, which the encoder reads after all."""
        scripts = self._create_dataset(self._get_texts("train", "scripts"))
        order = torch.randperm(len(scripts), generator=torch.Generator().manual_seed(self.recipe.seed))
        indices = order[:_SKIM_SAMPLE_SIZE].to(self.device)
        word_tags, is_skimmed = self._skim_passages(scripts, indices)
        indices = indices[is_skimmed]
        tags = self._tag_passages(scripts, indices)
        return fit_skim_weights(word_tags[is_skimmed], scripts.get_dialogue_flags()[indices], tags)

    def _create_dataset(self, texts: TokenizedTexts, model: nn.Module | None = None) -> PassageDataset:
        if isinstance(model, Teacher):
            texts = model.retokenize_texts(texts, self.network.tokenizer)
        return PassageDataset(texts, self.device)

    def _create_validation(self, model: nn.Module | None = None) -> Validation:
        parts = (self._get_incident_texts("validation"), self._written.validation_scenes)
        return Validation(*(self._create_dataset(texts, model) for texts in parts))

    def _get_incident_texts(self, split: str) -> TokenizedTexts:
        """A split without incident labels uses its excerpts in their place."""
        texts = self._get_texts(split, "incidents")
        return texts if len(texts.labels) else self._get_texts(split, "excerpts")

    def _get_texts(self, split: str, part: Part) -> TokenizedTexts:
        if not (path := self.work_directory / f"{split}-{part}.safetensors").exists():
            for name, texts in tokenize_split(self.corpus, split, self._splitter).items():
                texts.save(path.with_name(f"{split}-{name}.safetensors"))
        return TokenizedTexts.load(path)

    @cached_property
    def _labelled(self) -> TokenizedTexts:
        return TokenizedTexts.concatenate([self._written.train_scenes, self._get_incident_texts("train")])

    @cached_property
    def _excerpts(self) -> TokenizedTexts:
        return TokenizedTexts.concatenate([self._written.lines, self._get_texts("train", "excerpts")])

    @cached_property
    def _written(self) -> WrittenTexts:
        return tokenize_written(self._splitter, self.corpus.written_scene_directory)

    @cached_property
    def _splitter(self) -> Splitter:
        path = self.work_directory / VOCABULARY
        if not path.exists():
            vocabulary = build_vocabulary(self.corpus.iterate_texts("train"))
            with atomic_output_path(path) as temporary_path:
                temporary_path.write_text(json.dumps(asdict(vocabulary), default=sorted))
        return Splitter(self.network.tokenizer, read_vocabulary(path), CONFIG.segmentation)
