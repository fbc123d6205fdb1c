"""Reads an HTML page: a script site's preformatted text, or paragraphs with classes and margins."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading.conventions import split_heading
from mpaa_core.reading.decoding import create_damaged_error
from mpaa_core.reading.formats.styled_paragraphs import (
    CENTER_INDENT,
    RIGHT_INDENT,
    TWIPS_PER_CHARACTER,
    Cell,
    StyledParagraph,
    TextRun,
    build_paragraph,
    get_style_role,
    parse_length,
    read_styled_paragraphs,
)
from mpaa_core.reading.limits import MAX_MARKUP, check_length
from mpaa_core.reading.script_builder import HIDDEN, STRUCK, ParsedDocument

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_SKIPPED_TAG = re.compile(r"head|script|style|template|noscript|nav|footer|button|select|svg|iframe|-.*")
_BLOCK_TAG = re.compile(
    r"p|div|h[1-6]|pre|blockquote|center|li|[uod]l|d[td]|table|t[rdh]|caption|hr|body|main|article|section"
    r"|header|aside|form|figure|figcaption|address|details|summary"
)
_CSS_RULE = re.compile(r"(?:^|(?<=[{};]))([^{};]{1,500})\{([^{}]{0,2000})\}")
_CSS_COMMENT = re.compile(r"/\*[^*]{0,2000}\*/")
_CSS_DECLARATION = re.compile(r"([\w-]{1,30})\s*:\s*([^;!]{1,200})")
_ALIGNMENT_INDENTS = {"center": CENTER_INDENT, "right": RIGHT_INDENT}
_COLLAPSIBLE_SPACE = re.compile(r"[ \t\r\n\f]+")
_CONTAINER_TAG = re.compile(r"(?i)<(/?)(?:div|blockquote|center|[uod]l|main|article|section|aside|header)\b")
_MAX_DEPTH = 2_000
_BLOCKQUOTE_INDENT = 10  # characters


@dataclass(frozen=True, slots=True)
class _Context:
    """The formatting that a node inherits. `indent` is in twips."""

    style: str = ""
    indent: int = 0
    alignment: str = ""
    exclusion: str | None = None
    is_preformatted: bool = False
    is_uppercase: bool = False
    cell: Cell | None = None


def read_html(text: str) -> ParsedDocument:
    parsed = ParsedDocument("HTML")
    read_styled_paragraphs(parse_html(text, parsed), parsed)
    if not any(each.kind == "character" or split_heading(each.text) for each in parsed.paragraphs):
        raise UnreadableScript(
            "There is no script on this web page: no scene headings or speakers. Save the page again once "
            "the script is shown, or copy the script and paste it."
        )
    return parsed


def parse_html(text: str, parsed: ParsedDocument) -> list[StyledParagraph]:
    from selectolax.lexbor import LexborHTMLParser

    check_length(text.count("<"), MAX_MARKUP // 2)
    # The HTML5 parsing algorithm takes quadratic time in the nesting depth.
    if max(accumulate(-1 if slash else 1 for slash in _CONTAINER_TAG.findall(text)), default=0) > _MAX_DEPTH:
        raise create_damaged_error("web page")
    tree = LexborHTMLParser(text)
    walker = _Walker(parsed, _parse_stylesheet("".join(node.text() for node in tree.css("style"))))
    if tree.body:
        walker.visit_node(tree.body, _Context())
    preformatted_length = sum(len(paragraph.text) for paragraph in walker.preformatted)
    # A script site wraps the script, in `pre`, in its menus and comments.
    if preformatted_length > sum(len(paragraph.text) for paragraph in walker.paragraphs) / 2:
        preformatted_ids = set(map(id, walker.preformatted))
        for paragraph in walker.paragraphs:
            if id(paragraph) not in preformatted_ids:
                parsed.record_omission("web page paragraph", paragraph.text)
        return walker.preformatted
    return walker.paragraphs


def _parse_stylesheet(css: str) -> dict[str, dict[str, str]]:
    """Return the declarations of each selector, with whitespace removed from its ends."""
    rules: dict[str, dict[str, str]] = defaultdict(dict)
    for selectors, declarations in _CSS_RULE.findall(_CSS_COMMENT.sub("", css)):
        for selector in selectors.split(","):
            rules[selector.strip()] |= _parse_declarations(declarations)
    return dict(rules)


def _parse_declarations(css: str) -> dict[str, str]:
    declarations = {name: value.strip() for name, value in _CSS_DECLARATION.findall(css.lower())}
    for shorthand in ("margin", "padding"):
        if sides := declarations.get(shorthand, "").split():
            declarations.setdefault(f"{shorthand}-left", sides[3 if len(sides) > 3 else len(sides) > 1])
    return declarations


class _Walker:
    """Collects the paragraphs of a DOM tree in document order."""

    def __init__(self, parsed: ParsedDocument, stylesheet: dict[str, dict[str, str]]) -> None:
        self.manuscript = parsed
        self.stylesheet = stylesheet
        self.paragraphs: list[StyledParagraph] = []
        self.preformatted: list[StyledParagraph] = []
        self.runs: list[TextRun] = []

    def visit_node(self, node: "LexborNode", parent: _Context) -> None:
        tag = node.tag or ""
        if tag == "-text":
            text = node.text_content or ""
            if not parent.is_preformatted:
                text = _COLLAPSIBLE_SPACE.sub(" ", text)
                text = text.lstrip(" ") if not self.runs or self.runs[-1][0][-1] in " \n" else text
            if text:
                self.runs.append((text.upper() if parent.is_uppercase else text, parent.exclusion))
        elif tag == "br":
            self.runs.append(("\n", None))
        elif not _SKIPPED_TAG.fullmatch(tag):
            is_block = bool(_BLOCK_TAG.fullmatch(tag))
            context = self._get_context(node, parent, is_block)
            if is_block:
                self._end_paragraph(parent)
            paragraph_count = len(self.paragraphs)
            self._visit_children(node, context)
            if is_block:
                self._end_paragraph(context)
            if tag in ("td", "th") and len(self.paragraphs) == paragraph_count:
                self.paragraphs.append(StyledParagraph("", "", cell=context.cell))

    def _visit_children(self, node: "LexborNode", context: _Context) -> None:
        is_row = node.tag == "tr" and sum(child.tag in ("td", "th") for child in node.iter()) > 1
        table = node.parent.parent if is_row and node.parent else None
        row_index, column_index = len(self.paragraphs), 0
        for child in node.iter(include_text=True):
            if table and child.tag in ("td", "th"):
                self.visit_node(child, replace(context, cell=Cell(table.mem_id, row_index, column_index)))
                column_index += 1
            else:
                self.visit_node(child, context)

    def _get_context(self, node: "LexborNode", parent: _Context, is_block: bool) -> _Context:
        tag, attributes = node.tag or "", node.attributes
        classes = (attributes.get("class") or "").split()
        css = dict(self.stylesheet.get(tag, {}))
        for name in classes:
            css |= self.stylesheet.get(f".{name}", {}) | self.stylesheet.get(f"{tag}.{name}", {})
        css |= _parse_declarations(attributes.get("style") or "")
        exclusion = parent.exclusion
        if "hidden" in attributes or css.get("display") == "none":
            exclusion = HIDDEN
        elif tag in ("s", "strike", "del") or "line-through" in css.get("text-decoration", ""):
            exclusion = STRUCK
        context = replace(
            parent,
            exclusion=exclusion,
            is_preformatted=parent.is_preformatted
            or tag == "pre"
            or css.get("white-space", "").startswith("pre"),
            is_uppercase=parent.is_uppercase or css.get("text-transform") == "uppercase",
        )
        if not is_block:
            return context
        margins = (css.get(name, "") for name in ("margin-left", "padding-left", "text-indent"))
        indent = sum(map(parse_length, margins)) if tag != "body" else 0
        return replace(
            context,
            # Exporters wrap a speech in a classed `div`, and leave its `p` without a class.
            style=next(
                (name for name in classes if get_style_role(name)), parent.style if tag == "p" else ""
            ),
            indent=parent.indent
            + (indent or (tag == "blockquote") * _BLOCKQUOTE_INDENT * TWIPS_PER_CHARACTER),
            alignment=css.get("text-align")
            or attributes.get("align")
            or (tag == "center" and tag)
            or parent.alignment,
            # Preformatted text in a table is a site's page layout, not a column of the script.
            cell=None if tag == "pre" else parent.cell,
        )

    def _end_paragraph(self, context: _Context) -> None:
        if not self.runs:
            return
        paragraph = build_paragraph(context.style, self.runs, self.manuscript)
        paragraph.text = paragraph.text.replace("\xa0", " ").removesuffix("\n")
        paragraph.indent = _ALIGNMENT_INDENTS.get(
            context.alignment, round(context.indent / TWIPS_PER_CHARACTER)
        )
        paragraph.cell = context.cell
        self.paragraphs.append(paragraph)
        if context.is_preformatted:
            self.preformatted.append(paragraph)
        self.runs = []
