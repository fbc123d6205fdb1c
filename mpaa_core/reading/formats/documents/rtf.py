"""Reads RTF, preserving the indents that distinguish dialogue from action."""

import codecs
import re
from dataclasses import dataclass, replace
from encodings.aliases import aliases

from mpaa_core.reading.decoding import create_damaged_error
from mpaa_core.reading.formats.styled_paragraphs import (
    CENTER_INDENT,
    RIGHT_INDENT,
    TWIPS_PER_CHARACTER,
    Cell,
    StyledParagraph,
    TextRun,
    build_paragraph,
    count_blank_lines,
    read_styled_paragraphs,
)
from mpaa_core.reading.limits import MAX_LINES, MAX_MARKUP, check_length
from mpaa_core.reading.script_builder import DELETED, HIDDEN, STRUCK, ParsedDocument

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(\r\n|.)|([{}])|([^\\{}]+)", re.DOTALL
)
_CHARACTERS = {
    "tab": "\t",
    "line": "\n",
    "page": "\f",
    "emdash": "—",
    "endash": "–",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "bullet": "•",
    "emspace": " ",
    "enspace": " ",
    "~": " ",
    "_": "-",
    "\\": "\\",
    "{": "{",
    "}": "}",
}
_PARAGRAPH_ENDS = {"par", "cell", "sect", "\n", "\r", "\r\n"}
_SKIPPED_DESTINATION = re.compile(r"\*|colortbl|info|pict|object|listtext|pntext|fldinst|shprslt")
# A text box or a note inside one of these is skipped too.
_MARGIN_DESTINATION = re.compile(r"footnote|(?:header|footer)[lrf]?")
_DOCUMENT_CODE_PAGES = {"ansi": 1252, "mac": 10000, "pc": 437, "pca": 850}
_FONT_CODE_PAGES = {0: 1252, 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254}
_FONT_CODE_PAGES |= {163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
# Python names the other code pages by their number.
_CODECS = {10000: "mac_roman", 10007: "mac_cyrillic", 10029: "mac_latin2", 65001: "utf_8", 874: "cp874"}
_DESTINATIONS = {"fonttbl": "fonts", "stylesheet": "styles", "annotation": "note", "shptxt": "script"}
_HIDING = {"deleted": DELETED, "v": HIDDEN, "strike": STRUCK, "striked": STRUCK}
_PARAGRAPH_SETTINGS = {"li": "left", "fi": "first", "sb": "before", "sa": "after", "s": "style"}
_ALIGNMENT_INDENTS = {"ql": 0, "qj": 0, "qc": CENTER_INDENT, "qr": RIGHT_INDENT}


@dataclass(slots=True)
class _Group:
    """The state inside a pair of braces. Text is discarded if `destination` is None."""

    destination: str | None = "script"
    in_margin: bool = False
    hiding_words: frozenset[str] = frozenset()
    capitals: bool = False
    font: int = 0
    fallback_length: int = 1
    left: int = 0
    first: int = 0
    before: int = 0
    after: int = 0
    style: int = 0
    alignment_indent: int = 0
    in_table: bool = False

    @property
    def exclusion(self) -> str | None:
        return next((label for word, label in _HIDING.items() if word in self.hiding_words), None)


def read_rtf(data: bytes) -> ParsedDocument:
    parsed = ParsedDocument("RTF")
    return read_styled_paragraphs(parse_rtf(data, parsed), parsed)


def parse_rtf(data: bytes, parsed: ParsedDocument) -> list[StyledParagraph]:
    check_length(data.count(b"{") + data.count(b"\\") // 2, MAX_MARKUP)
    reader = _RtfReader(parsed)
    reader.parse_tokens(data)
    return reader.paragraphs


class _RtfReader:
    def __init__(self, parsed: ParsedDocument) -> None:
        self.manuscript = parsed
        self.paragraphs: list[StyledParagraph] = []
        self.group = _Group()
        self.names: dict[tuple[str, int], str] = {}
        self.runs: list[TextRun] = []
        self.font = 0
        self.skip_count = 0
        self.space_below = 0
        self.code_page = 1252
        self.font_code_pages: dict[int, int] = {}
        self.decoders: dict[int, codecs.IncrementalDecoder] = {}
        self.row_index = self.column_index = self.row_start = self.table_index = 0

    def parse_tokens(self, data: bytes) -> None:
        stack: list[_Group] = []
        position = 0
        while token := _TOKEN.match(data, position):
            position = token.end()
            word, number, code, symbol, brace, text = token.groups()
            if brace == b"{":
                stack.append(self.group)
                self.group = replace(self.group)
            elif brace and len(stack) > 1:
                self.group, self.skip_count = stack.pop(), 0
            elif brace:
                self._end_paragraph()
                return
            elif word == b"bin":
                position += max(0, int(number or 0))
            elif (word or symbol) and self.skip_count:
                self.skip_count -= 1  # a control word counts as one fallback character
            elif word or symbol:
                self._apply_control(
                    (word or symbol).decode("latin-1"), None if number is None else int(number)
                )
            elif self.group.destination:
                raw = bytes.fromhex(code.decode()) if code else text.translate(None, b"\r\n")
                self._add_text(self._decode_bytes(raw[self.skip_count :]))
                self.skip_count = max(0, self.skip_count - len(raw))
        raise create_damaged_error("RTF file")

    def _decode_bytes(self, raw: bytes) -> str:
        """Decode in the font's code page, or else the document's. A character may span several calls."""
        code_page = self.font_code_pages.get(self.group.font, self.code_page)
        if code_page not in self.decoders:
            codec = _CODECS.get(code_page) or aliases.get(str(code_page), "cp1252")
            self.decoders[code_page] = codecs.getincrementaldecoder(codec)("replace")
        return self.decoders[code_page].decode(raw)

    def _apply_control(self, word: str, number: int | None) -> None:
        group = self.group
        if group.in_margin or _MARGIN_DESTINATION.fullmatch(word):
            group.destination, group.in_margin = None, True
        elif word in _DESTINATIONS:
            group.destination = _DESTINATIONS[word]
        elif _SKIPPED_DESTINATION.fullmatch(word) or not group.destination:
            group.destination = None
        elif word in _PARAGRAPH_ENDS:
            if group.destination == "script" and group.exclusion in (None, STRUCK):
                self._end_paragraph()
            self.column_index += word == "cell"
        elif word == "row":
            self._end_row()
        elif word == "intbl":
            group.in_table = True
        elif word in _DOCUMENT_CODE_PAGES or word == "ansicpg":
            self.code_page = _DOCUMENT_CODE_PAGES.get(word, number or 1252)
        elif word == "fcharset" and number in _FONT_CODE_PAGES:
            self.font_code_pages[group.font] = _FONT_CODE_PAGES[number]
        elif word in _CHARACTERS:
            self._add_text(_CHARACTERS[word])
        elif word == "u" and number is not None:
            self._add_text(chr(number % 0x10000).replace("\u2028", "\n"))
            self.skip_count = group.fallback_length  # the same character follows, for readers without Unicode
        elif word == "uc":
            group.fallback_length = max(0, number or 0)
        elif word == "plain":
            group.hiding_words, group.capitals = frozenset(), False
        elif word in _HIDING:
            group.hiding_words = group.hiding_words | {word} if number != 0 else group.hiding_words - {word}
        elif word == "caps":
            group.capitals = number != 0
        elif word == "f":
            group.font = number or 0
        elif word == "pard":
            self.group = _Group(
                group.destination,
                False,
                group.hiding_words,
                group.capitals,
                group.font,
                group.fallback_length,
            )
        elif word in _PARAGRAPH_SETTINGS:
            setattr(group, _PARAGRAPH_SETTINGS[word], number or 0)
        elif word in _ALIGNMENT_INDENTS:
            group.alignment_indent = _ALIGNMENT_INDENTS[word]

    def _add_text(self, text: str) -> None:
        group = self.group
        if group.destination in ("fonts", "styles"):
            key = group.destination, group.font if group.destination == "fonts" else group.style
            self.names[key] = (self.names.get(key, "") + text)[:100]
        elif exclusion := group.exclusion or ("note" if group.destination == "note" else None):
            self.runs.append((text, exclusion))
        elif text:
            self.runs.append((text.upper() if group.capitals else text, None))
            self.font = group.font

    def _end_paragraph(self) -> None:
        group = self.group
        check_length(len(self.paragraphs), MAX_LINES)
        style = self.names.get(("styles", group.style), "").partition(";")[0]
        styled = build_paragraph(style, self.runs, self.manuscript)
        styled.indent = group.alignment_indent or round((group.left + group.first) / TWIPS_PER_CHARACTER)
        styled.space_above = count_blank_lines(max(self.space_below, group.before))
        styled.font = self.names.get(("fonts", self.font), "")
        if group.in_table:
            styled.cell = Cell(self.table_index, self.row_index, self.column_index)
        else:
            self.table_index = self.row_start = len(self.paragraphs) + 1
        self.paragraphs.append(styled)
        self.runs, self.space_below = [], group.after

    def _end_row(self) -> None:
        if self.column_index < 2:
            for paragraph in self.paragraphs[self.row_start :]:
                paragraph.cell = None
        self.row_index, self.column_index, self.row_start = self.row_index + 1, 0, len(self.paragraphs)
