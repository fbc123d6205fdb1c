"""Replaces ranges of a file's source text, and leaves the surrounding markup and spacing unchanged."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from mpaa_core.drafts.diff import TOKEN, find_changed_ranges

OFF_SCREEN_PREFIX = "Off screen: "  # of the note that holds an off-screen action

_SPACED_TOKEN = re.compile(rf" ?(?:{TOKEN.pattern})")


class Patch(NamedTuple):
    start: int
    end: int
    text: str = ""


def apply_patches(text: str, patches: Iterable[Patch]) -> str:
    """`patches` must not overlap. Insertions at one offset are applied in the order given."""
    pieces, offset = [], 0
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.end)):
        pieces += [text[offset : patch.start], patch.text]
        offset = max(offset, patch.end)
    return "".join([*pieces, text[offset:]])


def compute_word_patches(old: str, new: str) -> list[Patch]:
    """The patches that turn `old` into `new`. Each covers whole words, with their leading space."""
    old_tokens, new_tokens = (_SPACED_TOKEN.findall(f" {text}") for text in (old, new))
    starts = [*accumulate(map(len, old_tokens), initial=-1)]
    patches = []
    for removed, added in find_changed_ranges(old_tokens, new_tokens):
        start, end = starts[removed.start], starts[removed.stop]
        text = "".join(new_tokens[added.start : added.stop])
        if start < 0:  # the first word has no leading space, so it includes the trailing one
            has_space = end < len(old) and bool(old) and not (removed and added)
            start, end, text = 0, max(end + has_space, 0), (text + " " * has_space)[1:]
        patches.append(Patch(start, end, text))
    return patches


def create_source_patches(source: str, old: str, new: str) -> list[Patch] | None:
    """Patches for `source`, which parses as `old`, so that it parses as `new`. No patch covers markup such
    as emphasis. None if `old` is not a subsequence of `source`."""
    spans, offset = [], 0
    for character in old:
        if character == " ":
            while offset < len(source) and not (source[offset].isspace() or source[offset].isalnum()):
                offset += 1
            start = offset
            while offset < len(source) and source[offset].isspace():
                offset += 1
        else:
            while offset < len(source) and source[offset].casefold() != character.casefold():
                offset += 1
            start, offset = offset, offset + 1
        spans.append((start, offset))
    if offset > len(source):
        return None
    patches = []
    for start, end, text in compute_word_patches(old, new):
        # A retained space is not patched: it may be a line break, or precede an emphasis mark.
        if start < end and text[:1] == old[start] == " ":
            start, text = start + 1, text[1:]
        elif (
            not text
            and old[start] == old[end : end + 1] == " " != source[spans[start][0] : spans[start + 1][0]]
        ):
            start, end = start + 1, end + 1  # the trailing space is deleted instead
        if start == end:
            offset = spans[start - 1][1] if start else spans[0][0]
            patches.append(Patch(offset, offset, text))
        for index in range(start, end):
            patches.append(Patch(*spans[index], text if index == start else ""))
    return patches
