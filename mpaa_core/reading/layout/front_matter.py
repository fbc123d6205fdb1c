"""Detects the non-script parts of a laid-out screenplay: title page, cast page and outline."""

import re
from collections import Counter

from mpaa_core.reading.conventions import ends_sentence, is_capitalized, is_shot, is_transition, split_heading
from mpaa_core.reading.layout.dialogue_classifier import compute_spoken_log_odds
from mpaa_core.reading.layout.features import parse_cue_name
from mpaa_core.reading.layout.lines import LayoutLine
from mpaa_core.reading.script_builder import ParsedDocument

_CREDIT = re.compile(
    r"(?i:(?:(?:an? )?(?:original |short )?(?:written|screen ?play|story|teleplay|created|script|film)"
    r"(?: and directed)? )?by):?(?:$| [A-Z][^!?]{0,60}(?<![.,])$)"
    r"|(?i:based (?:up)?on\b|copyright\b|©|all rights reserved|(?:an )?original screenplay$)"
    r"|(?i:(?:\w+ ){0,2}(?:first|second|third|final|revised|shooting|production|\d\w\w) "
    r"(?:\w+ )?(?:draft|script)\b)"
    r"|.{0,40}\w@\w+\.\w"
)
_CAST_TITLE = re.compile(r"(?i)(?:the )?(?:cast|characters|sets|locations)(?: list| of characters)?:?")
_CAST_ENTRY = re.compile(r"[A-Z][A-Z .'’-]{1,30} {3}\S")
_MAX_TITLE_LINES = 200
_MAX_TITLE_WORDS = 150


def remove_title_page(lines: list[LayoutLine], parsed: ParsedDocument) -> list[LayoutLine]:
    script_start = next(
        (index for index in range(min(len(lines), _MAX_TITLE_LINES)) if _opens_script(lines, index)), None
    )
    if script_start is None:
        return lines
    end = _find_title_end(lines, script_start)
    page_starts = [index for index in range(1, script_start + 1) if lines[index].turned]
    for start, stop in zip([0, *page_starts], page_starts, strict=False):
        page = lines[start:stop]
        unnumbered = page[0].page is not None and page[0].page < 1
        if start <= end and (start < end or unnumbered or (end and _is_cast_page(page))):
            end = max(end, stop) if page[0].page is not None or start == end else end
    if end:
        parsed.title = lines[0].text.strip('"“”') if not _CREDIT.match(lines[0].text) else None
        parsed.record_omission("title page", " ".join(line.text for line in lines[:end]))
    return lines[end:]


def _opens_script(lines: list[LayoutLine], index: int) -> bool:
    text = lines[index].text
    if split_heading(text) or is_transition(text):
        return True
    if index + 1 == len(lines) or _CREDIT.match(text):
        return False
    name, below = parse_cue_name(text), lines[index + 1]
    if not name or not is_capitalized(name) or _CREDIT.match(below.text) or (below.gap and below.turned):
        return False
    log_odds = compute_spoken_log_odds(below.text, frozenset())
    return log_odds > 2 or (
        not below.gap and (log_odds > 1 or ends_sentence(below.text)) and not below.text.isupper()
    )


def _find_title_end(lines: list[LayoutLine], script_start: int) -> int:
    """Return the end index of the title page: its last credit and any following names and addresses."""
    end, word_count = 0, 0
    for index, line in enumerate(lines[:script_start]):
        word_count += line.text.count(" ") + 1
        if word_count > _MAX_TITLE_WORDS or (end and line.turned):
            break
        if _CREDIT.match(line.text):
            end = index + 1
        elif line.text[-1] in ".!?" and line.text.count(" ") > 4 and not line.text.istitle():
            break
        elif (
            end == index > 0 and len(line.text) < 50 and not is_shot(line.text) and line.text[-1] not in ":!?"
        ):
            end += line.text[-1] != "." or lines[index - 1].text.lower().endswith("by") or not line.gap
    return end


def _is_cast_page(page: list[LayoutLine]) -> bool:
    return (
        bool(_CAST_TITLE.fullmatch(page[0].text))
        or sum(bool(_CAST_ENTRY.match(line.spaced)) for line in page) > 2
    )


def remove_outline(lines: list[LayoutLine], parsed: ParsedDocument) -> list[LayoutLine]:
    """Remove Final Draft's printed outline, identified by its different font and its margin."""
    families = {font: font.rpartition("+")[2][:4].lower() for font in {line.font for line in lines}}
    if len(set(families.values())) < 2:
        return lines
    family_counts = Counter(families[line.font] for line in lines if line.text.isupper())
    body_family = max(family_counts, key=lambda family: family_counts[family], default="")
    indents = Counter(
        line.indent for line in lines if families[line.font] == body_family and not line.text.isupper()
    )
    margin = min((indent for indent, count in indents.items() if count > indents.total() / 20), default=0)
    # Without action of its own at that margin, the other typeface may itself be the action.
    headings = [
        line.indent for line in lines if families[line.font] == body_family and split_heading(line.text)
    ]
    margin = min(margin, max(headings, default=0))
    remaining = []
    for line in lines:
        if families[line.font] != body_family and line.indent < margin - 2 and not split_heading(line.text):
            parsed.record_omission("outline line", line.text)
        else:
            remaining.append(line)
    return remaining
