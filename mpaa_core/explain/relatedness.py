"""Decides which scripts are drafts of one another, from their shared phrases and character names."""

from collections.abc import Sequence
from itertools import combinations

import networkx as nx

from mpaa_core.script import Script

_PHRASE_LENGTH = 5  # words
# Fractions of the smaller script's phrases, and of the larger cast.
_MIN_PHRASE_OVERLAP, _MIN_CAST_OVERLAP = 0.05, 0.5
_MIN_SHARED_NAMES = 3


def group_related(scripts: Sequence[Script]) -> list[list[int]]:
    """Partition the indexes of `scripts` into groups of drafts of one script, in ascending order."""
    phrases, casts = [*map(_hash_phrases, scripts)], [script.cast for script in scripts]
    graph = nx.empty_graph(len(scripts))
    for a, b in combinations(range(len(scripts)), 2):
        required_phrases = max(1, _MIN_PHRASE_OVERLAP * min(len(phrases[a]), len(phrases[b])))
        required_names = max(_MIN_SHARED_NAMES, _MIN_CAST_OVERLAP * max(len(casts[a]), len(casts[b])))
        if len(phrases[a] & phrases[b]) >= required_phrases or len(casts[a] & casts[b]) >= required_names:
            graph.add_edge(a, b)
    return sorted(map(sorted, nx.connected_components(graph)))


def _hash_phrases(script: Script) -> set[int]:
    words = " ".join(element.text for scene in script.scenes for element in scene.elements).lower().split()
    return set(map(hash, zip(*(words[offset:] for offset in range(_PHRASE_LENGTH)), strict=False)))
