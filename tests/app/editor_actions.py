"""Steps on the Edit page that several test modules share."""

from playwright.sync_api import expect


def open_line(visit, substring):
    visit.page.locator(".lens-editor p[role=button]:not(.pending)", has_text=substring).click()


def submit_line(visit, substring, text):
    open_line(visit, substring)
    visit.page.get_by_label("This line").fill(text)
    visit.page.keyboard.press("Enter")


def reword_line(visit, substring, text):
    submit_line(visit, substring, text)
    expect(visit.page.locator(".changes")).to_contain_text(text.split()[-1].rstrip("."))
    visit.wait_until_idle()


def edit_sample(visit):
    visit.try_sample()
    visit.open_page("Edit")
    visit.select_option("Scene", "PORCH")
    reword_line(visit, "I'll moo", "I'll bleat.")
