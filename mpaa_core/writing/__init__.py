"""Serializes an edited draft: as a patch to the writer's own file if possible, else as a new file."""

from codecs import BOM_UTF16_BE
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from mpaa_core.drafts.diff import fold_text
from mpaa_core.drafts.revision import Revision
from mpaa_core.errors import UnreadableScript
from mpaa_core.reading import read_bytes
from mpaa_core.reading.decoding import decode
from mpaa_core.script import Script
from mpaa_core.writing.final_draft_patch import patch_final_draft
from mpaa_core.writing.fountain import normalize_text, write_fountain, write_transcript
from mpaa_core.writing.fountain_patch import patch_fountain

# The extension and patch function of each format that can be patched, by `Script.format`.
PATCHABLE_FORMATS = {"Final Draft": (".fdx", patch_final_draft), "Fountain": (".fountain", patch_fountain)}

_PATCH_FAILED = (
    "These edits could not be laid into your own file exactly, so this is a fresh one, without your title"
    " page and notes. The list of changes shows what to do by hand."
)
_PARSE_DIFFERS = "Every word is in this file, but not all will be read as here. Its rating may differ."


@dataclass(frozen=True)
class Export:
    """`caveat` is a sentence for the writer on any way in which `content` differs from the draft."""

    extension: str
    content: bytes
    caveat: str = ""


def list_export_extensions(script: Script) -> list[str]:
    """The extensions that `script` can be exported with, the preferred one first. Fountain cannot represent
    `dialogue_only`, so plain text is preferred for such a script."""
    native = (
        [PATCHABLE_FORMATS[script.format][0]]
        if script.format in PATCHABLE_FORMATS
        else [".txt"] * script.dialogue_only
    )
    return [*dict.fromkeys([*native, ".fountain"])]


def export_revision(revision: Revision, upload: bytes | str, extension: str | None = None) -> Export:
    """`upload` is the source of `revision.original`. The result is verified by parsing it."""
    extension = extension or list_export_extensions(revision.original)[0]
    native_extension, patch_text = PATCHABLE_FORMATS.get(revision.original.format, (None, None))
    if not patch_text or extension != native_extension:
        return _export_new_file(revision, extension)
    content = transform_text(upload, extension, lambda text: patch_text(text, revision))
    if _parses_as(content, extension, revision.script):
        return Export(extension, content)
    fallback = _export_new_file(revision, ".fountain")
    return Export(fallback.extension, fallback.content, f"{_PATCH_FAILED} {fallback.caveat}".strip())


def transform_text(source: bytes | str, extension: str, transform: Callable[[str], str]) -> bytes:
    """Apply `transform` to the text of `source`. The encoding is retained if it can represent the result."""
    decoded = decode(source.encode() if isinstance(source, str) else source)
    text, encoding = transform(decoded.text), decoded.encoding
    if source[:2] == BOM_UTF16_BE:  # the "utf-16" codec would write the native byte order
        text, encoding = "\ufeff" + text, "utf-16-be"
    try:
        return text.encode(encoding, "xmlcharrefreplace" if extension == ".fdx" else "strict")
    except UnicodeEncodeError:
        return text.encode()


def _export_new_file(revision: Revision, extension: str) -> Export:
    text = write_transcript(revision.script) if extension == ".txt" else write_fountain(revision)
    content = text.encode()
    return Export(
        extension, content, "" if _parses_as(content, extension, revision.script) else _PARSE_DIFFERS
    )


def _parses_as(content: bytes, extension: str, script: Script) -> bool:
    try:
        return _get_rated_content(read_bytes(content, f"draft{extension}")) == _get_rated_content(script)
    except UnreadableScript:
        return False


def _get_rated_content(script: Script) -> tuple[bool, list[tuple[bool, str]]]:
    """The inputs of the rating: the headings and words in order, and whether each run of them is spoken."""
    texts = [
        text
        for scene in script.scenes
        for text in (
            *([(False, f"\n{normalize_text('heading', scene.heading)}\n")] if scene.heading else []),
            *((e.kind == "dialogue", normalize_text(e.kind, e.text)) for e in scene.elements),
        )
    ]
    runs = groupby(texts, key=lambda text: text[0])
    return script.dialogue_only, [
        (spoken, fold_text(" ".join(text for _, text in run))) for spoken, run in runs
    ]
