"""The incident, target and F-word fields of `mpaa rate`."""

import csv
import io
from dataclasses import replace

import pytest

from mpaa_core import Rater, read_text
from mpaa_core.commands.cli import main
from mpaa_core.rating.excess import count_excess_f_words
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.rules import check_rules
from mpaa_core.rating.scale import CONTENTS
from tests.golden.interface import CHECKPOINT, OLD_DRAFT

RATE = ["rate", str(OLD_DRAFT), "--checkpoint", str(CHECKPOINT), "--target", "pg-13"]
INCIDENTS = (
    Incident(0, 1, "R", "R", ("bloody violence",), True, "Blood sprays. " * 20, (0.99, 0.95, 0.9), ()),
    Incident(0, 1, "R", "PG-13", ("terror",), False, "A scream.", (0.9, 0.8, 0.25), ()),
    Incident(0, 1, "PG", "PG", ("drinking",), True, "She sips.", (0.7, 0.1, 0.0), ()),
)


@pytest.fixture
def known_incidents(monkeypatch):
    """Add INCIDENTS to the first scene of each assessment, so that no test depends on a model's output."""
    rate = Rater.rate

    def rate_with_incidents(*arguments):
        assessment = rate(*arguments)
        first, *others = assessment.scenes
        scenes = (replace(first, incidents=INCIDENTS, severity="R"), *others)
        return replace(assessment, scenes=scenes, rating_by_content=dict.fromkeys(CONTENTS, "PG"))

    monkeypatch.setattr(Rater, "rate", rate_with_incidents)


def test_json_has_incidents_and_target(known_incidents, run_json):
    (record,) = run_json(*RATE)
    assert record["incidents"][1] == {
        "scene_index": 0,
        "page": 1,
        "severity": "R",
        "likely_severity": "PG-13",
        "categories": ["terror"],
        "on_screen": False,
        "probability": 0.25,
        "certainty": "possible",
        "text": "A scream.",
    }
    assert (record["scenes"][0]["severity"], record["rating_by_content"]["sex"]) == ("R", "PG")
    assert record["target"]["status"] in ("at risk", "missed")
    assert any("2 F-words" in reason for reason in record["target"]["reasons"])


def test_csv_counts_the_work_above_the_target(known_incidents, capsys):
    assert main([*RATE[:2], "missing.pdf", *RATE[2:], "--csv"]) == 1
    rated, failed = csv.DictReader(io.StringIO(capsys.readouterr().out))
    columns = ("target", "f_words_over", "likely_incidents_above", "possible_incidents_above")
    assert [rated[column] for column in columns] == ["PG-13", "1", "1", "1"]
    assert (failed["status"], bool(failed["error"])) == ("", True)


def test_text_lists_the_strongest_incidents_first(known_incidents, capsys):
    assert main(RATE) == 0
    output = capsys.readouterr().out
    assert "Incidents: R: 1 likely, 1 possible; PG: 1 likely, 0 possible." in output
    headings = [
        "Likely R: bloody violence, on screen (scene 1,",
        "Possibly R: terror, off screen",
        "Likely PG: drinking",
    ]
    assert sorted(headings, key=output.index) == headings
    assert "Target:   PG-13 is" in output
    assert output.count("Blood sprays.") < 10


def test_checkpoint_without_incidents_reports_null_instead_of_zero(run_json):
    (record,) = run_json(*RATE)
    assert record["incidents"] is record["target"]["likely_incidents_above"] is None


def test_read_counts_f_words_on_screen(run_json, tmp_path):
    (tmp_path / "a.fountain").write_text('INT. SHED - DAY\n\nSUPER: "FUCK MONDAYS"\n')
    (record,) = run_json("read", tmp_path / "a.fountain")
    assert (record["f_words"]["on_screen"], record["f_words"]["described"]) == (1, 0)


@pytest.mark.parametrize(
    ("dialogue", "target", "expected"),
    [
        ("Hello.", "PG-13", 0),
        ("My fucking oven. My fucking till.", "PG-13", 1),
        ("My fucking oven. My fucking till.", "PG", 2),
        ("My fucking oven. My fucking till.", "R", 0),
        ("He fucked her in my bed.", "PG-13", 1),
    ],
)
def test_excess_f_words_follow_the_written_rule(dialogue, target, expected):
    rules = check_rules(read_text(f"INT. SHED - DAY\n\nIDA\n{dialogue}\n"))
    assert count_excess_f_words(rules, target) == expected
