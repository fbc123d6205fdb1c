"""Renders the written rule on language: the counts, their precedent, and each use with its location."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from mpaa_core.figures.formatting import format_count, format_location, format_scene_title, split_context
from mpaa_core.figures.markup import join_markup, render_note, render_notice, render_table, render_tag
from mpaa_core.figures.rating_card import render_stacked_bar
from mpaa_core.profanity import FAMILY_LABELS
from mpaa_core.rating.incidents import get_element_text
from mpaa_core.rating.rules import Bleep, RuleCheck, Use
from mpaa_core.rating.scale import RATINGS, Rating
from mpaa_core.script import Script

RULE_SUMMARY = (
    "The written rule: one F-word as an expletive means at least a PG-13. A second, or one in a sexual"
    " sense, means an R. What counts is what the audience hears, or reads in a title card, a sign or a"
    " message. Other swearing in action lines is free. In practice a slur or the C-word rules out a G."
)
_MAX_DOUBT_ROWS = 200


def render_ruling_card(rules: RuleCheck, target: Rating) -> Markup:
    counts = {
        "heard": rules.f_spoken,
        "in a sexual sense": rules.f_sexual,
        "only described": rules.f_described - rules.f_in_doubt,
    }
    occasional_counts = {
        "seen on screen": rules.f_on_screen,
        "in doubt": rules.f_in_doubt,
        "bleeped": rules.bleep_count,
    }
    counts |= {label: total for label, total in occasional_counts.items() if total}
    doubts = rules.get_doubts(target)
    allowed = rules.allows(target) and not doubts
    conclusion = f"The rule allows your {target}." if allowed else f"That puts your {target} at risk."
    return render_tag(
        "div.lens-card.lens-ruling",
        render_tag("p.lens-label", "F-words"),
        render_tag(
            "div.lens-counts",
            *(render_tag("p", render_tag("b", f"{n:,}"), " ", label) for label, n in counts.items()),
        ),
        *(render_tag("p", sentence) for sentence in (rules.ruling, *doubts)),
        render_tag("p.lens-test" + (".passed" if allowed else ""), render_tag("strong", conclusion)),
    )


def render_precedent_card(f_word_count: int, precedent: Sequence[Mapping[Rating, int]]) -> Markup:
    """Render the rating distribution of films with 0 to 3 F-words, and with `f_word_count`.
    The last row of `precedent` covers all higher counts."""
    last = len(precedent) - 1
    own = min(f_word_count, last)
    rows = []
    for number in sorted({0, 1, 2, 3, own} & set(range(last + 1))):
        films = precedent[number]
        total = sum(films.values())
        rows.append(
            render_tag(
                "div.own" if number == own else "div",
                render_tag("span", f"{number} or more" if number == last else format_count(number, "F-word")),
                render_stacked_bar(films) if total else render_tag("span"),
                render_tag("small", format_count(total, "film")),
            )
        )
    rated = ", ".join(f"{n:,} rated {rating}" for rating in RATINGS if (n := precedent[own][rating]))
    return render_tag(
        "div.lens-card.lens-precedent",
        render_tag("p.lens-label", "How the board has really rated"),
        *rows,
        render_note(
            f"Films with your count: {rated}." if rated else "No film that the model knows has your count."
        ),
    )


def render_doubts_notice(script: Script, rules: RuleCheck) -> Markup:
    """Render the bleeps and the uses that may be spoken. The markup is empty if there are none."""
    doubts: list[Use | Bleep] = [*(use for use in rules.uses if use.uncertain), *rules.bleeps]
    if not doubts:
        return Markup()
    doubts.sort(key=lambda doubt: (doubt.scene, doubt.element, doubt.start))
    summary = (
        f"{format_count(len(doubts), 'word')} could not be counted for certain, and may raise the rating."
    )
    if len(doubts) > _MAX_DOUBT_ROWS:
        summary += f" These are the first {_MAX_DOUBT_ROWS}."
    listing = _render_uses(script, doubts[:_MAX_DOUBT_ROWS], "Words in doubt", "uses.doubts")
    return join_markup(
        [render_notice(summary, title="In doubt"), render_tag("div", listing, style="margin-top:0.5rem")]
    )


def render_uses_table(script: Script, uses: Sequence[Use], has_links: bool = False) -> Markup:
    """With `has_links`, each scene's title is a button whose `data-row` is the index into `uses`."""
    return _render_uses(script, uses, "Every use", "uses", has_links)


def _render_uses(
    script: Script, uses: Sequence[Use | Bleep], label: str, css_class: str, has_links: bool = False
) -> Markup:
    def render_title(row: int, use: Use | Bleep) -> str:
        title = format_scene_title(script.scenes[use.scene])
        return render_tag("button", title, type="button", data_row=str(row)) if has_links else title

    rows = (
        (
            _render_excerpt(script, use),
            use.speaker or "—",
            render_title(row, use),
            format_location(script, script.scenes[use.scene], use.page),
            _render_status(use),
        )
        for row, use in enumerate(uses)
    )
    return render_table(("Line", "Speaker", "Scene", "Where", "In the film"), rows, label, css_class)


def render_family_table(rules: RuleCheck) -> Markup:
    rows = (
        (FAMILY_LABELS[family], f"{counts.heard:,}", f"{counts.on_screen:,}", f"{counts.described:,}")
        for family, counts in rules.by_family.items()
    )
    return render_table(("Word", "Heard", "Seen", "Only described"), rows, "Strong language by word")


def render_character_table(rules: RuleCheck) -> Markup:
    rows = (
        (
            speaker or "Unnamed speaker",
            f"{counts.total():,}",
            " · ".join(
                f"{label} {counts[family]:,}" for family, label in FAMILY_LABELS.items() if counts[family]
            ),
        )
        for speaker, counts in rules.by_character.items()
    )
    return render_table(("Character", "Heard", "Of which"), rows, "Strong language by character")


def _render_status(use: Use | Bleep) -> Markup:
    if isinstance(use, Bleep):
        return render_tag("span.lens-chip.heard", "Bleeped")
    if use.uncertain:
        return render_tag("span.lens-chip.heard", "In doubt: may be heard")
    if not use.in_film:
        return render_tag("span.lens-chip", "Only described")
    status = "Heard" if use.heard else "Seen on screen"
    return render_tag("span.lens-chip.heard", f"{status}, sexual sense" if use.sexual else status)


def _render_excerpt(script: Script, use: Use | Bleep) -> Markup:
    before, word, after = split_context(
        get_element_text(script.scenes[use.scene], use.element), use.start, use.end
    )
    return join_markup([before, render_tag("mark", word), after])
