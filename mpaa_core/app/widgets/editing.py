"""The line editor, and the controls of an edited draft."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

import streamlit as st

from mpaa_core.app.widgets.components import load_component, start_download
from mpaa_core.app.widgets.session import get_tab
from mpaa_core.app.workspace import Draft
from mpaa_core.drafts.revision import Revision, find_speech_range
from mpaa_core.figures.edits import format_change_list
from mpaa_core.figures.markup import render_notice
from mpaa_core.writing import export_revision, list_export_extensions


def create_edit_callback(draft: Draft, edit: Callable[[Revision], Revision]) -> Callable[[], None]:
    """A button callback that applies `edit` to the latest version of `draft`."""
    workspace = get_tab().workspace
    return partial(workspace.edits.apply_edit, workspace.edits.get_target_id(draft), edit)


def render_editor(draft: Draft, scene: int, html: str) -> None:
    """`scene` is an index into the unedited script. `html` is that scene's current screenplay page."""
    edits, lines = get_tab().workspace.edits, draft.revision.get_lines(scene)
    kept_positions = (i for i, line in enumerate(lines) if line.state == "kept" and line.kind != "heading")
    elements = zip(kept_positions, draft.revision.scenes[scene].elements, strict=True)
    load_component("editor", html='<div class="lens-editor"></div>', isolate_styles=False)(
        key="editor",
        data={
            "html": html,
            "targetId": edits.get_target_id(draft),
            "scene": scene,
            "lines": [*map(asdict, lines)],
            "speechEnds": [find_speech_range(lines, position)[-1] for position in range(len(lines))],
            "uncertainPositions": [position for position, element in elements if element.uncertain],
            "handledIds": edits.log.handled_ids,
        },
    )


def render_edit_tools(draft: Draft) -> None:
    """Undo, the downloads and a link to Compare. Renders nothing for an unedited draft."""
    if not draft.is_edited:
        return
    stem = get_tab().workspace.drafts.get_file_stem(draft)
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Undo", key="undo", on_click=create_edit_callback(draft, Revision.undo_step))
        is_requested = st.button(
            f"Download {list_export_extensions(draft.revision.original)[0]}", key="once-export"
        )
        changes = format_change_list(draft.upload.name, draft.revision)
        st.download_button("List of changes", changes, f"{stem} - changes.txt", on_click="ignore")
    if is_requested:  # `export_revision` parses the file to verify it, which is too slow for every run
        file = export_revision(draft.revision, draft.upload.content)
        start_download(stem + file.extension, file.content)
        if file.caveat:
            st.html(render_notice(file.caveat))
    st.page_link("pages/compare.py", label="Compare with the upload →")
