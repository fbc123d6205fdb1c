"""Starts the app and drives it in Chromium, for the tests and for the guide's screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from textwrap import fill

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from mpaa_core.reading import read_file

LAPTOP = {"width": 1366, "height": 860}
TABLET = {"width": 820, "height": 1180}

EXPLORE = ("Token graph", "Map of films", "About the model")
PAGES = (
    "Rule check",
    "Content log",
    "Scenes",
    "Cuts",
    "Edit",
    "Compare",
    "Report",
    *EXPLORE,
    "Home",
    "Rating",
)

UNFINISHED = "[data-stale=true], [data-testid=stSkeleton], [aria-busy=true]"

MPAA_APP = "from mpaa_core.app.server import launch_server; launch_server({port}, open_browser=False)"
# The app with incidents that follow fixed keywords.
KEYWORD_APP = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r});"
    "from mpaa_core.app.workspace import ratings; from tests.drafts.keyword_rater import KeywordRater;"
    f"ratings.Rater = lambda checkpoint: KeywordRater(); {MPAA_APP}"
)

expect.set_options(timeout=30_000)


@dataclass(frozen=True)
class Server:
    port: int
    log: Path
    pid: int
    host: str = "localhost"

    @property
    def url(self):
        return f"http://{self.host}:{self.port}"


@contextmanager
def serve_app(directory, arguments=("-c", MPAA_APP), program=sys.executable, port=0):
    """Run `program` in `directory` until the block ends. The log and the storage key are written there."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {"MPAA_DATA_DIRECTORY": str(directory / "data")}
    command = [program, *(argument.format(port=port) for argument in arguments)]
    with (
        (directory / "server.log").open("a") as log,
        subprocess.Popen(command, cwd=directory, env=environment, stdout=log, stderr=log) as process,
    ):
        server = Server(port, Path(log.name), process.pid)
        try:
            while not _is_listening(server.port):
                assert process.poll() is None, server.log.read_text()
                time.sleep(0.05)
            yield server
        finally:
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def launch_chromium():
    """The system's Chromium, or else Playwright's own. With neither, a test is skipped, except in .ci/run."""
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            if os.environ.get("MPAA_NEED_CHROMIUM"):
                raise
            pytest.skip(
                "needs Chromium: put it on the PATH, or run `playwright install --with-deps chromium`"
            )
        yield browser


class BrowserTab:
    """One tab. `strays` collects its requests to other hosts. Tabs of one `context` share their storage."""

    def __init__(
        self, browser, server, path="/", viewport=LAPTOP, theme="light", preload=False, context=None
    ):
        self.page = context.new_page() if context else browser.new_page(viewport=viewport, color_scheme=theme)
        if not preload:  # most tests draw no chart, and need not load the libraries ahead
            self.page.add_init_script("window.lensPreloadStarted = true")
        self.strays = []
        own_prefixes = (server.url + "/", server.url.replace("http", "ws") + "/", "data:", "blob:")

        def record_request(request):
            if not request.url.startswith(own_prefixes):
                self.strays.append(request.url)

        self.page.on("request", record_request)
        self.page.on("websocket", record_request)
        # A request that the content security policy blocks appears only in the console.
        self.page.on("console", lambda m: "Content Security Policy" in m.text and self.strays.append(m.text))
        self.page.goto(server.url + path)
        expect(self.page.locator("h1")).to_be_visible()
        self.wait_until_idle()

    def wait_until_idle(self):
        """Wait until the page has finished running."""
        self.page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
        expect(self.page.locator(UNFINISHED)).to_have_count(0)

    def wait_for_page(self, title):
        expect(self.page.locator("h1")).to_contain_text("Know your rating" if title == "Home" else title)
        self.wait_until_idle()

    def open_page(self, title):
        header = self.page.get_by_test_id("stHeader")
        if title in EXPLORE:
            header.get_by_text("Explore", exact=True).first.click()
            self.page.get_by_role("menuitem", name=title).click()
        else:
            header.get_by_role("link", name=title, exact=True).click()
        self.wait_for_page(title)

    def click_button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def click_radio(self, name):
        """Press one of a row of choices, such as a target."""
        self.page.get_by_role("radio", name=name, exact=True).click()

    def select_option(self, label, option):
        """Choose from a select box, by any part of an option's text."""
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.page.keyboard.press("Escape")

    def upload_file(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("input[type=file]").set_input_files(file)

    def try_sample(self):
        self.click_button("Try the sample")
        self.wait_for_page("Rating")


def print_to_pdf(browser, path):
    """A script's file as a PDF with the usual margins."""
    layout = {"action": (0, 60), "dialogue": (10, 35), "parenthetical": (16, 25), "character": (22, 38)}
    lines = []
    for scene in read_file(path).scenes:
        lines += ["", scene.heading]
        for element in scene.elements:
            indent, width = layout.get(element.kind, (45, 15))
            if element.kind not in ("dialogue", "parenthetical"):
                lines.append("")
            margin = " " * indent
            lines.append(fill(element.text, indent + width, initial_indent=margin, subsequent_indent=margin))
    text = escape("\n".join(lines))
    with browser.new_page() as page:
        page.set_content(f'<pre style="margin:0;font:12pt/12pt Courier,monospace">{text}</pre>')
        return page.pdf(format="Letter", margin={"left": "1.5in", "top": "1in", "bottom": "1in"})
