"""Reads OpenDocument text (.odt), with all tracked changes accepted."""

from collections.abc import Iterator

from odfdo import Document, Element

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading.decoding import Archive
from mpaa_core.reading.formats.styled_paragraphs import (
    CENTER_INDENT,
    RIGHT_INDENT,
    TWIPS_PER_CHARACTER,
    Cell,
    StyledParagraph,
    TextRun,
    build_paragraph,
    count_blank_lines,
    parse_length,
    read_styled_paragraphs,
    resolve_style_name,
)
from mpaa_core.reading.limits import MAX_MARKUP, check_length
from mpaa_core.reading.script_builder import DELETED, HIDDEN, STRUCK, ParsedDocument

_PARAGRAPH_TAGS = ("text:p", "text:h")
_EXCLUDED_TAGS = {"office:annotation": "note", "text:note": "note", "text:deletion": DELETED}
_SKIPPED_TAGS = ("office:change-info", "svg:title", "svg:desc", "text:table-of-content")
_SPECIAL_CHARACTERS = {"text:tab": "\t", "text:line-break": "\n"}
_ALIGNMENT_INDENTS = {"center": CENTER_INDENT, "right": RIGHT_INDENT, "end": RIGHT_INDENT}
_MAX_STYLE_DEPTH = 10
_MAX_SPACE_COUNT = 200
# Formatting attributes by qualified name, such as "fo:margin-left", and the resolved style "name".
_Properties = dict[str, str]


def read_odt(archive: Archive) -> ParsedDocument:
    parsed = ParsedDocument("OpenDocument")
    # Only the XML parts are passed to odfdo, so that the size limit applies and no image is extracted.
    document = Document("text")
    for name in {"content.xml", "styles.xml"}.intersection(archive.names):
        data = archive.read_bytes(name)
        check_length(data.count(b"<"), MAX_MARKUP // 4)
        document.set_part(name, data)
    try:
        reader = _OdtReader(document, parsed)
        reader.visit_node(document.body, None)
    except (SyntaxError, ValueError, TypeError) as error:
        raise UnreadableScript(
            "This OpenDocument file is damaged or has a password. Save it again, with no password."
        ) from error
    return read_styled_paragraphs(reader.paragraphs, parsed)


class _OdtReader:
    def __init__(self, document: Document, parsed: ParsedDocument) -> None:
        self.manuscript = parsed
        self.paragraphs: list[StyledParagraph] = []
        self.space_below = 0
        self.styles = {
            style.get_attribute_string("style:name"): style
            for style in document.get_styles()
            if style.family in ("paragraph", "text")
        }
        self.resolved_styles: dict[str | None, _Properties] = {}

    def visit_node(self, node: Element, cell: Cell | None, table_index: int = 0) -> None:
        if node.tag in _PARAGRAPH_TAGS:
            self._add_paragraph(node, cell)
        elif node.tag in _EXCLUDED_TAGS:
            self._exclude_node(node)
        elif node.tag == "table:table-row" and len(columns := node.get_elements("table:table-cell")) > 1:
            row_index = len(self.paragraphs)
            for column_index, column in enumerate(columns):
                self.visit_node(column, Cell(table_index, row_index, column_index))
        elif node.tag not in _SKIPPED_TAGS:
            table_index = len(self.paragraphs) if node.tag == "table:table" else table_index
            for child in node.children:
                self.visit_node(child, cell, table_index)

    def _exclude_node(self, node: Element) -> None:
        texts = (paragraph.inner_text for paragraph in node.get_elements("descendant::text:p"))
        self.manuscript.record_omission(_EXCLUDED_TAGS[node.tag], " ".join(texts))

    def _resolve_style(self, node: Element) -> _Properties:
        style_name = node.get_attribute_string("text:style-name")
        if style_name not in self.resolved_styles:
            properties: _Properties = {}
            names: list[str] = []
            style = self.styles.get(style_name)
            while style is not None and len(names) < _MAX_STYLE_DEPTH:
                for group in style.children:
                    properties = group.attributes | properties
                names.append(
                    style.get_attribute_string("style:display-name")
                    or style.get_attribute_string("style:name")
                    or ""
                )
                parent_name = style.get_attribute_string("style:parent-style-name")
                style = self.styles.get(parent_name) if parent_name else None
            self.resolved_styles[style_name] = properties | {"name": resolve_style_name(names)}
        return self.resolved_styles[style_name]

    def _add_paragraph(self, node: Element, cell: Cell | None) -> None:
        properties = self._resolve_style(node)
        frames: list[Element] = []
        paragraph = build_paragraph(
            properties["name"], self._iterate_runs(node, properties, frames), self.manuscript
        )
        left, first_line, top, bottom = (
            parse_length(properties.get(f"fo:{name}", ""))
            for name in ("margin-left", "text-indent", "margin-top", "margin-bottom")
        )
        indent = round((left + first_line) / TWIPS_PER_CHARACTER)
        paragraph.indent = _ALIGNMENT_INDENTS.get(properties.get("fo:text-align", ""), indent)
        paragraph.text = "\f" * (properties.get("fo:break-before") == "page") + paragraph.text
        paragraph.space_above, paragraph.cell = count_blank_lines(max(self.space_below, top)), cell
        self.paragraphs.append(paragraph)
        self.space_below = bottom
        for frame in frames:
            self.visit_node(frame, cell)

    def _iterate_runs(
        self, node: Element, properties: _Properties, frames: list[Element]
    ) -> Iterator[TextRun]:
        """Yield the text of `node`, and append its text boxes to `frames`."""
        yield _build_run(node.text, properties)
        for child in node.children:
            if child.tag in _EXCLUDED_TAGS:
                self._exclude_node(child)
            elif child.tag.startswith("draw:"):
                frames.append(child)
            elif child.tag == "text:s":
                yield " " * min(_MAX_SPACE_COUNT, child.get_attribute_integer("text:c") or 1), None
            elif child.tag in _SPECIAL_CHARACTERS:
                yield _SPECIAL_CHARACTERS[child.tag], None
            else:
                yield from self._iterate_runs(child, properties | self._resolve_style(child), frames)
            yield _build_run(child.tail or "", properties)


def _build_run(text: str, properties: _Properties) -> TextRun:
    text = text.replace("\n", " ")
    if properties.get("text:display") == "none":
        return text, HIDDEN
    is_struck = properties.get("style:text-line-through-style", "none") != "none"
    return text.upper() if properties.get(
        "fo:text-transform"
    ) == "uppercase" else text, STRUCK if is_struck else None
