"""Compares two drafts, and attributes the change in the expected rating to their scenes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mpaa_core.drafts.alignment import Pairing, align_scenes
from mpaa_core.drafts.incident_changes import IncidentChange, compare_incidents
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.channels import CONTENT_HEADS, ENCODED_CONTENTS, PROFANITY_HEADS
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import CONTENTS, RATINGS, Content, Rating
from mpaa_core.script import Scene, Script

FactorStatus = Literal["went", "remains", "new"]

MIN_VISIBLE_SHIFT = 0.005

_ROW_BUDGET = 2_048  # script-level predictions for the shifts, unless one order and its reverse need more
_MIN_DRIVER_ATTENTION = 0.15
_MIN_SCORE_CHANGE = 0.5


@dataclass(frozen=True, slots=True)
class Change:
    """`shift` is this scene's part of the change in the expected rating: −1 is a whole step milder.

    It is None if the checkpoint is not additive.
    """

    pairing: Pairing
    shift: float | None


@dataclass(frozen=True, slots=True)
class RatingFactor:
    """A content type that accounts for the higher of the two ratings, in either draft."""

    kind: Content
    status: FactorStatus


@dataclass(frozen=True)
class Comparison:
    """`changes` are the scenes that differ, the largest shift first. A scene with the same words is among
    them if its marks or its layout shift the rating. `shifts` has every scene whose `tally` differs."""

    old: Assessment
    new: Assessment
    scenes: tuple[Pairing, ...]
    changes: tuple[Change, ...]
    shifts: Mapping[Pairing, float]
    drivers: tuple[RatingFactor, ...]
    incidents: tuple[IncidentChange, ...]

    @property
    def higher_rating(self) -> Rating:
        return max(self.old.rating, self.new.rating, key=RATINGS.index)

    @property
    def total_shift(self) -> float:
        return self.new.expected - self.old.expected

    @property
    def other_shift(self) -> float:
        """The part of `total_shift` that is in no scene, as when only one draft is dialogue alone."""
        return self.total_shift - sum(self.shifts.values())

    def get_scene(self, pairing: Pairing) -> tuple[Script, Scene]:
        """The scene in the new draft, or in the old one if it was removed."""
        draft, index = (self.old, pairing.old) if pairing.new is None else (self.new, pairing.new)
        return draft.script, draft.script.scenes[index or 0]


def compare_drafts(rater: Rater, old: Assessment, new: Assessment) -> Comparison:
    scenes = align_scenes(old.script, new.script)
    if not rater.checkpoint.capabilities.is_additive:
        changes = [Change(pairing, None) for pairing in scenes if pairing.status != "same"]
        return Comparison(old, new, scenes, tuple(changes), {}, (), ())
    shifts = _compute_shifts(rater, old, new, [p for p in scenes if _has_different_features(old, new, p)])
    changes = [
        Change(pairing, shifts.get(pairing, 0.0))
        for pairing in scenes
        if pairing.status != "same" or abs(shifts.get(pairing, 0)) >= MIN_VISIBLE_SHIFT
    ]
    changes.sort(key=lambda change: -abs(change.shift or 0))
    drivers, incidents = _find_drivers(rater, old, new), compare_incidents(old, new, scenes)
    return Comparison(old, new, scenes, tuple(changes), shifts, tuple(drivers), tuple(incidents))


def _has_different_features(old: Assessment, new: Assessment, pairing: Pairing) -> bool:
    if pairing.old is None or pairing.new is None:
        return True
    return not np.array_equal(old.scenes[pairing.old].tally, new.scenes[pairing.new].tally)


def _compute_shifts(
    rater: Rater, old: Assessment, new: Assessment, changed: Sequence[Pairing]
) -> dict[Pairing, float]:
    """Sampled Shapley values: the changes are applied one by one in several orders, and each one's effects
    are averaged. In every order the effects sum to the whole change, so the averages do too."""
    if not changed:
        return {}

    def accumulate_totals(order: np.ndarray) -> Iterator[np.ndarray]:
        total = old.total_features.copy()
        yield total.copy()
        for pairing in map(changed.__getitem__, order):
            if pairing.old is not None:
                old.scenes[pairing.old].tally.add_to(total, -1)
            if pairing.new is not None:
                new.scenes[pairing.new].tally.add_to(total)
            yield total.copy()

    orders = _sample_orders(len(changed))
    totals = (total for order in orders for total in accumulate_totals(order))
    expected = rater.predict_exceedance(new, totals).sum(1).reshape(len(orders), -1)
    shifts = np.bincount(orders.ravel(), np.diff(expected).ravel()) / len(orders)
    return dict(zip(changed, shifts.tolist(), strict=True))


def _sample_orders(count: int) -> np.ndarray:
    """(orders, count): evenly spaced rotations of fixed random permutations, each with its reverse, so that
    every index occurs early and late equally often."""
    generator = np.random.default_rng(0)
    pair_count = int(np.clip(_ROW_BUDGET // (2 * count), 1, count**2))
    offsets = np.linspace(0, count, min(pair_count, count), endpoint=False, dtype=int)
    permutations = [generator.permutation(count) for _ in range(pair_count // len(offsets))]
    orders = np.array([np.roll(permutation, offset) for permutation in permutations for offset in offsets])
    return np.concatenate([orders, orders[:, ::-1]])


def _find_drivers(rater: Rater, old: Assessment, new: Assessment) -> Iterator[RatingFactor]:
    level = max(RATINGS.index(old.rating), RATINGS.index(new.rating))
    if level == 0:
        return
    milder = RATINGS[level - 1]

    def is_driver(draft: Assessment, kind: Content) -> bool:
        if draft.has_incidents:
            return RATINGS.index(draft.rating_by_content[kind]) >= level
        if kind == "language" and not draft.rules.allows(milder):
            return True
        if draft.rating == RATINGS[level] and _sum_attention(draft)[kind] >= _MIN_DRIVER_ATTENTION:
            return True
        return draft.content[kind] > rater.checkpoint.usual[milder][kind][1] + _MIN_SCORE_CHANGE

    # Without incidents, a type gains attention when another is cut, so its score must change as well.
    min_change = -np.inf if new.has_incidents else _MIN_SCORE_CHANGE
    for kind in CONTENTS:
        before, after = is_driver(old, kind), is_driver(new, kind)
        score_change = new.content[kind] - old.content[kind]
        if before and not after and -score_change >= min_change:
            yield RatingFactor(kind, "went")
        elif after and not before and score_change >= min_change:
            yield RatingFactor(kind, "new")
        elif before or after:
            yield RatingFactor(kind, "remains")


def _sum_attention(assessment: Assessment) -> dict[Content, float]:
    """Each content type's fraction of the script's attention. The rest is on its lexical features."""
    heads = np.sum([scene.heads for scene in assessment.scenes], 0)
    encoded = heads[CONTENT_HEADS].reshape(len(ENCODED_CONTENTS), -1).sum(1)
    return dict(zip(CONTENTS, [float(heads[PROFANITY_HEADS].sum()), *encoded.tolist()], strict=True))
