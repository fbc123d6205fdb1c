"""A set of proposals with the rating that results from the ticked ones, and what is left above the target."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from mpaa_core.drafts.cuts import Cut
from mpaa_core.drafts.diff import iterate_scene_texts
from mpaa_core.drafts.planning.cut_rating import CutDraft, CutRater
from mpaa_core.drafts.planning.planner import propose_cuts
from mpaa_core.drafts.planning.proposals import CutIndex, Proposal, list_ticked_cuts
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import Incident, IncidentMark
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import RATINGS, Rating, parse_rating
from mpaa_core.rating.target import SAFE_PROBABILITY, check_target

PlanStatus = Literal["reached", "conditional", "close call", "not reached"]

PROFANITY_ONLY = "This checkpoint finds no incidents, so only profanity is cut."


@dataclass(frozen=True)
class Plan:
    """`cuts` are those of the ticked `proposals`, and `after` is a fresh rating with them applied.

    `after_language` is the rating with the profanity cuts alone. `remaining_incidents` are those of `after`
    that are above `target`. Every position refers to `before.script`.
    """

    target: Rating
    before: Assessment
    proposals: tuple[Proposal, ...]
    cuts: tuple[Cut, ...]
    after: Assessment
    after_language: Assessment
    remaining_incidents: tuple[Incident, ...]
    status: PlanStatus
    obstacles: tuple[str, ...]

    @property
    def reached(self) -> bool:
        return self.status == "reached"

    @property
    def ticked_count(self) -> int:
        return sum(proposal.is_ticked and bool(proposal.cuts) for proposal in self.proposals)

    @property
    def unfilled_count(self) -> int:
        """The number of ticked words that need a replacement and have none."""
        return sum(proposal.is_ticked and proposal.needs_word for proposal in self.proposals)

    @property
    def headline(self) -> str:
        if self.status == "conditional":
            return f"{self.target}, if these are as mild as you intend"
        if self.status == "close call":
            return f"A close call, with nothing above {self.target} to cut"
        if not self.cuts:
            return f"This draft {'meets' if self.reached else 'does not meet'} {self.target}"
        is_plural = self.ticked_count > 1
        verb = ("reaches", "reach") if self.reached else ("does not reach", "do not reach")
        return f"{self.ticked_count:,} cut{'s' * is_plural} {verb[is_plural]} {self.target}"

    @property
    def language_summary(self) -> str:
        """A sentence on what remains once language alone is fixed. Empty if no profanity is cut."""
        if not any(proposal.is_ticked and not proposal.incident for proposal in self.proposals):
            return ""
        check = check_target(self.after_language, self.target)
        summary = f"With language alone fixed, {self.target} is {check.status}"
        if not self.before.has_incidents:
            return f"{summary}."
        likely_count, possible_count = len(check.likely_incidents), len(check.possible_incidents)
        if not likely_count + possible_count:
            return f"{summary}, and no incident is above it."
        return f"{summary}. Incidents above it: {likely_count:,} likely and {possible_count:,} possible."

    @cached_property
    def words_cut(self) -> int:
        return sum(len(cut.get_text(self.before.script).split()) for cut in self.cuts)

    @property
    def share_cut(self) -> float:
        texts = (text for scene in self.before.script.scenes for _, text in iterate_scene_texts(scene))
        return self.words_cut / sum(text.count(" ") + 1 for text in texts)

    def list_cut_proposals(self) -> list[tuple[Cut, Proposal]]:
        """Each of `cuts`, with the proposal that it comes from."""
        sources = {cut: p for p in reversed(self.proposals) if p.is_ticked for cut in p.cuts}
        return [(cut, sources[cut]) for cut in self.cuts]


def find_cuts(rater: Rater, assessment: Assessment, target: Rating, locks: Iterable[Cut] = ()) -> Plan:
    """The default plan. No remedy overlaps one of `locks`."""
    target, cut_rater = parse_rating(target), CutRater(rater, assessment)
    return create_plan(cut_rater, target, propose_cuts(cut_rater, target, CutIndex(locks)))


def create_plan(cut_rater: CutRater, target: Rating, proposals: Sequence[Proposal]) -> Plan:
    draft = cut_rater.rate_cuts(proposals)
    status = _get_status(cut_rater.rater, draft, target)
    obstacles = [] if status == "reached" else [*_list_obstacles(draft.assessment, target)]
    if list_ticked_cuts(proposals) and not draft.cuts:
        obstacles.append("The ticked cuts would leave nothing of the script, so they are not applied.")
    return Plan(
        target=target,
        before=cut_rater.assessment,
        proposals=tuple(sorted(proposals, key=lambda proposal: proposal.location)),
        cuts=draft.cuts,
        after=draft.assessment,
        after_language=cut_rater.rate_cuts(p for p in proposals if not p.incident).assessment,
        remaining_incidents=tuple(draft.list_incidents(target)),
        status=status,
        obstacles=tuple(obstacles),
    )


def _get_status(rater: Rater, draft: CutDraft, target: Rating) -> PlanStatus:
    after, check = draft.assessment, check_target(draft.assessment, target)
    if check.status == "met":
        return "reached" if _count_expected(check.possible_incidents, target) < 1 else "conditional"
    if check.objections:
        return "not reached"
    if remaining := (*check.likely_incidents, *check.possible_incidents):
        # The condition is tested: the draft is rated with each remaining incident marked at the target.
        marks = (IncidentMark(i.scene_index, i.start, i.end, target, i.categories) for i in remaining)
        mild = rater.rate(after.script, after.hints, marks=(*after.marks, *marks))
        return "not reached" if check_target(mild, target).status == "missed" else "conditional"
    is_close_call = check.status == "at risk" and after.has_incidents and not draft.cuts
    return "close call" if is_close_call else "not reached"


def _count_expected(incidents: Iterable[Incident], target: Rating) -> float:
    """The expected number of `incidents` that are above `target`."""
    return sum(incident.get_probability_above(target) for incident in incidents)


def _list_obstacles(after: Assessment, target: Rating) -> Iterator[str]:
    check = check_target(after, target)
    yield from check.objections
    yield from check.incident_reasons
    if (expected_count := _count_expected(check.possible_incidents, target)) >= 1:
        yield f"About {expected_count:.0f} of the possible ones can be expected to be above {target}."
    if check.probability < SAFE_PROBABILITY:
        yield check.reasons[0]
        contents = [
            "frightening material" if content == "frightening" else content
            for content, rating in after.rating_by_content.items()
            if RATINGS.index(rating) > RATINGS.index(target)
        ]
        if contents:
            yield f"Taken as a whole, these point above {target}: {', '.join(contents)}."
