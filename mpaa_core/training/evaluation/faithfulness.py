"""Ablation tests of whether the scenes and words that an explanation ranks highest determine the rating."""

from collections.abc import Iterator

import numpy as np

from mpaa_core.explain.attribution import attribute_scene
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.rater import Rater
from mpaa_core.training.evaluation.perturbations import delete_spans

# The ranking, the condition (such as "top removed"), and the decrease in the expected rating.
AblationResult = tuple[str, str, float]

_RANDOM_ORDER_COUNT = 10


def ablate_scenes(rater: Rater, assessment: Assessment) -> Iterator[AblationResult]:
    """Remove, or keep only, the top 10% or a random 10% of the scenes, ranked by attention and by effect."""
    scenes = assessment.scenes
    subset_size = max(1, round(len(scenes) / 10))
    rng = np.random.default_rng(len(scenes))
    random_orders = [rng.permutation(len(scenes)) for _ in range(_RANDOM_ORDER_COUNT)]
    for ranking, scores in (
        ("attention", [scene.attention for scene in scenes]),
        ("effect", [scene.effect or 0.0 for scene in scenes]),
    ):
        for selection, orders in (("top", [np.argsort(scores)[::-1]]), ("random", random_orders)):
            for operation, deleted in (("removed", slice(subset_size)), ("kept", slice(subset_size, None))):
                outcomes = rater.what_if(
                    assessment, [dict.fromkeys(order[deleted].tolist()) for order in orders]
                )
                decrease = assessment.expected - float(np.mean([outcome.expected for outcome in outcomes]))
                yield f"scenes by {ranking}", f"{selection} {operation}", decrease


def ablate_words(rater: Rater, assessment: Assessment) -> Iterator[AblationResult]:
    """Ablate words by attention. Every passage changes, so this encodes the whole script four times."""
    words = [
        (word.attention, (index, word.element, word.start, word.end))
        for index in range(len(assessment.scenes))
        for word in attribute_scene(assessment, index).words
    ]
    ranked = [span for _, span in sorted(words, reverse=True)]
    shuffled = [ranked[index] for index in np.random.default_rng(len(words)).permutation(len(words))]
    subset_size = len(words) // 10
    for selection, spans in (("top", ranked), ("random", shuffled)):
        for operation, deleted in (("removed", spans[:subset_size]), ("kept", spans[subset_size:])):
            ablated = rater.rate(delete_spans(assessment.script, deleted))
            yield "words by attention", f"{selection} {operation}", assessment.expected - ablated.expected
