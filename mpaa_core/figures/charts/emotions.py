"""A script's emotions across its scenes: a row for each emotion, a cell for each scene."""

import numpy as np
from plotly.graph_objects import Figure

from mpaa_core.explain.emotions import EMOTIONS, SceneEmotions, count_scene_emotions
from mpaa_core.figures.charts.timeline import create_scene_ticks
from mpaa_core.figures.formatting import format_count, format_scene_title
from mpaa_core.figures.markup import escape_plotly_text
from mpaa_core.script import Script

ABOUT_EMOTIONS = (
    "The stronger the colour, the more of a scene’s words carry that emotion, by the NRC Emotion Lexicon."
    " It plays no part in the rating."
)

# Red, green and blue, in the order of EMOTIONS. Each is legible in both themes.
_COLOURS = (
    *((227, 167, 27), (47, 163, 132), (232, 128, 52), (20, 168, 196)),
    *((79, 130, 218), (146, 114, 220), (220, 80, 70), (136, 156, 52)),
)
_SMOOTHING_WORD_COUNT = 40  # added to each denominator, so that a two-word scene cannot set the maximum
_MIN_SCALE_FRACTION = 0.04  # keeps a script with few emotion words pale
_HOVER_WORD_COUNT = 5


def draw_emotion_map(script: Script, open_scene: int | None = None) -> Figure:
    """Draw one heatmap row per emotion, on a common scale. A cell's x is its scene index."""
    scenes = count_scene_emotions(script)
    titles = [escape_plotly_text(format_scene_title(scene)[:80]) for scene in script.scenes]
    fractions = np.array(
        [
            [s.words_by_emotion[e].total() / (s.words + _SMOOTHING_WORD_COUNT) for s in scenes]
            for e in EMOTIONS
        ]
    )
    # A percentile, so that one outlier does not compress the scale.
    scale_max = max(_MIN_SCALE_FRACTION, np.percentile(fractions, 99))
    rows = [
        {
            "type": "heatmap",
            "name": emotion,
            "z": fractions[row : row + 1].round(4).tolist(),
            "y": [row - 0.44, row + 0.44],
            "zmin": 0,
            "zmax": scale_max,
            "colorscale": [[end, "rgba({},{},{},{})".format(*colour, max(end, 0.04))] for end in (0, 1)],
            "showscale": False,
            "text": [
                [
                    _format_hover_text(title, scene, emotion)
                    for title, scene in zip(titles, scenes, strict=True)
                ]
            ],
            "hoverinfo": "text",
        }
        for row, (emotion, colour) in enumerate(zip(EMOTIONS, _COLOURS, strict=True))
    ]
    fixed_axis = {"showgrid": False, "zeroline": False, "fixedrange": True, "ticks": ""}
    figure = Figure(
        rows,
        {
            "height": 250,
            "margin": {"l": 90, "r": 4, "t": 4, "b": 24},
            "dragmode": False,
            "hoverlabel": {"align": "left"},
            "xaxis": fixed_axis | create_scene_ticks(script),
            "yaxis": fixed_axis
            | {"tickvals": [*range(len(EMOTIONS))], "ticktext": [*map(str.title, EMOTIONS)]}
            | {"range": [len(EMOTIONS) - 0.5, -0.5], "ticklabelstandoff": 6},
        },
    )
    if open_scene is not None:
        outline = {"color": "#888", "width": 2}
        figure.add_shape(
            type="rect", x0=open_scene - 0.5, x1=open_scene + 0.5, y0=0, y1=1, yref="paper", line=outline
        )
    return figure


def _format_hover_text(title: str, scene: SceneEmotions, emotion: str) -> str:
    word_counts = scene.words_by_emotion[emotion]
    top_words = escape_plotly_text(", ".join(word for word, _ in word_counts.most_common(_HOVER_WORD_COUNT)))
    summary = f"{emotion.title()}: {word_counts.total()} of {format_count(scene.words, 'word')}"
    return "<br>".join(filter(None, (f"<b>{title}</b>", summary, top_words)))
