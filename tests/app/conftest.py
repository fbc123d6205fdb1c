import pytest

from mpaa_core.app.workspace import Tab, Workspace
from tests.app.browser_driver import BrowserTab, serve_app


@pytest.fixture(autouse=True)
def data_directory(monkeypatch, tmp_path):
    """Keeps the storage key out of the user's own data directory."""
    monkeypatch.setenv("MPAA_DATA_DIRECTORY", str(tmp_path / "data"))


@pytest.fixture
def tab():
    """A tab with both sample drafts open, and no server."""
    tab = Tab(Workspace())
    tab.uploads.enqueue_samples()
    tab.uploads.process_queue(lambda *_: None)
    return tab


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """Runs outside the checkout, as an installed command does."""
    with serve_app(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """A new browser on Home. Also asserts that it contacted no other host, and that no page raised."""
    log_offset = len(server.log.read_text())
    visit = BrowserTab(browser, server)
    yield visit
    visit.page.close()
    assert visit.strays == []
    assert 'File "' not in server.log.read_text()[log_offset:]
