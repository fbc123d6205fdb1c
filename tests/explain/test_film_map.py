import pytest

from mpaa_core.errors import CheckpointError
from mpaa_core.explain.evaluation_results import load_evaluation_results
from mpaa_core.explain.film_map import FINDINGS, Filters, Overlay, load_film_map
from tests.explain.factories import create_film_map

MAP = create_film_map()


def list_film_numbers(texts):
    return [int(film[2:]) for film in texts.imdb_id]


def test_the_nearest_films_come_nearest_first_and_once_each():
    assert list_film_numbers(MAP.find_nearest([-1, 0])) == list(range(10))


def test_the_nearest_films_can_be_drawn_from_a_selection():
    assert list_film_numbers(MAP.find_nearest([0, 0], MAP.filter_texts(Filters(genres=["Comedy"])))) == [
        13,
        15,
        17,
        19,
        21,
        23,
    ]
    assert MAP.find_nearest([0, 0], MAP.filter_texts(Filters(ratings=["G"]))).empty


def test_a_films_embedding_projects_onto_that_film():
    assert MAP.project_embedding([5, 0], "tsne") == pytest.approx([5, 20], abs=0.01)


def test_an_embedding_between_two_clusters_projects_into_one():
    assert MAP.project_embedding([11.3, 1], "tsne")[0] < 20
    assert MAP.project_embedding([11.8, 1], "tsne")[0] > 105


def test_a_small_rewrite_moves_a_draft_a_little():
    assert 0 < MAP.project_embedding([5.3, 1], "tsne")[1] - MAP.project_embedding([5.2, 1], "tsne")[1] < 4


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (Filters(ratings=["R"], years=(2000, 2003)), [12, 13]),
        (Filters(genres=["Family", "Comedy"], years=(2001, 2004)), [11, 13]),
        (Filters(kinds=["screenplay"]), [0]),
        (Filters(correct_only=True, years=(2012, 2013)), [22]),
        (Filters(unseen_only=True), [23]),
    ],
)
def test_filters_narrow_the_map_together(filters, expected):
    assert list_film_numbers(MAP.filter_texts(filters)) == expected


def test_overlays_count_films_and_always_offer_the_thesis_keywords():
    assert MAP.overlays[Overlay("keywords", "blood")] == 3
    assert MAP.overlays[Overlay("keywords", "dancing")] == 0
    assert MAP.overlays[Overlay("tags", "drug use")] == 4


def test_two_films_of_one_title_and_year_can_both_be_found():
    twins = create_film_map()
    twins.texts.loc[[1, 2], ["title", "year"]] = ["Twins", 1999]
    assert twins.films.index.is_unique
    assert len(twins.films) == 24


def test_a_checkpoint_may_have_no_map_and_no_record(tmp_path):
    assert load_film_map(tmp_path) is None
    assert load_evaluation_results(tmp_path) == {}


@pytest.mark.parametrize(
    ("name", "load"), [(FINDINGS, load_film_map), ("evaluation-test.json", load_evaluation_results)]
)
def test_damaged_file_raises_checkpoint_error(tmp_path, name, load):
    (tmp_path / name).write_text("{")
    with pytest.raises(CheckpointError, match="damaged"):
        load(tmp_path)
