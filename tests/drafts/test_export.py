import random
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpaa_core import writing
from mpaa_core.drafts.revision import Revision, apply_operation
from mpaa_core.reading import read_bytes
from mpaa_core.script import Element, Scene, Script
from mpaa_core.writing import export_revision
from mpaa_core.writing.patches import apply_patches, compute_word_patches
from tests.drafts.editing import edit_line, list_scene_texts

FOUNTAIN = """Title: The Goose
Author: A. Writer

# Act one

INT. SHED - DAY #12A#

Ida drops the *blue* pot. [[Too soon?]] It rolls
under the **old bench**.

IDA
Not *fucking* again.

TOM ^
Mind the café cups.

/* An old ending. */

EXT. YARD - DAY #13#

A goose waits.

INT. HUT - NIGHT #14#

Rain.
"""

FINAL_DRAFT = """<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<FinalDraft DocumentType="Script" Version="5">
  <Content>
    <Paragraph Number="1" Type="Scene Heading"><Text>Int. Shed - day</Text></Paragraph>
    <Paragraph Type='Action'><ScriptNote><Paragraph><Text>Too soon?</Text></Paragraph></ScriptNote><Text>Ida drops the </Text><Text Style="Bold">blue pot</Text><Text>.  It rolls.</Text></Paragraph>
    <Paragraph>
      <DualDialogue>
        <Paragraph Type="Character"><Text>IDA</Text></Paragraph>
        <Paragraph Type="Dialogue"><Text>Not fu</Text><Text RevisionID="1">cking again.</Text></Paragraph>
        <Paragraph Type="Character"><Text>TOM</Text></Paragraph>
        <Paragraph Type="Dialogue"><Text>Mind the cups.</Text></Paragraph>
      </DualDialogue>
    </Paragraph>
    <Paragraph Number="2" Type="Scene Heading"><Text>EXT. YARD - DAY</Text></Paragraph>
    <Paragraph Type="Action"><Text>A goose waits.</Text></Paragraph>
  </Content>
  <TitlePage><Content><Paragraph><Text>The Goose</Text></Paragraph></Content></TitlePage>
  <ScriptNotes><ScriptNote Range="113,118"><Paragraph><Text>Or a duck.</Text></Paragraph></ScriptNote></ScriptNotes>
</FinalDraft>
"""  # noqa: E501


def export_edits(text, name, *edits, encoding="utf-8"):
    """Return the export_edits text, and assert that it parses as the edited draft."""
    upload = text.encode(encoding)
    revision = Revision(read_bytes(upload, name))
    for each in edits:
        revision = edit_line(revision, *each)
    file = export_revision(revision, upload)
    assert file.caveat == ""
    assert list_scene_texts(read_bytes(file.content, f"draft{file.extension}")) == list_scene_texts(
        revision.script
    )
    return file.content.decode(encoding)


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (("Ida drops", "reword", "Ida drops the red pot. It rolls under the bench."), None, None),
        (("again", "reword", "Not again."), "Not *fucking* again", "Not again"),
        (("SHED", "reword", "int. barn - day"), "SHED", "BARN"),
        (("YARD", "strike"), "EXT. YARD - DAY #13#\n\nA goose waits.\n\n", ""),
        (("again", "strike"), "IDA\nNot *fucking* again.\n\nTOM ^", "TOM"),
        (("goose", "off screen"), "A goose waits.", "[[Off screen: A goose waits.]]"),
        (("goose", "add", "Shoo.", "Ida"), "A goose waits.\n", "A goose waits.\n\nIDA\nShoo.\n"),
        (
            ("goose", "reword", "INT. is what the sign says."),
            "A goose waits.",
            "!INT. is what the sign says.",
        ),
    ],
)
def test_fountain_export_changes_only_the_edited_text(change, old, new):
    expected = (
        FOUNTAIN.replace(old, new) if old else FOUNTAIN.replace("*blue*", "*red*").replace("**old ", "**")
    )
    assert export_edits(FOUNTAIN, "a.fountain", change) == expected


def test_note_is_retained_when_its_line_is_struck():
    assert "[[Too soon?]]" in export_edits(FOUNTAIN, "a.fountain", ("SHED", "strike"))
    assert "Too soon?" in export_edits(FINAL_DRAFT, "a.fdx", ("Ida drops", "strike"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_line_ends_are_preserved(encoding):
    text = FOUNTAIN.replace("\n", "\r\n")
    file = export_edits(text, "a.fountain", ("Rain", "add", "Hail."), encoding=encoding)
    assert file == text + "\r\nHail.\r\n"


def test_final_draft_export_preserves_run_styles_and_shifts_note_ranges():
    file = export_edits(
        FINAL_DRAFT,
        "a.fdx",
        ("again", "reword", "Not again."),
        ("Ida drops", "reword", "Ida drops the R&D pot. It rolls."),
    )
    expected = (
        FINAL_DRAFT.replace(
            '<Text Style="Bold">blue pot',
            '<Text RevisionID="2" Style="Bold">R&amp;D</Text><Text Style="Bold"> pot',
        )
        .replace("Not fu", "Not")
        .replace('"1">cking again.', '"2"> </Text><Text RevisionID="1">again.')
        .replace("113,118", "104,109")
    )
    assert file.startswith(expected.removesuffix("\n</FinalDraft>\n"))


@pytest.mark.parametrize(
    ("sections", "revision_id", "other_locations"),
    [
        ("", "2", []),
        ("<Revisions ActiveSet='1'/><DeletedText/>", "2", []),
        (
            '<Revisions ActiveSet="7"><Revision ID="7" Name="Blue"/></Revisions>'
            '<DeletedText><DeletedTextLocation Offset="113" RevisionID="7"/></DeletedText>',
            "8",
            [("105", "7")],
        ),
    ],
)
def test_final_draft_edits_are_marked_as_a_new_revision_set(sections, revision_id, other_locations):
    text = FINAL_DRAFT.replace("<TitlePage>", f"{sections}<TitlePage>")
    root = fromstring(
        export_edits(text, "a.fdx", ("again", "reword", "Not again."), ("goose", "add", "Rain."))
    )
    [revisions] = root.findall("Revisions")
    assert (revisions.get("ActiveSet"), revisions[-1].get("ID")) == (revision_id, revision_id)
    assert [run.text for run in root.iter("Text") if run.get("RevisionID") == revision_id] == [" ", "Rain."]
    offset = len("Int. Shed - day\nIda drops the blue pot.  It rolls.\nIDA\nNot")
    locations = [(node.get("Offset"), node.get("RevisionID")) for node in root.iter("DeletedTextLocation")]
    assert locations == [*other_locations, (str(offset), revision_id)]


@pytest.mark.parametrize(("text", "name"), [(FOUNTAIN, "a.fountain"), (FINAL_DRAFT, "a.fdx")])
@pytest.mark.parametrize(
    "edits",
    [
        [("goose", "set kind", "dialogue")],
        [("goose", "set kind", "transition"), ("goose", "reword", "Cut to:")],
        [("goose", "set kind", "dialogue"), ("goose", "reword", "A duck waits.")],
    ],
)
def test_corrected_kind_is_written_into_the_original_file(text, name, edits):
    assert "Too soon?" in export_edits(text, name, *edits)


def test_a_numbered_final_draft_scene_is_omitted_and_half_a_dual_dialogue_is_a_speech():
    file = export_edits(
        FINAL_DRAFT, "a.fdx", ("YARD", "strike"), ("again", "strike"), ("cups", "add", "He ducks.")
    )
    assert '<Paragraph Number="2" Type="Scene Heading"><Text RevisionID="2">OMITTED</Text>' in file
    assert "DualDialogue" not in file


@pytest.mark.parametrize("operation", [("reword", "A duck waits."), ("strike",), ("off screen",)])
def test_strikeout_runs_are_preserved(operation):
    struck = '<Text Style="Strikeout">A goose honks. </Text>'
    text = FINAL_DRAFT.replace("<Text>A goose", struck + "<Text>A goose")
    assert struck in export_edits(text, "a.fdx", ("goose", *operation))


def test_edit_in_second_dialogue_paragraph_preserves_indent():
    text = "INT. SHED - DAY\n\nFog.\n\n\t\t\tIDA\n\t\tGo.\n\n\t\tThe damn goose bites.\n"
    assert export_edits(text, "a.fountain", ("goose", "reword", "Go. The goose bites.")) == text.replace(
        "damn ", ""
    )


def test_off_screen_action_becomes_a_script_note():
    assert "<Text>Off screen: A goose waits.</Text>" in export_edits(
        FINAL_DRAFT, "a.fdx", ("goose", "off screen")
    )


@pytest.mark.parametrize(
    "text",
    [
        "F**k. Sh*t, f*** it.",
        "*not* _emphasis_",
        "[[no note]] /* nor this */",
        "#1 fan",
        "(ha) Yes.",
        "CUT TO: me",
    ],
)
@pytest.mark.parametrize("line", ["goose", "cups"])
def test_typed_text_never_parses_as_fountain_markup(text, line):
    assert "Too soon?" in export_edits(FOUNTAIN, "a.fountain", (line, "reword", text))


def test_another_format_becomes_fountain_with_the_same_rating(rater):
    text = "\n".join(
        [
            "INT. SHED - DAY",
            "",
            "Ida drops the pot.",
            "",
            " " * 22 + "McCOY",
            " " * 10 + "Not fucking again.",
            "",
        ]
    )
    revision = edit_line(Revision(read_bytes((text + "\n").encode() * 5, "a.txt")), "drops", "strike")
    file = export_revision(revision, b"")
    parsed = read_bytes(file.content, f"a{file.extension}")
    assert (file.extension, list_scene_texts(parsed)) == (".fountain", list_scene_texts(revision.script))
    assert rater.rate(parsed).probabilities == rater.rate(revision.script).probabilities


def test_ocr_errors_do_not_change_scenes_or_element_kinds():
    speech = (
        Element("character", "IDA"),
        Element("parenthetical", "(shit, again"),
        Element("dialogue", "Oh."),
    )
    script = Script((Scene("1", "INT. HUT - DAY", 1, speech), Scene("2", "“THE DREAM”", 1, speech)))
    file = export_revision(Revision(script), b"")
    parsed = read_bytes(file.content, "a.fountain")
    assert [[element.kind for element in scene.elements] for scene in parsed.scenes] == [
        [e.kind for e in speech]
    ] * 2
    assert file.caveat == ""


def test_subtitles_export_as_dialogue_only_or_with_a_caveat():
    cues = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\nI told you, line {n}.\n\n" for n in range(1, 5))
    revision = edit_line(Revision(read_bytes(cues.encode(), "a.srt")), "line 2", "strike")
    file = export_revision(revision, b"")
    assert (file.extension, file.caveat) == (".txt", "")
    assert read_bytes(file.content, "a.txt").dialogue_only
    assert "rating may differ" in export_revision(revision, b"", ".fountain").caveat


def test_patch_that_fails_verification_falls_back_to_fountain(monkeypatch):
    monkeypatch.setitem(writing.PATCHABLE_FORMATS, "Final Draft", (".fdx", lambda text, revision: text))
    revision = edit_line(Revision(read_bytes(FINAL_DRAFT.encode(), "a.fdx")), "again", "reword", "Not again.")
    file = export_revision(revision, FINAL_DRAFT.encode())
    assert file.extension == ".fountain"
    assert "fresh one" in file.caveat
    assert b"Not again." in file.content


lines = st.lists(st.sampled_from(["a", "goose", "no,", "-", "it's", "(so)"]), max_size=6).map(" ".join)


@given(lines, lines)
def test_word_patches_turn_one_line_into_the_other(old, new):
    assert apply_patches(old, compute_word_patches(old, new)) == new


@pytest.mark.parametrize(
    "name",
    [
        "fdx/war-is-over-draft3.fdx",
        "fdx/captioncast-small.fdx",
        "fdx/brick-and-steel.fdx",
        "fountain/big-fish-crlf.fountain",
        "fountain/brick-and-steel-tabs-crlf.fountain",
        "pdf/war-is-over-draft3.pdf",
    ],
)
def test_a_real_file_edited_at_random_reads_back_with_the_same_scenes_and_rating(shared, rater, name):
    upload, generator = (shared / "formats" / name).read_bytes(), random.Random(name)
    revision = Revision(read_bytes(upload, name))
    if not name.endswith(".pdf"):
        assert export_revision(revision, upload).content == upload
    for _ in range(20):
        scene = generator.choice(revision.origins)
        lines = revision.get_lines(scene)
        position = generator.choice([at for at, line in enumerate(lines) if line.state == "kept"])
        if lines[position].kind == "heading" and len(revision.scenes) == 1:
            continue
        operation = generator.choice(
            ["strike", "add", *["reword"] * 3 * (lines[position].kind in ("action", "dialogue"))]
        )
        words = lines[position].text.split()
        words[generator.randrange(len(words))] = "blue"
        revision = revision.apply_step(
            {scene: apply_operation(lines, operation, position, " ".join(words) + ".")}
        )
    file = export_revision(revision, upload)
    parsed = read_bytes(file.content, f"draft{file.extension}")
    assert file.caveat == ""
    assert [s.heading for s in parsed.scenes] == [s.heading for s in revision.script.scenes]
    assert rater.rate(parsed).probabilities == pytest.approx(
        rater.rate(revision.script).probabilities, abs=1e-3
    )


@pytest.mark.parametrize("name", ["a.fountain", "a.fdx"])
def test_an_accent_typed_into_a_plain_ascii_file_is_saved_as_utf_8(name):
    upload = (FINAL_DRAFT if name == "a.fdx" else "INT. SHED - DAY\n\nIt rains again.\n").encode(
        "ascii", "ignore"
    )
    revision = edit_line(Revision(read_bytes(upload, name)), "again", "reword", "The café — again.")
    assert "café".encode() in export_revision(revision, upload).content
