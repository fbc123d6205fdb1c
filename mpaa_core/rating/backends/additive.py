"""The backend for a checkpoint whose script level reads the sum of its scenes' features.

Omitting a scene is a subtraction, so an edit costs only the scenes that it changed.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from mpaa_core.rating.assessment import Assessment, Outcome, SceneResult, SparseFeatures
from mpaa_core.rating.backends.base import Backend, EncodedChange, EncodedScene
from mpaa_core.rating.channels import HEADS, PROFANITY_HEADS
from mpaa_core.rating.hints import NO_HINTS, Hints
from mpaa_core.rating.incidents import IncidentMark
from mpaa_core.rating.passages import COUNT_FEATURES
from mpaa_core.rating.reason import describe_score_reason
from mpaa_core.rating.rules import check_rules
from mpaa_core.rating.scale import CONTENTS, RATINGS
from mpaa_core.script import Script

_BATCH_SIZE = 64  # a dense row has thousands of columns, so this bounds memory and fits the CPU cache

Item = TypeVar("Item")
ScriptOutput = dict[str, np.ndarray]  # by ONNX output name, with one row for each feature sum


class AdditiveBackend(Backend):
    def assess_script(
        self, script: Script, scenes: Sequence[EncodedScene], hints: Hints, marks: Sequence[IncidentMark]
    ) -> Assessment:
        return self._assess_pooled(script, scenes, map(self._pool_passages, scenes), hints)[0]

    def predict_changes(
        self, assessment: Assessment, changes: Sequence[EncodedChange], hints: Hints
    ) -> list[Outcome]:
        rewrites = [scene for change in changes for scene in change.values() if scene is not None]
        rewritten = self._run_scene_level(rewrites, map(self._pool_passages, rewrites))

        def iterate_totals() -> Iterator[np.ndarray]:
            for change in changes:
                total = assessment.total_features.copy()
                for index, scene in change.items():
                    assessment.scenes[index].tally.add_to(total, -1)
                    if scene is not None:
                        next(rewritten)[0].add_to(total)
                yield total

        output = self.run_script_level(iterate_totals(), assessment.script, hints) if changes else {}
        return [_create_outcome(output, row) for row in range(len(changes))]

    def run_script_level(self, totals: Iterable[np.ndarray], script: Script, hints: Hints) -> ScriptOutput:
        """`totals` yields at least one row of summed scene features."""
        hint_vector = np.array(hints.to_vector(), np.float32)
        outputs = [
            self.checkpoint.run_level(
                "script",
                tally=np.array(batch, np.float32),
                dialogue_only=np.full(len(batch), script.dialogue_only, np.float32),
                hints=np.tile(hint_vector, (len(batch), 1)),
            )
            for batch in _iterate_batches(totals)
        ]
        return {name: np.concatenate([output[name] for output in outputs]) for name in outputs[0]}

    def _pool_passages(self, scene: EncodedScene) -> np.ndarray:
        """The scene level's `passages` input for one scene."""
        width = self.checkpoint.scene.get_inputs()[0].shape[1]
        return sum((result.features for result in scene.passages), np.zeros(width, np.float32))

    def _assess_pooled(
        self, script: Script, scenes: Sequence[EncodedScene], pooled: Iterable[np.ndarray], hints: Hints
    ) -> tuple[Assessment, ScriptOutput]:
        """Row 0 of the returned output is the whole script's."""
        scene_features, scores = zip(*self._run_scene_level(scenes, pooled), strict=True)
        total = np.zeros(self.checkpoint.feature_width)
        for features in scene_features:
            features.add_to(total)
        output = self.run_script_level([total], script, hints)
        outcome = _create_outcome(output, 0)
        ablated = self.run_script_level(
            (total - np.asarray(features) for features in scene_features), script, hints
        )
        effects = output["beyond"][0].sum() - ablated["beyond"].sum(1)

        head_features = np.array([features[:HEADS].copy() for features in scene_features])
        heads = np.maximum(output["heads"][0] * head_features / np.maximum(total[:HEADS], 1e-30), 1e-30)
        heads /= heads.sum()
        counts = np.concatenate([head_features[:, PROFANITY_HEADS], np.eye(len(COUNT_FEATURES))])
        language = self._score_language(counts, script)
        results = tuple(
            SceneResult(
                script.scenes[index],
                attention=float(heads[index].sum()),
                effect=float(effects[index]),
                content=dict(zip(CONTENTS, [language[index], *scores[index]], strict=True)),
                passages=scene.passages,
                tally=scene_features[index],
                heads=heads[index],
            )
            for index, scene in enumerate(scenes)
        )
        named = output["named"][0, :, RATINGS.index(outcome.rating) - 1].tolist()
        assessment = Assessment(
            **vars(outcome),
            script=script,
            reason=describe_score_reason(outcome, named, self.checkpoint.usual[outcome.rating]),
            rules=check_rules(script),
            scenes=results,
            embedding=tuple(output["embedding"][0].tolist()),
            hints=hints,
            swearing_scores=tuple(language[len(results) :]),
        )
        return assessment, output

    def _run_scene_level(
        self, scenes: Sequence[EncodedScene], pooled: Iterable[np.ndarray]
    ) -> Iterator[tuple[SparseFeatures, list[float]]]:
        """Yield each scene's features, and its own score for each content type but language."""
        for batch in _iterate_batches(zip(scenes, pooled, strict=True)):
            tokens = [[t for result in scene.passages for t in result.passage.tokens] for scene, _ in batch]
            output = self.checkpoint.run_level(
                "scene",
                passages=np.array([row for _, row in batch], np.float32),
                swearing=np.array([scene.profanity_counts for scene, _ in batch], np.float32),
                tokens=np.array([token for row in tokens for token in row], np.int64),
                scene_of=np.repeat(np.arange(len(batch), dtype=np.int64), [len(row) for row in tokens]),
            )
            yield from zip(map(SparseFeatures, output["tally"]), output["content"].tolist(), strict=True)

    def _score_language(self, counts: np.ndarray, script: Script) -> list[float]:
        """The language score of each row of profanity `counts` alone, scaled so that no profanity is 0."""
        unique_counts, inverse = np.unique(counts, axis=0, return_inverse=True)  # most scenes have none
        padding = (PROFANITY_HEADS.start, self.checkpoint.feature_width - PROFANITY_HEADS.stop)
        totals = (np.pad(row, padding) for row in (np.zeros(len(COUNT_FEATURES)), *unique_counts))
        scores = self.run_script_level(totals, script, NO_HINTS)["content"][:, 0]
        return np.maximum(10 * (scores[1:] - scores[0]) / (10 - scores[0]), 0)[inverse].tolist()


def _create_outcome(output: ScriptOutput, row: int) -> Outcome:
    content = dict(zip(CONTENTS, output["content"][row].tolist(), strict=True))
    return Outcome.from_exceedance(output["beyond"][row], content)


def _iterate_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, _BATCH_SIZE)), [])
