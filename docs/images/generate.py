"""Screenshots the app with the sample, for the docs: python -m docs.images.generate"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect

from tests.app.browser_driver import BrowserTab, launch_chromium, serve_app

IMAGES = Path(__file__).parent
WIDTH = 1200
PAGE_HEIGHTS = {
    "Content log": 1100,
    "Cuts": 1100,
    "Compare": 1200,
    "Report": 900,
    "Token graph": 1100,
    "Map of films": 1100,
}


def save_screenshot(visit: BrowserTab, name: str, height: int, selector: str = "body") -> None:
    visit.page.set_viewport_size({"width": WIDTH, "height": height})
    visit.page.mouse.move(0, 0)
    visit.page.evaluate("document.activeElement.blur()")
    visit.wait_until_idle()
    visit.page.wait_for_timeout(1500)  # charts redraw after a resize
    screenshot = visit.page.screenshot() if selector == "body" else visit.page.locator(selector).screenshot()
    # Palette quantization cuts the file size by two thirds.
    Image.open(BytesIO(screenshot)).quantize().save(IMAGES / f"{name}.png", optimize=True)


with TemporaryDirectory() as directory, serve_app(Path(directory)) as server, launch_chromium() as browser:
    visit = BrowserTab(browser, server)
    save_screenshot(visit, "home", 720)
    visit.try_sample()
    save_screenshot(visit, "rating", 1040)
    visit.open_page("Rule check")
    save_screenshot(visit, "rule-check", 900)
    visit.open_page("Scenes")
    visit.click_radio("Violence")
    visit.select_option("Scene", "SURGERY")
    expect(visit.page.locator(".lens-page")).to_contain_text("SURGERY")
    save_screenshot(visit, "scenes", 1240)
    for page, height in PAGE_HEIGHTS.items():
        visit.open_page(page)
        save_screenshot(visit, page.lower().replace(" ", "-"), height)
    visit.open_page("Rating")
    visit.select_option("Draft", "draft-2")
    expect(visit.page.locator(".lens-rating .lens-badge")).to_have_text("PG-13")
    visit.select_option("What you plan to show", "Gore")
    expect(visit.page.locator(".lens-shift")).to_be_visible()
    save_screenshot(visit, "what-you-know", 1400, ".st-key-card-visuals")
