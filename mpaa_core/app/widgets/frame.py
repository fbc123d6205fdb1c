"""The elements common to every page: styles, scripts and error notices."""

import logging
from functools import partial

import streamlit as st

from mpaa_core.app.preload import start_preload, wait_for_preload
from mpaa_core.app.routes import get_library_path
from mpaa_core.app.widgets.components import load_component
from mpaa_core.app.widgets.controls import render_dismissible
from mpaa_core.app.widgets.session import get_tab, mount_workspace_sync, wait_for_workspace
from mpaa_core.app.widgets.storage import render_unreadable_notice
from mpaa_core.errors import CheckpointError, LensError
from mpaa_core.figures.comparison import DRAFTS_STYLESHEET
from mpaa_core.figures.markup import LIBRARIES, STYLESHEET, render_notice
from mpaa_core.paths import ASSETS

_INTERNAL_ERROR = (
    "Something went wrong in MPAA Lens itself. Your drafts are still open: try again, or another page."
)
_CHECKPOINT_ERROR = (
    "The model’s files are missing, damaged or too new for this version. Your drafts are safe. The cause is"
    " printed in the terminal where MPAA Lens was started."
)


def run_page(page: st.Page) -> None:
    st.set_page_config(f"{page.title} · MPAA Lens", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "icon.svg"), size="large")
    _load_stylesheets()
    with st.container(key="scripts"):
        mount_workspace_sync()
        load_component("page_behavior")(key="page-behavior")
        load_component("preload")(key="preload", data=[*map(get_library_path, LIBRARIES)])
    if not wait_for_workspace():
        return
    wait_for_preload()
    try:
        # Always one container, even if empty, so that a notice does not shift and remount the page.
        with st.container():
            _render_notices()
        page.run()
    except LensError as error:
        st.html(render_notice(describe_error(error), tone="problem"))
    finally:
        start_preload()


def describe_error(error: Exception) -> str:
    """The user-facing message. A `CheckpointError` names paths on the server, so it goes to the log."""
    if isinstance(error, CheckpointError):
        logging.getLogger("mpaa_core").error("%s", error)
        return _CHECKPOINT_ERROR
    return str(error) if isinstance(error, LensError) else _INTERNAL_ERROR


def render_error(error: Exception) -> bool:
    """Streamlit's handler for an exception from a page, or from a callback before the page has started."""
    _load_stylesheets()
    st.html(render_notice(describe_error(error), tone="problem"))
    st.button("Try again")
    return True


def _load_stylesheets() -> None:
    for stylesheet in (STYLESHEET, ASSETS / "app.css", DRAFTS_STYLESHEET):
        st.html(stylesheet)


def _render_notices() -> None:
    render_unreadable_notice()
    workspace = get_tab().workspace
    for index, edit in enumerate(workspace.edits.log.rejected):
        sentences = [edit.reason, f"You typed: {edit.text}"] if edit.text else [edit.reason]
        on_dismiss = partial(workspace.edits.dismiss_rejected, edit.id)
        render_dismissible(render_notice(*sentences, tone="problem"), f"edit-{index}", on_dismiss)
    if (stored := workspace.settings.checkpoint) and stored != (actual := workspace.ratings.checkpoint_name):
        message = (
            f"The checkpoint that you chose, {stored}, is no longer offered. These ratings are by {actual}."
        )
        on_dismiss = partial(setattr, workspace.settings, "checkpoint", None)
        render_dismissible(render_notice(message), "checkpoint", on_dismiss)
