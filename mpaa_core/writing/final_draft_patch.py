"""Applies edits to the writer's own Final Draft file, as a new revision set. Other bytes are unchanged."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import accumulate, groupby
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from mpaa_core.drafts.revision import Line, Lines, Revision, get_line_source, list_scene_lines
from mpaa_core.reading.formats.final_draft import is_struck, iterate_printed_paragraphs, paragraph_text
from mpaa_core.reading.formats.styled_paragraphs import get_style_role
from mpaa_core.script import Scene
from mpaa_core.writing.final_draft_source import (
    FinalDraftSource,
    format_attributes,
    format_script_note,
    replace_attribute,
)
from mpaa_core.writing.note import AUTHOR
from mpaa_core.writing.patches import OFF_SCREEN_PREFIX, Patch, apply_patches, create_source_patches

# Locked pages, deletion marks and the notes of recent versions are anchored to character offsets.
_ANCHORED_PATHS = ("LockedPages/LockedPage", "ScriptNotes/*", "DeletedText/DeletedTextLocation")
_ANCHOR = re.compile(r'(?:(?<= Position=")|(?<= Offset="))\d{1,9}(?=")|(?<= Range=")\d{1,9},\d{1,9}(?=")')


def patch_final_draft(text: str, revision: Revision) -> str:
    editor = _FinalDraftEditor(FinalDraftSource(text))
    patches = [
        patch
        for index, lines in revision.rewritten.items()
        for patch in editor.edit_scene(revision.original.scenes[index], lines)
    ]
    if not patches:
        return text
    patches += editor.unwrap_dual_dialogue()
    return apply_patches(text, [*patches, *editor.shift_anchors(), *editor.add_revision_set()])


class _FinalDraftEditor:
    """Call `edit_scene` for every scene first, since the other methods depend on the recorded edits."""

    def __init__(self, source: FinalDraftSource) -> None:
        self._source = source
        self._dual_parents = {
            side: parent
            for parent in source.root.findall("Content/Paragraph")
            for side in parent.findall("DualDialogue/Paragraph")
        }
        used_ids = (node.get("ID" if node.tag == "Revision" else "RevisionID") for node in source.root.iter())
        self._revision_id = 1 + max(
            (int(i) for i in used_ids if i and i.isdecimal() and len(i) < 9), default=0
        )
        self._struck: set[Element] = set()
        self._length_changes: Counter[Element] = Counter()  # in characters; a paragraph's end is one
        self._deletions: set[tuple[Element, int]] = set()  # a paragraph, and an offset into its new text

    def edit_scene(self, scene: Scene, lines: Lines) -> Iterator[Patch]:
        originals = {line.origin: line for line in list_scene_lines(scene)}
        paragraph = self._source.paragraphs[0]
        for line in lines:
            if line.origin is None:
                if line.state != "struck":
                    yield self._add_paragraph(self._dual_parents.get(paragraph, paragraph), line)
                continue
            span, original = get_line_source(scene, line), originals[line.origin]
            paragraph = self._source.paragraphs[span[0]] if span else paragraph
            if line.state == "struck":
                yield from self._strike_paragraph(paragraph)
                continue
            if line.kind != original.kind:
                yield self._source.set_attribute(paragraph, "Type", line.kind.title())
            if line.state == "off screen":
                yield self._source.insert_script_note(paragraph, _format_off_screen_note(line))
                yield from self._set_text(paragraph, "")
            elif line.text != original.text:
                patches = create_source_patches(_get_unstruck_text(paragraph), original.text, line.text)
                yield from (
                    self._patch_runs(paragraph, patches) if patches else self._set_text(paragraph, line.text)
                )

    def unwrap_dual_dialogue(self) -> Iterator[Patch]:
        """Dual dialogue with one side struck becomes an ordinary speech."""
        source = self._source
        for parent in dict.fromkeys(self._dual_parents.values()):
            sides = parent.findall("DualDialogue/Paragraph")
            if any(
                side in self._struck and get_style_role(side.get("Type", "")) == "character" for side in sides
            ):
                yield Patch(source.get_indent_start(parent), source.get_indent_start(sides[0]))
                yield Patch(source.extents[sides[-1]].end, source.extents[parent].end)
                self._length_changes[parent] -= 1

    def shift_anchors(self) -> Iterator[Patch]:
        source = self._source
        old, new = (
            [*self._compute_offsets(changes).values()] for changes in (Counter(), self._length_changes)
        )

        def shift_offset(offset: int) -> int:
            index = bisect_right(old, offset) - 1
            return min([new[index] + offset - old[index], *new[index + 1 : index + 2]])

        for node in (node for path in _ANCHORED_PATHS for node in source.root.findall(path)):
            for match in _ANCHOR.finditer(source.text, *source.extents[node][:2]):
                yield Patch(*match.span(), ",".join(str(shift_offset(int(n))) for n in match[0].split(",")))

    def add_revision_set(self) -> Iterator[Patch]:
        """Define the set and make it active. A DeletedTextLocation puts its mark beside each deletion."""
        name = f"{AUTHOR} edits ({date.today():%Y-%m-%d})"
        attributes = format_attributes(
            Color="#CCCC00000000", FullRevision="No", ID=self._revision_id, Mark="*", Name=name, Style=""
        )
        yield from self._extend_section(
            '<Revisions Location="7.75" RevisionMode="No" RevisionsShown="Active">',
            [f"<Revision{attributes}/>"],
            ActiveSet=self._revision_id,
        )
        starts = self._compute_offsets(self._length_changes)
        last = max(starts[None] - 1, 0)
        offsets = sorted({min(starts[paragraph] + offset, last) for paragraph, offset in self._deletions})
        if offsets:
            locations = (format_attributes(Offset=offset, RevisionID=self._revision_id) for offset in offsets)
            yield from self._extend_section(
                "<DeletedText>", [f"<DeletedTextLocation{a}/>" for a in locations]
            )

    def _extend_section(self, default_tag: str, children: list[str], **attributes: object) -> Iterator[Patch]:
        """Append `children` to the top-level section that `default_tag` names, creating it if absent."""
        source, name = self._source, default_tag[1:-1].split()[0]
        section = source.root.find(name)
        opening_tag = default_tag if section is None else source.get_opening_tag(section)
        for attribute, value in attributes.items():
            opening_tag = replace_attribute(opening_tag, attribute, value)
        indent = source.get_indent(source.root[-1])
        content = "".join(indent + indent[-2:].strip("\r\n") + child for child in children)
        if section is not None and len(section):
            yield Patch(*source.extents[section][:2], opening_tag)
            end = source.extents[section[-1]].end
            yield Patch(end, end, content)
            return
        xml = f"{opening_tag.rstrip('/>')}>{content}{indent}</{name}>"
        if section is None:
            yield source.insert_after(source.root[-1], xml)
        else:
            yield Patch(source.extents[section].start, source.extents[section].end, xml)

    def _compute_offsets(self, length_changes: Counter[Element]) -> dict[Element | None, int]:
        """The character offset of each printed paragraph. The key None holds the total length."""
        paragraphs = [paragraph for paragraph, _ in iterate_printed_paragraphs(self._source.root)]
        lengths = (len(paragraph_text(paragraph)) + 1 + length_changes[paragraph] for paragraph in paragraphs)
        return dict(zip([*paragraphs, None], accumulate(lengths, initial=0), strict=True))

    def _strike_paragraph(self, paragraph: Element) -> Iterator[Patch]:
        self._struck.add(paragraph)
        if paragraph.get("Number") and get_style_role(paragraph.get("Type", "")) == "heading":
            yield from self._set_text(paragraph, "OMITTED")  # so that no other scene's number changes
        elif "".join(map(paragraph_text, paragraph.iter("Paragraph"))) != _get_unstruck_text(paragraph):
            yield from self._set_text(paragraph, "")  # it contains a note, a summary or strikeout text
        else:
            self._length_changes[paragraph] -= len(paragraph_text(paragraph)) + 1
            self._deletions.add((paragraph, 0))
            yield Patch(self._source.get_indent_start(paragraph), self._source.extents[paragraph].end)

    def _add_paragraph(self, above: Element, line: Line) -> Patch:
        text = line.text if line.state == "kept" else ""
        note = _format_off_screen_note(line) if line.state == "off screen" else ""
        self._length_changes[above] += 1 + len(text)
        run = self._format_run("<Text>", text, is_revised=True)
        return self._source.insert_after(
            above, f'<Paragraph Type="{line.kind.title()}">{note}{run}</Paragraph>'
        )

    def _set_text(self, paragraph: Element, text: str) -> Iterator[Patch]:
        return self._patch_runs(paragraph, [Patch(0, len(_get_unstruck_text(paragraph)), text)])

    def _patch_runs(self, paragraph: Element, patches: list[Patch]) -> Iterator[Patch]:
        """Split the runs at `patches`. New text has the style of the first character that it replaces."""
        segments = _list_segments(_get_unstruck_text(paragraph), patches)
        old_offset = new_offset = 0
        for run in paragraph.findall("Text"):
            old = run.text or ""
            if is_struck(run):
                new_offset += len(old)
                continue
            run_segments, old_offset = segments[old_offset : old_offset + len(old)], old_offset + len(old)
            run_start = new_offset
            for pieces in run_segments:
                if not pieces:
                    self._deletions.add((paragraph, new_offset))
                new_offset += sum(len(text) for text, _ in pieces)
            if any(
                pieces != [(character, False)] for pieces, character in zip(run_segments, old, strict=True)
            ):
                self._length_changes[paragraph] += new_offset - run_start - len(old)
                yield self._replace_run(run, [piece for pieces in run_segments for piece in pieces])

    def _replace_run(self, run: Element, pieces: list[tuple[str, bool]]) -> Patch:
        opening_tag, extent = self._source.get_opening_tag(run), self._source.extents[run]
        runs = (
            self._format_run(opening_tag, "".join(text for text, _ in group), is_revised)
            for is_revised, group in groupby(pieces or [("", True)], key=lambda piece: piece[1])
        )
        return Patch(extent.start, extent.end, self._source.get_indent(run).join(runs))

    def _format_run(self, opening_tag: str, text: str, is_revised: bool) -> str:
        if is_revised:
            opening_tag = replace_attribute(opening_tag, "RevisionID", self._revision_id)
        return f"{opening_tag}{escape(text)}</Text>"


def _list_segments(text: str, patches: list[Patch]) -> list[list[tuple[str, bool]]]:
    """For each character of `text`, the pieces that replace it, and whether each is revised.

    The character beside a deletion counts as revised, since other programs ignore DeletedTextLocation.
    """
    segments = [[(character, False)] for character in text]
    if not segments:
        return []
    for start, end, replacement in patches:
        pieces = [(replacement, True)] * bool(replacement)
        if start < end:
            segments[start:end] = [pieces, *([] for _ in range(end - start - 1))]
        elif start:
            segments[start - 1] += pieces
        else:
            segments[0] = pieces + segments[0]
    for is_deleted, group in groupby(range(len(text)), key=lambda index: not segments[index]):
        start, *rest = group
        end = start + 1 + len(rest)
        if is_deleted and len(text) > end - start and not (start and segments[start - 1][-1][1]):
            neighbour = end if end < len(text) else start - 1
            segments[neighbour] = [(piece, True) for piece, _ in segments[neighbour]]
    return segments


def _get_unstruck_text(paragraph: Element) -> str:
    """The reader omits strikeout text, so no edit changes it."""
    return "".join(run.text or "" for run in paragraph.findall("Text") if not is_struck(run))


def _format_off_screen_note(line: Line) -> str:
    return format_script_note(OFF_SCREEN_PREFIX + line.text)
