"""Imports the chart libraries and loads the model in a background thread, after the first page is sent."""

import sys
from contextlib import suppress
from importlib import import_module
from threading import Timer

from mpaa_core.app.checkpoint_registry import list_checkpoints
from mpaa_core.app.workspace.parsing import WORKER_POOL
from mpaa_core.errors import LensError
from mpaa_core.rating.checkpoint import load_checkpoint


def _load_page_dependencies() -> None:
    # With the default interval, a CPU-bound thread delays each of the many small messages of a page.
    sys.setswitchinterval(0.001)
    WORKER_POOL.start_idle_worker()
    for module in ("documents.report", "charts.evaluation", "charts.trend"):
        import_module(f"mpaa_core.figures.{module}")
    from mpaa_core.explain.film_map import load_film_map
    from mpaa_core.figures.charts.film_map import MapView, draw_film_map

    with suppress(LensError):  # the page that needs the checkpoint reports the error
        if film_map := load_film_map(load_checkpoint(next(iter(list_checkpoints().values()))).directory):
            # Plotly imports its submodules on first use.
            draw_film_map(film_map, film_map.texts, MapView(found=film_map.films.index[0])).to_json()


_preload_thread = Timer(0.3, _load_page_dependencies)
_preload_thread.daemon = True


def start_preload() -> None:
    with suppress(RuntimeError):  # already started
        _preload_thread.start()


def wait_for_preload() -> None:
    """Join the preload thread, since concurrent imports can expose partially initialized modules."""
    if _preload_thread.is_alive():
        _preload_thread.join()
