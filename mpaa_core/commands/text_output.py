"""Formats results as text for a terminal."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from mpaa_core.drafts.comparison import Comparison
from mpaa_core.drafts.plan import PROFANITY_ONLY, Plan
from mpaa_core.drafts.planning.incident_cuts import describe_incident
from mpaa_core.drafts.planning.proposals import PRIORITY_LABELS, Proposal
from mpaa_core.figures.incident_labels import sort_by_strength
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.rules import RuleCheck, check_rules
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.rating.target import check_target
from mpaa_core.script import Scene, Script

_TOP_SCENE_COUNT = 5
_TOP_INCIDENT_COUNT = 8
_QUOTATION_WIDTH = 100  # characters
_INCIDENT_STATUSES = ("went", "softened", "stayed", "new")
_NOT_SCORED = "not scored by this checkpoint"
_INDENTS = {"action": 2, "dialogue": 12, "parenthetical": 16, "character": 22, "transition": 46}


def format_scene_line(script: Script, scene: Scene) -> str:
    return f"{scene.number:>4}  {scene.label} ({_format_page(script, scene.page)})"


def describe_script(file: str, script: Script) -> Iterator[str]:
    yield f"{file}: {len(script.scenes)} scenes; F-words: {_format_f_words(check_rules(script))}"
    yield from (f"  Note: {warning}" for warning in script.warnings)
    for scene in script.scenes:
        yield "\n" + format_scene_line(script, scene)
        yield from (" " * (4 + _INDENTS[element.kind]) + element.text for element in scene.elements)


def _format_f_words(rules: RuleCheck) -> str:
    optional_counts = {
        "on screen": rules.f_on_screen,
        "in doubt": rules.f_in_doubt,
        "bleeped": rules.bleep_count,
    }
    counts = {"heard": rules.f_spoken, "described": rules.f_described}
    counts |= {label: count for label, count in optional_counts.items() if count}
    return ", ".join(f"{count} {label}" for label, count in counts.items())


def describe_assessment(file: str, assessment: Assessment, target: Rating | None = None) -> Iterator[str]:
    yield f"{file}: likely {assessment.rating} {assessment.reason}".rstrip()
    probabilities = (f"{rating} {value:.0%}" for rating, value in assessment.probabilities.items())
    yield "  Chances:  " + "  ".join(probabilities)
    if assessment.has_incidents:
        contents = (f"{kind} {rating}" for kind, rating in assessment.rating_by_content.items())
    else:
        contents = (f"{kind} {score:.1f}" for kind, score in assessment.content.items())
    yield f"  Content:  {', '.join(contents) or _NOT_SCORED}"
    yield f"  Rule:     {assessment.rules.ruling}"
    if target:
        check = check_target(assessment, target)
        yield f"  Target:   {target} is {check.status}."
        yield from (f"    - {reason}" for reason in check.reasons)
    yield from (_describe_top_incidents if assessment.has_incidents else _describe_top_scenes)(assessment)
    yield from (f"  Note: {warning}" for warning in assessment.warnings)
    yield "  An unofficial estimate: the board rates the finished film.\n"


def _describe_top_scenes(assessment: Assessment) -> Iterator[str]:
    yield "  Scenes that drive it, with attention and the effect of leaving each out:"
    for result in sorted(assessment.scenes, key=lambda result: -result.attention)[:_TOP_SCENE_COUNT]:
        effect = "" if result.effect is None else f"{result.effect:.2f}"
        scene = format_scene_line(assessment.script, result.scene)
        yield f"    {result.attention:4.0%}  {effect:>5}  {scene}"


def _describe_top_incidents(assessment: Assessment) -> Iterator[str]:
    if not assessment.incidents:
        yield "  Incidents: none found."
        yield from _describe_top_scenes(assessment)
        return
    counts = Counter((incident.severity, incident.certainty) for incident in assessment.incidents)
    totals = (
        f"{severity}: {counts[severity, 'likely']} likely, {counts[severity, 'possible']} possible"
        for severity in reversed(RATINGS)
        if counts[severity, "likely"] or counts[severity, "possible"]
    )
    yield f"  Incidents: {'; '.join(totals)}. The strongest:"
    for incident in sort_by_strength(assessment.incidents)[:_TOP_INCIDENT_COUNT]:
        lower_rating = RATINGS[RATINGS.index(incident.severity) - 1]
        yield from _quote_incident(assessment.script, incident, describe_incident(incident, lower_rating))


def _quote_incident(script: Script, incident: Incident, summary: str) -> Iterator[str]:
    location = f"scene {script.scenes[incident.scene_index].number}, {_format_page(script, incident.page)}"
    yield f"    {summary} ({location})"
    yield f'      "{_truncate_text(incident.text)}"'


def _truncate_text(text: str) -> str:
    return text if len(text) <= _QUOTATION_WIDTH else text[:_QUOTATION_WIDTH].rsplit(" ", 1)[0] + " ..."


def _format_page(script: Script, page: int) -> str:
    return f"{'about ' * script.pages_estimated}p. {page}"


def describe_comparison(old_file: str, new_file: str, comparison: Comparison) -> Iterator[str]:
    old, new = comparison.old, comparison.new
    yield f"{old_file} -> {new_file}: {old.rating} -> {new.rating}"
    probabilities = (f"{r} {p:.0%} -> {new.probabilities[r]:.0%}" for r, p in old.probabilities.items())
    yield "  Chances:  " + ", ".join(probabilities)
    scores = ", ".join(f"{kind} {s:.1f} -> {new.content[kind]:.1f}" for kind, s in old.content.items())
    yield f"  Content:  {scores or _NOT_SCORED}"
    yield f"  F-words:  {old.rules.f_spoken} -> {new.rules.f_spoken} heard"
    if comparison.drivers:
        yield "  Drivers:  " + ", ".join(f"{driver.kind} ({driver.status})" for driver in comparison.drivers)
    if new.has_incidents:
        yield from _describe_incident_changes(comparison)
    counts = Counter(pairing.status for pairing in comparison.scenes)
    yield "  Scenes:   " + ", ".join(f"{count} {status}" for status, count in counts.most_common())
    if comparison.changes:
        shift_legend = ", with how far each moved the rating (-1 is a whole step milder)"
        yield f"  Changes{shift_legend * (comparison.changes[0].shift is not None)}:"
    for change in comparison.changes:
        scene = format_scene_line(*comparison.get_scene(change.pairing))
        shift = "" if change.shift is None else f"{change.shift:+z.2f}  "
        yield f"    {shift}{change.pairing.status:7}  {scene}"
    for file, draft in ((old_file, old), (new_file, new)):
        yield from (f"  Note on {file}: {warning}" for warning in draft.warnings)


def _describe_incident_changes(comparison: Comparison) -> Iterator[str]:
    counts: Counter[str] = Counter(change.status for change in comparison.incidents)
    yield "  Incidents: " + ", ".join(f"{counts[status]} {status}" for status in _INCIDENT_STATUSES)
    for change in comparison.incidents:
        if change.status != "stayed":
            incident, script = change.latest, (comparison.new if change.new else comparison.old).script
            severities = " -> ".join(version.severity for version in (change.old, change.new) if version)
            summary = f"{severities}: {', '.join(incident.categories)}"
            yield from _quote_incident(script, incident, f"{change.status.capitalize()}, {summary}")


def describe_plan(file: str, plan: Plan) -> Iterator[str]:
    script, target = plan.before.script, plan.target
    yield f"{file}: {plan.headline}."
    yield from (f"  - {obstacle}" for obstacle in plan.obstacles)
    for priority, label in PRIORITY_LABELS.items():
        if proposals := [proposal for proposal in plan.proposals if proposal.priority == priority]:
            yield f"{label}:"
            yield from (line for proposal in proposals for line in _describe_proposal(script, proposal))
    if plan.cuts:
        total = f"Words cut, marked [x]: {plan.words_cut} ({plan.share_cut:.1%})."
        yield f"{total} {plan.language_summary}".rstrip()
    probability = f"The chance of {target} or milder is {plan.after.chance_within(target):.0%}"
    yield f"{'With them cut, it' if plan.cuts else 'It'} is a likely {plan.after.rating}. {probability}."
    if plan.before.has_incidents:
        yield f"What remains above {target}:{' nothing that was found.' * (not plan.remaining_incidents)}"
    else:
        yield PROFANITY_ONLY
    for incident in plan.remaining_incidents:
        yield from _quote_incident(script, incident, describe_incident(incident, target))
    yield from (f"  Note: {caution}" for caution in check_target(plan.after, target).cautions)
    yield from (f"  Note: {warning}" for warning in script.warnings)


def _describe_proposal(script: Script, proposal: Proposal) -> Iterator[str]:
    yield format_scene_line(script, script.scenes[proposal.location.scene])
    yield f"      {proposal.reason}"
    action = proposal.remedy.label if proposal.remedy else "Locked"
    yield f"      [{'x' if proposal.is_ticked else ' '}] {action}"
    yield from (f'          p. {cut.get_page(script)}  "{cut.get_text(script)}"' for cut in proposal.cuts)


def describe_metrics(metrics: Mapping[str, Any], depth: int = 0) -> Iterator[str]:
    for name, value in metrics.items():
        if isinstance(value, Mapping):
            yield f"{'  ' * depth}{name}"
            yield from describe_metrics(value, depth + 1)
        else:
            yield f"{'  ' * depth}{name}: {round_floats(value)}"


def round_floats(value: Any) -> Any:
    """Round every float in a nested structure to three decimal places."""
    if isinstance(value, Mapping):
        return {name: round_floats(part) for name, part in value.items()}
    if isinstance(value, list):
        return [round_floats(part) for part in value]
    return round(float(value), 3) if isinstance(value, float) else value
