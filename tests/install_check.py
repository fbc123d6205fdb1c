"""Checks an installed copy, outside the checkout: python -m tests.install_check BIN_DIRECTORY"""

import json
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.app.browser_driver import PAGES, BrowserTab, launch_chromium, serve_app
from tests.reading.factories import ACTION, CUE, SPEECH, build_pdf, draw_text

BIN_DIRECTORY = Path(sys.argv[1]).absolute()
# Expected message: (checkpoint file name, its replacement content, or None to remove it).
CORRUPTIONS = {
    "no checkpoint": ("checkpoint.json", None),
    "is damaged": ("passage.onnx", b"cut short"),
    "Upgrade MPAA Lens": ("checkpoint.json", b'{"format": 99}'),
}


def run_program(program, *arguments, status=0):
    result = subprocess.run([BIN_DIRECTORY / program, *arguments], capture_output=True, encoding="utf-8")
    assert result.returncode == status, result.stderr
    return result


def check_commands(samples):
    run_program("python", "-c", "import torch", status=1)
    Path("draft.pdf").write_bytes(
        build_pdf(draw_text(ACTION, 0, "INT. BARN") + draw_text(CUE, 2, "IDA") + draw_text(SPEECH, 3, "Go."))
    )
    printed = run_program("mpaa", "rate", "--json", samples, "draft.pdf").stdout
    assert [json.loads(line)["rating"] for line in printed.splitlines()][:-1] == ["R", "PG-13"]
    run_program("mpaa", "report", *sorted(samples.iterdir()), "-o", "report.html")
    assert "From R to PG-13" in Path("report.html").read_text("utf-8")


@contextmanager
def corrupt_file(file, content):
    backup = file.rename(file.with_suffix(".kept"))
    try:
        if content:
            file.write_bytes(content)
        yield
    finally:
        backup.replace(file)


def check_corruptions(checkpoint, browser, server):
    """Must run before any successful rating, because the server caches a loaded checkpoint."""
    for message, (name, content) in CORRUPTIONS.items():
        with corrupt_file(checkpoint / name, content):
            (line,) = run_program("mpaa", "rate", "draft.pdf", status=1).stderr.splitlines()
            assert message in line
            visit = BrowserTab(browser, server)
            visit.click_button("Try the sample")
            expect(visit.page.get_by_text("missing, damaged or too new")).to_be_visible()
            assert message in server.log.read_text()  # the cause names a path, so it is only logged
            visit.page.close()


def check_app(browser, server):
    visit = BrowserTab(browser, server)
    visit.try_sample()
    expect(visit.page.get_by_text("for language").first).to_be_visible()
    for page in PAGES:
        visit.open_page(page)
    assert 'File "' not in server.log.read_text()
    assert visit.strays == []


with tempfile.TemporaryDirectory() as directory, chdir(directory):
    root = Path(run_program("python", "-c", "from mpaa_core.paths import ROOT; print(ROOT)").stdout.strip())
    assert root.resolve().is_relative_to(BIN_DIRECTORY.parent.resolve()), (
        f"{root} is not in the new environment"
    )
    check_commands(root / "assets" / "samples")
    command = ("app", "--no-browser", "--port", "{port}")
    with serve_app(Path(directory), command, BIN_DIRECTORY / "mpaa") as server, launch_chromium() as browser:
        check_corruptions(root / "checkpoints" / "default", browser, server)
        check_app(browser, server)
print("The installed copy rates, serves the app, and explains a bad checkpoint.")
