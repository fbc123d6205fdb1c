"""Home: upload or paste a script, and manage the open drafts."""

from typing import Any

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.app.workspace import Draft, Upload
from mpaa_core.app.workspace.drafts import MAX_NAME_LENGTH
from mpaa_core.errors import CheckpointError, LensError
from mpaa_core.figures.markup import render_notice
from mpaa_core.figures.rating_card import render_draft_summary, render_slate_line
from mpaa_core.paths import ASSETS

tab = widgets.get_tab()
workspace, uploads = tab.workspace, tab.uploads


def render_rename_button(draft: Draft) -> None:
    key = f"{draft.id}-{hash(draft.name)}"  # a new name remounts the popover, closed

    def rename_draft() -> None:
        workspace.rename_draft(draft.id, st.session_state[f"name-{key}"])

    with st.popover("Rename", type="tertiary", key=f"rename-{key}"), st.form(f"form-{key}", border=False):
        st.text_input("Name", draft.name, MAX_NAME_LENGTH, key=f"name-{key}", autocomplete="off", width=320)
        st.form_submit_button("Save the name", type="primary", on_click=rename_draft)


def render_remove_button(draft: Draft) -> None:
    """Edits and pasted text may exist nowhere else, so removing them needs a confirmation."""
    options: dict[str, Any] = {
        "key": f"once-remove-{draft.id}",
        "on_click": tab.remove_draft,
        "args": (draft.id,),
    }
    if not draft.is_edited and isinstance(draft.upload.content, bytes):
        st.button("Remove", type="tertiary", **options)
        return
    with st.popover("Remove", type="tertiary", key=f"confirm-remove-{draft.id}"):
        label = "Remove it and its edits" if draft.is_edited else "Remove this text"
        st.button(label, type="primary", **options)


def render_draft_entry(draft: Draft) -> None:
    """A draft that cannot be rated is still listed, so that it can be removed."""
    try:
        assessment = workspace.ratings.get_assessment(draft)
        st.html(
            render_draft_summary(
                draft.name, assessment, render_slate_line(assessment, workspace.settings.target)
            )
        )
    except LensError as error:
        st.html(render_notice(widgets.describe_error(error), title=draft.name, tone="problem"))


st.html(ASSETS / "welcome.html")
status = st.container()

upload_column, sample_column = st.columns([5, 3], gap="medium")
with upload_column, st.container(key="card-own", height="stretch"):
    st.subheader("Your script", anchor=False)
    upload_panel, paste_panel = st.tabs(["Upload", "Paste"])
    with upload_panel:
        widgets.render_drop_zone()
        st.caption(
            "PDF, Final Draft, Fountain, Word, OpenDocument, RTF, text, Markdown, HTML, Fade In, Highland,"
            " Celtx, Trelby, subtitles, or a workspace that you downloaded."
        )
    with paste_panel, st.form("paste", border=False):
        text = st.text_area("A scene or a whole script", height=200, key="pasted", persist_state="session")
        if st.form_submit_button("Rate this text", type="primary", key="once-paste"):
            uploads.enqueue_file(Upload("Pasted text", text))
with sample_column, st.container(key="card-sample", height="stretch"):
    st.subheader("Or start with ours", anchor=False)
    st.markdown(
        "***Safe to Cross***, a short film in two drafts. A disgraced vet keeps the tide board on an island"
        " causeway. Her brother comes home shot, with a polite man close behind him."
    )
    st.button("Try the sample", type="primary", key="once-sample", on_click=uploads.enqueue_samples)

with status:
    try:
        if uploads.queue and widgets.process_uploads():
            st.switch_page("pages/rating.py")
    except CheckpointError as error:
        st.html(render_notice(widgets.describe_error(error), tone="problem"))
    widgets.render_upload_results()

if workspace.drafts:
    st.header("Your drafts", anchor=False)
    for draft in workspace.drafts:
        with st.container(horizontal=True, vertical_alignment="center", key=f"draft-row-{draft.id}"):
            render_draft_entry(draft)
            if st.button("Open", key=f"open-{draft.id}", on_click=tab.select_draft, args=(draft.id,)):
                st.switch_page("pages/rating.py")
            render_rename_button(draft)
            render_remove_button(draft)
else:
    st.html(ASSETS / "tour.html")
widgets.render_storage_panel()
