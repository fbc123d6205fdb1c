import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from markupsafe import Markup

from mpaa_core.explain.film_map import Filters, Overlay
from mpaa_core.explain.token_graph import find_top_passages
from mpaa_core.figures.charts.film_map import COLOURING_NAMES, MapView, _create_draft_labels, draw_film_map
from mpaa_core.figures.charts.genre_pies import create_genre_pies
from mpaa_core.figures.charts.token_graph import remove_profanity_attention
from mpaa_core.figures.comparables import render_comparables, render_coverage, render_overlay_ratings
from mpaa_core.figures.documents.report import render_report
from mpaa_core.figures.scene_table import render_scene_csv
from mpaa_core.rating.hints import Hints
from mpaa_core.rating.rater import Rater
from mpaa_core.reading import read_text
from tests.explain.factories import create_film_map

MAP = create_film_map()
BLOOD = Overlay("keywords", "blood")


def get_traces_by_name(figure):
    return {trace.name: trace for trace in figure.data}


def read_csv(assessment):
    return list(csv.DictReader(io.StringIO(render_scene_csv(assessment).decode("utf-8-sig"))))


@pytest.mark.parametrize("colouring", COLOURING_NAMES)
def test_every_colouring_shows_every_text_and_survives_an_empty_view(colouring):
    view = MapView(colouring=colouring, overlays=[BLOOD])
    figure = draw_film_map(MAP, MAP.texts, view)
    assert sum(len(trace.x) for trace in figure.data if trace.hoverinfo == "text") == 25
    assert not any(
        len(trace.x) for trace in draw_film_map(MAP, MAP.filter_texts(Filters(ratings=["G"])), view).data
    )


def test_ratings_differ_in_shape_and_hover_gives_film_metadata():
    rendered = get_traces_by_name(draw_film_map(MAP, MAP.texts, MapView()))
    assert len({trace.marker.symbol for trace in rendered.values()}) == 4
    assert rendered["R"].hovertext[-1] == (
        "<b>Film 23</b> (2013)<br>Rated R · predicted PG<br>Horror, Comedy<br>Dialogue · not trained on"
    )


def test_an_overlay_marks_its_films_and_counts_them():
    assert (
        len(
            get_traces_by_name(draw_film_map(MAP, MAP.texts, MapView(overlays=[BLOOD])))[
                "blood (keyword): 3"
            ].x
        )
        == 4
    )
    assert "R: 67%" in render_overlay_ratings(MAP.texts, [BLOOD])
    assert "0 films" in render_overlay_ratings(MAP.texts, [Overlay("keywords", "dancing")])


def test_drafts_are_joined_in_order_under_their_names_as_text(sample):
    drafts = [("<b>one</b>", replace(sample, embedding=(20, 0))), ("two", replace(sample, embedding=(3, 0)))]
    figure = draw_film_map(MAP, MAP.texts, MapView(found="Film 7 (1997)"), drafts)
    assert get_traces_by_name(figure)["rewrites"].x == pytest.approx([120, 3], abs=0.01)
    labels = [label.text for label in figure.layout.annotations]
    assert labels == ["1 · &lt;b&gt;one&lt;/b&gt;", "2 · two", "Film 7 (1997)"]


def test_a_pie_has_a_slice_for_each_genre_and_covers_no_other_pie():
    points = np.array([[0, 0], [0.5, 0], [50, 0]])
    pies = create_genre_pies(points, [["War", "Drama"], ["Sport"], ["Drama"]])
    assert {pie["name"]: np.isnan(pie["x"]).sum() for pie in pies} == {"Drama": 2, "War": 1}


def test_comparables_say_how_the_nearest_films_were_rated_and_why():
    markup = render_comparables(MAP.find_nearest([15, 0]), "<i>mine</i>")
    assert "8 of the 10 films nearest to <i>mine</i> were rated R." in markup.striptags()
    hardest = render_comparables(MAP.find_nearest([23, 0]), "mine")
    assert "drug use" in hardest
    assert "drug content" not in hardest
    assert "trained on 23 of them, and not on the other 1" in render_coverage(MAP, MAP.texts)


def test_graph_passages_are_ranked_without_profanity_attention():
    profane_scene = (
        "INT. SHED - DAY\n\nIDA\nPass the fucking salt. The fucking salt, for fuck's sake. Fuck.\n\n"
    )
    assessment = Rater().rate(
        read_text(f"{profane_scene}INT. YARD - DAY\n\nHe stabs her, and blood pours out.")
    )
    assert find_top_passages(assessment, 1)[0].scene == 1  # an incident outranks any attention
    assessment = replace(assessment, scenes=tuple(replace(each, incidents=()) for each in assessment.scenes))
    [led], [opening] = (
        find_top_passages(assessment, 1),
        find_top_passages(remove_profanity_attention(assessment), 1),
    )
    assert (led.scene, opening.scene) == (0, 1)


def test_the_scene_table_has_every_scenes_figures(sample):
    rows = read_csv(sample)
    assert [row["heading"] for row in rows] == [scene.heading for scene in sample.script.scenes]
    assert sum(float(row["attention"]) for row in rows) == pytest.approx(1, abs=0.01)
    assert sum(int(row["f_words_heard"]) for row in rows) == sample.rules.f_spoken


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("=SUM(A1:A9)", "'=SUM(A1:A9)"),
        ("+1", "'+1"),
        ("-2+3", "'-2+3"),
        ("@home", "'@home"),
        (" =1", "' =1"),
        ("INT. A;=1+1", "INT. A;'=1+1"),
        ('INT. CAFÉ, "BACK" - DAY', 'INT. CAFÉ, "BACK" - DAY'),
    ],
)
def test_a_cell_never_becomes_a_formula(sample, typed, written):
    first = sample.scenes[0]
    scenes = (replace(first, scene=replace(first.scene, heading=typed, number=typed)),)
    [row] = read_csv(replace(sample, scenes=scenes))
    assert (row["scene"], row["heading"]) == (written, written)


def test_the_report_is_on_the_last_draft_and_says_what_the_writer_added(sample):
    rater = Rater()
    last = rater.rate(read_text("INT. BAKERY - DAY\n\nA baker kneads the dough."), Hints(genres=("Family",)))
    html = render_report(
        [("old", sample), ("new", last)], rater, "PG", Markup("<p>Between drafts</p>")
    ).decode()
    body = html[html.index("<header") :]
    assert "INT. BAKERY - DAY" in body
    assert sample.script.scenes[0].heading not in body
    assert "Genres: Family." in body
    assert body.index("lens-rating") < body.index("<p>Between drafts</p>") < body.index("Rule check")


def test_a_checkpoint_with_no_map_still_gives_a_report(sample, tmp_path):
    rater = Rater(replace(Rater().checkpoint, directory=tmp_path))
    html = render_report([("draft", sample)], rater, "PG-13").decode()
    assert "<h2>Rule check" in html
    assert "<h2>Comparable films" not in html


@pytest.mark.parametrize("heights", [(45, 55), (55, 45), (50, 40, 60), (90, 95), (10, 5)])
def test_the_higher_of_two_drafts_has_the_higher_label(sample, heights):
    positions = np.array([(50, height) for height in heights])
    labels = _create_draft_labels([("draft", sample)] * len(heights), positions, 100, 100)
    drops = [label["ay"] for label in sorted(labels, key=lambda label: -label["y"])]
    assert (np.diff(drops) >= 26).all()
