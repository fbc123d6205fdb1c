"""Reads text that may be a laid-out screenplay, a play, Fountain or bare dialogue, and decides which."""

import re

from mpaa_core.reading.conventions import remove_invisible, split_label
from mpaa_core.reading.formats.fountain import (
    extract_script_lines,
    has_fountain_marks,
    has_title_page,
    read_fountain,
)
from mpaa_core.reading.formats.transcript import read_caption
from mpaa_core.reading.layout.columns import unfold_columns
from mpaa_core.reading.layout.dialogue_classifier import compute_spoken_log_odds
from mpaa_core.reading.layout.features import LayoutFeatures, extract_layout_features
from mpaa_core.reading.layout.front_matter import remove_outline, remove_title_page
from mpaa_core.reading.layout.lines import (
    LayoutLine,
    build_text_lines,
    remove_headers_and_footers,
    split_lines,
    undo_double_spacing,
)
from mpaa_core.reading.layout.margins import repair_margins
from mpaa_core.reading.layout.parser import read_layout
from mpaa_core.reading.layout.speaker_labels import (
    SpeakerLabel,
    find_labels,
    find_stray_labels,
    has_hanging_indents,
    split_labelled_lines,
)
from mpaa_core.reading.script_builder import ParsedDocument

# Markup left in text that was copied from a web page or a PDF.
_RESIDUAL_MARKUP = re.compile(r"</?(?:[biuBIU]|pre)>|\(cid:\d{1,5}\)")


def read_plain(text: str) -> ParsedDocument:
    rows = split_lines(_RESIDUAL_MARKUP.sub("", remove_invisible(text)))
    text = "\n".join(rows)
    parsed = ParsedDocument("text")
    layout = _parse_lines(build_text_lines(rows), parsed)
    has_title_keys = has_title_page(text)
    could_be_fountain = (
        (has_title_keys or layout.regular) and layout.speech_width is None and not parsed.dialogue_only
    )
    if could_be_fountain and (
        has_title_keys or has_fountain_marks(text, layout.indented or layout.margin > 3)
    ):
        return read_fountain_text(text, "Fountain")
    return parsed


def read_fountain_text(text: str, format_name: str) -> ParsedDocument:
    parsed = ParsedDocument(format_name)
    lines = extract_script_lines("\n".join(split_lines(remove_invisible(text))), parsed)
    if _is_laid_out(lines) and not has_fountain_marks(text, indented=False):
        return read_lines(lines, parsed)
    read_fountain(lines, parsed)
    kinds = [paragraph.kind for paragraph in parsed.paragraphs]
    if kinds.count("character") > len(kinds) / 50 or not kinds:
        return parsed
    # Speeches typed in some other way would be read as action, and their words would not count as spoken.
    by_layout = read_lines(lines, ParsedDocument(format_name))
    speech_count = sum(paragraph.kind == "character" for paragraph in by_layout.paragraphs)
    if speech_count > 2 * kinds.count("character"):
        parsed.paragraphs, parsed.dialogue_only = by_layout.paragraphs, by_layout.dialogue_only
    return parsed


def _is_laid_out(lines: list[LayoutLine]) -> bool:
    """Whether speeches are indented and wrapped narrower than action, as on a printed page."""
    if sum(line.indent > 0 for line in lines) < len(lines) / 4:
        return False
    layout = extract_layout_features(lines)
    return layout.indented and layout.speech_width is not None


def read_lines(lines: list[LayoutLine], parsed: ParsedDocument) -> ParsedDocument:
    """Fill `parsed` from `lines`, in whichever layout they have."""
    _parse_lines(lines, parsed)
    return parsed


def _parse_lines(lines: list[LayoutLine], parsed: ParsedDocument) -> LayoutFeatures:
    lines = remove_outline(lines, parsed)
    undo_double_spacing(lines)
    front_matter = ParsedDocument(parsed.format)
    body = unfold_columns(remove_title_page(remove_headers_and_footers(repair_margins(lines)), front_matter))
    layout = extract_layout_features(body)
    play_labels = _find_play_labels(body, layout)
    if not play_labels and not _is_screenplay(body, layout):
        parsed.dialogue_only = True
        for line in lines:
            for paragraph in read_caption(line.text, line.source):
                paragraph.page = line.page
                parsed.paragraphs.append(paragraph)
        return layout
    if labels := play_labels or find_stray_labels(body, layout):
        body = split_labelled_lines(body, labels)
        layout = extract_layout_features(body)
    parsed.title = parsed.title or front_matter.title
    parsed.left_out += front_matter.left_out
    parsed.words_left_out += front_matter.words_left_out
    parsed.paragraphs = read_layout(body, layout)
    parsed.dialogue_only = bool(play_labels) and not any(
        paragraph.kind in ("heading", "action") for paragraph in parsed.paragraphs
    )
    return layout


def _has_blank_lines(lines: list[LayoutLine]) -> bool:
    return sum(line.gap > 0 for line in lines) > len(lines) / 20


def _has_scenes(lines: list[LayoutLine], layout: LayoutFeatures) -> bool:
    """A line of subtitles can match a heading. Real headings come with cues or blank lines, or are many."""
    is_laid_out = _has_blank_lines(lines) or len(layout.cue_indices) > len(lines) / 15
    return len(layout.headings) > len(lines) / (400 if is_laid_out else 60)


def _is_screenplay(lines: list[LayoutLine], layout: LayoutFeatures) -> bool:
    if _has_scenes(lines, layout) or any(line.kind for line in lines):
        return True
    # "MAN:" on a line of its own, with no blank line above, is how subtitles name a speaker.
    cue_count = sum(
        (lines[index].text[-1] != ":" or lines[index].gap > 0)
        and (len(lines) < 100 or (layout.names[index] or "").upper() in layout.cast)
        for index in layout.cue_indices
    )
    return cue_count > len(lines) / (20 if _has_blank_lines(lines) else 7)


def _find_play_labels(lines: list[LayoutLine], layout: LayoutFeatures) -> dict[int, SpeakerLabel]:
    """Return the lines that hold a cue and a speech, if that is how this script's speeches are typed."""
    if len(layout.cue_indices) > max(5, len(lines) / 8):
        return {}
    labels = find_labels(lines, layout)
    if len(labels) <= max(len(layout.cue_indices), len(lines) / 12):
        return {}
    if _has_scenes(lines, layout) or has_hanging_indents(lines, labels):
        return labels
    if not _has_blank_lines(lines):
        # The caption reader handles labels that end in a colon.
        return labels if sum(not split_label(lines[index].text) for index in labels) > len(lines) / 2 else {}
    # A transcript labels only some of its lines, and the others are speech too.
    unlabelled = [line.text for index, line in enumerate(lines) if line.gap and index not in labels]
    cast = frozenset(label.cue.upper() for label in labels.values())
    return labels if sum(compute_spoken_log_odds(text, cast) for text in unlabelled) <= 0 else {}
