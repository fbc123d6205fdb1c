"""Reads Markdown, as writing programs and chat assistants export it."""

import re

from mpaa_core.reading.conventions import split_heading
from mpaa_core.reading.formats.documents.html_page import parse_html
from mpaa_core.reading.formats.fountain import has_title_page
from mpaa_core.reading.formats.fountain_emphasis import remove_emphasis
from mpaa_core.reading.formats.styled_paragraphs import read_styled_paragraphs
from mpaa_core.reading.layout.lines import split_lines
from mpaa_core.reading.script_builder import ParsedDocument

_HASH_HEADING = re.compile(r"^#{1,6} [*_]{0,3}(.*)", re.MULTILINE)
_BOLD_LABEL = re.compile(
    r"^(?:[>*-] )?(?:\*\*|__)[A-Z][^*_\n]{0,60}(?::(?:\*\*|__)|(?:\*\*|__):)", re.MULTILINE
)
_TABLE_RULE = re.compile(r"^\|? ?:?-{3,200}:? ?\| ?:?-", re.MULTILINE)
_OTHER_MARKUP = re.compile(r"^(?:```|> \w|<center>|\*\*[A-Z])|~~\w|<!--", re.MULTILINE)
_FOUNTAIN_MARKUP = re.compile(r"\[\[|^/\*|^[.@][A-Z]|^= ", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ -].*\n){1,50}?---\n")
_COMMENT = re.compile(r"<!--((?:[^<-]|<(?!!--)|-(?!->))*+)-->")
_LINE_BREAK_TAG = re.compile(r"(?i)<br ?/?>")
_FORMATTING_TAG = re.compile(r"(?i)</?(?:[biup]|em|strong|center|div|span|font)(?: [\w-]+=[^<>]{0,200})?>")


def is_markdown(text: str, has_markdown_extension: bool) -> bool:
    """Return whether `text` needs the Markdown parser. Plain text and Fountain are also saved as .md."""
    heading_count = sum(bool(split_heading(title)) for title in _HASH_HEADING.findall(text))
    # In Fountain, "# INT. BARN" is an outline entry beside the real heading.
    if heading_count and heading_count > sum(bool(split_heading(line)) for line in split_lines(text)):
        return True
    if len(_BOLD_LABEL.findall(text)) > max(1, text.count("\n") / 20):
        return True
    if not has_markdown_extension or has_title_page(text) or _FOUNTAIN_MARKUP.search(text):
        return False
    return any(pattern.search(text) for pattern in (_TABLE_RULE, _OTHER_MARKUP, _FRONT_MATTER))


def read_markdown(text: str) -> ParsedDocument:
    from markdown_it import MarkdownIt

    parsed = ParsedDocument("Markdown")
    text = "\n".join(split_lines(text))
    if front_matter := _FRONT_MATTER.match(text):
        parsed.record_omission("title page", front_matter[0].replace("---", ""))
        text = text[front_matter.end() :]
    for comment in _COMMENT.findall(text):
        parsed.record_omission("note", comment)
    text = _FORMATTING_TAG.sub("", _COMMENT.sub("", text))
    # These rules lose words: emphasis turns "f**k ... f**k" into "fk", raw HTML hides "<speech>", and a
    # link reference hides "[Nora]: Hello".
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"]).disable(["emphasis", "reference"])
    paragraphs = parse_html(parser.render(text), parsed)
    for paragraph in paragraphs:
        paragraph.text = remove_emphasis(_LINE_BREAK_TAG.sub("\n", paragraph.text))
    return read_styled_paragraphs(paragraphs, parsed)
