"""The incident fields of `mpaa cuts` and `mpaa compare`."""

import pytest

from mpaa_core.commands import drafts
from mpaa_core.commands.cli import main
from tests.drafts.keyword_rater import KeywordRater

MILD_SCENE = "INT. SHED - DAY\n\nIda waits.\n\nShe binds the wound.\n\nIDA\nThe bus is late.\n\n"
VIOLENT_SCENE = "INT. BARN - NIGHT\n\nTom enters.\n\nHe disembowels the guard.\n\nTOM\nTime to go.\n"


@pytest.fixture(autouse=True)
def draft_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(drafts, "Rater", lambda _checkpoint: KeywordRater())
    (tmp_path / "old.fountain").write_text(MILD_SCENE + VIOLENT_SCENE)
    (tmp_path / "new.fountain").write_text(MILD_SCENE)


def test_cuts_lists_applied_cuts_optional_cuts_and_remaining_incidents(run_json, capsys):
    arguments = ["cuts", "old.fountain", "--target", "PG-13"]
    (record,) = run_json(*arguments)
    (cut,), (optional_cut,), (remaining,) = (
        record["cuts"],
        record["offered_cuts"],
        record["remaining_incidents"],
    )
    assert (cut["text"], cut["priority"]) == ("He disembowels the guard.", "likely")
    assert (optional_cut["text"], optional_cut["priority"]) == ("She binds the wound.", "optional")
    assert (remaining["scene_index"], remaining["certainty"]) == (0, "possible")
    assert main(arguments) == 0
    proposals, _, remainder = capsys.readouterr().out.partition("What remains above PG-13:")
    assert (proposals.count("      [x]"), proposals.count("      [ ]")) == (1, 1)
    assert "She binds the wound." in remainder


def test_compare_lists_incident_changes(run_json, capsys):
    arguments = ["compare", "old.fountain", "new.fountain"]
    (record,) = run_json(*arguments)
    changes = {change["status"]: change for change in record["incidents"]}
    assert changes.keys() == {"stayed", "went"}
    assert (changes["went"]["old"]["scene_index"], changes["went"]["new"]) == (1, None)
    assert main(arguments) == 0
    assert "Went, R: bloody violence (scene 2," in capsys.readouterr().out
