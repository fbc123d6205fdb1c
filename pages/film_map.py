"""Map of films: the drafts' positions among rated films, and the nearest films."""

from typing import Any

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.explain.film_map import FilmMap, Filters, format_searchable_title, load_film_map
from mpaa_core.figures.charts import film_map as maps
from mpaa_core.figures.charts.genre_pies import PIES_NOTE
from mpaa_core.figures.comparables import render_comparables, render_coverage, render_overlay_ratings
from mpaa_core.figures.formatting import format_count
from mpaa_core.figures.markup import render_note, render_notice, render_tag
from mpaa_core.rating.scale import RATINGS

TITLE = "Map of films"


def persist_widget(name: str) -> dict[str, Any]:
    """Keyword arguments that preserve a widget's value across pages."""
    return {"key": f"map-{name}", "persist_state": "session"}


def reset_filters() -> None:
    """The filters' keys include this counter, so they remount with their defaults."""
    st.session_state["map-filter-generation"] += 1


def render_filters(film_map: FilmMap) -> Filters:
    generation = st.session_state.setdefault("map-filter-generation", 0)

    def persist_filter(name: str) -> dict[str, Any]:
        return persist_widget(f"{name}-{generation}")

    ratings = st.pills("Rating", RATINGS, selection_mode="multi", **persist_filter("ratings"))
    genres = st.multiselect(
        "Genre", film_map.genres, placeholder="Any", select_all=False, **persist_filter("genres")
    )
    all_years = first, last = int(film_map.texts.year.min()), int(film_map.texts.year.max())
    years = st.slider("Year", first, last, all_years, **persist_filter("years")) if first < last else None
    kinds = st.pills(
        "Kind of text",
        list(maps.KIND_NAMES),
        selection_mode="multi",
        format_func=lambda kind: maps.KIND_NAMES[kind],
        **persist_filter("kinds"),
    )
    correct_only = st.toggle("Correctly predicted only", **persist_filter("correct"))
    held_out_only = st.toggle("Only films that the model was not trained on", **persist_filter("held-out"))
    return Filters(ratings, genres, kinds, None if years == all_years else years, correct_only, held_out_only)


tab = widgets.get_tab()
get_assessment = tab.workspace.ratings.get_assessment
if tab.draft or tab.uploads.queue:
    widgets.render_draft_header(TITLE, "See where your script stands among rated films.")
else:
    st.title(TITLE, anchor=False)
film_map = load_film_map(tab.workspace.ratings.rater.checkpoint.directory)
if film_map is None:
    st.html(render_notice(maps.NO_MAP, title="There is no map to show"))
    st.stop()

overlay_counts = film_map.overlays
st.html(render_note(maps.HOW_TO_READ))
with st.container(horizontal=True, vertical_alignment="bottom", key="map-controls"):
    colouring = st.selectbox(
        "Colour by",
        list(maps.COLOURING_NAMES),
        format_func=lambda each: maps.COLOURING_NAMES[each],
        width=180,
        **persist_widget("colouring"),
    )
    overlays = st.multiselect(
        "Mark films with",
        list(overlay_counts),
        format_func=lambda each: (
            f"{maps.format_overlay_name(each)} · {format_count(overlay_counts[each], 'film')}"
        ),
        placeholder="Blood, nudity, drug use…",
        max_selections=maps.MAX_OVERLAYS,
        select_all=False,
        **persist_widget("overlays"),
    )
    found = st.selectbox(
        "Find a film",
        film_map.films.index.tolist(),
        None,
        format_searchable_title,
        placeholder="Type a title",
        width=250,
        **persist_widget("found"),
    )
    layout = st.segmented_control(
        "Layout",
        list(maps.LAYOUT_NAMES),
        default="tsne",
        required=True,
        format_func=lambda each: maps.LAYOUT_NAMES[each],
        **persist_widget("layout"),
    )
    with st.popover("Filter"):
        filters = render_filters(film_map)

visible, filter_labels = film_map.filter_texts(filters), maps.describe_filters(filters)
drafts = [(draft.name, get_assessment(draft)) for draft in tab.workspace.drafts]
view = maps.MapView(layout, colouring, overlays, filters.genres, found)
with st.container():  # present even when empty, so that the map below is not remounted
    if filter_labels:
        with st.container(horizontal=True, vertical_alignment="center", key="active-filters"):
            chips = (render_tag("span.lens-chip", label) + " " for label in filter_labels)
            st.html(render_note("Filtered: ", *chips), width="content")
            st.button("Reset filters", on_click=reset_filters)
    if visible.empty:
        st.html(render_notice("No film passes all of these filters."))
widgets.render_chart(
    maps.draw_film_map(film_map, visible, view, drafts),
    key="map",
    alt="Map of films. The films nearest to your draft, or to one that you find, are listed below.",
)
st.html(
    render_coverage(film_map, visible)
    + render_note("Zoom with the buttons above the map, or drag a box. Double-click to zoom out.")
)
if colouring == "genres":
    st.html(render_note(PIES_NOTE))
filter_note = render_note(f"Among the films that pass your filters: {'; '.join(filter_labels)}.") * bool(
    filter_labels
)
if overlays:
    st.html(filter_note + render_overlay_ratings(visible, overlays))

if found:
    film = film_map.films.loc[found]
    st.header("Films like the one you found", anchor=False)
    others = visible[visible.imdb_id != film.imdb_id]
    st.html(
        filter_note + render_comparables(film_map.find_nearest(film_map.embeddings[film.text], others), found)
    )
st.header("Your comparables", anchor=False)
if draft := tab.draft:
    st.html(
        filter_note
        + render_comparables(film_map.find_nearest(get_assessment(draft).embedding, visible), draft.name)
    )
else:
    st.page_link("pages/home.py", label="Open a script to see it on the map, with its nearest films →")
