"""Word, RTF, OpenDocument, HTML and Markdown files."""

import pytest

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading import read_bytes, read_text
from tests.reading.factories import (
    build_docx,
    build_docx_paragraph,
    build_docx_run,
    build_zip,
    find_warning,
    list_elements,
    list_headings,
    list_kinds_and_texts,
    list_texts,
)

HEADING = "INT. FERRY - DAY"
EXPECTED = [
    ("action", "Ida coils a rope."),
    ("character", "IDA"),
    ("dialogue", "F**k the tide, and f**k you."),
    ("character", "BEN"),
    ("dialogue", "I was held up."),
]
ACTION, _, FIRST_SPEECH, _, SECOND_SPEECH = (text for _, text in EXPECTED)
WORD_STYLES = "".join(
    f'<w:style w:styleId="{name}"><w:name w:val="{name}"/><w:basedOn w:val="{base}"/></w:style>'
    for name, base in [
        ("Slugline", ""),
        ("Action", ""),
        ("Character", ""),
        ("Dialogue", ""),
        ("Signed", "Dialogue"),
    ]
)
ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        ("office", "office"),
        ("text", "text"),
        ("style", "style"),
        ("table", "table"),
        ("fo", "xsl-fo-compatible"),
    ]
)
ODF_STYLES = (
    '<style:style style:name="Cue" style:family="paragraph">'
    '<style:paragraph-properties fo:margin-left="5.6cm"/>'
    '<style:text-properties fo:text-transform="uppercase"/></style:style>'
    '<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Cue"/>'
    '<style:style style:name="P2" style:family="paragraph">'
    '<style:paragraph-properties fo:margin-left="1in"/></style:style>'
    '<style:style style:name="T1" style:family="text">'
    '<style:text-properties style:text-line-through-style="solid"/></style:style>'
)


def build_odt(body):
    content = (
        f"<office:document-content {ODF_NAMESPACES}>"
        f"<office:automatic-styles>{ODF_STYLES}</office:automatic-styles>"
        f"<office:body><office:text><text:p>{HEADING}</text:p><text:p>{ACTION}</text:p>{body}"
        "</office:text></office:body></office:document-content>"
    )
    return build_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def build_word_table(*rows):
    cells = ("".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def build_word_speeches(cue_style=None, speech_style=None):
    return [
        build_docx_paragraph(cue, style=cue_style) + build_docx_paragraph(speech, style=speech_style)
        for cue, speech in [("IDA", FIRST_SPEECH), ("BEN", SECOND_SPEECH)]
    ]


def build_chunk_docx(name, content):
    return build_zip(
        {
            "word/document.xml": (
                f'<body xmlns:w="w">{build_docx_paragraph(HEADING)}<altChunk id="r1"/></body>'
            ),
            "word/_rels/document.xml.rels": f'<rels><Relationship Id="r1" Target="{name}"/></rels>',
            f"word/{name}": content,
        }
    )


def build_strict_paragraph(text, indent):
    return f'<w:p><w:pPr><w:ind w:start="{indent}"/></w:pPr>{build_docx_run(text)}</w:p>'


WORD_OPENING = build_docx_paragraph(HEADING) + build_docx_paragraph(ACTION)
STYLED_OPENING = build_docx_paragraph(HEADING, style="Slugline") + build_docx_paragraph(
    ACTION, style="Action"
)
HTML_BODY = f"<p>{ACTION}</p><p>IDA<br>{FIRST_SPEECH}</p><p>BEN<br>{SECOND_SPEECH}</p>"
PREFORMATTED = (
    f"{HEADING}\n\n{ACTION}\n\n{'IDA':>25}\n{'':10}{FIRST_SPEECH}\n\n{'BEN':>25}\n{'':10}{SECOND_SPEECH}"
)
RTF_OPENING = rf"{{\rtf1\ansi {HEADING}\par {ACTION}\par "
FILES = {
    "labels.md": f"## {HEADING}\n\n*{ACTION}*\n\n**IDA:** {FIRST_SPEECH}\n\n**BEN**: {SECOND_SPEECH}\n",
    "cues.md": f"---\ntitle: Ferry\n---\n### **{HEADING}**\n{ACTION} <!-- note -->\n\n**IDA**\n"
    f"> {FIRST_SPEECH}\n\n<center>BEN</center>\n\nI was ~~damn~~ held up.\n",
    "fenced.md": f"Here is your scene:\n\n```\n{PREFORMATTED}\n```\n",
    "plain.md": PREFORMATTED,
    "table.md": f"# {HEADING}\n\n| Video | Audio |\n|---|---|\n| {ACTION} | IDA: {FIRST_SPEECH} |\n"
    f"| | BEN: {SECOND_SPEECH} |\n",
    "site.html": f"<table><tr><td>Damn good scripts</td><td><pre>{PREFORMATTED}</pre></td></tr></table>",
    "paragraphs.html": f"<title>Ferry</title><script>damn()</script><h2>{HEADING}</h2>"
    f"{HTML_BODY}<p hidden>Damn",
    "classes.htm": f'<h3 class="slug">{HEADING}</h3><div class="action"><p>{ACTION}</p></div>'
    f'<div class="dialog"><p class="character">Ida</p><p>{FIRST_SPEECH}</p></div>'
    f'<p class="character">BEN</p><p class="dialogue">I was\n <del>damn</del> <i>held</i> up.</p>',
    "margins.html": "<style>.c1 { margin: 0 0 0 160pt; text-transform: uppercase }"
    "p.c2 { margin-left: 1in }</style>"
    f'<p>{HEADING}<p>{ACTION}<p class="c1">Ida<p class="c2">{FIRST_SPEECH}'
    f'<p class="c1">Ben<p class="c2">{SECOND_SPEECH}',
    "indents.odt": build_odt(
        f'<text:p text:style-name="P1">Ida</text:p><text:p text:style-name="P2">{FIRST_SPEECH}</text:p>'
        '<text:p text:style-name="P1">Ben</text:p><text:p text:style-name="P2">I was<text:s/>'
        '<text:span text:style-name="T1">damn </text:span>held'
        "<office:annotation><text:p>Damn.</text:p></office:annotation> up.</text:p>"
    ),
    "strict.docx": build_docx(
        WORD_OPENING,
        *(
            build_strict_paragraph(text, "2.2in" if kind == "character" else "72pt")
            for kind, text in EXPECTED[1:]
        ),
    ),
    "inherited.docx": build_docx(
        STYLED_OPENING, *build_word_speeches("Character", "Signed"), styles=WORD_STYLES
    ),
    "html-chunk.docx": build_chunk_docx("a.html", HTML_BODY),
    "mht-chunk.docx": build_chunk_docx("a.mht", f"MIME-Version: 1.0\nContent-Type: text/html\n\n{HTML_BODY}"),
    "word-chunk.docx": build_chunk_docx(
        "a.docx", build_docx(build_docx_paragraph(ACTION), *build_word_speeches())
    ),
    "header-box.rtf": rf"{{\rtf1{{\header{{\shp{{\*\shpinst{{\shptxt Damn secret\par}}}}}}}}"
    rf"{HEADING}\par {ACTION}\par "
    rf"IDA\par {FIRST_SPEECH}\par BEN\par I was \strike\v so\v0  damn \strike0 held up.\par}}",
}
DUAL_DIALOGUE_FILES = {
    "cells.docx": build_docx(WORD_OPENING, build_word_table(build_word_speeches())),
    "rows.docx": build_docx(
        WORD_OPENING,
        build_word_table(
            map(build_docx_paragraph, ["IDA", "BEN"]),
            map(build_docx_paragraph, [FIRST_SPEECH, SECOND_SPEECH]),
        ),
    ),
    "styled.docx": build_docx(
        STYLED_OPENING, build_word_table(build_word_speeches("Character", "Dialogue")), styles=WORD_STYLES
    ),
    "styled-rows.docx": build_docx(
        STYLED_OPENING,
        build_word_table(
            [build_docx_paragraph(cue, style="Character") for cue in ("IDA", "BEN")],
            [build_docx_paragraph(speech, style="Dialogue") for speech in (FIRST_SPEECH, SECOND_SPEECH)],
        ),
        styles=WORD_STYLES,
    ),
    "cells.rtf": rf"{RTF_OPENING}\trowd\pard\intbl IDA\par {FIRST_SPEECH}\cell "
    rf"BEN\par {SECOND_SPEECH}\cell\row\pard}}",
    "cells.html": f"<p>{HEADING}<p>{ACTION}<table><tr><td>IDA<br>{FIRST_SPEECH}"
    f"<td>BEN<br>{SECOND_SPEECH}</table>",
    "cells.odt": build_odt(
        "<table:table><table:table-row>"
        f"<table:table-cell><text:p>IDA</text:p><text:p>{FIRST_SPEECH}</text:p></table:table-cell>"
        f"<table:table-cell><text:p>BEN<text:line-break/>{SECOND_SPEECH}</text:p></table:table-cell>"
        "</table:table-row></table:table>"
    ),
}


def read_content(content, name):
    return read_bytes(content.encode() if isinstance(content, str) else content, name)


@pytest.mark.parametrize("name", FILES)
def test_document_has_expected_elements(name):
    script = read_content(FILES[name], name)
    assert (list_headings(script), list_kinds_and_texts(script)) == ([HEADING], EXPECTED)


@pytest.mark.parametrize("name", DUAL_DIALOGUE_FILES)
def test_table_of_speeches_is_dual_dialogue(name):
    script = read_content(DUAL_DIALOGUE_FILES[name], name)
    assert list_kinds_and_texts(script) == EXPECTED
    assert [element.text for element in list_elements(script) if element.dual] == ["BEN"]


def test_pasted_markdown_is_detected():
    assert list_kinds_and_texts(read_text(FILES["labels.md"])) == EXPECTED


def test_fountain_outline_is_not_markdown():
    assert read_text(f"# {HEADING}\n\n{HEADING}\n\nIDA\nRow. [[faster?]]\n").format == "Fountain"


def test_unreadable_word_chunk_is_reported():
    assert find_warning(read_content(build_chunk_docx("a.bin", "data"), "draft.docx"), "embedded")


@pytest.mark.parametrize(
    ("header", "encoded", "expected"),
    [
        (r"\mac\ansicpg10000", r"I don\'d5t, Ren\'8ee.", "I don’t, Renée."),
        (r"\ansi\ansicpg1250", r"Go, \'a3ukasz.", "Go, Łukasz."),
        (r"\ansi\ansicpg932", r"I don\'81\'66t.", "I don’t."),
        (
            r"\ansi{\fonttbl{\f1\fcharset238 Courier;}}",
            r"Go, {\f1\'a3}ukasz, for \'a35.",
            "Go, Łukasz, for £5.",
        ),
        (r"\ansi", r"Go\u8212\emdash now.", "Go—now."),
    ],
)
def test_rtf_text_is_decoded_in_its_code_page(header, encoded, expected):
    script = read_content(rf"{{\rtf1{header} {HEADING}\par\par IDA\par {encoded}\par}}", "draft.rtf")
    assert list_texts(script, "dialogue") == [expected]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("locked.odt", build_zip({"mimetype": "opendocument.text", "content.xml": b"\x8f\x01"}), "password"),
        ("empty.odt", build_zip({"mimetype": "opendocument.text", "content.xml": "<a/>"}), "damaged"),
        ("nested.html", "<div>" * 5_000, "damaged"),
    ],
)
def test_invalid_document_is_refused(name, content, cause):
    with pytest.raises(UnreadableScript, match=cause):
        read_content(content, name)


@pytest.mark.parametrize(
    ("cue", "text", "expected"),
    [
        ("IDA", "Row faster.", ("dialogue", False)),
        ("OTTO", "Why can't you row?", ("dialogue", False)),
        ("OTTO", "He turns toward the door and exits.", ("action", True)),
    ],
)
def test_unstyled_speech_in_a_styled_file_is_spoken_or_uncertain(cue, text, expected):
    pasted = build_docx_paragraph(cue) + build_docx_paragraph(text)
    content = build_docx(
        STYLED_OPENING, *build_word_speeches("Character", "Dialogue"), pasted, styles=WORD_STYLES
    )
    element = list_elements(read_content(content, "draft.docx"))[-1]
    assert (element.kind, element.uncertain) == expected
