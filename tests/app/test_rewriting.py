"""Cutting, editing and comparing, as a writer does them in Chromium."""

import re

from playwright.sync_api import expect

from mpaa_core.app.workspace import SAMPLES
from mpaa_core.reading import read_bytes
from tests.app.editor_actions import edit_sample, open_line, reword_line

FIRST = min(SAMPLES.glob("*.fountain"))


def download_file(visit, button):
    with visit.page.expect_download() as started:
        visit.click_button(button)
    return started.value.suggested_filename, started.value.path().read_text("utf-8")


def test_the_whole_round_from_upload_to_download_file(visit):
    page = visit.page
    rating_card = page.locator(".lens-side")
    visit.upload_file("tide.fountain", FIRST.read_bytes())
    visit.wait_for_page("Rating")
    visit.open_page("Cuts")
    visit.click_radio("R")
    expect(page.get_by_text("There is nothing to cut")).to_be_visible()
    visit.click_radio("PG-13")
    expect(rating_card).to_contain_text("The written rule on language allows it")

    license_row = page.locator("[class*=st-key-cut-row]", has_text="license").first  # the F-word's cut
    license_row.get_by_role("button", name="Lock").click()
    expect(page.locator(".lens-cut", has_text="off my brother").first.locator("del")).to_have_text("the fuck")
    visit.wait_until_idle()
    porch = page.locator("[class*=st-key-cut-row]", has_text="did you do")
    for expected in ("2 F-words heard", "1 F-word heard"):
        porch.get_by_test_id("stCheckbox").click()
        expect(rating_card).to_contain_text(expected)
        visit.wait_until_idle()
    porch.get_by_role("textbox").fill("devil")
    page.keyboard.press("Enter")
    expect(porch.locator(".result")).to_contain_text("What the devil")
    visit.wait_until_idle()
    page.get_by_role("button", name="Make these cuts").click()
    expect(page.get_by_role("combobox", name="Draft")).to_have_value("tide.fountain (edited)")

    visit.open_page("Edit")
    visit.select_option("Scene", "PORCH")
    reword_line(visit, "I'll moo", "I'll bleat.")
    open_line(visit, "He folds")
    visit.click_button("Off screen")
    expect(page.locator(".lens-editor .out")).to_contain_text("Off screen: He folds")
    open_line(visit, "You cut your hair")
    visit.click_button("Strike")
    expect(page.locator(".lens-editor del")).to_have_text(["CAL", "You cut your hair."])
    visit.wait_until_idle()
    visit.click_button("Undo")
    expect(page.locator(".lens-editor del")).to_have_count(0)
    open_line(visit, "bleat")
    visit.click_button("+ Speech")
    page.keyboard.type("Nell\nPlease don't.\n")
    expect(page.locator(".changes")).to_contain_text("NELL: Please don't.")

    visit.open_page("Compare")
    expect(page.locator(".lens-moves")).to_contain_text("6 → 1")
    expect(page.locator(".lens-summary .went")).to_contain_text("language")
    page.locator("[class*=st-key-scene-row]", has_text="PORCH").get_by_role("button").click()
    expect(page.locator(".lens-page .added").first).to_have_text("devil")
    expect(page.locator(".lens-page .removed").first).to_have_text("fuck")
    visit.wait_until_idle()
    for _ in range(20):  # the page's own scroll to the chosen scene can land after this one
        page.get_by_role("figure", name="Both drafts").scroll_into_view_if_needed()
        page.wait_for_timeout(500)
        if page.locator(".annotation-text").count():
            break
    expect(page.locator(".annotation-text")).to_have_count(2)

    visit.open_page("Edit")
    name, text = download_file(visit, "Download .fountain")
    assert name == "tide (edited).fountain"
    assert text.startswith("Title: Safe to Cross\nCredit:")
    assert "CAL\nI'll bleat.\n\nNELL\nPlease don't.\n\n[[Off screen: He folds." in text
    scenes = read_bytes(text.encode(), name).scenes
    assert "What the devil did you do?" in scenes[3].elements[4].text
    assert "my fucking license" in text
    assert "Now: I'll bleat." in download_file(visit, "List of changes")[1]


def test_a_line_left_open_is_saved_when_the_writer_turns_to_another_page(visit):
    edit_sample(visit)
    open_line(visit, "I need a doctor")
    visit.page.get_by_label("This line").fill("I need a farrier.")
    visit.open_page("Compare")
    expect(visit.page.locator(".lens-page .added")).to_have_text(["farrier", "bleat"])
    expect(visit.page.get_by_role("heading", name="Draft by draft")).to_be_visible()


def test_a_line_is_found_and_rewritten_by_keyboard_and_tab_leaves_the_page(visit):
    page = visit.page
    visit.try_sample()
    visit.open_page("Edit")
    lines = page.locator(".lens-editor p[role=button]")
    page.get_by_role("button", name="Strike scene").press("Tab")
    expect(lines.first).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(lines.nth(1)).to_have_css("outline-style", "solid")
    for key in ("Enter", "ControlOrMeta+a", *"Gulls.", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".changes")).to_contain_text("Gulls")
    expect(lines.nth(1)).to_be_focused()
    visit.wait_until_idle()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()


def test_double_click_strikes_one_scene_and_restoring_it_keeps_earlier_edits(visit):
    page = visit.page
    edit_sample(visit)
    open_line(visit, "You cut your hair")
    visit.click_button("Strike")
    heading, restore = page.locator(".lens-editor .heading"), page.get_by_text("Put this scene back")
    expect(page.locator(".changes tbody tr")).to_have_count(2)
    visit.wait_until_idle()
    changes = page.locator(".changes").text_content()
    page.get_by_role("button", name="Strike scene").click()
    expect(heading).to_contain_text("SURGERY")
    page.mouse.down(click_count=2)  # the second click, after the redraw
    page.mouse.up(click_count=2)
    visit.wait_until_idle()
    expect(heading).to_contain_text("SURGERY")
    restore.dblclick()
    expect(page.locator(".changes")).to_have_text(changes)


def test_undo_discards_typing_and_a_speech_needs_no_speaker(visit):
    page, editor = visit.page, visit.page.locator(".lens-editor")
    edit_sample(visit)
    open_line(visit, "I need a doctor")
    page.get_by_label("This line").fill("I need a farrier.")
    visit.click_button("Undo")
    open_line(visit, "You cut your hair")
    page.get_by_label("This line").fill("You cut your beard.")
    visit.click_button("+ Speech")
    page.get_by_label("What they say").fill("Who is there?")
    page.keyboard.press("Enter")
    expect(page.locator(".changes tbody tr")).to_have_count(3)
    for text in ("I'll bleat.", "I need a doctor", "You cut your beard.", "VOICE"):
        expect(editor).to_contain_text(text)
    open_line(visit, "He folds")
    page.get_by_label("Kind of line").select_option("dialogue")
    expect(editor.locator("p.dialogue", has_text="He folds")).to_be_visible()


def test_markup_that_is_uploaded_or_typed_stays_text(visit):
    page, markup = visit.page, "<img src=planted.png> ![a](planted.png)"
    text = f"INT. {markup} - DAY\n\nIDA\nFuck, fuck. {markup}\n\nShe hums {markup}\n"
    visit.upload_file("<img src=planted.png>.fountain", text.encode())
    visit.wait_for_page("Rating")
    visit.open_page("Edit")
    reword_line(visit, "She hums", f"She sings {markup} twice.")
    open_line(visit, "She sings")
    visit.click_button("Off screen")
    expect(page.locator(".lens-editor .out")).to_contain_text(markup)
    for title in ("Cuts", "Compare", "Edit"):
        visit.open_page(title)
        expect(page.get_by_test_id("stMain")).to_contain_text(re.compile(re.escape(markup)))
        expect(page.locator("img[src*=planted]")).to_have_count(0)


def test_a_download_that_would_be_read_otherwise_says_so(visit):
    visit.upload_file("talk.srt", b"1\n00:00:01,000 --> 00:00:02,000\nShut the gate, will you?\n")
    visit.wait_for_page("Rating")
    visit.open_page("Edit")
    reword_line(visit, "Shut the gate", "[Shut] the door.")
    caveat = visit.page.get_by_text("Its rating may differ")
    expect(caveat).to_have_count(0)
    for _ in range(2):
        assert download_file(visit, "Download .txt") == ("talk (edited).txt", "[Shut] the door.\n")
        expect(caveat).to_be_visible()
        visit.wait_until_idle()
