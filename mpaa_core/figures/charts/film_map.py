"""The map of films, with overlays and the writer's drafts on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from mpaa_core.errors import CheckpointError
from mpaa_core.explain.film_map import (
    FilmMap,
    Filters,
    Layout,
    Overlay,
    contains_any,
    get_coordinates,
    load_film_map,
)
from mpaa_core.explain.relatedness import group_related
from mpaa_core.figures.charts.genre_pies import create_genre_pies
from mpaa_core.figures.charts.labels import shorten_names
from mpaa_core.figures.formatting import MEASURE_NAMES
from mpaa_core.figures.markup import escape_plotly_text
from mpaa_core.figures.palette import OVERLAY_COLOURS, RATING_COLOURS, RATING_SYMBOLS, SCORE_RAMP
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.checkpoint import Checkpoint
from mpaa_core.rating.scale import CONTENTS, RATINGS, Content

Colouring = Literal["rating", "called", "genres"] | Content
Trace = dict[str, Any]

COLOURING_NAMES: dict[Colouring, str] = {
    "rating": "True rating",
    "called": "Predicted rating",
    **{kind: f"{MEASURE_NAMES[kind]} score" for kind in CONTENTS},
    "genres": "Genres, as pies",
}
LAYOUT_NAMES: dict[Layout, str] = {"tsne": "t-SNE", "umap": "UMAP"}
KIND_NAMES = {"screenplay": "Screenplay", "dialogue": "Dialogue"}

HOW_TO_READ = (
    "Each mark is a rated film, and films that read alike to the model stand together: the mildest toward"
    " the left, the hardest toward the right."
)
NO_MAP = "This checkpoint carries no map of films. The default one does."

_OVERLAY_SYMBOLS = ("circle-open", "x-thin-open", "diamond-open", "cross-thin-open", "triangle-down-open")
MAX_OVERLAYS = len(_OVERLAY_SYMBOLS)
# Markers above the films are dark with a light outline, or the reverse, so they are visible in both themes.
_DARK, _LIGHT, _GREY = "#1c1f24", "#ffffff", "#8a8d93"
_MAX_NAME_LENGTH = 34


@dataclass(frozen=True)
class MapView:
    """Display options. `genres` get the first pie colours. `found` is a name in `FilmMap.films`."""

    layout: Layout = "tsne"
    colouring: Colouring = "rating"
    overlays: Sequence[Overlay] = ()
    genres: Sequence[str] = ()
    found: str | None = None
    height: int = 570


def draw_drafts_on_map(checkpoint: Checkpoint, drafts: Sequence[tuple[str, Assessment]]) -> Figure:
    """Every film, with the named drafts. A line joins the drafts of one script, in order."""
    film_map = load_film_map(checkpoint.directory)
    if film_map is None:
        raise CheckpointError(NO_MAP)
    return draw_film_map(film_map, film_map.texts, MapView(height=500), drafts)


def draw_film_map(
    film_map: FilmMap, visible: pd.DataFrame, view: MapView, drafts: Sequence[tuple[str, Assessment]] = ()
) -> Figure:
    """`visible` is a subset of `film_map.texts`. The axis ranges cover the whole map regardless."""
    max_x, max_y = get_coordinates(film_map.texts, view.layout).max(0).tolist()
    traces = [*_create_overlay_traces(visible, view), *_create_film_traces(visible, view)]
    labels: list[dict[str, Any]] = []
    if drafts:
        coordinates = np.array(
            [film_map.project_embedding(draft.embedding, view.layout) for _, draft in drafts]
        )
        traces += _create_draft_traces(drafts, coordinates)
        labels += _create_draft_labels(drafts, coordinates, max_x, max_y)
    if view.found:
        position = get_coordinates(film_map.films.loc[[view.found]], view.layout)
        marker = {"symbol": "circle", "size": 13, "color": _LIGHT, "line": {"color": _DARK, "width": 3}}
        hover = _format_hover_texts(film_map.films.loc[[view.found]])
        traces.append(_create_trace(position, marker, hover, name="found", showlegend=False))
        labels.append(
            _create_annotation(view.found, position[0], max_x, -30 if position[0, 1] < 0.85 * max_y else 30)
        )
    axis = {"visible": False}
    layout = {
        "height": view.height,
        "margin": {"l": 0, "r": 0, "t": 34, "b": 0},
        "xaxis": axis | {"range": [-0.03 * max_x, 1.03 * max_x]},
        "yaxis": axis | {"range": [-0.04 * max_y, 1.04 * max_y], "scaleanchor": "x"},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant"}
        | {"uirevision": f"{view.colouring} {view.overlays} {view.genres}"},
        "showlegend": True,
        # The zoom resets only when the layout changes, or when a film is found that may be out of view.
        "uirevision": f"{view.layout} {view.found}",
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "bgcolor": _DARK, "bordercolor": _GREY, "font": {"color": _LIGHT}},
        "annotations": labels,
    }
    return Figure(traces, layout)


def format_overlay_name(overlay: Overlay) -> str:
    return f"{overlay.name} ({'keyword' if overlay.source == 'keywords' else 'official reason'})"


def describe_filters(filters: Filters) -> list[str]:
    """A label for each active filter."""
    labels = [
        filters.ratings and f"Rated {' or '.join(filters.ratings)}",
        " or ".join(filters.genres),
        filters.years and "{} to {}".format(*filters.years),
        " or ".join(KIND_NAMES[kind] for kind in filters.kinds),
        filters.correct_only and "Correctly predicted",
        filters.unseen_only and "Not trained on",
    ]
    return [str(label) for label in labels if label]


def _create_trace(
    points: np.ndarray, marker: dict[str, Any], hover: np.ndarray | None, **options: Any
) -> Trace:
    # SVG, since WebGL is missing on some machines and prints blank. chart.js reads `markerCount`.
    hover_options = {"hoverinfo": "skip"} if hover is None else {"hoverinfo": "text", "hovertext": hover}
    coordinates = {"x": points[:, 0], "y": points[:, 1], "meta": {"markerCount": len(points)}}
    return {"mode": "markers", **coordinates, "marker": marker, **hover_options, **options}


def _create_film_traces(visible: pd.DataFrame, view: MapView) -> Iterator[Trace]:
    """With overlays selected, films that match none are grey."""
    points, hover = get_coordinates(visible, view.layout), _format_hover_texts(visible, view.colouring)
    size = float(np.clip(400 / np.sqrt(len(visible) + 1), 5, 9)) * min(1, view.height / 500)
    marker = {"size": size, "opacity": 0.8, "line": {"width": 0}}
    grey = {"size": 4, "opacity": 0.3, "color": _GREY}
    if view.overlays:
        has_overlay = np.any([contains_any(visible[each.source], each.name) for each in view.overlays], 0)
        yield _create_trace(points[~has_overlay], grey, hover[~has_overlay], showlegend=False)
        visible, points, hover = visible[has_overlay], points[has_overlay], hover[has_overlay]
    if view.colouring == "genres":
        yield _create_trace(points, grey, hover, showlegend=False)
        yield from create_genre_pies(points, visible.genres.tolist(), view.genres)
    elif view.colouring in CONTENTS:
        scores = visible[view.colouring].to_numpy()
        order = np.argsort(scores)  # the strongest on top
        title = {"text": COLOURING_NAMES[view.colouring], "side": "right"}
        bar = {"title": title, "thickness": 10, "len": 0.6, "outlinewidth": 0}
        colour_scale = {
            "color": scores[order],
            "colorscale": SCORE_RAMP,
            "cmin": 0,
            "cmax": 10,
            "colorbar": bar,
        }
        yield _create_trace(points[order], marker | colour_scale, hover[order], showlegend=False)
    else:
        # The rarer, milder ratings go on top.
        for rank, rating in reversed(list(enumerate(RATINGS))):
            mask = (visible[view.colouring] == rating).to_numpy()
            style = marker | {"color": RATING_COLOURS[rating], "symbol": RATING_SYMBOLS[rating]}
            style["size"] = size * (1.35 if rating == "G" else 1)  # a triangle has a smaller area
            yield _create_trace(points[mask], style, hover[mask], name=rating, legendrank=rank)


def _create_overlay_traces(visible: pd.DataFrame, view: MapView) -> Iterator[Trace]:
    for index, overlay in enumerate(view.overlays):
        matches = visible[contains_any(visible[overlay.source], overlay.name)]
        marker = {"symbol": _OVERLAY_SYMBOLS[index], "size": 11, "color": OVERLAY_COLOURS[index]}
        name = escape_plotly_text(f"{format_overlay_name(overlay)}: {matches.imdb_id.nunique():,}")
        yield _create_trace(
            get_coordinates(matches, view.layout), marker | {"line": {"width": 1.3}}, None, name=name
        )


def _format_hover_texts(texts: pd.DataFrame, colouring: Colouring = "rating") -> np.ndarray:
    scores = [""] * len(texts)
    if colouring in CONTENTS:
        scores = [f" · {colouring} {score:.1f}" for score in texts[colouring]]
    columns = (
        texts[name].tolist() for name in ("title", "year", "rating", "called", "genres", "kind", "split")
    )
    return np.array(
        [
            f"<b>{escape_plotly_text(title)}</b> ({year})<br>Rated {rating} · predicted {predicted}{score}"
            f"<br>{escape_plotly_text(', '.join(genres))}"
            f"<br>{KIND_NAMES[kind]} · {'trained on' if split == 'train' else 'not trained on'}"
            for title, year, rating, predicted, genres, kind, split, score in zip(
                *columns, scores, strict=True
            )
        ],
        object,
    )


def _create_draft_traces(
    drafts: Sequence[tuple[str, Assessment]], coordinates: np.ndarray
) -> Iterator[Trace]:
    groups = [group for group in group_related([draft.script for _, draft in drafts]) if len(group) > 1]
    for group, (colour, width) in product(groups, ((_LIGHT, 5.5), (_DARK, 2.2))):
        line = {"color": colour, "width": width}
        yield _create_trace(
            coordinates[group], {}, None, mode="lines", line=line, name="rewrites", showlegend=False
        )
    star = {"symbol": "star", "size": 21, "color": _LIGHT, "line": {"color": _DARK, "width": 2}}
    hover = np.array(
        [f"<b>{escape_plotly_text(name)}</b><br>Likely {draft.rating}" for name, draft in drafts]
    )
    yield _create_trace(coordinates, star, hover, name="Your drafts" if len(drafts) > 1 else "Your draft")


def _create_draft_labels(
    drafts: Sequence[tuple[str, Assessment]], coordinates: np.ndarray, max_x: float, max_y: float
) -> Iterator[dict[str, Any]]:
    # Drafts are often close together, so the upper labels are offset up and the lower down, within the plot.
    upper_count = (len(drafts) + 1) // 2
    ranks = np.argsort(np.argsort(-coordinates[:, 1], kind="stable")).tolist()
    names = shorten_names([name for name, _ in drafts], _MAX_NAME_LENGTH)
    for index, (name, position, rank) in enumerate(zip(names, coordinates, ranks, strict=True)):
        if 0.2 * max_y < position[1] < 0.8 * max_y:
            y_offset = (
                -34 - 26 * (upper_count - 1 - rank) if rank < upper_count else 34 + 26 * (rank - upper_count)
            )
        else:
            y_offset = 34 + 26 * rank if position[1] > max_y / 2 else -34 - 26 * (len(drafts) - 1 - rank)
        yield _create_annotation(
            f"{index + 1} · {name}" if len(drafts) > 1 else name, position, max_x, y_offset
        )


def _create_annotation(text: str, position: np.ndarray, max_x: float, y_offset: int) -> dict[str, Any]:
    return {
        "text": escape_plotly_text(text),
        "x": float(position[0]),
        "y": float(position[1]),
        "ax": 0,
        "ay": y_offset,
        "xanchor": ("left", "center", "center", "center", "right")[min(int(5 * position[0] / max_x), 4)],
        "standoff": 9,
        "arrowcolor": _GREY,
        "arrowwidth": 1.5,
        "arrowhead": 0,
        "bgcolor": _DARK,
        "bordercolor": _LIGHT,
        "borderpad": 3,
        "font": {"color": _LIGHT, "size": 13},
    }
