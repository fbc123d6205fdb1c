"""`format_1` is a tiny checkpoint from version 0.1.0, with the results that it gave there."""

import json
from pathlib import Path

import pytest

from mpaa_core import Hints, Rater, load_checkpoint, read_text
from mpaa_core.explain.attribution import attribute_scene

CHECKPOINT = Path(__file__).parent / "format_1"


def test_a_checkpoint_of_format_1_gives_the_results_that_it_first_gave():
    expected = json.loads((CHECKPOINT / "first_results.json").read_text())
    result = Rater(load_checkpoint(CHECKPOINT)).rate(read_text(expected["text"]), Hints(genres=("Horror",)))
    values = [*result.probabilities.values(), *result.content.values()]
    for index, scene in enumerate(result.scenes):
        values += [scene.attention, scene.effect, *scene.content.values()]
        values += [word.attention for word in attribute_scene(result, index).words]
    assert result.reason == expected["reason"]
    assert values == pytest.approx(expected["figures"], abs=1e-4)
