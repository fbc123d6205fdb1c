import pytest

from mpaa_core.drafts.changes import list_changes
from mpaa_core.drafts.revision import MAX_LINE_LENGTH, Revision
from mpaa_core.errors import LensError
from mpaa_core.figures.edits import format_change_list, render_change_table
from mpaa_core.reading import read_text
from mpaa_core.script import Element, Scene, Script
from tests.drafts.editing import edit_line

SHED = """INT. SHED - DAY

Ida drops the pot.

IDA
(quietly)
Not again.
(louder)
Tom!

TOM (O.S.)
Coming.

EXT. YARD - DAY

A goose waits.
"""


@pytest.fixture
def shed():
    return Revision(read_text(SHED))


def list_texts(revision):
    return [element.text for scene in revision.script.scenes for element in scene.elements]


def test_edits_are_undone_one_at_a_time_and_never_touch_the_original(shed):
    once = edit_line(shed, "drops", "reword", "Ida  catches\nthe pot.")
    twice = edit_line(once, "Coming", "strike")
    assert (list_texts(twice)[0], list_texts(twice)[-2]) == ("Ida catches the pot.", "Tom!")
    assert twice.undo_step().script == once.script
    assert twice.undo_step().undo_step().script == twice.original == read_text(SHED)


def test_an_edit_that_changes_nothing_is_no_step(shed):
    assert edit_line(shed, "drops", "reword", " Ida drops the pot. ") is shed
    assert edit_line(shed, "SHED", "reword", "") is shed


def test_a_cue_goes_only_with_the_last_of_its_speech_and_comes_back_with_it(shed):
    half = edit_line(shed, "Not again", "strike")
    assert list_texts(half)[1:5] == ["IDA", "(quietly)", "(louder)", "Tom!"]
    silent = edit_line(half, "Tom!", "reword", "")
    assert list_texts(silent)[:2] == ["Ida drops the pot.", "TOM"]
    assert edit_line(silent, "Tom!", "put back").script == shed.script


def test_an_action_off_screen_is_not_rated(rater, samples):
    gory = "Nell cuts his shirt away"
    unseen, struck = (edit_line(Revision(samples[0].script), gory, deed) for deed in ("off screen", "strike"))
    assert unseen.script == struck.script
    assert rater.rate(unseen.script).scenes[4].content["violence"] < samples[0].scenes[4].content["violence"]


def test_a_new_line_never_lands_inside_a_speech(shed):
    added = edit_line(shed, "Not again", "add", "Hush.", "goose (v.o.)")
    assert list_texts(added)[5:9] == ["Tom!", "GOOSE", "Hush.", "TOM"]
    assert added.script.scenes[0].elements[6].extension == "V.O."


def test_the_last_scene_cannot_be_struck_nor_a_book_pasted_in(shed):
    with pytest.raises(LensError, match="nothing of the script"):
        edit_line(edit_line(shed, "SHED", "strike"), "YARD", "strike")
    with pytest.raises(LensError, match="characters"):
        edit_line(shed, "drops", "reword", "a" * (MAX_LINE_LENGTH + 1))


def test_the_list_of_changes_tells_each_edit_in_script_order(shed):
    revision = edit_line(edit_line(shed, "YARD", "strike"), "Coming", "reword", "<b>Busy.")
    revision = edit_line(edit_line(revision, "drops", "off screen"), "Tom!", "add", "Silence.")
    assert [(c.operation, c.speaker, c.old, c.new) for c in list_changes(revision)] == [
        ("Put off screen", "", "Ida drops the pot.", ""),
        ("Add", "", "", "Silence."),
        ("Reword", "TOM (O.S.)", "Coming.", "<b>Busy."),
        ("Strike the scene", "", "", ""),
    ]
    assert (
        "about p. 1, scene 1. INT. SHED - DAY\n  Reword (TOM (O.S.))\n  Was: Coming."
        in format_change_list("s", revision)
    )
    assert "<del>Coming</del><ins>&lt;b&gt;Busy</ins>." in render_change_table(revision)


def test_restoring_a_scene_undoes_only_its_strike(shed):
    before = edit_line(
        edit_line(edit_line(shed, "drops", "off screen"), "Coming", "strike"), "Tom!", "reword", "Bob!"
    )
    after = edit_line(edit_line(before, "SHED", "strike"), "goose", "reword", "A hen waits.")
    assert after.restore_scene(0).get_lines(0) == before.get_lines(0)
    assert edit_line(shed, "YARD", "strike").restore_scene(1).script == shed.script


def test_speech_with_no_speaker_is_kept_as_dialogue(shed):
    elements = edit_line(shed, "goose", "add speech", "Shoo.", " ").script.scenes[1].elements
    assert [(e.kind, e.text) for e in elements[1:]] == [("character", "VOICE"), ("dialogue", "Shoo.")]


def test_setting_a_kind_changes_the_element_and_clears_its_uncertainty():
    lines = (Element("action", "Get out.", uncertain=True), Element("action", "Rain.", uncertain=True))
    revision = Revision(Script((Scene("1", None, 1, lines),)))
    revision = edit_line(edit_line(revision, "Get out", "set kind", "dialogue"), "Rain", "set kind", "action")
    assert [(e.kind, e.uncertain) for e in revision.script.scenes[0].elements] == [
        ("dialogue", False),
        ("action", False),
    ]
    assert [(change.operation, change.new) for change in list_changes(revision)] == [
        ("Read as dialogue", "Get out.")
    ]
    with pytest.raises(LensError, match="'song'"):
        edit_line(revision, "Rain", "set kind", "song")
