"""Draws a token graph with pyvis, and shows the passage that it was drawn from."""

from collections import Counter
from dataclasses import replace
from typing import Any

from markupsafe import Markup
from pyvis.network import Network

from mpaa_core.explain.token_graph import CLS, PassageLocation, TokenGraph, get_passage, get_passage_incidents
from mpaa_core.figures.formatting import format_attention, format_count, format_scene_title, split_context
from mpaa_core.figures.incident_labels import describe_incident, sort_by_strength
from mpaa_core.figures.markup import render_meter, render_note, render_tag
from mpaa_core.figures.palette import MEASURE_COLOURS
from mpaa_core.figures.screenplay import Mark, render_screenplay_page
from mpaa_core.paths import ASSETS
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.channels import PROFANITY_HEADS
from mpaa_core.rating.incidents import get_element_text
from mpaa_core.rating.passages import SegmentationConfig, Word
from mpaa_core.rating.rules import RuleCheck
from mpaa_core.script import HEADING, Scene

DEFAULT_K = 3

HOW_TO_READ = (
    "Read it downward: the top box is the model’s summary of the passage, and each row holds the words that"
    " the row above looked at most."
)
NO_ENCODER = "This checkpoint has no layers of attention to follow. Scenes shows the words that it weighed."

_MAX_LABEL_LENGTH = 18
_EXCERPT_LENGTH = 70  # characters of a passage that name it in a list
_TOP_WORD_COUNT = 8


def render_input_note(segmentation: SegmentationConfig) -> Markup:
    masking_note = (
        "Swearing is counted apart from this reading, so expletives are not in the graph, and do not rank the"
        " passages here. Every name is read alike. "
    )
    caveat = "Attention shows where the model looked, which is not always what moved the rating."
    return render_note("" if segmentation.verbatim else masking_note, caveat)


def render_token_graph(scene: Scene, token_graph: TokenGraph) -> Markup:
    """Render an HTML fragment with an inline script. The page must load pyvis's library."""
    graph, network = token_graph.graph, Network(directed=True)
    max_count = max(2, *(parents for _, parents in graph.in_degree))
    for level, index in sorted(graph):
        parents = graph.in_degree((level, index))
        network.add_node(
            f"{level}:{index}",
            token=index,
            row=token_graph.layers - level,
            layer="Summary" if level == token_graph.layers else f"Layer {level + 1}",
            depth=((parents - 1) / (max_count - 1)) ** 0.7 if parents else 1,
            **_describe_node(scene, token_graph, level, index),
        )
    # Attention entropy differs widely among layers, so each layer is normalized separately.
    for level in range(1, token_graph.layers + 1):
        edges = graph.out_edges([node for node in graph if node[0] == level], data=True)
        max_weight, max_flow = (
            max((edge[key] for *_, edge in edges), default=1) for key in ("weight", "flow")
        )
        for parent, child, edge in edges:
            network.add_edge(
                *(f"{node_level}:{index}" for node_level, index in (parent, child)),
                strength=round(edge["weight"] / max_weight, 3),
                flow=round(edge["flow"] / max_flow, 3),
            )
    network.set_template_dir(ASSETS, "token_graph.html")
    return Markup(network.generate_html())


def remove_profanity_attention(assessment: Assessment) -> Assessment:
    """Remove the profanity heads' attention before passages are ranked, since the graph omits profanity."""
    scenes = (replace(s, attention=s.attention - s.heads[PROFANITY_HEADS].sum()) for s in assessment.scenes)
    return replace(assessment, scenes=tuple(scenes), rules=RuleCheck(()))


def render_graph_legend() -> Markup:
    ramp = (render_tag("i", style=f"background:var(--lens-{depth})") for depth in ("few", "some", "many"))
    return render_tag(
        "div.lens-legend",
        render_tag("span", "Chosen by one ", render_tag("span.ramp", *ramp), " or many in the row above"),
        render_tag(
            "span", "Thicker is more attention, and bolder is a main path. Point at a word to see its line."
        ),
    )


def format_passage_option(assessment: Assessment, location: PassageLocation, with_scene: bool = True) -> str:
    """Format a select-box label, such as "5. INT. SHED · “He lifts the lid…” · 12% of attention"."""
    scene = assessment.scenes[location.scene].scene
    words = get_passage(assessment, location).words
    first = next((word for word in words if word.element != HEADING), words[0])
    _, _, excerpt = split_context(
        get_element_text(scene, first.element), first.start, first.start, _EXCERPT_LENGTH
    )
    prefix = f"{format_scene_title(scene)} · " if with_scene else ""
    if incidents := sort_by_strength(get_passage_incidents(assessment, location)):
        excerpt = split_context(incidents[0].text, 0, 0, _EXCERPT_LENGTH)[2]
        return f"{prefix}{describe_incident(incidents[0])} · “{excerpt}”"
    return f"{prefix}“{excerpt}” · {format_attention(location.attention)} of attention"


def render_passage_page(assessment: Assessment, location: PassageLocation, token_graph: TokenGraph) -> Markup:
    """The paragraphs that the passage touches, with the graph's words highlighted by selection count."""
    scene, words = assessment.scenes[location.scene].scene, get_passage(assessment, location).words
    start = max(words[0].element, 0)
    while start and scene.elements[start - 1].kind in ("character", "parenthetical"):
        start -= 1
    elements = scene.elements[start : words[-1].element + 1]
    excerpt = replace(scene, elements=elements, page=elements[0].page if start else scene.page)
    selection_counts = _count_selections(token_graph)
    max_count = max(selection_counts.values(), default=1)
    marks = (
        Mark(
            word.element if word.element == HEADING else word.element - start,
            word.start,
            word.end,
            "word",
            f"background:{MEASURE_COLOURS['attention']}{round(30 + 150 * selection_count / max_count):02x}",
            f"Chosen {format_count(selection_count, 'time')} in the graph",
        )
        for word, selection_count in selection_counts.items()
    )
    return render_screenplay_page(assessment.script, excerpt, marks)


def render_top_words(scene: Scene, token_graph: TokenGraph) -> Markup:
    """Render the words with the highest selection counts over all layers."""
    top = _count_selections(token_graph).most_common(_TOP_WORD_COUNT)
    rows = (
        render_tag(
            "div",
            render_tag("b", _get_word_text(scene, word)),
            render_meter(selection_count / top[0][1], MEASURE_COLOURS["attention"]),
            render_tag("small", format_count(selection_count, "time")),
        )
        for word, selection_count in top
    )
    return (
        render_tag("div.lens-bars", *rows)
        if top
        else render_note("The graph reaches no word of the passage.")
    )


def _count_selections(token_graph: TokenGraph) -> Counter[Word]:
    return Counter(
        word for _, (_, index) in token_graph.graph.edges if (word := token_graph.tokens[index].word)
    )


def _get_word_text(scene: Scene, word: Word) -> str:
    return get_element_text(scene, word.element)[word.start : word.end]


def _describe_node(scene: Scene, token_graph: TokenGraph, level: int, index: int) -> dict[str, Any]:
    """A node's label and tooltip fields."""
    token = token_graph.tokens[index]
    weights = [weight for *_, weight in token_graph.graph.in_edges((level, index), "weight")]
    details = "Every path starts here."
    if weights:
        max_weight = format_attention(max(weights))
        details = f"Chosen by {len(weights)} in the row above, with up to {max_weight} of its attention."
    if token.word is None:
        label, meaning = ("[CLS]", "sums up") if index == CLS else ("[SEP]", "ends")
        line = ["", label, f" {meaning} the passage."]
        return {"label": label, "speaker": "The model’s own mark", "line": line, "details": details}
    word = token.word
    if token.piece and len(word.tokens) > 1:
        details += f" This is piece {token.piece} of the word’s {len(word.tokens)}."
    label = _get_word_text(scene, word)
    return {
        "label": label if len(label) <= _MAX_LABEL_LENGTH else label[: _MAX_LABEL_LENGTH - 1] + "…",
        "speaker": _get_speaker_label(scene, word),
        "line": split_context(get_element_text(scene, word.element), word.start, word.end),
        "details": details,
    }


def _get_speaker_label(scene: Scene, word: Word) -> str:
    if word.element == HEADING:
        return "Scene heading"
    if not word.spoken:
        return scene.elements[word.element].kind.capitalize()
    for index in range(word.element, -1, -1):
        if (element := scene.elements[index]).kind not in ("dialogue", "parenthetical"):
            return element.text if element.kind == "character" else "Dialogue"
    return "Dialogue"
