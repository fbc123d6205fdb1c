from mpaa_core import read_text
from mpaa_core.rating.categories import ANY_CATEGORY, CATEGORIES
from mpaa_core.training.data.corpus import LABELS
from mpaa_core.training.data.sentence_labels import ON_SCREEN, UNLABELLED, label_scenes, read_written_sets

TEXT = (
    "INT. BARN - DAY\r\n\r\nHay lies about.\r\n\r\n"
    "A shot, outside.\r\nA body falls.\r\n\r\nThe owl wakes.\r\n"
)


def test_offsets_label_only_the_elements_that_they_cover():
    start, end = TEXT.index("A shot"), TEXT.index("\r\n\r\nThe owl")
    span = {"start": TEXT.index("Hay"), "end": end}
    incident = {
        "start": start,
        "end": end,
        "category": "action violence",
        "severity": "PG",
        "on_screen": False,
    }
    [(_, labels)] = label_scenes(TEXT, read_text(TEXT).scenes, [span], [incident])
    assert [label[ANY_CATEGORY] for label in labels.values()] == [UNLABELLED, 0, 1, UNLABELLED]
    assert [label[ON_SCREEN] for label in labels.values()] == [UNLABELLED, UNLABELLED, 0, UNLABELLED]
    assert labels[1][CATEGORIES.index("action violence")] == 1


def test_written_scenes_parse_and_cover_every_category():
    scenes = [scene for scene_set in read_written_sets(LABELS / "scenes") for scene in scene_set]
    assert len(scenes) > 3000
    assert not any("{" in element.text for scene, _ in scenes for element in scene.elements)
    for index in range(len(CATEGORIES)):
        assert sum(any(label[index] > 0 for label in labels.values()) for _, labels in scenes) >= 30
