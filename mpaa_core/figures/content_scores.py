"""Renders the five content scores against the typical ranges for the target rating."""

from collections.abc import Mapping

from markupsafe import Markup

from mpaa_core.figures.formatting import MEASURE_NAMES, NO_CONTENT_SCORES_NOTICE
from mpaa_core.figures.markup import render_note, render_tag
from mpaa_core.figures.palette import MEASURE_COLOURS
from mpaa_core.figures.rating_card import render_rating_chip
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.scale import CONTENTS, Content, Rating


def render_content_scores(
    assessment: Assessment, target: Rating, score_ranges: Mapping[Content, tuple[float, float]]
) -> Markup:
    """`score_ranges` is `Checkpoint.usual[target]`."""
    if not assessment.content:
        return render_note(NO_CONTENT_SCORES_NOTICE)
    rows = (
        _render_row(c, assessment.content[c], score_ranges[c], target, assessment.rating_by_content.get(c))
        for c in CONTENTS
    )
    legend = render_note(
        f"Scores run from 0 to 10. The grey band is where 8 in 10 {target} films fall.",
        " A badge is the rating that this content alone points to." * assessment.has_incidents,
    )
    return render_tag("div.lens-scores", *rows, legend)


def _render_row(
    kind: Content, score: float, score_ranges: tuple[float, float], target: Rating, rating: Rating | None
) -> Markup:
    # Compare the rounded values, so that a printed 4.0 is never above a range that ends at 4.0.
    score, low, high = (round(value, 1) for value in (score, *score_ranges))
    comparison = "Above" if score > high else "Below" if score < low else "Within"
    track = render_tag(
        "span.lens-track",
        render_tag("i.usual", style=f"left:{low / 10:.0%};width:{(high - low) / 10:.0%}"),
        render_tag("i.score", style=f"left:{score / 10:.0%};background:{MEASURE_COLOURS[kind]}"),
        title=f"Usual for {target}: {low} to {high}",
    )
    return render_tag(
        f"div.{comparison.lower()}",
        render_tag("span", MEASURE_NAMES[kind]),
        track,
        render_tag("b", f"{score:.1f}"),
        render_tag(
            "small",
            *([render_rating_chip(rating), " "] if rating else []),
            f"{comparison} the {target} range",
        ),
    )
