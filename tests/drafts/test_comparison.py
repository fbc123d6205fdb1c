from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpaa_core.drafts.alignment import align_scenes
from mpaa_core.drafts.comparison import compare_drafts
from mpaa_core.drafts.diff import find_changed_words
from mpaa_core.drafts.revision import Revision
from mpaa_core.figures.comparison import render_comparison_section
from mpaa_core.rating.scale import RATINGS
from mpaa_core.reading import read_file, read_text
from mpaa_core.script import Element, Scene, Script
from tests.drafts.editing import edit_line
from tests.drafts.keyword_rater import KeywordRater

KETTLE = "Ida fills the kettle and waits by the window for the post."
LADDER = "Tom climbs the ladder with a bucket of whitewash in his teeth."
GOOSE = "A goose walks in, looks about, and leaves with the letter."
RAIN = "Rain comes through the roof and into every pan they own."


def create_script(*actions):
    """Every scene has the same heading."""
    scenes = (Scene(str(n), "INT. HUT - DAY", 1, (Element("action", a),)) for n, a in enumerate(actions, 1))
    return Script(tuple(scenes))


def list_statuses(old, new):
    return [(pairing.status, pairing.old, pairing.new) for pairing in align_scenes(old, new)]


def test_scenes_are_paired_by_what_they_say_not_by_heading_or_number():
    assert list_statuses(
        create_script(KETTLE, LADDER, GOOSE), create_script(RAIN, KETTLE, GOOSE.replace("letter", "spoon"))
    ) == [
        ("added", None, 0),
        ("same", 0, 1),
        ("removed", 1, None),
        ("edited", 2, 2),
    ]


def test_only_the_scene_that_moved_is_called_moved():
    statuses = list_statuses(
        create_script(KETTLE, LADDER, GOOSE, RAIN), create_script(LADDER, GOOSE, RAIN, KETTLE)
    )
    assert statuses == [("same", 1, 0), ("same", 2, 1), ("same", 3, 2), ("moved", 0, 3)]


def test_a_scene_that_moved_and_changed_is_edited_and_says_it_moved():
    last = align_scenes(
        create_script(KETTLE, LADDER, GOOSE), create_script(LADDER, GOOSE, KETTLE + " It rains.")
    )[-1]
    assert (last.status, last.old, last.moved) == ("edited", 0, True)


def test_of_two_identical_scenes_the_one_that_went_is_the_one_removed():
    statuses = list_statuses(create_script(RAIN, KETTLE, RAIN, GOOSE), create_script(KETTLE, RAIN, GOOSE))
    assert statuses == [("removed", 0, None), ("same", 1, 0), ("same", 2, 1), ("same", 3, 2)]


def test_a_scene_rewritten_from_nothing_under_its_old_heading_is_edited():
    assert list_statuses(create_script(KETTLE, LADDER, GOOSE), create_script(KETTLE, RAIN, GOOSE))[1] == (
        "edited",
        1,
        1,
    )


def test_typography_is_no_change_but_speaking_a_line_is():
    assert list_statuses(create_script("It's late -- go."), create_script("IT’S late — go.")) == [
        ("same", 0, 0)
    ]
    old = create_script(KETTLE)
    spoken = replace(old.scenes[0], elements=(Element("dialogue", KETTLE),))
    assert list_statuses(old, Script((spoken,))) == [("edited", 0, 0)]


action_lists = st.lists(
    st.sampled_from([KETTLE, LADDER, GOOSE, RAIN, RAIN + " Again."]), min_size=1, max_size=9
)


@given(action_lists, action_lists)
def test_every_scene_of_both_drafts_is_listed_once(old, new):
    pairings = align_scenes(create_script(*old), create_script(*new))
    assert sorted(p.old for p in pairings if p.old is not None) == list(range(len(old)))
    assert [p.new for p in pairings if p.new is not None] == list(range(len(new)))
    assert {p.status for p in align_scenes(create_script(*old), create_script(*old))} == {"same"}


def test_just_the_changed_words_are_marked():
    old, new = KETTLE, KETTLE.replace("waits by", "naps at").replace(" for the post", "")
    went, came = find_changed_words(create_script(old).scenes[0], create_script(new).scenes[0])
    assert [old[start:end] for _, start, end in went] == ["waits by", "for the post"]
    assert [new[start:end] for _, start, end in came] == ["naps at"]


def test_one_edit_is_the_only_change_and_every_other_passage_is_identical(rater, samples):
    old = samples[0]
    new = rater.rate(edit_line(Revision(old.script), "Cal swings an oar", "reword", "They talk.").script)
    (change,) = compare_drafts(rater, old, new).changes
    assert old.script.scenes[change.pairing.old].heading == "INT. BOAT SHED - DAY"
    assert change.shift == pytest.approx(new.expected - old.expected, abs=1e-4)
    for index, (before, after) in enumerate(zip(old.scenes, new.scenes, strict=True)):
        features = [[passage.features.tolist() for passage in scene.passages] for scene in (before, after)]
        assert (features[0] == features[1]) == (index != change.pairing.old)


def test_the_change_that_moved_the_rating_comes_first_and_its_driver_is_named(rater, samples):
    mild = samples[1]
    revision = edit_line(Revision(mild.script), "Every cupboard", "reword", "Every shelf wears a label.")
    revision = edit_line(
        revision, "I'm flexible", "reword", "Fuck. Fuck. I'm fucking flexible, for fuck's sake."
    )
    hard = rater.rate(revision.script)
    forward, back = compare_drafts(rater, mild, hard), compare_drafts(rater, hard, mild)
    first, second = forward.changes
    assert forward.get_scene(first.pairing)[1].heading == "INT. ISLAND STORE - MORNING"
    assert first.shift > 0.2 > abs(second.shift)
    assert {d.kind: d.status for d in forward.drivers}["language"] == "new"
    assert {d.kind: d.status for d in back.drivers}["language"] == "went"
    assert {d.kind: d.status for d in compare_drafts(rater, hard, hard).drivers}["language"] == "remains"


def test_the_reports_section_keeps_a_writers_markup_as_text(rater):
    old, new = (
        rater.rate(read_text(f"INT. <img src=x> - DAY\n\nIda {verb} <img src=y>."))
        for verb in ("sees", "eats")
    )
    section = render_comparison_section(("<img src=a>", old), ("<img src=b>", new), rater)
    assert "<img" not in section
    assert '<span class="added">' in section


def test_three_real_drafts_align_as_they_read(shared):
    first, second, third = (read_file(shared / f"formats/fdx/war-is-over-draft{n}.fdx") for n in (1, 2, 3))

    def list_changes(old, new):
        return [(status, new) for status, _, new in list_statuses(old, new) if status != "same"]

    assert list_changes(first, second) == [("added", 44), ("added", 45)]
    edited = [("edited", index) for index in (5, 27, 29, 32, 36, 45)]
    assert list_changes(second, third) == edited + [("added", index) for index in range(46, 50)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("fdx/big-fish.fdx", "pdf/big-fish.pdf"),
        ("fdx/war-is-over-draft3.fdx", "rtf/war-is-over-draft3.rtf"),
        # Despite its name, this PDF was printed from the second draft.
        ("fdx/war-is-over-draft2.fdx", "pdf/war-is-over-draft3.pdf"),
    ],
)
def test_one_draft_in_two_formats_is_the_same(shared, old, new):
    old, new = (read_file(shared / "formats" / name) for name in (old, new))
    assert Counter(pairing.status for pairing in align_scenes(old, new))["same"] >= 0.95 * len(old.scenes)


def test_shifts_sum_to_the_whole_move_and_reverse_with_the_drafts(rater, samples):
    old, new = samples
    forward, backward = compare_drafts(rater, old, new), compare_drafts(rater, new, old)
    move = sum(level * (new.probabilities[r] - old.probabilities[r]) for level, r in enumerate(RATINGS))
    assert move < -0.3
    assert sum(change.shift for change in forward.changes) == pytest.approx(move, abs=0.005)
    assert sum(change.shift for change in backward.changes) == pytest.approx(-move, abs=0.005)


def test_equal_changes_get_equal_shifts_although_none_suffices_alone(rater, samples):
    mild = samples[1].script
    added = read_text("INT. HUT - DAY\n\nIDA\nFuck.\n\n" * 6).scenes
    comparison = compare_drafts(rater, rater.rate(replace(mild, scenes=mild.scenes + added)), samples[1])
    assert [c.shift for c in comparison.changes] == pytest.approx([comparison.total_shift / 6] * 6, abs=1e-4)


def test_incidents_are_reported_as_went_softened_stayed_or_new():
    rater = KeywordRater()
    texts = (
        (f"{KETTLE} Tom disembowels the guard.", KETTLE),
        (f"{LADDER} Ida disembowels the cook by the stove.", f"{LADDER} Ida punches the cook by the stove."),
        (f"{GOOSE} It punches the postman.", f"{GOOSE} It punches the postman. Dusk falls."),
        (RAIN, f"{RAIN} A <b>thief</b> injects heroin."),
    )
    old, new = (rater.rate(create_script(*side)) for side in zip(*texts, strict=True))
    changes = compare_drafts(rater, old, new).incidents
    assert sorted((change.latest.scene_index, change.status) for change in changes) == [
        (0, "went"),
        (1, "softened"),
        (2, "stayed"),
        (3, "new"),
    ]
    section = render_comparison_section(("a", old), ("b", new), rater)
    assert "R → PG-13: action violence" in section
    assert "<b>thief" not in section


def test_incident_that_moves_to_another_scene_stays():
    rater, event = KeywordRater(), "Tom disembowels the guard."
    old, new = create_script(f"{KETTLE} {event}", LADDER), create_script(KETTLE, f"{LADDER} {event}")
    assert [
        change.status for change in compare_drafts(rater, rater.rate(old), rater.rate(new)).incidents
    ] == ["stayed"]
