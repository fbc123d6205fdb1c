"""Decides how a profane word can be removed so that its line stays grammatical.

An intensifier or an interjection is deleted. Any other use is replaced by the writer, or its sentence is cut.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from mpaa_core.drafts.cuts import Cut
from mpaa_core.drafts.sentences import split_sentences
from mpaa_core.rating.rules import Use
from mpaa_core.script import Scene

_CONTEXT_LENGTH = 60  # characters on either side of the word
_MIN_REMAINING_WORDS = 3  # of a sentence, after an opening interjection is deleted


def _compile_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("'", "['’]"), re.IGNORECASE | re.VERBOSE)


_F = r"f[uc*]{2}[k*]"
_ADJECTIVE = rf"(?:(?:m[ou]th(?:er|a)[ -]?)?{_F}(?:ing|in'?|en)|god[ -]?dam(?:n|ned|m)?|damn(?:ed)?)"
_INTENSIFIER = _compile_pattern(_ADJECTIVE)
# After the word, these show that it is a verb, a noun, a predicate or part of an idiom.
_NOT_MODIFIED = _compile_pattern(
    r"""\ (?:with?|wid|a?round|up|out|about|over|off|on|in|at|to|of|for|from|by|as|like\ an?|and|or
    |but|if|when|while|because|since|until|that|this|these|those|what|who|how|why|where|whether|an?|the
    |me|you|ya|him|her|them|'?em|us|it|i|he|she|we|they|my|your|his|our|their|each|\w+sel(?:f|ves)
    |(?:some|any|every)(?:one|body)|is|was|are|well|near|straight|right(?!\ \w)|sakes?|hell
    |anymore|again|now|here|there|all|too|either)\b"""
)
_VERB_CONTEXT = _compile_pattern(
    r"(?:\b(?:be|been|is|was|were|are|am|stop|start(?:ed)?|keep|like|of)|'(?:s|re|m))\ $"
)
_INFIX_CONTEXT = _compile_pattern(r"\b(?:right|so|too)\ $")
_NOUN_CONTEXT = _compile_pattern(r"\b(?:g[ia]ves?|giving|worth)\ a\ (?:good\ )?$")

_EXPLETIVE = _compile_pattern(rf"{_F}|hell|shit")
_THE = rf"the\ (?:{_ADJECTIVE}\ )?"
_AFTER_QUESTION_WORD = _compile_pattern(
    rf"\b(?:(?:what|who|where|why|how|when)(?:ever)?|wherever)\ ((?:in\ (?:{_THE})?|{_THE}))$"
)
_AFTER_PHRASAL_VERB = _compile_pattern(
    r"""\b(?:get(?:s|ting|tin')?|got|shut|stay|back|calm|sit|wake|leave|hurry|keep|move|slow|grow|chill|lay
    |step|stand|go|come|put\ \w+|let's)\ (?:(?:me|him|her|us|them|it|you|(?:this|that|your|my)\ \w+)\ )?"""
    rf"({_THE})$"
)
_PARTICLE = _compile_pattern(r"\ (?:out|outta|up|off|away|down|back|over|in|on|alone|home|here)\b")
_COMPARISON = _compile_pattern(r"(?<!\bas\ )\b\w+\ (as\ )$")

_PREFIX = r"(?:(?:oh+|ah+|aw+|holy|jesus|god)\ )*"
_INTERJECTION = _compile_pattern(
    rf"""{_PREFIX}(?:{_ADJECTIVE}\ )?(?:f+u+c+k+|{_F}|sh+i+t+|hell|crap|(?:god[ -]?)?dam[nm]*(?:\ ?it)?
    |bullshit|(?:{_F}|damn)\ (?:it|me)|sons?[ -]of[ -]a[ -]bitch|for\ {_F}'?s?\ sakes?)"""
)
_CURSE = _compile_pattern(rf"(?:{_F}|(?:god\ ?)?damn)\ (?:you|that|this|off|him|her|them|'em|yeah|yes|no)")
_VOCATIVE = _compile_pattern(
    rf"""(?:(?:you|ya)\ (?:(?:little|stupid|dumb|fat|old|crazy|sick|lying|dirty|miserable|big)\ )*)?
    (?:{_ADJECTIVE}\ )?(?:(?:m[ou]th(?:er|a)[ -]?)?{_F}(?:er|a|face|head)s?|{_F}s?|bitch(?:es)?|bastards?
    |assholes?|cunts?|cocksuckers?|pricks?|(?:dick|shit)heads?|dipshit|(?:dumb|jack)ass|nigg\w+|fag\w*|whore
    |sons?[ -]of[ -]a[ -]bitch|piece\ of\ shit)"""
)
_CLAUSE_START = re.compile(r""".*(?:^|[,.!?…"“]|--|[—–]| - ) ?""")
_CLAUSE_END = re.compile(r"[,.!?…]| ?(?:--|[—–])| - |$")
_INCOMPLETE = _compile_pattern(
    r"\b(?:(?:an?|the|of|to|my|your|some|like|said|says?|word),|\w+\ ?(?:\.\.+|…|-+|[—–]))\ ?$"
)
_SON_OF_A = _compile_pattern(r"\bsons?[ -]of[ -](?:a[ -])?$")
_CONTRACTION = _compile_pattern(r"'(?:s|d|re)$")
_TERMINAL = re.compile(r"""(?<!\.)[.!?]["”’')]*$""")


class ProfanityCuts(NamedTuple):
    """`word` is what a typed word replaces. `deletion` is None where deleting would break the sentence."""

    word: Cut
    deletion: Cut | None
    sentence: tuple[Cut, ...]


def create_profanity_cutter() -> Callable[[Scene, Use], ProfanityCuts]:
    """A function that gives the cuts for one use. It splits an element once for consecutive uses in it."""
    split = lru_cache(4)(split_sentences)

    def find_profanity_cuts(scene: Scene, use: Use) -> ProfanityCuts:
        text = scene.elements[use.element].text
        spans = split(text)
        low, high = spans[bisect_right(spans, (use.start, len(text))) - 1]
        start, end = use.start, use.end
        if phrase := _SON_OF_A.search(text, max(0, start - len("sons of a ")), start):
            start = phrase.start()
        if contraction := _CONTRACTION.search(text, start, end):
            end = contraction.start()
        before, after = (
            text[max(low, start - _CONTEXT_LENGTH) : start],
            text[end : min(high, end + _CONTEXT_LENGTH)],
        )
        word = Cut(use.scene, use.element, start, end, "word")
        sentence = tuple(_extend_sentence(scene, Cut(use.scene, use.element, low, high, "line"), split))
        margins = None if use.sexual else _find_deletion(before, text[start:end], after)
        deletion = margins and word._replace(start=start - margins[0], end=end + margins[1])
        if deletion and deletion.start == low and min(sentence).element < use.element:
            deletion = None  # it continues a sentence from above a parenthetical
        return ProfanityCuts(word, deletion, sentence)

    return find_profanity_cuts


def _find_deletion(before: str, word: str, after: str) -> tuple[int, int] | None:
    """How many characters of `before` and `after` are deleted with `word`, or None if it is not removable."""
    if _is_intensifier(before, word, after):
        return 0, 0
    if _EXPLETIVE.fullmatch(word):
        continues = bool(re.match(r"['’]| \w", after))
        if (match := _AFTER_QUESTION_WORD.search(before)) and (continues or "?" in after[:2]):
            return len(match[1]), 0
        if (match := _AFTER_PHRASAL_VERB.search(before)) and _PARTICLE.match(after):
            return len(match[1]), 0
        if match := _COMPARISON.search(before):
            return (len(match[1]), 0) if not continues or match[0].lower().startswith("sure") else None
    return _find_interjection(before, word, after)


def _is_intensifier(before: str, word: str, after: str) -> bool:
    if not _INTENSIFIER.fullmatch(word) or not re.match(r" \w", after):
        return False
    if _NOT_MODIFIED.match(after):
        return bool(_INFIX_CONTEXT.search(before))
    is_before_name = after[1].isupper() and not word.isupper()
    return not _NOUN_CONTEXT.search(before) and not (is_before_name and _VERB_CONTEXT.search(before))


def _find_interjection(before: str, word: str, after: str) -> tuple[int, int] | None:
    """The margins of a clause that is wholly an interjection or a term of abuse."""
    clause_start, clause_end = _CLAUSE_START.match(before), _CLAUSE_END.search(after)
    if not clause_start or not clause_end:
        return None
    preceding, head = before[: clause_start.end()], before[clause_start.end() :]
    tail, following = after[: clause_end.start()], after[clause_end.start() :]
    clause = head + word + tail
    is_first, following_count = not re.search(r"\w", preceding), len(re.findall(r"[\w'’]+", following))
    if preceding.endswith(('"', "“")) or _INCOMPLETE.search(preceding):
        return None
    if is_first and following_count and following_count < _MIN_REMAINING_WORDS:
        return None
    is_removable = (
        _INTERJECTION.fullmatch(clause)
        or (_VOCATIVE.fullmatch(clause) and (is_first or preceding.endswith(", ")))
        or (_CURSE.fullmatch(clause) and is_first and not following_count)
    )
    return (len(head), len(tail)) if is_removable else None


def _extend_sentence(
    scene: Scene, sentence: Cut, split: Callable[[str], list[tuple[int, int]]]
) -> Iterator[Cut]:
    """The sentence, with its continuations across the parentheticals of its speech."""
    yield sentence
    if scene.elements[sentence.element].kind != "dialogue":
        return
    for step in (-1, 1):
        part = sentence
        while (part.start == 0) if step < 0 else (part.end == len(scene.elements[part.element].text)):
            index = part.element + step
            while 0 <= index < len(scene.elements) and scene.elements[index].kind == "parenthetical":
                index += step
            if not 0 <= index < len(scene.elements) or scene.elements[index].kind != "dialogue":
                break
            first, second = (scene.elements[i].text for i in sorted((part.element, index)))
            if _TERMINAL.search(first[-4:]) or second.lstrip(".…- ")[:1].isupper():
                break
            start, end = split(scene.elements[index].text)[-1 if step < 0 else 0]
            part = Cut(part.scene, index, start, end, "line")
            yield part
