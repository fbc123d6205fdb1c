"""The Scenes page, with the emotion extra and without it."""

from playwright.sync_api import expect

from tests.app.browser_driver import MPAA_APP, BrowserTab, serve_app


def test_emotions_are_drawn_and_open_their_scene(visit):
    page = visit.page
    visit.try_sample()
    visit.open_page("Scenes")
    page.get_by_text("Emotions", exact=True).click()
    rows = page.locator(".heatmaplayer image")
    expect(rows).to_have_count(8)
    visit.wait_until_idle()
    box = rows.nth(5).bounding_box()
    last = box["x"] + box["width"] - 10, box["y"] + box["height"] / 2
    page.mouse.move(*last, steps=3)
    expect(page.locator(".hovertext")).to_contain_text("Fear: ")
    page.mouse.click(*last)
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_disabled()
    expect(rows).to_have_count(8)


def test_without_the_extra_the_page_says_nothing_of_emotions(browser, tmp_path):
    with serve_app(tmp_path, ("-c", f"import sys; sys.modules['nrclex'] = None; {MPAA_APP}")) as server:
        visit = BrowserTab(browser, server)
        visit.try_sample()
        visit.open_page("Scenes")
        expect(visit.page.locator(".lens-page .heading")).to_be_visible()
        expect(visit.page.get_by_text("emotion")).to_have_count(0)
        visit.page.close()
