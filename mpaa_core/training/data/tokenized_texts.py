"""A split's texts, read and split into passages by the code that rates a user's file, as flat arrays."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from mpaa_core.atomic_write import atomic_output_path
from mpaa_core.errors import LensError, UnreadableScript
from mpaa_core.rating.categories import ANY_CATEGORY
from mpaa_core.rating.passages import COUNT_FEATURES, Passage, SplitScene, Splitter
from mpaa_core.rating.sentences import count_sentence_tokens, split_sentences
from mpaa_core.reading import read_text
from mpaa_core.script import Element, Scene, Script
from mpaa_core.training.data.corpus import LABELS, Corpus, TextLabels, extract_excerpt
from mpaa_core.training.data.sentence_labels import (
    LABEL_COUNT,
    UNLABELLED,
    LabelledScene,
    label_excerpt,
    label_scenes,
    read_written_sets,
)

Part = Literal["scripts", "incidents", "excerpts"]
PARTS: tuple[Part, ...] = get_args(Part)

SPECIAL_TOKEN_COUNT = 2  # [CLS] and [SEP], around each passage

_MAX_EXCERPT_PASSAGES = 2  # an excerpt that the reader extends past this is no longer the labelled text
_JOB_SIZE = 24  # texts
_HELD_OUT_INTERVAL = 10  # every tenth set of written scenes is for validation


@dataclass(frozen=True)
class TokenizedTexts:
    """Each `*_per_*` array counts the items of the level below. [CLS] and [SEP] are in no sentence."""

    tokens: np.ndarray
    spoken: np.ndarray  # (tokens,)
    tokens_per_sentence: np.ndarray
    labels: np.ndarray  # (sentences, LABEL_COUNT); empty for whole scripts
    sentences_per_passage: np.ndarray
    passages_per_scene: np.ndarray
    profanity_counts: np.ndarray  # (scenes, COUNT_FEATURES)
    scenes_per_text: np.ndarray
    dialogue_only: np.ndarray  # (texts,)
    row_index: np.ndarray  # (texts,), into `Corpus.rows`

    @classmethod
    def from_scenes(
        cls,
        scenes: Sequence[SplitScene],
        dialogue_only: bool = False,
        row_index: int = -1,
        labels: Sequence[np.ndarray] = (),
    ) -> "TokenizedTexts":
        passages = [passage for scene in scenes for passage in scene.passages]
        sentence_sizes = list(map(count_sentence_tokens, passages))
        return cls(
            np.fromiter(chain.from_iterable(passage.tokens for passage in passages), np.uint16),
            np.fromiter(chain.from_iterable(passage.spoken for passage in passages), np.uint8),
            np.fromiter(chain.from_iterable(sentence_sizes), np.int32),
            np.array(labels, np.int8).reshape(-1, LABEL_COUNT),
            np.array(list(map(len, sentence_sizes)), np.int32),
            np.array([len(scene.passages) for scene in scenes], np.int32),
            np.array([scene.profanity_counts for scene in scenes], np.int32).reshape(-1, len(COUNT_FEATURES)),
            np.array([len(scenes)], np.int32),
            np.array([dialogue_only]),
            np.array([row_index], np.int32),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["TokenizedTexts"]) -> "TokenizedTexts":
        template = vars(cls.from_scenes([]))  # gives each array its shape, even with no parts
        return cls(
            *(np.concatenate([a[:0], *(getattr(p, name) for p in parts)]) for name, a in template.items())
        )

    def select_passages(self, is_selected: np.ndarray) -> "TokenizedTexts":
        """The passages for which `is_selected` is true. Scenes and texts stay, and may become empty."""
        by_sentence = is_selected.repeat(self.sentences_per_passage)
        passage_ends = self.tokens_per_sentence.cumsum()[self.sentences_per_passage.cumsum() - 1]
        by_token = is_selected.repeat(np.diff(passage_ends, prepend=0) + SPECIAL_TOKEN_COUNT)
        scene_index = np.repeat(np.arange(len(self.passages_per_scene)), self.passages_per_scene)
        return replace(
            self,
            tokens=self.tokens[by_token],
            spoken=self.spoken[by_token],
            tokens_per_sentence=self.tokens_per_sentence[by_sentence],
            labels=self.labels[by_sentence[: len(self.labels)]],
            sentences_per_passage=self.sentences_per_passage[is_selected],
            passages_per_scene=np.bincount(scene_index[is_selected], minlength=len(self.passages_per_scene)),
        )

    def save(self, path: Path) -> None:
        with atomic_output_path(path) as temporary_path:
            save_file(vars(self), temporary_path)

    @classmethod
    def load(cls, path: Path) -> "TokenizedTexts":
        return cls(**load_file(path))


class WrittenTexts(NamedTuple):
    """Model-written training text that belongs to no film."""

    train_scenes: TokenizedTexts
    validation_scenes: TokenizedTexts
    lines: TokenizedTexts  # graded as excerpts are


def tokenize_split(corpus: Corpus, split: str, splitter: Splitter) -> dict[Part, TokenizedTexts]:
    """The split's whole scripts and its labelled passages. Texts that the reader rejects are omitted."""
    rows = corpus.get_rows(split)
    texts = enumerate(zip(corpus.iterate_texts(split), corpus.get_labels(rows), strict=True))
    batches = iter(lambda: list(islice(texts, _JOB_SIZE)), [])
    jobs = (delayed(_tokenize_batch)(splitter, batch) for batch in batches)
    results = Parallel(-1 if len(rows) > 2 * _JOB_SIZE else 1, return_as="generator")(jobs)
    progress = tqdm(results, f"Reading {split}", math.ceil(len(rows) / _JOB_SIZE), mininterval=5)
    parts = list(chain.from_iterable(progress))
    if not parts:
        raise LensError(f"None of the {len(rows)} texts in the {split} split could be read.")
    return {name: TokenizedTexts.concatenate([t for part, t in parts if part == name]) for name in PARTS}


def tokenize_written(splitter: Splitter, scene_directory: Path) -> WrittenTexts:
    def tokenize_job(scenes: Iterable[LabelledScene]) -> TokenizedTexts:
        return TokenizedTexts.concatenate(
            [_tokenize_labelled(splitter, [each], Script((each.scene,)), -1) for each in scenes]
        )

    sets = list(enumerate(read_written_sets(scene_directory), 1))
    return WrittenTexts(
        tokenize_job(scene for number, scenes in sets if number % _HELD_OUT_INTERVAL for scene in scenes),
        tokenize_job(scene for number, scenes in sets if not number % _HELD_OUT_INTERVAL for scene in scenes),
        tokenize_job(
            label_excerpt(Scene("1", None, 1, (Element(line["kind"], line["text"]),)), line)
            for line in pd.read_csv(LABELS / "lines.csv").to_dict("records")
        ),
    )


def _tokenize_batch(
    splitter: Splitter, batch: list[tuple[int, tuple[str, TextLabels]]]
) -> list[tuple[Part, TokenizedTexts]]:
    parts: list[tuple[Part, TokenizedTexts]] = []
    for row_index, (text, labels) in batch:
        with contextlib.suppress(UnreadableScript):
            parts += _tokenize_text(splitter, text, labels, row_index)
    return parts


def _tokenize_text(
    splitter: Splitter, text: str, labels: TextLabels, row_index: int
) -> Iterator[tuple[Part, TokenizedTexts]]:
    script = read_text(text)
    cast = script.cast
    scenes = [splitter.split_scene(scene, cast) for scene in script.scenes]
    yield "scripts", TokenizedTexts.from_scenes(scenes, script.dialogue_only, row_index)
    if labels.spans:
        labelled = label_scenes(text, script.scenes, labels.spans, labels.incidents)
        yield "incidents", _tokenize_labelled(splitter, labelled, script, row_index)
    if labels.excerpts:
        excerpts = (label_excerpt(extract_excerpt(script, e["first"], e["end"]), e) for e in labels.excerpts)
        yield "excerpts", _tokenize_labelled(splitter, excerpts, script, row_index, _MAX_EXCERPT_PASSAGES)


def _tokenize_labelled(
    splitter: Splitter,
    scenes: Iterable[LabelledScene],
    script: Script,
    row_index: int,
    max_passage_count: float = math.inf,
) -> TokenizedTexts:
    """Keep the passages that hold a labelled sentence."""
    cast = script.cast
    kept_scenes, kept_labels = [], []
    for scene, labels in scenes:
        if all(label[ANY_CATEGORY] == UNLABELLED for label in labels.values()):
            continue
        split = splitter.split_scene(scene, cast)
        passages: list[Passage] = []
        for passage in split.passages if len(split.passages) <= max_passage_count else ():
            rows = [labels[sentence[0].element] for sentence in split_sentences(passage)]
            if any(row[ANY_CATEGORY] != UNLABELLED for row in rows):
                passages.append(passage)
                kept_labels += rows
        if passages:
            kept_scenes.append(SplitScene(tuple(passages), split.profanity_counts))
    return TokenizedTexts.from_scenes(kept_scenes, script.dialogue_only, row_index, kept_labels)
