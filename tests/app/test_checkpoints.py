import os
from pathlib import Path

import pytest

from mpaa_core import LensError
from mpaa_core.app.checkpoint_registry import list_checkpoints
from mpaa_core.app.widgets import describe_error
from mpaa_core.app.workspace import Workspace
from mpaa_core.commands.cli import main

FORMAT_1 = Path(__file__).parents[1] / "rating" / "format_1"


def test_selecting_a_checkpoint_rates_the_open_drafts_again(tab, monkeypatch):
    monkeypatch.setenv("MPAA_CHECKPOINTS", str(FORMAT_1))
    ratings = tab.workspace.ratings
    first = ratings.get_assessment(tab.draft)
    ratings.select_checkpoint("default")
    assert ratings.get_assessment(tab.draft).probabilities != first.probabilities
    assert tab.get_comparison().old is ratings.get_assessment(tab.draft)
    ratings.select_checkpoint("format_1")
    assert ratings.get_assessment(tab.draft).probabilities == first.probabilities


def test_a_path_is_not_accepted_as_a_checkpoint_name(monkeypatch):
    monkeypatch.delenv("MPAA_CHECKPOINTS", raising=False)
    ratings = Workspace().ratings
    with pytest.raises(LensError, match="Unknown checkpoint"):
        ratings.select_checkpoint(str(FORMAT_1))
    assert ratings.checkpoint_name == "default"


def test_directories_with_one_name_are_numbered(monkeypatch, tmp_path):
    monkeypatch.setenv("MPAA_CHECKPOINTS", os.pathsep.join([str(tmp_path / "default"), str(FORMAT_1)]))
    assert list(list_checkpoints()) == ["default (1)", "format_1", "default (3)"]


def test_checkpoint_error_shows_its_path_only_in_the_log(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("MPAA_CHECKPOINTS", str(tmp_path))
    with pytest.raises(LensError) as raised:
        Workspace().ratings.select_checkpoint(tmp_path.name)
    assert os.sep not in describe_error(raised.value)
    assert str(tmp_path) in caplog.text


def test_app_does_not_start_with_an_invalid_checkpoint(tmp_path, capsys):
    assert main(["app", "--no-browser", "--checkpoint", str(tmp_path)]) == 1
    assert "no checkpoint" in capsys.readouterr().err
