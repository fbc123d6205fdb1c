"""Renders the predicted rating, its probabilities, and its status against the writer's target."""

from collections.abc import Mapping

from markupsafe import Markup

from mpaa_core.figures.formatting import format_count, format_length, format_or_milder, format_probability
from mpaa_core.figures.markup import join_markup, render_meter, render_note, render_notice, render_tag
from mpaa_core.figures.palette import RATING_COLOURS
from mpaa_core.rating.assessment import Assessment, Outcome
from mpaa_core.rating.excess import count_excess_f_words
from mpaa_core.rating.hints import NO_HINTS
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.rating.target import SAFE_PROBABILITY, TargetCheck, check_target

_CONFIDENCE_LABELS = (
    (0.9, "Very likely"),
    (0.7, "Likely"),
    (0.55, "Leaning toward"),
    (0.0, "A close call, nearest to"),
)


def render_badge(rating: Rating) -> Markup:
    return render_tag("span.lens-badge", rating, style=f"--colour:{RATING_COLOURS[rating]}")


def render_rating_chip(rating: Rating) -> Markup:
    """Render an inline rating badge."""
    return render_tag("span.lens-rated", rating, style=f"--colour:{RATING_COLOURS[rating]}")


def render_rating_card(assessment: Assessment) -> Markup:
    rating, probabilities = assessment.rating, assessment.probabilities
    confidence = next(words for threshold, words in _CONFIDENCE_LABELS if probabilities[rating] >= threshold)
    default_reason = "with nothing that the board would name" if assessment.content else ""
    words = render_tag(
        "div",
        render_tag(
            "p.lens-label",
            "If shot as written",
            "" if assessment.hints == NO_HINTS else ", with what you added",
        ),
        render_tag("p.lens-headline", f"{confidence} {rating}"),
        render_tag("p.lens-reason", assessment.reason or default_reason),
    )
    bars = (
        render_tag(
            "div",
            render_tag("b", each),
            render_meter(probabilities[each], RATING_COLOURS[each]),
            render_tag("span", format_probability(probabilities[each])),
        )
        for each in RATINGS
    )
    return render_tag(
        "div.lens-card.lens-rating",
        render_tag("div.lens-prediction", render_badge(rating), words),
        render_tag("div.lens-probabilities", *bars),
    )


def render_parser_warnings(assessment: Assessment) -> Markup:
    """Render the parser's warnings. The markup is empty if there are none."""
    return render_notice(*assessment.warnings, title="About this file") if assessment.warnings else Markup()


def render_draft_summary(name: str, assessment: Assessment, *extra: Markup) -> Markup:
    probability = format_probability(assessment.probabilities[assessment.rating])
    details = f"{format_length(assessment.script)} · {probability} chance of {assessment.rating}"
    text = render_tag("div", render_tag("strong", name), render_note(details), *extra)
    return render_tag("div.lens-draft", render_badge(assessment.rating), text)


def render_slate_line(assessment: Assessment, target: Rating) -> Markup:
    """The status of `target` and the work that it needs, as `mpaa rate --target` gives them."""
    check = check_target(assessment, target)
    parts = [f"{format_count(count_excess_f_words(assessment.rules, target), 'F-word')} over the rule"]
    if assessment.has_incidents:
        likely_count, possible_count = len(check.likely_incidents), len(check.possible_incidents)
        parts.append(f"incidents above it: {likely_count:,} likely, {possible_count:,} possible")
    status = render_tag("b", f"{target} is {check.status}")
    return render_tag(
        f"p.lens-slate.{check.status.replace(' ', '-')}", status, *(f" · {part}" for part in parts)
    )


def render_hint_effect(without: Outcome, including: Outcome) -> Markup:
    """Render the change between the outcomes `without` and `including` a hint."""
    changes = {r: including.probabilities[r] - without.probabilities[r] for r in RATINGS}
    # The largest increase, unless it is hidden by rounding: then the largest decrease.
    increased, decreased = max(RATINGS, key=changes.__getitem__), min(RATINGS, key=changes.__getitem__)
    visible_changes = [
        f"{verb} the chance of {rating} from {before} to {after}."
        for verb, rating in (("Raises", increased), ("Lowers", decreased))
        if abs(changes[rating]) >= 0.005
        and (before := format_probability(without.probabilities[rating]))
        != (after := format_probability(including.probabilities[rating]))
    ]
    if without.rating != including.rating:
        sentence = f"Moves the likely rating from {without.rating} to {including.rating}."
    elif visible_changes:
        sentence = visible_changes[0]
    else:
        sentence = "Moves no chance by as much as a point: the script already says enough."
    rows = (
        join_markup([render_tag("span", label), render_stacked_bar(outcome.probabilities)])
        for label, outcome in (("Without", without), ("With", including))
    )
    return render_tag("div.lens-shift", render_tag("div", *rows), render_tag("p", sentence))


def render_stacked_bar(amounts: Mapping[Rating, float]) -> Markup:
    """Render a stacked bar with one segment per rating, proportional to `amounts`."""
    total = sum(amounts.values())
    parts = (
        render_tag(
            "span",
            render_tag("i", rating),
            render_tag("i", format_probability(part)),
            style=f"flex:{part:.3f};--colour:{RATING_COLOURS[rating]}",
            title=f"{rating}: {format_probability(part)}",
        )
        for rating in RATINGS
        if (part := amounts[rating] / total) >= 0.005
    )
    return render_tag("div.lens-split", *parts)


def render_target_card(assessment: Assessment, target: Rating) -> Markup:
    check = check_target(assessment, target)
    if target == RATINGS[-1]:
        probability_text = "Every script meets an R here, since NC-17 is not told apart from it."
    else:
        probability_text = (
            f"The chance of {format_or_milder(target)} is {format_probability(check.probability)}."
        )
        probability_text += f" A safe draft has {SAFE_PROBABILITY:.0%} or more."
    return render_tag(
        f"div.lens-card.lens-target.{check.status.replace(' ', '-')}",
        render_tag("p.lens-label", "Your target"),
        render_tag("p.lens-headline", f"{target} is {check.status}"),
        render_tag(
            "p.lens-test" + (".passed" if check.probability >= SAFE_PROBABILITY else ""), probability_text
        ),
        render_target_checks(check),
    )


def render_target_checks(check: TargetCheck) -> Markup:
    failed = [render_tag("p.lens-test", objection) for objection in check.objections]
    passed = render_tag("p.lens-test.passed", "The written rule on language allows it.")
    likely_reasons = check.incident_reasons[: bool(check.likely_incidents)]
    return join_markup(
        [
            *(failed or [passed]),
            *(render_tag("p.lens-test", reason) for reason in likely_reasons),
            *map(render_note, (*check.incident_reasons[len(likely_reasons) :], *check.cautions)),
        ]
    )
