"""Every incident and profane word of a draft in script order, with the writer's marks and comments."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from mpaa_core.drafts.checklist import Checklist
from mpaa_core.drafts.marks import AnchoredMark, MarkKind, resolve_mark, split_range
from mpaa_core.drafts.plan import Plan
from mpaa_core.drafts.planning.incident_cuts import describe_incident
from mpaa_core.drafts.planning.proposals import Proposal
from mpaa_core.profanity import FAMILY_LABELS
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import Incident, IncidentMark, TextSpan
from mpaa_core.rating.rules import FAMILIES_ABOVE_G, RuleCheck, Use
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.script import HEADING, Scene, Script

LANGUAGE = "language"  # the category of every profane word

_MARK_LABELS: Mapping[MarkKind, str] = {
    "confirmed": "confirmed",
    "not an incident": "not an incident",
    "shot discreetly": "to be shot discreetly",
    "added": "added by the writer",
}


@dataclass(frozen=True, slots=True)
class LogEntry:
    """An `incident`, a profane word (`use`), or neither: text whose `mark` has severity G.

    `severity` and `certainty` are relative to the log's target: an incident that is likely PG-13 and possibly
    R is "likely PG-13" for a PG, and "possible R" for a PG-13. A word that is not in the film has severity G.
    `on_screen` is true of a word that is heard or seen. `rule` and `fix` are empty if there is none.
    """

    scene_index: int
    page: int
    spans: tuple[TextSpan, ...]
    text: str
    categories: tuple[str, ...]
    severity: Rating
    certainty: Literal["likely", "possible", "counted", "marked"]
    on_screen: bool
    is_above_target: bool
    label: str
    rule: str = ""
    fix: str = ""
    comment: str = ""
    mark: AnchoredMark | None = field(default=None, repr=False)
    incident: Incident | None = field(default=None, repr=False)
    use: Use | None = field(default=None, repr=False)

    @property
    def mark_label(self) -> str:
        return _MARK_LABELS[self.mark.kind] if self.mark else ""

    @property
    def priority(self) -> tuple[bool, bool, int, float]:
        """A sort key that is highest for the entry that most needs the writer's attention."""
        is_certain = self.certainty != "possible"
        probability = self.incident.exceedance[RATINGS.index(self.severity) - 1] if self.incident else 0.0
        return self.is_above_target, is_certain, RATINGS.index(self.severity), probability

    def overlaps_span(self, span: TextSpan) -> bool:
        return any(
            s.element == span.element and s.start < span.end and span.start < s.end for s in self.spans
        )


_VIEW_FILTERS: Mapping[str, Callable[[LogEntry], bool]] = {
    "Above my target": lambda entry: entry.is_above_target,
    "Checklist": lambda entry: entry.is_above_target and entry.certainty == "possible",
    "Everything": lambda entry: True,
}


@dataclass(frozen=True)
class ContentLog:
    assessment: Assessment
    target: Rating
    entries: tuple[LogEntry, ...]

    def select_entries(self, view: str, categories: Collection[str] = ()) -> list[LogEntry]:
        """`view` is a key of `_VIEW_FILTERS`. A marked entry is in every view, so that it can be undone.
        If `categories` is not empty, an entry must have one of them."""
        return [
            entry
            for entry in self.entries
            if (entry.mark or _VIEW_FILTERS[view](entry))
            and (not categories or any(category in categories for category in entry.categories))
        ]


def build_content_log(
    assessment: Assessment, target: Rating, checklist: Checklist | None = None, plan: Plan | None = None
) -> ContentLog:
    """`assessment` is of `checklist.revision.script` with its marks. `plan` supplies the proposed fixes."""
    entries = [
        *(_create_incident_entry(assessment.script, incident, target) for incident in assessment.incidents),
        *_create_word_entries(assessment, target),
    ]
    index = _EntryIndex(entries)
    if checklist:
        marks = (
            (mark, resolved)
            for mark in (checklist.marks if assessment.has_incidents else ())
            for resolved in resolve_mark(checklist.revision, mark)
        )
        for mark, resolved in marks:
            _attach_mark(index, assessment, mark, resolved)
        for (scene_index, span), comment in checklist.resolve_comments():
            index.update_entries(scene_index, span, comment.is_incident, comment=comment.text)
    for proposal in plan.proposals if plan else ():
        location = proposal.location
        index.update_entries(location.scene, location.span, bool(proposal.incident), fix=_get_fix(proposal))
    entries.sort(key=lambda entry: (entry.scene_index, entry.spans[0][:2], entry.use is not None))
    return ContentLog(assessment, target, tuple(entries))


def describe_f_word_allowance(target: Rating) -> str:
    allowance = {"R": "any number", "PG-13": "one, as an expletive"}.get(target, "none")
    return f"{target} allows {allowance}"


class _EntryIndex:
    """Updates a list of entries in place, by the text that they cover."""

    def __init__(self, entries: list[LogEntry]) -> None:
        self._entries = entries
        self._indexes: defaultdict[tuple[int, int, bool], list[int]] = defaultdict(list)
        for index in range(len(entries)):
            self._register_entry(index)

    def add_entry(self, entry: LogEntry) -> None:
        self._entries.append(entry)
        self._register_entry(len(self._entries) - 1)

    def update_entries(self, scene_index: int, span: TextSpan, is_incident: bool, **changes: object) -> bool:
        """Return whether any entry overlaps `span`."""
        candidates = self._indexes.get((scene_index, span.element, is_incident), ())
        indexes = [index for index in candidates if self._entries[index].overlaps_span(span)]
        for index in indexes:
            self._entries[index] = replace(self._entries[index], **changes)  # type: ignore[arg-type]
        return bool(indexes)

    def _register_entry(self, index: int) -> None:
        entry = self._entries[index]
        for element in {span.element for span in entry.spans}:
            self._indexes[entry.scene_index, element, entry.use is None].append(index)


def _create_incident_entry(script: Script, incident: Incident, target: Rating) -> LogEntry:
    tier = incident.get_certainty_above(target)
    # Within the target, an incident is listed at its likely severity if it has one.
    threshold: Rating = target if tier else "G"
    certainty = tier or incident.get_certainty_above("G") or "possible"
    return LogEntry(
        scene_index=incident.scene_index,
        page=_get_page(script.scenes[incident.scene_index], incident.sentences[0].span),
        spans=tuple(sentence.span for sentence in incident.sentences),
        text=incident.text,
        categories=incident.categories,
        severity=incident.likely_severity if certainty == "likely" else incident.severity,
        certainty="marked" if incident.is_marked else certainty,
        on_screen=incident.on_screen,
        is_above_target=tier is not None,
        label=describe_incident(incident, threshold),
        incident=incident,
    )


def _create_word_entries(assessment: Assessment, target: Rating) -> Iterator[LogEntry]:
    rules, f_word_number = assessment.rules, 0
    severities, f_word_count = _get_word_severities(rules), rules.f_spoken + rules.f_on_screen
    for use in rules.uses:
        severity = severities.get(use.family, "PG") if use.in_film else "G"
        rule = ""
        if use.family == "f-word" and use.in_film:
            f_word_number += 1
            rule = f"Number {f_word_number:,} of {f_word_count:,}; {describe_f_word_allowance(target)}."
        yield LogEntry(
            scene_index=use.scene,
            page=use.page,
            spans=(TextSpan(use.element, use.start, use.end),),
            text=use.word,
            categories=(LANGUAGE,),
            severity=severity,
            certainty="counted",
            on_screen=use.in_film,
            is_above_target=RATINGS.index(severity) > RATINGS.index(target),
            label=_describe_use(use),
            rule=rule,
            use=use,
        )


def _get_word_severities(rules: RuleCheck) -> dict[str, Rating]:
    """The severities above PG. An F-word's is the written rule's result for the whole script."""
    return {**dict.fromkeys(FAMILIES_ABOVE_G, "PG-13"), "f-word": rules.floor}


def _describe_use(use: Use) -> str:
    status = "heard" if use.heard else "seen on screen" if use.on_screen else "only described"
    details = ["may be heard" if use.uncertain else status, *["sexual sense"] * use.sexual]
    return f"{FAMILY_LABELS[use.family]}: {', '.join(details)}"


def _attach_mark(
    index: _EntryIndex, assessment: Assessment, mark: AnchoredMark, resolved: IncidentMark
) -> None:
    """A mark of severity G leaves no incident, so it gets an entry of its own, from which to undo it."""
    scene = assessment.script.scenes[resolved.scene_index]
    spans = tuple(split_range(scene, resolved.start, resolved.end))
    is_attached = [index.update_entries(resolved.scene_index, span, True, mark=mark) for span in spans]
    if spans and not any(is_attached):
        index.add_entry(
            LogEntry(
                scene_index=resolved.scene_index,
                page=_get_page(scene, spans[0]),
                spans=spans,
                text=" ".join(span.get_text(scene) for span in spans),
                categories=mark.categories,
                severity="G",
                certainty="marked",
                on_screen=mark.on_screen,
                is_above_target=False,
                label=f"Not counted: {', '.join(mark.categories)}",
                mark=mark,
            )
        )


def _get_page(scene: Scene, span: TextSpan) -> int:
    return scene.page if span.element == HEADING else scene.elements[span.element].get_page(span.start)


def _get_fix(proposal: Proposal) -> str:
    if proposal.replacement:
        return "Use the writer’s replacement word"
    return proposal.remedy.label if proposal.remedy else ""
