"""Splits an element's text into sentences that can each be deleted without leaving a fragment."""

import re

_BOUNDARY = re.compile(r"""(?<!\w)(\w*+)(?<![.!?…])([.!?…]++)["”’')]* (?=\W{0,9}(\w+))""")
_ABBREVIATIONS = re.compile(r"(?i)mrs?|ms|drs?|st|[js]r|lt|sgt|capt|col|gen|det|prof|rev|mt|vs|etc")
_OPEN_ENDINGS = ("...", "…")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Half-open character ranges. A dash or a semicolon is no boundary, and neither is any punctuation
    inside quotation marks or brackets."""
    starts, depth, quote_count, offset = [0], 0, 0, 0
    for match in _BOUNDARY.finditer(text):
        segment, offset = text[offset : match.end()], match.end()
        depth = max(0, depth + sum(map(segment.count, "(“")) - sum(map(segment.count, ")”")))
        quote_count += segment.count('"')
        if not depth and quote_count % 2 == 0 and _is_boundary(*match.groups()):
            starts.append(match.end())
    return list(zip(starts, [*(start - 1 for start in starts[1:]), len(text)], strict=True))


def _is_boundary(word: str, punctuation: str, next_word: str) -> bool:
    if next_word[0].islower():
        return False
    if punctuation.endswith(_OPEN_ENDINGS):
        return next_word != "I" and not next_word.isupper()
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    return punctuation != "." or not (is_initial or _ABBREVIATIONS.fullmatch(word))
