"""The app as a writer meets it, in Chromium."""

from io import BytesIO

from playwright.sync_api import expect
from pypdf import PdfWriter

from mpaa_core.app.workspace import SAMPLES
from tests.app.browser_driver import PAGES, TABLET, BrowserTab, print_to_pdf

FIRST, SECOND = sorted(SAMPLES.glob("*.fountain"))

# Clicks each button, choice and toggle twice, 40 ms apart, except those that download or leave the page.
OPERATE_ALL_CONTROLS = """async () => {
    const selector = "[data-testid=stMain] :is(button, [type=checkbox], [type=radio])";
    const excluded = /Download|List of|Upload|Erase|Open|Edit this|Try the|Rate this|Remove|Rename/;
    const controls = [...document.querySelectorAll(selector)]
        .filter((control) => !excluded.test(control.textContent))
        .filter((control) => !control.closest(".modebar"));
    for (const control of controls.flatMap((control) => [control, control])) {
        control.click();
        await new Promise((resolve) => setTimeout(resolve, 40));
    }
    return controls.length;
}"""


def test_a_pdf_is_uploaded_rated_and_opened_at_a_top_scene(visit, browser):
    page = visit.page
    visit.upload_file("Safe to Cross.pdf", print_to_pdf(browser, FIRST))
    visit.wait_for_page("Rating")
    expect(page.locator(".lens-rating .lens-badge")).to_have_text("R")
    expect(page.locator(".lens-target")).to_contain_text("PG-13 is missed")
    expect(page.locator(".lens-scores > div")).to_have_count(5)
    expect(page.get_by_text("unofficial estimate")).to_be_visible()
    expect(page.locator(".lens-notice")).to_contain_text("says little about a whole film")

    heading = page.locator(".lens-scene .title b").nth(1).inner_text().partition(". ")[2]
    visit.click_button("Open top scene 2")
    visit.wait_for_page("Scenes")
    expect(page.locator(".lens-page .heading")).to_contain_text(heading)
    expect(page.locator(".lens-page .word").first).to_be_visible()
    expect(page.locator(".lens-legend").first).to_contain_text("attention")
    assert page.url.endswith("/scenes")


def test_the_draft_and_the_target_hold_from_page_to_page(visit):
    page = visit.page
    visit.try_sample()
    visit.select_option("Draft", SECOND.name)
    expect(page.locator(".lens-rating .lens-badge")).to_have_text("PG-13")
    expect(page.locator(".lens-target")).to_contain_text("PG-13 is met")
    visit.click_radio("PG")
    expect(page.locator(".lens-target")).to_contain_text("PG is missed")

    visit.open_page("Rule check")
    expect(page.locator(".lens-ruling")).to_contain_text("puts your PG at risk")
    expect(page.locator(".lens-precedent .own")).to_contain_text("1 F-word")
    expect(page.locator(".uses tbody tr")).to_have_count(1)
    expect(page.locator(".uses tbody tr")).to_contain_text("NELL")

    visit.open_page("Home")
    expect(page.locator(".lens-draft")).to_have_count(2)
    page.get_by_role("button", name="Remove").last.dblclick()
    expect(page.locator(".lens-draft")).to_have_count(1)
    visit.click_button("Rename")
    page.get_by_role("textbox", name="Name").fill("Shooting script")
    page.keyboard.press("Enter")
    expect(page.locator(".lens-draft strong")).to_have_text("Shooting script")
    visit.open_page("Rating")
    expect(page.locator(".lens-rating .lens-badge")).to_have_text("R")


def test_any_scene_opens_from_the_timeline_the_list_or_its_neighbour(visit):
    page = visit.page
    heading = page.locator(".lens-page .heading")
    visit.try_sample()
    visit.open_page("Scenes")
    for _ in range(2):  # a column must answer again after another scene was opened by other means
        page.locator("h1").scroll_into_view_if_needed()
        box = page.locator(".xtick").nth(1).bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] - 30
        page.mouse.move(*middle, steps=3)
        expect(page.locator(".hovertext")).to_contain_text("KITCHEN")
        page.mouse.click(*middle)
        expect(heading).to_contain_text("KITCHEN")
        visit.click_button("Next")
        expect(heading).to_contain_text("CAL'S CAR")
        visit.wait_until_idle()
    expect(page.locator(".lens-page .unheard")).to_have_text("fucking")
    visit.select_option("Scene", "BATHROOM")
    expect(heading).to_contain_text("BATHROOM")
    visit.click_radio("Drugs")
    expect(page.locator(".lens-legend").first).to_contain_text("Drugs")
    expect(page.locator(".lens-scene").first).to_contain_text("BATHROOM")


def test_what_the_writer_adds_shows_its_effect_and_can_be_switched_off(visit):
    page = visit.page
    card = page.locator(".lens-rating")
    visit.try_sample()
    visit.select_option("Draft", SECOND.name)
    expect(card.locator(".lens-badge")).to_have_text("PG-13")
    alone = card.text_content()
    visit.select_option("What you plan to show", "Nudity")
    expect(page.locator(".lens-shift .lens-split")).to_have_count(2)
    expect(card).to_contain_text("with what you added")
    page.get_by_text("Count this in the rating").click()
    expect(card).to_have_text(alone)
    expect(page.locator(".lens-shift")).to_be_visible()


def test_a_bad_file_is_explained_and_loses_nothing(visit):
    visit.try_sample()
    visit.open_page("Home")
    for name, content, cause in [
        ("blank.fdx", b"", "empty"),
        ("old.doc", b"\xd0\xcf\x11\xe0\0" * 99, ".doc"),
    ]:
        visit.upload_file(name, content)
        expect(visit.page.locator(".lens-notice strong")).to_have_text(f"{name} was not opened")
        expect(visit.page.locator(".lens-notice p")).to_contain_text(cause)
        expect(visit.page.locator(".lens-draft")).to_have_count(2)
        visit.wait_until_idle()
    visit.click_button("Dismiss")
    expect(visit.page.locator(".lens-notice")).to_have_count(0)


def test_a_locked_pdf_asks_for_its_password(visit, browser):
    writer, locked = PdfWriter(BytesIO(print_to_pdf(browser, FIRST))), BytesIO()
    writer.encrypt("low tide")
    writer.write(locked)
    visit.upload_file("locked.pdf", locked.getvalue())
    password = visit.page.get_by_label("Password", exact=True)
    password.fill("high tide")
    visit.click_button("Unlock")
    expect(password).to_have_value("")
    visit.wait_until_idle()
    expect(visit.page.locator(".lens-notice")).to_contain_text("locked.pdf is locked")
    visit.upload_file("shed.txt", b"INT. SHED - DAY\n\nIda waters the tomatoes.")
    expect(visit.page.get_by_text("shed.txt is open")).to_be_visible()
    visit.click_button("Dismiss")
    expect(visit.page.locator(".lens-notice")).to_have_count(1)
    visit.wait_until_idle()
    password.fill("low tide")
    visit.click_button("Unlock")
    visit.wait_for_page("Rating")


def test_pasted_text_is_rated_and_hidden_from_other_sessions(visit, browser, server):
    visit.page.get_by_role("tab", name="Paste").click()
    visit.page.get_by_label("A scene or a whole script").fill("INT. SHED - DAY\n\nIda waters the tomatoes.")
    visit.click_button("Rate this text")
    visit.wait_for_page("Rating")
    visit.open_page("Rule check")
    expect(visit.page.get_by_text("Not a swear word in it")).to_be_visible()
    other = BrowserTab(browser, server, "/rating")
    expect(other.page.get_by_text("No script is open yet")).to_be_visible()
    other.page.close()


def test_markup_in_a_script_or_its_name_stays_text(visit, server):
    page = visit.page
    markup = "<img src=probe> ![a](probe) -- <u>"  # short enough for an unabridged draft label
    escaped = markup.replace("<", "&lt;")
    paragraphs = {"Scene Heading": f"INT. {escaped}", "Character": "&lt;U>IDA", "Dialogue": f"Fuck {escaped}"}
    body = "".join(f'<Paragraph Type="{kind}"><Text>{t}</Text></Paragraph>' for kind, t in paragraphs.items())
    visit.upload_file(f"{markup}.fdx", f"<FinalDraft><Content>{body}</Content></FinalDraft>".encode())
    visit.wait_for_page("Rating")
    visit.click_radio("PG")
    for title in ("Rating", "Rule check", "Content log", "Scenes", "Home"):
        visit.open_page(title)
        expect(page.get_by_test_id("stMain")).to_contain_text(markup, ignore_case=True)
        if title != "Home":
            page.get_by_role("combobox", name="Scene" if title == "Scenes" else "Draft").click()
            expect(page.get_by_role("option")).to_contain_text(markup, ignore_case=True)
        expect(page.locator("img[src*=probe], u")).to_have_count(0)
        page.keyboard.press("Escape")
    assert "probe" not in server.log.read_text()


def test_no_control_fails_when_it_is_used_without_waiting_for_the_redraw(visit):
    page = visit.page
    visit.try_sample()
    for title in (title for title in PAGES if title != "Home"):  # Home's controls are all excluded
        visit.open_page(title)
        assert page.evaluate(OPERATE_ALL_CONTROLS) > 0
        page.keyboard.press("Escape")
        visit.wait_until_idle()
        expect(page.locator(".lens-notice.problem, [role=dialog]:has-text('error')")).to_have_count(0)
        for _ in range(3):  # a modal dialog opens only once its click has been processed
            if page.get_by_test_id("stDialog").count():
                page.keyboard.press("Escape")
                visit.wait_until_idle()


def test_phone_menu_scene_pages_and_map_legend_are_usable(browser, server):
    visit = BrowserTab(browser, server, viewport={"width": 390, "height": 780})
    page = visit.page

    def open_page(title):
        page.get_by_test_id("stExpandSidebarButton").click()
        page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()
        visit.wait_for_page(title)
        expect(page.get_by_test_id("stSidebarNav")).not_to_be_in_viewport()

    visit.try_sample()
    visit.click_button("Open top scene 2")
    expect(page.locator(".lens-page .heading")).to_be_in_viewport()
    visit.wait_until_idle()
    visit.click_button("Open top scene 8")
    expect(page.locator(".lens-page .heading")).to_be_in_viewport()
    open_page("Rule check")
    assert page.locator(".uses").evaluate("table => table.scrollWidth <= table.clientWidth")
    open_page("Map of films")
    page.locator(".lens-plot").scroll_into_view_if_needed()
    buttons, legend = (page.locator(selector).first.bounding_box() for selector in (".modebar", ".legend"))
    assert buttons["y"] + buttons["height"] < legend["y"]
    page.close()


def test_nothing_spills_off_a_dark_tablet(browser, server):
    visit = BrowserTab(browser, server, "/scenes", TABLET, "dark")
    visit.click_button("Try the sample")
    expect(visit.page.locator(".lens-page")).to_be_visible()
    for title in ("Home", "Rating", "Rule check", "Token graph", "Scenes"):
        visit.open_page(title)
        assert visit.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    expect(visit.page.locator(".lens-page")).not_to_have_css("background-color", "rgb(255, 255, 255)")
    visit.open_page("Report")
    assert visit.page.locator(".scenes").evaluate("table => table.scrollWidth <= table.clientWidth")
    visit.open_page("About the model")
    words = visit.page.locator(".lens-words b")
    assert len(set(words.evaluate_all("words => words.map(word => word.offsetHeight)"))) == 1
    visit.page.close()
