"""Content log: every incident and strong word in page order, for the writer to check and mark."""

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.drafts.content_log import LANGUAGE, LogEntry
from mpaa_core.drafts.marks import MarkKind, mark_incident
from mpaa_core.figures.documents.content_log import describe_view, render_entry
from mpaa_core.figures.markup import render_note
from mpaa_core.figures.rating_card import render_target_card
from mpaa_core.rating.categories import CATEGORIES

PAGE_SIZE = 15
MARK_BUTTONS: dict[MarkKind, str] = {
    "confirmed": "Confirm",
    "shot discreetly": "Shot discreetly",
    "not an incident": "Not an incident",
}

workspace = widgets.get_tab().workspace
draft = widgets.render_draft_header(
    "Content log", "List every incident and strong word, and say how you mean each to be shot."
)
checklist, log = workspace.cuts.get_checklist(draft), workspace.cuts.build_log(draft)


def render_row(entry: LogEntry) -> None:
    key = "-".join(map(str, (entry.scene_index, *entry.spans[0], entry.categories[:1] == (LANGUAGE,))))
    with st.container(key=f"log-row-{key}", gap="xsmall"):
        st.html(render_entry(draft.script, entry))
        with st.container(horizontal=True, gap="xsmall"):
            if entry.mark:
                st.button("Undo", f"once-unmark-{key}", on_click=checklist.remove_mark, args=(entry.mark,))
            elif entry.incident:
                for kind, label in MARK_BUTTONS.items():
                    mark = mark_incident(draft.revision, entry.incident, kind, entry.severity)
                    st.button(label, f"once-{label}-{key}", on_click=checklist.add_mark, args=(mark,))
            is_opened = st.button("Open scene", f"open-scene-{key}", type="tertiary")
    if is_opened:
        widgets.open_entry_dialog(draft, entry)


list_column, status_column = st.columns([7, 4], gap="medium")
with list_column:
    with st.container(horizontal=True, vertical_alignment="bottom", key="log-controls"):
        view = st.segmented_control(
            "Show",
            ["Above my target", *["Checklist"] * log.assessment.has_incidents, "Everything"],
            default="Above my target",
            required=True,
            key=f"log-view-{log.assessment.has_incidents}",
            persist_state="session",
        )
        categories = st.multiselect(
            "Category",
            [LANGUAGE, *CATEGORIES],
            placeholder="All",
            key="log-categories",
            persist_state="session",
        )
    entries = log.select_entries(view, categories)
    st.html(render_note(describe_view(log, view, entries)))
    rows = st.container(gap=None)
    visible = widgets.render_pagination(
        len(entries), PAGE_SIZE, f"log-{draft.id}-{view}-{categories}-{log.target}"
    )
    with rows:
        for index in visible:
            render_row(entries[index])

with status_column, st.container(key="beside"):
    st.html(render_target_card(log.assessment, log.target))
    with st.container(horizontal=True, gap="xsmall"):
        if log.assessment.has_incidents and st.button("Add a missed incident"):
            widgets.open_add_dialog(draft)
        widgets.render_log_download(draft)
    if log.assessment.has_incidents:
        st.html(
            render_note(
                "Your marks count toward the rating, and the memo shows them as yours. “Shot discreetly”"
                " makes an incident one severity milder."
            )
        )
