"""Mounts the scripts in assets/scripts as Streamlit components."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable
from secrets import token_hex
from typing import TYPE_CHECKING, Any

import streamlit as st

from mpaa_core.app.routes import get_library_path
from mpaa_core.paths import ASSETS

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def load_component(name: str, **options: Any) -> Callable[..., Any]:
    source = (ASSETS / "scripts" / f"{name}.js").read_text("utf-8")
    return st.components.v2.component(name, js=source, **options)


def render_chart(
    figure: Figure, alt: str, key: str | None = None, on_click: Callable[[int], object] | None = None
) -> None:
    """`alt` is the chart's text alternative. `on_click` receives the x value of a clicked point."""
    key = key or f"chart-{alt}"

    def handle_click() -> None:
        if on_click and (point := st.session_state[key]["clicked"]):
            on_click(int(point["x"]))

    load_component("chart", isolate_styles=False)(
        key=key,
        data={
            "figure": figure.to_json(),
            "height": figure.layout.height or 450,
            "alt": alt,
            "clickable": bool(on_click),
            "library": get_library_path("plotly"),
        },
        on_clicked_change=handle_click,
    )


def render_graph(html: str) -> None:
    data = {"graph": html, "library": get_library_path("pyvis")}
    load_component("graph", isolate_styles=False)(key="graph", data=data)


def start_download(file_name: str, content: bytes) -> None:
    data = {"id": token_hex(), "name": file_name, "base64": b64encode(content).decode()}
    with st.container(key="download"):
        load_component("download")(data=data)
