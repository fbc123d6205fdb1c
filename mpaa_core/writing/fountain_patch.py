"""Applies edits and notes to the writer's own Fountain file. Its notes and boneyard are never changed."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import accumulate, chain

from mpaa_core.drafts.revision import Line, Lines, Revision, get_line_source, is_dual, list_scene_lines
from mpaa_core.reading.conventions import collapse_whitespace, join_lines, remove_invisible
from mpaa_core.reading.formats.fountain import SCENE_NUMBER
from mpaa_core.reading.formats.fountain_emphasis import remove_emphasis
from mpaa_core.reading.layout.lines import LINE_END
from mpaa_core.script import HEADING, Scene, Span
from mpaa_core.writing.fountain import continues_speech, escape_markup, format_line, format_note
from mpaa_core.writing.note import AUTHOR, PlacedNote
from mpaa_core.writing.patches import OFF_SCREEN_PREFIX, Patch, apply_patches, create_source_patches

_NOTE_PATTERN = r"\[\[(?:(?!\[\[|\]\]|(?:\r?+\n|\r)[ \t]?[\r\n]).)*+\]\]"
_NOTE = re.compile(_NOTE_PATTERN, re.DOTALL)
_NOTE_OR_BONEYARD = re.compile(rf"/\*.*?\*/|{_NOTE_PATTERN}", re.DOTALL)
_MASK = "\x00"  # replaces each character of a note or a boneyard
_UNMASKED = re.compile(r"[^\x00]+")
_EXPLICIT_NUMBER = re.compile(rf" #{SCENE_NUMBER}#(?=[\s\x00]*+$)")


def patch_fountain(text: str, revision: Revision) -> str:
    source, scenes = _FountainSource(text), revision.original.scenes
    patches = (source.edit_scene(scenes[index], lines) for index, lines in revision.rewritten.items())
    return apply_patches(text, chain.from_iterable(patches))


def annotate_fountain(text: str, notes: Iterable[PlacedNote]) -> str:
    return apply_patches(text, map(_FountainSource(text).insert_note, notes))


class _FountainSource:
    def __init__(self, text: str) -> None:
        ends = list(LINE_END.finditer(text))
        self._starts = [0, *(end.end() for end in ends), len(text)]
        self._ends = [*(end.start() for end in ends), len(text)]
        self._newline = ends[0][0] if ends else "\n"
        # No boneyard can close after the last "*/", and searching there would take quadratic time.
        limit = text.rfind("*/") + 2 if "*/" in text else 0
        self._text = _NOTE_OR_BONEYARD.sub(_mask_match, text[:limit]) + _NOTE.sub(_mask_match, text[limit:])

    def insert_note(self, placed: PlacedNote) -> Patch:
        """The note follows its paragraph. Other parsers recognize a heading, a transition or centered text
        by the end of its row, so a note on one of those is a separate paragraph."""
        end = self._get_end(placed.source)
        is_inline = placed.kind not in ("heading", "transition") and self._text[end - 1] != "<"
        gap = "" if is_inline or not self._is_blank(placed.source[1]) else self._newline * 2
        if not gap and (unclosed := self._find_unclosed_note(placed.source[0], end)) is not None:
            end = unclosed  # the note's "]]" would otherwise close it, and hide the text between
        return Patch(end, end, gap + format_note(f"{AUTHOR}: {placed.note.text}"))

    def _find_unclosed_note(self, row: int, end: int) -> int | None:
        """The offset of the first unclosed "[[" before `end`, in the block of rows that contains `row`."""
        index = bisect_left(self._unclosed_notes, self._starts[self._block_starts[row]])
        return next((offset for offset in self._unclosed_notes[index : index + 1] if offset < end), None)

    @cached_property
    def _unclosed_notes(self) -> list[int]:
        return [match.start() for match in re.finditer(r"\[(?=[\[\r\n]|$)", self._text)]

    @cached_property
    def _block_starts(self) -> list[int]:
        """For each row, the last empty row at or before it. A row of two spaces does not end a note."""
        rows = (self._text[start:end] for start, end in zip(self._starts, self._ends, strict=False))
        return [*accumulate((index * (text in ("", " ", "\t")) for index, text in enumerate(rows)), max)]

    def edit_scene(self, scene: Scene, lines: Lines) -> Iterator[Patch]:
        originals = {line.origin: line for line in list_scene_lines(scene)}
        above: Line | None = None
        is_above_retyped = False
        rows: Span = (0, 0)
        for position, line in enumerate(lines):
            is_retyped = line.origin is not None and line.kind != originals[line.origin].kind
            if line.origin is None:
                if line.state != "struck":
                    end = self._get_end(rows)
                    yield Patch(end, end, self._get_gap(line, above) + format_line(line, above))
                    if line.kind != "character" and not self._is_blank(rows[1]):
                        yield Patch(end, end, self._newline)
            else:
                rows = get_line_source(scene, line) or rows
                is_dual_cue = line.kind == "character" and is_dual(scene, lines, position)
                if line.state == "struck":
                    yield from self._strike_rows(rows, partial(self._ends_block, scene, lines, position))
                elif line.state == "off screen":
                    yield from self._replace_rows(rows, format_note(OFF_SCREEN_PREFIX + line.text))
                elif is_retyped or is_above_retyped:
                    yield from self._replace_gap(rows, self._get_gap(line, above))
                    yield from self._replace_rows(rows, format_line(line, above, is_dual_cue))
                elif line.origin != HEADING and scene.elements[line.origin].dual and not is_dual_cue:
                    yield from self._replace_rows(rows, format_line(line, above))
                elif line.text != (old := originals[line.origin].text):
                    yield from self._reword_rows(rows, old, line, format_line(line, above, is_dual_cue))
            if line.state != "struck":
                above, is_above_retyped = line, is_retyped

    def _get_gap(self, line: Line, above: Line | None) -> str:
        return self._newline * (1 if continues_speech(line, above) else 2)

    def _replace_gap(self, rows: Span, gap: str) -> Iterator[Patch]:
        """Replace the line ends and blank rows above `rows`."""
        previous = rows[0] - 1
        while previous >= 0 and self._is_blank(previous):
            previous -= 1
        if previous >= 0 and _MASK not in self._text[self._ends[previous] : self._starts[rows[0]]]:
            yield Patch(self._ends[previous], self._starts[rows[0]], gap)

    def _ends_block(self, scene: Scene, lines: Lines, position: int) -> bool:
        """Whether every line from `position` to the next blank row is struck."""
        row = None
        for line in lines[position:]:
            rows = get_line_source(scene, line)
            if rows is None or row not in (None, rows[0]):
                break
            if line.state != "struck":
                return False
            row = rows[1]
        return row is None or self._is_blank(row)

    def _is_blank(self, row: int) -> bool:
        return row >= len(self._ends) or not self._text[self._starts[row] : self._ends[row]].strip()

    def _get_end(self, rows: Span) -> int:
        """The offset of the end of the last of `rows`, or of a multi-row note that starts in it."""
        last = rows[1] - 1
        while self._text[self._ends[last] : self._ends[last] + 1] == _MASK:
            last += 1
        return self._ends[last]

    def _strike_rows(self, rows: Span, ends_block: Callable[[], bool]) -> Iterator[Patch]:
        """Delete `rows` with the preceding line end, and with a preceding blank row if `ends_block()`."""
        first, end = rows[0], self._get_end(rows)
        if _MASK in self._text[max(self._starts[first] - 1, 0) : end]:
            yield from self._replace_rows(rows, "")
            return
        if first > 1 and self._is_blank(first - 1) and ends_block():
            first -= 1
        yield Patch(self._ends[first - 1] if first else 0, end)

    def _replace_rows(self, rows: Span, text: str) -> Iterator[Patch]:
        for match in _UNMASKED.finditer(self._text, self._starts[rows[0]], self._get_end(rows)):
            yield Patch(*match.span(), text)
            text = ""

    def _reword_rows(self, rows: Span, old: str, line: Line, formatted: str) -> Iterator[Patch]:
        """Patch the changed words alone if the result parses as `line`. Otherwise write `formatted`."""
        start = self._starts[rows[0]]
        source = self._text[start : self._get_end(rows)]
        patches = create_source_patches(source, old, line.text)
        if patches is not None and formatted.removesuffix(" ^") == escape_markup(line.text) == line.text:
            for candidate in (patches, [*patches, *_delete_empty_emphasis(source, patches)]):
                result = apply_patches(source, candidate)
                new_rest = _parse_text(result).replace(line.text, "", 1)
                is_same_rest = new_rest.lower() == _parse_text(source).replace(old, "", 1).lower()
                if is_same_rest and _count_blank_rows(result) <= _count_blank_rows(source):
                    yield from (Patch(start + low, start + high, text) for low, high, text in candidate)
                    return
        number = _EXPLICIT_NUMBER.search(source) if line.kind == "heading" else None
        yield from self._replace_rows(rows, formatted + (number[0] if number else ""))


def _mask_match(match: re.Match[str]) -> str:
    return _MASK * len(match[0])


def _parse_text(source: str) -> str:
    rows = LINE_END.split(remove_invisible(source))
    return collapse_whitespace(join_lines(remove_emphasis(row.strip()) for row in rows))


def _count_blank_rows(source: str) -> int:
    return sum(not row.strip() for row in LINE_END.split(source))


def _delete_empty_emphasis(source: str, patches: list[Patch]) -> Iterator[Patch]:
    """Patches that delete the emphasis marks around text that `patches` delete."""
    deleted = {index for start, end, text in patches if not text for index in range(start, end)}
    for match in re.finditer(r"([*_]{1,4})([^*_]+)([*_]{1,4})", source):
        if deleted.issuperset(range(*match.span(2))):
            yield from (Patch(*match.span(group)) for group in (1, 3))
