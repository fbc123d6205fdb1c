"""Measures incidents: against labelled screenplays, with profanity removed, and on written scenes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from mpaa_core.rating.assessment import Assessment, SceneResult
from mpaa_core.rating.categories import ANY_CATEGORY, CATEGORIES, GROUP_COUNT, SEVERITIES, TAG_COUNT
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import RATINGS
from mpaa_core.rating.target import check_target
from mpaa_core.reading import read_text
from mpaa_core.training.data.corpus import TextLabels
from mpaa_core.training.data.sentence_labels import UNLABELLED, label_scenes

Metrics = dict[str, Any]

# The corpus's definition of the "profanity removed" benchmark.
_STRONG_PROFANITY = re.compile(r"(?i)\b\w*(fuck|shit|cunt|cocksuck|nigg[ae])[\w']*")
_R = RATINGS.index("R")


class SceneComparison(NamedTuple):
    severities: np.ndarray  # (GROUP_COUNT,): the labelled severity index of each category
    tags: np.ndarray  # (GROUP_COUNT, severities): the predicted probabilities
    likely_severity: int
    possible_severity: int  # the highest of either tier


def compare_scenes(text: str, assessment: Assessment, labels: TextLabels) -> Iterator[SceneComparison]:
    """One comparison for each scene that has labels."""
    labelled_scenes = label_scenes(text, assessment.script.scenes, labels.spans, labels.incidents)
    for result, labelled in zip(assessment.scenes, labelled_scenes, strict=True):
        severities = np.max(list(labelled.labels.values()), 0)[:GROUP_COUNT]
        if severities[ANY_CATEGORY] != UNLABELLED and result.passages:
            tags = np.concatenate([passage.tags for passage in result.passages]).max(0)[:TAG_COUNT]
            likely = RATINGS.index(result.severity or "G")
            yield SceneComparison(
                severities, tags.reshape(GROUP_COUNT, -1), likely, _get_top_severity(result)
            )


def measure_incidents(scripts: Sequence[Sequence[SceneComparison]]) -> Metrics:
    severities, tags, likely, possible = map(
        np.array, zip(*(s for each in scripts for s in each), strict=True)
    )
    truth = severities[:, ANY_CATEGORY]

    def measure_tier(is_flagged: np.ndarray) -> Metrics:
        return {
            "recall": _get_fraction(is_flagged[truth == _R]),
            "precision": _get_fraction(truth[is_flagged] == _R),
            "flagged_with_nothing_above_pg": _get_fraction(truth[is_flagged] <= RATINGS.index("PG")),
            "flagged_per_script": float(is_flagged.sum() / len(scripts)),
        }

    def measure_group(group: int) -> dict[str, float]:
        return {
            name: float(average_precision_score(severities[:, group] > index, tags[:, group, index]))
            for index, name in enumerate(SEVERITIES)
            if (severities[:, group] > index).any()
        }

    return {
        "scripts": len(scripts),
        "scenes": len(truth),
        "r_scenes": int((truth == _R).sum()),
        "likely": measure_tier(likely == _R),
        "both_tiers": measure_tier(possible == _R),
        "average_precision": measure_group(ANY_CATEGORY),
        "average_precision_by_category": {name: measure_group(i) for i, name in enumerate(CATEGORIES)},
    }


def rate_without_profanity(rater: Rater, text: str) -> tuple[bool, float]:
    """Whether the text is rated R with its strong profanity deleted, and the probability of R."""
    assessment = rater.rate(read_text(_STRONG_PROFANITY.sub("", text)))
    return assessment.rating == "R", assessment.probabilities["R"]


def measure_profanity_removed(
    is_non_language_r: Sequence[float], results: Sequence[tuple[bool, float]]
) -> Metrics:
    truth = np.array(is_non_language_r) > 0
    is_r, probability = map(np.array, zip(*results, strict=True))
    return {
        "r_films": int(truth.sum()),
        "milder_films": int((~truth).sum()),
        "r_films_called_r": _get_fraction(is_r[truth]),
        "milder_films_called_r": _get_fraction(is_r[~truth]),
        "auc": float(roc_auc_score(truth, probability)) if len(set(truth)) > 1 else None,
    }


def measure_written_scenes(rater: Rater, path: Path, base_texts: Sequence[str]) -> Metrics:
    """`path` lists scenes, each with `text`, `severity` and `style`. Each is rated alone. The R and benign
    ones are also inserted into the middle of each of `base_texts`, which are mild features."""
    scenes = pd.DataFrame(json.loads(path.read_bytes()))
    alone = [rater.rate(read_text(text)) for text in scenes.text]
    truth = scenes.severity.map(RATINGS.index)
    distance = (truth - [max(RATINGS.index(s.severity or "G") for s in each.scenes) for each in alone]).abs()
    metrics: Metrics = {
        "scenes": len(scenes),
        "right_severity": int((distance == 0).sum()),
        "two_or_more_steps_off": int((distance >= 2).sum()),
        "right_rating": int((scenes.severity == [each.rating for each in alone]).sum()),
        "right_severity_by_style": (distance == 0).groupby(scenes["style"]).mean().to_dict(),
    }
    likely, listed, unchanged = [], [], []
    for text in base_texts:
        before = rater.rate(read_text(text))
        base_scenes, middle = before.script.scenes, len(before.script.scenes) // 2
        for index in np.flatnonzero((truth == _R) | (scenes["style"] == "benign")):
            inserted = alone[index].script.scenes
            after = rater.rate(
                replace(before.script, scenes=base_scenes[:middle] + inserted + base_scenes[middle:])
            )
            results = after.scenes[middle : middle + len(inserted)]
            if truth[index] == _R:
                likely.append(any(result.severity == "R" for result in results))
                listed.append(max(map(_get_top_severity, results)) == _R)
            else:
                verdicts = {_summarize_target_checks(each) for each in (before, after)}
                unchanged.append(len(verdicts) == 1)
    return metrics | {
        "inserted": {
            "features": len(base_texts),
            "r_scene_is_likely_r": _get_fraction(np.array(likely)),
            "r_scene_is_listed_at_r": _get_fraction(np.array(listed)),
            "benign_scene_changes_nothing": _get_fraction(np.array(unchanged)),
        }
    }


def _summarize_target_checks(assessment: Assessment) -> tuple[object, ...]:
    """The rating, and the status and likely incident count against each of PG and PG-13."""
    checks = check_target(assessment, "PG"), check_target(assessment, "PG-13")
    return assessment.rating, *((check.status, len(check.likely_incidents)) for check in checks)


def _get_top_severity(result: SceneResult) -> int:
    return max((RATINGS.index(incident.severity) for incident in result.incidents), default=0)


def _get_fraction(flags: np.ndarray) -> float | None:
    return float(flags.mean()) if len(flags) else None
