"""The long report: one self-contained HTML file on a draft, which is the memo's appendix."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from markupsafe import Markup
from plotly.graph_objects import Figure

from mpaa_core.drafts.checklist import Checklist
from mpaa_core.drafts.content_log import build_content_log
from mpaa_core.explain.film_map import load_film_map
from mpaa_core.explain.token_graph import build_token_graph, find_top_passages, get_passage
from mpaa_core.figures.charts import film_map as maps
from mpaa_core.figures.charts import token_graph as graphs
from mpaa_core.figures.charts.timeline import draw_timeline
from mpaa_core.figures.comparables import render_comparables
from mpaa_core.figures.content_scores import render_content_scores
from mpaa_core.figures.documents.content_log import render_entry_table
from mpaa_core.figures.documents.html_document import render_document
from mpaa_core.figures.formatting import DISCLAIMER, format_length
from mpaa_core.figures.highlights import create_highlight_marks
from mpaa_core.figures.markup import (
    LIBRARIES,
    STYLESHEET,
    get_library_file,
    join_markup,
    render_note,
    render_tag,
)
from mpaa_core.figures.rating_card import render_parser_warnings, render_rating_card, render_target_card
from mpaa_core.figures.rule_check import (
    render_doubts_notice,
    render_family_table,
    render_precedent_card,
    render_ruling_card,
    render_uses_table,
)
from mpaa_core.figures.scene_list import find_top_scenes, render_ranking_note, render_scene_row
from mpaa_core.figures.screenplay import render_screenplay_page
from mpaa_core.paths import ASSETS
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.hints import Hints
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import Rating

_MAX_SCENES = 3
_MAX_F_WORDS = 15
_MAX_INCIDENTS = 15
_MAX_INCIDENT_LENGTH = 300  # characters
_MAX_EXCERPT_LENGTH = 450  # characters
_EMPTY = Markup()


def render_report(
    drafts: Sequence[tuple[str, Assessment]],
    rater: Rater,
    target: Rating,
    extra: Markup = _EMPTY,
    checklist: Checklist | None = None,
) -> bytes:
    """A report on the last of the named drafts, with all of them on the map.

    `extra` follows the rating. `checklist` holds the writer's marks on the last draft.
    """
    name, assessment = drafts[-1]
    title = assessment.script.title or name
    header = render_tag(
        "header",
        render_tag("p.lens-label", "MPAA Lens · rating report"),
        render_tag("h1", title),
        render_note(
            "" if title == name else f"{name} · ",
            format_length(assessment.script),
            f" · {date.today():%Y-%m-%d}",
        ),
    )
    body = [
        header,
        _render_rating(assessment, rater, target),
        extra,
        _render_incidents(assessment, target, checklist),
        _render_rule_check(assessment, rater, target),
        _render_scenes(assessment),
        _render_token_graph(assessment, rater),
        _render_map(drafts, rater),
    ]
    scripts = [*map(get_library_file, LIBRARIES), ASSETS / "scripts" / "print_charts.js"]
    stylesheets = STYLESHEET, ASSETS / "document.css"
    return render_document(f"{title}: rating report", body, "lens-report", stylesheets, scripts)


def _render_section(heading: str, *parts: str) -> Markup:
    return render_tag("section", render_tag("h2", heading), *parts)


def _render_chart(figure: Figure, name: str) -> Markup:
    transparent = "rgba(0,0,0,0)"
    font = {"family": "Helvetica, Arial, sans-serif", "color": "#44474d"}
    figure.update_layout(template="none", paper_bgcolor=transparent, plot_bgcolor=transparent, font=font)
    # The mode bar has a button that sends the chart to Plotly's cloud.
    config = {"displayModeBar": False, "responsive": True}
    html = figure.to_html(config=config, full_html=False, include_plotlyjs=False, div_id=name)
    return render_tag("div.lens-chart", Markup(html))


def _render_rating(assessment: Assessment, rater: Rater, target: Rating) -> Markup:
    ranked = find_top_scenes(assessment, _MAX_SCENES)
    return render_tag(
        "section",
        render_tag("div.lens-pair", render_rating_card(assessment), render_target_card(assessment, target)),
        _render_hints(assessment.hints),
        render_note(DISCLAIMER),
        render_parser_warnings(assessment),
        render_tag(
            "div.lens-pair",
            _render_section(
                "What is in it", render_content_scores(assessment, target, rater.checkpoint.usual[target])
            ),
            _render_section(
                "What drives it",
                render_tag("div", *(render_scene_row(assessment, index) for index in ranked)),
                render_ranking_note(assessment, ranked),
            ),
        ),
    )


def _render_hints(hints: Hints) -> Markup:
    parts = {
        "Genres": hints.genres,
        "Planned on screen": hints.visuals,
        "Like films rated": hints.comparables,
    }
    sentences = [f" {label}: {', '.join(values)}." for label, values in parts.items() if values]
    return (
        render_note(render_tag("b", "Added by the writer, and counted in the rating."), *sentences)
        if sentences
        else _EMPTY
    )


def _render_incidents(assessment: Assessment, target: Rating, checklist: Checklist | None) -> Markup:
    """The most serious incidents, which include those above `target` first, in script order."""
    if not assessment.has_incidents:
        return _EMPTY
    entries = [entry for entry in build_content_log(assessment, target, checklist).entries if not entry.use]
    if not entries:
        return _render_section("Incidents", render_note("No incident was found."))
    ranking = sorted(range(len(entries)), key=lambda index: entries[index].priority, reverse=True)
    visible = [entries[index] for index in sorted(ranking[:_MAX_INCIDENTS])]
    summary = (
        f"{sum(entry.is_above_target for entry in entries):,} of {len(entries):,} found are above {target}."
    )
    if len(visible) < len(entries):
        summary += f" These are the {len(visible)} most serious. The content log lists them all."
    return _render_section(
        "Incidents",
        render_note(summary),
        render_entry_table(assessment.script, visible, _MAX_INCIDENT_LENGTH),
    )


def _render_rule_check(assessment: Assessment, rater: Rater, target: Rating) -> Markup:
    rules = assessment.rules
    cards = (
        render_ruling_card(rules, target),
        render_precedent_card(rules.f_spoken, rater.checkpoint.precedent),
    )
    parts = [render_tag("div.lens-pair", *cards), render_doubts_notice(assessment.script, rules)]
    if f_words := sorted(rules.f_words, key=lambda use: not use.in_film):
        parts.append(render_uses_table(assessment.script, f_words[:_MAX_F_WORDS]))
    if len(f_words) > _MAX_F_WORDS:
        parts.append(
            render_note(f"These are the first {_MAX_F_WORDS} of {len(f_words):,}. The app lists them all.")
        )
    if rules.uses:
        parts.append(render_family_table(rules))
    return _render_section("Rule check", *parts)


def _render_scenes(assessment: Assessment) -> Markup:
    pages = (
        render_tag(
            "div.lens-excerpt", render_scene_row(assessment, index), _render_scene_excerpt(assessment, index)
        )
        for index in find_top_scenes(assessment, _MAX_SCENES)
    )
    caption = render_note("The script from start to end. The taller the bar, the stronger.")
    return _render_section(
        "Scene by scene", caption, _render_chart(draw_timeline(assessment), "timeline")
    ) + _render_section(
        "From the top scenes",
        render_note("The deeper the shade, the more attention."),
        render_tag("div.lens-excerpts", *pages),
    )


def _render_scene_excerpt(assessment: Assessment, index: int) -> Markup:
    """The paragraphs around the scene's word of highest attention, highlighted."""
    scene, marks = assessment.scenes[index].scene, create_highlight_marks(assessment, index, "attention")
    center = next((mark.element for mark in marks if mark.kind == "word"), marks[0].element if marks else 0)
    start = end = max(center, 0)
    length = 0
    for candidate in sorted(range(len(scene.elements)), key=lambda element: abs(element - center)):
        length += max(len(scene.elements[candidate].text), _MAX_EXCERPT_LENGTH // 8)
        if length > _MAX_EXCERPT_LENGTH and end > start:
            break
        start, end = min(start, candidate), max(end, candidate + 1)
    while start and scene.elements[start].kind in ("dialogue", "parenthetical"):
        start -= 1
    end -= end > start + 1 and scene.elements[end - 1].kind == "character"
    elements = scene.elements[start:end]
    excerpt = replace(scene, elements=elements, page=elements[0].page if elements else scene.page)
    shifted = (replace(mark, element=mark.element - start) for mark in marks if mark.element >= start)
    return render_screenplay_page(assessment.script, excerpt, shifted)


def _render_token_graph(assessment: Assessment, rater: Rater) -> Markup:
    parts = []
    for location in find_top_passages(graphs.remove_profanity_attention(assessment), 1):
        scene, passage = assessment.scenes[location.scene].scene, get_passage(assessment, location)
        graph = build_token_graph(rater, passage, graphs.DEFAULT_K)
        if graph.layers:
            parts += [
                render_tag("p.lens-lead", graphs.format_passage_option(assessment, location)),
                render_note(graphs.HOW_TO_READ),
                graphs.render_token_graph(scene, graph),
                graphs.render_graph_legend(),
                graphs.render_input_note(rater.checkpoint.segmentation),
            ]
    return (
        render_tag("div.lens-whole", _render_section("How the top passage was read", *parts))
        if parts
        else _EMPTY
    )


def _render_map(drafts: Sequence[tuple[str, Assessment]], rater: Rater) -> Markup:
    film_map = load_film_map(rater.checkpoint.directory)
    if film_map is None:
        return _EMPTY
    name, assessment = drafts[-1]
    figure = _render_chart(maps.draw_drafts_on_map(rater.checkpoint, drafts), "map")
    sections = (
        _render_section("Among rated films", render_note(maps.HOW_TO_READ), figure),
        _render_section(
            "Comparable films", render_comparables(film_map.find_nearest(assessment.embedding), name)
        ),
    )
    return join_markup(render_tag("div.lens-whole", section) for section in sections)
