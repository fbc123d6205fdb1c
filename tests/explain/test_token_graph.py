from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from mpaa_core.app.workspace import SAMPLES
from mpaa_core.explain.token_graph import (
    build_token_graph,
    find_top_passages,
    get_passage,
    rank_scene_passages,
    trace_attention,
)
from mpaa_core.rating.channels import CHANNELS
from mpaa_core.rating.passages import Passage, Word
from mpaa_core.rating.rater import Rater
from mpaa_core.reading import read_file

# Three layers of four tokens, the first layer first. Each row sums to 10, as if over ten heads.
ATTENTION = np.array(
    [
        [[1, 1, 4, 4], [0, 1, 6, 3], [5, 0, 4, 1], [0, 7, 1, 2]],
        [[9, 1, 0, 0], [1, 0, 6, 3], [7, 3, 0, 0], [0, 2, 8, 0]],
        [[1, 5, 1, 3], [9, 0, 1, 0], [9, 0, 1, 0], [9, 0, 1, 0]],
    ],
    float,
)
APOSTROPHE = 99
UNTAGGED = SimpleNamespace(tags=())


def create_word(start, *tokens, mark=""):
    return Word(0, start, start + 1, True, tokens, mark)


def list_selected_tokens(words, from_cls, k, exact=False, result=UNTAGGED):
    """Return the children of [CLS] in a one-layer encoder, in which every token attends as `from_cls`."""
    tokens = (1, *(token for each in words for token in each.tokens), 2)
    rater = SimpleNamespace(
        compute_encoder_attention=lambda _: np.tile(np.array(from_cls, float), (1, len(tokens), 1)),
        encode_passage=lambda _: result,
        checkpoint=SimpleNamespace(tokenizer=SimpleNamespace(token_to_id={"'": APOSTROPHE}.get)),
    )
    graph = build_token_graph(rater, Passage(tuple(words), tokens, (0,) * len(tokens)), k, exact)
    return [graph.tokens[index] for _, index in graph.graph.successors((graph.layers, 0))]


@pytest.fixture(scope="module")
def rater():
    return Rater()


@pytest.fixture(scope="module")
def sample(rater):
    return rater.rate(read_file(min(SAMPLES.glob("*.fountain"))))


def test_algorithm_1_matches_the_hand_computed_graph():
    graph = trace_attention(ATTENTION, 2, range(4))
    assert {(parent, child): weight for parent, child, weight in graph.edges.data("weight")} == pytest.approx(
        {
            ((3, 0), (2, 1)): 0.5,
            ((3, 0), (2, 3)): 0.3,
            ((2, 1), (1, 2)): 0.6,
            ((2, 1), (1, 3)): 0.3,
            ((2, 3), (1, 2)): 0.8,
            ((2, 3), (1, 1)): 0.2,
            ((1, 1), (0, 2)): 0.6,
            ((1, 1), (0, 3)): 0.3,
            ((1, 2), (0, 0)): 0.5,
            ((1, 2), (0, 2)): 0.4,
            ((1, 3), (0, 1)): 0.7,
            ((1, 3), (0, 3)): 0.2,
        }
    )
    assert {node for node, parents in graph.in_degree if parents == 2} == {(1, 2), (0, 2), (0, 3)}


def test_with_k_of_one_the_graph_is_a_single_path():
    assert list(trace_attention(ATTENTION, 1, range(4))) == [(3, 0), (2, 1), (1, 2), (0, 0)]


def test_a_k_larger_than_the_passage_takes_every_candidate():
    graph = trace_attention(ATTENTION, 8, [1, 2])
    assert set(graph) == {(3, 0)} | {(level, token) for level in range(3) for token in (1, 2)}


def test_flow_sums_to_one_at_every_layer():
    graph = trace_attention(ATTENTION, 2, range(4))
    assert graph.edges[(2, 1), (1, 2)]["flow"] == pytest.approx(5 / 8 * 6 / 9)
    for level in (1, 2, 3):
        assert sum(f for parent, _, f in graph.edges.data("flow") if parent[0] == level) == pytest.approx(1)


def test_punctuation_and_separators_are_chosen_only_by_the_exact_algorithm():
    gun, stop, run = create_word(0, 5), create_word(1, 6, mark="."), create_word(2, 7)
    attention = [4, 1, 5, 2, 6]
    assert [token.word for token in list_selected_tokens([gun, stop, run], attention, 2)] == [run, gun]
    assert [token.word for token in list_selected_tokens([gun, stop, run], attention, 2, exact=True)] == [
        None,
        stop,
    ]


def test_the_pieces_of_a_word_count_as_that_word():
    forceps, dog, cat = create_word(0, 5, 6), create_word(1, 7), create_word(2, 8)
    attention = [0, 3, 3, 4, 1, 0]
    assert [token.word for token in list_selected_tokens([forceps, dog, cat], attention, 3)] == [
        forceps,
        dog,
        cat,
    ]
    exact = list_selected_tokens([forceps, dog, cat], attention, 3, exact=True)
    assert [(token.word, token.piece) for token in exact] == [(dog, 1), (forceps, 1), (forceps, 2)]


def test_an_apostrophe_adds_no_attention_to_its_word():
    contraction, knife = create_word(0, 5, APOSTROPHE, 6), create_word(1, 7)
    assert [token.word for token in list_selected_tokens([contraction, knife], [0, 1, 9, 1, 3, 0], 1)] == [
        knife
    ]


def test_a_tagged_passage_starts_from_the_pooling_weights():
    knife, table = create_word(0, 5), create_word(1, 6)
    word_attention = np.tile([[0], [0.9], [0.1], [0]], CHANNELS)
    tagged = SimpleNamespace(tags=[[1]], features=np.ones(CHANNELS), word_attention=word_attention)
    for exact, expected in ((False, knife), (True, table)):
        [token] = list_selected_tokens([knife, table], [0, 1, 9, 0], 1, exact, tagged)
        assert token.word == expected


def test_a_checkpoint_with_no_encoder_gives_a_graph_of_no_layers(rater, sample):
    bare = SimpleNamespace(
        compute_encoder_attention=lambda _: np.zeros((0, 0, 0)),
        encode_passage=rater.encode_passage,
        checkpoint=rater.checkpoint,
    )
    assert build_token_graph(bare, sample.scenes[0].passages[0].passage, 3).layers == 0


def test_top_passages_are_ranked_by_attention_without_incidents(sample):
    sample = replace(sample, scenes=tuple(replace(scene, incidents=()) for scene in sample.scenes))
    locations = [
        location for scene in range(len(sample.scenes)) for location in rank_scene_passages(sample, scene)
    ]
    assert find_top_passages(sample, 4) == sorted(locations, key=lambda location: -location.attention)[:4]


def test_the_checkpoints_own_attention_gives_a_row_for_every_layer(rater, sample):
    result = build_token_graph(rater, get_passage(sample, find_top_passages(sample, 1)[0]), 3)
    assert result.layers > 1
    assert {level for level, _ in result.graph} == set(range(result.layers + 1))
    assert all(result.graph.out_degree(node) == 3 for node in result.graph if node[0])
