"""The remedies for an incident above the target: trim it, put it off screen, or strike it."""

import re
from collections.abc import Iterator
from itertools import groupby

from mpaa_core.drafts.cuts import Cut
from mpaa_core.drafts.planning.proposals import CutIndex, Priority, Proposal, Remedy
from mpaa_core.drafts.sentences import split_sentences
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.script import HEADING, Scene

_STRONG_FRACTION = 0.5  # of the incident's peak probability, at which a sentence is trimmed
# A fragment ("He injects.") is trimmed if it is in the incident, or depends on a trimmed neighbour.
_MAX_FRAGMENT_WORDS = 4
_DEPENDENT_OPENING = re.compile(
    r"(?i)\W*(?:s?he|it|they|his|her|its|their|and|but|then|again|another|more)\b"
)
_RULE_CATEGORIES = {"drug use": "any drug use", "nudity": "more than brief nudity"}


def propose_incident_cut(
    scene: Scene, incident: Incident, target: Rating, locks: CutIndex
) -> Proposal | None:
    """None if the incident lies wholly in the heading. `incident` must be above `target`."""
    level = RATINGS.index(target)
    probabilities = {
        Cut(incident.scene_index, *sentence.span, "line"): sentence.exceedance[level]
        for sentence in incident.sentences
        if sentence.span.element != HEADING
    }
    if not probabilities:
        return None
    is_likely = incident.get_certainty_above(target) == "likely"
    remedies = _list_remedies(scene, incident, probabilities, level)
    return Proposal(
        max(probabilities, key=probabilities.__getitem__),
        *_explain_incident(incident, target, is_likely),
        remedies=tuple(remedy for remedy in remedies if not locks.overlaps_any(remedy.cuts)),
        is_default=is_likely,
        incident=incident,
    )


def describe_incident(incident: Incident, target: Rating) -> str:
    """Such as "Likely R: bloody violence, on screen"."""
    is_likely = incident.get_certainty_above(target) == "likely"
    tier = "Marked" if incident.is_marked else "Likely" if is_likely else "Possibly"
    severity = incident.likely_severity if is_likely else incident.severity
    details = [*incident.categories, "on screen" if incident.on_screen else "off screen"]
    return f"{tier} {severity}: {', '.join(details)}"


def _explain_incident(incident: Incident, target: Rating, is_likely: bool) -> tuple[Priority, str]:
    reason = f"{describe_incident(incident, target)}."
    rule = next(filter(None, map(_RULE_CATEGORIES.get, incident.categories)), None)
    if is_likely and rule and target in ("G", "PG") and incident.likely_severity != "PG":
        return "rule", f"{reason} The written rules ask for at least a PG-13 for {rule}."
    return "likely" if is_likely else "optional", reason


def _list_remedies(
    scene: Scene, incident: Incident, probabilities: dict[Cut, float], level: int
) -> Iterator[Remedy]:
    elements = dict.fromkeys(cut.element for cut in probabilities)
    paragraphs = [Cut(incident.scene_index, i, 0, len(scene.elements[i].text), "line") for i in elements]
    min_probability = _STRONG_FRACTION * max(probabilities.values())
    strong = CutIndex(cut for cut, probability in probabilities.items() if probability >= min_probability)
    tagged = CutIndex(probabilities)
    trim = [cut for paragraph in paragraphs for cut in _trim_paragraph(scene, paragraph, strong, tagged)]
    if trim != paragraphs:
        yield Remedy("trim", tuple(trim))

    actions = [cut for cut in paragraphs if scene.elements[cut.element].kind == "action"]
    # Off screen, an event is one severity lower, and its dialogue still counts as spoken.
    severity = (
        incident.likely_severity if RATINGS.index(incident.likely_severity) > level else incident.severity
    )
    if incident.on_screen and strong.overlaps_any(actions) and RATINGS.index(severity) - 1 <= level:
        spoken = (cut for cut in trim if scene.elements[cut.element].kind != "action")
        yield Remedy(
            "off screen", tuple(sorted([*spoken, *(c._replace(is_off_screen=True) for c in actions)]))
        )
    yield Remedy("strike", tuple(paragraphs))


def _trim_paragraph(scene: Scene, paragraph: Cut, strong: CutIndex, tagged: CutIndex) -> Iterator[Cut]:
    """Each run of whole sentences that are `strong`, with the fragments that they would leave."""
    element = scene.elements[paragraph.element]
    sentences = [paragraph._replace(start=start, end=end) for start, end in split_sentences(element.text)]
    is_cut = [strong.overlaps_any([sentence]) for sentence in sentences]
    if element.kind == "action":
        texts = [sentence.span.get_text(scene) for sentence in sentences]
        is_fragment = [len(text.split()) <= _MAX_FRAGMENT_WORDS for text in texts]
        for index, sentence in enumerate(sentences):
            is_cut[index] |= is_fragment[index] and tagged.overlaps_any([sentence])
        for index in (*range(len(sentences)), *reversed(range(len(sentences)))):
            is_dependent = is_fragment[index] and bool(_DEPENDENT_OPENING.match(texts[index]))
            is_cut[index] |= is_dependent and any(is_cut[max(index - 1, 0) : index + 2])
    for is_run_cut, run in groupby(zip(is_cut, sentences, strict=True), key=lambda pair: pair[0]):
        if is_run_cut:
            members = [sentence for _, sentence in run]
            yield members[0]._replace(end=members[-1].end)
