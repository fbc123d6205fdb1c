"""Builds HTML in which every plain string is escaped, so that user text is never parsed as markup."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

from markupsafe import Markup

from mpaa_core.paths import ASSETS

STYLESHEET = ASSETS / "figures.css"
# The browser's chart libraries, by the Python package that contains each.
LIBRARIES = {"plotly": "package_data/plotly.min.js", "pyvis": "templates/lib/vis-9.1.2/vis-network.min.js"}


def render_tag(selector: str, *children: str, **attributes: str) -> Markup:
    """`selector` is a name and its classes, as in "p.note". Children that are not Markup are escaped."""
    name, *classes = selector.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    attribute_html = join_markup(
        Markup(' {}="{}"').format(k.replace("_", "-"), v) for k, v in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, attribute_html, join_markup(children))


def join_markup(parts: Iterable[str]) -> Markup:
    return Markup().join(parts)


def render_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], label: str, kind: str = "plain"
) -> Markup:
    """Render a keyboard-scrollable table. `label` is its accessible name."""
    head = render_tag(
        "thead", render_tag("tr", *(render_tag("th", heading, scope="col") for heading in headings))
    )
    body = render_tag("tbody", *(render_tag("tr", *(render_tag("td", cell) for cell in row)) for row in rows))
    return render_tag(
        f"div.lens-table.{kind}",
        render_tag("table", head, body),
        tabindex="0",
        aria_label=label,
        role="group",
    )


def render_meter(fraction: float, colour: str) -> Markup:
    return render_tag(
        "span.lens-meter", render_tag("i", style=f"width:{min(fraction, 1):.1%};background:{colour}")
    )


def render_note(*children: str) -> Markup:
    return render_tag("p.lens-note", *children)


def render_notice(
    *sentences: str, title: str = "", tone: Literal["caution", "problem", "success"] = "caution"
) -> Markup:
    return render_tag(
        f"div.lens-notice.{tone}",
        render_tag("strong", title) if title else "",
        *(render_tag("p", sentence) for sentence in sentences),
        role="alert" if tone == "problem" else "note",
    )


def get_library_file(name: str) -> Path:
    return Path(str(distribution(name).locate_file(f"{name}/{LIBRARIES[name]}")))


def escape_plotly_text(text: str) -> str:
    """Escape `text` for a Plotly label, which parses tags but does not decode quotation-mark entities."""
    return escape(text, quote=False)
