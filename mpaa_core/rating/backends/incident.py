"""The backend for a checkpoint that tags sentences, lists incidents, and rates the script from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.backends.additive import AdditiveBackend
from mpaa_core.rating.backends.base import EncodedScene
from mpaa_core.rating.categories import CATEGORIES_BY_CONTENT, GROUP_COUNT, SEVERITIES, TAG_COUNT
from mpaa_core.rating.hints import Hints
from mpaa_core.rating.incidents import (
    IncidentMark,
    SceneTags,
    apply_marks,
    find_incidents,
    get_likely_severity,
)
from mpaa_core.rating.reason import describe_incident_reason
from mpaa_core.rating.scale import CONTENTS, RATINGS
from mpaa_core.rating.sentences import get_sentence_spans
from mpaa_core.script import Script


class IncidentBackend(AdditiveBackend):
    def assess_script(
        self, script: Script, scenes: Sequence[EncodedScene], hints: Hints, marks: Sequence[IncidentMark]
    ) -> Assessment:
        marks_by_scene = defaultdict(list)
        for mark in marks:
            marks_by_scene[mark.scene_index].append(mark)
        tags = [apply_marks(_collect_tags(scene), marks_by_scene[i]) for i, scene in enumerate(scenes)]
        pooled = (_pool_tags(scene_tags.exceedance) for scene_tags in tags)
        assessment, output = self._assess_pooled(script, scenes, pooled, hints)

        results = []
        for index, result in enumerate(assessment.scenes):
            found = find_incidents(index, result.scene, tags[index], self.checkpoint.possible_thresholds)
            severity = max((each.likely_severity for each in found), key=RATINGS.index, default=RATINGS[0])
            results.append(replace(result, incidents=found, severity=severity))
        by_content = dict(zip(CONTENTS, map(get_likely_severity, output["by_content"][0]), strict=True))
        by_content["language"] = max(by_content["language"], assessment.rules.floor, key=RATINGS.index)
        # An incident's probability can be spread over categories, so that none reaches its severity alone.
        for incident in (incident for result in results for incident in result.incidents):
            if incident.likely_severity == assessment.rating and incident.categories:
                for content in CONTENTS:
                    if incident.categories[0] in CATEGORIES_BY_CONTENT.get(content, ()):
                        by_content[content] = max(by_content[content], assessment.rating, key=RATINGS.index)
        assessment = replace(
            assessment, scenes=tuple(results), rating_by_content=by_content, marks=tuple(marks)
        )
        named = output["named"][0, :, RATINGS.index(assessment.rating) - 1].tolist()
        score_ranges = self.checkpoint.usual[assessment.rating]
        return replace(assessment, reason=describe_incident_reason(assessment, named, score_ranges))

    def _pool_passages(self, scene: EncodedScene) -> np.ndarray:
        return _pool_tags(_collect_tags(scene).exceedance)


def _collect_tags(scene: EncodedScene) -> SceneTags:
    rows = np.concatenate([np.zeros((0, TAG_COUNT + 1), np.float32), *(r.tags for r in scene.passages)])
    return SceneTags(
        spans=get_sentence_spans(scene.scene, [result.passage for result in scene.passages]),
        exceedance=rows[:, :TAG_COUNT].reshape(-1, GROUP_COUNT, len(SEVERITIES)),
        on_screen=rows[:, TAG_COUNT],
        mark_index=np.full(len(rows), -1),
    )


def _pool_tags(exceedance: np.ndarray) -> np.ndarray:
    """(TAG_COUNT,): a scene has each tag with the highest probability that any of its sentences has."""
    return exceedance.max(0, initial=0).ravel()
