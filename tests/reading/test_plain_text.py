import pytest

from mpaa_core.reading import read_bytes, read_text
from mpaa_core.reading.layout.lines import build_text_lines
from tests.reading.factories import (
    find_warning,
    list_elements,
    list_headings,
    list_kinds_and_texts,
    list_texts,
)

INDENTED = """\
INT. FERRY - DAY

Ida coils a rope. The café on the jetty is shut.

                    IDA
               (not looking up)
          You’re late, and the tide
          won’t wait.

                    BO (O.S.)
          Then go.

She throws the rope at him.

                                             CUT TO:

EXT. JETTY - NIGHT

Fog.
"""
EXPECTED_ELEMENTS = [
    ("action", "Ida coils a rope. The café on the jetty is shut."),
    ("character", "IDA"),
    ("parenthetical", "(not looking up)"),
    ("dialogue", "You’re late, and the tide won’t wait."),
    ("character", "BO"),
    ("dialogue", "Then go."),
    ("action", "She throws the rope at him."),
    ("transition", "CUT TO:"),
    ("action", "Fog."),
]
FLUSH = "\n".join(line.strip() for line in INDENTED.split("\n"))
ENCODERS = {
    "as typed": lambda text: text.encode(),
    "with a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "big-endian UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace("     ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "more blank lines": lambda text: ("\n\n" + text.replace("\n\n", "\n\n\n")).encode(),
    "double spaced": lambda text: text.replace("\n", "\n\n").encode(),
}


@pytest.mark.parametrize("name", ["draft.txt", "DRAFT.Fountain"])
@pytest.mark.parametrize("text", [INDENTED, FLUSH], ids=["indented", "flush"])
@pytest.mark.parametrize("variant", ENCODERS)
def test_elements_are_independent_of_encoding_and_whitespace(variant, text, name):
    script = read_bytes(ENCODERS[variant](text), name)
    assert list_kinds_and_texts(script) == EXPECTED_ELEMENTS
    assert list_headings(script) == ["INT. FERRY - DAY", "EXT. JETTY - NIGHT"]


@pytest.mark.parametrize("name", ["draft.txt", "draft.fountain"])
@pytest.mark.parametrize("opening", ["", "Title: Slack Water\n\n"])
@pytest.mark.parametrize("parenthetical", ["", " " * 15 + "(a long look)\n"])
def test_indented_speech_continues_after_blank_line(name, opening, parenthetical):
    text = opening + INDENTED.replace(
        "wait.\n", f"wait.\n\n{parenthetical}          The damn boat goes at six.\n"
    )
    script = read_bytes(text.encode(), name)
    assert " ".join(list_texts(script, "dialogue")).endswith(
        "won’t wait. The damn boat goes at six. Then go."
    )
    assert list_texts(script, "action") == [text for kind, text in EXPECTED_ELEMENTS if kind == "action"]


def test_printed_pages_saved_as_fountain_are_read_by_their_layout():
    page = """\
INT. FERRY - DAY

                    IDA
          You’re late, and the tide
                                                            2.
          won’t wait.
She throws the rope at him from the far end of the deck.

"""
    script = read_bytes((page * 12).encode(), "draft.fountain")
    assert list_texts(script, "dialogue") == ["You’re late, and the tide won’t wait."] * 12


def test_an_even_indent_does_not_make_speech_of_the_action_below():
    text = "\n".join("        " + line for line in FLUSH.split("\n"))
    assert list_kinds_and_texts(read_bytes(text.encode(), "draft.fountain")) == EXPECTED_ELEMENTS


@pytest.mark.parametrize("line_end", ["\n\n", "\n\n\n\n", "\r\r\n"])
@pytest.mark.parametrize("blank", ["\n\n", "\n"], ids=["blank lines", "no blank lines"])
def test_double_spacing_is_undone_in_full(line_end, blank):
    text = (FLUSH + "\nIDA (coldly)\nThe harbour master has the\nkeys, and he is in bed.\n\n") * 8
    text = text.replace("\n\n", blank)
    assert list_kinds_and_texts(read_text(text.replace("\n", line_end))) == list_kinds_and_texts(
        read_text(text)
    )


@pytest.mark.parametrize("width", [4, 5, 8])
def test_tab_indents_equal_space_indents(width):
    mixed = INDENTED + INDENTED.replace(" " * width, "\t")
    indents = [line.indent for line in build_text_lines(mixed.split("\n"))]
    assert indents == [line.indent for line in build_text_lines(INDENTED.split("\n"))] * 2


def test_action_directly_under_speech_is_not_dialogue():
    assert list_kinds_and_texts(read_text(FLUSH.replace("\n\n", "\n"))) == EXPECTED_ELEMENTS


def test_a_stray_blank_line_does_not_cut_a_speech_short():
    assert list_kinds_and_texts(read_text(FLUSH.replace("tide\n", "tide\n\n"))) == EXPECTED_ELEMENTS


def test_scene_numbers_are_the_writers_own():
    script = read_text(
        "7A   INT. FERRY - DAY   7A\n\nFog.\n\n8   OMITTED   8\n\n9   THE JETTY   9\n\nRain.\n"
    )
    assert [(scene.number, scene.heading) for scene in script.scenes] == [
        ("7A", "INT. FERRY - DAY"),
        ("9", "THE JETTY"),
    ]
    assert "1 omitted scene" in find_warning(script, "Left out")


def test_the_first_heading_is_scene_one_whatever_comes_before_it():
    script = read_text("FADE IN:\n\n" + INDENTED)
    assert [(scene.number, bool(scene.heading)) for scene in script.scenes] == [
        ("0", False),
        ("1", True),
        ("2", True),
    ]


def test_a_title_page_is_left_out():
    script = read_text("SLACK WATER\n\nWritten by\nA. Writer\n\nFirst draft\n\n" + INDENTED)
    assert (list_kinds_and_texts(script), script.title) == (EXPECTED_ELEMENTS, "SLACK WATER")
    assert "the title page (8 words)" in find_warning(script, "Left out")


def test_speech_is_merged_across_page_break():
    broken = "tide    *\n                    (MORE)\n\n(CONTINUED)\n\f        2.\nCONTINUED:\n\n"
    assert (
        list_kinds_and_texts(read_text(INDENTED.replace("tide\n", broken + " " * 20 + "IDA (CONT'D)\n")))
        == EXPECTED_ELEMENTS
    )


def test_a_number_that_is_spoken_is_not_a_page_number():
    assert list_texts(read_text("INT. FERRY - DAY\n\nIDA\nHow many?\n\nBO\n42.\n"), "dialogue") == [
        "How many?",
        "42.",
    ]


def test_lines_that_differ_only_in_a_number_are_not_a_header():
    text = "".join(
        f"INT. FERRY - DAY\n\nIDA\nI have counted to {count}\n\n" + "Fog.\n\n" * 30 for count in range(12)
    )
    assert len(list_texts(read_text(text), "dialogue")) == 12


def test_columns_are_two_speeches():
    script = read_text(
        "INT. FERRY - DAY\n\nThey both shout.\n\n"
        "        IDA                          BO\n"
        "Get off my boat and          I paid for this\n"
        "stay off.                    trip.\n"
    )
    assert list_texts(script, "dialogue") == ["Get off my boat and stay off.", "I paid for this trip."]
    assert [element.dual for element in list_elements(script) if element.kind == "character"] == [False, True]


def test_a_play_has_speakers_and_action():
    script = read_text("IDA: (furious) Cast off.\n\nBo folds his arms.\n\nBO: No.\n\nIDA: Bo.\n")
    assert list_kinds_and_texts(script)[:4] == [
        ("character", "IDA"),
        ("parenthetical", "(furious)"),
        ("dialogue", "Cast off."),
        ("action", "Bo folds his arms."),
    ]
    assert not script.dialogue_only


@pytest.mark.parametrize("case", [str, str.upper])
def test_transcript_is_dialogue_except_sounds_and_labels(case):
    script = read_text(case("- Where is it? - Gone\n[horn blows]\nIDA: I told you.\nListen to me: go\n"))
    assert list_kinds_and_texts(script) == [
        ("dialogue", case("Where is it?")),
        ("dialogue", case("Gone")),
        ("action", case("horn blows")),
        ("character", "IDA"),
        ("dialogue", case("I told you.")),
        ("dialogue", case("Listen to me: go")),
    ]
    assert script.dialogue_only
    assert find_warning(script, "Only dialogue")


def test_edit_changes_only_nearby_segments():
    lines = [f"I told you that we would go there {count} times." for count in range(1000)]

    def read_segments(lines):
        return [
            tuple(element.text for element in scene.elements) for scene in read_text("\n".join(lines)).scenes
        ]

    before, after = read_segments(lines), read_segments(lines[3:])
    assert 250 < 10_000 / len(before) < 350
    assert len(set(before) - set(after)) <= 3


def test_spans_count_line_ends_alone():
    script = read_text("INT. FERRY - DAY\r\fFog\u2028lifts.\r\n\nIDA\nCast\noff.")
    assert [element.source for element in list_elements(script)] == [(1, 3), (4, 5), (5, 7)]


def test_estimated_pages_hold_about_as_much_as_printed_ones():
    script = read_text("INT. FERRY - DAY\n\n" + "IDA\nI told you so.\n\n" * 180)
    assert script.pages_estimated
    assert list_elements(script)[-1].page in (10, 11)
    assert find_warning(script, "short")


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("INT. FERRY - DAY\n\nIDA\n\nYou are late.\n", "You are late."),
        ("INT. FERRY - DAY\n\n    IDA\n  STOP\n\nShe goes.", "STOP"),
        ("INT. FERRY - DAY\n\nCAMERA MAN\nYou are late.\n", "You are late."),
        ("INT. FERRY - DAY\n\nIDA\nCall me on\next. 204 tonight.\n", "Call me on ext. 204 tonight."),
        ("INT. FERRY - DAY\n\nIDA: Café.\n", "Café."),
        ("ZOË\nCafé", "Café"),
    ],
)
@pytest.mark.parametrize("name", ["draft.txt", "draft.fountain"])
def test_irregular_speech_is_dialogue(text, speech, name):
    assert list_texts(read_bytes(text.encode("cp1252"), name), "dialogue") == [speech]


def test_partly_labelled_transcript_is_all_dialogue():
    script = read_text("IDA: Cast off.\n\nI mean it.\n\nDid you hear me?\n\nBO: No.\n")
    assert (len(list_texts(script, "dialogue")), script.dialogue_only) == (4, True)
