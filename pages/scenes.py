"""Scenes: the timeline, the scenes that matter most, and any scene as a highlighted screenplay page."""

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.explain.emotions import has_lexicon
from mpaa_core.figures.charts.emotions import ABOUT_EMOTIONS, draw_emotion_map
from mpaa_core.figures.charts.timeline import draw_timeline
from mpaa_core.figures.formatting import MEASURE_NAMES
from mpaa_core.figures.highlights import render_highlighted_scene
from mpaa_core.figures.markup import render_note
from mpaa_core.figures.palette import list_measures
from mpaa_core.figures.scene_list import find_top_scenes, render_scene_row

tab = widgets.get_tab()
ratings = tab.workspace.ratings
draft = widgets.render_draft_header(
    "Scenes", "See which scenes drive the rating, and the very words inside them."
)
assessment = ratings.get_assessment(draft)
index = tab.get_scene_index(draft)

timeline_note = (
    "Your script, scene by scene. The taller the bar, the stronger. Click any scene to read it below."
)
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    caption = st.container()
    emotions = has_lexicon() and st.toggle("Emotions", key="emotions", persist_state="session")
    caption.html(render_note(ABOUT_EMOTIONS if emotions else timeline_note))
widgets.render_chart(
    draw_emotion_map(draft.script, index) if emotions else draw_timeline(assessment, index),
    key="timeline",
    on_click=lambda scene: tab.select_scene(draft, scene),
    alt="Emotions, scene by scene"
    if emotions
    else "Attention and content, scene by scene. The top scenes are listed below, and all of them on Report.",
)

with st.container(horizontal=True, vertical_alignment="bottom"):
    measure = st.segmented_control(
        "Rank and shade by",
        list_measures(assessment),
        default="attention",
        required=True,
        format_func=lambda each: MEASURE_NAMES[each],
        key="measure" if assessment.content else "attention-alone",
        persist_state="session",
    )
    widgets.render_scene_stepper(draft)
    if st.button("Edit this scene"):
        st.switch_page("pages/edit.py")

ranking_column, scene_column = st.container(key="scene-reader").columns([4, 7], gap="medium")
with ranking_column:
    st.header("Top scenes", anchor=False)
    widgets.render_scene_list(draft, find_top_scenes(assessment, 8, measure), selected_index=index)
scene_column.html(render_scene_row(assessment, index) + render_highlighted_scene(assessment, index, measure))
