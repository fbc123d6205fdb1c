"""One item of a plan: an incident or a profane word, the reason to change it, and the ways to do so."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mpaa_core.drafts.cuts import Cut
from mpaa_core.rating.incidents import Incident
from mpaa_core.script import HEADING

Priority = Literal["rule", "likely", "optional"]
RemedyKind = Literal["delete", "sentence", "trim", "off screen", "strike"]

PRIORITY_LABELS: Mapping[Priority, str] = {
    "rule": "Required by the written rule",
    "likely": "Likely board notes",
    "optional": "Optional",
}
_REMEDY_LABELS: Mapping[RemedyKind, str] = {
    "delete": "Delete the word",
    "sentence": "Use a word of your own, or cut the sentence",
    "trim": "Trim its strongest sentences",
    "off screen": "Put it off screen",
    "strike": "Strike it",
}


class Remedy(NamedTuple):
    kind: RemedyKind
    cuts: tuple[Cut, ...]

    @property
    def label(self) -> str:
        return _REMEDY_LABELS[self.kind]


@dataclass(frozen=True, slots=True)
class Proposal:
    """`location` is the profane word, or the strongest sentence of `incident`. `remedies` are smallest
    first, and exclude any that overlaps a lock. The last three fields hold the writer's choices."""

    location: Cut
    priority: Priority
    reason: str
    remedies: tuple[Remedy, ...]
    is_default: bool
    incident: Incident | None = None
    tick: bool | None = None
    remedy_kind: RemedyKind | None = None
    replacement: str = ""

    @property
    def extent(self) -> list[Cut]:
        """The word, or the incident's sentences outside the heading."""
        if not self.incident:
            return [self.location]
        spans = (sentence.span for sentence in self.incident.sentences)
        return [Cut(self.location.scene, *span, "line") for span in spans if span.element != HEADING]

    @property
    def is_ticked(self) -> bool:
        return self.is_default if self.tick is None else self.tick

    @property
    def remedy(self) -> Remedy | None:
        """The chosen remedy, else the smallest."""
        return min(self.remedies, key=lambda remedy: remedy.kind != self.remedy_kind, default=None)

    @property
    def needs_word(self) -> bool:
        """Whether this is a word that cannot be deleted alone, and the writer has typed no replacement."""
        return not (self.incident or self.replacement or (self.remedy and self.remedy.kind == "delete"))

    @property
    def cuts(self) -> tuple[Cut, ...]:
        """The cuts that are applied if the proposal is ticked."""
        if self.replacement:
            return (self.location._replace(replacement=self.replacement),)
        return self.remedy.cuts if self.remedy else ()


class CutIndex:
    """Cuts by element, for overlap queries."""

    def __init__(self, cuts: Iterable[Cut]) -> None:
        self._by_element: defaultdict[tuple[int, int], list[Cut]] = defaultdict(list)
        for cut in cuts:
            self._by_element[cut.scene, cut.element].append(cut)

    def get_cuts(self, scene: int, element: int) -> list[Cut]:
        return self._by_element.get((scene, element), [])

    def overlaps_any(self, cuts: Iterable[Cut]) -> bool:
        return any(cut.overlaps(other) for cut in cuts for other in self.get_cuts(cut.scene, cut.element))


def list_ticked_cuts(proposals: Iterable[Proposal]) -> list[Cut]:
    return [cut for proposal in proposals if proposal.is_ticked for cut in proposal.cuts]
