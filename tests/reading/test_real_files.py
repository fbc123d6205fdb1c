"""Real files from each writing program, against the counts that come with them."""

import csv
from difflib import SequenceMatcher

import pytest

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading import read_file
from tests.reading.factories import count_script, list_elements

COUNT_KEYS = ("scenes", "speeches", "f_spoken", "f_described")
CORRECTIONS = {
    # Printed from an earlier draft than the Final Draft file whose counts it is given: a call is missing.
    "pdf/war-is-over-draft3.pdf": {"scenes": "51", "speeches": "307"},
    # The table's 52 misses one with stretched letters, on page 51.
    "pdf/attack-the-block.pdf": {"f_spoken": "53"},
}


@pytest.fixture(scope="module")
def rows(shared):
    with (shared / "formats/files.tsv").open(encoding="utf-8") as table:
        return [row | CORRECTIONS.get(row["file"], {}) for row in csv.DictReader(table, delimiter="\t")]


def test_every_file_has_expected_counts(shared, rows):
    rows_with_counts = [row for row in rows if any(row[key] for key in COUNT_KEYS)]
    assert rows_with_counts, "files.tsv has no row with counts"
    for row in rows_with_counts:
        actual = count_script(read_file(shared / "formats" / row["file"]))
        for key in filter(row.get, COUNT_KEYS):
            tolerance = 0 if key.startswith("f_") or row["file"].endswith(".fdx") else 0.02
            assert actual[key] == pytest.approx(int(row[key]), rel=tolerance), (row["file"], key)


def test_unreadable_files_are_refused_without_ocr(shared, rows, monkeypatch):
    monkeypatch.setattr("mpaa_core.reading.scans.scanned_pdf.is_ocr_installed", lambda: False)
    refused_rows = [row for row in rows if row["note"].startswith(("refuse", "ask for the password"))]
    assert refused_rows, "files.tsv has no row that is to be refused"
    for row in refused_rows:
        with pytest.raises(UnreadableScript):
            read_file(shared / "formats" / row["file"])


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        ("big-fish", "pdf/big-fish.pdf"),
        ("big-fish", "fountain/big-fish.fountain"),
        ("little-women", "pdf/little-women.pdf"),
        ("little-women", "fountain/little-women.fountain"),
        ("war-is-over-draft3", "rtf/war-is-over-draft3.rtf"),
        ("war-is-over-draft3", "docx/derived-war-is-over-draft3.docx"),
    ],
)
def test_one_script_has_the_same_words_in_each_format(shared, original, copy):
    def read_words(name):
        script = read_file(shared / "formats" / name)
        return [
            (element.kind, word)
            for element in list_elements(script)
            for word in element.text.replace("’", "'").split()
        ]

    assert SequenceMatcher(None, read_words(f"fdx/{original}.fdx"), read_words(copy)).ratio() > 0.998


def test_estimated_pages_are_within_three_of_the_printed_ones(shared):
    printed, estimated = (
        read_file(shared / "formats" / kind / f"big-fish.{kind}") for kind in ("pdf", "fountain")
    )
    assert max(abs(a.page - b.page) for a, b in zip(printed.scenes, estimated.scenes, strict=True)) <= 3
