"""A draft's status against the target as it is edited, and the list of changes."""

from collections.abc import Iterator

from markupsafe import Markup

from mpaa_core.drafts.changes import LineChange, list_changes
from mpaa_core.drafts.revision import Revision
from mpaa_core.figures.comparison import render_draft_card
from mpaa_core.figures.formatting import (
    format_location,
    format_or_milder,
    format_probability,
    format_scene_title,
)
from mpaa_core.figures.markup import join_markup, render_table, render_tag
from mpaa_core.figures.rating_card import render_target_checks
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.rating.target import SAFE_PROBABILITY, check_target
from mpaa_core.writing.patches import compute_word_patches


def render_edit_status(
    label: str, assessment: Assessment, target: Rating, before: Assessment | None = None, title: str = ""
) -> Markup:
    """A draft against the target, with the probability that it had `before` the edits. `title`
    replaces its status."""
    check = check_target(assessment, target)
    previous = f", from {format_probability(before.chance_within(target))}" if before else ""
    probability_text = (
        f"The chance of {format_or_milder(target)} is {format_probability(check.probability)}{previous}."
    )
    if check.probability < SAFE_PROBABILITY:
        probability_text += f" A safe draft has {SAFE_PROBABILITY:.0%}."
    return render_draft_card(
        label,
        title or f"{target} is {check.status}",
        assessment,
        render_tag("p.lens-test" + ".passed" * (check.probability >= SAFE_PROBABILITY), probability_text)
        if target != RATINGS[-1]
        else Markup(),
        render_target_checks(check),
    )


def render_change_table(revision: Revision) -> Markup:
    rows = (
        (
            format_location(revision.original, change.scene, change.page),
            format_scene_title(change.scene),
            change.operation,
            join_markup([f"{change.speaker}: " * bool(change.speaker), *_mark_changed_words(change)]),
        )
        for change in list_changes(revision)
    )
    return render_table(("Page", "Scene", "Change", "Words"), rows, "Your changes", "changes")


def _mark_changed_words(change: LineChange) -> Iterator[str]:
    offset = 0
    for start, end, text in compute_word_patches(change.old, change.new):
        yield change.old[offset:start]
        yield from (
            render_tag(mark, words)
            for mark, words in (("del", change.old[start:end]), ("ins", text))
            if words
        )
        offset = end
    yield change.old[offset:]


def format_change_list(name: str, revision: Revision) -> str:
    """The rows of `render_change_table` as plain text."""
    rows = [f"Changes to {name}"]
    for change in list_changes(revision):
        page_label = format_location(revision.original, change.scene, change.page)
        rows += ["", f"{page_label}, scene {format_scene_title(change.scene)}", f"  {change.operation}"]
        rows[-1] += f" ({change.speaker})" * bool(change.speaker)
        rows += [f"  {label} {text}" for label, text in (("Was:", change.old), ("Now:", change.new)) if text]
    return "\n".join(rows) + "\n"
