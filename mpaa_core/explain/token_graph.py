"""Traces the encoder's attention from [CLS] through each layer: Algorithm 1 of Pardo-Sixtos's thesis."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np

from mpaa_core.explain.attribution import attribute_scene
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.channels import CHANNELS, CHANNELS_PER_CONTENT
from mpaa_core.rating.incidents import Incident
from mpaa_core.rating.passages import Passage, Word
from mpaa_core.rating.rater import Rater

CLS = 0

# Each severity weighs 10 times the one below, so the graph follows a passage's strongest incident.
_CHANNEL_WEIGHTS = np.tile(10.0 ** np.arange(CHANNELS_PER_CONTENT), CHANNELS // CHANNELS_PER_CONTENT)


@dataclass(frozen=True)
class Token:
    """A node's word, and its 1-based word `piece` (0 for the whole word). [CLS] and [SEP] have no word."""

    word: Word | None
    piece: int = 0


@dataclass(frozen=True)
class TokenGraph:
    """A node of `graph` is (level, index into `tokens`).

    Level `layers` holds only the root, and level 0 the encoder's input. An edge's `weight` is its fraction of
    the parent's attention, and its `flow` the fraction of the root's attention that passes along it.
    """

    graph: nx.DiGraph
    tokens: tuple[Token, ...]
    layers: int


@dataclass(frozen=True)
class PassageLocation:
    """A scene index, a passage index in that scene, and the passage's fraction of script attention."""

    scene: int
    passage: int
    attention: float


def trace_attention(attention: np.ndarray, k: int, candidates: Sequence[int]) -> nx.DiGraph:
    """Build the graph of each node's top `k` children among the token indices `candidates`.

    `attention` is (layers, query tokens, key tokens). Ties go to the lower index.
    """
    choices = np.asarray(candidates, int)
    graph = nx.DiGraph()
    graph.add_node((len(attention), CLS))
    parents = {CLS: 1.0}
    for level in reversed(range(len(attention))):
        children: defaultdict[int, float] = defaultdict(float)
        for parent, inflow in parents.items():
            row = attention[level, parent].astype(float) + 1e-12
            chosen = choices[np.argsort(-row[choices], kind="stable")[:k]]
            for child in chosen.tolist():
                flow = inflow * row[child] / row[chosen].sum()
                graph.add_edge((level + 1, parent), (level, child), weight=row[child] / row.sum(), flow=flow)
                children[child] += flow
        parents = children
    return graph


def build_token_graph(rater: Rater, passage: Passage, k: int, exact: bool = False) -> TokenGraph:
    """Build the attention graph of `passage`, with `k` children per node.

    With `exact`, every token is a candidate, as in the thesis. Otherwise the candidates are whole words,
    because punctuation, separators and the pieces of one long word would fill the top `k`.
    """
    size = len(passage.tokens)
    attention = rater.compute_encoder_attention(passage).reshape(-1, size, size)  # with no encoder, no layers
    result = rater.encode_passage(passage)
    if len(attention) and len(result.tags) and not exact:
        # The tags are computed from pooled words, not from [CLS], so the pooling is the top layer.
        pooling = result.word_attention @ (result.features[:CHANNELS] * _CHANNEL_WEIGHTS + 1e-12)
        attention = np.concatenate([attention, np.broadcast_to(pooling, (1, size, size))])
    words = [word for word in passage.words if word.tokens]
    if exact:
        inner = [Token(word, piece) for word in words for piece in range(1, len(word.tokens) + 1)]
        candidates = list(range(len(inner) + 2))
    else:
        inner = [Token(word) for word in words]
        candidates = [index for index, word in enumerate(words, 1) if not word.mark]
        # Average a word's pieces as queries and sum them as keys, excluding apostrophe keys.
        attention = attention * (np.array(passage.tokens) != rater.checkpoint.tokenizer.token_to_id("'"))
        sizes = np.array([1, *(len(word.tokens) for word in words), 1])
        starts = sizes.cumsum() - sizes
        attention = np.add.reduceat(np.add.reduceat(attention, starts, 2), starts, 1) / sizes[:, None]
    graph = trace_attention(attention, k, candidates)
    return TokenGraph(graph, (Token(None), *inner, Token(None)), len(attention))


def rank_scene_passages(assessment: Assessment, scene: int) -> list[PassageLocation]:
    """Return the passages of scene index `scene`, by descending attention."""
    attributions = attribute_scene(assessment, scene).passages
    locations = [
        PassageLocation(scene, index, float(passage.attention)) for index, passage in enumerate(attributions)
    ]
    return sorted(locations, key=lambda location: -location.attention)


def find_top_passages(assessment: Assessment, max_count: int) -> list[PassageLocation]:
    """Return up to `max_count` passages, by incident strength, or by attention without incidents."""
    if assessment.incidents:
        locations: dict[PassageLocation, None] = {}
        for incident in sorted(assessment.incidents, key=lambda each: each.exceedance[::-1], reverse=True):
            span = max(incident.sentences, key=lambda sentence: sum(sentence.exceedance)).span
            for location in rank_scene_passages(assessment, incident.scene_index):
                words = get_passage(assessment, location).words
                if any(w.element == span.element and span.start <= w.start < span.end for w in words):
                    locations[location] = None
            if len(locations) >= max_count:
                break
        return list(locations)[:max_count]
    top: list[PassageLocation] = []
    for index, scene in sorted(enumerate(assessment.scenes), key=lambda pair: -pair[1].attention):
        if len(top) == max_count and scene.attention <= top[-1].attention:
            break  # a passage's attention cannot exceed its scene's
        top = sorted(top + rank_scene_passages(assessment, index), key=lambda location: -location.attention)[
            :max_count
        ]
    return top


def get_passage(assessment: Assessment, location: PassageLocation) -> Passage:
    return assessment.scenes[location.scene].passages[location.passage].passage


def get_passage_incidents(assessment: Assessment, location: PassageLocation) -> list[Incident]:
    """Return the incidents that overlap the passage at `location`."""
    first, *_, last = get_passage(assessment, location).words * 2
    return [
        incident
        for incident in assessment.scenes[location.scene].incidents
        if incident.start < (last.element, last.end) and incident.end > (first.element, first.start)
    ]
