"""Reads a Word (.docx) file, Transitional or Strict, with all tracked changes accepted."""

import posixpath
from collections.abc import Iterator
from email import message_from_bytes, policy
from xml.etree.ElementTree import Element

from mpaa_core.reading.decoding import Archive, decode, parse_xml
from mpaa_core.reading.formats.documents.html_page import parse_html
from mpaa_core.reading.formats.documents.rtf import parse_rtf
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
from mpaa_core.reading.limits import MAX_LINES, check_length
from mpaa_core.reading.script_builder import DELETED, HIDDEN, STRUCK, ParsedDocument

_SPECIAL_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FALSE_VALUES = ("0", "false", "off")
_ALIGNMENT_INDENTS = {"center": CENTER_INDENT, "right": RIGHT_INDENT, "end": RIGHT_INDENT}
_EXCLUSIONS = {"rPr.vanish": HIDDEN, "rPr.strike": STRUCK, "rPr.dstrike": STRUCK}
# Word stores a text box twice. The `Fallback` copy is for old versions.
_SKIPPED_TAGS = ("Fallback", "del", "moveFrom", "pPr", "rPr")
_MAX_STYLE_DEPTH = 10
_MAIN_PART = "word/document.xml"
# Paragraph properties by tag and attribute, such as "ind.left", and run properties, such as "rPr.strike".
_Properties = dict[str, str]


def read_word(archive: Archive, part_name: str) -> ParsedDocument:
    parsed = ParsedDocument("Word")
    return read_styled_paragraphs(_parse_document(archive, part_name, parsed), parsed)


def _parse_document(archive: Archive, part_name: str, parsed: ParsedDocument) -> list[StyledParagraph]:
    for comment in _parse_part(archive, "word/comments.xml"):
        parsed.record_omission("note", " ".join(run.text or "" for run in comment.iter("t")))
    styles = _resolve_styles(_parse_part(archive, "word/styles.xml"))
    relationships = _parse_part(archive, f"word/_rels/{posixpath.basename(part_name)}.rels")
    targets = {relationship.get("Id"): relationship.get("Target", "") for relationship in relationships}
    paragraphs: list[StyledParagraph] = []
    runs: list[TextRun] = []
    space_below = 0
    for node, cell in _iterate_blocks(_parse_part(archive, part_name), None):
        check_length(len(paragraphs), MAX_LINES)
        if node.tag == "altChunk":
            paragraphs += _parse_chunk(archive, targets.get(node.get("id"), ""), parsed)
            continue
        direct_properties = _parse_properties(node)
        properties = styles.get(direct_properties.get("pStyle.val", ""), {}) | direct_properties
        runs.extend(_iterate_runs(node, properties, styles))
        # Deleting a paragraph mark joins the paragraph to the next.
        is_mark_deleted = node.find("pPr/rPr/del") is not None
        if is_mark_deleted and node.find("r/t") is not None:
            continue
        paragraph = build_paragraph(properties.get("name", ""), runs, parsed)
        paragraph.text = "\f" * ("pageBreakBefore" in properties) + paragraph.text
        if paragraph.text or not is_mark_deleted:
            paragraph.indent, paragraph.cell = _get_indent(properties), cell
            space_above = max(space_below, parse_length(properties.get("spacing.before", "")))
            paragraph.space_above = count_blank_lines(space_above)
            paragraphs.append(paragraph)
        runs, space_below = [], parse_length(properties.get("spacing.after", ""))
    return [*paragraphs, build_paragraph("", runs, parsed)]


def _parse_chunk(archive: Archive, target: str, parsed: ParsedDocument) -> list[StyledParagraph]:
    """Parse an `altChunk`: an embedded file that Word converts when it opens the document."""
    name = posixpath.normpath(posixpath.join("/word", target)).lstrip("/")
    extension = posixpath.splitext(name)[1].lower()
    data = archive.read_bytes(name) if name in archive.names else b""
    if data.startswith(b"PK\x03\x04"):
        return _parse_document(archive.open_nested(data), _MAIN_PART, parsed)
    if data.startswith(b"{\\rtf"):
        return parse_rtf(data, parsed)
    if data and extension in (".mht", ".mhtml"):
        body = message_from_bytes(data, policy=policy.default).get_body(("html",))
        payload = body.get_payload(decode=True) if body else b""
        data, extension = payload if isinstance(payload, bytes) else b"", ".html"
    if data and extension in (".html", ".htm", ".xhtml"):
        return parse_html(decode(data).text, parsed)
    if data and extension == ".txt":
        return [StyledParagraph("", line) for line in decode(data).text.splitlines()]
    parsed.warnings.append(
        "Part of this Word file is embedded in a format that could not be read, so the real rating may be "
        "higher. Open the file in Word and save it again."
    )
    return []


def _parse_part(archive: Archive, name: str) -> Element:
    """Parse an XML part and remove its namespaces, which differ between Strict and Transitional files."""
    if name not in archive.names:
        return Element("absent")
    root = parse_xml(archive.read_text(name), "Word file")
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        if node.keys():
            node.attrib = {key.rpartition("}")[2]: value for key, value in node.items()}
    return root


def _parse_properties(node: Element) -> _Properties:
    properties = {}
    for setting in node.findall("pPr/*"):
        if setting.get("val") not in _FALSE_VALUES:
            properties[setting.tag] = ""
        properties.update({f"{setting.tag}.{key}": value for key, value in setting.items()})
    properties.update({f"rPr.{setting.tag}": setting.get("val", "1") for setting in node.findall("rPr/*")})
    return properties


def _resolve_styles(root: Element) -> dict[str, _Properties]:
    """Return each style's properties by id, including those that it inherits through `basedOn`."""
    nodes = {style.get("styleId", ""): style for style in root.findall("style")}
    styles = {}
    for style_id in nodes:
        properties: _Properties = {}
        names: list[str] = []
        ancestor_id: str | None = style_id
        while ancestor_id in nodes and len(names) < _MAX_STYLE_DEPTH:
            node = nodes[ancestor_id]
            properties = _parse_properties(node) | properties
            names.append(_get_value(node, "name") or ancestor_id)
            ancestor_id = _get_value(node, "basedOn")
        styles[style_id] = properties | {"name": resolve_style_name(names)}
    return styles


def _get_value(node: Element, tag: str) -> str | None:
    child = node.find(tag)
    return None if child is None else child.get("val")


def _get_indent(properties: _Properties) -> int:
    left, start, first_line, hanging = (
        parse_length(properties.get(f"ind.{name}", "")) for name in ("left", "start", "firstLine", "hanging")
    )
    indent = round(((left or start) + first_line - hanging) / TWIPS_PER_CHARACTER)
    return _ALIGNMENT_INDENTS.get(properties.get("jc.val", ""), indent)


def _iterate_blocks(node: Element, cell: Cell | None) -> Iterator[tuple[Element, Cell | None]]:
    """Yield every paragraph and `altChunk` with its table cell, including those in text boxes."""
    row_index = 0
    for child in node:
        if child.tag in ("p", "altChunk"):
            yield child, cell
        if child.tag == "tr" and len(child.findall("tc")) > 1 and child.find("trPr/del") is None:
            for column_index, column in enumerate(each for each in child if each.tag in ("tc", "sdt")):
                yield from _iterate_blocks(column, Cell(id(node), row_index, column_index))
            row_index += 1
        elif child.tag not in _SKIPPED_TAGS:
            yield from _iterate_blocks(child, cell)


def _iterate_runs(
    node: Element, properties: _Properties, styles: dict[str, _Properties]
) -> Iterator[TextRun]:
    """A run's own properties override its character style, which overrides the paragraph's `properties`."""
    for child in node:
        if child.tag == "r":
            direct_properties = _parse_properties(child)
            effective = (
                properties | styles.get(direct_properties.get("rPr.rStyle", ""), {}) | direct_properties
            )
            exclusion = next((label for key, label in _EXCLUSIONS.items() if _is_set(effective, key)), None)
            text = "".join(map(_get_text, child))
            yield text.upper() if _is_set(effective, "rPr.caps") else text, exclusion
        elif child.tag == "del":
            yield "".join(run.text or "" for run in child.iter("delText")), DELETED
        elif child.tag not in ("pPr", "moveFrom", "txbxContent", "Fallback"):
            yield from _iterate_runs(child, properties, styles)


def _get_text(node: Element) -> str:
    if node.tag == "t":
        return node.text or ""
    return "\f" if node.get("type") == "page" else _SPECIAL_CHARACTERS.get(node.tag, "")


def _is_set(properties: _Properties, key: str) -> bool:
    return properties.get(key, "0") not in _FALSE_VALUES
