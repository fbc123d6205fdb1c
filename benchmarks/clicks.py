"""Times the app in Chromium, from each click until its result is drawn.

python -m benchmarks.clicks SCRIPT.pdf...
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Locator

from benchmarks.speed import SIZES, resize_script
from mpaa_core import read_file
from mpaa_core.drafts.revision import Revision
from mpaa_core.writing.fountain import write_fountain
from tests.app.browser_driver import EXPLORE, PAGES, UNFINISHED, BrowserTab, launch_chromium, serve_app

TARGET_SECONDS = 0.5
# Simulated idle time before the upload and after the first rating, during which the app preloads.
IDLE_SECONDS = 2.0

# Timing runs in the page, because Playwright's polling is too coarse. It ends when the script run has
# finished, no element is pending, and a frame is painted. An immediate rerun is included.
_TIMER_SCRIPT = """(unfinished) => { window.lap = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("The page never finished.")), 300_000);
    const app = document.querySelector("[data-testid=stApp]");
    const waiting = `${unfinished}, .lens-editor[inert], .lens-graph:not([data-words])`;
    let start, end, ran = false;
    for (const type of ["pointerdown", "keydown", "change"])
        addEventListener(type, (event) => (start ??= event.timeStamp), { capture: true, once: true });
    new MutationObserver((_, seen) => { ran = true; seen.disconnect(); })
        .observe(app, { attributeFilter: ["data-test-script-state"] });
    const isDone = () => ran && app.dataset.testScriptState === "notRunning"
        && !document.querySelector(waiting);
    const painted = () => new Promise((then) => requestAnimationFrame(() => setTimeout(then)));
    (async function look() {
        if (!isDone()) end = null;
        else if (!end) end = await painted().then(() => performance.now());
        else if (performance.now() > end + 120) return resolve((end - start) / 1000);
        setTimeout(look, 10);
    })();
}) }"""


class ActionTimer:
    """Prints each action's wall time, and the CPU time of the server and the browser."""

    def __init__(self, visit: BrowserTab, server: int) -> None:
        self.page, self.server = visit.page, psutil.Process(server)
        self.browser = [p for p in psutil.Process().children(recursive=True) if "chrom" in p.name()]
        self.times: dict[str, float] = {}

    def _get_cpu_times(self) -> tuple[float, float]:
        """Return the CPU seconds of the server, including its parser workers, and of the browser."""
        server = (sum(process.cpu_times()[:4]) for process in (self.server, *self.server.children()))
        browser = (sum(process.cpu_times()[:2]) for process in self.browser if process.is_running())
        return sum(server), sum(browser)

    def time_action(self, name: str, action: Callable[[], object]) -> None:
        self.page.evaluate(_TIMER_SCRIPT, UNFINISHED)
        before = self._get_cpu_times()
        action()
        self.times[name] = seconds = self.page.evaluate("window.lap")
        server, browser = (now - then for now, then in zip(self._get_cpu_times(), before, strict=True))
        print(f"{name:34}{seconds:7.2f}{server:12.2f}{browser:13.2f}", flush=True)

    def time_click(self, name: str, target: Locator) -> None:
        """Time a click on `target`. An absent or disabled control, such as a second cut, is skipped."""
        if target.count() and target.first.is_enabled():
            target.first.hover()
            self.time_action(name, lambda: (self.page.mouse.down(), self.page.mouse.up()))

    def time_button(self, name: str, label: str, role: str = "button") -> None:
        self.time_click(name, self.page.get_by_role(role, name=label, exact=True))  # type: ignore[arg-type]

    def time_selection(self, name: str, label: str, option: str) -> None:
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        choice = self.page.get_by_role("option", name=option)
        choice.first.wait_for()
        self.time_click(name, choice)
        box.blur()

    def time_navigation(self, title: str, visit_label: str) -> None:
        header = self.page.get_by_test_id("stHeader")
        link = header.get_by_role("link", name=title, exact=True)
        if title in EXPLORE:
            header.get_by_text("Explore", exact=True).first.click()
            link = self.page.get_by_role("menuitem", name=title)
        link.wait_for()
        self.time_click(f"{title}, {visit_label}", link)


def time_controls(timer: ActionTimer, title: str) -> None:
    page = timer.page
    match title:
        case "Rule check":
            timer.time_click("  another word", page.locator(".st-key-word button[aria-checked=false]"))
        case "Content log":
            timer.time_button("  show everything", "Everything", "radio")
            timer.time_button("  mark an incident", "Shot discreetly")
            timer.time_button("  undo the mark", "Undo")
        case "Scenes":
            timer.time_button("  a top scene", "Open top scene 2")
            timer.time_click("  the timeline", page.locator(".lens-plot"))
            timer.time_button("  shade by violence", "Violence", "radio")
        case "Cuts":
            timer.time_button("  a cut plan for PG", "PG", "radio")
            timer.time_click("  untick a cut", page.get_by_test_id("stCheckbox"))
            timer.time_button("  lock a cut, and plan again", "Lock")
            timer.time_button("  back to PG-13", "PG-13", "radio")
        case "Edit":
            for name in ("  the first edit", "  another edit"):
                page.locator(".lens-editor p:is(.action, .dialogue)").first.click()
                page.get_by_label("This line").fill(f"He hides the knife from {name.strip()}.")
                timer.time_button(name, "Save")
            timer.time_button("  undo", "Undo")
        case "Report":
            timer.time_button("  the memo", "Download the memo")
            timer.time_button("  the content log", "Download the log")
            timer.time_click("  notes in the file", page.get_by_role("button", name="with notes"))
        case "Token graph":
            page.get_by_role("slider").focus()
            timer.time_action("  a larger k", lambda: page.keyboard.press("ArrowRight"))
            timer.time_button("  any scene", "Any scene", "radio")
        case "Map of films":
            timer.time_button("  another layout", "UMAP", "radio")
            timer.time_selection("  colour by a score", "Colour by", "Violence")
            timer.time_selection("  an overlay", "Mark films with", "blood (keyword)")
            timer.time_selection("  genres as pies", "Colour by", "Genres")
        case "About the model":
            timer.time_button("  another benchmark", "Dialogue", "radio")
        case "Rating":
            timer.time_button("  another target", "R", "radio")
            timer.time_selection("  add a genre", "Genres", "Drama")


def time_session(browser: Browser, name: str, content: bytes) -> None:
    """Time one session with a newly started server and an empty browser cache."""
    print(f"\n{name:34}{'Seconds':>7}{'Server CPU':>12}{'Browser CPU':>13}")
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as directory, serve_app(Path(directory)) as server:
        visit = BrowserTab(browser, server, preload=True)
        seconds, timer = time.perf_counter() - start, ActionTimer(visit, server.pid)
        print(f"{'Launch to first page':34}{seconds:7.2f}{sum(timer.server.cpu_times()[:2]):12.2f}")
        time.sleep(IDLE_SECONDS)
        timer.time_action("Upload to rating", lambda: visit.upload_file(name, content))
        visit.wait_for_page("Rating")
        timer.times.clear()
        time.sleep(IDLE_SECONDS)
        for title in PAGES:
            timer.time_navigation(title, "first")
            time_controls(timer, title)
        for title in PAGES:
            timer.time_navigation(title, "again")
        visit.page.close()
    times = sorted(timer.times.values())
    fast_count = sum(seconds < TARGET_SECONDS for seconds in times)
    print(
        f"{fast_count} of {len(times)} clicks took under {TARGET_SECONDS} s:"
        f" {times[len(times) // 2]:.2f} s at the median, and {times[-1]:.2f} s at worst."
    )


def iterate_uploads(file: Path, sizes: list[str]) -> Iterator[tuple[str, bytes]]:
    """Yield (file name, content) for each size. "feature" is `file` itself; the others are Fountain."""
    script = read_file(file)
    for size in sizes:
        if size == "feature":
            yield file.name, file.read_bytes()
        else:
            yield (
                f"{file.stem}-{size}.fountain",
                write_fountain(Revision(resize_script(script, size))).encode(),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", type=Path, nargs="+", help="feature-length screenplays")
    parser.add_argument("--size", choices=SIZES, action="append", help="may be repeated (default: all)")
    options = parser.parse_args()
    with launch_chromium() as browser:
        for file in options.scripts:
            for name, content in iterate_uploads(file, options.size or list(SIZES)):
                time_session(browser, name, content)


if __name__ == "__main__":
    main()
