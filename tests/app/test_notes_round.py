"""The round from the content log to the memo and the notes, in Chromium, with keyword incidents."""

from dataclasses import replace

from markupsafe import Markup
from playwright.sync_api import expect

from mpaa_core.reading import read_bytes
from tests.app.browser_driver import KEYWORD_APP, BrowserTab, serve_app
from tests.notes.factories import MARKUP

SCRIPT = "".join(
    f"INT. BAKERY - DAY\n\n{body}\n\n"
    for body in (
        "The lamp swings slowly above the long table. Tom disembowels the turkey with a bread knife.",
        "Ida binds the wound with a clean cloth.",
        "The ovens hum.\n\n" * 40 + "IDA\nThat tray is fucking cold.",
        "TOM\nThe fucking van is here.",
        "Tom lifts the cleaver. The guard does not get up.",
    )
)


def download_file(visit, button):
    visit.wait_until_idle()
    with visit.page.expect_download() as download:
        visit.click_button(button)
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_round_from_content_log_to_memo_and_notes(browser, tmp_path):
    with serve_app(tmp_path, ("-c", KEYWORD_APP)) as server:
        visit = BrowserTab(browser, server)
        page = visit.page
        rows, dialog = page.locator("[class*=st-key-log-row]"), page.get_by_role("dialog")
        status = page.locator(".lens-target .lens-headline")
        visit.upload_file("bakery.fountain", SCRIPT.encode())
        visit.wait_for_page("Rating")
        visit.open_page("Home")
        slate = "PG-13 is missed · 1 F-word over the rule · incidents above it: 1 likely, 1 possible"
        expect(page.locator(".lens-slate")).to_have_text(slate)

        visit.open_page("Rule check")
        page.locator(".uses tbody tr").first.click()
        expect(dialog.locator(".selected")).to_have_text("fucking")
        expect(dialog.locator(".selected")).to_be_in_viewport()
        visit.click_button("Done")
        expect(dialog).to_have_count(0)

        visit.open_page("Content log")
        expect(rows).to_have_count(4)
        turkey = rows.filter(has_text="turkey")
        turkey.get_by_role("button", name="Not an incident").click()
        expect(turkey).to_contain_text("You: not an incident")
        visit.wait_until_idle()
        turkey.get_by_role("button", name="Open scene").click()
        expect(dialog.locator(".selected")).to_contain_text("disembowels")
        dialog.get_by_role("textbox").fill(MARKUP)
        visit.click_button("Done")
        expect(turkey).to_contain_text(MARKUP)
        visit.wait_until_idle()
        visit.click_radio("Checklist")
        expect(page.get_by_text("1 of 2 checked")).to_be_visible()

        visit.open_page("Cuts")
        expect(page.locator(".lens-headline")).to_have_text("1 cut reaches PG-13")
        visit.click_button("Make these cuts")
        expect(page.locator(".lens-headline")).to_have_text("This draft meets PG-13")

        visit.open_page("Content log")
        visit.click_button("Add a missed incident")
        for label, option in (("Scene", "5."), ("Last sentence", "guard"), ("Category", "torture")):
            dialog.get_by_role("combobox", name=label).fill(option)
            page.get_by_role("option", name=option).click()
            visit.wait_until_idle()
        visit.click_button("Add it")
        expect(status).to_have_text("PG-13 is missed")
        visit.wait_until_idle()
        page.reload()
        added = rows.filter(has_text="Tom lifts the cleaver. The guard does not get up.")
        added.get_by_role("button", name="Undo").click()
        expect(status).to_have_text("PG-13 is met")

        visit.open_page("Report")
        page.get_by_role("textbox", name="Your comment, for the memo").fill("It is a comedy.")
        name, content = download_file(visit, "Download the memo")
        memo = Markup(content.decode()).striptags()
        assert name == "bakery (edited) - memo.html"
        for expected in ("The PG-13 target is met", "It is a comedy.", f"not an incident. {MARKUP}"):
            assert expected in memo
        name, content = download_file(visit, "Download .fountain with notes")
        assert name == "bakery (edited) - notes.fountain"
        assert b"clean cloth.[[MPAA Lens: Possibly R" in content
        assert len(read_bytes(content, name).scenes) == 5
        assert content.count(b"fucking") == 1

        page.get_by_role("combobox", name="Compare with another draft").click()
        page.get_by_role("option").click()
        expect(page.get_by_text("is on bakery.fountain (edited), with what changed since")).to_be_visible()
        page.get_by_text("Swap the two").click()
        expect(page.get_by_text("is on bakery.fountain, with what changed since")).to_be_visible()
        page.close()
        assert (visit.strays, 'File "' in server.log.read_text()) == ([], False)


def test_download_names_distinguish_drafts(tab):
    drafts, draft = tab.workspace.drafts, tab.draft
    for index, name in enumerate(["a.fountain", "a.fountain", "a", "../b:c", "x" * 150 + " v2"]):
        drafts.put_draft(replace(draft, id=f"{draft.id}-{index}", name=name))
    stems = [drafts.get_file_stem(each) for each in drafts][2:]
    assert stems == ["a.fountain", "a (2)", "a", "b-c", f"{'x' * 40}~{'x' * 37} v2"]
