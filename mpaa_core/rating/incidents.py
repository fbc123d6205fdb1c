"""Merges a scene's tagged sentences into incidents, each with a severity and a certainty tier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from mpaa_core.rating.categories import ANY_CATEGORY, CATEGORIES, SEVERITIES, Category
from mpaa_core.rating.scale import RATINGS, Rating, compute_rating_probabilities
from mpaa_core.script import HEADING, Scene

Certainty = Literal["likely", "possible"]
Position = tuple[int, int]  # an index into `Scene.elements` (or HEADING), and an offset into its text

# A sentence joins an adjacent incident, or a category is listed, at this fraction of the peak probability.
_PEAK_FRACTION = 0.5
_MAX_GAP = 2  # untagged sentences between two parts of one incident


def get_element_text(scene: Scene, element: int) -> str:
    """`element` indexes `scene.elements`, or is HEADING."""
    return scene.heading or "" if element == HEADING else scene.elements[element].text


class TextSpan(NamedTuple):
    """A half-open character range of one element's text. `element` may be HEADING."""

    element: int
    start: int
    end: int

    def get_text(self, scene: Scene) -> str:
        return get_element_text(scene, self.element)[self.start : self.end]


@dataclass(frozen=True, slots=True)
class TaggedSentence:
    """`exceedance` holds the probabilities that the sentence is in an incident above G, PG and PG-13."""

    span: TextSpan
    exceedance: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Incident:
    """One event that affects the rating, within one scene.

    `likely_severity` is its most probable severity, and is G if it is most probably no incident.
    `severity` is the highest severity that is likely or possible, and `categories` are strongest first.
    `exceedance` holds the probabilities of a severity above G, PG and PG-13.
    """

    scene_index: int
    page: int
    severity: Rating
    likely_severity: Rating
    categories: tuple[Category, ...]
    on_screen: bool
    text: str
    exceedance: tuple[float, ...] = field(repr=False)
    sentences: tuple[TaggedSentence, ...] = field(repr=False)
    is_marked: bool = False  # an IncidentMark set its severity

    @property
    def probability(self) -> float:
        """The probability of `severity` or higher."""
        return self.exceedance[SEVERITIES.index(self.severity)]

    @property
    def certainty(self) -> Certainty:
        """The tier of `severity`."""
        return "likely" if self.likely_severity == self.severity else "possible"

    @property
    def start(self) -> Position:
        return self.sentences[0].span.element, self.sentences[0].span.start

    @property
    def end(self) -> Position:
        return self.sentences[-1].span.element, self.sentences[-1].span.end

    def get_certainty_above(self, target: Rating) -> Certainty | None:
        """The tier at which the incident exceeds `target`, or None if it is within `target`."""
        if RATINGS.index(self.likely_severity) > RATINGS.index(target):
            return "likely"
        return "possible" if RATINGS.index(self.severity) > RATINGS.index(target) else None

    def get_probability_above(self, target: Rating) -> float:
        return (*self.exceedance, 0.0)[RATINGS.index(target)]


@dataclass(frozen=True, slots=True)
class IncidentMark:
    """The writer's override for the sentences that overlap `start` to `end`. Severity G means no incident."""

    scene_index: int
    start: Position
    end: Position
    severity: Rating
    categories: tuple[Category, ...] = ()
    on_screen: bool = True


class SceneTags(NamedTuple):
    """The encoder's output for each sentence of a scene, in reading order."""

    spans: Sequence[TextSpan]
    exceedance: np.ndarray  # (sentences, GROUP_COUNT, len(SEVERITIES))
    on_screen: np.ndarray  # (sentences,): the probability that an incident there is on screen
    mark_index: np.ndarray  # (sentences,): the IncidentMark that overrides the sentence, or -1


def apply_marks(tags: SceneTags, marks: Sequence[IncidentMark]) -> SceneTags:
    """Override the tags of the marked sentences. A later mark overrides an earlier one."""
    tags = SceneTags(tags.spans, tags.exceedance.copy(), tags.on_screen.copy(), tags.mark_index.copy())
    for mark_index, mark in enumerate(marks):
        rows = [
            row
            for row, span in enumerate(tags.spans)
            if (span.element, span.start) < mark.end and (span.element, span.end) > mark.start
        ]
        tags.exceedance[rows] = 0
        for group in (*map(CATEGORIES.index, mark.categories), ANY_CATEGORY):
            tags.exceedance[rows, group, : RATINGS.index(mark.severity)] = 1
        tags.on_screen[rows], tags.mark_index[rows] = mark.on_screen, mark_index
    return tags


def find_incidents(
    scene_index: int, scene: Scene, tags: SceneTags, possible_thresholds: Sequence[float]
) -> tuple[Incident, ...]:
    """The scene's incidents in reading order. They never overlap.

    `possible_thresholds` holds the minimum probability of the possible tier for each of SEVERITIES.
    """
    runs = sorted(_find_runs(tags, possible_thresholds))
    return tuple(
        _create_incident(scene_index, scene, tags, slice(start, end), level) for start, end, level in runs
    )


def get_likely_severity(exceedance: np.ndarray) -> Rating:
    """The mode of the distribution whose probabilities above G, PG and PG-13 are `exceedance`."""
    return RATINGS[compute_rating_probabilities(exceedance).argmax()]


def _find_runs(tags: SceneTags, thresholds: Sequence[float]) -> Iterator[tuple[int, int, int]]:
    """Yield (start, end, severity index) for each run of sentences, grown outward from its peak.

    Higher severities go first, so an R moment inside a long PG-13 fight is an incident of its own.
    """
    is_free = np.ones(len(tags.spans), bool)
    for level in reversed(range(len(SEVERITIES))):
        probability = tags.exceedance[:, ANY_CATEGORY, level]
        seeds = np.flatnonzero(probability >= thresholds[level])
        for peak in seeds[np.argsort(-probability[seeds], kind="stable")].tolist():
            if not is_free[peak]:
                continue
            min_probability = min(_PEAK_FRACTION * probability[peak], thresholds[level])
            bounds = []
            for step in (-1, 1):
                edge, row = peak, peak + step
                while 0 <= row < len(is_free) and abs(row - edge) <= _MAX_GAP + 1:
                    if not is_free[row] or tags.mark_index[row] != tags.mark_index[peak]:
                        break
                    edge = row if probability[row] >= min_probability else edge
                    row += step
                bounds.append(edge)
            is_free[bounds[0] : bounds[1] + 1] = False
            yield bounds[0], bounds[1] + 1, level


def _create_incident(scene_index: int, scene: Scene, tags: SceneTags, rows: slice, level: int) -> Incident:
    spans, exceedance = tags.spans[rows], tags.exceedance[rows]
    peak = exceedance.max(0)
    likely_severity = get_likely_severity(peak[ANY_CATEGORY])
    by_category = peak[:ANY_CATEGORY, level]
    ranking = np.argsort(-by_category, kind="stable")[: np.count_nonzero(by_category)]
    weights = exceedance[:, ANY_CATEGORY, level] ** 2
    # The sentences of one element tile it, so their text is one slice of the element's.
    paragraphs = (list(group) for _, group in groupby(spans, key=lambda span: span.element))
    first_element = spans[0].element
    return Incident(
        scene_index=scene_index,
        page=scene.page if first_element == HEADING else scene.elements[first_element].page,
        severity=max(SEVERITIES[level], likely_severity, key=RATINGS.index),
        likely_severity=likely_severity,
        categories=tuple(
            CATEGORIES[index] for index in ranking if by_category[index] >= _PEAK_FRACTION * by_category.max()
        ),
        on_screen=bool(np.average(tags.on_screen[rows], weights=weights) >= 0.5),
        text=" ".join(group[0]._replace(end=group[-1].end).get_text(scene) for group in paragraphs),
        exceedance=tuple(peak[ANY_CATEGORY].tolist()),
        sentences=tuple(
            TaggedSentence(span, tuple(row))
            for span, row in zip(spans, exceedance[:, ANY_CATEGORY].tolist(), strict=True)
        ),
        is_marked=bool(tags.mark_index[rows.start] >= 0),
    )
