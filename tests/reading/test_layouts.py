"""One script printed in many layouts, and the reporting of text whose kind is uncertain."""

import re
import textwrap
import zlib
from itertools import zip_longest
from pathlib import Path

import pytest

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading import read_bytes, read_file, read_text
from mpaa_core.reading.layout.lines import make_line
from mpaa_core.reading.layout.tables import unfold_table
from tests.reading.factories import (
    build_pdf,
    draw_text,
    find_warning,
    list_elements,
    list_headings,
    list_kinds_and_texts,
    list_texts,
)

SOURCE = read_file(Path(__file__).parent / "data/layouts/bakery.fountain")


def list_blocks(script):
    """Return (cue, text) for each speech, and ("", text) for each other paragraph."""
    blocks = []
    for scene in script.scenes:
        blocks += [("", scene.heading)] if scene.heading else []
        for element in scene.elements:
            if element.kind in ("dialogue", "parenthetical") and blocks:
                blocks[-1] = blocks[-1][0], f"{blocks[-1][1]} {element.text}".strip()
            else:
                blocks.append((element.text, "") if element.kind == "character" else ("", element.text))
    return blocks


def wrap_text(text, width, indent=0):
    return [" " * indent + row for row in textwrap.wrap(text, width, break_on_hyphens=False)]


def print_blocks(blocks, print_speech, separator="\n\n", margin=0):
    rows = (print_speech(cue, text) if cue else wrap_text(text, 60, margin) for cue, text in blocks)
    return separator.join(map("\n".join, rows))


def print_standard_speech(cue, text, margin=0):
    parts = filter(None, re.split(r"(\([^()]*\)) ?", text))
    rows = (row for part in parts for row in wrap_text(part, 35, margin + (15 if part[0] == "(" else 10)))
    return [" " * (margin + 22) + cue, *rows]


def print_name_column(cue, text):
    first, *rest = wrap_text(text, 45, 24)
    return [cue.ljust(22) + "  " + first.lstrip(), *rest]


def print_audio_video(blocks, header, swap=False):
    rows, video = [header], []
    for cue, text in [*blocks, ("", "")]:
        if cue or video:
            cells = video, wrap_text(f"{cue}: {text}", 30) if cue else []
            rows += ["", *(f"{a:36}{b}" for a, b in zip_longest(*cells[:: -1 if swap else 1], fillvalue=""))]
        video = [] if cue else wrap_text(text, 30)
    return "\n".join(rows)


def print_indented(blocks):
    return print_blocks(blocks, lambda cue, text: print_standard_speech(cue, text, 12), margin=12)


def add_specks(text):
    specks = ["i", "", ".;", "", "|", "1", "", "~ '", ""]
    rows = enumerate(text.split("\n"))
    return "\n".join(specks[index % 9].ljust(4) + row[4:] if row else "" for index, row in rows)


PRINTERS = {
    "colon": lambda blocks: print_blocks(blocks, lambda cue, text: wrap_text(f"{cue}: {text}", 60)),
    "hyphen": lambda blocks: print_blocks(blocks, lambda cue, text: [f"{cue} - {text}"]),
    "em dash": lambda blocks: print_blocks(blocks, lambda cue, text: [f"{cue}—{text}"]),
    "title case dash": lambda blocks: print_blocks(blocks, lambda cue, text: [f"{cue.title()} – {text}"]),
    "full stop": lambda blocks: print_blocks(blocks, lambda cue, text: [f"{cue}. {text}"]),
    "bracket": lambda blocks: print_blocks(blocks, lambda cue, text: [f"[{cue}] {text}"]),
    "numbered": lambda blocks: print_blocks(blocks, lambda cue, text: [f"12. {cue}:    {text}"]),
    "tab": lambda blocks: print_blocks(blocks, lambda cue, text: [f"{cue}\t\t{text}"]),
    "name column": lambda blocks: print_blocks(blocks, print_name_column),
    "name column, no blank lines": lambda blocks: print_blocks(blocks, print_name_column, "\n"),
    "name column, title case": lambda blocks: print_blocks(
        blocks, lambda cue, text: print_name_column(cue.title() + ":", text)
    ),
    "audio/video": lambda blocks: print_audio_video(blocks, f"{'VIDEO':36}AUDIO"),
    "audio/video, swapped": lambda blocks: print_audio_video(blocks, f"{'Sound':36}Picture", swap=True),
    "audio/video, no header": lambda blocks: print_audio_video(blocks, ""),
    "blank line under cues": lambda blocks: print_blocks(blocks, lambda cue, text: [cue, "", text]),
    "title case cues": lambda blocks: print_blocks(blocks, lambda cue, text: [cue.title(), text]),
    "flush left": lambda blocks: re.sub(r"(?m)^ +", "", print_indented(blocks)),
    "specks": lambda blocks: add_specks(print_indented(blocks)),
}


def print_pdf_pages(text, lines_per_page=50):
    rows = text.expandtabs().split("\n")
    return [
        "".join(
            draw_text(36 + 7.2 * match.start(), number, match[0])
            for number, row in enumerate(rows[start : start + lines_per_page])
            for match in re.finditer(r"\S+(?: \S+)*", row)
        )
        for start in range(0, len(rows), lines_per_page)
    ]


def list_spoken_words(script):
    blocks = (text for cue, text in list_blocks(script) if cue)
    return " ".join(blocks).split()


@pytest.mark.parametrize("file_format", ["txt", "pdf"])
@pytest.mark.parametrize("layout", PRINTERS)
def test_layout_preserves_scenes_speakers_and_spoken_words(layout, file_format):
    text = PRINTERS[layout](list_blocks(SOURCE))
    data = text.encode() if file_format == "txt" else build_pdf(*print_pdf_pages(text), size=(1000, 792))
    script = read_bytes(data, f"draft.{file_format}")
    assert list_headings(script) == list_headings(SOURCE)
    assert [name.upper() for name in list_texts(script, "character")] == list_texts(SOURCE, "character")
    assert list_spoken_words(script) == list_spoken_words(SOURCE)
    assert not script.uncertain_pages


@pytest.mark.parametrize("layout", PRINTERS)
def test_source_span_contains_first_and_last_word_of_element(layout):
    text = PRINTERS[layout](list_blocks(SOURCE))
    for element in list_elements(read_text(text)):
        rows, words = text.upper().split("\n")[slice(*element.source)], element.text.upper().split()
        assert words[0] in rows[0]
        assert words[-1] in rows[-1]


@pytest.mark.parametrize(
    ("size", "scale", "origins"),
    [
        ((792, 612), 0.647, [(0, 50), (396, 50)]),
        ((1224, 792), 1, [(0, 0), (612, 0)]),
        ((612, 792), 0.5, [(0, 396), (306, 396), (0, 0), (306, 0)]),
    ],
    ids=["two reduced", "two full size", "four"],
)
def test_pages_that_share_a_sheet_are_read_in_order(size, scale, origins):
    pages = print_pdf_pages(print_indented(list_blocks(SOURCE)), lines_per_page=15)
    sheets = [
        "".join(
            f"q {scale} 0 0 {scale} {x} {y} cm {page} Q\n"
            for (x, y), page in zip(origins, pages[start:], strict=False)
        )
        for start in range(0, len(pages), len(origins))
    ]
    assert read_bytes(build_pdf(*sheets, size=size), "draft.pdf") == read_bytes(
        build_pdf(*pages), "draft.pdf"
    )


@pytest.mark.parametrize("name", ["IRIS", "AUNT IRIS", "CREW CUT", "INTERIOR DESIGNER", "CAMERA MAN"])
@pytest.mark.parametrize("layout", ["flush left", "specks"])
def test_name_that_contains_a_keyword_is_a_cue(name, layout):
    blocks = [(cue.replace("NORA", name), text) for cue, text in list_blocks(SOURCE)]
    assert list_blocks(read_text(PRINTERS[layout](blocks))) == blocks


@pytest.mark.parametrize("cue", ["NORA \\SHOUTING)", "NORA (SHOUTING", "NORA {SHOUTING)", "NORA SHOUTING)"])
def test_cue_with_broken_bracket_keeps_its_name(cue):
    script = read_text(print_indented([*list_blocks(SOURCE)[:4], (cue, "Get out.")]))
    assert list_kinds_and_texts(script)[-2:] == [("character", "NORA"), ("dialogue", "Get out.")]


def test_second_paragraph_of_flush_left_speech_is_spoken():
    second_paragraph = "And another thing. I never want to\nsee your fucking face in here again."
    text = PRINTERS["flush left"](list_blocks(SOURCE)).replace("smoke.\n", f"smoke.\n\n{second_paragraph}\n")
    assert list_texts(read_text(text), "dialogue")[0].endswith(second_paragraph.replace("\n", " "))


def test_labelled_speech_among_standard_cues_is_spoken():
    text = print_indented([*list_blocks(SOURCE)[:-1], ("", "NORA: I told you, I am not going back.")])
    assert list_kinds_and_texts(read_text(text))[-1] == ("dialogue", "I told you, I am not going back.")


def test_quoted_speech_in_prose_is_reported_with_its_page():
    script = read_text('INT. BAKERY - NIGHT\n\nThe oven smokes.\n\nNora turns and says, "Get out."\n')
    assert [element.uncertain for element in list_elements(script)] == [False, True]
    assert "page 1" in find_warning(script, "Dialogue could not be told from action")


def test_speech_in_a_script_with_no_cues_is_reported():
    text = "\n\n".join(text for _, text in list_blocks(SOURCE))
    uncertain_text = " ".join(element.text for element in list_elements(read_text(text)) if element.uncertain)
    assert "your fucking mind" in uncertain_text
    assert "Flour hangs" not in uncertain_text


@pytest.mark.parametrize(
    "table",
    [
        [["IDA\nStop it.", "BO\nLet go."]],
        [["IDA", "BO"], ["Stop it.", "Let go."]],
        [["IDA", "Stop it."], ["Bo:", "Let go."]],
        [["1", "IDA", "Stop it."], ["2", "BO", "Let go."]],
        [["AUDIO", "VIDEO"], ["IDA: Stop it.\nSFX: A horn.", "Fog."], ["BO\nLet go.", "A gull."]],
    ],
)
def test_table_cells_become_cues_and_dialogue(table):
    lines = unfold_table(
        [[[make_line(text, 0) for text in cell.split("\n")] for cell in row] for row in table]
    )
    assert [(line.kind, line.text.removesuffix(":")) for line in lines if line.kind != "action"] == [
        ("character", "IDA"),
        ("dialogue", "Stop it."),
        ("character", "BO"),
        ("dialogue", "Let go."),
    ]


def test_pdf_with_oversized_drawing_is_refused():
    stream = zlib.compress(b"0 0 m 9 9 l S\n" * 2_000_000)
    data = build_pdf("").replace(
        b"<</Length 0>>stream\n", b"<</Length %d/Filter/FlateDecode>>stream\n%s" % (len(stream), stream)
    )
    with pytest.raises(UnreadableScript, match="too much drawing"):
        read_bytes(data, "draft.pdf")
