"""The command line's contract."""

import subprocess
import sys

import pytest

from mpaa_core.commands.cli import main
from mpaa_core.paths import ASSETS

SAMPLES = ASSETS / "samples"
FIRST, SECOND = map(str, sorted(SAMPLES.glob("*.fountain")))
FINAL_DRAFT = (
    '<FinalDraft><Content><Paragraph Type="Character"><Text>IDA</Text></Paragraph>'
    '<Paragraph Type="Dialogue"><Text>My fucking oven. My fucking till.</Text></Paragraph>'
    "</Content></FinalDraft>"
)


def test_read_outputs_scenes_elements_and_f_word_counts(run_json):
    (record,) = run_json("read", FIRST)
    assert record["file"] == FIRST
    assert (record["f_words"]["spoken"], record["f_words"]["described"]) == (6, 1)
    scene = record["scenes"][0]
    assert (scene["number"], scene["heading"], scene["page"]) == (
        "1",
        "EXT. GANNET ISLAND CAUSEWAY - DUSK",
        1,
    )
    assert scene["elements"][3] == {"kind": "character", "text": "AMOS"}


def test_rate_outputs_probabilities_scores_and_normalized_attention(run_json):
    first, second = run_json("rate", FIRST, SECOND)
    assert (first["rating"], second["rating"]) == ("R", "PG-13")
    assert list(first["probabilities"]) == ["G", "PG", "PG-13", "R"]
    assert sum(first["probabilities"].values()) == pytest.approx(1)
    assert list(first["content"]) == ["language", "violence", "sex", "drugs", "frightening"]
    assert all(0 <= score <= 10 for score in first["content"].values())
    assert sum(scene["attention"] for scene in first["scenes"]) == pytest.approx(1)
    assert first["scenes"][0].keys() >= {"number", "heading", "page", "effect", "content"}
    assert any("short" in warning for warning in first["warnings"])


@pytest.mark.parametrize("command", ["read", "rate"])
def test_unreadable_file_does_not_stop_other_inputs(run_json, tmp_path, command):
    (tmp_path / "blank.fdx").touch()
    first, blank, missing, second = run_json(
        command, FIRST, tmp_path / "blank.fdx", "gone.pdf", SECOND, status=1
    )
    assert first["scenes"] and second["scenes"]
    assert blank.keys() == missing.keys() == {"file", "error"}
    assert "empty" in blank["error"]


def test_compare_rates_both_and_lists_every_scene_once(run_json):
    (record,) = run_json("compare", FIRST, SECOND)
    assert [record["old"], record["new"]] == run_json("rate", FIRST, SECOND)
    for side in ("old", "new"):
        indices = sorted(scene[side] for scene in record["scenes"] if scene[side] is not None)
        assert indices == list(range(len(record[side]["scenes"])))
    assert sum(scene["shift"] for scene in record["scenes"]) == pytest.approx(record["total_shift"], abs=1e-3)
    assert {"same", "edited"} <= {scene["status"] for scene in record["scenes"]}


@pytest.mark.parametrize(
    "arguments",
    [
        ("compare", FIRST, "gone.pdf"),
        ("cuts", "gone.pdf", "--target", "PG"),
        ("report", "gone.pdf", "-o", "r.html"),
    ],
)
def test_missing_required_input_is_reported_by_name(run_json, arguments):
    (record,) = run_json(*arguments, status=1)
    assert (record["file"], "cannot be opened" in record["error"]) == ("gone.pdf", True)


def test_cuts_output_matches_plan_probabilities(run_json, tmp_path):
    cut = tmp_path / "cut.fountain"
    (record,) = run_json("cuts", FIRST, "--target", "pg-13", "-o", cut)
    expected = {"scene": "7", "page": 3, "text": "fucking", "size": "word", "index": 6}
    expected |= {"priority": "rule", "remedy": "delete"}
    assert any(entry.items() >= expected.items() and "F-word" in entry["reason"] for entry in record["cuts"])
    (rerated,) = run_json("rate", cut)
    assert rerated["rating"] == record["rating"]
    assert rerated["f_words"]["spoken"] <= 1
    assert rerated["probabilities"] == pytest.approx(record["probabilities"], abs=1e-3)
    assert "Draft date: First draft" in cut.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "expected_prefix"), [("cut.fdx", "<FinalDraft>"), ("cut.fountain", "IDA\nMy oven.")]
)
def test_output_extension_selects_format(run_json, tmp_path, name, expected_prefix):
    (tmp_path / "a.fdx").write_text(FINAL_DRAFT)
    run_json("cuts", tmp_path / "a.fdx", "--target", "PG-13", "-o", tmp_path / name)
    assert (tmp_path / name).read_text().startswith(expected_prefix)


@pytest.mark.parametrize(
    ("command", "output", "cause"),
    [
        ("cuts", "a.fdx", "the script itself"),
        ("cuts", "cut.pdf", ".fdx or .fountain"),
        ("cuts", "nowhere/cut.fdx", "cannot be written"),
        ("report", "other.fdx", ".html"),
    ],
)
def test_invalid_output_path_is_rejected_without_writing(capsys, tmp_path, command, output, cause):
    script = tmp_path / "a.fdx"
    script.write_text(FINAL_DRAFT)
    assert main([command, str(script), "--target", "PG", "-o", str(tmp_path / output)]) == 1
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == [FINAL_DRAFT]


@pytest.mark.parametrize("files", [[FIRST], [FIRST, SECOND]])
def test_report_compares_two_drafts_and_omits_directory_names(run_json, tmp_path, files):
    run_json("report", *files, "-o", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert ("From R to PG-13" in report) == (len(files) == 2)
    assert str(SAMPLES) not in report


@pytest.mark.parametrize("command", [["read"], ["rate"], ["compare", FIRST], ["cuts", "--target", "PG"]])
def test_control_characters_never_reach_the_terminal(capsys, tmp_path, command):
    script = tmp_path / "a\u202eb\x9b.fountain"
    script.write_text("INT. SHED \x1b]0;hi\x07 - DAY\n\nIDA\nFuck \x1b[2J this\x9b2J.\n", "utf-8")
    assert main([*command, str(script)]) == 0
    assert main([*command, "gone\x1b[2J.pdf"]) == 1
    captured = capsys.readouterr()
    assert "SHED" in captured.out
    assert "cannot be opened" in captured.err
    assert (captured.out + captured.err).replace("\n", "").isprintable()


def test_rate_imports_no_app_or_training_library():
    check = "assert not {'streamlit', 'plotly', 'pandas', 'torch'} & sys.modules.keys()"
    program = f"import sys; from mpaa_core.commands.cli import main; main(['rate', sys.argv[1]]); {check}"
    assert subprocess.run([sys.executable, "-c", program, FIRST], capture_output=True).returncode == 0
