"""The default checkpoint's incidents, on scenes written for these tests."""

from dataclasses import replace

import pytest

from mpaa_core import Hints, LensError, Rater, read_text
from mpaa_core.explain.token_graph import CLS, build_token_graph, find_top_passages, get_passage
from mpaa_core.rating.hints import GENRES
from mpaa_core.rating.incidents import IncidentMark
from mpaa_core.rating.target import check_target

GORE = (
    "INT. SAWMILL - NIGHT\n\nRain taps on the roof. A kettle sings.\n\n"
    "The saw tears through his neck. Blood sprays the walls, and his severed head rolls across the floor.\n"
)
COCAINE = "INT. CLUB TOILET - NIGHT\n\nShe cuts two lines of cocaine on the sink, and snorts them both.\n"
BATH = "INT. BATHROOM - EVENING\n\nDad lifts the toddler out of the bubble bath and wraps her in a towel.\n"
ORCHARD = (
    "EXT. ORCHARD - DAY\n\nThe children fill a basket with apples while the old pony dozes by the gate.\n\n"
    "GRAN\nThere will be pie for supper, if you leave me enough of them. Who wants to carry the ladder?\n\n"
)


@pytest.fixture(scope="module")
def rater():
    return Rater()


@pytest.fixture(scope="module")
def feature(rater):
    return rater.rate(read_text(ORCHARD * 150 + GORE + "\n" + ORCHARD * 150))


@pytest.mark.parametrize(
    ("text", "category", "content"), [(GORE, "bloody violence", "violence"), (COCAINE, "drug use", "drugs")]
)
def test_single_scene_is_rated_by_its_strongest_incident(rater, text, category, content):
    assessment = rater.rate(read_text(text))
    incident = max(assessment.incidents, key=lambda each: each.exceedance[-1])
    assert (incident.severity, incident.certainty, incident.on_screen) == ("R", "likely", True)
    assert category in incident.categories
    assert "kettle" not in incident.text
    assert assessment.rating == assessment.scenes[0].severity == assessment.rating_by_content[content] == "R"
    assert assessment.rating_by_content["sex"] == assessment.rating_by_content["language"] == "G"
    assert assessment.probabilities["G"] < 0.05
    assert category in assessment.reason


def test_benign_scene_has_no_likely_incident(rater):
    assert rater.rate(read_text(BATH)).scenes[0].severity == "G"


def test_likely_incident_blocks_target_until_dismissed(rater, feature):
    check = check_target(feature, "PG-13")
    assert check.status != "met"
    assert {incident.scene_index for incident in check.likely_incidents} == {150}
    assert "above PG-13, in scene 151." in " ".join(check.reasons)
    marks = [IncidentMark(150, each.start, each.end, "G") for each in feature.scenes[150].incidents]
    dismissed = rater.rate(feature.script, marks=marks)
    assert check_target(dismissed, "PG-13").status == "met"
    assert dismissed.expected < feature.expected


def test_harder_or_more_incidents_never_lower_rating(rater, feature):
    def get_expected(severity, count):
        marks = [IncidentMark(index, (0, 0), (0, 9), severity, ("torture",)) for index in range(count)]
        return rater.rate(feature.script, marks=marks).expected

    ratings = [get_expected(*each) for each in (("PG", 1), ("PG-13", 1), ("R", 1), ("R", 5), ("R", 20))]
    assert ratings == sorted(ratings)
    assert ratings[-1] > ratings[0]


def test_what_if_matches_fresh_rating(rater, feature):
    scenes = feature.script.scenes
    [outcome] = rater.what_if(feature, [{3: scenes[150], 150: None}])
    edited = replace(feature.script, scenes=(*scenes[:3], scenes[150], *scenes[4:150], *scenes[151:]))
    assert outcome.probabilities == pytest.approx(rater.rate(edited).probabilities, abs=1e-4)


def test_token_graph_starts_from_incident_words(rater, feature):
    location = find_top_passages(feature, 1)[0]
    graph = build_token_graph(rater, get_passage(feature, location), 3)
    assert location.scene == 150
    assert {graph.tokens[index].word.element for _, index in graph.graph[graph.layers, CLS]} == {1}


@pytest.mark.parametrize("genre", ["Animation", "Family"])
def test_childrens_genre_never_raises_rating(rater, feature, genre):
    assert genre in GENRES
    assert rater.what_if(feature, [{}], Hints(genres=genre))[0].expected <= feature.expected + 1e-6


def test_target_is_parsed_in_any_case(feature):
    assert feature.chance_within("pg-13") == feature.chance_within("PG-13")
    with pytest.raises(LensError, match="Unknown rating '15'"):
        feature.chance_within("15")
