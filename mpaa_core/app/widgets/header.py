"""The page header: the title, and the selection of checkpoint, draft and target."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from mpaa_core.app.checkpoint_registry import list_checkpoints
from mpaa_core.app.widgets.controls import bind_value
from mpaa_core.app.widgets.session import get_tab
from mpaa_core.app.widgets.uploads import process_uploads
from mpaa_core.app.workspace import Draft
from mpaa_core.figures.charts.labels import shorten_names
from mpaa_core.rating.scale import RATINGS

_MAX_LABEL_LENGTH = 40


def render_draft_header(title: str, description: str, show_draft_picker: bool = True) -> Draft:
    """Returns the selected draft. With none open, renders `description` and upload buttons, and stops."""
    tab = get_tab()
    if tab.uploads.queue and not process_uploads():
        st.switch_page("pages/home.py")  # which lists rejected uploads
    tab.uploads.confirmations.clear()  # this page shows the draft itself
    if (draft := tab.draft) is None:
        st.title(title, anchor=False)
        _render_empty_state(description)
        st.stop()
    tab.select_draft(draft.id)
    settings = tab.workspace.settings
    with st.container(horizontal=True, vertical_alignment="bottom", key="page-head"):
        st.title(title, anchor=False)
        render_checkpoint_picker()
        if show_draft_picker:
            render_draft_picker("Draft", draft, tab.select_draft, width=330)
        st.segmented_control(
            "Your target",
            RATINGS,
            required=True,
            **bind_value("target", settings.target, partial(setattr, settings, "target")),
        )
    return draft


def render_draft_picker(
    label: str, selected: Draft, on_select: Callable[[str], object], **options: Any
) -> None:
    """`on_select` receives a draft ID. `options` go to `st.selectbox`."""
    names = {draft.id: draft.name for draft in get_tab().workspace.drafts} | {selected.id: selected.name}
    labels = dict(zip(names, shorten_names(list(names.values()), _MAX_LABEL_LENGTH), strict=True))
    # The key changes with the options. Otherwise the previous value, still in transit from the browser, would
    # count as a selection and switch the page back after a first edit.
    key = f"draft-picker-{label}-{hash(tuple(labels.items()))}"
    st.selectbox(
        label,
        list(labels),
        format_func=labels.__getitem__,
        **options,
        **bind_value(key, selected.id, on_select),
    )


def render_checkpoint_picker() -> None:
    """Renders nothing unless the server offers several checkpoints."""
    ratings, names = get_tab().workspace.ratings, list(list_checkpoints())
    if len(names) > 1:
        binding = bind_value("checkpoint", ratings.checkpoint_name, ratings.select_checkpoint)
        st.selectbox("Checkpoint", names, width=170, **binding)


def _render_empty_state(description: str) -> None:
    with st.container(key="empty", horizontal_alignment="center"):
        st.subheader("No script is open yet", anchor=False, text_alignment="center")
        st.markdown(description, text_alignment="center")
        with st.container(horizontal=True, horizontal_alignment="center"):
            if st.button("Upload a script", type="primary"):
                st.switch_page("pages/home.py")
            st.button("Try the sample", key="once-sample", on_click=get_tab().uploads.enqueue_samples)
