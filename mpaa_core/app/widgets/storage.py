"""Renders the workspace's storage status, and its download and erase buttons."""

from functools import partial

import streamlit as st

from mpaa_core.app.storage.workspace_file import WORKSPACE_EXTENSION, export_workspace
from mpaa_core.app.widgets.controls import render_dismissible
from mpaa_core.app.widgets.session import get_store, get_tab
from mpaa_core.figures.formatting import format_count
from mpaa_core.figures.markup import render_note, render_notice

_STORAGE_NOTE = (
    "Your drafts, edits and choices are saved in this browser, encrypted. A browser may clear them: when you"
    " clear its site data or close a private window, when the disk is nearly full, or in Safari after a week"
    " without a visit. For a lasting copy, download the workspace, and drop it on Home to open it again. That"
    " file is not encrypted."
)


def render_unreadable_notice() -> None:
    if (record_count := len(get_store().unreadable_keys)) and "unreadable-dismissed" not in st.session_state:
        message = (
            f"This browser holds {format_count(record_count, 'record')} that could not be opened:"
            " damaged, or saved"
            " by a newer version or another installation of MPAA Lens. Nothing has been deleted."
        )
        on_dismiss = partial(st.session_state.update, {"unreadable-dismissed": True})
        render_dismissible(
            render_notice(message, title="Some saved work could not be opened"), "records", on_dismiss
        )


def render_storage_panel() -> None:
    store, tab = get_store(), get_tab()
    if not (tab.workspace.drafts or store.unreadable_keys or tab.workspace.edits.log.rejected):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="storage-panel"):
        st.html(render_note(_STORAGE_NOTE))
        st.download_button(
            "Download the workspace",
            partial(export_workspace, tab),
            f"workspace{WORKSPACE_EXTENSION}",
            "application/octet-stream",
            on_click="ignore",
            disabled=not tab.workspace.drafts,
        )
        with st.popover("Erase everything"):
            st.html(
                render_note(
                    "Every draft, edit and choice goes, from this browser and all its tabs, for good."
                )
            )
            st.button("Erase it all", type="primary", on_click=store.erase_workspace)
