from dataclasses import replace

import pytest

from mpaa_core.figures.charts.timeline import draw_timeline
from mpaa_core.figures.content_scores import render_content_scores
from mpaa_core.figures.formatting import (
    format_effect,
    format_length,
    format_location,
    format_probability,
    list_scene_labels,
)
from mpaa_core.figures.highlights import render_highlighted_scene
from mpaa_core.figures.rating_card import render_draft_summary, render_hint_effect, render_target_card
from mpaa_core.figures.rule_check import render_character_table, render_precedent_card, render_uses_table
from mpaa_core.figures.scene_list import find_top_scenes, render_scene_row
from mpaa_core.rating.assessment import Outcome
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.scale import CONTENTS, RATINGS
from mpaa_core.script import Element, Scene, Script


def create_outcome(*values):
    probabilities = dict(zip(RATINGS, values, strict=True))
    return Outcome(max(RATINGS, key=probabilities.get), probabilities, {})


def test_markup_in_any_part_of_a_script_is_escaped_in_every_figure():
    planted = "<q>"
    elements = (Element("character", planted, extension=planted), Element("dialogue", f"Fuck {planted}"))
    script = Script((Scene(planted, planted, 1, elements, time=planted),))
    assessment = Rater().rate(script)
    figure = draw_timeline(assessment)
    for rendered in (
        render_draft_summary(planted, assessment),
        render_scene_row(assessment, 0),
        render_highlighted_scene(assessment, 0, "attention"),
        render_uses_table(script, assessment.rules.uses),
        render_character_table(assessment.rules),
        figure.data[0].hovertext[0],
        figure.layout.xaxis.ticktext[0],
    ):
        assert "&lt;q&gt;" in rendered.lower()
        assert planted not in rendered.lower()


def test_the_written_rule_puts_a_target_at_risk_whatever_the_model_says(sample):
    hopeful = replace(sample, rating="PG-13", probabilities=create_outcome(0, 0, 1, 0).probabilities)
    assert "PG-13 is at risk" in render_target_card(hopeful, "PG-13")


def test_each_score_is_compared_with_the_targets_range(sample):
    content = dict(zip(CONTENTS, (9, 4.04, 3, 1, 2), strict=True))
    scores = render_content_scores(replace(sample, content=content), "PG", dict.fromkeys(CONTENTS, (2, 4)))
    assert [scores.count(f"{word} the PG range") for word in ("Above", "Within", "Below")] == [1, 3, 1]


def test_rule_check_lists_speaker_location_and_whether_spoken(sample):
    rows = render_uses_table(sample.script, sample.rules.f_words).split("<tr>")[2:]
    assert len(rows) == sample.rules.f_spoken + sample.rules.f_described
    assert "Only described" in rows[0]
    assert all(expected in rows[2] for expected in ("NELL", "PORCH", "about p. ", ">Heard<"))


def test_a_count_past_the_precedent_falls_in_its_last_row():
    precedent = [dict.fromkeys(RATINGS, 0) | {"R": films} for films in (1, 0, 3, 4, 50)]
    card = render_precedent_card(200, precedent)
    assert '<div class="own"><span>4 or more' in card
    assert "50 rated R" in card


@pytest.mark.parametrize(
    ("including", "expected"),
    [
        ((0, 0, 0.4, 0.6), "from PG-13 to R"),
        ((0, 0, 0.7, 0.3), "chance of R from 10% to 30%"),
        ((0, 0, 0.901, 0.099), "Moves no chance"),
    ],
)
def test_hint_effect_is_described(including, expected):
    assert expected in render_hint_effect(create_outcome(0, 0, 0.9, 0.1), create_outcome(*including))


def test_shift_never_reports_a_change_between_equal_percentages():
    without = create_outcome(0, 0.1, 0.596, 0.304)
    assert "Moves no chance" in render_hint_effect(without, create_outcome(0, 0.096, 0.604, 0.3))
    assert "Lowers the chance of R from 30% to 29%" in render_hint_effect(
        without, create_outcome(0, 0.103, 0.604, 0.293)
    )


def test_the_timeline_is_tallest_at_the_top_scene(sample):
    rows = {trace.name: trace for trace in draw_timeline(sample).data}
    assert list(rows) == ["scenes", "attention", *CONTENTS]
    assert len(rows["scenes"].hovertext) == len(sample.scenes)
    for measure in ("attention", "language", "violence", "drugs"):  # the sample has no sex to rank
        assert round(rows[measure].x[rows[measure].y.argmax()]) == find_top_scenes(sample, 1, measure)[0]


def test_only_scenes_with_profanity_are_ranked_for_language(sample):
    profane_scenes = {use.scene for use in sample.rules.uses if use.heard}
    assert set() < set(find_top_scenes(sample, 15, "language")) <= profane_scenes


def test_formatting_avoids_certainty_and_signed_zero():
    assert [format_probability(probability) for probability in (0, 0.5, 1)] == ["<1%", "50%", ">99%"]
    assert [format_effect(fall) for fall in (0.25, 0.001, -0.1)] == ["−0.25", "0.00", "+0.10"]


def test_subtitle_locations_are_times():
    script = Script((Scene("1", None, 1, (), time="0:04:10"),), dialogue_only=True)
    assert format_location(script, script.scenes[0]) == "0:04:10"
    assert "page" not in format_length(script)


def test_repeated_scenes_have_distinct_labels():
    assert len(set(list_scene_labels(Script((Scene("1", "INT. SHED", 1, ()),) * 3)))) == 3
