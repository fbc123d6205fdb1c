"""Colours of medium lightness, legible on light and dark themes. Colour is never the only encoding."""

from collections.abc import Mapping
from typing import Literal

from mpaa_core.rating.assessment import Outcome
from mpaa_core.rating.scale import Content, Rating

# The quantity that a timeline row or a page highlight displays.
Measure = Literal["attention"] | Content

RATING_COLOURS: Mapping[Rating, str] = {"G": "#2a9d8f", "PG": "#5b9be0", "PG-13": "#e3a72f", "R": "#cf4a3c"}
RATING_SYMBOLS: Mapping[Rating, str] = {"G": "triangle-up", "PG": "diamond", "PG-13": "square", "R": "circle"}

# Blue to gold with increasing lightness, so that the order is visible with red-green colour blindness.
SCORE_RAMP = ("#3d56c9", "#8a55bd", "#cf5f86", "#ee8a45", "#ecbb1c")
# The Okabe-Ito palette, without yellow and black, which each lack contrast on one theme.
GENRE_COLOURS = ("#1479c0", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
# Distinct from RATING_COLOURS, since overlays are drawn around the rating markers.
OVERLAY_COLOURS = ("#9461e0", "#00a05a", "#e0509f", "#14a8c4", "#a3843a")

MEASURE_COLOURS: Mapping[Measure, str] = {
    "attention": "#e39b1b",
    "language": "#9272dc",
    "violence": "#dc5a4c",
    "sex": "#d873ab",
    "drugs": "#2fa384",
    "frightening": "#4f93da",
}


def list_measures(outcome: Outcome) -> tuple[Measure, ...]:
    """Return "attention" and the content types that `outcome` has scores for."""
    return ("attention", *outcome.content)
