"""Detects a file's format, from its contents first and its extension second, and calls that reader."""

import re
from pathlib import PurePosixPath

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading.decoding import Archive, create_damaged_error, decode, parse_xml
from mpaa_core.reading.formats.celtx import read_celtx
from mpaa_core.reading.formats.documents.docx import read_word
from mpaa_core.reading.formats.documents.html_page import read_html
from mpaa_core.reading.formats.documents.markdown import is_markdown, read_markdown
from mpaa_core.reading.formats.documents.rtf import read_rtf
from mpaa_core.reading.formats.fade_in import read_open_screenplay
from mpaa_core.reading.formats.final_draft import read_final_draft
from mpaa_core.reading.formats.plain_text import read_fountain_text, read_plain
from mpaa_core.reading.formats.subtitles import TIMING, read_subtitles
from mpaa_core.reading.formats.trelby import read_trelby
from mpaa_core.reading.scans import ProgressCallback
from mpaa_core.reading.script_builder import ParsedDocument

_FOUNTAIN = (".fountain", ".spmd", ".highland")
# These are never plain text, so one whose contents are not recognised is damaged.
_STRUCTURED = {
    ".pdf": "PDF",
    ".fdx": "Final Draft file",
    ".docx": "Word file",
    ".rtf": "RTF file",
    ".odt": "OpenDocument file",
    ".fadein": "Fade In file",
    ".osf": "Open Screenplay Format file",
    ".celtx": "Celtx file",
    ".trelby": "Trelby file",
}
_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm")
EXTENSIONS = (*_STRUCTURED, *_FOUNTAIN, *_MARKDOWN, *_HTML, ".xml", ".txt", ".srt", ".vtt")

OLD_FORMATS = {
    ".doc": "This is an old Word file (.doc). Open it in Word and save it as .docx or PDF.",
    ".fdr": "This is an old Final Draft file (.fdr). Open it in Final Draft and save it as .fdx or PDF.",
}
_OFFICE_BINARY = b"\xd0\xcf\x11\xe0"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_XML = re.compile(r"\s*<(?:\?xml|!--|FinalDraft|document\b|!DOCTYPE)")
_HTML_TAG = re.compile(r"(?i)<(?:!doctype )?html\b")
_TRELBY = re.compile(r"\s*#Version \d+ *[\r\n]{1,2}(?:#[A-Z]|[>+&|.][\\._:(/=@%])")  # not a Fountain section
_PREFIX_LENGTH = 4_000  # characters used for detection


def read_format(
    data: bytes, name: str, password: str | None, on_progress: ProgressCallback | None
) -> ParsedDocument:
    extension = PurePosixPath(name.strip()).suffix.lower()
    if data.startswith(b"%PDF-") or (extension == ".pdf" and b"%PDF-" in data[:1024]):
        from mpaa_core.reading.scans.scanned_pdf import read_pdf_with_ocr

        return read_pdf_with_ocr(data, password, on_progress)
    if data.startswith(b"PK\x03\x04"):
        return _read_archive(Archive(data), extension)
    if rtf := re.match(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)", data):
        return read_rtf(data[rtf.end() :])
    if data.startswith(_OFFICE_BINARY) and extension == ".docx":
        raise UnreadableScript(
            "This Word file has a password, or is an old .doc. Save it as a .docx with no password."
        )
    if extension in OLD_FORMATS or data.startswith(_OFFICE_BINARY):
        raise UnreadableScript(OLD_FORMATS.get(extension, OLD_FORMATS[".doc"]))
    if extension not in (*EXTENSIONS, ".text") and extension[1:].isalpha():
        raise _make_unsupported_error()
    if extension in (".pdf", ".docx", ".rtf", ".odt", ".fadein", ".celtx"):
        raise create_damaged_error(_STRUCTURED[extension])
    return read_decoded(decode(data).text, extension)


def read_decoded(text: str, extension: str) -> ParsedDocument:
    text = text.lstrip("\ufeff")
    prefix = text[:_PREFIX_LENGTH]
    if len(_CONTROL.findall(prefix)) > max(2, len(prefix) / 20):
        raise create_damaged_error("text file")
    if extension in _HTML or (_HTML_TAG.search(prefix) and prefix.lstrip().startswith("<")):
        return read_html(text)
    if _XML.match(prefix) and extension not in _MARKDOWN:
        return _read_xml(text, prefix)
    if _TRELBY.match(prefix):
        return read_trelby(text)
    if extension in _STRUCTURED:
        raise create_damaged_error(_STRUCTURED[extension])
    has_timing = any(TIMING.match(row.strip()) for row in prefix.splitlines()[:20])
    if (
        has_timing
        or prefix.lstrip().startswith("WEBVTT")
        or (extension in (".srt", ".vtt") and "-->" in text)
    ):
        return read_subtitles(text)
    if extension in _FOUNTAIN:
        return read_fountain_text(text, "Fountain")
    return read_markdown(text) if is_markdown(text, extension in _MARKDOWN) else read_plain(text)


def _read_xml(text: str, prefix: str) -> ParsedDocument:
    if "<FinalDraft" in prefix:
        return read_final_draft(parse_xml(text, _STRUCTURED[".fdx"]))
    if "<document" in prefix:
        return read_open_screenplay(parse_xml(text, _STRUCTURED[".osf"]), "Open Screenplay Format")
    raise _make_unsupported_error()


def _read_archive(archive: Archive, extension: str) -> ParsedDocument:
    def find_members(pattern: str) -> list[str]:
        return [name for name in archive.names if re.fullmatch(pattern, name)]

    if documents := find_members(r"word/document\d?\.xml"):
        return read_word(archive, documents[0])
    if (
        find_members(r"content\.xml")
        and find_members("mimetype")
        and b"opendocument.text" in archive.read_bytes("mimetype")
    ):
        from mpaa_core.reading.formats.documents.odt import read_odt

        return read_odt(archive)
    if find_members(r"document\.xml"):
        return read_open_screenplay(
            parse_xml(archive.read_text("document.xml"), _STRUCTURED[".fadein"]), "Fade In"
        )
    if texts := find_members(r"(?:[^/]*/)?text\.(?:fountain|md|markdown|txt)"):
        return read_fountain_text(archive.read_text(texts[0]), "Highland")
    if scripts := find_members(r"script[^/]*\.html"):
        return read_celtx([archive.read_text(name) for name in scripts])
    raise (
        create_damaged_error(_STRUCTURED[extension])
        if extension in _STRUCTURED
        else _make_unsupported_error()
    )


def _make_unsupported_error() -> UnreadableScript:
    return UnreadableScript(
        "This kind of file is not supported. Export the script as PDF, Final Draft (.fdx), Fountain, "
        "Word (.docx), OpenDocument (.odt), RTF, Markdown, HTML or plain text."
    )
