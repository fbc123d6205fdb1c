import json

import pytest

from mpaa_core.commands.cli import main
from tests.notes.factories import SCRIPT, create_pdf_page
from tests.reading.factories import build_pdf


@pytest.fixture
def run_notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.fountain").write_text(SCRIPT)
    (tmp_path / "a.pdf").write_bytes(build_pdf(create_pdf_page(1).replace("No.", "Fuck."), password="secret"))
    return lambda file, *arguments: main(
        ["notes", file, "--target", "PG", "--password", "secret", *arguments]
    )


@pytest.mark.parametrize(
    ("file", "output", "expected"),
    [
        ("a.fountain", "memo.html", b"The PG target is"),
        ("a.fountain", "log.csv", b"Where is the fucking van?"),
        ("a.fountain", "b.fountain", b"van?[[MPAA Lens: F-word"),
        ("a.pdf", "b.pdf", b"/Highlight"),
        ("a.pdf", "b.fountain", b"Fuck.[[MPAA Lens: F-word"),
    ],
)
def test_output_extension_selects_the_document(run_notes, tmp_path, capsys, file, output, expected):
    assert run_notes(file, "-o", output, "--json") == 0
    assert json.loads(capsys.readouterr().out)["output"] == output
    assert expected in (tmp_path / output).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "b.pdf"], "must end in"),
        (["-o", "a.fountain", "--force"], "the script itself"),
        (["-o", "b.csv", "--no-quotations"], "apply to the memo"),
        (["-o", "b.html", "--comment", "x" * 1001], "1,001 characters"),
    ],
)
def test_invalid_options_are_rejected_without_writing(run_notes, tmp_path, capsys, arguments, cause):
    assert run_notes("a.fountain", *arguments) == 1
    assert cause in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.fountain", "a.pdf"]
    assert (tmp_path / "a.fountain").read_text() == SCRIPT
