"""Process-wide caches that are keyed by a script's words, and that a server must therefore clear."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_clear_functions: list[Callable[[], None]] = []


def create_word_cache(size: int) -> Callable[[Callable[[Key], Value]], Callable[[Key], Value]]:
    """Return an `lru_cache` decorator whose cache `clear_word_caches` clears."""

    def apply_cache(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
        cached_function = lru_cache(size)(function)
        _clear_functions.append(cached_function.cache_clear)
        return cached_function

    return apply_cache


def clear_word_caches() -> None:
    for clear in _clear_functions:
        clear()
