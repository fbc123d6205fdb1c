"""`mpaa rate` on many scripts at once."""

import csv
import io
import json
import os
import sys
import weakref
from pathlib import Path

import pytest

from mpaa_core import Rater
from mpaa_core.commands.cli import main
from tests.commands.processes import posix_only
from tests.reading.factories import build_pdf
from tests.reading.test_pdf import SCENE

MILD = "INT. CAFÉ - DAY\n\nIDA\nYou’re late.\n"
PROFANE = "INT. SHED - DAY\n\nIDA\nMy fucking oven. My fucking till.\n"


@pytest.fixture(autouse=True)
def input_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("inbox/more").mkdir(parents=True)
    for name, text in {"a.fdx": "", "b.fountain": MILD, "c.doc": "x", "more/d.TXT": PROFANE}.items():
        Path("inbox", name).write_text(text, "utf-8")


def parse_csv(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def read_records(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_csv_has_a_row_per_script_and_an_error_per_unreadable_file(capsys):
    assert main(["rate", "inbox", "-o", "ratings.csv"]) == 1
    empty, mild, old, profane = parse_csv(Path("ratings.csv").read_bytes())
    assert ("empty" in empty["error"], ".docx" in old["error"], empty["rating"]) == (True, True, "")
    assert ("INT. CAFÉ" in mild["top_scene"], mild["error"]) == (True, "")
    assert (Path(profane["file"]), profane["f_words_spoken"]) == (Path("inbox/more/d.TXT"), "2")
    assert sum(float(profane[name]) for name in profane if "chance" in name) == pytest.approx(1, abs=0.003)
    captured = capsys.readouterr()
    assert ("Rated 2 of 4" in captured.out, "a.fdx" in captured.err) == (True, True)


@pytest.mark.parametrize(("flag", "name"), [("--csv", "ratings.csv"), ("--json", "ratings.jsonl")])
def test_output_file_matches_standard_output(capsysbinary, flag, name):
    Path(name).write_text("An older run.")
    main(["rate", "inbox", flag])
    captured = capsysbinary.readouterr().out
    main(["rate", "inbox", "-o", name, "--force"])
    assert Path(name).read_bytes() == captured


@pytest.mark.parametrize("name", ["=1+1", "+1", "@SUM(1)", " -1,2"])
def test_formula_like_cells_are_escaped(capsysbinary, name):
    Path(f"{name}.fountain").write_text(".A;=2+2\n\nIDA\nGo.\n")
    assert main(["rate", "--csv", f"{name}.fountain"]) == 0
    (row,) = parse_csv(capsysbinary.readouterr().out)
    assert row["file"] == f"'{name}.fountain"
    assert "A;'=2+2" in row["top_scene"]


@pytest.mark.parametrize("arguments", [["inbx", "-o", "ratings.csv"], ["inbox", "-o", "inbox/b.fountain"]])
def test_mistyped_arguments_replace_nothing_even_with_force(arguments):
    Path(arguments[-1]).write_text("Kept.")
    assert main(["rate", *arguments, "--force"]) == 1
    assert Path(arguments[-1]).read_text() == "Kept."


def test_exception_is_isolated_and_its_message_withheld(capsys, monkeypatch):
    rate = Rater.rate

    def failing_rate(rater, script, hints):
        if "CAFÉ" in script.scenes[0].heading:
            raise KeyError(script.scenes[0].heading)
        return rate(rater, script, hints)

    monkeypatch.setattr(Rater, "rate", failing_rate)
    assert main(["rate", "--json", "inbox/b.fountain", "inbox/more"]) == 1
    failed, rated = read_records(capsys)
    assert ("KeyError" in failed["error"], "CAF" in failed["error"]) == (True, False)
    assert rated["f_words"]["spoken"] == 2


def test_earlier_assessments_are_released(monkeypatch):
    rate, references, live_counts = Rater.rate, [], []

    def tracked_rate(*arguments):
        live_counts.append(sum(reference() is not None for reference in references))
        references.append(weakref.ref(assessment := rate(*arguments)))
        return assessment

    monkeypatch.setattr(Rater, "rate", tracked_rate)
    main(["rate", *["inbox/more"] * 6, "-o", "ratings.csv"])
    assert (len(live_counts), max(live_counts)) == (6, 1)


def test_directory_run_shows_progress_without_password_prompt(capsys, monkeypatch):
    Path("inbox/locked.pdf").write_bytes(build_pdf(SCENE, password="tide"))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["rate", "inbox"])
    captured = capsys.readouterr()
    assert ("0/5" in captured.err, "is locked" in captured.err, "d.TXT: likely" in captured.out) == (
        True,
    ) * 3


def test_every_directory_entry_is_rated_or_named_as_skipped(capsys):
    scripts = ["script.md", "script.text", "...And Justice for All.fountain", ".45/Dr. No", "scan.bak"]
    others = ["~$d.docx", "._d.pdf", ".git/notes.txt", "poster.png", ".DS_Store"]
    for name in (*scripts, *others):
        Path("inbox/more", name).parent.mkdir(exist_ok=True)
        Path("inbox/more", name).write_bytes(build_pdf(SCENE) if name == "scan.bak" else MILD.encode())
    assert main(["rate", "inbox/more", "-o", "ratings.csv"]) == 0
    rated_files = {Path(row["file"]) for row in parse_csv(Path("ratings.csv").read_bytes())}
    assert rated_files == {Path("inbox/more", name) for name in (*scripts, "d.TXT")}
    captured = capsys.readouterr()
    assert "Rated 6 of 6, and skipped 5 more." in captured.out
    for name in others:
        assert f"Skipped {Path('inbox/more', name.partition('/')[0])}: " in captured.err


@posix_only
def test_linked_directories_are_read_once_and_named_pipes_are_skipped(run_json):
    Path("links").mkdir()
    Path("links/linked").symlink_to("../inbox/more")
    Path("links/loop").symlink_to(".")
    os.mkfifo("links/pipe.txt")
    (summary,) = run_json("rate", "links", "-o", "ratings.jsonl")
    assert (summary["rated"], summary["skipped"]) == (1, ["links/loop", "links/pipe.txt"])
    assert json.loads(Path("ratings.jsonl").read_text())["file"] == "links/linked/d.TXT"


def test_directory_without_scripts_is_an_error(capsys):
    Path("bare").mkdir()
    Path("bare/poster.png").write_bytes(b"\x89PNG")
    assert main(["rate", "bare"]) == 1
    assert "no script in this folder" in capsys.readouterr().err


def test_unexpanded_wildcard_is_expanded(capsys):
    assert main(["read", "--json", "inbox/*.fountain"]) == 0
    assert [Path(record["file"]).name for record in read_records(capsys)] == ["b.fountain"]
