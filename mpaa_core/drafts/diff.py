"""Word-level diffs between two texts, or two versions of a scene."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from mpaa_core.rating.incidents import TextSpan
from mpaa_core.script import HEADING, Scene

TOKEN = re.compile(r"\w+(?:['’*]+\w+)*|\S")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "--", "…": "..."})
# Matching takes quadratic time at worst, so a longer run of changes is marked whole.
_MAX_MATCH_LENGTH = 3_000


def fold_text(text: str) -> str:
    """Fold the case, quotes and dashes of `text`, which vary between file formats."""
    return text.casefold().translate(_TYPOGRAPHY)


def iterate_scene_texts(scene: Scene) -> Iterator[tuple[int, str]]:
    if scene.heading:
        yield HEADING, scene.heading
    yield from enumerate(element.text for element in scene.elements)


def find_changed_ranges(old: Sequence[str], new: Sequence[str]) -> list[tuple[range, range]]:
    """Return (range in `old`, range in `new`) for each changed run."""
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    before, after = range(head, len(old) - tail), range(head, len(new) - tail)
    if min(len(before), len(after)) > _MAX_MATCH_LENGTH:
        return [(before, after)]
    matcher = SequenceMatcher(None, old[head : before.stop], new[head : after.stop])
    return [(before[a:b], after[c:d]) for change, a, b, c, d in matcher.get_opcodes() if change != "equal"]


def find_changed_words(old: Scene, new: Scene) -> tuple[list[TextSpan], list[TextSpan]]:
    """Return the spans removed from `old`, and the spans added in `new`."""
    (old_words, old_spans), (new_words, new_spans) = _tokenize_scene(old), _tokenize_scene(new)
    runs = find_changed_ranges(old_words, new_words)
    removed = [span for run, _ in runs for span in _merge_spans(old_spans[run.start : run.stop])]
    added = [span for _, run in runs for span in _merge_spans(new_spans[run.start : run.stop])]
    return removed, added


def _tokenize_scene(scene: Scene) -> tuple[list[str], list[TextSpan]]:
    matches = [
        (element, match) for element, text in iterate_scene_texts(scene) for match in TOKEN.finditer(text)
    ]
    return [fold_text(match[0]) for _, match in matches], [TextSpan(e, *match.span()) for e, match in matches]


def _merge_spans(words: list[TextSpan]) -> list[TextSpan]:
    spans: dict[int, TextSpan] = {}
    for word in words:
        spans[word.element] = spans.get(word.element, word)._replace(end=word.end)
    return list(spans.values())
