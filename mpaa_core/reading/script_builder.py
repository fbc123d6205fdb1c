"""The output of every format's reader, and its conversion to a Script."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Literal

from mpaa_core.reading.conventions import (
    collapse_whitespace,
    ends_sentence,
    is_omitted,
    is_transition,
    remove_invisible,
    split_cue,
)
from mpaa_core.reading.language_detection import format_page_ranges
from mpaa_core.reading.limits import MAX_PAGES, check_length
from mpaa_core.reading.pagination import anchor_pages, estimate_pages
from mpaa_core.script import Element, Kind, Scene, Script, Span

Role = Kind | Literal["heading"]

# Text with no headings is split into segments of this many words to twice as many: about 300 on average.
MIN_SEGMENT_WORDS = 220

# Names, in the warning, of the kinds of excluded text that several formats share.
STRUCK, HIDDEN, DELETED = "struck-through passage", "hidden passage", "tracked deletion"


@dataclass(slots=True)
class Paragraph:
    """A heading or element before normalization. `page` is None if the file has no page numbers."""

    kind: Role
    text: str
    source: Span | None = None
    page: int | None = None
    number: str | None = None
    dual: bool = False
    time: str | None = None
    uncertain: bool = False
    # (word index, page) for each later page on which the text continues.
    page_starts: tuple[tuple[int, int], ...] = ()


@dataclass(slots=True)
class ParsedDocument:
    """A file's paragraphs in order, with counts of the text that was excluded."""

    format: str
    paragraphs: list[Paragraph] = field(default_factory=list)
    title: str | None = None
    dialogue_only: bool = False
    own_pages: bool = False
    warnings: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    words_left_out: Counter[str] = field(default_factory=Counter)

    def record_omission(self, category: str, text: str) -> None:
        if words := len(text.split()):
            self.left_out[category] += 1
            self.words_left_out[category] += words

    def record_title_page(self, texts: Iterable[str]) -> None:
        non_blank = [text for text in texts if text.strip()]
        self.title = next(iter(non_blank), None)
        self.record_omission("title page", " ".join(non_blank))


def mark_bracketed_dialogue(paragraphs: list[Paragraph]) -> None:
    """Mark a parenthesized sentence as dialogue if it is the whole speech, as in a whispered line."""
    cues = [index for index, paragraph in enumerate(paragraphs) if paragraph.kind == "character"]
    for cue in cues:
        end = cue + 1
        while end < len(paragraphs) and paragraphs[end].kind == "parenthetical":
            end += 1
        if end == len(paragraphs) or paragraphs[end].kind != "dialogue":
            for paragraph in paragraphs[cue + 1 : end]:
                words = paragraph.text[1:-1].strip()
                if words.lstrip(".…")[:1].isupper() and ends_sentence(words):
                    paragraph.kind = "dialogue"


def build_script(parsed: ParsedDocument) -> Script:
    paragraphs = list(_normalize_paragraphs(parsed))
    estimated = not parsed.own_pages
    pages = [paragraph.page or 1 for paragraph in paragraphs]
    if estimated:
        pages = estimate_pages([(paragraph.kind, paragraph.text) for paragraph in paragraphs])
        check_length(max(pages, default=0), MAX_PAGES)
        pages = anchor_pages(pages, [paragraph.page for paragraph in paragraphs])
    starts = [index for index, paragraph in enumerate(paragraphs) if paragraph.kind == "heading"]
    first_position = 1
    if not starts:
        starts = _find_segment_starts(paragraphs)
    elif starts[0] > 0:
        # What comes before the first heading is scene 0, so that a FADE IN renumbers nothing.
        starts, first_position = [0, *starts], 0
    scenes = tuple(
        _build_scene(paragraphs[start:end], pages[start:end], position)
        for position, (start, end) in enumerate(
            zip(starts, [*starts[1:], None], strict=False), first_position
        )
    )
    title = collapse_whitespace(remove_invisible(parsed.title or "")) or None
    script = Script(scenes, parsed.format, title, estimated, parsed.dialogue_only)
    warnings = (
        *_format_uncertainty_warning(script),
        *_format_exclusion_warning(parsed),
        *parsed.warnings,
    )
    return replace(script, warnings=warnings)


def _format_uncertainty_warning(script: Script) -> Iterator[str]:
    if pages := script.uncertain_pages:
        yield (
            f"Dialogue could not be told from action on {'about ' * script.pages_estimated}"
            f"{format_page_ranges(pages)}. "
            "Some lines read as action may be spoken, so the real rating may be higher."
        )


def _find_page_breaks(paragraph: Paragraph, page: int) -> tuple[int, ...]:
    """Convert `paragraph.page_starts` to character offsets, one for each page after `page`."""
    if not paragraph.page_starts:
        return ()
    offsets = [0, *accumulate(len(word) + 1 for word in paragraph.text.split())]
    page_breaks: list[int] = []
    for word_index, next_page in paragraph.page_starts:
        page_breaks += [offsets[min(word_index, len(offsets) - 1)]] * (next_page - page - len(page_breaks))
    return tuple(page_breaks)


def _normalize_paragraphs(parsed: ParsedDocument) -> Iterator[Paragraph]:
    for paragraph in parsed.paragraphs:
        text = paragraph.text
        paragraph.text = collapse_whitespace(
            text if text.isascii() and text.isprintable() else remove_invisible(text)
        )
        if paragraph.kind in ("heading", "action") and is_omitted(paragraph.text):
            parsed.left_out["omitted scene"] += 1
        elif paragraph.text:
            # Writers set FADE IN as action or as a transition. It must read the same in every format.
            if paragraph.kind == "action" and is_transition(paragraph.text) and not parsed.dialogue_only:
                paragraph.kind = "transition"
            yield paragraph


def _find_segment_starts(paragraphs: list[Paragraph]) -> list[int]:
    """Boundaries are ranked by a hash of their text, so an edit does not shift later segments."""
    offsets = [0, *accumulate(paragraph.text.count(" ") + 1 for paragraph in paragraphs)]
    candidates = [
        index
        for index in range(1, len(paragraphs))
        if paragraphs[index - 1].kind not in ("character", "parenthetical")
        and paragraphs[index].kind != "parenthetical"
        and offsets[-1] - offsets[index] >= MIN_SEGMENT_WORDS / 2
    ]
    boundaries = {0: 0} if paragraphs else {}  # at most one in each bucket of MIN_SEGMENT_WORDS
    for index in sorted(candidates, key=lambda index: zlib.crc32(paragraphs[index].text.encode())):
        bucket = offsets[index] // MIN_SEGMENT_WORDS
        neighbours = (
            boundaries[other_bucket]
            for other_bucket in (bucket - 1, bucket, bucket + 1)
            if other_bucket in boundaries
        )
        if all(abs(offsets[index] - offsets[other]) >= MIN_SEGMENT_WORDS for other in neighbours):
            boundaries[bucket] = index
    return sorted(boundaries.values())


def _build_scene(paragraphs: list[Paragraph], pages: list[int], position: int) -> Scene:
    elements = []
    for paragraph, page in zip(paragraphs, pages, strict=True):
        if paragraph.kind == "character":
            name, extension = split_cue(paragraph.text)
            elements.append(
                Element(
                    "character", name, page, paragraph.source, extension, paragraph.dual, paragraph.uncertain
                )
            )
        elif paragraph.kind != "heading":
            elements.append(
                Element(
                    paragraph.kind,
                    paragraph.text,
                    page,
                    paragraph.source,
                    uncertain=paragraph.uncertain,
                    page_breaks=_find_page_breaks(paragraph, page),
                )
            )
    first = paragraphs[0]
    if first.kind != "heading":
        return Scene(str(position), None, pages[0], tuple(elements), time=first.time)
    number = collapse_whitespace(remove_invisible(first.number or "")) or str(position)
    return Scene(number, first.text, pages[0], tuple(elements), source=first.source)


def _format_exclusion_warning(parsed: ParsedDocument) -> Iterator[str]:
    parts = []
    for category, count in parsed.left_out.items():
        words = parsed.words_left_out[category]
        amount = f"the {category}" if category == "title page" else _format_count(count, category)
        parts.append(f"{amount} ({_format_count(words, 'word')})" if words else amount)
    if parts:
        yield f"Left out, as no part of the film: {', '.join(parts)}."


def _format_count(count: int, noun: str) -> str:
    plural = noun.removesuffix("is") + "es" if noun.endswith("is") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"
