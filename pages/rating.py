"""Rating: the likely rating, the target, the content scores, and what the writer may add."""

from functools import partial

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.app.workspace.settings import HintKind
from mpaa_core.explain.film_map import format_searchable_title, load_film_map
from mpaa_core.figures.content_scores import render_content_scores
from mpaa_core.figures.formatting import DISCLAIMER, format_length
from mpaa_core.figures.markup import render_note
from mpaa_core.figures.rating_card import (
    render_hint_effect,
    render_parser_warnings,
    render_rating_card,
    render_target_card,
)
from mpaa_core.figures.scene_list import find_top_scenes
from mpaa_core.rating.hints import GENRES, VISUALS
from mpaa_core.rating.rater import HINTS_UNSUPPORTED
from mpaa_core.rating.scale import FIRST_PG13_YEAR, Rating
from mpaa_core.rating.target import check_target

tab = widgets.get_tab()
ratings, settings = tab.workspace.ratings, tab.workspace.settings
draft = widgets.render_draft_header(
    "Rating", "See the rating your script would get if shot as written, and whether it meets your target."
)
assessment = ratings.get_assessment(draft)


def render_hint_picker(kind: HintKind, label: str, choices: list[str]) -> None:
    st.multiselect(
        label,
        choices,
        format_func=lambda choice: choice[0].upper() + choice[1:],
        placeholder="Choose any that apply",
        select_all=False,
        **widgets.bind_value(
            kind,
            list(getattr(settings.hints, kind)),
            lambda selected: settings.set_hints(kind, tuple(selected)),
        ),
    )
    render_shift(kind)


def render_comparables_picker(film_ratings: dict[str, Rating]) -> None:
    def set_films(films: list[str]) -> None:
        settings.comparable_films = tuple(films)
        settings.set_hints("comparables", tuple(film_ratings[film] for film in films))

    st.multiselect(
        "Films that yours is like",
        list(film_ratings),
        format_func=lambda film: f"{format_searchable_title(film)} · {film_ratings[film]}",
        placeholder="Type a title",
        select_all=False,
        help=f"Choose about five, for their audience and tone. Films from before {FIRST_PG13_YEAR} are left"
        " out, since there was no PG-13 to give them.",
        **widgets.bind_value(
            "comparables", [film for film in settings.comparable_films if film in film_ratings], set_films
        ),
    )
    render_shift("comparables")


def render_shift(kind: HintKind) -> None:
    if getattr(settings.hints, kind):
        st.html(render_hint_effect(*ratings.compare_hint(draft, kind)))
        is_enabled = kind not in settings.disabled_hints
        st.toggle(
            "Count this in the rating",
            **widgets.bind_value(f"count-{kind}", is_enabled, partial(settings.set_hints_enabled, kind)),
        )


rating_column, target_column = st.columns([11, 9])
rating_column.html(render_rating_card(assessment))
target_column.html(render_target_card(assessment, settings.target))
st.html(
    render_note(f"Read from {format_length(draft.script)}. ", DISCLAIMER) + render_parser_warnings(assessment)
)

scores_column, scenes_column = st.columns([11, 9])
with scores_column:
    st.header("What is in it", anchor=False)
    st.html(
        render_content_scores(assessment, settings.target, ratings.rater.checkpoint.usual[settings.target])
    )
with scenes_column:
    st.header("What drives it", anchor=False)
    if widgets.render_scene_list(draft, find_top_scenes(assessment, 3)):
        st.switch_page("pages/scenes.py")
    with st.container(horizontal=True):
        st.page_link("pages/scenes.py", label="Every scene →")
        st.page_link("pages/rule_check.py", label="Every F-word →")
        if check_target(assessment, settings.target).status != "met":
            st.page_link("pages/cuts.py", label=f"Cuts for a {settings.target} →")

st.header("Add what you know", anchor=False)
if not ratings.rater.checkpoint.capabilities.accepts_hints:
    st.html(render_note(HINTS_UNSUPPORTED))
    st.stop()
st.html(
    render_note(
        "A script cannot show everything. Each of these is optional, and holds for all your open drafts."
    )
)
genres, visuals = st.columns(2)
with genres, st.container(key="card-genres"):
    render_hint_picker("genres", "Genres", list(GENRES))
with visuals, st.container(key="card-visuals"):
    render_hint_picker("visuals", "What you plan to show on screen", list(VISUALS))
if film_map := load_film_map(ratings.rater.checkpoint.directory):
    with st.container(key="card-comparables"):
        render_comparables_picker(film_map.films.rating[film_map.films.year >= FIRST_PG13_YEAR].to_dict())
tab.workspace.cuts.prefetch_plan(draft)
