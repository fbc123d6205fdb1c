"""Compare: two drafts side by side, down to the words that changed."""

from functools import partial

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.explain.film_map import load_film_map
from mpaa_core.figures.charts.film_map import draw_drafts_on_map
from mpaa_core.figures.charts.timeline import draw_timeline
from mpaa_core.figures.charts.trend import draw_trend
from mpaa_core.figures.comparison import (
    describe_shifts,
    render_change_row,
    render_draft_cards,
    render_incident_changes,
    render_scene_pages,
    render_score_changes,
    render_summary,
)
from mpaa_core.figures.markup import render_note, render_notice

PAGE_SIZE = 9

tab = widgets.get_tab()
ratings, settings = tab.workspace.ratings, tab.workspace.settings
widgets.render_draft_header(
    "Compare", "See what a rewrite changed, and what each change did to the rating.", show_draft_picker=False
)
if len(tab.workspace.drafts) < 2:
    with st.container(key="empty", horizontal_alignment="center"):
        st.subheader("It takes two drafts", anchor=False, text_alignment="center")
        st.markdown("Upload another, in any format, or edit this one here.", text_alignment="center")
        with st.container(horizontal=True, horizontal_alignment="center"):
            st.page_link("pages/home.py", label="Upload a draft →")
            st.page_link("pages/edit.py", label="Edit this one →")
    st.stop()

compared = tab.get_compared_drafts()
for side, column in enumerate(st.columns(2)):
    with column:
        widgets.render_draft_picker(
            ("Before", "After")[side], compared[side], partial(tab.select_compared_draft, side)
        )
old, new = ((draft.name, ratings.get_assessment(draft)) for draft in compared)
comparison = tab.get_comparison()
related = tab.list_related_drafts(compared[1])
if compared[0].id not in {draft.id for draft in related}:
    st.html(
        render_notice("These two share almost no lines or characters, so they seem to be different scripts.")
    )
st.html(render_draft_cards(old, new))
summary_column, scores_column = st.columns(2)
summary_column.html(render_summary(comparison))
scores_column.html(render_score_changes(comparison))

if comparison.new.has_incidents:
    st.header("Incidents", anchor=False)
    st.html(render_incident_changes(comparison))

st.header("Changed scenes", anchor=False)
opened = None
if changes := comparison.changes:
    unranked = "In the script’s order. This checkpoint cannot say how much of the move is due to each."
    st.html(render_note(unranked if changes[0].shift is None else describe_shifts(comparison)))
    key = f"change-{id(comparison)}"
    opened = changes[min(st.session_state.get(key, 0), len(changes) - 1)]
    rows = st.container(horizontal=True, gap="xsmall", key="change-rows")
    for rank in widgets.render_pagination(len(changes), PAGE_SIZE, f"{key}-page"):
        with rows, st.container(key=f"scene-row-{rank}", gap=None):
            st.html(render_change_row(comparison, changes[rank], is_open=changes[rank] is opened))
            st.button(f"Open change {rank + 1}", on_click=st.session_state.update, args=({key: rank},))
    st.html(render_scene_pages(comparison, opened.pairing, (old[0], new[0])))
    st.html(
        render_note("Words that went are struck through, new words are underlined, and attention is shaded.")
    )
else:
    st.html(render_note("None: every scene says the same in both."))

st.header("Scene by scene", anchor=False)
marked = (opened.pairing.old, opened.pairing.new) if opened else (None, None)
for label, (name, assessment), scene in zip(("Before", "After"), (old, new), marked, strict=True):
    st.html(render_note(f"{label} · {name}"))
    widgets.render_chart(
        draw_timeline(assessment, scene), key=f"timeline-{label}", alt=f"{label}: every scene"
    )

if len(related) > 2:
    st.header("Draft by draft", anchor=False)
    st.html(
        render_note("The expected rating of this script’s open drafts, in the order that you opened them.")
    )
    all_drafts = [(draft.name, ratings.get_assessment(draft)) for draft in related]
    widgets.render_chart(
        draw_trend(all_drafts, settings.target), key="trend", alt="The expected rating of each draft"
    )

if load_film_map(ratings.rater.checkpoint.directory):
    st.header("On the map of films", anchor=False)
    widgets.render_chart(
        draw_drafts_on_map(ratings.rater.checkpoint, (old, new)), key="map", alt="Both drafts among the films"
    )
