"""The dialogs that show a log entry in its scene, and that add a missed incident."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from mpaa_core.app.widgets.components import load_component
from mpaa_core.app.widgets.controls import bind_value
from mpaa_core.app.widgets.scenes import render_scene_picker
from mpaa_core.app.widgets.session import get_tab
from mpaa_core.app.workspace import Draft
from mpaa_core.drafts.content_log import LogEntry
from mpaa_core.drafts.marks import anchor_mark, split_range
from mpaa_core.figures.documents.content_log import render_marked_scene
from mpaa_core.figures.documents.memo import MAX_COMMENT_LENGTH
from mpaa_core.figures.documents.page_budget import truncate_text
from mpaa_core.figures.markup import render_note, render_tag
from mpaa_core.figures.rule_check import render_uses_table
from mpaa_core.rating.categories import CATEGORIES, SEVERITIES
from mpaa_core.rating.incidents import IncidentMark
from mpaa_core.rating.rules import Use

_OPTION_WIDTH = 45  # em


@st.dialog("In its scene", width="medium", on_dismiss="rerun")
def open_entry_dialog(draft: Draft, entry: LogEntry) -> None:
    tab = get_tab()
    checklist = tab.workspace.cuts.get_checklist(draft)
    tab.select_scene(draft, entry.scene_index)
    st.html(render_tag("b", entry.label) + render_marked_scene(draft.script, entry))
    with st.container(key="scene-scroll"):
        load_component("scene_links")(key="scene-scroll-script", data={"shouldScroll": True})
    is_incident = entry.use is None
    st.text_input(
        "Your comment, for the memo and the notes",
        max_chars=MAX_COMMENT_LENGTH,
        autocomplete="off",
        **bind_value(
            f"comment-{draft.id}-{hash((entry.scene_index, entry.spans))}",
            checklist.get_comment(entry.scene_index, entry.spans, is_incident),
            partial(checklist.set_comment, entry.scene_index, entry.spans, is_incident),
        ),
    )
    with st.container(horizontal=True):
        if st.button("Done", type="primary"):
            st.rerun()
        if st.button("Edit this scene"):
            st.switch_page("pages/edit.py")


@st.dialog("Add a missed incident", width="medium")
def open_add_dialog(draft: Draft) -> None:
    scene_index = render_scene_picker(draft)
    scene = draft.script.scenes[scene_index]
    end = (len(scene.elements) - 1, len(scene.elements[-1].text)) if scene.elements else (-1, 0)
    spans = [*split_range(scene, (0, 0), end)]
    if not spans:
        st.html(render_note("This scene has no action or dialogue to mark."))
        return
    labels = [f"{n}. {truncate_text(span.get_text(scene), _OPTION_WIDTH)}" for n, span in enumerate(spans, 1)]
    first = labels.index(st.selectbox("First sentence", labels, key=f"first-{scene_index}"))
    last = labels.index(st.selectbox("Last sentence", labels[first:], key=f"last-{scene_index}-{first}"))
    category = st.selectbox("Category", CATEGORIES, None, placeholder="Choose one")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        severity = st.segmented_control(
            "Severity, as it will be shot", SEVERITIES, default="R", required=True
        )
        on_screen = st.checkbox("On screen", True)
    if st.button("Add it", type="primary", disabled=category is None, key="once-add-incident") and category:
        start, end = (spans[first].element, spans[first].start), (spans[last].element, spans[last].end)
        mark = IncidentMark(scene_index, start, end, severity, (category,), on_screen)
        get_tab().workspace.cuts.get_checklist(draft).add_mark(anchor_mark(draft.revision, mark))
        st.rerun()


def render_linked_uses(draft: Draft, uses: Sequence[Use]) -> None:
    """A table of `uses` in which a row opens its scene."""
    st.html(render_uses_table(draft.script, uses, has_links=True))
    with st.container(key="scene-links"):
        links = load_component("scene_links")(
            key="scene-links-script", data={}, on_clicked_change=lambda: None
        )
    if (row := links.get("clicked")) in range(len(uses)):
        entries = get_tab().workspace.cuts.build_log(draft).entries
        open_entry_dialog(draft, next(entry for entry in entries if entry.use == uses[row]))
