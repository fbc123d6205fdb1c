"""The writer's marks on incidents, anchored so that they survive edits and Undo."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from mpaa_core.drafts.anchors import Anchor, create_anchor, resolve_anchor
from mpaa_core.drafts.revision import Revision
from mpaa_core.drafts.sentences import split_sentences
from mpaa_core.rating.categories import Category
from mpaa_core.rating.incidents import Incident, IncidentMark, Position, TextSpan
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.script import HEADING, Scene

MarkKind = Literal["confirmed", "not an incident", "shot discreetly", "added"]


@dataclass(frozen=True, slots=True)
class AnchoredMark:
    """An IncidentMark with one anchor for each sentence. It applies to those that have not been reworded."""

    kind: MarkKind
    anchors: tuple[Anchor, ...]
    severity: Rating
    categories: tuple[Category, ...] = ()
    on_screen: bool = True

    @property
    def text(self) -> str:
        """The words as they read when they were marked."""
        return " ".join(anchor.text[anchor.start : anchor.end] for anchor in self.anchors)


def mark_incident(
    revision: Revision, incident: Incident, kind: MarkKind, severity: Rating | None = None
) -> AnchoredMark:
    """`incident` is from an assessment of `revision.script`. `severity` is the one that the writer was shown,
    by default `incident.severity`."""
    level = RATINGS.index(severity or incident.severity)
    severity = RATINGS[{"not an incident": 0, "shot discreetly": level - 1}.get(kind, level)]
    mark = IncidentMark(
        incident.scene_index, incident.start, incident.end, severity, incident.categories, incident.on_screen
    )
    return anchor_mark(revision, mark, kind)


def anchor_mark(revision: Revision, mark: IncidentMark, kind: MarkKind = "added") -> AnchoredMark:
    """`mark` refers to `revision.script`."""
    spans = split_range(revision.script.scenes[mark.scene_index], mark.start, mark.end)
    anchors = tuple(create_anchor(revision, mark.scene_index, span) for span in spans)
    return AnchoredMark(kind, anchors, mark.severity, mark.categories, mark.on_screen)


def resolve_marks(revision: Revision, marks: Iterable[AnchoredMark]) -> tuple[IncidentMark, ...]:
    """The marks in the coordinates of `revision.script`, for `Rater.rate`."""
    return tuple(resolved for mark in marks for resolved in resolve_mark(revision, mark))


def resolve_mark(revision: Revision, mark: AnchoredMark) -> list[IncidentMark]:
    """One IncidentMark for each run of adjacent marked sentences. New text between them is not marked."""
    runs: list[IncidentMark] = []
    for scene_index, span in filter(None, (resolve_anchor(revision, anchor) for anchor in mark.anchors)):
        start, end = (span.element, span.start), (span.element, span.end)
        if runs and not any(split_range(revision.script.scenes[scene_index], runs[-1].end, start)):
            runs[-1] = replace(runs[-1], end=end)
        else:
            runs.append(IncidentMark(scene_index, start, end, mark.severity, mark.categories, mark.on_screen))
    return runs


def split_range(scene: Scene, start: Position, end: Position) -> Iterator[TextSpan]:
    """The sentences from `start` to `end`, clipped to that range. Cues and transitions are skipped."""
    for element in range(start[0], end[0] + 1):
        if element != HEADING and scene.elements[element].kind in ("character", "transition"):
            continue
        text = scene.heading or "" if element == HEADING else scene.elements[element].text
        low, high = start[1] if element == start[0] else 0, end[1] if element == end[0] else len(text)
        for sentence_start, sentence_end in split_sentences(text):
            span = TextSpan(element, max(sentence_start, low), min(sentence_end, high))
            if any(map(str.isalnum, span.get_text(scene))):
                yield span
