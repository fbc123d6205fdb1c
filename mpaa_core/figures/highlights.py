"""Converts a scene's attributions and incidents to page marks, on one scale for the whole script."""

from collections.abc import Iterable, Iterator

from markupsafe import Markup

from mpaa_core.explain.attribution import PassageAttribution, WordAttribution, attribute_scene
from mpaa_core.figures.formatting import MEASURE_NAMES, format_attention
from mpaa_core.figures.incident_labels import describe_incident
from mpaa_core.figures.markup import render_tag
from mpaa_core.figures.palette import MEASURE_COLOURS, RATING_COLOURS, Measure
from mpaa_core.figures.scene_list import find_top_scenes
from mpaa_core.figures.screenplay import Mark, render_screenplay_page
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.incidents import get_element_text
from mpaa_core.script import HEADING, Scene

# Both opacities keep the text readable.
_MAX_PASSAGE_OPACITY, _MAX_WORD_OPACITY = 0.2, 0.7
_MIN_STRENGTH = 0.06  # fraction of the scale's maximum, below which nothing is marked
_MAX_WORD_EVIDENCE = 4.0  # of 10; a passage's evidence is divided among its words
_SCALE_SCENE_COUNT = 5
_MAX_LISTED_WORDS = 8


def render_highlighted_scene(
    assessment: Assessment, index: int, measure: Measure, marks: Iterable[Mark] = ()
) -> Markup:
    """Render scene `index` below its legend and strongest words. `marks` are drawn innermost."""
    scene = assessment.scenes[index].scene
    highlights = create_highlight_marks(assessment, index, measure)
    page = render_screenplay_page(
        assessment.script, scene, [*get_incident_marks(assessment, index), *highlights, *marks]
    )
    return (
        _render_legend(measure, assessment.has_incidents) + _render_strongest_words(scene, highlights) + page
    )


def get_incident_marks(assessment: Assessment, index: int) -> list[Mark]:
    """Return an underline in each incident's severity colour: solid if likely, dashed if possible."""
    return [
        Mark(
            *sentence.span,
            f"incident.{incident.certainty}",
            f"--colour:{RATING_COLOURS[incident.severity]}",
            describe_incident(incident),
        )
        for incident in assessment.scenes[index].incidents
        for sentence in incident.sentences
    ]


def create_highlight_marks(assessment: Assessment, index: int, measure: Measure) -> list[Mark]:
    """Return marks for passages, then words by descending strength, then profanity not in the film."""
    scene, attribution = assessment.scenes[index].scene, attribute_scene(assessment, index)
    passage_max, word_max = _compute_scale_maxima(assessment, measure)
    marks = []
    for passage in attribution.passages:
        if (strength := _get_value(passage, measure) / passage_max) >= _MIN_STRENGTH:
            style, title = (
                _format_background(measure, strength, _MAX_PASSAGE_OPACITY),
                f"This passage: {_describe_value(passage, measure)}",
            )
            marks += [Mark(*span, "passage", style, title) for span in _iterate_spans(scene, passage)]
    for word in sorted(attribution.words, key=lambda word: -_get_value(word, measure)):
        if (strength := _get_value(word, measure) / word_max) >= _MIN_STRENGTH:
            style, title = (
                _format_background(measure, strength, _MAX_WORD_OPACITY),
                f"This word: {_describe_value(word, measure)}",
            )
            marks.append(Mark(word.element, word.start, word.end, "word", style, title))
    # A checkpoint without a language score encodes profanity like any other word.
    title = f"Never heard, so it does not count{'' if assessment.content else ' under the written rule'}"
    return marks + [
        Mark(use.element, use.start, use.end, "unheard", title=title)
        for use in assessment.rules.uses
        if use.scene == index and not use.in_film
    ]


def _render_strongest_words(scene: Scene, marks: list[Mark]) -> Markup:
    """List the strongest words, which in a long scene may be far down the page."""
    chips: dict[str, Markup] = {}
    for mark in marks:
        if mark.kind == "word" and len(chips) < _MAX_LISTED_WORDS:
            word = get_element_text(scene, mark.element)[mark.start : mark.end]
            chips.setdefault(word.lower(), render_tag("span.word", word, style=mark.style, title=mark.title))
    lead = "Strongest words:" if chips else "No word stands out in this scene."
    return render_tag("div.lens-legend.strongest", render_tag("span", lead), *chips.values())


def _render_legend(measure: Measure, has_incidents: bool) -> Markup:
    ramp = (
        render_tag("i", style=_format_background(measure, step / 5, _MAX_WORD_OPACITY))
        for step in range(1, 6)
    )
    quantity = "attention" if measure == "attention" else f"evidence for “{MEASURE_NAMES[measure]}”"
    return render_tag(
        "div.lens-legend",
        render_tag(
            "span", "Less ", render_tag("span.ramp", *ramp), f" more {quantity}, on the whole script’s scale"
        ),
        render_tag(
            "span",
            render_tag("span.passage", "passage", style=_format_background(measure, 1, _MAX_PASSAGE_OPACITY)),
            " ",
            render_tag("span.word", "word", style=_format_background(measure, 1, _MAX_WORD_OPACITY)),
            " ",
            render_tag("span.unheard", "never heard"),
            *(
                part
                for tier in ("likely", "possible") * has_incidents
                for part in (
                    " ",
                    render_tag(f"span.incident.{tier}", f"{tier} incident", style="--colour:currentColor"),
                )
            ),
        ),
    )


def _compute_scale_maxima(assessment: Assessment, measure: Measure) -> tuple[float, float]:
    """Return the values of `measure` that get full opacity, for a passage and for a word.

    Evidence has a fixed scale, which for language ends at the highest profanity score. Attention is scaled by
    its maximum in the top scenes, so that a harmless scene has low opacity.
    """
    if measure == "language":
        return (max(assessment.swearing_scores) or 1.0,) * 2
    if measure != "attention":
        return 10.0, _MAX_WORD_EVIDENCE
    top = [attribute_scene(assessment, index) for index in find_top_scenes(assessment, _SCALE_SCENE_COUNT)]
    passage = max((passage.attention for attribution in top for passage in attribution.passages), default=0.0)
    word = max((word.attention for attribution in top for word in attribution.words), default=0.0)
    # The lower bound keeps negligible word weights pale when the lexical head has most attention.
    return passage or 1.0, max(word, passage / 5) or 1.0


def _get_value(attribution: PassageAttribution | WordAttribution, measure: Measure) -> float:
    return attribution.attention if measure == "attention" else attribution.evidence[measure]


def _describe_value(attribution: PassageAttribution | WordAttribution, measure: Measure) -> str:
    if measure == "attention":
        return f"{format_attention(attribution.attention)} of the script’s attention"
    return f"{MEASURE_NAMES[measure].lower()} {attribution.evidence[measure]:.1f} of 10"


def _format_background(measure: Measure, strength: float, max_opacity: float) -> str:
    # The exponent increases the contrast between low strengths.
    return f"background:{MEASURE_COLOURS[measure]}{round(255 * max_opacity * min(strength, 1) ** 0.7):02x}"


def _iterate_spans(scene: Scene, passage: PassageAttribution) -> Iterator[tuple[int, int, int]]:
    (first, start), (last, end) = passage.start, passage.end
    for index in range(first, last + 1):
        if index == HEADING or scene.elements[index].kind != "character":
            text = get_element_text(scene, index)
            yield index, start if index == first else 0, end if index == last else len(text)
