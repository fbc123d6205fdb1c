"""Figures for a checkpoint's accuracy, confusion matrix, calibration and typical words."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup
from plotly.graph_objects import Figure

from mpaa_core.explain.evaluation_results import Benchmark
from mpaa_core.explain.film_map import NEAREST, FilmMap, Neighbours
from mpaa_core.figures.formatting import MEASURE_NAMES, format_count
from mpaa_core.figures.markup import render_meter, render_note, render_tag
from mpaa_core.figures.palette import MEASURE_COLOURS, RATING_COLOURS
from mpaa_core.figures.rating_card import render_rating_chip
from mpaa_core.rating.scale import RATINGS, Rating

_ACCENT, _GREY = "#2f8d99", "#8a8d93"

# The screenplay benchmark is listed first.
BENCHMARK_NOTES = {
    "screenplay, as shot": "Screenplays whose swearing was not rewritten on the way to the screen.",
    "screenplay, all drafts": "Every screenplay, even where the finished film swears far more or far less.",
    "dialogue": "Finished films’ subtitles, with no action lines: the task that the research papers measure.",
}
SPLIT_NOTES = {
    "test": "Test films played no part in making the model.",
    "validation": "Validation films were not trained on, but they helped to choose and calibrate the model.",
}


def render_headline(benchmark: Benchmark) -> Markup:
    confusion = np.array(benchmark.confusion)
    distances = np.abs(np.subtract.outer(*[np.arange(len(RATINGS))] * 2))
    accuracy, adjacent = (
        confusion[distances <= max_distance].sum() / benchmark.texts for max_distance in (0, 1)
    )
    low, high = benchmark.weighted_f1_interval
    refused = f" {benchmark.refused:,} could not be read, and count as wrong." if benchmark.refused else ""
    cards = (
        ("Exactly right", f"{accuracy:.0%}", f"Of {format_count(benchmark.texts, 'film')}.{refused}"),
        ("Within one rating", f"{adjacent:.1%}", "As PG-13 is of R, or of PG."),
        (
            "R called milder",
            f"{benchmark.r_films_called_milder:,} of {benchmark.r_films:,}",
            "The mistake that costs a writer most.",
        ),
        (
            "Weighted F1",
            f"{benchmark.weighted_f1:.1f}",
            f"The papers’ measure. 95% interval {low:.1f} to {high:.1f}; macro {benchmark.macro_f1:.1f}.",
        ),
    )
    return render_tag(
        "div.lens-tiles",
        *(
            render_tag(
                "div.lens-card",
                render_tag("p.lens-label", label),
                render_tag("p.lens-headline", value),
                render_note(description),
            )
            for label, value, description in cards
        ),
    )


def render_confusion_matrix(benchmark: Benchmark) -> Markup:
    def render_cell(films: int, total: int, is_correct: bool) -> Markup:
        colour = _ACCENT if is_correct else RATING_COLOURS["R"]
        style = f"background:{colour}{round(150 * (films / max(total, 1)) ** 0.6):02x}"
        return render_tag(
            "td",
            render_tag("b", f"{films:,}"),
            render_tag("small", f"{films / total:.0%}" if films else ""),
            style=style,
        )

    rows = (
        render_tag(
            "tr",
            render_tag("th", "Rated ", render_tag("span", RATINGS[true]), scope="row"),
            *(render_cell(films, sum(row), predicted == true) for predicted, films in enumerate(row)),
        )
        for true, row in enumerate(benchmark.confusion)
    )
    head = render_tag(
        "tr",
        render_tag("td"),
        *(render_tag("th", "Called ", render_tag("span", rating), scope="col") for rating in RATINGS),
    )
    return render_tag("table.lens-confusion", render_tag("thead", head), render_tag("tbody", *rows))


def create_calibration_chart(benchmark: Benchmark) -> Figure:
    confidence, accuracy, texts = (
        np.array([band[key] for band in benchmark.calibration]) for key in ("confidence", "right", "texts")
    )
    ideal = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": {"color": _GREY, "dash": "dot", "width": 1.5}}
    bands = {
        "x": confidence,
        "y": accuracy,
        "customdata": texts,
        "mode": "markers",
        "marker": {"color": _ACCENT, "size": 7 + 21 * np.sqrt(texts / texts.max())},
        "cliponaxis": False,
        "hovertemplate": "Said %{x:.0%}, right %{y:.0%}<br>Films: %{customdata}<extra></extra>",
    }
    axis = {"tickformat": ".0%", "fixedrange": True, "zeroline": False}
    layout = {
        "height": 290,
        "margin": {"l": 56, "r": 16, "t": 14, "b": 44},
        "showlegend": False,
        "xaxis": axis | {"range": [0.25, 1.02], "title": {"text": "How sure it was"}},
        "yaxis": axis | {"range": [0, 1.04], "title": {"text": "How often it was right"}},
    }
    return Figure([ideal | {"hoverinfo": "skip"}, bands], layout)


def describe_calibration(benchmark: Benchmark) -> str:
    bands = (f"{band['confidence']:.0%} sure, right {band['right']:.0%}" for band in benchmark.calibration)
    return f"How often it was right, by how sure it was: {'; '.join(bands)}."


def render_agreement(benchmark: Benchmark) -> Markup:
    if not benchmark.spearman:
        return render_note("None were measured for this checkpoint.")
    return _render_bars(
        *(
            (MEASURE_NAMES[kind], max(rho, 0), MEASURE_COLOURS[kind], f"{rho:.2f}")
            for kind, rho in benchmark.spearman.items()
        )
    )


def render_f1_by_group(groups: Mapping[str, float]) -> Markup:
    if not groups:
        return render_note("Too few films to say.")
    return _render_bars(*((name, f1 / 100, _ACCENT, f"{f1:.0f}") for name, f1 in groups.items()))


def render_neighbour_scores(neighbours: Neighbours) -> Markup:
    methods = (
        ("By the model", neighbours.by_model, _ACCENT),
        ("As drawn on its map", neighbours.on_map, _ACCENT),
        ("By word counts", neighbours.by_words, _GREY),
        ("By chance", neighbours.by_chance, _GREY),
    )
    return render_tag(
        "div.lens-card",
        render_tag("p.lens-label", "Of a new script’s ten nearest films, how many share its rating"),
        _render_bars(
            *((method, films / NEAREST, colour, f"{films:.1f}") for method, films, colour in methods)
        ),
        render_note(
            f"The mean over {format_count(neighbours.texts, 'validation text')},"
            " placed among the training films."
        ),
    )


def render_typical_words(film_map: FilmMap) -> Markup:
    """Beside each word, a small bar for each rating: the fraction of its films that contain the word."""

    def render_row(word: str, fractions: Mapping[Rating, float], rating: Rating) -> Markup:
        heights = {each: max(fraction / fractions[rating], 0.06) for each, fraction in fractions.items()}
        bars = (
            render_tag("i", style=f"height:{h:.0%};background:{RATING_COLOURS[r]}")
            for r, h in heights.items()
        )
        summary = ", ".join(f"{fraction:.0%} of {each} films" for each, fraction in fractions.items())
        return render_tag(
            "li",
            render_tag("b", word),
            render_tag("span", *bars),
            render_tag("small", f"{fractions[rating]:.0%}"),
            title=f"Said in {summary}",
        )

    cards = (
        render_tag(
            "div.lens-card.lens-words",
            render_tag("p", render_rating_chip(rating)),
            render_tag("ul", *(render_row(word, fractions, rating) for word, fractions in words.items())),
        )
        for rating, words in film_map.typical_words.items()
    )
    return render_tag("div.lens-tiles", *cards)


def _render_bars(*rows: tuple[str, float, str, str]) -> Markup:
    return render_tag(
        "div.lens-bars",
        *(
            render_tag(
                "div", render_tag("span", name), render_meter(fraction, colour), render_tag("b", value)
            )
            for name, fraction, colour, value in rows
        ),
    )
