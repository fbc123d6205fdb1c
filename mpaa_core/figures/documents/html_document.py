"""Wraps markup in a self-contained HTML file."""

from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup

from mpaa_core.figures.markup import join_markup, render_tag

# Makes the browser block every network request, from any library.
_CONTENT_SECURITY_POLICY = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'none'"
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" content="{}"><link rel="icon" href="data:,">'
).format(_CONTENT_SECURITY_POLICY)


def render_document(
    title: str, body: Iterable[str], css_class: str, stylesheets: Iterable[Path], scripts: Iterable[Path] = ()
) -> bytes:
    """The document in UTF-8, with `stylesheets` and `scripts` inlined. `css_class` is the root's class."""
    styles = (Markup(stylesheet.read_text("utf-8")) for stylesheet in stylesheets)
    head = join_markup([_HEAD, render_tag("title", title), render_tag("style", *styles)])
    # The scripts are megabytes long, so they stay bytes: `str` is larger, and `render_tag` copies it.
    script_tags = (b"<script>%b</script>" % path.read_bytes() for path in scripts)
    prefix = f'<!doctype html><html lang="en" class="{css_class}"><head>{head}'
    suffix = f"</head>{render_tag('body', *body)}</html>"
    return b"".join([prefix.encode(errors="replace"), *script_tags, suffix.encode(errors="replace")])
