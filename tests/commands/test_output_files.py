"""`-o` never replaces a file without consent, and never leaves a truncated one."""

import io
import sys
from pathlib import Path

import pytest

from mpaa_core import Rater
from mpaa_core.commands.cli import main
from tests.commands.processes import limit_file_size, posix_only, run_command
from tests.golden.interface import DATA

SCRIPT = "INT. SHED - DAY\n\nIDA\nMy fucking oven. My fucking till.\n\n" + "She waits by the door.\n\n" * 30
EXISTING = "Another draft."
WRITING_COMMANDS = [
    ["cuts", "a.fountain", "--target", "PG-13", "-o", "out.fountain"],
    ["report", "a.fountain", "-o", "out.html"],
    ["rate", "a.fountain", "-o", "out.csv"],
    ["rate", "a.fountain", "-o", "out.jsonl"],
]
RATE_THREE = ["rate", "a.fountain", "a.fountain", "a.fountain", "-o", "out.csv"]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.fountain").write_text(SCRIPT)


def list_files():
    return sorted(path.name for path in Path().iterdir())


def before_rating(monkeypatch, call_number, action):
    """Call `action` before the `call_number`-th call of `Rater.rate`, counting from 1."""
    rate, calls = Rater.rate, []

    def patched_rate(*arguments):
        calls.append(None)
        if len(calls) == call_number:
            action()
        return rate(*arguments)

    monkeypatch.setattr(Rater, "rate", patched_rate)


def raise_interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("command", WRITING_COMMANDS, ids=lambda command: command[-1])
def test_existing_output_is_replaced_only_with_force(command, capsys):
    output = Path(command[-1])
    output.write_text(EXISTING)
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err
    assert output.read_text() == EXISTING
    assert main([*command, "--force"]) == 0
    assert "SHED" in output.read_text("utf-8")
    assert list_files() == ["a.fountain", output.name]


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("Yes\n", 0), ("\n", 1), ("no\n", 1), ("", 1)])
def test_terminal_is_asked_before_replacing(answer, status, capsys, monkeypatch):
    Path("out.csv").write_text(EXISTING)
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert main(["rate", "a.fountain", "-o", "out.csv"]) == status
    assert "Replace it?" in capsys.readouterr().err
    assert (Path("out.csv").read_text("utf-8") == EXISTING) == bool(status)


def test_force_never_replaces_the_input(capsys):
    assert main(["cuts", "a.fountain", "--target", "PG", "-o", "a.fountain", "--force"]) == 1
    assert "the script itself" in capsys.readouterr().err
    assert Path("a.fountain").read_text() == SCRIPT


def test_output_created_during_the_run_is_not_replaced(monkeypatch):
    before_rating(monkeypatch, 2, lambda: Path("out.csv").write_text(EXISTING))
    assert main(RATE_THREE) == 1
    assert Path("out.csv").read_text() == EXISTING
    assert len(Path("out.partial.csv").read_bytes().splitlines()) == 4


@posix_only
def test_replacement_preserves_symbolic_link_and_permissions():
    Path("private.csv").write_text(EXISTING)
    Path("private.csv").chmod(0o600)
    Path("out.csv").symlink_to("private.csv")
    assert main([*RATE_THREE, "--force"]) == 0
    assert Path("out.csv").is_symlink()
    assert "SHED" in Path("private.csv").read_text("utf-8")
    assert Path("private.csv").stat().st_mode & 0o777 == 0o600


@posix_only
@pytest.mark.parametrize("command", WRITING_COMMANDS[:3], ids=lambda command: command[-1])
def test_full_disk_leaves_the_old_file_and_no_fragment(command):
    output = Path(command[-1])
    output.write_text(EXISTING)
    status, stderr = run_command(*command, "--force", setup=limit_file_size(200))
    assert (status, stderr) == (1, f"mpaa: {output} cannot be written: file too large.\n")
    assert output.read_text() == EXISTING
    assert list_files() == ["a.fountain", output.name]


@posix_only
def test_full_disk_keeps_whole_rows_only():
    main(RATE_THREE)
    table = Path("out.csv").read_bytes()
    assert run_command(*RATE_THREE, "--force", setup=limit_file_size(len(table) - 20))[0] == 1
    assert Path("out.csv").read_bytes() == table
    assert Path("out.partial.csv").read_bytes().splitlines() == table.splitlines()[:-1]


def test_interrupted_run_keeps_its_rows_the_old_table_and_earlier_partial_rows(capsys, monkeypatch):
    for name in ("out.csv", "out.partial.csv"):
        Path(name).write_text(EXISTING)
    before_rating(monkeypatch, 3, raise_interrupt)
    assert main([*RATE_THREE, "--force"]) == 130
    assert "out.partial-2.csv" in capsys.readouterr().err
    assert Path("out.csv").read_text() == Path("out.partial.csv").read_text() == EXISTING
    assert len(Path("out.partial-2.csv").read_bytes().splitlines()) == 3


def test_train_replaces_results_only_with_force_and_only_on_success(capsys, monkeypatch):
    from mpaa_core.training.papers import scoring

    command = ["train", "bad-words", "--corpus", str(DATA / "corpus"), "-o", "run"]
    result = Path("run", scoring.RESULT_FILE)
    result.parent.mkdir()
    result.write_text(EXISTING)
    Path("run/notes.txt").write_text(EXISTING)
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err
    with monkeypatch.context() as patch:
        patch.setattr(scoring, "PREDICTIONS_FILE", "missing/calls.csv")  # fails after the result is written
        assert main([*command, "--force"]) == 1
    assert result.read_text() == EXISTING
    assert main([*command, "--force"]) == 0
    assert "best_seed" in result.read_text()
    assert sorted(path.name for path in result.parent.iterdir()) == ["calls.csv", "notes.txt", "result.json"]
