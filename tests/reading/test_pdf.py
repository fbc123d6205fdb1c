import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Highlight
from pypdf.generic import ArrayObject, FloatObject, NameObject

from mpaa_core.errors import PasswordNeeded, UnreadableScript
from mpaa_core.reading import read_bytes
from tests.reading.factories import (
    ACTION,
    CUE,
    PARENTHETICAL,
    PICTURE,
    SPEECH,
    build_pdf,
    draw_text,
    find_warning,
    list_elements,
    list_kinds_and_texts,
    list_texts,
)

SCENE = (
    draw_text(ACTION, 0, "INT. FERRY - DAY")
    + draw_text(ACTION, 2, "Ida coils a rope.")
    + draw_text(CUE, 4, "IDA")
    + draw_text(PARENTHETICAL, 5, "(quietly)")
    + draw_text(SPEECH, 6, "You are late.")
)
EXPECTED_ELEMENTS = [
    ("action", "Ida coils a rope."),
    ("character", "IDA"),
    ("parenthetical", "(quietly)"),
    ("dialogue", "You are late."),
]
LOCATIONS = ["HOLD", "DECK", "GALLEY", "BRIDGE", "CABIN", "STERN"]


def read_pdf_pages(*pages):
    return read_bytes(build_pdf(*pages), "draft.PDF")


def build_scene(location):
    return (
        draw_text(ACTION, 0, f"INT. {location} - DAY")
        + draw_text(ACTION, 2, f"Ida searches the {location.lower()}.")
        + draw_text(CUE, 4, "IDA")
        + draw_text(SPEECH, 5, f"It is not in the {location.lower()}.")
    )


def draw_rule(x, line, letters, rise):
    """A line drawn along some letters, `rise` points above their baseline."""
    y = 710 - 12 * line + rise
    return f"{x} {y} m {x + 7.2 * letters} {y} l S\n"


REVISED = (
    SCENE.replace("(Ida coils", "(Drunk Ida coils").replace("You are late.", "You are so damn")
    + draw_text(SPEECH, 7, "and so very")
    + draw_text(SPEECH, 8, "late.")
)
STRUCK_SPANS = [(ACTION, 2, 5), (SPEECH + 8 * 7.2, 6, 7), (SPEECH, 7, 11)]


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 792 0 cm "], ids=["upright", "sideways"])
def test_struck_words_are_excluded_with_warning(turn):
    script = read_pdf_pages(turn + REVISED + "".join(draw_rule(*words, rise=3) for words in STRUCK_SPANS))
    assert list_kinds_and_texts(script) == EXPECTED_ELEMENTS
    assert "3 struck-through passages (6 words)" in find_warning(script, "Left out")


def test_words_struck_out_in_a_pdf_reader_are_left_out():
    writer = PdfWriter(clone_from=io.BytesIO(build_pdf(REVISED)))
    for x, line, letters in STRUCK_SPANS:
        right, low, high = x + 7.2 * letters, 707 - 12 * line, 719 - 12 * line
        mark = Highlight(
            rect=(x, low, right, high),
            quad_points=ArrayObject(map(FloatObject, (x, high, right, high, x, low, right, low))),
        )
        mark[NameObject("/Subtype")] = NameObject("/StrikeOut")
        writer.add_annotation(0, mark)
    writer.write(saved := io.BytesIO())
    assert list_kinds_and_texts(read_bytes(saved.getvalue(), "draft.pdf")) == EXPECTED_ELEMENTS


@pytest.mark.parametrize(
    "drawing",
    [draw_rule(SPEECH, 6, 13, rise=-1), draw_rule(SPEECH, 6, 13, rise=10), f"{SPEECH} 635 94 12 re f\n"],
    ids=["underline", "the underline above", "highlight"],
)
def test_other_drawing_strikes_nothing(drawing):
    assert list_kinds_and_texts(read_pdf_pages(drawing + SCENE)) == EXPECTED_ELEMENTS


def test_title_page_is_left_out_and_pages_are_the_printed_ones():
    title = draw_text(260, 15, "SLACK WATER") + draw_text(290, 17, "by") + draw_text(270, 19, "A. Writer")
    script = read_pdf_pages(
        title, *(draw_text(520, -3, f"{page}.") + build_scene(LOCATIONS[page - 11]) for page in (11, 12, 13))
    )
    assert [scene.page for scene in script.scenes] == [11, 12, 13]
    assert (script.title, script.pages_estimated) == ("SLACK WATER", False)
    assert "the title page (5 words)" in find_warning(script, "Left out")


@pytest.mark.parametrize(
    "draw_overlay",
    [
        lambda page: draw_text(100, 9, "PROPERTY OF THE STUDIO", 40, ".7 .7 -.7 .7"),
        lambda page: draw_text(150, 5, "COPY", 60),
        lambda page: draw_text(ACTION, -3, "Slack Water - Blue Draft") + draw_text(520, -3, f"{page}."),
        lambda page: draw_text(ACTION, 56, f"Slack Water, shooting script, page {page}"),
        lambda page: draw_text(ACTION, 56, "Not to be copied"),
        lambda page: draw_text(560, 5, "*") + draw_text(430, 8, "(CONTINUED)"),
    ],
)
def test_headers_footers_and_watermarks_are_dropped_without_warning(draw_overlay):
    clean = read_pdf_pages(*map(build_scene, LOCATIONS))
    assert (
        read_pdf_pages(
            *(draw_overlay(page) + build_scene(location) for page, location in enumerate(LOCATIONS, 1))
        )
        == clean
    )


def test_identical_pages_are_not_removed_as_headers():
    assert list_kinds_and_texts(read_pdf_pages(*[SCENE] * 8)) == EXPECTED_ELEMENTS * 8


def test_speech_is_merged_across_page_break():
    first = SCENE + draw_text(SPEECH, 7, "And I will not") + draw_text(CUE, 8, "(MORE)")
    script = read_pdf_pages(
        first,
        draw_text(520, -3, "2.") + draw_text(CUE, 0, "IDA (CONT'D)") + draw_text(SPEECH, 1, "wait again."),
    )
    assert list_kinds_and_texts(script) == [
        *EXPECTED_ELEMENTS[:3],
        ("dialogue", "You are late. And I will not wait again."),
    ]
    speech = list_elements(script)[-1]
    assert [speech.get_page(speech.text.index(word)) for word in ("You", "not", "wait")] == [1, 1, 2]


def test_line_end_hyphen_joins_words_and_preserves_next_cue():
    more = (
        draw_text(SPEECH, 7, "The fu-")
        + draw_text(SPEECH, 8, "cking ti-")
        + draw_text(CUE, 10, "BO")
        + draw_text(SPEECH, 11, "I know.")
    )
    assert list_texts(read_pdf_pages(SCENE + more), "dialogue") == [
        "You are late. The fu-cking ti-",
        "I know.",
    ]


def test_bold_drawn_twice_and_slanted_italics_read_once():
    twice = "".join(
        draw_text(SPEECH + 7.2 * index + shift, 7, letter)
        for index, letter in enumerate("Off!")
        for shift in (0, 0.3)
    )
    slanted = draw_text(SPEECH, 8, "Go now.", matrix="1 0 .25 1")
    assert list_texts(read_pdf_pages(SCENE + twice + slanted), "dialogue") == ["You are late. Off! Go now."]


def test_dual_dialogue_is_two_speeches():
    left = (
        draw_text(190, 8, "IDA")
        + draw_text(ACTION, 9, "Get off my boat and")
        + draw_text(ACTION, 10, "stay off.")
    )
    script = read_pdf_pages(SCENE + left + draw_text(410, 8, "BO") + draw_text(330, 9, "I paid."))
    assert list_texts(script, "dialogue")[1:] == ["Get off my boat and stay off.", "I paid."]
    assert [element.text for element in list_elements(script) if element.dual] == ["BO"]


def test_whisper_in_brackets_is_dialogue():
    whisper = (
        draw_text(CUE, 8, "BO")
        + draw_text(SPEECH, 9, "(I don't care.")
        + draw_text(PARENTHETICAL, 10, "(beat)")
        + draw_text(SPEECH, 11, "Not a bit.)")
    )
    assert list_texts(read_pdf_pages(SCENE + whisper), "dialogue")[1:] == ["(I don't care.", "Not a bit.)"]


def test_a_page_drawn_sideways_is_read():
    assert list_kinds_and_texts(read_pdf_pages(f"0 .7 -.7 0 600 0 cm\n{SCENE}")) == EXPECTED_ELEMENTS


def test_a_scan_is_refused_even_with_a_stamp_on_each_page():
    with pytest.raises(UnreadableScript, match="scan"):
        read_pdf_pages(*[PICTURE + draw_text(ACTION, 56, "Scanned at the production office")] * 3)


def test_unreadable_pages_are_named():
    assert "pages 2–3" in find_warning(
        read_pdf_pages(SCENE, PICTURE, PICTURE, build_scene("HOLD"), ""), "No text"
    )


def test_a_locked_pdf_asks_for_its_password():
    locked = build_pdf(SCENE, password="tide")
    for password, message in ((None, "locked"), ("ebb", "does not open")):
        with pytest.raises(PasswordNeeded, match=message):
            read_bytes(locked, "draft.pdf", password=password)
    assert list_kinds_and_texts(read_bytes(locked, "draft.pdf", password="tide")) == EXPECTED_ELEMENTS


def test_concurrent_reads_are_thread_safe():
    with ThreadPoolExecutor(8) as pool:
        assert all(
            list_kinds_and_texts(script) == EXPECTED_ELEMENTS
            for script in pool.map(read_pdf_pages, [SCENE] * 40)
        )


def test_a_cue_left_at_the_foot_of_a_page_keeps_its_speech():
    script = read_pdf_pages(SCENE + draw_text(CUE, 8, "BO"), draw_text(SPEECH, 0, "The bus broke down."))
    assert list_kinds_and_texts(script)[-2:] == [("character", "BO"), ("dialogue", "The bus broke down.")]


def test_centred_speech_continues_across_page_break():
    first = SCENE + draw_text(300, 8, "BO") + draw_text(295, 9, "No.") + draw_text(280, 10, "(turning)")
    script = read_pdf_pages(first, draw_text(170, 0, "The bus broke down on the coast road."))
    assert list_texts(script, "dialogue")[1:] == ["No.", "The bus broke down on the coast road."]
