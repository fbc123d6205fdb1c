"""Reads Trelby files, in which each line starts with a line-break code and a type code."""

from mpaa_core.reading.decoding import create_damaged_error
from mpaa_core.reading.formats.styled_paragraphs import StyledParagraph, read_styled_paragraphs
from mpaa_core.reading.layout.lines import split_lines
from mpaa_core.reading.script_builder import ParsedDocument

_STYLES = {
    "\\": "scene heading",
    "_": "character",
    ":": "dialogue",
    "(": "parenthetical",
    "/": "transition",
    "%": "note",
}
_LINE_ENDS = {">": " ", "+": " ", "&": "", "|": "\n", ".": ""}


def read_trelby(text: str) -> ParsedDocument:
    parsed = ParsedDocument("Trelby")
    paragraphs, title_page, pieces = [], [], []
    in_settings = False
    for line in split_lines(text):
        if line.startswith(("#Begin-", "#End-")):
            in_settings = line.startswith("#Begin-")
        elif line.startswith("#Title-String"):
            title_page.append(line.split(",", 6)[-1].replace("\\n", " "))
        elif not in_settings and len(line) > 1 and line[0] in _LINE_ENDS:
            pieces.append(line[2:].rstrip() + _LINE_ENDS[line[0]])
            if line[0] == ".":
                paragraphs.append(StyledParagraph(_STYLES.get(line[1], "action"), "".join(pieces)))
                pieces = []
    if pieces:
        raise create_damaged_error("Trelby file")
    parsed.record_title_page(title_page)
    return read_styled_paragraphs(paragraphs, parsed)
