"""Many writers on one server, which they reach by this machine's own address on its network."""

import socket
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from mpaa_core import rate
from mpaa_core.figures.formatting import format_probability
from tests.app.browser_driver import PAGES, BrowserTab, print_to_pdf, serve_app

SECRETS = ("almond", "bramble", "cobalt", "dahlia", "ember", "fennel", "garnet", "heron")
SABOTAGED = "INT. SHED - DAY\n\nIda plans the SABOTAGE of the lighthouse."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    up = (addresses for name, addresses in psutil.net_if_addrs().items() if psutil.net_if_stats()[name].isup)
    own = [each.address for addresses in up for each in addresses if each.family == socket.AF_INET]
    host = max(own, key=lambda address: not address.startswith("127."))
    program = (str(Path(__file__).with_name("instrumented_server.py")), "{port}", host)
    with serve_app(tmp_path_factory.mktemp("hosted"), program) as server:
        yield replace(server, host=host)


@pytest.fixture(autouse=True)
def assert_no_forbidden_operation(server):
    yield
    assert "FORBIDDEN" not in server.log.read_text()


def get_live_objects(server):
    """The server's counts of objects that hold script text, polled until they are zero or time runs out."""
    for _ in range(20):
        report_count = server.log.read_text().count("CENSUS")
        (server.log.parent / "census").touch()
        while (log := server.log.read_text()).count("CENSUS") == report_count:
            time.sleep(0.1)
        if (counts := log.rpartition("CENSUS ")[2].partition("\n")[0]) == "{}":
            break
        time.sleep(0.5)
    return counts


def test_eight_concurrent_sessions_are_isolated_and_freed(browser, server, tmp_path):
    files = [tmp_path / secret / "draft.pdf" for secret in SECRETS]  # one name, so that it cannot part them
    for f_word_count, (secret, file) in enumerate(zip(SECRETS, files, strict=True), 1):
        file.parent.mkdir()
        text = file.with_suffix(".fountain")
        text.write_text(
            f"INT. {secret.upper()} - DAY\n\nIda waits.\n" + f"\nIDA\nFuck the {secret}.\n" * f_word_count
        )
        file.write_bytes(print_to_pdf(browser, text))
    visits = [BrowserTab(browser, server) for _ in files]
    for visit, file in zip(visits, files, strict=True):
        visit.upload_file(file.name, file.read_bytes())

    for f_word_count, (visit, file, secret) in enumerate(zip(visits, files, SECRETS, strict=True), 1):
        visit.wait_for_page("Rating")
        probabilities = [format_probability(probability) for probability in rate(file).probabilities.values()]
        expect(visit.page.locator(".lens-probabilities div > span:last-child")).to_have_text(probabilities)
        visit.open_page("Rule check")
        expect(visit.page.locator(".uses tbody tr")).to_have_count(f_word_count)
        shown = visit.page.get_by_test_id("stMain").inner_text().lower()
        assert [word for word in SECRETS if word in shown] == [secret]
    for visit in visits:
        visit.page.close()
    assert get_live_objects(server) == "{}"


def test_pages_contact_no_other_host_and_session_is_freed(browser, server):
    visit = BrowserTab(browser, server, preload=True)
    visit.page.wait_for_function("window.Plotly && window.vis")
    visit.try_sample()
    for title in (*PAGES, "Report"):
        visit.open_page(title)
    with visit.page.expect_download():
        visit.click_button("Download the report")
    visit.page.close()
    assert visit.strays == []
    assert get_live_objects(server) == "{}"


def test_exceptions_are_logged_without_script_text(browser, server):
    visit = BrowserTab(browser, server)
    page, error_notice = visit.page, visit.page.get_by_text("Something went wrong in MPAA Lens itself")
    page.get_by_role("tab", name="Paste").click()
    page.get_by_label("A scene or a whole script").fill(SABOTAGED)
    visit.click_button("Rate this text")
    expect(error_notice).to_be_visible()
    visit.click_button("Try again")
    expect(error_notice).to_have_count(0)
    visit.upload_file("draft.fountain", SABOTAGED.encode())
    visit.wait_for_page("Rating")
    visit.open_page("Report")
    visit.click_button("Download the scene table")
    expect(page.get_by_text("Failed to generate")).to_be_visible()
    visit.open_page("Home")
    visit.click_button("Remove")
    expect(error_notice).to_be_visible()
    visit.click_button("Try again")
    expect(page.locator(".lens-draft")).to_have_count(1)
    page.close()
    assert get_live_objects(server) == "{}"
    log = server.log.read_text()
    assert log.count("KeyError at:") >= 4
    assert "lighthouse" not in log
