"""Matches the incidents of two drafts: which went, softened, stayed or are new."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from mpaa_core.drafts.alignment import Pairing
from mpaa_core.drafts.diff import fold_text
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.categories import CATEGORIES_BY_CONTENT
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.scale import RATINGS
from mpaa_core.script import Scene

IncidentStatus = Literal["went", "softened", "stayed", "new"]

_WORD = re.compile(r"\w+")
_MIN_OVERLAP = 0.5  # of the shorter incident's words, for a match without a shared category


@dataclass(frozen=True, slots=True)
class IncidentChange:
    """An incident that became more severe is "new", with `old` set. One that "stayed" lacks `old` or `new`
    if its words are in both drafts, but were listed in only one."""

    status: IncidentStatus
    old: Incident | None
    new: Incident | None

    @property
    def latest(self) -> Incident:
        incident = self.new or self.old
        assert incident
        return incident


def compare_incidents(old: Assessment, new: Assessment, scenes: Sequence[Pairing]) -> list[IncidentChange]:
    """Every incident of both drafts once, the most severe first."""
    matches = [
        match
        for pairing in scenes
        if pairing.old is not None and pairing.new is not None
        for match in _match_incidents(old.scenes[pairing.old].incidents, new.scenes[pairing.new].incidents)
    ]
    # An incident can move to another scene, as when a scene is split.
    matched_old, matched_new = ({id(match[side]) for match in matches} for side in (0, 1))
    unmatched: defaultdict[str, deque[Incident]] = defaultdict(deque)
    for incident in new.incidents:
        if id(incident) not in matched_new:
            unmatched[_normalize_text(incident.text)].append(incident)
    changes = [_classify_match(*match) for match in matches]
    new_texts = _collect_texts(new, {pairing.old: pairing.new for pairing in scenes})
    old_texts = _collect_texts(old, {pairing.new: pairing.old for pairing in scenes})
    for incident in (incident for incident in old.incidents if id(incident) not in matched_old):
        if candidates := unmatched[text := _normalize_text(incident.text)]:
            changes.append(_classify_match(incident, candidates.popleft()))
        else:
            is_intact = not incident.is_marked and text in new_texts[incident.scene_index]
            changes.append(IncidentChange("stayed" if is_intact else "went", incident, None))
    for incident in chain.from_iterable(unmatched.values()):
        is_intact = (
            not incident.is_marked and _normalize_text(incident.text) in old_texts[incident.scene_index]
        )
        changes.append(IncidentChange("stayed" if is_intact else "new", None, incident))
    return sorted(changes, key=_get_sort_key)


def _normalize_text(text: str) -> str:
    return f" {' '.join(_WORD.findall(fold_text(text)))} "


def _collect_texts(draft: Assessment, indices: dict[int | None, int | None]) -> dict[int | None, str]:
    """For each key of `indices`, the text of the scene of `draft` that it maps to. The text is empty for a
    scene that is missing, or whose marks may explain why it lacks an incident."""
    excluded = {mark.scene_index for mark in draft.marks}
    return {
        key: "" if index is None or index in excluded else _normalize_scene(draft.script.scenes[index])
        for key, index in indices.items()
    }


def _normalize_scene(scene: Scene) -> str:
    texts = (element.text for element in scene.elements if element.kind not in ("character", "transition"))
    return _normalize_text(" ".join([scene.heading or "", *texts]))


def _match_incidents(old: Sequence[Incident], new: Sequence[Incident]) -> Iterator[tuple[Incident, Incident]]:
    """Pair the incidents of two versions of a scene, by shared words first and then by category."""
    old_words, new_words = ([set(_normalize_text(each.text).split()) for each in side] for side in (old, new))
    candidates = []
    for i, before in enumerate(old):
        for j, after in enumerate(new):
            shared_count = len(old_words[i] & new_words[j])
            overlap = shared_count / max(min(len(old_words[i]), len(new_words[j])), 1)
            if overlap >= _MIN_OVERLAP or _list_contents(before) & _list_contents(after):
                candidates.append(
                    (-shared_count / max(len(old_words[i] | new_words[j]), 1), abs(i - j), i, j)
                )
    used_old, used_new = set(), set()
    for *_, i, j in sorted(candidates):
        if i not in used_old and j not in used_new:
            used_old.add(i)
            used_new.add(j)
            yield old[i], new[j]


def _list_contents(incident: Incident) -> set[str]:
    return {
        content for content, members in CATEGORIES_BY_CONTENT.items() if {*members} & {*incident.categories}
    }


def _get_severity_key(incident: Incident) -> tuple[int, int]:
    return RATINGS.index(incident.likely_severity), RATINGS.index(incident.severity)


def _classify_match(old: Incident, new: Incident) -> IncidentChange:
    """With the same words and no mark, a change of severity comes from the context, and is not reported."""
    is_rewritten = old.is_marked or new.is_marked or _normalize_text(old.text) != _normalize_text(new.text)
    before, after = ((*_get_severity_key(incident), incident.on_screen) for incident in (old, new))
    if not is_rewritten or before == after:
        return IncidentChange("stayed", old, new)
    return IncidentChange("softened" if after < before else "new", old, new)


def _get_sort_key(change: IncidentChange) -> tuple[int, int, int]:
    likely, possible = max(_get_severity_key(incident) for incident in (change.old, change.new) if incident)
    return -possible, -likely, change.latest.page
