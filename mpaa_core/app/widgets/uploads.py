"""The drop zone, the progress of uploads, and their results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mpaa_core.app.storage.workspace_file import WORKSPACE_EXTENSION, import_workspace
from mpaa_core.app.widgets.controls import render_dismissible
from mpaa_core.app.widgets.session import get_tab
from mpaa_core.app.workspace import Tab, Upload
from mpaa_core.app.workspace.uploads import RejectedUpload
from mpaa_core.errors import LensError
from mpaa_core.figures.markup import render_notice


def render_drop_zone() -> None:
    """Accepts any extension, so that the reader can report why a file is invalid."""
    tab, generation = get_tab(), st.session_state.setdefault("drop-zone-generation", 0)
    key = f"files-{generation}"  # a new key is the only way to empty an uploader

    def handle_files() -> None:
        uploads = [
            _take_upload(file) for file in st.session_state.get(key) or () if isinstance(file, UploadedFile)
        ]
        workspace_files = [each for each in uploads if each.name.lower().endswith(WORKSPACE_EXTENSION)]
        tab.uploads.enqueue_file(*(each for each in uploads if each not in workspace_files))
        for upload in workspace_files:
            _open_workspace_file(tab, upload)
        st.session_state["drop-zone-generation"] = generation + 1

    st.file_uploader(
        "Drop one draft or several",
        accept_multiple_files=True,
        key=key,
        on_change=handle_files,
        label_visibility="collapsed",
    )


def _take_upload(file: UploadedFile) -> Upload:
    """Delete Streamlit's copy, which would otherwise last until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return Upload(file.name, file.getvalue())


def _open_workspace_file(tab: Tab, upload: Upload) -> None:
    try:
        tab.uploads.confirmations[upload.name] = import_workspace(tab, upload.content_bytes)
    except LensError as error:
        tab.uploads.rejected.append(RejectedUpload(upload, str(error), needs_password=False))


def process_uploads() -> bool:
    """Open the queued uploads under a progress bar. Returns whether no upload is rejected."""
    uploads, placeholder = get_tab().uploads, st.empty()
    with placeholder.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        bar = st.progress(0.0, "Reading your script…")
        st.button("Cancel", key="cancel-upload", on_click=uploads.cancel_queue)
    try:
        return uploads.process_queue(lambda status, fraction: bar.progress(fraction, status))
    finally:
        placeholder.empty()


def render_upload_results() -> None:
    uploads = get_tab().uploads
    for index, (name, message) in enumerate(uploads.confirmations.items()):
        html = render_notice(message, title=f"{name} is open", tone="success")
        render_dismissible(html, f"opened-{index}", partial(uploads.confirmations.pop, name, None))
    for rejection in uploads.rejected:
        dismiss = partial(uploads.dismiss_rejected, rejection.id)
        if rejection.needs_password:
            st.html(render_notice(rejection.reason, title=f"{rejection.upload.name} is locked"))
            _render_password_form(rejection, dismiss)
        else:
            html = render_notice(
                rejection.reason, title=f"{rejection.upload.name} was not opened", tone="problem"
            )
            render_dismissible(html, rejection.id, dismiss)


def _render_password_form(rejection: RejectedUpload, on_skip: Callable[[], None]) -> None:
    key, uploads = f"password-{rejection.id}", get_tab().uploads

    def submit_password() -> None:
        uploads.enqueue_file(replace(rejection.upload, password=st.session_state[key]))

    with (
        st.form(f"unlock-{rejection.id}", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Password", type="password", key=key, width=280, autocomplete="off")
        st.form_submit_button(
            "Unlock", type="primary", key=f"once-unlock-{rejection.id}", on_click=submit_password
        )
        st.form_submit_button("Skip this file", key=f"once-skip-{rejection.id}", on_click=on_skip)
