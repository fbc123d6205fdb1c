"""A cut, and the text that results from applying it."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from mpaa_core.drafts.revision import (
    Lines,
    Revision,
    list_element_positions,
    put_off_screen,
    reword_line,
    strike_line,
)
from mpaa_core.rating.incidents import TextSpan
from mpaa_core.script import Script

_CLAUSE_END = re.compile(r"(?:^|[.!?…][\"”’)]?|-|[—–])$")
_SENTENCE_END = re.compile(r"(?:^|(?<!\.)[.!?][\"”’)]?)$")
_ARTICLE = re.compile(r"(?i)(?<![\w'’-])(a)n?$")
_CLOSING_PUNCTUATION = tuple(",.!?;:…)”")
_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni(?![dmn])|u[bfklrstv][aeiou]|eu|ewe|onc?e\b)[aeiou]|hour|hono|hones|heir|8|1[18]\b)"
    r"|[FHLMNRSX](?:[B-DF-HJ-NP-TV-XZ]+I?)?\b"  # spelled out, as in "an FBI agent"
)


class Cut(NamedTuple):
    """A character range of one element. It is deleted, unless it has a `replacement` typed by the writer,
    or `is_off_screen`, which applies to a whole action element. A "line" is one or more whole sentences."""

    scene: int
    element: int
    start: int
    end: int
    size: Literal["word", "line"]
    is_off_screen: bool = False
    replacement: str = ""

    @property
    def span(self) -> TextSpan:
        return TextSpan(self.element, self.start, self.end)

    def overlaps(self, other: "Cut") -> bool:
        is_same_element = (self.scene, self.element) == (other.scene, other.element)
        return is_same_element and self.start < other.end and other.start < self.end

    def get_text(self, script: Script) -> str:
        return self.span.get_text(script.scenes[self.scene])

    def get_page(self, script: Script) -> int:
        return script.scenes[self.scene].elements[self.element].get_page(self.start)


def select_outermost(cuts: Iterable[Cut]) -> list[Cut]:
    """The cuts in script order, without those that start inside an earlier or longer one."""
    selected: list[Cut] = []
    for cut in sorted(cuts, key=lambda c: (c.scene, c.element, c.start, -c.end, not c.is_off_screen)):
        if not (selected and selected[-1].overlaps(cut)):
            selected.append(cut)
    return selected


def make_cuts(revision: Revision, cuts: Iterable[Cut]) -> Revision:
    """Apply `cuts`, which refer to `revision.script`, as one step."""
    by_scene = groupby(select_outermost(cuts), key=lambda cut: revision.origins[cut.scene])
    return revision.apply_step(
        {scene: cut_lines(revision.get_lines(scene), [*group]) for scene, group in by_scene}
    )


def cut_lines(lines: Lines, cuts: Sequence[Cut]) -> Lines:
    """Apply one scene's cuts, which are in order and do not overlap."""
    positions = list_element_positions(lines)
    for element, group in groupby(cuts, key=lambda cut: cut.element):
        position, element_cuts = positions[element], list(group)
        if element_cuts[0].is_off_screen:
            lines = put_off_screen(lines, position)
            continue
        lines = reword_line(lines, position, cut_text(lines[position].text, element_cuts))
        previous = positions[max(element - 1, 0)]
        is_dialogue_struck = (lines[position].kind, lines[position].state) == ("dialogue", "struck")
        if is_dialogue_struck and lines[previous].kind == "parenthetical":
            lines = strike_line(lines, previous)  # it directed the deleted dialogue
    return lines


def cut_text(text: str, cuts: Sequence[Cut]) -> str:
    """Apply one element's cuts, which are in order and do not overlap."""
    for cut in reversed(cuts):
        before, removed, after = text[: cut.start], text[cut.start : cut.end], text[cut.end :]
        if cut.replacement:
            text = _replace_words(before, removed, after, cut.replacement)
        elif cut.size == "word":
            text = _delete_words(before, removed, after)
        else:
            text = before + after.lstrip()
    return text.strip() if any(map(str.isalnum, text)) else ""


def _replace_words(before: str, removed: str, after: str, replacement: str) -> str:
    """The replacement takes the capitals of the removed words, and the article before it agrees with it."""
    opening = before.rstrip('"“( ')
    if removed.isupper():
        replacement = replacement.upper()
    elif removed[0].isupper() and _CLAUSE_END.search(opening, max(0, len(opening) - 2)):
        replacement = _capitalize_first(replacement)
    if before.endswith(" "):
        before = _match_article(before[:-1], replacement) + " "
    if after.startswith(_CLOSING_PUNCTUATION):
        replacement = replacement.rstrip(after[0]) or replacement
    return before + replacement + after


def _delete_words(before: str, removed: str, after: str) -> str:
    """Join `before` and `after`, and correct the punctuation, the capital and the article at the boundary."""
    opens_quote = before.endswith(('"', "“", "("))
    is_contraction = after.startswith(("'", "’"))
    before, after = before.rstrip(), after.lstrip()
    tail = max(0, len(before) - 3)
    if opens_quote or _CLAUSE_END.search(before, tail):
        after = after.lstrip(",.!?;:…—–- ")
        if removed[0].isupper() and (
            opens_quote or not removed.isupper() or _SENTENCE_END.search(before, tail)
        ):
            after = _capitalize_first(after)
    elif not after or after.startswith((*_CLOSING_PUNCTUATION, "-", "—", "–")):
        before = before.removesuffix(",")
    else:
        before = _match_article(before, after)
    is_joined = opens_quote or is_contraction or after.startswith(_CLOSING_PUNCTUATION) or not before
    return before + ("" if is_joined else " ") + after


def _match_article(before: str, following: str) -> str:
    """If `before` ends in "a" or "an", choose the form that precedes `following`."""
    article = _ARTICLE.search(before, max(0, len(before) - 2))
    if not article:
        return before
    suffix = "N" if article[1].isupper() and following[:2].isupper() else "n"
    return before[: article.end(1)] + suffix * bool(_VOWEL_SOUND.match(following.lstrip("\"“'‘")))


def _capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]
