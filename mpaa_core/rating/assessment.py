"""The results of rating a script."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mpaa_core.rating.hints import Hints
from mpaa_core.rating.incidents import Incident, IncidentMark
from mpaa_core.rating.passages import Passage
from mpaa_core.rating.rules import RuleCheck
from mpaa_core.rating.scale import RATINGS, Content, Rating, compute_rating_probabilities, parse_rating
from mpaa_core.script import Scene, Script


class SparseFeatures:
    """A scene's feature vector, which is mostly zero term counts.

    `np.asarray` and indexing expand it to float64, in which a total minus one scene is as precise as the sum
    of the others.
    """

    __slots__ = ("_indices", "_values", "_width")

    def __init__(self, dense: np.ndarray) -> None:
        self._width, self._indices = len(dense), np.flatnonzero(dense).astype(np.int32)
        self._values = dense[self._indices]

    def __len__(self) -> int:
        return self._width

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        dense = np.zeros(self._width, dtype)
        self.add_to(dense)
        return dense

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def add_to(self, total: np.ndarray, weight: float = 1) -> None:
        total[self._indices] += weight * self._values


@dataclass(frozen=True, eq=False)
class PassageResult:
    """The encoder's output for one passage.

    `features` (width,) is the ONNX output `tally`. `word_attention` (tokens, channels) is the attention over
    the tokens. `attention` is the passage's fraction of the script's attention, from a sequential checkpoint.
    `tags` (sentences, TAG_COUNT + 1) holds each sentence's tag probabilities and its on-screen probability,
    from a checkpoint with incidents.
    """

    passage: Passage
    features: np.ndarray
    word_attention: np.ndarray
    tags: np.ndarray
    attention: float = 0.0


@dataclass(frozen=True)
class SceneResult:
    """One scene's contribution to the rating.

    `attention` sums to 1 over a script. `effect` is the drop in the expected rating when the scene is
    omitted, or None if it was not measured. `content` scores the scene alone from 0 to 10 for each content
    type. `severity` is the highest likely severity of its `incidents`, or None from a checkpoint without
    incidents.
    """

    scene: Scene
    attention: float
    effect: float | None
    content: Mapping[Content, float]
    passages: tuple[PassageResult, ...] = field(repr=False, compare=False)
    tally: SparseFeatures = field(repr=False, compare=False)  # the scene's feature vector
    heads: np.ndarray = field(repr=False, compare=False)  # `attention`, split by head
    incidents: tuple[Incident, ...] = field(default=(), repr=False)
    severity: Rating | None = None


@dataclass(frozen=True)
class Outcome:
    """The most probable rating, each rating's probability, and any content scores, from 0 to 10."""

    rating: Rating
    probabilities: Mapping[Rating, float]
    content: Mapping[Content, float]

    @staticmethod
    def from_exceedance(exceedance: np.ndarray, content: Mapping[Content, float]) -> "Outcome":
        """`exceedance` holds the probabilities of a rating above G, PG and PG-13."""
        probabilities = compute_rating_probabilities(exceedance)
        by_rating = dict(zip(RATINGS, probabilities.tolist(), strict=True))
        return Outcome(RATINGS[probabilities.argmax()], by_rating, content)

    @property
    def expected(self) -> float:
        """The mean rating, with G as 0 and R as 3."""
        return sum(index * self.probabilities[rating] for index, rating in enumerate(RATINGS))

    def chance_within(self, target: Rating) -> float:
        """The probability of `target` or a lower rating."""
        return sum(self.probabilities[r] for r in RATINGS[: RATINGS.index(parse_rating(target)) + 1])


@dataclass(frozen=True)
class Assessment(Outcome):
    """A script's rating if shot as written. `scenes` is parallel to `script.scenes`.

    `rating_by_content` is the rating that each content type alone points to. It is empty from a checkpoint
    without incidents.
    """

    script: Script = field(repr=False)
    reason: str
    rules: RuleCheck = field(repr=False)
    scenes: tuple[SceneResult, ...] = field(repr=False)
    embedding: tuple[float, ...] = field(repr=False)
    hints: Hints
    swearing_scores: tuple[float, ...] = field(repr=False)  # 0 to 10, for one word of each of COUNT_FEATURES
    rating_by_content: Mapping[Content, Rating] = field(default_factory=dict)
    marks: tuple[IncidentMark, ...] = field(default=(), repr=False)

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.script.warnings

    @property
    def has_incidents(self) -> bool:
        """Whether the checkpoint detects incidents. If not, `incidents` is always empty."""
        return bool(self.rating_by_content)

    @cached_property
    def incidents(self) -> tuple[Incident, ...]:
        """Every likely and possible incident, in script order."""
        return tuple(incident for scene in self.scenes for incident in scene.incidents)

    @cached_property
    def total_features(self) -> np.ndarray:
        """The sum of the scenes' feature vectors. Copy it before changing it."""
        total = np.zeros(len(self.scenes[0].tally))
        for scene in self.scenes:
            scene.tally.add_to(total)
        return total
