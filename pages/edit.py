"""Edit: rewrite a scene on its screenplay page, beside the rating."""

from functools import partial

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.drafts.diff import find_changed_words
from mpaa_core.drafts.revision import Revision, strike_scene
from mpaa_core.figures.comparison import create_span_marks
from mpaa_core.figures.edits import render_change_table, render_edit_status
from mpaa_core.figures.formatting import format_scene_title
from mpaa_core.figures.highlights import render_highlighted_scene
from mpaa_core.figures.markup import render_note
from mpaa_core.figures.scene_list import find_top_scenes

tab = widgets.get_tab()
workspace = tab.workspace
draft = widgets.render_draft_header(
    "Edit", "Rewrite a line, strike it or put it off screen, and see the rating at once."
)
assessment, revision, index = (
    workspace.ratings.get_assessment(draft),
    draft.revision,
    tab.get_scene_index(draft),
)
scene = revision.origins[index]

editor_column, rating_column = st.columns([7, 4], gap="medium")
with editor_column:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.render_scene_stepper(draft)
        # The key names the scene, so that a click on an outdated page cannot strike the next one.
        st.button(
            "Strike scene",
            key=f"once-strike-{draft.source_id}-{scene}",
            disabled=len(revision.scenes) == 1,
            on_click=widgets.create_edit_callback(
                draft, lambda latest: latest.apply_step({scene: strike_scene(latest.get_lines(scene))})
            ),
        )
    has_edited_version = not draft.is_edited and any(
        other.is_edited and other.source_id == draft.id for other in workspace.drafts
    )
    st.html(
        render_note(
            "Click any line to rewrite it, strike it, put it off screen or add to it. Enter saves.",
            " This is your upload: an edit here starts another edited draft." * has_edited_version,
        )
    )
    _, added_words = find_changed_words(revision.original.scenes[scene], revision.scenes[scene])
    page = render_highlighted_scene(assessment, index, "attention", create_span_marks(added_words, "added"))
    widgets.render_editor(draft, scene, str(page))

with rating_column, st.container(key="beside"):
    label = "With your edits" if draft.is_edited else "As it stands"
    unedited = workspace.drafts.get_unedited(draft)
    baseline = workspace.ratings.get_assessment(unedited) if unedited else None
    st.html(render_edit_status(label, assessment, workspace.settings.target, baseline))
    widgets.render_edit_tools(draft)
    st.subheader("Where to look", anchor=False)
    widgets.render_scene_list(draft, find_top_scenes(assessment, 3), selected_index=index)

if revision.rewritten:
    st.header("Your changes", anchor=False)
    st.html(render_change_table(revision))
    for struck in sorted(revision.rewritten.keys() - revision.scenes.keys()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Put this scene back",
                key=f"once-restore-{struck}",
                on_click=widgets.create_edit_callback(draft, partial(Revision.restore_scene, scene=struck)),
            )
            st.html(render_note(format_scene_title(revision.original.scenes[struck])))
widgets.render_storage_panel()
