"""The default checkpoint, on the sample and on edits of it."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from mpaa_core import (
    CheckpointError,
    Element,
    Hints,
    LensError,
    Rater,
    Scene,
    load_checkpoint,
    rate,
    read_file,
)
from mpaa_core.explain.attribution import attribute_scene
from mpaa_core.paths import ASSETS, DEFAULT_CHECKPOINT
from mpaa_core.rating.checkpoint import MANIFEST
from mpaa_core.script import Script

FIRST, SECOND = sorted((ASSETS / "samples").glob("*.fountain"))
GRAPHIC = {
    "violence": "He drives the axe into her skull. Blood and brains spray the wall. He hacks again and again "
    "until the head is severed, and stands in the spreading pool of gore.",
    "sex": "They are both naked, having sex on the bed. She straddles him, breasts bare, moaning as he "
    "thrusts, until she climaxes.",
    "drugs": "She cooks heroin in a spoon, ties off her arm, slides the needle into a vein and pushes the "
    "plunger. He snorts a line of cocaine off the table.",
}


def create_scene(*elements):
    return Scene("1", "INT. KITCHEN - DAY", 1, tuple(Element(*element) for element in elements))


def append_scene(script, scene):
    return replace(script, scenes=(*script.scenes, scene))


@pytest.fixture(scope="module")
def rater():
    return Rater()


@pytest.fixture(scope="module")
def mild():
    baking = ("action", "Gran rolls out the pastry while the puppy chases its tail round the table.")
    talk = ("dialogue", "If we win the school fair, we can mend the old tree house. Pass me the sugar, dear.")
    return Script((create_scene(baking, ("character", "GRAN"), talk),) * 150)


def test_the_sample_goes_from_r_to_pg13():
    first, second = rate(FIRST), rate(SECOND)
    assert (first.rating, second.rating) == ("R", "PG-13")
    assert "language" in first.reason
    assert sum(first.probabilities.values()) == pytest.approx(1)
    assert sum(scene.attention for scene in first.scenes) == pytest.approx(1)


def test_effect_matches_rating_without_the_scene(rater):
    script = read_file(SECOND)
    whole = rater.rate(script)
    for index, scene in enumerate(whole.scenes):
        rest = replace(script, scenes=script.scenes[:index] + script.scenes[index + 1 :])
        assert scene.effect == pytest.approx(whole.expected - rater.rate(rest).expected, abs=2e-3)


def test_what_if_matches_uncached_rating(rater, mild):
    rewrite = create_scene(("action", GRAPHIC["violence"]))
    uncached = Rater().rate(replace(mild, scenes=(rewrite, *mild.scenes[2:])))
    [outcome] = rater.what_if(rater.rate(mild), [{0: rewrite, 1: None}])
    assert outcome.probabilities == pytest.approx(uncached.probabilities, abs=1e-5)


@pytest.mark.parametrize(("count", "ratings"), [(0, {"G", "PG"}), (1, {"PG-13"}), (5, {"R"})])
def test_spoken_f_words_raise_a_mild_script(rater, mild, count, ratings):
    assert rater.rate(append_scene(mild, create_scene(("dialogue", "Fuck. " * count)))).rating in ratings


def test_profanity_in_action_changes_nothing(rater, mild):
    plain, profane = (
        create_scene(("action", f"The {word}barn is enormous.")) for word in ("", "fucking goddamn ")
    )
    assert (
        rater.rate(append_scene(mild, profane)).probabilities
        == rater.rate(append_scene(mild, plain)).probabilities
    )


@pytest.mark.parametrize("kind", GRAPHIC)
def test_one_graphic_scene_is_not_diluted(rater, mild, kind):
    before, after = rater.rate(mild), rater.rate(append_scene(mild, create_scene(("action", GRAPHIC[kind]))))
    assert after.rating in ("PG-13", "R")
    assert after.content[kind] >= before.content[kind] + 1
    assert max(after.scenes, key=lambda scene: scene.attention) is after.scenes[-1]


def test_passage_attention_sums_to_scene_attention(rater):
    assessment = rater.rate(read_file(FIRST))
    for index, scene in enumerate(assessment.scenes):
        attribution = attribute_scene(assessment, index)
        assert sum(passage.attention for passage in attribution.passages) == pytest.approx(scene.attention)
        assert 0 < sum(word.attention for word in attribution.words) <= scene.attention


def test_evidence_is_attributed_to_the_relevant_words(rater):
    text = "The kettle sings in the kitchen. She snorts cocaine off the table."
    words = attribute_scene(rater.rate(Script((create_scene(("action", text)),))), 0).words
    top = max(words, key=lambda word: word.evidence["drugs"])
    assert text[top.start : top.end] in ("snorts", "cocaine")


def test_a_scene_with_no_encoded_words_is_rated_and_attributed(rater):
    assessment = rater.rate(Script((Scene("1", None, 1, (Element("dialogue", "Fuck!"),)),)))
    assert assessment.scenes[0].attention == pytest.approx(1)
    assert [word.evidence["language"] > 0 for word in attribute_scene(assessment, 0).words] == [True]


def test_hints_move_the_rating_in_the_expected_direction(rater):
    plain = rater.rate(read_file(SECOND))

    def predict_expected(**hints):
        return rater.what_if(plain, [{}], Hints(**hints))[0].expected

    assert predict_expected(genres=("horror",)) > predict_expected(genres=("Family",))
    assert predict_expected(comparables=("R",) * 5) > predict_expected(comparables=("PG",) * 5)
    assert predict_expected(visuals=("gore",)) > plain.expected


def test_an_unknown_genre_is_refused_with_the_choices():
    with pytest.raises(LensError, match=r"'Noodle' is not a genre.*Horror"):
        Hints(genres=("Noodle",))


def test_missing_newer_or_damaged_checkpoint_raises_a_specific_error(tmp_path):
    with pytest.raises(CheckpointError, match="no checkpoint"):
        load_checkpoint(tmp_path)
    (tmp_path / MANIFEST).write_text(json.dumps({"format": 99}))
    with pytest.raises(CheckpointError, match="format 99"):
        load_checkpoint(tmp_path)
    shutil.copy(DEFAULT_CHECKPOINT / MANIFEST, tmp_path)
    (tmp_path / "passage.onnx").write_bytes(b"half a file")
    with pytest.raises(CheckpointError, match="damaged"):
        load_checkpoint(tmp_path)


def test_rating_imports_no_torch_and_turns_telemetry_off():
    program = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY'); import mpaa_core;"
        f"mpaa_core.rate({str(FIRST)!r});"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], {'torch', 'streamlit', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "1 set()"
