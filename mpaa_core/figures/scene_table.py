"""Per-scene metrics, as an HTML table and as a CSV file with formulas escaped."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from mpaa_core.figures.formatting import format_attention, format_effect
from mpaa_core.figures.markup import render_table
from mpaa_core.figures.spreadsheet import escape_csv_cell
from mpaa_core.rating.assessment import Assessment


def build_scene_rows(assessment: Assessment) -> list[dict[str, str | float | None]]:
    """Return one row per scene. `effect` is the drop in the expected rating when the scene is omitted."""
    spoken_uses = [use for use in assessment.rules.uses if use.heard]
    profanity_counts = Counter(use.scene for use in spoken_uses)
    f_word_counts = Counter(use.scene for use in spoken_uses if use.family == "f-word")
    return [
        {
            "scene": result.scene.number,
            "heading": result.scene.label,
            "page": result.scene.page,
            "attention": round(result.attention, 4),
            "effect": None if result.effect is None else round(result.effect, 3) + 0.0,  # never "-0.0"
            **{kind: round(score, 1) for kind, score in result.content.items()},
            "f_words_heard": f_word_counts[index],
            "swear_words_heard": profanity_counts[index],
            **({"severity": result.severity} if result.severity else {}),
        }
        for index, result in enumerate(assessment.scenes)
    ]


def render_scene_table(rows: Sequence[Mapping[str, Any]]) -> Markup:
    """Render `rows`, a non-empty subset of `build_scene_rows`, with formatted attention and effect."""
    formatters: dict[str, Callable[[Any], str]] = {"attention": format_attention, "effect": format_effect}
    # With the severity column too, the table would not fit a tablet.
    rows = [{name: cell for name, cell in row.items() if name != "severity"} for row in rows]
    headings = [column.replace("f_w", "F-w").replace("_", " ").capitalize() for column in rows[0]]
    cells = (
        ["" if cell is None else formatters.get(name, str)(cell) for name, cell in row.items()]
        for row in rows
    )
    return render_table(headings, cells, "Every scene", "scenes")


def render_scene_csv(assessment: Assessment) -> bytes:
    rows = build_scene_rows(assessment)
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(escape_csv_cell(cell) if isinstance(cell, str) else cell for cell in row.values())
    # Without the byte order mark, Excel garbles accents and curly quotes.
    return buffer.getvalue().encode("utf-8-sig")
