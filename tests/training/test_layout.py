"""The line classifier's training code agrees with the code that reads scripts."""

from pathlib import Path

import numpy as np
import torch

from mpaa_core.reading import read_file
from mpaa_core.reading.layout.line_classifier import compute_scores
from mpaa_core.reading.layout.weights import load_network_weights
from mpaa_core.training.layout.__main__ import LayoutTrainingConfig, build_windows
from mpaa_core.training.layout.network import LineNetwork, compute_crf_loss
from mpaa_core.training.layout.reference import ReferenceParagraph
from tests.reading.factories import list_kinds_and_texts

SOURCE_PATH = Path(__file__).parents[1] / "reading/data/layouts/bakery.fountain"


def load_network():
    weights = load_network_weights()
    hidden_size, feature_count, _ = weights["first.weight"].shape
    network = LineNetwork(feature_count, hidden_size)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return network.requires_grad_(False)


def test_numpy_scores_equal_torch_scores():
    network = load_network()
    features = np.random.default_rng(0).normal(size=(7, network.first.in_channels)).astype(np.float32)
    expected = network(torch.tensor(features)[None], torch.ones(1, 7))[0]
    np.testing.assert_allclose(compute_scores(features), expected, atol=1e-3)


def test_packaged_weights_fit_freshly_synthesized_layouts():
    paragraphs = [ReferenceParagraph(*pair) for pair in list_kinds_and_texts(read_file(SOURCE_PATH))]
    features, labels, constraints, mask = build_windows([paragraphs], LayoutTrainingConfig(excerpt_count=200))
    assert compute_crf_loss(load_network()(features.float(), mask), labels, constraints, mask) < 0.03
