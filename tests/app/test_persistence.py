"""A reload, a restart, a disconnection and a second tab lose nothing, in Chromium."""

import time
from base64 import b64decode

import pytest
from playwright.sync_api import expect

from tests.app.browser_driver import LAPTOP, BrowserTab, serve_app
from tests.app.editor_actions import edit_sample, open_line, reword_line, submit_line
from tests.app.proxy import run_proxy
from tests.golden.interface import load_golden

READ_RECORDS = """async () => {
    const { store } = window.lensWorkspaceSync, keys = await store.listKeys();
    return Object.fromEntries(await Promise.all(keys.map(async (key) => [key, await store.read(key)])));
}"""


@pytest.fixture
def context(browser):
    with browser.new_context(viewport=LAPTOP) as context:
        yield context


def test_restart_restores_the_workspace_and_applies_pending_edits(browser, context, tmp_path):
    with serve_app(tmp_path) as server:
        visit = BrowserTab(browser, server, context=context)
        page = visit.page
        page.get_by_role("tab", name="Paste").click()
        page.get_by_label("A scene or a whole script").fill("INT. SHED - DAY\n\nIda waters the tomatoes.")
        visit.click_button("Rate this text")
        visit.wait_for_page("Rating")
        visit.open_page("Home")
        visit.try_sample()
        visit.click_radio("PG")
        expect(page.locator(".lens-target")).to_contain_text("PG is missed")
        visit.select_option("Genres", "Horror")
        expect(page.locator(".lens-shift")).to_be_visible()
        visit.open_page("Cuts")
        page.get_by_role("button", name="Lock", exact=True).first.click()
        expect(page.get_by_role("button", name="Unlock")).to_be_visible()
        visit.open_page("Edit")
        visit.select_option("Scene", "PORCH")
        expect(page.locator(".lens-editor .heading")).to_contain_text("PORCH")
        visit.wait_until_idle()
        assert not any(b"tomatoes" in b64decode(record) for record in page.evaluate(READ_RECORDS).values())

    submit_line(visit, "I'll moo", "I'll bleat.")
    submit_line(visit, "You cut your hair", "You cut your beard.")
    expect(page.get_by_role("alert")).to_contain_text("Not saved yet: 2 edits")
    open_line(visit, "I need a doctor")
    page.get_by_label("This line").fill("I need a farrier.")
    with serve_app(tmp_path, port=server.port):
        expect(page.locator(".changes")).to_contain_text("beard")
        expect(page.get_by_role("alert")).to_have_count(0)
        page.keyboard.press("Enter")  # in the line that was still being typed
        expect(page.locator(".changes tbody tr")).to_have_count(3)
        visit.wait_until_idle()

    submit_line(visit, "bleat", "I'll quack.")
    expect(page.get_by_role("alert")).to_contain_text("Nothing is lost")
    page.close()
    with serve_app(tmp_path, port=server.port):
        visit = BrowserTab(browser, server, "/edit", context=context)
        page = visit.page
        expect(page.locator(".lens-editor")).to_contain_text("I'll quack.")
        expect(page.get_by_role("radio", name="PG", exact=True)).to_be_checked()
        visit.open_page("Cuts")
        expect(page.get_by_role("button", name="Unlock")).to_be_visible()
        visit.open_page("Rating")
        expect(page.locator(".st-key-card-genres")).to_contain_text("Horror")
        visit.open_page("Home")
        expect(page.locator(".lens-draft")).to_have_count(4)
    assert 'File "' not in server.log.read_text()


def test_buttons_and_edits_work_after_the_session_has_expired(browser, context, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "1")
    with serve_app(tmp_path) as server, run_proxy(server) as proxy:
        visit = BrowserTab(browser, proxy.server, context=context)
        page = visit.page
        edit_sample(visit)
        proxy.set_online(False)
        submit_line(visit, "I need a doctor", "I need a farrier.")
        expect(page.get_by_role("alert")).to_contain_text("Not saved yet")
        time.sleep(2)  # past the session's expiry
        proxy.set_online(True)
        visit.click_button("Strike scene")
        expect(page.locator(".changes")).to_contain_text("Strike the scene")
        visit.click_button("Put this scene back")
        expect(page.locator(".changes tbody tr")).to_contain_text(["farrier", "bleat"])


def test_two_tabs_share_one_draft_and_erasing_empties_both(browser, context, server, tmp_path):
    first = BrowserTab(browser, server, context=context)
    first.try_sample()
    first.open_page("Edit")
    first.select_option("Scene", "PORCH")
    expect(first.page.locator(".lens-editor .heading")).to_contain_text("PORCH")
    second = BrowserTab(browser, server, "/edit", context=context)
    open_line(second, "I need a doctor")
    second.page.get_by_label("This line").fill("I need a farrier.")
    reword_line(first, "I'll moo", "I'll bleat.")
    expect(second.page.locator(".changes")).to_contain_text("bleat")
    second.page.keyboard.press("Enter")
    expect(first.page.locator(".changes tbody tr")).to_have_count(2)

    open_line(second, "bleat")
    second.page.get_by_label("This line").fill("I'll quack.")
    reword_line(first, "bleat", "I'll neigh.")
    expect(second.page.get_by_role("alert")).to_contain_text("You typed: I'll quack.")

    open_line(first, "You cut your hair")
    first.page.get_by_label("This line").fill("You cut your beard.")
    first.page.on("dialog", lambda dialog: dialog.accept())
    first.page.reload()
    expect(first.page.locator(".changes tbody tr")).to_have_count(3)
    with first.page.expect_download() as download:
        first.click_button("Download the workspace")
    content = download.value.path().read_bytes()
    first.click_button("Erase everything")
    first.click_button("Erase it all")
    for visit in (first, second):
        expect(visit.page.get_by_text("No script is open yet")).to_be_visible()
        visit.wait_until_idle()
        assert visit.page.evaluate(READ_RECORDS) == {}

    first.open_page("Home")
    first.upload_file(download.value.suggested_filename, content)
    expect(first.page.locator(".lens-draft")).to_have_count(3)
    first.open_page("Edit")
    expect(first.page.locator(".changes tbody tr")).to_have_count(3)


def test_format_1_record_is_migrated_and_an_unreadable_one_is_left(visit):
    page, golden = visit.page, load_golden("browser_record.json")
    entries = {golden["key"]: golden["value"], "mpaa-lens:truncated": golden["value"][:400]}
    page.evaluate("entries => Object.assign(localStorage, entries) && null", entries)
    for _ in range(2):
        page.reload()
        expect(page.locator(".lens-draft").last).to_contain_text(golden["name"])
        expect(page.locator(".lens-draft")).to_have_count(2)
        expect(page.get_by_text("1 record that could not be opened")).to_be_visible()
        visit.wait_until_idle()
        assert [key for key in page.evaluate(READ_RECORDS) if key in entries] == ["mpaa-lens:truncated"]


def test_full_storage_is_reported(visit):
    visit.page.evaluate("() => { IDBObjectStore.prototype.put = () => { throw new DOMException('full') } }")
    edit_sample(visit)
    expect(visit.page.get_by_role("alert")).to_contain_text("storage is full or switched off")
