"""Renders the top-ranked scenes, each with its incidents, its attention and its measured effect."""

from collections.abc import Sequence

from markupsafe import Markup

from mpaa_core.figures.formatting import (
    MEASURE_NAMES,
    format_attention,
    format_count,
    format_effect,
    format_location,
    format_scene_title,
)
from mpaa_core.figures.incident_labels import format_categories, format_certainty, sort_by_strength
from mpaa_core.figures.markup import join_markup, render_meter, render_note, render_tag
from mpaa_core.figures.palette import MEASURE_COLOURS, Measure
from mpaa_core.figures.rating_card import render_rating_chip
from mpaa_core.rating.assessment import Assessment, SceneResult
from mpaa_core.rating.scale import RATINGS, Content

_MIN_LISTED_SCORE, _MIN_RANKED_SCORE = 2.0, 0.05  # of 10
_MIN_EFFECT = 0.05
_MAX_LISTED_INCIDENTS = 2


def find_top_scenes(assessment: Assessment, max_count: int, by: Measure = "attention") -> list[int]:
    """Scene indices, strongest first.

    By attention, the scenes that reach the script's rating by themselves lead. By a content type, scenes
    without any of it are omitted.
    """
    scenes = assessment.scenes
    if by != "attention":
        ranked = sorted(range(len(scenes)), key=lambda index: -scenes[index].content[by])[:max_count]
        return [index for index in ranked if scenes[index].content[by] >= _MIN_RANKED_SCORE]

    def get_sort_key(index: int) -> tuple[float, float]:
        result, level = scenes[index], max(RATINGS.index(assessment.rating), 1)
        is_decisive = RATINGS.index(result.severity or RATINGS[0]) >= level
        return -is_decisive * max(
            (sum(each.exceedance) for each in result.incidents), default=0
        ), -result.attention

    return sorted(range(len(scenes)), key=get_sort_key)[:max_count]


def render_ranking_note(assessment: Assessment, ranked: Sequence[int]) -> Markup:
    """Render the legend for the scene indexes `ranked`."""
    if not ranked:
        return render_note("No scene has any of this.")
    attention = "Attention is a scene’s share of what the model weighed."
    legend = (
        f"{attention} Effect is how far the expected rating moves without the scene: −1 is a whole step, as"
        " from R to PG-13."
    )
    effects = [scene.effect for scene in assessment.scenes if scene.effect is not None]
    if len(effects) < len(assessment.scenes):
        return render_note(legend, f" This checkpoint measures it for the top {len(effects)} scenes.")
    if not assessment.has_incidents:
        return render_note(
            render_tag("b", "No one scene decides this rating. ") * (max(effects) < _MIN_EFFECT), legend
        )
    scene_count = sum(scene.severity == assessment.rating for scene in assessment.scenes)
    summary = f"{format_count(scene_count, 'scene')} would be {assessment.rating} alone, swearing aside. "
    return render_note(
        render_tag("b", summary) if scene_count and assessment.rating != RATINGS[0] else "",
        "A badge is the rating that an incident asks for by itself. ",
        legend if max(effects) >= _MIN_EFFECT else attention,
    )


def render_scene_row(assessment: Assessment, index: int, is_open: bool = False) -> Markup:
    result = assessment.scenes[index]
    max_attention = max(scene.attention for scene in assessment.scenes)
    labels: dict[Content, str] = {
        content: f"{MEASURE_NAMES[content]} {score:.1f}"
        for content, score in sorted(result.content.items(), key=lambda item: -item[1])
        if score >= _MIN_LISTED_SCORE and not assessment.has_incidents
    }
    # For a scene's language, the profanity count is more informative than the score.
    if families := [use.family for use in assessment.rules.uses if use.scene == index and use.in_film]:
        f_word_count = families.count("f-word")
        labels["language"] = (
            format_count(f_word_count, "F-word")
            if f_word_count
            else format_count(len(families), "swear word")
        )
    chips = (
        render_tag("span.lens-kind", text, style=f"--colour:{MEASURE_COLOURS[c]}")
        for c, text in labels.items()
    )
    # With incidents, an effect near 0 only means that other scenes reach the same rating.
    shows_effect = result.effect is not None and (
        not assessment.has_incidents or result.effect >= _MIN_EFFECT
    )
    return render_tag(
        "div.lens-scene" + (".open" if is_open else ""),
        render_tag(
            "p.title",
            render_tag("b", format_scene_title(result.scene)),
            render_tag("small", format_location(assessment.script, result.scene)),
        ),
        _render_incidents(result),
        render_tag(
            "p.measures",
            render_meter(result.attention / max_attention, MEASURE_COLOURS["attention"]),
            render_tag("span", "Attention ", render_tag("b", format_attention(result.attention))),
            render_tag("span", "Effect ", render_tag("b", format_effect(result.effect or 0)))
            if shows_effect
            else "",
        ),
        render_tag("p.kinds", *chips),
    )


def _render_incidents(result: SceneResult) -> Markup:
    """The strongest incident of each distinct severity and set of categories."""
    rows: dict[tuple[str, str], Markup] = {}
    for incident in sort_by_strength(result.incidents):
        categories = format_categories(incident)
        description = render_tag(
            "span", categories.capitalize(), " ", render_tag("small", format_certainty(incident))
        )
        row = render_tag(
            f"p.incident.{incident.certainty}", render_rating_chip(incident.severity), description
        )
        rows.setdefault((incident.severity, categories), row)
    return join_markup(list(rows.values())[:_MAX_LISTED_INCIDENTS])
