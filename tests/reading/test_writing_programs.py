import pytest

from mpaa_core.reading import read_bytes
from mpaa_core.reading.decoding import decode, parse_xml
from mpaa_core.reading.formats.final_draft import all_paragraphs, paragraph_text
from tests.reading.factories import (
    build_docx,
    build_docx_paragraph,
    build_docx_run,
    build_fdx,
    build_fdx_paragraph,
    build_zip,
    find_warning,
    list_elements,
    list_headings,
    list_kinds_and_texts,
    list_texts,
)

STYLED = [
    ("Scene Heading", "int. ferry - day"),
    ("Action", "Ida coils a rope."),
    ("Character", "ida"),
    ("Parenthetical", "quietly"),
    ("Dialogue", "You’re late."),
]
LAID_OUT = [
    ("INT. FERRY - DAY", 0),
    ("Ida coils a rope.", 0),
    ("IDA", 2880),
    ("(quietly)", 2160),
    ("You’re late.", 1440),
]
READ = [
    ("action", "Ida coils a rope."),
    ("character", "IDA"),
    ("parenthetical", "(quietly)"),
    ("dialogue", "You’re late."),
]
FDX_SCENE = [build_fdx_paragraph(*paragraph) for paragraph in STYLED]
WORD_SCENE = [build_docx_paragraph(*paragraph) for paragraph in LAID_OUT]
FOUNTAIN = "INT. FERRY - DAY\n\nIda coils a rope.\n\nIDA\n(quietly)\nYou’re late.\n"
OSF = "<document><paragraphs>{}</paragraphs></document>".format(
    "".join(f'<para><style basestyle="{style}"/><text>{text}</text></para>' for style, text in STYLED)
)
CELTX = "".join(f'<p class="{style.replace(" ", "").lower()}">{text}<br>\n</p>' for style, text in STYLED)
RTF = r"{\rtf1\ansi{\fonttbl{\f0 Courier;}}{\header Slack Water\par}" + "".join(
    rf"\pard\li{indent} {text}\par " for text, indent in LAID_OUT
).replace("’", r"\u8217\'92")
FILES = {
    "final.fdx": build_fdx(*FDX_SCENE),
    "resaved.fdx": build_fdx(*FDX_SCENE).decode().encode("utf-16"),
    "unstyled.fdx": build_fdx(*(build_fdx_paragraph("General", line) for line in FOUNTAIN.split("\n"))),
    "misnamed.txt": build_fdx(*FDX_SCENE),
    "open.xml": OSF.encode(),
    "draft.fadein": build_zip({"document.xml": OSF}),
    "bundle.highland": build_zip({"Draft.textbundle/text.md": FOUNTAIN}),
    "plain.highland": FOUNTAIN.encode(),
    "draft.celtx": build_zip({"script-a.html": CELTX, "scratch-a.html": "<p>Ideas</p>"}),
    "draft.trelby": "#Version 3\n.\\int. ferry - day\n&.Ida co\n>.ils a\n..rope.\n.%a note\n._ida\n"
    ".((quietly)\n.:You’re late.\n".encode("utf-8-sig"),
    "indents.docx": build_docx(*WORD_SCENE),
    "flush.docx": build_docx(*(build_docx_paragraph(text) for text, _ in LAID_OUT)),
    "styles.docx": build_docx(
        *(build_docx_paragraph(text, style=f"s{len(style)}{style[0]}") for style, text in STYLED),
        styles="".join(
            f'<w:style w:styleId="s{len(style)}{style[0]}"><w:name w:val="{style}"/></w:style>'
            for style, _ in STYLED
        ),
    ),
    "draft.rtf": (RTF + "}").encode(),
    "really-rtf.doc": (RTF + "}").encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_one_scene_reads_the_same_in_every_format(name):
    script = read_bytes(FILES[name], name.upper())
    assert (list_headings(script), list_kinds_and_texts(script)) == (["INT. FERRY - DAY"], READ)


def test_final_draft_keeps_every_run_and_leaves_out_what_does_not_print():
    note = f"<ScriptNote>{build_fdx_paragraph('General', 'Too rude?')}</ScriptNote>"
    omitted = f"<OmittedScene>{''.join(FDX_SCENE)}</OmittedScene>"
    data = build_fdx(
        build_fdx_paragraph("Outline 1", "The crossing"),
        *FDX_SCENE[:3],
        build_fdx_paragraph("Dialogue", "cking rope.", inside=note + "<Text>The fu</Text>"),
        build_fdx_paragraph("Scene Heading", "OMITTED", inside=omitted),
    )
    script = read_bytes(data, "draft.fdx")
    assert (len(script.scenes), list_texts(script, "dialogue")) == (1, ["The fucking rope."])
    for part in ("1 note (2 words)", "1 omitted scene", "1 outline paragraph"):
        assert part in find_warning(script, "Left out")


def test_final_draft_spans_point_at_its_paragraphs_dual_dialogue_too():
    sides = [("Character", "IDA"), ("Dialogue", "Go."), ("Character", "BO"), ("Dialogue", "No.")]
    both = "".join(build_fdx_paragraph(*side) for side in sides)
    dual = f"<Paragraph><DualDialogue>{both}</DualDialogue></Paragraph>"
    data = build_fdx(FDX_SCENE[0], dual, FDX_SCENE[1])
    paragraphs = all_paragraphs(parse_xml(decode(data).text, "file"))
    read = list_elements(read_bytes(data, "draft.fdx"))
    assert [paragraph_text(paragraphs[each.source[0]]) for each in read] == [each.text for each in read]
    assert [each.dual for each in read] == [False, False, True, False, False]


def test_locked_pages_and_scene_numbers_are_the_writers_own():
    locked = (
        '<LockedPages><LockedPage PageNumber="7" Position="0"/><LockedPage PageNumber="9A" Position="35"/>'
    )
    heading = build_fdx_paragraph("Scene Heading", "INT. FERRY - DAY", 'Number="12B"')
    script = read_bytes(build_fdx(heading, *FDX_SCENE[1:], after=locked + "</LockedPages>"), "draft.fdx")
    assert [element.page for element in list_elements(script)] == [7, 9, 9, 9]
    assert (script.scenes[0].number, script.pages_estimated) == ("12B", False)


def test_word_keeps_insertions_and_leaves_out_deletions():
    changes = (
        f"<w:del><w:r><w:delText>old </w:delText></w:r></w:del><w:ins>{build_docx_run('new rope.')}</w:ins>"
    )
    script = read_bytes(
        build_docx(*WORD_SCENE[:3], build_docx_paragraph("Get the ", 1440, runs=changes)), "draft.docx"
    )
    assert list_texts(script, "dialogue") == ["Get the new rope."]
    assert "1 tracked deletion (1 word)" in find_warning(script, "Left out")


def test_rtf_keeps_insertions_and_leaves_out_deletions():
    script = read_bytes((RTF + r"Get the {\deleted old }{\revised new} rope.\par}").encode(), "draft.rtf")
    assert " ".join(list_texts(script, "dialogue")) == "You’re late. Get the new rope."
    assert "1 tracked deletion (1 word)" in find_warning(script, "Left out")


def test_dual_dialogue_in_a_word_table_is_spoken():
    cells = "".join(
        f"<w:tc>{build_docx_paragraph(cue)}{build_docx_paragraph(speech)}</w:tc>"
        for cue, speech in (("IDA", "Go."), ("BO", "No."))
    )
    script = read_bytes(build_docx(*WORD_SCENE, f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"), "draft.docx")
    assert list_texts(script, "dialogue") == ["You’re late.", "Go.", "No."]


def test_a_speech_resumed_without_a_cue_is_spoken():
    more = build_docx_paragraph("The horn sounds."), build_docx_paragraph("And I told you not to be.", 1440)
    assert list_texts(read_bytes(build_docx(*WORD_SCENE, *more), "draft.docx"), "dialogue")[1:] == [
        "And I told you not to be."
    ]


@pytest.mark.parametrize(
    "speech",
    [
        [("Character", "IDA\nGet off my boat.")],
        [("Character", "IDA\n(quietly) Get off my boat.")],
        [("Character", "IDA"), ("Parenthetical", "(quietly) Get off my boat.")],
        [("Character", "IDA"), ("Parenthetical", "(Get off my boat.)")],
    ],
)
def test_a_speech_typed_in_the_wrong_paragraph_is_spoken(speech):
    script = read_bytes(build_fdx(*FDX_SCENE, *(build_fdx_paragraph(*each) for each in speech)), "draft.fdx")
    assert list_texts(script, "character") == ["IDA", "IDA"]
    assert list_texts(script, "dialogue")[1].strip("()") == "Get off my boat."


def test_a_cue_broken_over_two_lines_is_one_cue():
    cue = build_fdx_paragraph("Character", "IDA AND\nTHE CREW (O.S.)")
    script = read_bytes(build_fdx(FDX_SCENE[0], cue, FDX_SCENE[-1]), "draft.fdx")
    assert list_texts(script, "character") == ["IDA AND THE CREW"]


def build_formatted_run(text, setting):
    return f"<w:r><w:rPr><w:{setting}/></w:rPr><w:t>{text}</w:t></w:r>"


STRUCK_RUNS = '<Text Style="Bold+Strikeout">Damn </Text><Text Style="Strikeout">you. </Text>'
CUT_STYLE = '<w:style w:styleId="Cut"><w:rPr><w:strike/></w:rPr></w:style>'
STRUCK = {
    "a.fdx": build_fdx(*FDX_SCENE[:4], build_fdx_paragraph(*STYLED[4], inside=STRUCK_RUNS)),
    "a.osf": OSF.replace("<text>You", '<text strikeThrough="1">Damn you. </text><text>You').encode(),
    "a.celtx": build_zip(
        {
            "script.html": CELTX.replace(
                "You", '<span style="text-decoration: line-through"><b>Damn</b> you. </span>You'
            )
        }
    ),
    "a.docx": build_docx(
        *WORD_SCENE[:4], build_docx_paragraph(*LAID_OUT[4], runs=build_formatted_run(" Damn you.", "strike"))
    ),
    "run-style.docx": build_docx(
        *WORD_SCENE[:4],
        build_docx_paragraph(*LAID_OUT[4], runs=build_formatted_run(" Damn you.", 'rStyle w:val="Cut"')),
        styles=CUT_STYLE,
    ),
    "paragraph-style.docx": build_docx(
        *WORD_SCENE[:3], build_docx_paragraph("Damn you.", style="Cut"), *WORD_SCENE[3:], styles=CUT_STYLE
    ),
    "a.rtf": RTF.replace("late.", r"late.\strike  Damn you.\v0\strike0").encode() + b"}",
}


@pytest.mark.parametrize("name", STRUCK)
def test_struck_through_words_are_left_out_and_the_writer_is_told(name):
    script = read_bytes(STRUCK[name], name)
    assert list_kinds_and_texts(script) == READ
    assert "1 struck-through passage (2 words)" in find_warning(script, "Left out")


def test_a_paragraph_with_no_style_goes_on_with_the_speech_that_it_stands_under():
    style = '<w:style w:styleId="Dialogue"><w:pPr><w:ind w:left="1440"/></w:pPr></w:style>'
    speech = build_docx_paragraph("IDA", style="Character"), build_docx_paragraph("Go.", style="Dialogue")
    more = (
        build_docx_paragraph(""),
        build_docx_paragraph("The boat leaves.", 1440),
        build_docx_paragraph("Bo stays."),
    )
    script = read_bytes(
        build_docx(*speech, *more, styles=style + '<w:style w:styleId="Character"/>'), "a.docx"
    )
    assert list_texts(script, "dialogue") == ["Go.", "The boat leaves."]


def test_a_name_that_word_shows_in_capitals_is_a_cue():
    scene = [build_docx_paragraph(text) for text, _ in LAID_OUT]
    data = build_docx(
        *scene,
        build_docx_paragraph("", runs=build_formatted_run("bo", "caps")),
        build_docx_paragraph("Cast off."),
    )
    assert list_texts(read_bytes(data, "draft.docx"), "character") == ["IDA", "BO"]


def test_a_speech_in_an_rtf_text_box_is_spoken_once():
    speech = r"\pard\li2880 BO\par\pard\li1440 Cast off.\par"
    box = rf"{{\shp{{\*\shpinst{{\sp{{\sn a}}}}{{\shptxt {speech}}}}}{{\shprslt {speech}}}}}"
    script = read_bytes((RTF + box + "}").encode(), "draft.rtf")
    assert list_texts(script, "dialogue") == ["You’re late.", "Cast off."]


def test_custom_element_takes_its_role_from_paginate_as():
    settings = '<ElementSettings Type="Signed"><Behavior PaginateAs="Dialogue"/></ElementSettings>'
    paragraphs = [build_fdx_paragraph("Character", "IDA"), build_fdx_paragraph("Dialogue", "Row.")]
    script = read_bytes(
        build_fdx(*paragraphs, build_fdx_paragraph("Signed", "Faster."), after=settings), "draft.fdx"
    )
    assert list_kinds_and_texts(script)[-1] == ("dialogue", "Faster.")
