"""Writes a content log's entries as notes into the writer's own file, without changing the script."""

from collections.abc import Iterator, Sequence

from mpaa_core.drafts.content_log import ContentLog, LogEntry
from mpaa_core.drafts.diff import iterate_scene_texts
from mpaa_core.drafts.revision import Revision
from mpaa_core.errors import LensError
from mpaa_core.reading import read_bytes
from mpaa_core.script import HEADING, Script
from mpaa_core.writing import PATCHABLE_FORMATS, Export, export_revision, transform_text
from mpaa_core.writing.final_draft_source import annotate_final_draft
from mpaa_core.writing.fountain_patch import annotate_fountain
from mpaa_core.writing.note import Note, PlacedNote
from mpaa_core.writing.text_alignment import LetterAlignment, ScriptLetters

_NEW_FILE = "Notes cannot be written into a {} file, so this is the script as a new Fountain file."
_UNEDITED_PDF = (
    "A PDF cannot take edits, so these are the edited draft’s notes on the pages that you uploaded."
)


def list_note_extensions(script: Script) -> list[str]:
    """The extensions of the files that can carry notes on `script`, the writer's own format first."""
    native = [".pdf"] if script.format == "PDF" else [".fdx"] * (script.format == "Final Draft")
    return [*native, ".fountain"]


def list_notes(log: ContentLog) -> list[Note]:
    """A note for each entry that is above the target, has a proposed fix, or has a comment."""
    return [
        Note(entry.scene_index, entry.spans, entry.label, _format_text(entry), entry.certainty == "possible")
        for entry in log.entries
        if entry.spans and (entry.is_above_target or entry.fix or entry.comment)
    ]


def export_notes(
    revision: Revision,
    upload: bytes | str,
    notes: Sequence[Note],
    extension: str | None = None,
    password: str | None = None,
) -> Export:
    """`notes` refer to `revision.script`, and `upload` is the source of `revision.original`."""
    script = revision.script
    extension = extension or list_note_extensions(script)[0]
    if extension == ".pdf" and isinstance(upload, bytes):
        from mpaa_core.writing.pdf_annotation import annotate_pdf

        content = annotate_pdf(upload, password, script, notes)
        return Export(extension, content, _UNEDITED_PDF if revision.rewritten else "")
    file = export_revision(revision, upload, extension)
    name = f"draft{file.extension}"
    parsed = read_bytes(file.content, name)
    placed = [*_locate_notes(notes, script, parsed)]
    annotate = annotate_final_draft if file.extension == ".fdx" else annotate_fountain
    content = transform_text(file.content, file.extension, lambda text: annotate(text, placed))
    if _get_wording(read_bytes(content, name)) != _get_wording(parsed):
        raise LensError(
            f"Notes would change how this {file.extension} file is read, so none were written."
            " Use the memo or the content log."
        )
    is_native = script.format in PATCHABLE_FORMATS or extension != list_note_extensions(script)[0]
    caveat = "" if is_native else _NEW_FILE.format(script.format)
    return Export(file.extension, content, f"{caveat} {file.caveat}".strip())


def _format_text(entry: LogEntry) -> str:
    sentences = (
        f"{entry.label}.",
        entry.rule,
        entry.mark_label and f"Writer’s mark: {entry.mark_label}.",
        entry.fix and f"Proposed fix: {entry.fix[0].lower()}{entry.fix[1:]}.",
        entry.comment and f"Writer’s comment: {entry.comment}",
    )
    return " ".join(filter(None, sentences))


def _locate_notes(notes: Sequence[Note], script: Script, parsed: Script) -> Iterator[PlacedNote]:
    """`parsed` is the parse of the exported `script`, whose paragraphs may be split differently."""
    letters, parsed_letters = ScriptLetters(script), ScriptLetters(parsed)
    alignment = LetterAlignment(letters.text, parsed_letters.text)
    for note in notes:
        offsets = letters.get_range(note.scene_index, note.spans[0])
        offset = next(iter(alignment.map_range(offsets)), None) or alignment.find_nearest(offsets.start) or 0
        scene_index, index = parsed_letters.get_element(offset)
        scene = parsed.scenes[scene_index]
        source = scene.source if index == HEADING else scene.elements[index].source
        if source is None:
            raise LensError(f"Scene {scene.number} has no position in this file, so no notes were written.")
        yield PlacedNote(note, source, "heading" if index == HEADING else scene.elements[index].kind)


def _get_wording(script: Script) -> list[object]:
    return [([*iterate_scene_texts(scene)], [e.kind for e in scene.elements]) for scene in script.scenes]
