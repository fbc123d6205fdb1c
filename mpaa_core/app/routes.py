"""The HTTP routes that the app adds to Streamlit's."""

from functools import cache, partial
from importlib.metadata import version

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from mpaa_core.app.storage.sync import MAX_REQUEST_BYTES, handle_sync
from mpaa_core.figures.markup import LIBRARIES, get_library_file

# An explicit Content-Encoding stops Streamlit from compressing the file again for each request.
_LIBRARY_HEADERS = {"Cache-Control": "public, max-age=31536000, immutable", "Content-Encoding": "identity"}


def create_routes() -> list[Route]:
    return [
        Route(get_sync_path(), handle_sync, methods=["POST"], max_body_size=MAX_REQUEST_BYTES),
        *(Route(get_library_path(library), partial(_send_library, library)) for library in LIBRARIES),
    ]


def get_sync_path() -> str:
    return _add_base_path("workspace-sync")


@cache
def get_library_path(library: str) -> str:
    return _add_base_path(f"{library}-{version(library)}.js")


def _add_base_path(name: str) -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"{'/' * bool(base)}{base}/{name}"


def _send_library(library: str, _: Request) -> FileResponse:
    return FileResponse(get_library_file(library), headers=_LIBRARY_HEADERS, media_type="text/javascript")
