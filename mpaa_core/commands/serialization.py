"""Maps results to the JSON keys and CSV columns of the released interface, each spelled out explicitly."""

import csv
import io
from typing import Any

from mpaa_core.commands.console import sanitize_text
from mpaa_core.commands.text_output import format_scene_line
from mpaa_core.drafts.comparison import Comparison
from mpaa_core.drafts.cuts import Cut
from mpaa_core.drafts.plan import Plan
from mpaa_core.drafts.planning.proposals import Proposal
from mpaa_core.figures.spreadsheet import escape_csv_cell
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.excess import count_excess_f_words
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.rules import RuleCheck, check_rules
from mpaa_core.rating.scale import CONTENTS, RATINGS, Rating
from mpaa_core.rating.target import check_target
from mpaa_core.script import Scene, Script

Record = dict[str, Any]

# New columns go last, so that the released ones keep their positions.
_CSV_COLUMNS = (
    *("file", "rating", "reason", *(f"chance_{rating}" for rating in RATINGS), *CONTENTS),
    *("f_words_spoken", "f_words_described", "f_words_sexual", "written_rule"),
    *("scenes", "top_scene", "warnings", "error"),
    *("f_words_on_screen", "f_words_in_doubt"),
)
_TARGET_KEYS_BY_COLUMN = {
    "target": "rating",
    "status": "status",
    "f_words_over": "f_words_over",
    "likely_incidents_above": "likely_incidents_above",
    "possible_incidents_above": "possible_incidents_above",
}


def serialize_script(file: str, script: Script) -> Record:
    scenes = [
        {
            **_serialize_scene_location(scene),
            "elements": [{"kind": element.kind, "text": element.text} for element in scene.elements],
        }
        for scene in script.scenes
    ]
    return {**_serialize_script_metadata(file, script, check_rules(script)), "scenes": scenes}


def serialize_assessment(file: str, assessment: Assessment, target: Rating | None = None) -> Record:
    scenes = [
        {
            **_serialize_scene_location(result.scene),
            "attention": result.attention,
            "effect": result.effect,
            "content": dict(result.content),
            "severity": result.severity,
        }
        for result in assessment.scenes
    ]
    return {
        **_serialize_script_metadata(file, assessment.script, assessment.rules),
        "rating": assessment.rating,
        "probabilities": dict(assessment.probabilities),
        "content": dict(assessment.content),
        "rating_by_content": dict(assessment.rating_by_content),
        "reason": assessment.reason,
        "written_rule": assessment.rules.floor,
        **({"target": _serialize_target(assessment, target)} if target else {}),
        "incidents": [*map(serialize_incident, assessment.incidents)] if assessment.has_incidents else None,
        "scenes": scenes,
    }


def serialize_incident(incident: Incident) -> Record:
    return {
        "scene_index": incident.scene_index,
        "page": incident.page,
        "severity": incident.severity,
        "likely_severity": incident.likely_severity,
        "categories": list(incident.categories),
        "on_screen": incident.on_screen,
        "probability": incident.probability,
        "certainty": incident.certainty,
        "text": incident.text,
    }


def _serialize_target(assessment: Assessment, target: Rating) -> Record:
    """The incident counts are None if the checkpoint does not detect incidents."""
    check = check_target(assessment, target)
    return {
        "rating": target,
        "status": check.status,
        "probability": check.probability,
        "reasons": list(check.reasons),
        "f_words_over": count_excess_f_words(assessment.rules, target),
        "likely_incidents_above": len(check.likely_incidents) if assessment.has_incidents else None,
        "possible_incidents_above": len(check.possible_incidents) if assessment.has_incidents else None,
    }


def serialize_assessment_row(file: str, assessment: Assessment, target: Rating | None) -> Record:
    top_scene = max(assessment.scenes, key=lambda result: result.attention).scene
    row: Record = {
        "file": file,
        "rating": assessment.rating,
        "reason": assessment.reason,
        **{
            f"chance_{rating}": round(probability, 3)
            for rating, probability in assessment.probabilities.items()
        },
        **{kind: round(score, 1) for kind, score in assessment.content.items()},
        **{f"f_words_{usage}": count for usage, count in _serialize_f_words(assessment.rules).items()},
        "written_rule": assessment.rules.floor,
        "scenes": len(assessment.scenes),
        "top_scene": format_scene_line(assessment.script, top_scene).strip(),
        "warnings": " ".join(assessment.warnings),
    }
    if target:
        record = _serialize_target(assessment, target)
        row |= {column: record[key] for column, key in _TARGET_KEYS_BY_COLUMN.items()}
    return row


def format_csv_header(target: Rating | None) -> str:
    # Without the byte order mark, Excel garbles accents and curly quotes.
    return "\ufeff" + ",".join(_get_csv_columns(target)) + "\r\n"


def format_csv_line(row: Record, target: Rating | None) -> str:
    """One line under `format_csv_header(target)`. Missing cells are empty."""
    line = io.StringIO()
    cells = {
        name: escape_csv_cell(sanitize_text(cell)) if isinstance(cell, str) else cell
        for name, cell in row.items()
    }
    csv.DictWriter(line, _get_csv_columns(target)).writerow(cells)
    return line.getvalue()


def _get_csv_columns(target: Rating | None) -> tuple[str, ...]:
    return (*_CSV_COLUMNS, *_TARGET_KEYS_BY_COLUMN) if target else _CSV_COLUMNS


def serialize_comparison(old: str, new: str, comparison: Comparison) -> Record:
    shifts = {**comparison.shifts, **{change.pairing: change.shift for change in comparison.changes}}
    return {
        "old": serialize_assessment(old, comparison.old),
        "new": serialize_assessment(new, comparison.new),
        "scenes": [
            {
                "status": pairing.status,
                "old": pairing.old,
                "new": pairing.new,
                "moved": pairing.moved,
                "shift": shifts.get(pairing, 0.0),
            }
            for pairing in comparison.scenes
        ],
        "drivers": {driver.kind: driver.status for driver in comparison.drivers},
        "total_shift": comparison.total_shift,
        "incidents": [
            {
                "status": change.status,
                "old": serialize_incident(change.old) if change.old else None,
                "new": serialize_incident(change.new) if change.new else None,
            }
            for change in comparison.incidents
        ],
    }


def serialize_plan(file: str, plan: Plan) -> Record:
    script = plan.before.script
    unticked_proposals = [proposal for proposal in plan.proposals if not proposal.is_ticked]
    return {
        "file": file,
        "target": plan.target,
        "reached": plan.reached,
        "status": plan.status,
        "summary": plan.headline,
        "profanity_only": not plan.before.has_incidents,
        "rating": plan.after.rating,
        "probabilities": dict(plan.after.probabilities),
        "rating_before": plan.before.rating,
        "words_cut": plan.words_cut,
        "share_cut": plan.share_cut,
        "obstacles": list(plan.obstacles),
        "warnings": list(script.warnings),
        "cuts": [_serialize_cut(script, cut, proposal) for cut, proposal in plan.list_cut_proposals()],
        "offered_cuts": [
            _serialize_cut(script, cut, proposal) for proposal in unticked_proposals for cut in proposal.cuts
        ],
        "remaining_incidents": [serialize_incident(incident) for incident in plan.remaining_incidents],
    }


def _serialize_cut(script: Script, cut: Cut, proposal: Proposal) -> Record:
    return {
        "scene": script.scenes[cut.scene].number,
        "page": cut.get_page(script),
        "text": cut.get_text(script),
        "size": cut.size,
        "index": cut.scene,
        "reason": proposal.reason,
        "priority": proposal.priority,
        "remedy": proposal.remedy.kind if proposal.remedy else None,
    }


def _serialize_script_metadata(file: str, script: Script, rules: RuleCheck) -> Record:
    return {
        "file": file,
        "format": script.format,
        "dialogue_only": script.dialogue_only,
        "pages_estimated": script.pages_estimated,
        "f_words": _serialize_f_words(rules),
        "bleeps": rules.bleep_count,
        "warnings": list(script.warnings),
    }


def _serialize_f_words(rules: RuleCheck) -> Record:
    return {
        "spoken": rules.f_spoken,
        "described": rules.f_described,
        "sexual": rules.f_sexual,
        "on_screen": rules.f_on_screen,
        "in_doubt": rules.f_in_doubt,
    }


def _serialize_scene_location(scene: Scene) -> Record:
    return {"number": scene.number, "heading": scene.heading, "page": scene.page, "time": scene.time}
