"""The source text of a Final Draft file, with the offsets of its XML nodes."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from mpaa_core.reading.decoding import parse_xml
from mpaa_core.reading.formats.final_draft import all_paragraphs
from mpaa_core.writing.note import AUTHOR, PlacedNote
from mpaa_core.writing.patches import Patch, apply_patches

_TAG = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<[?!][^>]*>|<(/?)(?:"[^"]*"|'[^']*'|[^>"'])*+>""", re.DOTALL
)
_TAG_NAME = re.compile(r"<[^\s/>]+")
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")


class Extent(NamedTuple):
    """The offsets of a node's opening tag (`start` to `content_start`) and closing tag. For a self-closing
    node, both are the same tag."""

    start: int
    content_start: int
    content_end: int
    end: int


class FinalDraftSource:
    def __init__(self, text: str) -> None:
        self.text = text
        self.root = parse_xml(text, "Final Draft file")
        self.paragraphs = all_paragraphs(self.root)
        self.extents = dict(_find_extents(text, self.root))

    def get_opening_tag(self, node: Element) -> str:
        return self.text[slice(*self.extents[node][:2])]

    def get_indent_start(self, node: Element) -> int:
        """The offset of the white space before `node`."""
        offset = self.extents[node].start
        while self.text[offset - 1].isspace():
            offset -= 1
        return offset

    def get_indent(self, node: Element) -> str:
        return self.text[self.get_indent_start(node) : self.extents[node].start]

    def set_attribute(self, node: Element, name: str, value: object) -> Patch:
        return Patch(*self.extents[node][:2], replace_attribute(self.get_opening_tag(node), name, value))

    def insert_after(self, node: Element, xml: str) -> Patch:
        end = self.extents[node].end
        return Patch(end, end, self.get_indent(node) + xml)

    def insert_script_note(self, paragraph: Element, xml: str) -> Patch:
        """Final Draft puts a paragraph's notes after its SceneProperties, and before its text."""
        run = paragraph.findall("Text")[0]
        start = self.extents[run].start
        return Patch(start, start, xml + self.get_indent(run))


def annotate_final_draft(text: str, notes: Iterable[PlacedNote]) -> str:
    source, timestamp = FinalDraftSource(text), f"{datetime.now():%Y%m%dT%H%M%S}"
    patches = []
    for note, (index, _), _ in notes:
        color = "#" + "".join(f"{channel:02X}" * 2 for channel in note.color)
        attributes = {"Author": AUTHOR, "Color": color, "DateModified": timestamp, "DateTime": timestamp}
        xml = format_script_note(note.text, **attributes, Name=note.title, Type=AUTHOR)
        patches.append(source.insert_script_note(source.paragraphs[index], xml))
    return apply_patches(text, patches)


def format_script_note(text: str, **attributes: object) -> str:
    content = f"<Paragraph><Text>{escape(text)}</Text></Paragraph>"
    return f"<ScriptNote{format_attributes(**attributes)}>{content}</ScriptNote>"


def format_attributes(**attributes: object) -> str:
    entities = {'"': "&quot;"}
    return "".join(f' {name}="{escape(str(value), entities)}"' for name, value in attributes.items())


def replace_attribute(opening_tag: str, name: str, value: object) -> str:
    """Set the attribute `name` in `opening_tag`, adding it if it is absent."""
    name_end = next(_TAG_NAME.finditer(opening_tag)).end()
    spans = (match.span() for match in _ATTRIBUTE.finditer(opening_tag, name_end) if match[1] == name)
    patch = Patch(*next(spans, (name_end, name_end)), format_attributes(**{name: value}))
    return apply_patches(opening_tag, [patch])


def _find_extents(text: str, root: Element) -> Iterator[tuple[Element, Extent]]:
    """The parser reports no offsets, but `root.iter()` is in the order of the opening tags."""
    nodes = root.iter()
    stack: list[tuple[Element, re.Match[str]]] = []
    for match in _TAG.finditer(text):
        if match[1] == "":
            stack.append((next(nodes), match))
        if match[1] == "/" or (match[1] == "" and match[0].endswith("/>")):
            node, opening = stack.pop()
            yield node, Extent(*opening.span(), *match.span())
