"""The thesis's pie markers: a film is a disc, shared equally among its genres."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mpaa_core.figures.markup import escape_plotly_text
from mpaa_core.figures.palette import GENRE_COLOURS

_RADIUS = 1.55  # on a map that is 160 wide
_CIRCLE_SEGMENT_COUNT = 24
_OTHER, _OTHER_COLOUR = "Other genres", "#a3a6ab"

PIES_NOTE = (
    "A pie is shared among its film’s genres. Where pies would overlap, one is drawn and the other films stay"
    " dots: filter the map to see more of them."
)


def create_genre_pies(
    points: np.ndarray, genres: Sequence[Sequence[str]], priority_genres: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """A Plotly trace for each genre. The palette is small, so its colours go to `priority_genres`, then to
    the most frequent."""
    genre_counts = Counter(genre for film in genres for genre in film).most_common()
    colours = dict(zip(dict.fromkeys([*priority_genres, *dict(genre_counts)]), GENRE_COLOURS, strict=False))
    outlines: dict[str, list[np.ndarray]] = {genre: [] for genre in (*colours, _OTHER)}
    for row in _select_non_overlapping(points):
        slices = [genre for genre in colours if genre in genres[row]]
        slices += [_OTHER] * (max(len(genres[row]), 1) - len(slices))
        centre = complex(*points[row])
        for slice_index, genre in enumerate(slices):
            turns = np.linspace(slice_index, slice_index + 1, _CIRCLE_SEGMENT_COUNT // len(slices) + 1) / len(
                slices
            )
            arc = centre + _RADIUS * 1j * np.exp(-2j * np.pi * turns)
            outlines[genre].append(np.array([centre, *arc, centre, complex(np.nan, np.nan)], np.complex64))
    for genre, wedges in outlines.items():
        if wedges:
            outline = np.concatenate(wedges)
            yield {
                "name": escape_plotly_text(genre),
                "x": outline.real,
                "y": outline.imag,
                "mode": "none",
                "fill": "toself",
                "fillcolor": colours.get(genre, _OTHER_COLOUR),
                "hoverinfo": "skip",
            }


def _select_non_overlapping(points: np.ndarray) -> Iterator[int]:
    """The indexes of the `points` whose pies overlap no earlier pie."""
    grid: defaultdict[tuple[int, int], list[complex]] = defaultdict(list)
    for row, (x, y) in enumerate(points.tolist()):
        cell_x, cell_y, point = int(x // (2 * _RADIUS)), int(y // (2 * _RADIUS)), complex(x, y)
        neighbours = (other for i in (-1, 0, 1) for j in (-1, 0, 1) for other in grid[cell_x + i, cell_y + j])
        if all(abs(point - other) >= 2 * _RADIUS for other in neighbours):
            grid[cell_x, cell_y].append(point)
            yield row
