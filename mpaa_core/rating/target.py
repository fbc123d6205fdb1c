"""Checks whether a draft meets the writer's target rating."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.scale import RATINGS, Content, Rating, parse_rating

Status = Literal["met", "at risk", "missed"]

SAFE_PROBABILITY = 0.7

# The written rules require PG-13 for any drug use, or more than brief nudity. For a checkpoint without
# incidents, scene scores are the fallback: drinking scores about 4, marijuana 7 or 8, a kiss 2, nudity 7.
_PG_13_SCORES: Mapping[Content, tuple[float, str]] = {
    "drugs": (5.5, "drug use"),
    "sex": (6.5, "nudity or sex"),
}
_DRUG_ABUSE_SCORE = 8.4
_MAX_LISTED_SCENES = 5


@dataclass(frozen=True, slots=True)
class TargetCheck:
    """`probability` is that of `target` or a lower rating.

    `objections` are sentences on the written rules that require a higher rating, and `cautions` on those
    that only point to one. The incidents are those above `target`, by tier.
    """

    target: Rating
    status: Status
    probability: float
    objections: tuple[str, ...]
    cautions: tuple[str, ...]
    likely_incidents: tuple[Incident, ...]
    possible_incidents: tuple[Incident, ...]
    incident_reasons: tuple[str, ...]  # a sentence for each tier that has incidents, the likely one first

    @property
    def reasons(self) -> tuple[str, ...]:
        """Sentences for the writer that explain `status`."""
        probability_text = f"The chance of {self.target} or milder is {self.probability:.0%}."
        if self.probability < SAFE_PROBABILITY:
            probability_text += f" A safe draft has {SAFE_PROBABILITY:.0%} or more."
        return (probability_text, *self.objections, *self.incident_reasons, *self.cautions)


def check_target(assessment: Assessment, target: Rating) -> TargetCheck:
    """Met needs a safe probability, no objection, and no likely incident above `target`. Missed means that
    the most probable rating is above `target`. Anything else is at risk."""
    target = parse_rating(target)
    probability = assessment.chance_within(target)
    objections = tuple(_find_objections(assessment, target))
    likely, possible = (
        tuple(each for each in assessment.incidents if each.get_certainty_above(target) == tier)
        for tier in ("likely", "possible")
    )
    status: Status = "at risk"
    if probability >= SAFE_PROBABILITY and not objections and not likely:
        status = "met"
    elif probability < SAFE_PROBABILITY and RATINGS.index(assessment.rating) > RATINGS.index(target):
        status = "missed"
    incident_reasons = tuple(
        f"{len(incidents):,} {tier} incident{'s are' if len(incidents) > 1 else ' is'} above {target}, in "
        f"s{_format_scenes(assessment, (each.scene_index for each in incidents))[1:]}."
        for tier, incidents in (("likely", likely), ("possible", possible))
        if incidents
    )
    cautions = tuple(_find_cautions(assessment, target))
    return TargetCheck(target, status, probability, objections, cautions, likely, possible, incident_reasons)


def _find_objections(assessment: Assessment, target: Rating) -> Iterator[str]:
    if not assessment.rules.allows(target):
        yield assessment.rules.ruling
    yield from assessment.rules.get_doubts(target)
    if target in ("G", "PG"):
        for content, (min_score, description) in _PG_13_SCORES.items():
            if scenes := _describe_high_scores(assessment, content, min_score):
                yield f"{scenes} as {description}, for which the written rules ask for at least a PG-13."


def _find_cautions(assessment: Assessment, target: Rating) -> Iterator[str]:
    if target == "PG-13" and (scenes := _describe_high_scores(assessment, "drugs", _DRUG_ABUSE_SCORE)):
        yield f"{scenes} as drug abuse, which the written rules say points to an R."


def _describe_high_scores(assessment: Assessment, content: Content, min_score: float) -> str:
    """Such as "Scenes 3, 7 read". Empty if no scene reaches `min_score`, or if incidents replace scores."""
    indices = [i for i, result in enumerate(assessment.scenes) if result.content.get(content, 0) >= min_score]
    if assessment.has_incidents or not indices:
        return ""
    return f"{_format_scenes(assessment, indices)} read{'s' * (len(indices) == 1)}"


def _format_scenes(assessment: Assessment, indices: Iterable[int]) -> str:
    numbers = [assessment.scenes[index].scene.number for index in dict.fromkeys(indices)]
    overflow = f" and {len(numbers) - _MAX_LISTED_SCENES} more" * (len(numbers) > _MAX_LISTED_SCENES)
    return f"Scene{'s' * (len(numbers) > 1)} {', '.join(numbers[:_MAX_LISTED_SCENES])}{overflow}"
