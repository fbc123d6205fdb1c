"""Controls that select the scene, which all pages share."""

from collections.abc import Sequence

import streamlit as st

from mpaa_core.app.widgets.controls import bind_value
from mpaa_core.app.widgets.session import get_tab
from mpaa_core.app.workspace import Draft
from mpaa_core.figures.formatting import list_scene_labels
from mpaa_core.figures.scene_list import render_ranking_note, render_scene_row


def render_scene_picker(draft: Draft) -> int:
    """Returns the selected scene's index."""
    tab, labels = get_tab(), list_scene_labels(draft.script)
    index = tab.get_scene_index(draft)
    binding = bind_value("scene", labels[index], lambda label: tab.select_scene(draft, labels.index(label)))
    st.selectbox("Scene", labels, **binding)
    return index


def render_scene_stepper(draft: Draft) -> None:
    """The scene picker, with Previous and Next."""
    step_scene = get_tab().step_scene
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, key="scene-picker"):
        index, last_index = render_scene_picker(draft), len(draft.script.scenes) - 1
        st.button("Previous", disabled=index == 0, on_click=step_scene, args=(draft, -1))
        st.button("Next", disabled=index == last_index, on_click=step_scene, args=(draft, 1))


def render_scene_list(draft: Draft, indexes: Sequence[int], selected_index: int | None = None) -> bool:
    """A clickable row for each scene in `indexes`. Returns whether one was clicked."""
    tab = get_tab()
    assessment, is_clicked = tab.workspace.ratings.get_assessment(draft), False
    with st.container(gap=None):
        for rank, index in enumerate(indexes, 1):
            # A label cannot hold script text, so app.css stretches a transparent button over the row.
            with st.container(key=f"scene-row-{rank}", gap=None):
                st.html(render_scene_row(assessment, index, is_open=index == selected_index))
                is_clicked |= st.button(
                    f"Open top scene {rank}", on_click=tab.select_scene, args=(draft, index)
                )
    st.html(render_ranking_note(assessment, indexes))
    return is_clicked
