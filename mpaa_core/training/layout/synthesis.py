"""Renders reference paragraphs in random layouts, with copying and OCR errors, and labels each line."""

import re
from dataclasses import dataclass, replace
from random import Random

from mpaa_core.reading.conventions import is_camera_direction, split_cue
from mpaa_core.reading.layout.line_classifier import LineLabel
from mpaa_core.reading.layout.lines import LayoutLine
from mpaa_core.training.layout.reference import ReferenceParagraph

_SENTENCE_END = re.compile(r"(?<=[a-z][.?!]) (?=[A-Z])")
_KEYWORD_NAMES = (
    "CREW CUT",
    "CAMERA MAN",
    "TITLE CLERK",
    "WIDE BOY",
    "SUPER FAN",
    "INSIDE MAN",
    "SCENE PAINTER",
)
_SHOT_TEMPLATES = ("{}'S POV", "ANGLE ON {}", "CLOSE ON {}", "INSERT - {}", "ON {}", "CLOSEUP {}", "{} POV")
_SIGN_INTRODUCTIONS = ("A sign on the wall reads:", "On the screen:", "She types:", "The message reads:")
_UNWRAPPED = 10_000


@dataclass(frozen=True, slots=True)
class PrintStyle:
    """Indents and widths are in characters. Each `_rate` is a probability for one paragraph or line."""

    margin: int
    speech_indent: int
    parenthetical_indent: int
    cue_indent: int
    centred_cues: bool
    centred_speech: bool
    action_width: int
    speech_width: int
    width_jitter: int
    indent_jitter: int
    page_shift: int
    page_length: int
    cue_case: str
    cue_suffix: str
    uppercase: bool
    inline_parentheticals: bool
    gap_before_cue_rate: float
    gap_before_action_rate: float
    gap_after_cue_rate: float
    stray_gap_rate: float
    second_paragraph_rate: float
    corrupt_cue_rate: float
    corrupt_word_rate: float
    lost_indent_rate: float
    shuffled_text_rate: float
    early_wrap_rate: float
    run_in_cue_rate: float
    noise_line_rate: float


def sample_style(random: Random) -> PrintStyle:
    def sample_rate(probability: float, maximum: float) -> float:
        return random.uniform(0, maximum) if random.random() < probability else 0.0

    margin = random.choice([0, 0, 5, 10, 15])
    arrangement = random.choices(["standard", "flush", "cue only", "level", "stage"], [36, 49, 6, 5, 4])[0]
    is_indented = arrangement in ("standard", "level")
    speech_indent = margin + is_indented * random.choice([2, 4, 5, 8, 10, 10, 10, 12, 16])
    cue_offset = random.randint(2, 16) if arrangement in ("standard", "cue only", "stage") else 0
    action_width = random.choices([random.randint(54, 66), random.randint(66, 100), _UNWRAPPED], [6, 1, 3])[0]
    is_narrow = action_width < _UNWRAPPED and random.random() < 0.8 and arrangement != "stage"
    is_noisy = random.random() < (0.25 if is_indented else 0.5)
    spacing = random.choices(["standard", "none", "every paragraph"], [76, 14, 10])[0]
    return PrintStyle(
        # A stage play indents its directions, and not its speeches.
        margin=margin + 25 * (arrangement == "stage"),
        speech_indent=speech_indent,
        parenthetical_indent=speech_indent + random.choice([0, cue_offset // 2, cue_offset // 2, cue_offset]),
        cue_indent=speech_indent + cue_offset + 8 * (arrangement in ("cue only", "stage")),
        centred_cues=cue_offset > 0 and random.random() < 0.15,
        centred_speech=arrangement == "standard" and random.random() < 0.06,
        action_width=35 if arrangement == "stage" else action_width,
        speech_width=random.choice([35, 35, random.randint(28, 48)]) if is_narrow else action_width,
        width_jitter=random.choice([0, 0, 3, 6]),
        indent_jitter=is_noisy * is_indented * random.choice([0, 1, 2]),
        page_shift=is_noisy * random.choice([0, 0, 3, 8]) * (cue_offset > 0),
        page_length=random.choice([38, _UNWRAPPED]),
        cue_case=random.choices(["upper", "title"], [92, 8])[0],
        cue_suffix=random.choices(["", ":", "."], [93, 6, 1])[0],
        uppercase=random.random() < 0.02,
        gap_before_cue_rate=0 if spacing == "none" else 1 - is_noisy * sample_rate(0.6, 0.6),
        gap_before_action_rate=0 if spacing == "none" else 1 - is_noisy * sample_rate(0.7, 0.8),
        gap_after_cue_rate=1 if spacing == "every paragraph" else is_noisy * sample_rate(0.6, 0.5),
        stray_gap_rate=is_noisy * sample_rate(0.7, 0.2),
        second_paragraph_rate=sample_rate(0.5, 0.6 if is_indented else 0.2),
        inline_parentheticals=random.random() < 0.12,
        corrupt_cue_rate=0.003 + is_noisy * sample_rate(0.7, 0.1),
        early_wrap_rate=sample_rate(0.5 if is_noisy else 0.1, 0.25),
        run_in_cue_rate=is_noisy * sample_rate(0.2, 0.2),
        noise_line_rate=is_noisy * sample_rate(0.4, 0.06),
        corrupt_word_rate=is_noisy * sample_rate(0.4, 0.2),
        lost_indent_rate=is_noisy * sample_rate(0.4, 0.05),
        # Words that contradict the layout train the network to rely on clear indents.
        shuffled_text_rate=sample_rate(0.5, 0.5) * (is_indented and not is_noisy),
    )


def print_paragraphs(
    paragraphs: list[ReferenceParagraph], style: PrintStyle, random: Random
) -> tuple[list[LayoutLine], list[LineLabel]]:
    lines: list[LayoutLine] = []
    labels: list[LineLabel] = []
    shift, previous_kind = 0, ""
    for paragraph in _augment_paragraphs(paragraphs, style, random):
        is_speech = paragraph.kind in ("dialogue", "parenthetical")
        label = LineLabel.CUE if paragraph.kind == "character" else LineLabel(2 * is_speech)
        gap = _sample_gap(paragraph.kind, previous_kind, style, random)
        for text, indent in _wrap_paragraph(paragraph, style, random):
            turned = len(lines) % style.page_length == style.page_length - 1
            if turned or len(lines) % 41 == 40:
                shift = random.randint(0, style.page_shift)
            if style.indent_jitter and random.random() < 0.4:
                indent += random.randint(-style.indent_jitter, style.indent_jitter)
            indent = 0 if random.random() < style.lost_indent_rate else max(0, indent + shift)
            text = text.upper() if style.uppercase else text
            gap = gap or int(random.random() < style.stray_gap_rate)
            lines.append(LayoutLine(text, text, indent, gap, turned=turned))
            labels.append(label)
            gap = 0
        if label != LineLabel.CUE and random.random() < style.noise_line_rate:
            text = "".join(random.choices("aeiouwyrn1.,~ ", k=random.randint(1, 5))).strip() or "i"
            lines.append(LayoutLine(text, text, random.choice([0, style.margin]), random.randint(0, 1)))
            labels.append(LineLabel.UNSPOKEN)
        previous_kind = paragraph.kind
    return lines, labels


def _sample_gap(kind: str, previous_kind: str, style: PrintStyle, random: Random) -> int:
    if kind == "character":
        rate = style.gap_before_cue_rate
    elif kind not in ("dialogue", "parenthetical"):
        rate = style.gap_before_action_rate * (0.3 if kind == previous_kind == "insert" else 1)
    elif previous_kind in ("character", "parenthetical") or kind == "parenthetical":
        rate = style.gap_after_cue_rate
    else:
        rate = style.gap_before_action_rate
    return int(random.random() < rate) * (2 if kind == "heading" and random.random() < 0.3 else 1)


def _augment_paragraphs(
    paragraphs: list[ReferenceParagraph], style: PrintStyle, random: Random
) -> list[ReferenceParagraph]:
    """Add keywords as names, faulty cues, OCR errors, second paragraphs, indented shots and signs."""
    names = [split_cue(paragraph.text)[0] for paragraph in paragraphs if paragraph.kind == "character"]
    texts = [
        each.text for each in paragraphs if each.kind in ("action", "dialogue") and not each.text.isupper()
    ]
    renamed = random.choice(names) if names and random.random() < 0.1 else None
    keyword_name = random.choice(_KEYWORD_NAMES)
    augmented: list[ReferenceParagraph] = []
    for paragraph in paragraphs:
        kind, text = paragraph.kind, paragraph.text
        if kind == "character":
            text = text.replace(renamed, keyword_name) if renamed else text
            if is_camera_direction(text) or random.random() < style.corrupt_cue_rate / 3:
                continue  # a speech whose cue is lost
            augmented.append(replace(paragraph, text=_format_cue(text, style, random)))
            continue
        if kind in ("action", "dialogue") and texts and random.random() < style.shuffled_text_rate:
            text = random.choice(texts)
        follows_cue = bool(augmented) and augmented[-1].kind == "character"
        if kind == "dialogue" and follows_cue and random.random() < style.run_in_cue_rate:
            text, follows_cue = f"{augmented.pop().text} {text}", False
        if kind == "dialogue" and follows_cue and texts and random.random() < 0.02:
            text = random.choice(texts)  # narration and lyrics read like action
        if (
            kind == "dialogue"
            and style.inline_parentheticals
            and augmented
            and augmented[-1].kind == "parenthetical"
        ):
            text = f"{augmented.pop().text} {text}"
            text = f"{augmented.pop().text} {text}" if augmented and augmented[-1].kind == kind else text
        if style.corrupt_word_rate and kind != "heading":
            words = text.split()
            text = " ".join(
                _corrupt_character(word, random) if random.random() < style.corrupt_word_rate else word
                for word in words
            )
        if kind == "dialogue" and random.random() < 0.01:
            text = text.upper()
        if kind == "dialogue" and random.random() < style.second_paragraph_rate * min(1, len(text) / 200):
            sentences = _SENTENCE_END.split(text)
            split_index = random.randint(1, len(sentences))
            parts = (" ".join(sentences[:split_index]), " ".join(sentences[split_index:]))
            augmented += [ReferenceParagraph(kind, part) for part in parts if part]
        elif kind == "action" and names and not text.isupper() and random.random() < 0.004:
            shot = random.choice(_SHOT_TEMPLATES).format(random.choice(names))
            augmented += [ReferenceParagraph("insert", shot), ReferenceParagraph("insert", text)]
        elif kind == "action" and texts and random.random() < 0.006:
            augmented.append(ReferenceParagraph(kind, random.choice(_SIGN_INTRODUCTIONS)))
            for word_count in (random.randint(1, 4), random.randint(2, 8)):
                words = random.choice(texts).upper().split()[:word_count]
                augmented.append(ReferenceParagraph("insert", " ".join(words).rstrip(".,?") or "NO"))
        else:
            augmented.append(replace(paragraph, text=text))
    return augmented


def _format_cue(text: str, style: PrintStyle, random: Random) -> str:
    if random.random() < style.corrupt_cue_rate:
        return random.choice([text.lower(), text.title(), _corrupt_character(text, random), text + "."])
    return (text.title() if style.cue_case == "title" else text) + style.cue_suffix


def _corrupt_character(text: str, random: Random) -> str:
    index = random.randrange(len(text))
    return text[:index] + random.choice("aceilnorst1.") + text[index + 1 :]


def _wrap_paragraph(
    paragraph: ReferenceParagraph, style: PrintStyle, random: Random
) -> list[tuple[str, int]]:
    """Return the text and the indent of each line."""
    kind, text = paragraph.kind, paragraph.text
    centre = style.speech_indent + min(style.speech_width, 40) // 2
    if kind == "character" or (kind == "insert" and text.isupper() and len(text) < 30):
        is_centred = style.centred_cues or style.centred_speech
        return [(text, centre - len(text) // 2 if is_centred else style.cue_indent)]
    if kind == "transition":
        return [(text, style.margin + random.choice([0, 45, 45]) * (style.cue_indent > style.margin))]
    if kind in ("heading", "action"):
        return [(row, style.margin) for row in _wrap_text(text, style.action_width, style, random)]
    width = style.speech_width - 10 * (kind == "parenthetical")
    indent = style.parenthetical_indent if kind == "parenthetical" else style.speech_indent
    rows = _wrap_text(text, width, style, random)
    return [
        (row, max(style.speech_indent, centre - len(row) // 2) if style.centred_speech else indent)
        for row in rows
    ]


def _wrap_text(text: str, width: int, style: PrintStyle, random: Random) -> list[str]:
    rows: list[str] = []
    while True:
        limit = width + int((2 * random.random() - 1) * style.width_jitter)
        if random.random() < style.early_wrap_rate:
            limit = random.randint(3, 25)
        end = text.rfind(" ", 0, limit + 1)
        if len(text) <= limit or end < 1:
            return [*rows, text]
        rows.append(text[:end])
        text = text[end + 1 :]
