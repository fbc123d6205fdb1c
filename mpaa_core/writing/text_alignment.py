"""Finds a script's characters in another rendering of it, such as a PDF's text layer, in linear time."""

import unicodedata
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from mpaa_core.drafts.diff import iterate_scene_texts
from mpaa_core.rating.incidents import TextSpan, get_element_text
from mpaa_core.script import Script

_UNMATCHED = -1
_GRAM_LENGTHS = (32, 12, 6)
_MAX_DRIFT = 400  # characters between a local match and the position that its neighbour predicts


def extract_letters(text: str) -> str:
    """The letters and digits of `text`, without case or accents, which file formats do not preserve."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


class ScriptLetters:
    """`text` concatenates `extract_letters` of every heading and element of a script."""

    def __init__(self, script: Script) -> None:
        self._script = script
        texts = {
            (scene_index, element): extract_letters(text)
            for scene_index, scene in enumerate(script.scenes)
            for element, text in iterate_scene_texts(scene)
        }
        self.text = "".join(texts.values())
        self._keys, self._starts = list(texts), [*accumulate(map(len, texts.values()), initial=0)]
        self._starts_by_key = dict(zip(self._keys, self._starts, strict=False))

    def get_range(self, scene_index: int, span: TextSpan) -> range:
        """The offsets of `span` in `text`."""
        text = get_element_text(self._script.scenes[scene_index], span.element)
        start = self._starts_by_key[scene_index, span.element] + len(extract_letters(text[: span.start]))
        return range(start, start + len(extract_letters(text[span.start : span.end])))

    def get_element(self, offset: int) -> tuple[int, int]:
        """The scene index and element index of the letter at `offset` in `text`."""
        return self._keys[bisect_right(self._starts, offset) - 1]


class LetterAlignment:
    """Heckel's algorithm: pair the n-grams that occur equally often in `source` and `target`, and extend each
    pair in both directions. It tolerates insertions (page headers) and reordering (dual dialogue)."""

    def __init__(self, source: str, target: str) -> None:
        self._source, self._target = source, target
        self._forward = array("i", [_UNMATCHED]) * len(source)
        self._backward = array("i", [_UNMATCHED]) * len(target)
        for length in _GRAM_LENGTHS:
            target_grams = _index_grams(target, self._backward, length)
            for gram, offsets in _index_grams(source, self._forward, length).items():
                if len(target_offsets := target_grams.get(gram, ())) == len(offsets):
                    for pair in zip(offsets, target_offsets, strict=True):
                        self._extend_match(*pair)

    def map_range(self, offsets: range) -> list[int]:
        """The offsets in `target` of the letters at `offsets` in `source`. Absent letters are omitted."""
        matches = [self._forward[offset] for offset in offsets if self._forward[offset] != _UNMATCHED]
        if len(matches) == len(offsets) or (expected := self.find_nearest(offsets.start)) is None:
            return matches
        letters = self._source[offsets.start : offsets.stop]
        start = self._target.find(letters, expected, expected + _MAX_DRIFT + len(letters))
        return matches if start < 0 else [*range(start, start + len(letters))]

    def find_nearest(self, offset: int) -> int | None:
        """The offset in `target` of the last matched letter at or before `offset`, else of the next one."""
        last = min(offset, len(self._source) - 1)
        candidates = (range(last, -1, -1), range(last + 1, len(self._source)))
        matches = (self._forward[index] for indexes in candidates for index in indexes)
        return next((match for match in matches if match != _UNMATCHED), None)

    @property
    def matched_fraction(self) -> float:
        return 1 - self._forward.count(_UNMATCHED) / max(len(self._source), 1)

    def _extend_match(self, source_offset: int, target_offset: int) -> None:
        for step in (1, -1):
            i, j = source_offset - (step < 0), target_offset - (step < 0)
            while (
                0 <= i < len(self._source)
                and 0 <= j < len(self._target)
                and self._forward[i] == self._backward[j] == _UNMATCHED
                and self._source[i] == self._target[j]
            ):
                self._forward[i], self._backward[j] = j, i
                i, j = i + step, j + step
            if (i, j) == (source_offset, target_offset):
                return


def _index_grams(text: str, matches: Sequence[int], length: int) -> dict[str, list[int]]:
    grams = defaultdict(list)
    for offset in _iterate_unmatched(matches, length):
        grams[text[offset : offset + length]].append(offset)
    return grams


def _iterate_unmatched(matches: Sequence[int], length: int) -> Iterator[int]:
    """Yield each offset at which `length` consecutive letters are unmatched."""
    run_length = 0
    for offset, match in enumerate(matches):
        run_length = run_length + 1 if match == _UNMATCHED else 0
        if run_length >= length:
            yield offset - length + 1
