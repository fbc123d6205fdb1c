"""Makes glibc's allocator return freed memory to the operating system. No effect on other allocators."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8  # from malloc.h


def use_single_arena() -> None:
    """Limit the arena count. By default each thread gets an arena, which shrinks only from its end."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_free_memory() -> None:
    _call_glibc("malloc_trim", 0)


def _call_glibc(function_name: str, *arguments: int) -> None:
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        getattr(ctypes.CDLL(None), function_name)(*arguments)
