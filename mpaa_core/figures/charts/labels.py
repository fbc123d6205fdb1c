"""Shortens draft names for labels, so that they remain distinct."""

from collections import Counter
from collections.abc import Sequence


def shorten_names(names: Sequence[str], max_length: int) -> list[str]:
    """A long name keeps its start, its end, and the part where it first differs from the most similar name.
    Labels that would still be equal get their 1-based index as a suffix."""
    labels = []
    for name in names:
        difference_offset = max(
            (_find_first_difference(name, other) for other in names if other != name), default=0
        )
        labels.append(name if len(name) <= max_length else _elide_name(name, difference_offset, max_length))
    counts = Counter(labels)
    return [label if counts[label] == 1 else f"{label} #{n}" for n, label in enumerate(labels, 1)]


def _find_first_difference(name: str, other: str) -> int:
    differences = (offset for offset, (a, b) in enumerate(zip(name, other, strict=False)) if a != b)
    return next(differences, min(len(name), len(other)))


def _elide_name(name: str, offset: int, max_length: int) -> str:
    """At most `max_length` characters of `name`, including the one at `offset`."""
    half, third = (max_length - 1) // 2, (max_length - 2) // 3
    if offset < half - 2 or offset >= len(name) - half + 2:
        return f"{name[:half]}…{name[-half:]}"
    start = offset - third // 2
    return f"{name[:third]}…{name[start : start + third]}…{name[max(start + third, len(name) - third) :]}"
