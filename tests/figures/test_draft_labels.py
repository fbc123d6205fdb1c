from dataclasses import replace

from mpaa_core.figures.charts.film_map import MapView, draw_film_map
from mpaa_core.figures.charts.labels import shorten_names
from mpaa_core.figures.comparables import render_comparables
from mpaa_core.reading import read_text
from tests.explain.factories import create_film_map


def test_long_names_keep_the_part_that_differs():
    template = "The Long Way Round to the Lighthouse - {} revision - for the producers only.pdf"
    labels = shorten_names([template.format("blue"), template.format("pink"), "short.pdf"], 34)
    assert ("blue" in labels[0], "pink" in labels[1], labels[2]) == (True, True, "short.pdf")
    assert max(map(len, labels)) <= 34
    names = [f"{'a' * 30}{first}{'b' * 30}{second}{'c' * 30}" for first in "12" for second in "12"]
    assert len(set(shorten_names(names, 28))) == 4


def test_map_joins_only_the_drafts_of_one_script(sample):
    film_map, other_script = create_film_map(), read_text("INT. SHED - DAY\n\nIda waters the tomatoes again.")
    drafts = [
        ("first", replace(sample, embedding=(20, 0))),
        ("other", replace(sample, embedding=(9, 0), script=other_script)),
        ("second", replace(sample, embedding=(3, 0))),
    ]
    for count, expected in ((2, set()), (3, {(120, 3)})):
        figure = draw_film_map(film_map, film_map.texts, MapView(), drafts[:count])
        assert {tuple(map(round, trace.x)) for trace in figure.data if trace.name == "rewrites"} == expected


def test_tie_among_comparables_is_reported():
    nearest = create_film_map().find_nearest([15, 0]).assign(rating=["R", "PG-13"] * 5)
    assert "were rated PG-13, and 5 R: a tie." in render_comparables(nearest, "mine").striptags()
