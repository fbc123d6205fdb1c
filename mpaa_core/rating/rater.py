"""Splits and encodes a script's passages, with a cache, and passes them to the checkpoint's backend."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

import numpy as np

from mpaa_core.errors import LensError
from mpaa_core.rating.assessment import Assessment, Outcome, PassageResult
from mpaa_core.rating.backends.additive import AdditiveBackend
from mpaa_core.rating.backends.base import Backend, EncodedScene
from mpaa_core.rating.backends.incident import IncidentBackend
from mpaa_core.rating.backends.sequential import SequentialBackend
from mpaa_core.rating.checkpoint import Checkpoint, load_checkpoint
from mpaa_core.rating.hints import NO_HINTS, Hints
from mpaa_core.rating.incidents import IncidentMark
from mpaa_core.rating.passages import Passage, Splitter
from mpaa_core.rating.sentences import count_sentence_tokens
from mpaa_core.script import Scene, Script

Progress = Callable[[float], None]

# Each cache holds about 20 feature-length scripts.
_SCENE_CACHE_SIZE = 4_000
_PASSAGE_CACHE_SIZE = 8_000

_NO_TAGS = np.zeros((0, 0))
_MAX_THREADS = 8
_PROGRESS_INTERVAL = 20  # passages

HINTS_UNSUPPORTED = (
    "This checkpoint reads the text alone, and takes no genres, planned content or comparables."
)


class Rater:
    """Rates drafts, and caches each passage, so that an edit costs only what it changed.

    The cache holds script text: give each user their own Rater.
    """

    def __init__(self, checkpoint: Checkpoint | None = None) -> None:
        self.checkpoint = checkpoint = checkpoint or load_checkpoint()
        self._backend = _create_backend(checkpoint)
        self._split_scene = lru_cache(_SCENE_CACHE_SIZE)(
            Splitter(checkpoint.tokenizer, checkpoint.vocabulary, checkpoint.segmentation).split_scene
        )
        outputs = ["tally", "shares", *["tags"] * checkpoint.capabilities.has_incidents]
        self._run_cached = lru_cache(_PASSAGE_CACHE_SIZE)(partial(_run_passage, checkpoint, outputs))

    def rate(
        self,
        script: Script,
        hints: Hints = NO_HINTS,
        progress: Progress | None = None,
        marks: Sequence[IncidentMark] = (),
    ) -> Assessment:
        """`progress` is called on the caller's thread with the fraction done.

        `marks` override the encoder's tags. A checkpoint without incidents has no tags, and ignores them.
        """
        if hints != NO_HINTS and not self.checkpoint.capabilities.accepts_hints:
            raise LensError(HINTS_UNSUPPORTED)
        scenes = self._encode_scenes(script.scenes, script.cast, progress)
        return self._backend.assess_script(script, scenes, hints, marks)

    def what_if(
        self,
        assessment: Assessment,
        changes: Sequence[Mapping[int, Scene | None]],
        hints: Hints | None = None,
    ) -> list[Outcome]:
        """The outcome of each change, without rating the whole script again.

        A change maps a scene's index to its rewrite, or to None to omit it. `hints` replaces the
        assessment's own. A rewritten scene loses its marks.
        """
        rewrites = [scene for change in changes for scene in change.values() if scene is not None]
        encoded = iter(self._encode_scenes(rewrites, assessment.script.cast) if rewrites else ())
        encoded_changes = [
            {index: None if scene is None else next(encoded) for index, scene in change.items()}
            for change in changes
        ]
        return self._backend.predict_changes(assessment, encoded_changes, hints or assessment.hints)

    def predict_exceedance(self, assessment: Assessment, totals: Iterable[np.ndarray]) -> np.ndarray:
        """(rows, 3): for each row of summed scene features, the probabilities above G, PG and PG-13.

        `totals` is consumed in batches, and must not be empty. Requires `capabilities.is_additive`.
        """
        assert isinstance(self._backend, AdditiveBackend)
        output = self._backend.run_script_level(totals, assessment.script, assessment.hints)
        return output["beyond"].astype(np.float64)

    def compute_encoder_attention(self, passage: Passage) -> np.ndarray:
        """(layers, tokens, tokens): the encoder's attention, summed over the heads of each layer."""
        sizes = count_sentence_tokens(passage)
        return _run_passage(self.checkpoint, ["attention"], passage.tokens, passage.spoken, sizes)[
            "attention"
        ]

    def encode_passage(self, passage: Passage) -> PassageResult:
        output = self._run_cached(passage.tokens, passage.spoken, count_sentence_tokens(passage))
        return PassageResult(passage, output["tally"], output["shares"], output.get("tags", _NO_TAGS))

    def _encode_scenes(
        self, scenes: Sequence[Scene], cast: frozenset[str], progress: Progress | None = None
    ) -> list[EncodedScene]:
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
        try:
            # Encoding starts while later scenes are still being split.
            splits, futures = [], []
            for scene in scenes:
                splits.append(self._split_scene(scene, cast))
                futures += [pool.submit(self.encode_passage, passage) for passage in splits[-1].passages]
            results = []
            for done_count, future in enumerate(futures, 1):
                results.append(future.result())
                if progress and (done_count % _PROGRESS_INTERVAL == 0 or done_count == len(futures)):
                    progress(done_count / len(futures))
        finally:
            pool.shutdown(cancel_futures=True)
        remaining = iter(results)
        return [
            EncodedScene(scene, tuple(next(remaining) for _ in split.passages), split.profanity_counts)
            for scene, split in zip(scenes, splits, strict=True)
        ]


def _create_backend(checkpoint: Checkpoint) -> Backend:
    if checkpoint.capabilities.has_incidents:
        return IncidentBackend(checkpoint)
    return (AdditiveBackend if checkpoint.capabilities.is_additive else SequentialBackend)(checkpoint)


def _run_passage(
    checkpoint: Checkpoint,
    outputs: Sequence[str],
    tokens: Sequence[int],
    spoken: Sequence[int],
    sentence_sizes: Sequence[int],
) -> dict[str, np.ndarray]:
    """Run one unpadded passage: a batch shares its int8 scales, so batched passages affect one another."""
    membership = np.eye(len(sentence_sizes), dtype=np.float32).repeat(sentence_sizes, 1)
    return checkpoint.run_level(
        "passage",
        outputs,
        tokens=np.array([tokens], np.int64),
        spoken=np.array([spoken], np.int64),
        sentences=np.pad(membership, ((0, 0), (1, 1)))[None],
    )
