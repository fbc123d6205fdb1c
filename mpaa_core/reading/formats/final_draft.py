"""Reads Final Draft's .fdx."""

from bisect import bisect_right
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from mpaa_core.reading.formats.styled_paragraphs import (
    build_paragraph,
    get_style_role,
    parse_page_number,
    read_styled_paragraphs,
)
from mpaa_core.reading.script_builder import STRUCK, ParsedDocument

_EXCLUDED_TAGS = {
    "ScriptNote": "note",
    "Summary": "synopsis",
    "OmittedScene": "omitted scene",
    "ListItem": "beat",
}


def all_paragraphs(root: Element) -> list[Element]:
    """Return every `Paragraph` under `root` in document order. `source` spans index this list."""
    return list(root.iter("Paragraph"))


def paragraph_text(paragraph: Element) -> str:
    """Concatenate the `Text` runs of `paragraph`. A revision or style change can split a word."""
    return "".join(run.text or "" for run in paragraph.findall("Text"))


def is_struck(run: Element) -> bool:
    return "Strikeout" in run.get("Style", "")


def read_final_draft(root: Element) -> ParsedDocument:
    parsed = ParsedDocument("Final Draft")
    parsed.record_title_page(map(paragraph_text, root.findall("TitlePage/Content/Paragraph")))
    positions = {paragraph: index for index, paragraph in enumerate(all_paragraphs(root))}
    _count_excluded(root, parsed)
    locked = sorted(
        (int(position), number)
        for page in root.findall("LockedPages/LockedPage")
        if (position := page.get("Position", "")[:9]).isdecimal()
        and (number := parse_page_number(page.get("PageNumber")))
    )
    # A custom element declares its role in `PaginateAs`. Only speech roles are reliable: shots and act
    # breaks paginate as scene headings.
    speech_styles = {
        settings.get("Type", ""): role
        for settings in root.findall("ElementSettings")
        for behavior in settings.findall("Behavior")
        if (role := behavior.get("PaginateAs", "")) in ("Character", "Parenthetical", "Dialogue")
    }
    paragraphs, offset, page = [], 0, 1
    for paragraph, dual in iterate_printed_paragraphs(root):
        properties = paragraph.find("SceneProperties")
        saved_page = None if properties is None else parse_page_number(properties.get("Page"))
        if locked:
            # A locked page starts at a count of characters, in which a paragraph's end is one.
            locked_index = max(0, bisect_right(locked, offset, key=lambda start: start[0]) - 1)
            page = saved_page or max(page, locked[locked_index][1])
            offset += len(paragraph_text(paragraph)) + 1
        if paragraph.find("OmittedScene") is None:
            runs = ((run.text or "", STRUCK if is_struck(run) else None) for run in paragraph.findall("Text"))
            style = paragraph.get("Type", "")
            styled = build_paragraph(speech_styles.get(style, style), runs, parsed)
            styled.source = positions[paragraph], positions[paragraph] + 1
            styled.page = page if locked else saved_page
            styled.number, styled.dual = paragraph.get("Number"), dual
            paragraphs.append(styled)
    parsed.own_pages = bool(locked)
    return read_styled_paragraphs(paragraphs, parsed)


def iterate_printed_paragraphs(root: Element) -> Iterator[tuple[Element, bool]]:
    """Yield each printed paragraph, and whether it is the second cue of a dual dialogue."""
    for paragraph in root.findall("Content/Paragraph"):
        cues = 0
        for side in paragraph.findall("DualDialogue/Paragraph"):
            is_cue = get_style_role(side.get("Type", "")) == "character"
            cues += is_cue
            yield side, is_cue and cues > 1
        yield paragraph, False


def _count_excluded(root: Element, parsed: ParsedDocument) -> None:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.tag in _EXCLUDED_TAGS:
            parsed.record_omission(
                _EXCLUDED_TAGS[node.tag], " ".join(map(paragraph_text, node.iter("Paragraph")))
            )
        else:
            stack.extend(node)
