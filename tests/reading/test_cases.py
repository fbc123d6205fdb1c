"""Small inputs with known readings, and one script saved in many layouts."""

import base64
import json
from pathlib import Path

import pytest

from mpaa_core.reading import read_bytes, read_file
from tests.reading.factories import count_script, find_warning, list_elements, list_kinds_and_texts

DATA_DIRECTORY = Path(__file__).parent / "data"
LAYOUT_DIRECTORY = DATA_DIRECTORY / "layouts"
CASES = json.loads((DATA_DIRECTORY / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case_has_expected_counts(case):
    data = case["text"].encode() if "text" in case else base64.b64decode(case["base64"])
    expected = {key: value for key, value in case.items() if key not in ("name", "file", "text", "base64")}
    actual = count_script(read_bytes(data, case["file"]))
    assert {key: actual[key] for key in expected} == expected


@pytest.mark.parametrize(
    "file_name",
    [
        "name-column.pdf",
        "table-av.docx",
        "two-up.pdf",
        "play-dash.txt",
        "bold-colon.md",
        "hash-headings.md",
        "bakery.odt",
        "site.html",
    ],
)
def test_layout_has_same_elements_as_fountain_source(file_name):
    script = read_file(LAYOUT_DIRECTORY / file_name)
    assert list_kinds_and_texts(script) == list_kinds_and_texts(
        read_file(LAYOUT_DIRECTORY / "bakery.fountain")
    )
    assert (count_script(script)["scenes"], script.uncertain_pages) == (3, ())


def test_margin_specks_do_not_hide_dialogue():
    counts = count_script(read_file(LAYOUT_DIRECTORY / "margin-specks.pdf"))
    assert (counts["scenes"], counts["f_spoken"], counts["f_described"]) == (3, 3, 1)


def test_terse_page_is_not_reported_as_garbled():
    script = read_file(LAYOUT_DIRECTORY / "terse-page.pdf")
    assert (count_script(script)["scenes"], find_warning(script, "garbled")) == (4, "")


def test_word_after_page_break_has_its_printed_page():
    script = read_file(LAYOUT_DIRECTORY / "speech-over-page.pdf")
    (speech,) = (element for element in list_elements(script) if "fucking" in element.text)
    assert (speech.page, speech.get_page(speech.text.index("fucking"))) == (1, 2)


def test_page_with_ten_megabytes_of_drawing_is_read():
    assert count_script(read_file(LAYOUT_DIRECTORY / "drawing-10mb.pdf"))["scenes"] == 1
