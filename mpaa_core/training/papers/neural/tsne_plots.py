"""The thesis's t-SNE plots of held-out scripts, without and with the extra features."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from markupsafe import Markup
from sklearn.neighbors import NearestNeighbors

from mpaa_core.errors import LensError
from mpaa_core.figures.charts.genre_pies import create_genre_pies
from mpaa_core.figures.markup import join_markup, render_tag
from mpaa_core.figures.palette import RATING_COLOURS
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.evaluation.accuracy import Metrics
from mpaa_core.training.film_map import compute_tsne_layout
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.metadata_features import encode_genres
from mpaa_core.training.papers.neural.extensions import ExtensionRecipe
from mpaa_core.training.papers.neural.runner import ExperimentRunner
from mpaa_core.training.papers.scoring import select_best_seed, write_result

_PLOT_FILE = "maps.svg"
_NEIGHBOUR_COUNT = 10
_MIN_FILM_COUNT = 5
_PLOTTED_GENRES = ("Family", "Horror", "Comedy", "Action", "Romance", "Crime")
_PANEL_WIDTH, _PANEL_HEIGHT, _MARGIN = 172, 100, 6  # a panel contains a plot of 160 by 80


@dataclass(frozen=True, kw_only=True)
class TsneRecipe(ExtensionRecipe):
    """Plots each system's best seed on the test split, or on validation if the corpus has no test split."""

    extras: str = "genre,emotion,similar"

    def run(self, corpus_path: Path, output_directory: Path, work_directory: Path) -> Metrics:
        dataset = FilmDataset(Corpus(corpus_path), work_directory, self.films)
        # Use one text per film: two texts share their extra features, which would inflate the agreement.
        rows = dataset.rows[dataset.rows.split == dataset.rows.split.iloc[-1]].drop_duplicates("imdb_id")
        if len(rows) < _MIN_FILM_COUNT:
            raise LensError(f"The maps require at least {_MIN_FILM_COUNT} held-out films, not {len(rows)}.")
        if not self.extras:
            raise LensError("extras is empty. The maps require at least one extra feature to compare.")
        titles = {"": "Text only", self.extras: f"With {', '.join(self.extra_names)}"}
        labels, genres = dataset.labels[rows.index], encode_genres(dataset)[rows.index]
        layouts, agreement, cpu_seconds = {}, {}, 0.0
        for extras, title in titles.items():
            runner = ExperimentRunner(self.create_base_recipe(extras=extras), dataset)
            module = runner.fit(select_best_seed(dataset, runner.predict_held_out()))
            embeddings = module.predict(rows.index.to_numpy(copy=True)).embeddings
            layouts[title] = compute_tsne_layout(embeddings, labels, 0)
            agreement[title] = _measure_neighbour_agreement(embeddings, labels, genres)
            cpu_seconds += runner.get_cpu_times()["cpu_seconds"]
        (output_directory / _PLOT_FILE).write_text(render_plots(layouts, rows), "utf-8")
        metrics = {"films": len(rows), "nearest_films": agreement}
        return write_result(output_directory, self, cpu_seconds, metrics)


def _measure_neighbour_agreement(
    embeddings: np.ndarray, labels: np.ndarray, genres: np.ndarray
) -> dict[str, float]:
    """Return the fraction of nearest neighbours with the same label, and their mean genre Jaccard index."""
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOUR_COUNT, len(labels) - 1)).fit(embeddings)
    neighbours = search.kneighbors()[1]  # (films, neighbours)
    intersection = np.minimum(genres[:, None], genres[neighbours]).sum(-1)
    union = np.maximum(genres[:, None], genres[neighbours]).sum(-1)
    return {
        "same_rating": float((labels[neighbours] == labels[:, None]).mean()),
        "genre_overlap": float((intersection / np.maximum(union, 1)).mean()),
    }


def render_plots(layouts: Mapping[str, np.ndarray], rows: pd.DataFrame) -> str:
    """Return an SVG with a column per (films, 2) layout: coloured by rating above, and by genre below."""
    panels = []
    rating_legend: dict[str, str] = dict(RATING_COLOURS.items())
    for column, (title, points) in enumerate(layouts.items()):
        traces = list(create_genre_pies(points, rows.genres.tolist(), _PLOTTED_GENRES))
        circles = (
            render_tag("circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r="0.9", fill=RATING_COLOURS[rating])
            for (x, y), rating in zip(points.tolist(), rows.rating, strict=True)
        )
        wedges = (
            render_tag(
                "path", d="".join(_iterate_path_commands(trace["x"], trace["y"])), fill=trace["fillcolor"]
            )
            for trace in traces
        )
        genre_legend = {trace["name"]: trace["fillcolor"] for trace in traces}
        panels.append(_render_panel(column, 0, f"{title}, by rating", rating_legend, join_markup(circles)))
        panels.append(_render_panel(column, 1, f"{title}, by genre", genre_legend, join_markup(wedges)))
    view_box = f"0 0 {_PANEL_WIDTH * len(layouts)} {2 * _PANEL_HEIGHT}"
    background = render_tag("rect", width="100%", height="100%", fill="white")
    attributes = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": view_box,
        "style": "font:3.6px sans-serif",
    }
    return render_tag("svg", background, *panels, **attributes) + "\n"


def _render_panel(column: int, row: int, title: str, legend: Mapping[str, str], shapes: Markup) -> Markup:
    entries = (render_tag("tspan", "● ", fill=colour) + f"{name}\u2003" for name, colour in legend.items())
    return render_tag(
        "g",
        render_tag("text", title, y="-9", style="font:bold 4.4px sans-serif"),
        render_tag("text", *entries, y="-3.5"),
        shapes,
        transform=f"translate({column * _PANEL_WIDTH + _MARGIN} {row * _PANEL_HEIGHT + 16})",
    )


def _iterate_path_commands(xs: np.ndarray, ys: np.ndarray) -> Iterator[str]:
    """Yield SVG path data for a Plotly trace, in which NaN separates polygons."""
    command = "M"
    for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
        if not np.isnan(x):
            yield f"{command}{x:.1f} {y:.1f}"
        command = "M" if np.isnan(x) else " "
