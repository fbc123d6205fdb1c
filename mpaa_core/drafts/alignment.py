"""Pairs the scenes of two drafts by their text, since headings repeat and numbers change."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Literal

from mpaa_core.drafts.diff import fold_text, iterate_scene_texts
from mpaa_core.script import Scene, Script

Status = Literal["same", "edited", "moved", "added", "removed"]

_WORD = re.compile(r"\w+")
# Line wrapping adds spaces and hyphens, and some formats add a parenthetical's brackets.
_LAYOUT = re.compile(r"[\s()-]+")
_MAX_PHRASE_SCENES = 25  # a phrase that is in more scenes than this identifies none of them
# The similarity at which two scenes are paired: anywhere, and between the same two unmoved scenes.
_MIN_SIMILARITY, _MIN_LOCAL_SIMILARITY = 0.35, 0.12


@dataclass(frozen=True, slots=True)
class Pairing:
    """`old` and `new` index each draft's scenes. A scene that was rewritten and also moved is "edited",
    with `moved` set."""

    status: Status
    old: int | None
    new: int | None
    moved: bool = False


def align_scenes(old: Script, new: Script) -> tuple[Pairing, ...]:
    """Every scene of both drafts once, in the new draft's order, with removed scenes at their old index."""
    olds, news = ([_create_key(scene) for scene in script.scenes] for script in (old, new))
    pairs: dict[int, int] = {}
    counts = Counter(olds), Counter(news)
    unique = {key for key in olds if counts[0][key] == counts[1][key] == 1}
    _pair_equal(pairs, [w if w in unique else None for w in olds], news)
    _pair_equal(pairs, *_add_segments(pairs, olds, news))
    _pair_equal(pairs, olds, news)

    similarities = sorted(_compute_similarities(pairs, old.scenes, new.scenes), key=lambda each: -each[0])
    _pair_first(pairs, [(a, b) for similarity, a, b in similarities if similarity >= _MIN_SIMILARITY])
    old_segments, new_segments = _assign_segments(pairs, len(olds), len(news))
    near = [
        (a, b)
        for score, a, b in similarities
        if score >= _MIN_LOCAL_SIMILARITY and old_segments[a] == new_segments[b]
    ]
    _pair_first(pairs, near)
    headings = ([_strip_layout(scene.heading or "") for scene in script.scenes] for script in (old, new))
    _pair_equal(pairs, *_add_segments(pairs, *headings))
    return tuple(_list_pairings(pairs, olds, news))


def _strip_layout(text: str) -> str:
    return _LAYOUT.sub("", fold_text(text))


def _create_key(scene: Scene) -> tuple[tuple[bool, str], ...]:
    """The scene's words, split at each boundary between dialogue and other text."""
    runs = groupby(scene.elements, key=lambda element: element.kind == "dialogue")
    texts = (
        (is_spoken, "".join(element.text + element.extension for element in run)) for is_spoken, run in runs
    )
    return tuple(
        (is_spoken, _strip_layout(text)) for is_spoken, text in ((False, scene.heading or ""), *texts)
    )


def _pair_equal(pairs: dict[int, int], olds: Sequence[Hashable], news: Sequence[Hashable]) -> None:
    paired = set(pairs.values())
    unpaired: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index, key in enumerate(news):
        if index not in paired:
            unpaired[key].append(index)
    for index, key in enumerate(olds):
        if index not in pairs and unpaired[key]:
            pairs[index] = unpaired[key].popleft()


def _pair_first(pairs: dict[int, int], candidates: list[tuple[int, int]]) -> None:
    paired = set(pairs.values())
    for old, new in candidates:
        if old not in pairs and new not in paired:
            pairs[old] = new
            paired.add(new)


def _compute_similarities(
    pairs: dict[int, int], olds: Sequence[Scene], news: Sequence[Scene]
) -> Iterator[tuple[float, int, int]]:
    """For unpaired scenes: the two-word phrases that they share, over the geometric mean of their sizes,
    so that a scene still matches after it has been cut to a fraction."""
    paired = set(pairs.values())
    phrases = {index: _extract_bigrams(scene) for index, scene in enumerate(news) if index not in paired}
    scenes_by_phrase = defaultdict(list)
    for index, bigrams in phrases.items():
        for phrase in bigrams:
            scenes_by_phrase[phrase].append(index)
    for old, scene in enumerate(olds):
        if old not in pairs:
            bigrams = _extract_bigrams(scene)
            shared = Counter(
                new
                for p in bigrams
                if len(scenes_by_phrase[p]) <= _MAX_PHRASE_SCENES
                for new in scenes_by_phrase[p]
            )
            for new in sorted(shared, key=lambda new: (-shared[new], new))[:_MAX_PHRASE_SCENES]:
                yield len(bigrams & phrases[new]) / (len(bigrams) * len(phrases[new])) ** 0.5, old, new


def _extract_bigrams(scene: Scene) -> set[tuple[str, str]]:
    return set(pairwise(_WORD.findall(fold_text(" ".join(text for _, text in iterate_scene_texts(scene))))))


def _find_unmoved(pairs: dict[int, int]) -> dict[int, int]:
    """The longest increasing subsequence of `pairs`."""
    ends: list[int] = []
    predecessors: dict[int, int | None] = {}
    for old in sorted(pairs):
        length = bisect_left(ends, pairs[old], key=pairs.__getitem__)
        predecessors[old] = ends[length - 1] if length else None
        ends[length : length + 1] = [old]
    unmoved, last = {}, ends[-1] if ends else None
    while last is not None:
        unmoved[last], last = pairs[last], predecessors[last]
    return unmoved


def _assign_segments(pairs: dict[int, int], old_count: int, new_count: int) -> tuple[list[int], list[int]]:
    """Return each scene's segment index, for both drafts: the count of unmoved scenes before it."""
    unmoved = _find_unmoved(pairs)
    unmoved_new = set(unmoved.values())
    return (
        list(accumulate(int(index in unmoved) for index in range(old_count))),
        list(accumulate(int(index in unmoved_new) for index in range(new_count))),
    )


def _add_segments(
    pairs: dict[int, int], olds: Sequence[Hashable], news: Sequence[Hashable]
) -> tuple[list[Hashable], list[Hashable]]:
    old_segments, new_segments = _assign_segments(pairs, len(olds), len(news))
    return list(zip(old_segments, olds, strict=True)), list(zip(new_segments, news, strict=True))


def _list_pairings(
    pairs: dict[int, int], olds: Sequence[Hashable], news: Sequence[Hashable]
) -> Iterator[Pairing]:
    unmoved = _find_unmoved(pairs)
    removed_after = defaultdict(list)
    anchor = None
    for index in range(len(olds)):
        anchor = unmoved.get(index, anchor)
        if index not in pairs:
            removed_after[anchor].append(Pairing("removed", index, None))
    yield from removed_after[None]
    sources = {new: old for old, new in pairs.items()}
    for new in range(len(news)):
        if (old := sources.get(new)) is None:
            yield Pairing("added", None, new)
        else:
            moved = old not in unmoved
            yield Pairing(
                "edited" if olds[old] != news[new] else "moved" if moved else "same", old, new, moved
            )
        yield from removed_after[new]
