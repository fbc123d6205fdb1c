"""Tiny checkpoints that version 0.2.0 trained, with the results that they gave there."""

import json
from pathlib import Path

import pytest

from mpaa_core import Hints, Rater, load_checkpoint, read_text
from mpaa_core.explain.attribution import attribute_scene
from mpaa_core.explain.film_map import load_film_map


def rate_stored_text(name):
    directory = Path(__file__).parent / name
    expected = json.loads((directory / "first_results.json").read_text())
    rater = Rater(load_checkpoint(directory))
    return rater, rater.rate(read_text(expected["text"]), Hints(genres=tuple(expected["genres"]))), expected


@pytest.mark.parametrize("name", ["format_2", "format_2_sequential"])
def test_format_2_checkpoint_reproduces_its_released_results(name):
    rater, assessment, expected = rate_stored_text(name)
    values = [*assessment.probabilities.values(), *assessment.content.values()]
    for index, scene in enumerate(assessment.scenes):
        values += [scene.attention, scene.effect, *scene.content.values()]
        values += [word.attention for word in attribute_scene(assessment, index).words]
    assert assessment.reason == expected["reason"]
    assert values == pytest.approx(expected["figures"], abs=1e-4)
    (outcome,) = rater.what_if(assessment, [{0: None}])
    assert [*outcome.probabilities.values()] == pytest.approx(expected["without_first_scene"], abs=1e-4)


def test_format_2_film_map_gives_its_released_nearest_films():
    _, assessment, expected = rate_stored_text("format_2")
    nearest = load_film_map(Path(__file__).parent / "format_2").find_nearest(assessment.embedding)
    assert nearest.title.tolist() == expected["nearest_films"]
