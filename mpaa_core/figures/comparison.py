"""Renders a comparison of two drafts: their ratings, their incidents, and each changed scene."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from markupsafe import Markup

from mpaa_core.drafts.alignment import Pairing
from mpaa_core.drafts.comparison import MIN_VISIBLE_SHIFT, Change, Comparison, FactorStatus, compare_drafts
from mpaa_core.drafts.diff import find_changed_words
from mpaa_core.drafts.incident_changes import IncidentChange, IncidentStatus
from mpaa_core.figures.formatting import (
    MEASURE_NAMES,
    NO_CONTENT_SCORES_NOTICE,
    format_count,
    format_effect,
    format_length,
    format_location,
    format_probability,
    format_scene_title,
)
from mpaa_core.figures.highlights import create_highlight_marks
from mpaa_core.figures.markup import join_markup, render_meter, render_note, render_table, render_tag
from mpaa_core.figures.palette import MEASURE_COLOURS
from mpaa_core.figures.rating_card import render_badge, render_stacked_bar
from mpaa_core.figures.screenplay import Mark, render_screenplay_page
from mpaa_core.paths import ASSETS
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import Incident, TextSpan
from mpaa_core.rating.rater import Rater

DRAFTS_STYLESHEET = ASSETS / "drafts.css"

Named = tuple[str, Assessment]

_DRIVER_LABELS: dict[FactorStatus, str] = {"went": "Gone", "remains": "Still there", "new": "New"}
_INCIDENT_LABELS: dict[IncidentStatus, str] = {
    "went": "Went",
    "softened": "Softened",
    "new": "New",
    "stayed": "Stayed",
}
_MAX_REPORT_SCENES = 5
_MAX_QUOTE_LENGTH = 160  # characters


def render_comparison_section(old: Named, new: Named, rater: Rater) -> Markup:
    """Render the report's comparison section, with its styles. `rater` must have rated both drafts."""
    comparison = compare_drafts(rater, old[1], new[1])
    visible = [change for change in comparison.changes if change.pairing.status != "moved"][
        :_MAX_REPORT_SCENES
    ]
    return render_tag(
        "section",
        render_tag("style", Markup(DRAFTS_STYLESHEET.read_text("utf-8"))),
        render_tag("h2", "What changed between the drafts"),
        render_draft_cards(old, new),
        render_tag("div.lens-pair", render_summary(comparison), render_score_changes(comparison)),
        render_incident_changes(comparison),
        _render_change_table(comparison) if comparison.changes else "",
        *(
            render_change_row(comparison, c) + render_scene_pages(comparison, c.pairing, (old[0], new[0]))
            for c in visible
        ),
    )


def render_draft_cards(old: Named, new: Named) -> Markup:
    return render_tag("div.lens-pair", render_draft_card("Before", *old), render_draft_card("After", *new))


def render_draft_card(label: str, name: str, draft: Assessment, *more: Markup) -> Markup:
    details = render_note(
        f"{format_count(draft.rules.f_spoken, 'F-word')} heard ",
        render_tag("span", format_length(draft.script)),
    )
    words = render_tag("div", render_tag("p.lens-label", label), render_tag("strong", name), details)
    return render_tag(
        "div.lens-card.lens-side",
        render_tag("div.lens-draft", render_badge(draft.rating), words),
        render_stacked_bar(draft.probabilities),
        *more,
    )


def render_summary(comparison: Comparison) -> Markup:
    old, new = comparison.old, comparison.new
    moved = f"From {old.rating} to {new.rating}" if old.rating != new.rating else f"Still {new.rating}"
    higher_rating = comparison.higher_rating
    percentages = (format_probability(draft.probabilities[higher_rating]) for draft in (old, new))
    counts = Counter[str](pairing.status for pairing in comparison.scenes)
    statuses = ("edited", "added", "removed", "moved", "same")
    scenes = ", ".join(f"{counts[s]:,} {'the same' if s == 'same' else s}" for s in statuses if counts[s])
    return render_tag(
        "div.lens-card.lens-summary",
        render_tag("p.lens-headline", moved),
        render_tag(
            "p",
            f"The chance of {higher_rating} was {next(percentages)}, and is now {next(percentages)}.",
        ),
        *_render_drivers(comparison),
        render_note(f"Scenes: {scenes}."),
    )


def _render_drivers(comparison: Comparison) -> Iterator[Markup]:
    if not comparison.new.content:
        yield render_note(NO_CONTENT_SCORES_NOTICE)
        return
    if not comparison.drivers:
        yield render_tag("p", "No one kind of content drives either rating.")
        return
    yield render_tag("p.lens-label", f"What points to {comparison.higher_rating}")
    for status, label in _DRIVER_LABELS.items():
        kinds = ", ".join(driver.kind for driver in comparison.drivers if driver.status == status)
        kinds = kinds.replace("frightening", "frightening material")
        yield render_tag(f"p.fate.{status if kinds else 'none'}", render_tag("b", label), kinds or "nothing")


def render_score_changes(comparison: Comparison) -> Markup:
    old, new = comparison.old, comparison.new
    rows = []
    for kind in new.content:
        before, after = (round(draft.content[kind], 1) for draft in (old, new))
        bars = render_tag(
            "span", render_meter(before / 10, "#8888"), render_meter(after / 10, MEASURE_COLOURS[kind])
        )
        rows.append(
            render_tag(
                "div",
                render_tag("span", MEASURE_NAMES[kind]),
                bars,
                _render_value_change(before, after, ".1f"),
            )
        )
    f_words = _render_value_change(old.rules.f_spoken, new.rules.f_spoken, ",")
    rows.append(render_tag("div", render_tag("span", "F-words"), render_tag("small", "heard"), f_words))
    return render_tag(
        "div.lens-card.lens-moves", render_tag("p.lens-label", "Content, before and after"), *rows
    )


def _render_value_change(before: float, after: float, format_spec: str) -> Markup:
    direction = "fell" if after < before else "rose" if after > before else "level"
    return render_tag(
        "span", f"{before:{format_spec}} → ", render_tag(f"b.{direction}", f"{after:{format_spec}}")
    )


def render_incident_changes(comparison: Comparison) -> Markup:
    """A table for each status, of which that for "stayed" is collapsed."""
    if not comparison.new.has_incidents:
        return Markup()
    groups = []
    for status, label in _INCIDENT_LABELS.items():
        rows = [_format_incident_row(comparison, c) for c in comparison.incidents if c.status == status]
        title = render_tag("b", label), " ", format_count(len(rows), "incident") if rows else "none"
        if not rows:
            groups.append(render_tag(f"p.{status}", *title))
            continue
        body = render_table(("Where", "Incident", "Words"), rows, f"Incidents: {status}", "incidents")
        attributes = {} if status == "stayed" else {"open": ""}
        groups.append(render_tag(f"details.{status}", render_tag("summary", *title), body, **attributes))
    return render_tag("div.lens-incident-changes", *groups)


def _format_incident_row(comparison: Comparison, change: IncidentChange) -> tuple[str, str, Markup]:
    incident, script = change.latest, (comparison.new if change.new else comparison.old).script
    scene = script.scenes[incident.scene_index]
    severity = _describe_severity(incident)
    quote = join_markup([shorten(incident.text, _MAX_QUOTE_LENGTH, placeholder="…")])
    if change.old and change.new and change.status != "stayed":
        severity = f"{_describe_severity(change.old)} → {severity}"
        if change.old.text != change.new.text:
            quote = (
                render_tag("del", shorten(change.old.text, _MAX_QUOTE_LENGTH, placeholder="…")) + " " + quote
            )
    location = f"{format_location(script, scene, incident.page)} · {format_scene_title(scene)}"
    return location, ": ".join(filter(None, (severity, ", ".join(incident.categories)))), quote


def _describe_severity(incident: Incident) -> str:
    tier = "possibly " * (incident.certainty == "possible")
    return f"{tier}{incident.severity}{' off screen' * (not incident.on_screen)}"


def describe_shifts(comparison: Comparison) -> str:
    """Sentences on how the scenes' shifts add up. Requires an additive checkpoint."""
    total, other = format_effect(-comparison.total_shift), format_effect(-comparison.other_shift)
    scale = f"The whole move is {total}, where −1 is a whole step, as from R to PG-13."
    if abs(comparison.other_shift) < MIN_VISIBLE_SHIFT:
        return f"{scale} The scenes’ shifts add up to it, and the largest come first."
    return f"{scale} Of that, {other} is in no one scene. The largest shifts come first."


def _get_title_and_page(comparison: Comparison, pairing: Pairing) -> tuple[str, str]:
    script, scene = comparison.get_scene(pairing)
    return format_scene_title(scene), format_location(script, scene)


def _describe_status(pairing: Pairing) -> str:
    if pairing.status == "same":
        return "same words, other marks or layout"
    return "edited and moved" if pairing.moved and pairing.status == "edited" else pairing.status


def _describe_shift(change: Change) -> str:
    return "not measured" if change.shift is None else format_effect(-change.shift)


def render_change_row(comparison: Comparison, change: Change, is_open: bool = False) -> Markup:
    title, page_label = _get_title_and_page(comparison, change.pairing)
    shift = _describe_shift(change)
    direction = "level" if shift == "0.00" else "fell" if (change.shift or 0) < 0 else "rose"
    return render_tag(
        "div.lens-scene.lens-change" + (".open" if is_open else ""),
        render_tag("p.title", render_tag("b", title), render_tag("small", page_label)),
        render_tag(
            "p",
            render_tag("span.lens-chip", _describe_status(change.pairing)),
            render_tag("small", "Rating ", render_tag(f"b.{direction}", shift))
            if change.shift is not None
            else "",
        ),
    )


def _render_change_table(comparison: Comparison) -> Markup:
    rows = (
        (
            *_get_title_and_page(comparison, change.pairing),
            _describe_status(change.pairing),
            _describe_shift(change),
        )
        for change in comparison.changes
    )
    return render_table(("Scene", "Where", "Change", "Moved the rating by"), rows, "Changed scenes")


def render_scene_pages(comparison: Comparison, pairing: Pairing, names: tuple[str, str]) -> Markup:
    """Both versions of a scene, highlighted, with removed words struck and added ones underlined."""
    old, new = comparison.old, comparison.new
    removed: list[TextSpan] = []
    added: list[TextSpan] = []
    if pairing.status == "edited" and pairing.old is not None and pairing.new is not None:
        removed, added = find_changed_words(old.script.scenes[pairing.old], new.script.scenes[pairing.new])
    sides = (
        _render_side(f"Before · {names[0]}", old, pairing.old, create_span_marks(removed, "removed")),
        _render_side(f"After · {names[1]}", new, pairing.new, create_span_marks(added, "added")),
    )
    return render_tag("div.lens-pair.pages", join_markup(sides))


def create_span_marks(spans: Sequence[TextSpan], kind: str) -> list[Mark]:
    return [Mark(*span, kind) for span in spans]


def _render_side(label: str, draft: Assessment, index: int | None, marks: list[Mark]) -> Markup:
    if index is None:
        return render_tag(
            "div", render_note(label), render_tag("div.lens-absent", "This scene is not in this draft.")
        )
    marks = [*create_highlight_marks(draft, index, "attention"), *marks]
    return render_tag(
        "div", render_note(label), render_screenplay_page(draft.script, draft.script.scenes[index], marks)
    )
