"""A line chart of the expected rating across drafts."""

from collections.abc import Sequence

from plotly.graph_objects import Figure

from mpaa_core.figures.charts.labels import shorten_names
from mpaa_core.figures.formatting import format_count, format_probability
from mpaa_core.figures.markup import escape_plotly_text
from mpaa_core.figures.palette import RATING_COLOURS
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.scale import RATINGS, Rating

_MAX_NAME_LENGTH = 28


def draw_trend(drafts: Sequence[tuple[str, Assessment]], target: Rating) -> Figure:
    """Plot each draft's expected rating, labelled with its most probable rating."""
    assessments = [assessment for _, assessment in drafts]
    points = {
        "type": "scatter",
        "mode": "lines+markers+text",
        "y": [each.expected for each in assessments],
        "text": [each.rating for each in assessments],
        "textposition": "top center",
        "line": {"color": "#888"},
        "marker": {"size": 14, "color": [RATING_COLOURS[each.rating] for each in assessments]},
        "hovertext": [_format_hover_text(*draft) for draft in drafts],
        "hoverinfo": "text",
    }
    target_index = RATINGS.index(target)
    names = shorten_names([name for name, _ in drafts], _MAX_NAME_LENGTH)
    layout = {
        "height": 280,
        "margin": {"l": 56, "r": 8, "t": 8, "b": 8},
        "dragmode": False,
        "xaxis": {
            "tickvals": [*range(len(drafts))],
            "ticktext": [*map(escape_plotly_text, names)],
            "automargin": True,
            "range": [-0.5, len(drafts) - 0.5],
            "zeroline": False,
        },
        "yaxis": {
            "tickvals": [*range(len(RATINGS))],
            "ticktext": RATINGS,
            "range": [-0.2, 3.5],
            "zeroline": False,
        },
        "shapes": [
            {
                "type": "line",
                "xref": "paper",
                "x0": 0,
                "x1": 1,
                "y0": target_index,
                "y1": target_index,
                "layer": "below",
            }
            | {"line": {"color": RATING_COLOURS[target], "dash": "dash"}}
            | {"label": {"text": "Your target", "textposition": "start", "yanchor": "bottom"}}
        ],
    }
    return Figure([points], layout)


def _format_hover_text(name: str, assessment: Assessment) -> str:
    probabilities = " · ".join(
        f"{rating} {format_probability(probability)}"
        for rating, probability in assessment.probabilities.items()
    )
    f_words = format_count(assessment.rules.f_spoken, "F-word")
    return f"<b>{escape_plotly_text(name)}</b><br>{escape_plotly_text(probabilities)}<br>{f_words} heard"
