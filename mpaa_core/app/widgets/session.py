"""Connects a Streamlit session to its browser's workspace."""

import streamlit as st

from mpaa_core.app.routes import get_sync_path
from mpaa_core.app.storage.sync import WorkspaceStore, open_store
from mpaa_core.app.widgets.components import load_component
from mpaa_core.app.widgets.controls import POLL_SECONDS, yield_to_streamlit
from mpaa_core.app.workspace import Tab


def get_tab() -> Tab:
    return st.session_state["tab"]


def get_store() -> WorkspaceStore:
    return st.session_state["store"]


def mount_workspace_sync() -> None:
    """Attach the session to the workspace that the browser names. The browser resends the name with every
    request, so a session that replaces an expired one attaches in its first run."""
    sync = load_component("workspace_sync")(
        key="workspace-sync", data={"path": get_sync_path()}, on_identity_change=lambda: None
    )
    if "tab" not in st.session_state and (identity := sync.get("identity")):
        store = st.session_state["store"] = open_store(str(identity["workspaceId"]))
        st.session_state["tab"] = Tab(store.workspace, str(identity["tabId"]))


def wait_for_workspace() -> bool:
    """Block until the browser has sent its records. The previous run's page stays on screen meanwhile.
    Returns False if the browser has not yet named a workspace, or if that has been erased."""
    if "tab" not in st.session_state:
        return False
    while not get_store().loaded.wait(POLL_SECONDS):
        yield_to_streamlit()
    return not get_store().is_erased
