import pytest

from mpaa_core.rating.assessment import Assessment, SceneResult
from mpaa_core.rating.hints import NO_HINTS
from mpaa_core.rating.rules import check_rules
from mpaa_core.rating.scale import CONTENTS, RATINGS
from mpaa_core.rating.target import check_target
from mpaa_core.script import Element, Scene, Script


def create_assessment(values, f_words=0, **scene_scores):
    probabilities = dict(zip(RATINGS, values, strict=True))
    scene = Scene("7", None, 1, (Element("dialogue", "Oh, fuck. " * f_words),))
    result = SceneResult(scene, 1, 0, dict.fromkeys(CONTENTS, 0) | scene_scores, (), None, None)
    rating, script = max(RATINGS, key=probabilities.get), Script((scene,))
    return Assessment(rating, probabilities, {}, script, "", check_rules(script), (result,), (), NO_HINTS, ())


@pytest.mark.parametrize(
    ("values", "f_words", "target", "expected_status"),
    [
        ((0, 0.1, 0.65, 0.25), 1, "PG-13", "met"),
        ((0, 0.9, 0.1, 0), 0, "PG-13", "met"),
        ((0, 0.05, 0.6, 0.35), 1, "PG-13", "at risk"),
        ((0, 0, 0.99, 0.01), 2, "PG-13", "at risk"),
        ((0, 0.99, 0.01, 0), 1, "PG", "at risk"),
        ((0, 0, 0.4, 0.6), 0, "PG-13", "missed"),
        ((0, 0, 0, 1), 9, "PG-13", "missed"),
        ((0, 0, 0, 1), 9, "R", "met"),
    ],
)
def test_target_needs_a_safe_probability_and_the_written_rule(values, f_words, target, expected_status):
    assert check_target(create_assessment(values, f_words), target).status == expected_status


@pytest.mark.parametrize("target", ["G", "PG"])
@pytest.mark.parametrize("scores", [{"drugs": 6}, {"sex": 8}])
def test_drug_use_or_nudity_puts_a_mild_target_at_risk_at_any_probability(target, scores):
    check = check_target(create_assessment((1, 0, 0, 0), **scores), target)
    assert check.status == "at risk"
    assert check.objections[0].startswith("Scene 7 reads as")
    assert check_target(create_assessment((1, 0, 0, 0), drugs=3.5, sex=3.5), target).status == "met"


def test_hard_drugs_are_a_caution_for_a_pg_13():
    check = check_target(create_assessment((0, 0, 1, 0), drugs=9), "PG-13")
    assert (check.status, len(check.cautions)) == ("met", 1)
