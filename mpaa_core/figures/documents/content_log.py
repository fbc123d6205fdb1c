"""The content log as a CSV file, and its entries as HTML."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import groupby

from markupsafe import Markup

from mpaa_core.drafts.content_log import ContentLog, LogEntry
from mpaa_core.figures.cuts.proposal import describe_location, get_speaker
from mpaa_core.figures.formatting import format_count, split_context
from mpaa_core.figures.markup import join_markup, render_table, render_tag
from mpaa_core.figures.rating_card import render_rating_chip
from mpaa_core.figures.screenplay import Mark, render_screenplay_page
from mpaa_core.figures.spreadsheet import escape_csv_cell
from mpaa_core.rating.incidents import get_element_text
from mpaa_core.script import Scene, Script

_CSV_COLUMNS = (
    "scene",
    "heading",
    "page",
    "time",
    "category",
    "severity",
    "certainty",
    "on_screen",
    "above_target",
    "description",
    "speaker",
    "text",
    "context",
    "proposed_fix",
    "writer_mark",
    "writer_comment",
)
_CONTEXT_LENGTH = 70  # characters on each side of an entry


def render_log_csv(log: ContentLog) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(_CSV_COLUMNS)
    for entry in log.entries:
        scene = log.assessment.script.scenes[entry.scene_index]
        first = entry.spans[0]
        cells = (
            scene.number,
            scene.label,
            str(entry.page),
            scene.time or "",
            "; ".join(entry.categories),
            entry.severity,
            entry.certainty,
            "yes" if entry.on_screen else "no",
            "yes" if entry.is_above_target else "no",
            entry.label,
            get_speaker(scene, first.element),
            entry.text,
            "".join(split_context(get_element_text(scene, first.element), first.start, first.end))
            if entry.use
            else "",
            entry.fix,
            entry.mark_label,
            entry.comment,
        )
        writer.writerow(map(escape_csv_cell, cells))
    # Without the byte order mark, Excel decodes the file in the local code page.
    return output.getvalue().encode("utf-8-sig", "replace")


def describe_view(log: ContentLog, view: str, entries: Sequence[LogEntry]) -> str:
    """A caption for `entries`, which are the result of `log.select_entries(view, ...)`."""
    marked_count = sum(entry.mark is not None for entry in entries)
    if view == "Checklist" and entries:
        return (
            f"{marked_count:,} of {len(entries):,} checked. These may be above {log.target}, and only you"
            " know how they will be shot."
        )
    if view == "Checklist":
        return f"There is no possible incident above {log.target} to check."
    selected = [entry for entry in entries if view == "Everything" or entry.is_above_target]
    word_count = sum(entry.use is not None for entry in selected)
    words = format_count(word_count, "strong word") + f" above {log.target}" * (view != "Everything")
    if not log.assessment.has_incidents:
        return f"{words}. This checkpoint does not look for incidents."
    incidents = format_count(sum(entry.incident is not None for entry in selected), "incident")
    return f"{incidents} and {words}." + f" You have marked {marked_count:,}." * bool(marked_count)


def render_entry(script: Script, entry: LogEntry) -> Markup:
    """A row of the Content log page."""
    scene = script.scenes[entry.scene_index]
    mark = render_tag("span.lens-chip.own", f"You: {entry.mark.kind}") if entry.mark else ""
    return render_tag(
        "div.lens-entry" + (".dismissed" if entry.severity == "G" else ""),
        render_tag("p", render_tag("small", describe_location(script, scene, entry.page))),
        render_tag(
            "p.label",
            "" if entry.severity == "G" else render_rating_chip(entry.severity),
            render_tag("b", entry.label),
            mark,
        ),
        render_tag("p.line", render_excerpt(scene, entry)),
        render_tag("p.comment", "Your comment: ", entry.comment) if entry.comment else "",
    )


def render_entry_table(script: Script, entries: Sequence[LogEntry], max_length: int) -> Markup:
    """`max_length` limits each excerpt's marked text, in characters."""
    rows = (
        (
            describe_location(script, script.scenes[entry.scene_index], entry.page),
            join_markup([entry.label, f" ({entry.mark_label})" if entry.mark else ""]),
            render_excerpt(script.scenes[entry.scene_index], entry, max_length),
        )
        for entry in entries
    )
    return render_table(("Where", "Incident", "In context"), rows, "Incidents", "excerpts")


def render_marked_scene(script: Script, entry: LogEntry) -> Markup:
    """The whole scene, with `entry` highlighted."""
    marks = (Mark(*span, "selected") for span in entry.spans)
    return render_screenplay_page(script, script.scenes[entry.scene_index], marks)


def render_excerpt(scene: Scene, entry: LogEntry, max_length: int = 600) -> Markup:
    """The entry's text, highlighted, with the adjacent words of its paragraphs."""
    return Markup(" / ").join(_iterate_paragraphs(scene, entry, max_length))


def _iterate_paragraphs(scene: Scene, entry: LogEntry, remaining_length: int) -> Iterator[Markup]:
    for element, group in groupby(entry.spans, key=lambda span: span.element):
        if remaining_length <= 0:
            yield Markup("…")
            return
        spans, text = list(group), get_element_text(scene, element)
        before, marked, after = split_context(text, spans[0].start, spans[-1].end, _CONTEXT_LENGTH)
        if len(marked) > remaining_length + _CONTEXT_LENGTH:
            marked, after = marked[:remaining_length].rsplit(" ", 1)[0], "…"
        remaining_length -= len(marked) + 1
        speaker = get_speaker(scene, element)
        yield join_markup(
            [
                render_tag("small", f"{speaker}: ") if speaker else "",
                before,
                render_tag("mark", marked),
                after,
            ]
        )
