"""Cuts and Compare in Chromium, with incidents that follow fixed keywords."""

from playwright.sync_api import expect

from tests.app.browser_driver import KEYWORD_APP, BrowserTab, serve_app

SCRIPT = "".join(
    f"INT. BAKERY - DAY\n\n{body}\n\n"
    for body in (
        *(f"IDA\nTray {number} is fucking cold." for number in range(8)),
        "IDA\nListen. You are a fucker.",
        "IDA\nFuck.",
        "The lamp swings slowly above the long table. Tom disembowels the guard with a bread knife.",
        "Ida binds the wound with a clean cloth.",
    )
)


def test_choices_on_the_cuts_page_survive_undo_and_reload(browser, tmp_path):
    with serve_app(tmp_path, ("-c", KEYWORD_APP)) as server:
        visit = BrowserTab(browser, server)
        page = visit.page
        rows, headline = page.locator("[class*=st-key-cut-row]"), page.locator(".lens-headline")
        visit.upload_file("bakery.fountain", SCRIPT.encode())
        visit.wait_for_page("Rating")
        visit.open_page("Cuts")
        expect(headline).to_have_text("10 cuts reach PG-13")
        expect(page.get_by_role("group", name="Remaining incidents")).to_contain_text("binds the wound")
        expect(page.get_by_role("button", name="Make these cuts")).to_contain_text("1 still needs a word")

        page.get_by_test_id("stPagination").get_by_role("button", name="2").click()
        insult = rows.filter(has_text="Listen.")
        insult.get_by_role("textbox").fill("oaf")
        page.keyboard.press("Enter")
        expect(insult.locator(".result")).to_contain_text("You are an oaf.")
        visit.wait_until_idle()
        visit.select_option("Remedy for cut 10", "Off screen")
        expect(rows.filter(has_text="disembowels")).to_contain_text("It happens off screen.")
        visit.wait_until_idle()
        rows.filter(has_text="binds the wound").get_by_test_id("stCheckbox").click()
        expect(headline).to_have_text("11 cuts reach PG-13")
        visit.wait_until_idle()
        visit.click_button("Make these cuts")
        expect(headline).to_have_text("This draft meets PG-13")

        visit.open_page("Compare")
        expect(page.get_by_role("group", name="Incidents: went").locator("tbody tr")).to_have_count(2)
        visit.open_page("Cuts")
        visit.click_button("Undo")
        expect(headline).to_have_text("11 cuts reach PG-13")
        visit.wait_until_idle()
        page.reload()
        expect(insult.locator(".result")).to_contain_text("You are an oaf.")
        expect(headline).to_have_text("11 cuts reach PG-13")
        page.close()
        assert (visit.strays, 'File "' in server.log.read_text()) == ([], False)
