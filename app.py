"""The router. `mpaa app` and `streamlit run app.py` both serve the `app` below."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from starlette.middleware import Middleware

from mpaa_core.app import widgets
from mpaa_core.app.allocator import use_single_arena
from mpaa_core.app.log_redaction import install_log_redaction
from mpaa_core.app.middleware import PrivacyMiddleware
from mpaa_core.app.routes import create_routes
from mpaa_core.app.session_cleanup import SessionCleanupMiddleware
from mpaa_core.app.storage.encryption import get_secret_path, load_secret

# Loaded before the server starts, so that an error names the path in the terminal and never on a page.
load_secret(get_secret_path())


def route_page() -> None:
    pages = {
        "": [
            st.Page("pages/home.py", title="Home", default=True),
            st.Page("pages/rating.py", title="Rating"),
            st.Page("pages/rule_check.py", title="Rule check"),
            st.Page("pages/content_log.py", title="Content log"),
            st.Page("pages/scenes.py", title="Scenes"),
            st.Page("pages/cuts.py", title="Cuts"),
            st.Page("pages/edit.py", title="Edit"),
            st.Page("pages/compare.py", title="Compare"),
            st.Page("pages/report.py", title="Report"),
        ],
        "Explore": [
            st.Page("pages/token_graph.py", title="Token graph"),
            st.Page("pages/film_map.py", title="Map of films"),
            st.Page("pages/about.py", title="About the model"),
        ],
    }
    widgets.run_page(st.navigation(pages, position="top"))


@asynccontextmanager
async def manage_lifespan(_: st.App) -> AsyncIterator[None]:
    use_single_arena()
    install_log_redaction()
    url = f"http://{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}"
    print(f"MPAA Lens is running. Press Ctrl+C to stop it.\nURL: {url}", flush=True)
    # Streamlit opens the browser for a plain script, but not for an App.
    if not st.get_option("server.headless"):
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


# With a function as the entry point, Streamlit's legacy `pages/` router stays off. With a plain script, the
# first deep link would bypass this file.
app = st.App(
    route_page,
    lifespan=manage_lifespan,
    routes=create_routes(),
    on_script_error=widgets.render_error,
    middleware=[
        Middleware(PrivacyMiddleware, hosts=st.get_option("server.allowedHosts")),
        Middleware(SessionCleanupMiddleware),
    ],
)
