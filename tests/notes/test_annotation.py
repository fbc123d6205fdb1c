import io
import re
from xml.etree.ElementTree import fromstring

import pypdf
import pypdfium2 as pdfium
import pytest

from mpaa_core.drafts.revision import Revision
from mpaa_core.errors import LensError
from mpaa_core.rating.incidents import TextSpan
from mpaa_core.reading import read_bytes
from mpaa_core.script import HEADING
from mpaa_core.writing import annotation
from mpaa_core.writing.annotation import export_notes, list_notes
from mpaa_core.writing.note import Note
from mpaa_core.writing.text_alignment import extract_letters
from tests.drafts.editing import edit_line, list_scene_texts
from tests.notes.factories import MARKUP, SCRIPT, add_comment, create_checklist, create_log, create_pdf_page
from tests.reading.factories import build_fdx, build_fdx_paragraph, build_pdf


def export_annotated(rater, checklist, upload):
    return export_notes(checklist.revision, upload, list_notes(create_log(rater, checklist)[0]))


def create_element_notes(script, step=1):
    """A note on each heading, action and dialogue, whose text is its index in the result."""
    spans = [
        (scene_index, TextSpan(index, 0, len(text)))
        for scene_index, scene in enumerate(script.scenes)
        for index, text in [
            (HEADING, scene.heading or ""),
            *((i, e.text) for i, e in enumerate(scene.elements) if e.kind in ("action", "dialogue")),
        ]
        if extract_letters(text)
    ]
    return [Note(index, (span,), "Title", str(number)) for number, (index, span) in enumerate(spans[::step])]


def read_highlights(content, password=None):
    """For each comment, the letters under its highlights. An independent parser reads the annotations."""
    highlights, document = {}, pdfium.PdfDocument(content, password=password)
    for index, page in enumerate(pypdf.PdfReader(io.BytesIO(content), password=password).pages):
        text_page = document[index].get_textpage()
        for highlight in (reference.get_object() for reference in page.get("/Annots", [])):
            points = [float(value) for value in highlight.get("/QuadPoints", [])]
            for left, top, right, _, _, bottom, _, _ in zip(*[iter(points)] * 8, strict=True):
                inset = 0.4 * (top - bottom)
                text = text_page.get_text_bounded(left + 1, bottom + inset, right - 1, top - inset)
                comment = highlight["/Contents"]
                highlights[comment] = highlights.get(comment, "") + extract_letters(text)
    return highlights


def assert_highlights_match(upload, password=None, step=1):
    script = read_bytes(upload, "a.pdf", password=password)
    notes = create_element_notes(script, step)
    content = export_notes(Revision(script), upload, notes, password=password).content
    before, after = (pdfium.PdfDocument(data, password=password) for data in (upload, content))
    assert [p.get_textpage().get_text_range() for p in after] == [
        p.get_textpage().get_text_range() for p in before
    ]
    assert read_highlights(content, password) == {
        note.text: extract_letters(note.spans[0].get_text(script.scenes[note.scene_index])) for note in notes
    }
    return content


def test_fountain_notes_follow_their_paragraphs_and_change_nothing_else(rater):
    checklist = create_checklist()
    add_comment(rater, checklist, "punches", MARKUP)
    text = export_annotated(rater, checklist, SCRIPT.encode()).content.decode()
    assert re.sub(r"\[\[MPAA Lens: .*?\]\]", "", text) == SCRIPT
    assert "[[Too much?]][[MPAA Lens: Likely R: bloody violence, on screen. Proposed fix: trim" in text
    assert "Damn.[[MPAA Lens: F-word: heard. Number 1 of 2; PG-13 allows one" in text
    assert re.search(r"driver\.\[\[MPAA Lens: .*<img src=x>", text)
    assert text.count("[[MPAA Lens") == 5


def test_notes_on_an_edited_draft_are_written_with_its_edits(rater):
    checklist = create_checklist()
    checklist = checklist.with_revision(edit_line(checklist.revision, "lamp", "strike"))
    content = export_annotated(rater, checklist, SCRIPT.encode()).content
    assert list_scene_texts(read_bytes(content, "a.fountain")) == list_scene_texts(checklist.revision.script)
    assert b"shit day.[[MPAA Lens: Possibly R" in content


@pytest.mark.parametrize("ending", ["[[a shit day.", "a shit day. ["])
def test_note_does_not_close_an_unclosed_note(rater, ending):
    text = SCRIPT.replace("a shit day.", ending)
    checklist = create_checklist(text)
    content = export_annotated(rater, checklist, text.encode()).content
    assert b"Possibly R" in content
    assert list_scene_texts(read_bytes(content, "a.fountain")) == list_scene_texts(checklist.revision.script)


def test_notes_that_change_the_parse_are_rejected(rater, monkeypatch):
    monkeypatch.setattr(annotation, "annotate_fountain", lambda text, notes: text + "A note.")
    with pytest.raises(LensError, match="none were written"):
        export_annotated(rater, create_checklist(), SCRIPT.encode())


def test_final_draft_note_is_a_script_note_in_its_paragraph(rater):
    action = build_fdx_paragraph("Action", "Tom disembowels the guard.")
    upload = build_fdx(
        build_fdx_paragraph("Scene Heading", "INT. SHED - DAY"),
        build_fdx_paragraph("Action", "Rain."),
        action,
    )
    checklist = create_checklist(upload, "a.fdx")
    add_comment(rater, checklist, "disembowels", MARKUP + "\x01")
    content = export_annotated(rater, checklist, upload).content
    assert re.sub(rb"<ScriptNote.*</ScriptNote>", b"", content) == upload
    assert fromstring(content).findtext("Content/Paragraph[3]/ScriptNote/Paragraph/Text").endswith(MARKUP)


@pytest.mark.parametrize("password", [None, "secret"])
def test_pdf_highlights_cover_their_words_on_identical_pages(password):
    content = assert_highlights_match(
        build_pdf(*map(create_pdf_page, range(1, 4)), password=password), password
    )
    assert pypdf.PdfReader(io.BytesIO(content)).is_encrypted == bool(password)


def test_pdf_without_a_text_layer_is_rejected():
    revision = create_checklist().revision
    with pytest.raises(LensError, match="no text to highlight"):
        export_notes(revision, build_pdf("0 0 100 100 re f"), create_element_notes(revision.script), ".pdf")


@pytest.mark.parametrize("name", ["brick-and-steel.pdf", "war-is-over-draft3.pdf"])
def test_real_pdf_is_highlighted_exactly(shared, name):
    assert_highlights_match((shared / "formats" / "pdf" / name).read_bytes(), step=3)


@pytest.mark.parametrize(
    "name",
    [
        "fdx/war-is-over-draft3.fdx",
        "fdx/dual-dialogue-basic.fdx",
        "fdx/storyboarder-test.fdx",
        "fountain/brick-and-steel-tabs-crlf.fountain",
        "fountain/notes.fountain",
        "fountain/scene-numbers.fountain",
    ],
)
def test_real_file_with_a_note_on_every_paragraph_parses_as_the_same_script(shared, name):
    upload = (shared / "formats" / name).read_bytes()
    script = read_bytes(upload, name)
    notes = create_element_notes(script)
    content = export_notes(Revision(script), upload, notes).content
    assert list_scene_texts(read_bytes(content, name)) == list_scene_texts(script)
    assert len(re.findall(rb'Author="MPAA Lens"|\[\[MPAA Lens', content)) == len(notes)
