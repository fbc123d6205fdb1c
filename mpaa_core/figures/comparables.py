"""Renders the films nearest to a draft, and the rating distribution of each overlay."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

from mpaa_core.explain.film_map import IMPLIED_TAGS, FilmMap, Overlay, contains_any
from mpaa_core.figures.charts.film_map import format_overlay_name
from mpaa_core.figures.formatting import format_count
from mpaa_core.figures.markup import join_markup, render_note, render_table, render_tag
from mpaa_core.figures.rating_card import render_rating_chip, render_stacked_bar
from mpaa_core.rating.scale import FIRST_PG13_YEAR, RATINGS


def render_comparables(nearest: pd.DataFrame, subject: str) -> Markup:
    """`nearest` comes from `FilmMap.find_nearest`, and `subject` names what they are near."""
    if nearest.empty:
        return render_note("No film is left to compare with. Loosen the filters.")
    rating_counts = Counter(nearest.rating)
    film_count = max(rating_counts.values())
    first, *tied = (rating for rating in RATINGS if rating_counts[rating] == film_count)
    tie = "".join(f", {'and ' * (rating == tied[-1])}{film_count} {rating}" for rating in tied)
    summary = render_tag(
        "p.lens-lead",
        render_tag("b", f"{film_count} of the {format_count(len(nearest), 'film')}"),
        " nearest to ",
        render_tag("i", subject),
        f" {'was' if film_count == 1 else 'were'} rated {first}{tie}{': a tie' * bool(tied)}.",
    )
    rows = (
        (
            join_markup([render_tag("b", film.title), " ", render_tag("small", str(film.year))]),
            render_rating_chip(film.rating),
            _render_tags(film.tags),
            ", ".join(film.genres),
            "Yes" if film.split == "train" else "No",
        )
        for film in nearest.itertuples()
    )
    headings = ("Film", "Rated", "The board named", "Genres", "Trained on")
    description = "Nearest first. They are alike in content and tone, which says nothing of plot or quality."
    if (nearest.year < FIRST_PG13_YEAR).any():
        description += " PG-13 began in 1984, so an older film’s rating may be another today."
    return render_tag(
        "div.lens-stack",
        summary,
        render_table(headings, rows, "Nearest films", "films"),
        render_note(description),
    )


def _render_tags(tags: Sequence[str]) -> Markup:
    implied = {IMPLIED_TAGS.get(name) for name in tags}
    chips = join_markup(render_tag("span.lens-chip", name) + " " for name in tags if name not in implied)
    return chips or render_tag("small", "No reason on record")


def render_overlay_ratings(visible: pd.DataFrame, overlays: Sequence[Overlay]) -> Markup:
    """The distribution of ratings among the `visible` films that match each overlay."""
    films = visible.drop_duplicates("imdb_id")
    rows = []
    for overlay in overlays:
        rating_counts = Counter(films.rating[contains_any(films[overlay.source], overlay.name)])
        bar = (
            render_stacked_bar({rating: rating_counts[rating] for rating in RATINGS})
            if rating_counts
            else render_tag("span")
        )
        rows.append(
            render_tag(
                "div",
                render_tag("b", format_overlay_name(overlay)),
                bar,
                render_tag("small", format_count(rating_counts.total(), "film")),
            )
        )
    caveat = render_note("Keyword lists are partial, and a reason names only what reached the film’s rating.")
    return render_tag(
        "div.lens-card",
        render_tag("p.lens-label", "How they were rated"),
        render_tag("div.lens-bars", *rows),
        caveat,
    )


def render_coverage(film_map: FilmMap, visible: pd.DataFrame) -> Markup:
    """How many films are `visible`, and how many of those are in the training split."""
    films = visible.drop_duplicates("imdb_id")
    trained_count = int((films.split == "train").sum())
    return render_note(
        f"Showing {len(films):,} of {format_count(len(film_map.films), 'film')},"
        " with a mark for each screenplay and"
        f" each film’s dialogue. The model was trained on {trained_count:,} of them, and not on the other"
        f" {len(films) - trained_count:,}."
    )
