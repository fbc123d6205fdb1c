"""Reads Open Screenplay Format, which is also what a Fade In file holds."""

from xml.etree.ElementTree import Element

from mpaa_core.reading.formats.styled_paragraphs import (
    TextRun,
    build_paragraph,
    get_style_role,
    parse_page_number,
    read_styled_paragraphs,
)
from mpaa_core.reading.script_builder import STRUCK, ParsedDocument

_TRUE_VALUES = ("true", "1")


def read_open_screenplay(root: Element, format_name: str) -> ParsedDocument:
    parsed = ParsedDocument(format_name)
    parsed.record_title_page(map(_get_text, root.findall("titlepage/para")))
    settings = _get_attributes(root.find("settings"))
    parsed.own_pages = settings.get("pageslocked") in _TRUE_VALUES
    bases = {
        style.get("name", ""): _get_base_style(_get_attributes(style))
        for style in root.findall("styles/style")
    }
    paragraphs, page, second_side = [], 1, False
    for paragraph in root.findall("paragraphs/para"):
        attributes, style_attributes = _get_attributes(paragraph), _get_attributes(paragraph.find("style"))
        for annotation in ("note", "synopsis"):
            parsed.record_omission(annotation, attributes.get(annotation, ""))
        style = _get_base_style(style_attributes) or style_attributes.get("name", "")
        if not get_style_role(style) and get_style_role(bases.get(style, "")) not in (None, "action"):
            style = bases[style]
        page = parse_page_number(attributes.get("pagenumber")) or page
        styled = build_paragraph(style, map(_parse_run, paragraph.findall("text")), parsed)
        styled.page = page if parsed.own_pages else None
        styled.number = attributes.get("scenenumber") or attributes.get("number")
        # The file marks the first of two speakers who overlap, and a Script the second.
        if get_style_role(style) == "character":
            styled.dual, second_side = second_side, style_attributes.get("dualdialogue") in _TRUE_VALUES
        paragraphs.append(styled)
    return read_styled_paragraphs(paragraphs, parsed)


def _get_text(paragraph: Element) -> str:
    return "".join(run.text or "" for run in paragraph.findall("text"))


def _parse_run(run: Element) -> TextRun:
    return run.text or "", STRUCK if _get_attributes(run).get("strikethrough") in _TRUE_VALUES else None


def _get_attributes(node: Element | None) -> dict[str, str]:
    """Return attributes with normalized names: versions use pageNumber, page_number or pagenumber."""
    return {} if node is None else {name.lower().replace("_", ""): value for name, value in node.items()}


def _get_base_style(style: dict[str, str]) -> str:
    return style.get("basestylename") or style.get("basestyle", "")
