import pytest

from mpaa_core.reading import read_text
from tests.reading.factories import (
    find_warning,
    list_elements,
    list_headings,
    list_kinds_and_texts,
    list_texts,
    parse_fountain,
)

SCENE = "INT. FERRY - DAY\n\n"


@pytest.mark.parametrize(
    ("body", "speakers"),
    [
        ("IDA (cont'd)\nCast off.", ["IDA"]),
        ("She looks down.\nBROKEN ROPES.\nShe lifts one.", []),
        ("THE GULL.\n\nIt stares.", []),
        ("\t\t\tIDA\n\t\tCast off.", ["IDA"]),
        ("DR. POE\nSit.\n\nONE-EYED MAN\nNo.\n\nMATE #2\nNow.", ["DR. POE", "ONE-EYED MAN", "MATE #2"]),
        ("McVEY\nFine.\n\nCHLOË\nGood.\n\n@de Witt\nGo.", ["McVEY", "CHLOË", "de Witt"]),
        ("!SPLASH\nThe anchor drops.", []),
        ("IDA\nOne.\n\nShe waits.\nIDA\nTwo.", ["IDA", "IDA"]),
        ("IDA: Cast off.\n\nBO: You do it.\n\nIDA: Bo.", ["IDA", "BO", "IDA"]),
    ],
)
def test_cues_are_told_from_capitals_in_action(body, speakers):
    assert list_texts(parse_fountain(SCENE + body), "character") == speakers


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("F**k you, you f***ing coward.", "F**k you, you f***ing coward."),
        ("f*ck this sh*t", "f*ck this sh*t"),
        ("What the f***", "What the f***"),
        ("Oh f*** and f*** again", "Oh f*** and f*** again"),
        ("***ing hell, f***", "***ing hell, f***"),
        ("m*therf*cker", "m*therf*cker"),
        ("f__k it", "f__k it"),
        ("*Really* **very** ***big*** _boat_.", "Really very big boat."),
        ("**f***ing** boat", "f***ing boat"),
        ("*f*** you*", "f*** you"),
        ("**F**uck", "Fuck"),
        ("fan*fucking*tastic", "fanfuckingtastic"),
        ("_**both**_", "both"),
        (r"F\*\*k", "F**k"),
        ("The fu-\ncking tide", "The fu-cking tide"),
    ],
)
def test_emphasis_goes_and_censoring_stays(typed, read):
    assert list_texts(parse_fountain(f"{SCENE}IDA\n{typed}\n"), "dialogue") == [read]


def test_notes_boneyard_and_outline_are_left_out_and_counted():
    script = parse_fountain(
        "Title: _Slack Water_\nAuthor: A. Writer\n\n## Act one\nINT. FERRY - DAY #14#\n= Ida gives up.\n\n"
        "IDA\nTie it. [[or: knot it?]]\n/* Tie it\n\nnow. */\nPlease.\n"
    )
    assert list_kinds_and_texts(script) == [("character", "IDA"), ("dialogue", "Tie it. Please.")]
    assert (script.title, script.scenes[0].number) == ("Slack Water", "14")
    for part in (
        "the title page",
        "1 note (3 words)",
        "1 boneyard passage (3 words)",
        "1 synopsis (3 words)",
    ):
        assert part in find_warning(script, "Left out")


@pytest.mark.parametrize("opening", ["/* never closed", "[[never closed"])
def test_an_unclosed_mark_swallows_nothing(opening):
    assert list_texts(parse_fountain(f"{SCENE}{opening}\n\nIDA\nCast off."), "dialogue") == ["Cast off."]


def test_dual_dialogue_voice_over_and_lyrics_are_kept():
    script = parse_fountain(SCENE + "IDA (V.O.) (CONT'D)\nStop.\n\nBO   ^\n(singing)\n~Row on\n\n~And on")
    cues = [
        (each.text, each.extension, each.dual) for each in list_elements(script) if each.kind == "character"
    ]
    assert cues == [("IDA", "V.O.", False), ("BO", "", True)]
    assert list_texts(script, "dialogue") == ["Stop.", "Row on", "And on"]


def test_headings_need_no_blank_line_and_can_be_forced():
    script = parse_fountain(
        "\ufeffint. ferry - day\nFog.\n\n.THE JETTY\n\n...and more fog.\n\n> BURN TO WHITE\n\n>END<"
    )
    assert list_headings(script) == ["int. ferry - day", "THE JETTY"]
    assert list_kinds_and_texts(script)[1:] == [
        ("action", "...and more fog."),
        ("transition", "BURN TO WHITE"),
        ("action", "END"),
    ]


def test_two_spaces_hold_a_speech_together():
    assert list_texts(parse_fountain(SCENE + "IDA\nOne.\n  \nTwo.\n\nFog.\n"), "dialogue") == ["One. Two."]


def test_a_speech_that_is_all_in_brackets_is_spoken():
    script = parse_fountain(SCENE + "IDA\n(I never liked you.)\n\nBO\n(shrugs)\n\nFog.")
    assert (list_texts(script, "dialogue"), list_texts(script, "parenthetical")) == (
        ["(I never liked you.)"],
        ["(shrugs)"],
    )


def test_spans_count_the_lines_of_the_file_itself():
    script = parse_fountain("/* one\r\ntwo */\r\nINT. FERRY - DAY\r\n\r\nIDA\r\nCast\r\noff.\r\n")
    assert script.scenes[0].source == (2, 3)
    assert [element.source for element in list_elements(script)] == [(4, 5), (5, 7)]


def test_pasted_fountain_reads_as_the_file_does():
    text = SCENE + "IDA\nCast *off*. [[louder?]]\n\n.THE JETTY\n\nFog."
    assert read_text(text) == parse_fountain(text)


OPENING = SCENE + "IDA\nCast off.\n\n"


@pytest.mark.parametrize("cue", ["Ida\n", "ida (o.s.)\n", "Ida\n(low)\n", "IDA\n\n", "IDA\u2028", "IDA\v"])
def test_a_known_speakers_loosely_typed_cue_still_has_a_speech(cue):
    script = parse_fountain(f"{OPENING}{cue}I told you to go.\n")
    assert list_texts(script, "dialogue") == ["Cast off.", "I told you to go."]


def test_a_name_used_as_a_shot_stays_action():
    script = parse_fountain(f"{OPENING}IDA\n\nturns and walks to the rail.\n")
    assert list_texts(script, "action") == ["IDA", "turns and walks to the rail."]


def test_a_first_section_called_version_is_not_taken_for_trelby():
    assert list_texts(parse_fountain(f"#Version 2\n\n{OPENING}"), "dialogue") == ["Cast off."]


OPENING = "INT. FERRY - DAY\n\nIDA\nCast off.\n\n"


@pytest.mark.parametrize(
    "cue",
    ["IRIS", "YOUNG IRIS", "INTERIOR DESIGNER", f"BEN (over the radio, {'very ' * 14}far away)"],
)
def test_uppercase_line_with_text_below_is_a_cue(cue):
    script = parse_fountain(f"{OPENING}{cue}\nNot yet.\n")
    assert list_texts(script, "dialogue") == ["Cast off.", "Not yet."]
    assert len(script.scenes) == 1


@pytest.mark.parametrize("line", ["IRIS OUT", "CUT TO:", "INTERIOR CABIN - NIGHT", "12 INT CABIN"])
def test_heading_or_transition_with_text_below_is_not_a_cue(line):
    assert list_texts(parse_fountain(f"{OPENING}{line}\nFog.\n"), "dialogue") == ["Cast off."]


@pytest.mark.parametrize("heading", ["Int Cabin - Night", "EST HARBOUR - NIGHT", "i/e van"])
def test_heading_prefix_needs_no_full_stop(heading):
    assert parse_fountain(f"{OPENING}{heading}\n\nFog.\n").scenes[1].heading == heading


def test_two_space_rows_continue_a_speech():
    script = parse_fountain("INT. FERRY - DAY\n\nIDA\nOne.\n  \nTwo.\n  \nThree.\n  \nROW!\n")
    assert list_texts(script, "dialogue") == ["One. Two. Three. ROW!"]


def test_title_page_accepts_unknown_keys():
    script = parse_fountain(f"Genre: Drama\nTitle: The Ferry\nWGA: 12345\nLogline: A boat.\n\n{OPENING}")
    assert (script.title, len(script.scenes)) == ("The Ferry", 1)
