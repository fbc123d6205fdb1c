"""The names that version 0.2.0 released. Names may be added; none may be removed or respelled."""

import pytest

import mpaa_core
from mpaa_core.commands.cli import main
from mpaa_core.figures.scene_table import render_scene_csv
from tests.golden import interface
from tests.golden.interface import find_missing, load_golden
from tests.reading.factories import build_pdf
from tests.reading.test_pdf import SCENE

RELEASED = load_golden("interface.json")
FINAL_DRAFT = (
    b'<FinalDraft><Content><Paragraph Type="Character"><Text>IDA</Text></Paragraph>'
    b'<Paragraph Type="Dialogue"><Text>My oven.</Text></Paragraph></Content></FinalDraft>'
)


def test_subcommands_keep_their_flags():
    current = {command: interface.list_flags(main, command) for command in RELEASED["flags"]}
    assert find_missing(RELEASED["flags"], current) == {}


def test_commands_keep_their_json_keys_and_csv_columns(tmp_path):
    assert find_missing(RELEASED["outputs"], interface.describe_outputs(main, tmp_path)) == {}


def test_scene_table_keeps_its_columns():
    table = render_scene_csv(mpaa_core.rate(interface.OLD_DRAFT, checkpoint=interface.CHECKPOINT))
    assert set(RELEASED["scene_table"]) <= set(table.decode("utf-8-sig").splitlines()[0].split(","))


def test_exported_names_keep_their_fields_and_parameters():
    assert find_missing(RELEASED["python"], interface.describe_python()) == {}


@pytest.mark.parametrize("page", ["commands", "formats", "language"])
def test_documented_python_example_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "draft.pdf").write_bytes(build_pdf(SCENE))
    pasted = interface.OLD_DRAFT.read_text("utf-8")
    variables = {"data": FINAL_DRAFT, "pasted": pasted, "script": mpaa_core.read_text(pasted)}
    exec((interface.DATA / f"example_{page}.txt").read_text("utf-8"), variables)
    result, expected_type = {
        "commands": ("without_opening", mpaa_core.Outcome),
        "formats": ("script", mpaa_core.Script),
        "language": ("rules", type(mpaa_core.rate(interface.OLD_DRAFT).rules)),
    }[page]
    assert isinstance(variables[result], expected_type)


def test_missing_names_are_reported_and_added_names_are_not():
    released = {"rate": ["file", "rating"], "read": ["file"], "Hints": []}
    current = {"rate": ["file", "verdict"], "read": ["file", "pages"]}
    assert find_missing(released, current) == {"rate": ["rating"], "Hints": []}
