import pytest

from mpaa_core.reading import read_bytes
from tests.reading.factories import find_warning, list_kinds_and_texts, list_texts


def read_srt(*captions):
    cues = (
        f"{number}\n00:{number // 60:02}:{number % 60:02},000 --> 00:59:00,000\n{caption}\n"
        for number, caption in enumerate(captions, 1)
    )
    return read_bytes("\n".join(cues).encode(), "film.srt")


def test_captions_lose_their_styling_and_keep_their_words():
    script = read_srt("{\\an8}<i>You are</i>\nlate.", "- [horn]\n- IDA: How many?", "42")
    assert list_kinds_and_texts(script) == [
        ("dialogue", "You are late."),
        ("action", "horn"),
        ("character", "IDA"),
        ("dialogue", "How many?"),
        ("dialogue", "42"),
    ]
    assert script.dialogue_only
    assert find_warning(script, "Only dialogue")


def test_segments_are_labelled_by_time():
    scenes = read_srt(*(f"I told you that we would go there {count} times." for count in range(100))).scenes
    assert len(scenes) > 2
    assert scenes[0].label == "From 0:00:01"
    assert [scene.time for scene in scenes] == sorted({scene.time for scene in scenes})


def test_a_line_said_twice_counts_twice():
    assert list_texts(read_srt("Damn!", "Damn!", "Damn!"), "dialogue") == ["Damn!"] * 3


def test_rolling_captions_count_each_line_once():
    script = read_srt("cast off", "cast off\nthe rope", "the rope", "the rope\nand row")
    assert list_texts(script, "dialogue") == ["cast off", "the rope", "and row"]


def test_webvtt_notes_styles_and_cue_names_are_not_speech():
    vtt = (
        "WEBVTT\n\nSTYLE\n::cue { color: red }\n\nopening\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ida>Salt &amp; rope.\n\nNOTE check this\nline\n\n00:03.000 --> 00:04.000\nGo.\n"
    )
    script = read_bytes(vtt.encode(), "film.vtt")
    assert list_kinds_and_texts(script) == [
        ("character", "IDA"),
        ("dialogue", "Salt & rope."),
        ("dialogue", "Go."),
    ]
    assert "1 note (3 words)" in find_warning(script, "Left out")


def read_timed_cues(*cues):
    blocks = (f"00:00:{start:06.3f} --> 00:00:{end:06.3f}\n{text}\n" for start, end, text in cues)
    return read_bytes("\n".join(["WEBVTT\n", *blocks]).encode(), "film.vtt")


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        ([(1, 2, "Row."), (1, 2, "Pull."), (1, 2, "Row.")], ["Row.", "Pull."]),
        ([(1, 2, "Row."), (2, 3, "Row.")], ["Row.", "Row."]),
        ([(1, 2, "<b>Cast</b> off"), (2, 3, "Cast <b>off</b>")], ["Cast off"]),
        ([(1, 2, "cast"), (2, 3, "cast off"), (3, 4, "cast off now")], ["cast off now"]),
        ([(1, 2, "No."), (2, 4, "No. Stop.")], ["No.", "No. Stop."]),
    ],
)
def test_redrawn_caption_counts_once(cues, expected):
    assert list_texts(read_timed_cues(*cues), "dialogue") == expected


@pytest.mark.parametrize(
    ("timing", "expected_time"),
    [
        ("00:01:01,500000 --> 00:01:03", "0:01:01"),
        ("01:01.000\t-->\t01:02.000", "0:01:01"),
        ("-00:00:01,000 --> 00:00:02,000", "0:00:00"),
    ],
)
def test_irregular_timing_line_is_parsed(timing, expected_time):
    script = read_bytes(f"1\n{timing}\nCast off.\n".encode(), "film.srt")
    assert (list_texts(script, "dialogue"), script.scenes[0].time) == (["Cast off."], expected_time)


@pytest.mark.parametrize("caption", ["<v Ida>Row.</v> <v.loud Ben>No.</v>", "IDA: Row.<br />BEN: No."])
def test_voice_and_break_tags_separate_speakers(caption):
    script = read_timed_cues((1, 2, caption))
    assert (list_texts(script, "character"), list_texts(script, "dialogue")) == (
        ["IDA", "BEN"],
        ["Row.", "No."],
    )


@pytest.mark.parametrize("caption", ["<Pull the damn oar.>", "(Pull the damn oar.)", "<I said pull.>"])
def test_bracketed_speech_is_dialogue(caption):
    assert list_kinds_and_texts(read_srt(f'<font color="red">{caption}</font>')) == [
        ("dialogue", caption[1:-1])
    ]


def test_bleep_stays_in_the_dialogue():
    assert list_kinds_and_texts(read_srt("What the [&nbsp;__&nbsp;] is it? [horn]", "[ __ ]")) == [
        ("dialogue", "What the [ __ ] is it?"),
        ("action", "horn"),
        ("dialogue", "[ __ ]"),
    ]
