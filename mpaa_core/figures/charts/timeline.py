"""A timeline with a row for attention and one for each kind of content, a bar for each scene."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from mpaa_core.figures.formatting import (
    MEASURE_NAMES,
    format_attention,
    format_effect,
    format_location,
    format_scene_title,
)
from mpaa_core.figures.markup import escape_plotly_text
from mpaa_core.figures.palette import MEASURE_COLOURS, list_measures
from mpaa_core.rating.assessment import Assessment, SceneResult
from mpaa_core.script import Script

_MAX_TICKS = 20
_ATTENTION_HEIGHT = 2.6  # in rows of content
_ROW_FILL_FRACTION = 0.86
# Bar width is computed as if the scene count were clamped to this range, so bars may overlap.
_MIN_BAR_COUNT, _MAX_BAR_COUNT = 18, 500
_GREY = "rgba(128,128,128,{})"


def draw_timeline(assessment: Assessment, open_scene: int | None = None) -> Figure:
    """Draw attention and content scores by scene. A point's x is its scene index."""
    scenes = assessment.scenes
    max_attention = max(scene.attention for scene in scenes)
    kinds = assessment.content
    top = len(kinds) + _ATTENTION_HEIGHT
    baselines = {measure: len(kinds) - row for row, measure in enumerate(list_measures(assessment))}
    heights = {"attention": [_ATTENTION_HEIGHT * scene.attention / max_attention for scene in scenes]}
    # Language accumulates over a film, so no scene scores near 10. Its row is scaled to the highest scene
    # score, or to the highest score of a single profanity if that is greater.
    max_language_score = max(
        [*assessment.swearing_scores, *(scene.content.get("language", 0) for scene in scenes)]
    )
    for kind in kinds:
        scale_max = max_language_score if kind == "language" and max_language_score else 10
        heights[kind] = [_ROW_FILL_FRACTION * scene.content[kind] / scale_max for scene in scenes]

    width = max(min(0.82, len(scenes) / _MIN_BAR_COUNT), len(scenes) / _MAX_BAR_COUNT)
    rows = [
        _create_bar_trace(heights[m], baselines[m], width) | {"fillcolor": MEASURE_COLOURS[m], "name": m}
        for m in baselines
    ]
    # Short bars are hard to hover over, so the whole column is the hover target.
    columns = {
        "x": np.arange(len(scenes)),
        "y": np.full(len(scenes), top / 2, np.float32),
        "mode": "none",
        "hovertext": np.array([_format_hover_text(assessment.script, scene) for scene in scenes], object),
        "hoverinfo": "text",
        "name": "scenes",
    }
    shapes = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": baseline, "y1": baseline}
        | {"line": {"color": _GREY.format(0.35), "width": 1}}
        for baseline in baselines.values()
    ]
    if open_scene is not None:
        half_width = 0.61 * width
        shapes.append(
            {"type": "rect", "x0": open_scene - half_width, "x1": open_scene + half_width, "y0": 0, "y1": top}
            | {"fillcolor": _GREY.format(0.3), "line": {"width": 0}}
        )
    layout = {
        "height": 250,
        "margin": {"l": 90, "r": 4, "t": 4, "b": 24},
        "hovermode": "x",
        "hoverdistance": -1,
        "showlegend": False,
        "dragmode": False,
        "hoverlabel": {"align": "left"},
        "xaxis": {
            **create_scene_ticks(assessment.script),
            "range": [-0.5, len(scenes) - 0.5],
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        },
        "yaxis": {
            "range": [0, top],
            "tickvals": [baseline + _ROW_FILL_FRACTION / 2 for baseline in baselines.values()],
            "ticktext": [MEASURE_NAMES[measure] for measure in baselines],
            "ticklabelstandoff": 6,
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
        },
        "shapes": [shape | {"layer": "below"} for shape in shapes],
    }
    return Figure([columns, *rows], layout)


def create_scene_ticks(script: Script) -> dict[str, Any]:
    """Return tick settings that label a scene-index axis with scene numbers."""
    ticks = [*range(0, len(script.scenes), -(-len(script.scenes) // _MAX_TICKS))]
    return {
        "tickvals": ticks,
        "ticktext": [escape_plotly_text(script.scenes[index].number[:8]) for index in ticks],
    }


def _create_bar_trace(heights: Sequence[float], baseline: float, width: float) -> dict[str, Any]:
    """One filled polygon for the row, which renders faster than a bar for each scene."""
    visible_indexes = np.flatnonzero(np.array(heights) > 0.01)
    x = np.add.outer(visible_indexes, np.array([-1, -1, 1, 1]) * width / 2)
    y = baseline + np.outer(np.array(heights)[visible_indexes], [0, 1, 1, 0])
    outline = {"x": x.ravel().astype(np.float32), "y": y.ravel().astype(np.float32)}
    return outline | {"mode": "none", "fill": "toself", "hoverinfo": "skip", "line": {"simplify": False}}


def _format_hover_text(script: Script, result: SceneResult) -> str:
    title = escape_plotly_text(format_scene_title(result.scene)[:80])
    location = escape_plotly_text(format_location(script, result.scene))
    scores = "<br>".join(f"{MEASURE_NAMES[kind]} {score:.1f}" for kind, score in result.content.items())
    weight = f"attention {format_attention(result.attention)}"
    weight += "" if result.effect is None else f" · effect {format_effect(result.effect)}"
    return f"<b>{title}</b><br>{location} · {weight}<br>{scores}"
