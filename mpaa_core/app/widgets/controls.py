"""General controls that hold no workspace state."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

import streamlit as st
from markupsafe import Markup

T = TypeVar("T")

POLL_SECONDS = 0.1


def bind_value(key: str, value: T, on_change: Callable[[T], object]) -> dict[str, Any]:
    """Keyword arguments that make a widget display `value` and pass a new value to `on_change`.

    Streamlit discards a widget's state when the page changes, so the workspace is the source of truth.
    """
    st.session_state[key] = value

    def handle_change() -> None:
        # After a page change `key` is absent. After an interrupted run, Streamlit reports the displayed value
        # as a change, which would revert that run's update.
        if (new_value := st.session_state.get(key, value)) != value:
            on_change(new_value)

    return {"key": key, "on_change": handle_change}


def render_pagination(item_count: int, page_size: int, key: str) -> range:
    """The indexes on the current page. Renders a pagination control if there is more than one page."""
    page = st.pagination(-(-item_count // page_size), key=key) if item_count > page_size else 1
    return range(item_count)[(page - 1) * page_size : page * page_size]


def render_dismissible(html: Markup, key: str, on_dismiss: Callable[[], Any]) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key=f"notice-{key}"):
        st.html(html)
        st.button("Dismiss", key=f"once-dismiss-{key}", type="tertiary", on_click=on_dismiss)


def yield_to_streamlit() -> None:
    """Raises Streamlit's control-flow exception if a rerun or a stop has been requested."""
    st.session_state.get("yield-point")


def run_interruptibly(function: Callable[[], T]) -> T:
    """Run `function` in a thread, so that a click can end this script run. The thread then runs detached."""
    executor = ThreadPoolExecutor(1)
    future = executor.submit(function)
    executor.shutdown(wait=False)
    while not wait([future], POLL_SECONDS).done:
        yield_to_streamlit()
    return future.result()
