import re

from markupsafe import Markup

from mpaa_core.figures.highlights import create_highlight_marks
from mpaa_core.figures.screenplay import Mark, render_screenplay_page
from mpaa_core.script import HEADING, Element, Scene, Script


def render_elements(*elements, marks=(), **script):
    scene = Scene("4A", "INT. SHED - DAY", 7, elements)
    return render_screenplay_page(Script((scene,), **script), scene, marks)


def test_overlapping_marks_nest_and_keep_every_letter():
    marks = [Mark(0, 0, 10, "passage"), Mark(0, 4, 14, "added"), Mark(HEADING, 5, 9, "word")]
    page = render_elements(Element("action", "Ida waters the <beans>.", 7), marks=marks)
    assert (
        '<span class="passage"><span class="added">waters</span></span><span class="added"> the</span>'
        in page
    )
    assert '<span class="word">SHED</span>' in page
    assert Markup(page).striptags().endswith("Ida waters the <beans>.")


def test_pages_are_marked_where_they_turn_and_where_they_are_estimates():
    elements = Element("action", "One.", 7), Element("action", "Two.", 8)
    assert re.findall(r">([^<>]*p\. \d)<", render_elements(*elements)) == ["about p. 7", "about p. 8"]
    assert re.findall(r">([^<>]*p\. \d)<", render_elements(*elements, pages_estimated=False)) == [
        "p. 7",
        "p. 8",
    ]


def test_a_cue_keeps_its_extension():
    assert "IDA (V.O.)" in render_elements(Element("character", "IDA", 7, extension="V.O."))


def find_most_opaque_word(assessment, heading, measure):
    """Return the opacity (0 to 255) and text of the most strongly highlighted word in a scene."""
    index = next(i for i, scene in enumerate(assessment.script.scenes) if heading in scene.label)
    elements = assessment.script.scenes[index].elements
    words = [mark for mark in create_highlight_marks(assessment, index, measure) if mark.kind == "word"]
    return max(
        ((int(m.style[-2:], 16), elements[m.element].text[m.start : m.end]) for m in words), default=(0, "")
    )


def test_harmless_scene_has_lower_opacity_than_violent_scene(sample):
    for measure in ("attention", "violence"):
        assert (
            find_most_opaque_word(sample, "KITCHEN", measure)[0]
            < find_most_opaque_word(sample, "SURGERY", measure)[0] / 2
        )


def test_language_highlight_marks_the_profanity(sample):
    assert find_most_opaque_word(sample, "PORCH", "language")[1] == "fuck"
