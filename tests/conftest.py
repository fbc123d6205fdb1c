from pathlib import Path

import pytest

from tests.app.browser_driver import launch_chromium


@pytest.fixture(scope="session")
def browser():
    """One browser per session, because Playwright cannot start twice in a process."""
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def shared():
    """The directory of third-party reference files beside the checkout. Skips the test if it is absent."""
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not (directory / "formats").is_dir():
        pytest.skip("needs the reference files in ../shared")
    return directory
