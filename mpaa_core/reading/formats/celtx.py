"""Reads Celtx, a zip that holds each script as HTML with a class on every paragraph."""

from dataclasses import replace
from html.parser import HTMLParser

from mpaa_core.reading.formats.styled_paragraphs import TextRun, build_paragraph, read_styled_paragraphs
from mpaa_core.reading.limits import MAX_MARKUP, check_length
from mpaa_core.reading.script_builder import STRUCK, ParsedDocument


def read_celtx(scripts: list[str]) -> ParsedDocument:
    parsed = ParsedDocument("Celtx")
    if len(scripts) > 1:
        parsed.warnings.append(f"This Celtx project holds {len(scripts)} scripts. Only the longest was read.")
    html = max(scripts, key=len)
    check_length(html.count("<"), MAX_MARKUP // 2)
    parser = _ParagraphParser(parsed)
    parser.feed(html)
    parser.close()
    paragraphs = [
        replace(
            build_paragraph(attributes.get("class") or "action", runs, parsed),
            number=attributes.get("scenestr"),
        )
        for attributes, runs in parser.paragraphs
    ]
    return read_styled_paragraphs(paragraphs, parsed)


class _ParagraphParser(HTMLParser):
    def __init__(self, parsed: ParsedDocument) -> None:
        super().__init__()
        self.manuscript = parsed
        self.paragraphs: list[tuple[dict[str, str | None], list[TextRun]]] = []
        self.struck: list[bool] = []  # for the open paragraph, and for each tag that is open inside it

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        strikes = tag in ("s", "strike", "del") or "line-through" in (attributes.get("style") or "")
        if tag == "p":
            self.paragraphs.append((attributes, []))
            self.struck = [strikes]
        elif tag == "br":
            self._append_text("\n")
        elif self.struck and tag != "img":
            self.struck.append(strikes or self.struck[-1])
        if attributes.get("class") == "note":
            self.manuscript.record_omission("note", attributes.get("text") or "")

    def handle_endtag(self, tag: str) -> None:
        if tag == "p":
            self.struck = []
        elif len(self.struck) > 1 and tag not in ("br", "img"):
            self.struck.pop()

    def handle_data(self, data: str) -> None:
        self._append_text(data.replace("\r", " ").replace("\n", " "))

    def _append_text(self, text: str) -> None:
        if self.struck:
            self.paragraphs[-1][1].append((text, STRUCK if self.struck[-1] else None))
