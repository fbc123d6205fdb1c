"""Groups classified lines into paragraphs. PDF, plain text and unstyled documents share this parser."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from mpaa_core.reading.conventions import ends_sentence, is_capitalized, is_transition, join_lines, split_cue
from mpaa_core.reading.layout.dialogue_classifier import compute_spoken_log_odds
from mpaa_core.reading.layout.features import SPECKS, LayoutFeatures
from mpaa_core.reading.layout.line_classifier import LineLabel, classify_lines
from mpaa_core.reading.layout.lines import LayoutLine, flag_parenthetical_lines, get_source_span
from mpaa_core.reading.script_builder import Paragraph, Role, mark_bracketed_dialogue

# An unspoken line is marked uncertain if its probability of being speech is at least this.
MIN_UNCERTAIN_PROBABILITY = 0.2
_MIN_SPOKEN_FRACTION = 0.1  # of the characters; screenplays have about 0.4
_WORD = re.compile(r"[^\W\d_][\w*]{2}")
_SPEECH_VERB = re.compile(
    r"\b(?:says?|said|(?:ask|shout|yell|scream|whisper|mutter|answer)(?:s|ed)|repli(?:es|ed))\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?:]) ")
_QUOTED_SENTENCE = re.compile(r'["“][^"“”]{0,2000}[a-z][.,!?]{1,3}["”]')
_MIN_TRANSITION_INDENT = 33  # characters from the margin
_MIN_WRAPPED_HEADING_LENGTH = 46


@dataclass(slots=True)
class _Block:
    """The lines of one paragraph. `heading` is a heading's text and its own number."""

    kind: Role
    lines: list[LayoutLine]
    heading: tuple[str, str | None] | None = None
    uncertain: bool = False


def read_layout(lines: list[LayoutLine], layout: LayoutFeatures) -> list[Paragraph]:
    classification = classify_lines(lines, layout)
    labels, probabilities = classification.labels, classification.speech_probabilities
    if LineLabel.CUE not in labels:
        # With no cue anywhere, the words alone do not establish that a line is spoken.
        labels = [
            label if line.kind else LineLabel.UNSPOKEN for line, label in zip(lines, labels, strict=True)
        ]
    has_capital_cues = (
        sum(lines[index].text.isupper() for index in layout.cue_indices) > len(layout.cue_indices) / 2
    )
    whisper_indent = _find_whisper_indent(lines, labels)
    blocks: list[_Block] = []
    speaker = None
    for label, group in groupby(range(len(lines)), key=labels.__getitem__):
        indices = list(group)
        if label == LineLabel.SPEECH:
            _append_speech(blocks, [lines[index] for index in indices], whisper_indent)
            continue
        for index in indices:
            line, name = lines[index], layout.names[index]
            if label == LineLabel.CUE:
                # A cue that is repeated at the top of a page continues the speech.
                if line.column or not (line.turned and name and name == speaker):
                    # A stray short line of dialogue has the shape of a cue in mixed case.
                    is_irregular = has_capital_cues and not (
                        line.kind or is_capitalized(name or "") or (name or "").upper() in layout.cast
                    )
                    uncertain = is_irregular or _is_uncertain(line, probabilities[index])
                    cue = _strip_specks(line, name)
                    if has_capital_cues and not is_capitalized(name or cue.text):
                        cue = replace(cue, text=cue.text.upper())  # as the styled formats print every cue
                    blocks.append(_Block("character", [cue], uncertain=uncertain))
            elif index in layout.headings:
                blocks.append(_Block("heading", [line], layout.headings[index]))
            else:
                _append_unspoken_line(blocks, line, layout.margin)
                blocks[-1].uncertain |= _is_uncertain(line, probabilities[index]) or _is_under_known_name(
                    line, index, layout
                )
            speaker = name if label == LineLabel.CUE else None
    paragraphs = [_build_paragraph(block) for block in blocks]
    mark_bracketed_dialogue(paragraphs)
    _mark_missing_dialogue(paragraphs, layout)
    return paragraphs


def _mark_missing_dialogue(paragraphs: list[Paragraph], layout: LayoutFeatures) -> None:
    """If little dialogue was found, mark the action that quotes a sentence or reads as speech."""
    spoken_length = sum(len(paragraph.text) for paragraph in paragraphs if paragraph.kind == "dialogue")
    if spoken_length >= _MIN_SPOKEN_FRACTION * sum(len(paragraph.text) for paragraph in paragraphs):
        return
    for paragraph in paragraphs:
        if paragraph.kind == "action":
            paragraph.uncertain |= _may_hold_speech(paragraph.text, layout.cast)


def _may_hold_speech(text: str, cast: frozenset[str]) -> bool:
    quotations = _QUOTED_SENTENCE.findall(text)
    if quotations and (
        _SPEECH_VERB.search(text) or any(compute_spoken_log_odds(part, cast) > 1 for part in quotations)
    ):
        return True
    return any(compute_spoken_log_odds(sentence, cast) > 4 for sentence in _SENTENCE_END.split(text))


def _is_uncertain(line: LayoutLine, speech_probability: float) -> bool:
    return speech_probability >= MIN_UNCERTAIN_PROBABILITY and bool(_WORD.search(line.text))


def _is_under_known_name(line: LayoutLine, index: int, layout: LayoutFeatures) -> bool:
    """Whether `line` starts a sentence directly under a speaker's name, in a text that has no indents."""
    if layout.indented or not index or line.gap or line.kind or line.text[0].islower():
        return False
    return layout.names[index - 1] in layout.cast


def _strip_specks(cue: LayoutLine, name: str | None) -> LayoutLine:
    if not name or split_cue(cue.text)[0] == name:
        return cue
    return replace(cue, text=cue.text[cue.text.find(name) :].rstrip(SPECKS))


def _find_whisper_indent(lines: list[LayoutLine], labels: list[int]) -> int | None:
    """Return the indent of dialogue, if parentheticals have another. Brackets at that indent are spoken."""
    speech = [line for line, label in zip(lines, labels, strict=True) if label == LineLabel.SPEECH]
    counts = Counter(line.indent for line in speech if line.text[0] != "(")
    indent = max(counts, key=counts.__getitem__, default=0)
    is_deeper = [line.indent > indent + 1 for line in speech if line.text[0] == "("]
    is_consistent = counts[indent] > 0.8 * counts.total() and sum(is_deeper) > max(2, 0.7 * len(is_deeper))
    return indent if is_consistent else None


def _append_speech(blocks: list[_Block], lines: list[LayoutLine], whisper_indent: int | None) -> None:
    texts = [
        "" if line.indent == whisper_indent and line.text[1:2].isupper() else line.text for line in lines
    ]
    for line, is_parenthetical in zip(lines, flag_parenthetical_lines(texts), strict=True):
        kind: Role = "parenthetical" if is_parenthetical else "dialogue"
        if blocks and blocks[-1].kind == kind and not (is_parenthetical and line.text[0] == "("):
            blocks[-1].lines.append(line)
        else:
            blocks.append(_Block(kind, [line]))


def _append_unspoken_line(blocks: list[_Block], line: LayoutLine, margin: int) -> None:
    if blocks and _continues_block(blocks[-1], line):
        blocks[-1].lines.append(line)
        return
    is_flush_right = line.gap > 0 and line.indent >= margin + _MIN_TRANSITION_INDENT and line.text.isupper()
    blocks.append(_Block("transition" if is_flush_right or is_transition(line.text) else "action", [line]))


def _continues_block(block: _Block, line: LayoutLine) -> bool:
    above = block.lines[-1]
    if block.kind == "transition":
        return not line.gap and line.text.isupper() and above.text[-1].isalpha() and line.text[-1] in ":."
    if is_transition(line.text):
        return False
    if block.kind == "heading":
        is_full = len(block.lines) == 1 and len(above.text) >= _MIN_WRAPPED_HEADING_LENGTH
        return is_full and not line.gap and line.text.isupper()
    is_unfinished = not ends_sentence(above.text) and not above.text.isupper()
    return block.kind == "action" and (
        (is_unfinished and (line.turned or line.text[0].islower())) or not (line.gap or line.turned)
    )


def _build_paragraph(block: _Block) -> Paragraph:
    first, last = block.lines[0], block.lines[-1]
    text, number = block.heading or (first.text, None)
    if first is not last:
        text = join_lines([text, *(line.text for line in block.lines[1:])])
    return Paragraph(
        block.kind,
        text,
        get_source_span(first, last),
        first.page,
        number,
        dual=block.kind == "character" and first.column > 1,
        uncertain=block.uncertain,
        page_starts=_find_page_starts(block.lines) if first.page != last.page else (),
    )


def _find_page_starts(lines: list[LayoutLine]) -> tuple[tuple[int, int], ...]:
    """Return (word index, page) for each line that is on a later page than the line above it."""
    page_starts, word_count = [], 0
    for above, line in pairwise(lines):
        # `join_lines` merges the two parts of a hyphenated word, which counts on the earlier page.
        merged = join_lines([above.text, line.text]) == above.text + line.text
        word_count += above.text.count(" ") + 1 - merged
        if line.page is not None and line.page != above.page:
            page_starts.append((word_count + merged, line.page))
    return tuple(page_starts)
