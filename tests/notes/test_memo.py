import re
from dataclasses import replace
from datetime import date

import pypdfium2 as pdfium
import pytest
from markupsafe import Markup

from mpaa_core.drafts.checklist import Checklist
from mpaa_core.drafts.marks import mark_incident
from mpaa_core.drafts.revision import Revision
from mpaa_core.figures.documents.memo import MAX_COMMENT_LENGTH, MAX_MEMO_COMMENT_LENGTH, render_memo
from mpaa_core.figures.documents.report import render_report
from tests.notes.factories import MARKUP, SCRIPT, add_comment, add_mark, create_checklist, create_log

GET_MIN_FONT_SIZE = """Math.min(...[...document.body.querySelectorAll("*")].map(
    node => parseFloat(getComputedStyle(node).fontSize)))"""


def render_html(rater, checklist, name="draft.fountain", **options):
    return render_memo(name, *create_log(rater, checklist), rater, **options).decode()


def render_text(rater, checklist, **options):
    html = render_html(rater, checklist, **options)
    return Markup(html[html.index("<body") :].replace("</p>", " ")).striptags()


def test_memo_states_the_status_the_rule_and_the_concerns(rater):
    text = render_text(rater, create_checklist())
    for expected in (
        f"{date.today():%B %Y}",
        "The PG-13 target is missed",
        "Changing 1 strong word and 1 incident",
        "F-words: 2. PG-13 allows one, as an expletive, so 1 must go.",
        "1 likely and 1 possible",
        "about p. 1 Scene 4A Likely R: bloody violence, on screen INT. BAKERY - DAY"
        " “Tom disembowels the guard with a bread knife.” Trim its strongest sentences",
        "What this estimate cannot know",
    ):
        assert expected in text
    assert "punches" not in text


def test_memo_lists_likely_incidents_first_and_quotes_a_long_sentence_whole(rater):
    sentence = f"As the camera moves {'slowly and ' * 16}surely, Tom disembowels the guard."
    text = render_text(rater, create_checklist(f"{SCRIPT}\nINT. SHED - DAY\n\n{sentence}\n"))
    assert text.index(sentence) < text.index("Possibly R")


def test_memo_attributes_marks_to_the_writer_and_gives_the_status_without_them(rater):
    checklist = create_checklist(SCRIPT.replace("fucking ", ""))
    add_mark(rater, checklist, "disembowels", "shot discreetly")
    add_comment(rater, checklist, "disembowels", MARKUP)
    text = render_text(rater, checklist, comment=f"Overall {MARKUP}")
    assert "The PG-13 target is met" in text
    assert "Without them the target is missed" in text
    assert f"scene 4A, bloody violence: to be shot discreetly (PG-13). {MARKUP}" in text
    assert f"Overall {MARKUP}" in text


def test_memo_without_quotations_contains_no_script_text(rater):
    checklist = create_checklist()
    add_mark(rater, checklist, "wound", "confirmed")
    text = render_text(rater, checklist, has_quotations=False)
    assert "Scene 4A" in text
    assert not re.search("(?i)disembowels|wound|bakery|yard|fucking|Tom|Ida", text)


@pytest.mark.parametrize("filler", ["the long table ", "WOW MOM ", "whom-"])
def test_memo_prints_on_two_pages_at_10_points_however_long_its_inputs(rater, browser, filler):
    def repeat_filler(length):
        return (filler * length)[:length]

    scene = (
        f"INT. SHED - DAY\n\nTom disembowels the {repeat_filler(300)}.\n\nIDA\nFuck, shit, damn, hell.\n\n"
    )
    script = create_checklist(scene * 60).revision.script
    checklist = Checklist(
        Revision(replace(script, title=repeat_filler(200), warnings=(repeat_filler(400),) * 6))
    )
    for entry in [entry for entry in create_log(rater, checklist)[0].entries if entry.incident][:30]:
        checklist.add_mark(mark_incident(checklist.revision, entry.incident, "confirmed"))
        checklist.set_comment(entry.scene_index, entry.spans, True, repeat_filler(MAX_COMMENT_LENGTH))
    with browser.new_page() as page:
        page.set_content(
            render_html(rater, checklist, repeat_filler(199), comment=repeat_filler(MAX_MEMO_COMMENT_LENGTH))
        )
        page.emulate_media(media="print")
        assert page.evaluate(GET_MIN_FONT_SIZE) >= 13.33
        assert page.locator("tbody tr").count() >= 1
        assert [len(pdfium.PdfDocument(page.pdf(format=size))) for size in ("Letter", "A4")] == [2, 2]


def test_report_shows_incidents_in_context_and_no_whole_scene(rater):
    checklist = create_checklist(SCRIPT + "".join(f"\nCar number {n} passes by.\n" for n in range(40)))
    add_mark(rater, checklist, "wound", "not an incident")
    assessment = create_log(rater, checklist)[0].assessment
    html = render_report([("draft", assessment)], rater, "PG-13", checklist=checklist).decode()
    assert "above the long table. <mark>Tom disembowels the guard with a bread knife.</mark>" in html
    assert "(not an incident)" in html
    assert Markup(html[html.index("<header") :]).striptags().count("passes by") < 15
