"""The downloads of the memo, the content log and the script with notes.

Each is generated in the run that follows its click, so that it includes a comment that was just typed.
"""

from functools import partial

import streamlit as st

from mpaa_core.app.widgets.components import start_download
from mpaa_core.app.widgets.controls import bind_value, run_interruptibly
from mpaa_core.app.widgets.session import get_tab
from mpaa_core.app.workspace import Draft
from mpaa_core.drafts.content_log import ContentLog
from mpaa_core.drafts.plan import Plan
from mpaa_core.drafts.revision import normalize_input
from mpaa_core.errors import LensError, PasswordNeeded
from mpaa_core.figures.documents.content_log import render_log_csv
from mpaa_core.figures.documents.memo import MAX_MEMO_COMMENT_LENGTH, render_memo
from mpaa_core.figures.formatting import format_count
from mpaa_core.figures.markup import render_note, render_notice
from mpaa_core.writing.annotation import export_notes, list_note_extensions, list_notes


def render_log_download(draft: Draft) -> None:
    if st.button("Download the log", key="once-download-log", help="Every row, as a CSV file"):
        start_download(f"{_get_stem(draft)} - content log.csv", render_log_csv(_build_log(draft)[0]))


def render_memo_download(draft: Draft) -> None:
    workspace = get_tab().workspace
    checklist = workspace.cuts.get_checklist(draft)
    st.text_area(
        "Your comment, for the memo",
        max_chars=MAX_MEMO_COMMENT_LENGTH,
        height=80,
        **bind_value(f"memo-{draft.id}", checklist.memo_comment, partial(setattr, checklist, "memo_comment")),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        is_requested = st.button("Download the memo", type="primary", key="once-download-memo")
        omits_quotations = st.checkbox(
            "Leave out all quotations", key="no-quotations", persist_state="session"
        )
    if is_requested:
        comment, rater = normalize_input(checklist.memo_comment), workspace.ratings.rater
        memo = render_memo(draft.name, *_build_log(draft), rater, comment, not omits_quotations)
        start_download(f"{_get_stem(draft)} - memo{' (no quotations)' * omits_quotations}.html", memo)


def render_notes_download(draft: Draft) -> None:
    """A PDF's password is never stored, so it is requested again for a restored draft."""
    password_key = f"notes-password-{draft.id}"
    with st.container(horizontal=True):
        requested = [
            extension
            for extension in list_note_extensions(draft.script)
            if st.button(f"Download {extension} with notes", key=f"once-download-notes{extension}")
        ]
    for extension in requested:
        notes = list_notes(_build_log(draft)[0])
        password = st.session_state.get(password_key) or draft.upload.password
        try:
            with st.spinner("Adding the notes…"):
                export = partial(
                    export_notes, draft.revision, draft.upload.content, notes, extension, password
                )
                file = run_interruptibly(export)
        except LensError as error:
            st.session_state["locked-draft-id"] = draft.id if isinstance(error, PasswordNeeded) else None
            st.html(render_notice(str(error), tone="problem"))
        else:
            start_download(f"{_get_stem(draft)} - notes{file.extension}", file.content)
            st.html(render_note(f"The file has {format_count(len(notes), 'note')}. ", file.caveat))
    if st.session_state.get("locked-draft-id") == draft.id:
        st.text_input("The PDF’s password", type="password", key=password_key, autocomplete="off")


def _build_log(draft: Draft) -> tuple[ContentLog, Plan]:
    """The log with its proposed fixes, and the plan that they come from."""
    cuts = get_tab().workspace.cuts
    with st.spinner("Checking the cuts…"):
        plan = run_interruptibly(partial(cuts.get_plan, draft))
    return cuts.build_log(draft, plan), plan


def _get_stem(draft: Draft) -> str:
    return get_tab().workspace.drafts.get_file_stem(draft)
