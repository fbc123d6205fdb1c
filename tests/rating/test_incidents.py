import numpy as np
import pytest

from mpaa_core import Element, Scene, load_checkpoint
from mpaa_core.rating.categories import ANY_CATEGORY, CATEGORIES, GROUP_COUNT
from mpaa_core.rating.incidents import IncidentMark, SceneTags, TextSpan, apply_marks, find_incidents
from mpaa_core.rating.passages import SegmentationConfig, Splitter
from mpaa_core.rating.sentences import get_sentence_spans

THRESHOLDS = (0.25, 0.25, 0.1)
NONE, PG, PG_13, POSSIBLE_R, R = (0, 0, 0), (0.9, 0.1, 0), (1, 0.9, 0.02), (1, 0.9, 0.2), (1, 1, 0.8)


def create_scene(*rows, category="torture"):
    """One paragraph for each row of probabilities."""
    scene = Scene("1", None, 1, tuple(Element("action", f"Line {i}.", page=i + 1) for i in range(len(rows))))
    exceedance = np.zeros((len(rows), GROUP_COUNT, 3))
    exceedance[:, ANY_CATEGORY] = exceedance[:, CATEGORIES.index(category)] = rows
    spans = [TextSpan(index, 0, len(element.text)) for index, element in enumerate(scene.elements)]
    return scene, SceneTags(spans, exceedance, np.ones(len(rows)), np.full(len(rows), -1))


def summarize_incidents(scene, tags):
    return [(each.severity, each.certainty, each.text) for each in find_incidents(0, scene, tags, THRESHOLDS)]


def test_adjacent_sentences_merge_across_a_short_gap_only():
    assert summarize_incidents(*create_scene(NONE, PG, NONE, PG, NONE, NONE, NONE, PG)) == [
        ("PG", "likely", "Line 1. Line 2. Line 3."),
        ("PG", "likely", "Line 7."),
    ]


def test_r_sentence_inside_pg_13_run_is_a_separate_incident():
    assert summarize_incidents(*create_scene(PG_13, R, PG_13)) == [
        ("PG-13", "likely", "Line 0."),
        ("R", "likely", "Line 1."),
        ("PG-13", "likely", "Line 2."),
    ]


def test_possible_r_is_still_likely_above_pg():
    [incident] = find_incidents(4, *create_scene(NONE, POSSIBLE_R), THRESHOLDS)
    assert (incident.scene_index, incident.page, incident.categories) == (4, 2, ("torture",))
    assert (incident.severity, incident.probability) == ("R", 0.2)
    assert [incident.get_certainty_above(target) for target in ("PG", "PG-13", "R")] == [
        "likely",
        "possible",
        None,
    ]


@pytest.mark.parametrize(
    ("severity", "expected"),
    [
        ("G", []),
        ("PG-13", [("PG-13", "likely", "Line 0. Line 1.")]),
        ("R", [("R", "likely", "Line 0. Line 1.")]),
    ],
)
def test_mark_overrides_tags(severity, expected):
    scene, tags = create_scene(POSSIBLE_R, POSSIBLE_R)
    marked = apply_marks(tags, [IncidentMark(0, (0, 0), (1, 7), severity, ("nudity",))])
    assert summarize_incidents(scene, marked) == expected
    assert tags.exceedance.max() == 1 and tags.mark_index.max() == -1


def split_scene(*texts):
    checkpoint, scene = (
        load_checkpoint(),
        Scene("1", None, 1, tuple(Element("action", text) for text in texts)),
    )
    splitter = Splitter(checkpoint.tokenizer, checkpoint.vocabulary, SegmentationConfig(64, balanced=True))
    return scene, splitter.split_scene(scene, frozenset()).passages


def test_sentence_spans_include_expletives_and_quotation_marks():
    scene, passages = split_scene('Fucking rain. "Get out!" she says... He goes --', "...and falls, shit")
    assert [span.get_text(scene) for span in get_sentence_spans(scene, passages)] == [
        "Fucking rain.",
        '"Get out!"',
        "she says...",
        "He goes --",
        "...and falls, shit",
    ]


def test_balanced_segmentation_leaves_no_short_last_passage():
    _, passages = split_scene("The dog runs home. " * 13)
    assert [len(passage.tokens) for passage in passages] == [37, 32]
