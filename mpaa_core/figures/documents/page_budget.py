"""Estimates the printed height of the memo's text from above, so that the memo never needs a third page."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from mpaa_core.figures.markup import render_tag

# These follow memo.css, for the smaller of A4 and Letter in each direction.
LINE_WIDTH = 50.0  # em
PAGE_LINES = 53
_BLOCK_MARGIN = 0.4  # lines


class Block(NamedTuple):
    """`height` is an upper bound, in lines."""

    html: Markup
    height: float


def create_paragraph(*parts: str, css_class: str = "") -> Block:
    """`parts` that are not Markup are escaped."""
    html = render_tag(f"p.{css_class}" if css_class else "p", *parts)
    return Block(html, count_lines(html.striptags(), LINE_WIDTH) + _BLOCK_MARGIN)


def sum_heights(blocks: Iterable[Block]) -> float:
    return sum(block.height for block in blocks)


def count_lines(text: str, line_width: float) -> int:
    """The number of lines that `text` wraps to. `line_width` is in em."""
    line_count, x = 1, 0.0
    for word in text.split():
        width = sum(map(_get_width, word))
        if x and x + width > line_width:
            line_count, x = line_count + 1, 0.0
        extra_lines, x = divmod(x + width, line_width)
        line_count, x = line_count + int(extra_lines), x + _get_width(" ")
    return line_count


def truncate_text(text: str, max_width: float) -> str:
    """`text`, shortened at a word boundary if it is wider than `max_width` em."""
    width = 0.0
    for index, character in enumerate(text):
        if (width := width + _get_width(character)) > max_width:
            return text[:index].rsplit(" ", 1)[0].rstrip(" ,;:.") + "…"
    return text


def _get_width(character: str) -> float:
    """An upper bound on the advance width in Helvetica or Arial, in em."""
    if character in " iljtf.,;:!'’/I":
        return 0.3
    if character in "r()-“”":
        return 0.38
    if character in "mwMW@%…—" or unicodedata.east_asian_width(character) in "WF":
        return 1.05 if character.isascii() else 1.3
    if character.isascii() or unicodedata.name(character, "").startswith("LATIN"):
        return 0.78 if character.isupper() or character == "&" else 0.57
    return 1.0
