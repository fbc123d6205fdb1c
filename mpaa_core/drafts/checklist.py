"""The writer's decisions on one draft: marks, comments, ticks, remedies, typed words and locks."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, NamedTuple

from mpaa_core.drafts.anchors import Anchor, Location, create_anchor, resolve_anchor
from mpaa_core.drafts.cuts import Cut
from mpaa_core.drafts.marks import AnchoredMark, resolve_marks
from mpaa_core.drafts.plan import Plan, create_plan, find_cuts
from mpaa_core.drafts.planning.cut_rating import CutRater
from mpaa_core.drafts.planning.proposals import CutIndex, Priority, Proposal, RemedyKind
from mpaa_core.drafts.revision import Revision, normalize_input
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import IncidentMark, TextSpan
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import Rating

Lock = tuple[Anchor, ...]  # a word, or the sentences of an incident


class Choice(NamedTuple):
    """The fields of a Proposal that the writer sets, and the anchor of its `location`."""

    anchor: Anchor
    is_incident: bool
    tick: bool | None
    remedy_kind: RemedyKind | None
    replacement: str


class Comment(NamedTuple):
    """The writer's `text` on the incident, or else the profane word, that overlaps `anchor`."""

    anchor: Anchor
    is_incident: bool
    text: str


@dataclass
class Checklist:
    """Every decision is anchored, so it applies whenever its words are in `revision.script`. One whose words
    are deleted is retained, since Undo can restore them. `pages` holds each list's page number."""

    revision: Revision
    marks: tuple[AnchoredMark, ...] = ()
    choices: tuple[Choice, ...] = ()
    locks: tuple[Lock, ...] = ()
    pages: Mapping[Priority, int] = field(default_factory=dict)
    comments: tuple[Comment, ...] = ()
    memo_comment: str = ""  # on the whole draft
    _default_plan: tuple[object, Plan] | None = field(default=None, init=False, repr=False, compare=False)
    _chosen_plan: tuple[object, Plan] | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def incident_marks(self) -> tuple[IncidentMark, ...]:
        return resolve_marks(self.revision, self.marks)

    def add_mark(self, mark: AnchoredMark) -> None:
        self.marks += (mark,)

    def remove_mark(self, mark: AnchoredMark) -> None:
        self.marks = tuple(other for other in self.marks if other != mark)

    def set_comment(self, scene_index: int, spans: Sequence[TextSpan], is_incident: bool, text: str) -> None:
        """Replace the comments that overlap `spans`. A blank `text` removes them."""
        replaced = self._find_comments(scene_index, spans, is_incident)
        self.comments = tuple(other for other in self.comments if other not in replaced)
        if text := normalize_input(text):
            anchor = create_anchor(self.revision, scene_index, max(spans, key=lambda s: s.end - s.start))
            self.comments += (Comment(anchor, is_incident, text),)

    def get_comment(self, scene_index: int, spans: Sequence[TextSpan], is_incident: bool) -> str:
        return " ".join(comment.text for comment in self._find_comments(scene_index, spans, is_incident))

    def resolve_comments(self) -> list[tuple[Location, Comment]]:
        """The comments whose words are in `revision.script`."""
        locations = ((resolve_anchor(self.revision, comment.anchor), comment) for comment in self.comments)
        return [(location, comment) for location, comment in locations if location]

    def get_plan(self, rater: Rater, assessment: Assessment, target: Rating) -> Plan:
        """The plan with the writer's choices. `assessment` is of `revision.script`."""
        key = rater.checkpoint, target, assessment.hints, assessment.marks, self.locks
        if self._default_plan is None or self._default_plan[0] != key:
            locks = [cut for lock in self.locks for cut in self.resolve_lock(lock)]
            self._default_plan = key, find_cuts(rater, assessment, target, locks)
        default = self._default_plan[1]
        proposals = self._apply_choices(default.proposals)
        if proposals == default.proposals:
            return default
        if self._chosen_plan is None or self._chosen_plan[0] != (key, proposals):
            self._chosen_plan = (key, proposals), create_plan(CutRater(rater, assessment), target, proposals)
        return self._chosen_plan[1]

    def set_tick(self, proposal: Proposal, tick: bool) -> None:
        self._update_choice(proposal, tick=tick)

    def set_remedy(self, proposal: Proposal, remedy_kind: RemedyKind) -> None:
        self._update_choice(proposal, remedy_kind=remedy_kind, tick=True)

    def set_replacement(self, proposal: Proposal, replacement: str) -> None:
        """Typing a word also ticks the proposal."""
        replacement = normalize_input(replacement)
        self._update_choice(proposal, replacement=replacement, **({"tick": True} if replacement else {}))

    def set_page(self, priority: Priority, page: int) -> None:
        self.pages = {**self.pages, priority: page}

    def add_lock(self, proposal: Proposal) -> None:
        lock = tuple(create_anchor(self.revision, cut.scene, cut.span) for cut in proposal.extent)
        self.locks += (lock,) * (lock not in self.locks)

    def remove_lock(self, lock: Lock) -> None:
        self.locks = tuple(other for other in self.locks if other != lock)

    def resolve_lock(self, lock: Lock) -> list[Cut]:
        """The locked ranges that are in `revision.script`."""
        return [cut for cut in map(self._resolve_anchor, lock) if cut]

    def with_revision(self, revision: Revision) -> "Checklist":
        """The same decisions on another revision of the same upload."""
        return replace(self, revision=revision)

    def to_record(self) -> dict[str, Any]:
        """The decisions as data that JSON can hold. It contains script text."""
        marks = [astuple(mark) for mark in self.marks]
        record = {"marks": marks, "choices": self.choices, "locks": self.locks, "pages": dict(self.pages)}
        return record | {"comments": self.comments, "memo_comment": self.memo_comment}

    @classmethod
    def from_record(cls, revision: Revision, record: Mapping[str, Any]) -> "Checklist":
        marks = tuple(
            AnchoredMark(kind, tuple(map(Anchor._make, anchors)), severity, tuple(categories), on_screen)
            for kind, anchors, severity, categories, on_screen in record["marks"]
        )
        choices = tuple(Choice(Anchor(*anchor), *fields) for anchor, *fields in record["choices"])
        locks = tuple(tuple(map(Anchor._make, lock)) for lock in record["locks"])
        comments = tuple(Comment(Anchor(*anchor), *fields) for anchor, *fields in record["comments"])
        return cls(revision, marks, choices, locks, dict(record["pages"]), comments, record["memo_comment"])

    def _find_comments(self, scene_index: int, spans: Sequence[TextSpan], is_incident: bool) -> list[Comment]:
        cuts = CutIndex(Cut(scene_index, *span, "line") for span in spans)
        return [
            comment
            for (index, span), comment in self.resolve_comments()
            if comment.is_incident == is_incident and cuts.overlaps_any([Cut(index, *span, "line")])
        ]

    def _resolve_anchor(self, anchor: Anchor) -> Cut | None:
        location = resolve_anchor(self.revision, anchor)
        return location and Cut(location.scene_index, *location.span, "line")

    def _update_choice(self, proposal: Proposal, **fields: Any) -> None:
        (current,) = self._apply_choices((proposal,))
        anchor = create_anchor(self.revision, proposal.location.scene, proposal.location.span)
        choice = Choice(
            anchor, bool(proposal.incident), current.tick, current.remedy_kind, current.replacement
        )
        others = (other for other in self.choices if other[:2] != choice[:2])
        self.choices = (*others, choice._replace(**fields))

    def _apply_choices(self, proposals: tuple[Proposal, ...]) -> tuple[Proposal, ...]:
        """Each proposal with the latest choice that overlaps it."""
        ranks = {
            (cut, choice.is_incident): rank
            for rank, choice in enumerate(self.choices)
            if (cut := self._resolve_anchor(choice.anchor))
        }
        index = CutIndex(cut for cut, _ in ranks)

        def apply_choice(proposal: Proposal) -> Proposal:
            matches = (
                ranks.get((other, bool(proposal.incident)), -1)
                for cut in proposal.extent
                for other in index.get_cuts(cut.scene, cut.element)
                if cut.overlaps(other)
            )
            if (rank := max(matches, default=-1)) < 0:
                return proposal
            _, _, tick, remedy_kind, replacement = self.choices[rank]
            return replace(proposal, tick=tick, remedy_kind=remedy_kind, replacement=replacement)

        return tuple(map(apply_choice, proposals))
