"""The backend for a checkpoint whose scene level reads all passages in order, as the papers' systems do.

It gives probabilities and attention, but no content scores or reason. Scene features are interdependent,
so any change reruns the scene level over the whole script.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mpaa_core.rating.assessment import Assessment, Outcome, PassageResult, SceneResult, SparseFeatures
from mpaa_core.rating.backends.base import Backend, EncodedChange, EncodedScene
from mpaa_core.rating.hints import Hints
from mpaa_core.rating.incidents import IncidentMark
from mpaa_core.rating.rules import check_rules
from mpaa_core.script import Script

MAX_EFFECT_COUNT = 20  # each effect costs a pass over the script, so only the top scenes are measured


class _SequenceOutput(NamedTuple):
    outcome: Outcome
    embedding: np.ndarray
    features: np.ndarray  # (passages, width)
    attention: np.ndarray  # (passages,), summing to 1


class SequentialBackend(Backend):
    def assess_script(
        self, script: Script, scenes: Sequence[EncodedScene], hints: Hints, marks: Sequence[IncidentMark]
    ) -> Assessment:
        passages = [scene.passages for scene in scenes]
        output = self._predict_sequence(passages)
        boundaries = np.cumsum([len(results) for results in passages])[:-1]
        weights = np.split(output.attention, boundaries)
        attention = np.array([part.sum() for part in weights]) + 1e-30
        attention /= attention.sum()
        effects = {}
        for index in np.argsort(-attention, kind="stable")[:MAX_EFFECT_COUNT].tolist():
            ablated = self._predict_sequence([*passages[:index], *passages[index + 1 :]])
            effects[index] = output.outcome.expected - ablated.outcome.expected
        results = tuple(
            SceneResult(
                script.scenes[index],
                attention=float(attention[index]),
                effect=effects.get(index),
                content={},
                passages=tuple(
                    replace(result, attention=weight)
                    for result, weight in zip(passages[index], weights[index].tolist(), strict=True)
                ),
                tally=SparseFeatures(features.sum(0)),
                heads=attention[index : index + 1],
            )
            for index, features in enumerate(np.split(output.features, boundaries))
        )
        return Assessment(
            **vars(output.outcome),
            script=script,
            reason="",
            rules=check_rules(script),
            scenes=results,
            embedding=tuple(output.embedding.tolist()),
            hints=hints,
            swearing_scores=(),
        )

    def predict_changes(
        self, assessment: Assessment, changes: Sequence[EncodedChange], hints: Hints
    ) -> list[Outcome]:
        outcomes = []
        for change in changes:
            passages = [result.passages for result in assessment.scenes]
            for index, scene in change.items():
                passages[index] = () if scene is None else scene.passages
            outcomes.append(self._predict_sequence(passages).outcome)
        return outcomes

    def _predict_sequence(self, scenes: Sequence[Sequence[PassageResult]]) -> _SequenceOutput:
        checkpoint = self.checkpoint
        features, attention = np.zeros((0, checkpoint.feature_width), np.float32), np.zeros(0)
        if rows := [result.features for passages in scenes for result in passages]:
            scene_of = np.repeat(np.arange(len(scenes), dtype=np.int64), [len(each) for each in scenes])
            output = checkpoint.run_level("scene", in_order=np.array(rows), scene_of=scene_of)
            features, attention = output["tally"], output["attention"]
        output = checkpoint.run_level("script", tally=features.sum(0, keepdims=True))
        outcome = Outcome.from_exceedance(output["beyond"][0], {})
        return _SequenceOutput(outcome, output["embedding"][0], features, attention.astype(float))
