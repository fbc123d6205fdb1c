import sys

import numpy as np
import pytest

from mpaa_core.errors import LensError
from mpaa_core.explain.emotions import AFFECTS, compute_affect_fractions, count_scene_emotions
from mpaa_core.figures.charts.emotions import draw_emotion_map
from mpaa_core.reading import read_bytes

SCRIPT = read_bytes(
    b"""INT. <b>KITCHEN</b> - DAY

Everyone laughs. The wedding is a delight, and the happy couple celebrate.

INT. CELLAR - NIGHT

Something screams in the cellar. Terror, then panic, then horror.

INT. DRAWER - NIGHT

A gun.

INT. HALL - DAY

John sits with his gay neighbour.

JOHN
The table is over there.
""",
    "draft.fountain",
)


def test_shares_count_words_in_any_case_or_inflection():
    fractions = dict(zip(AFFECTS, compute_affect_fractions(["Screams", "scream", "the", "of"]), strict=True))
    assert (fractions["fear"], fractions["joy"]) == (0.5, 0)
    assert not compute_affect_fractions([]).any()


def test_names_and_identities_carry_no_emotion():
    assert compute_affect_fractions(["john"]).any()
    assert not any(count_scene_emotions(SCRIPT)[3].words_by_emotion.values())


def test_each_emotion_peaks_in_its_own_scene_and_not_in_the_shortest():
    peaks = {row.name: np.argmax(row.z) for row in draw_emotion_map(SCRIPT).data}
    assert (peaks["joy"], peaks["fear"]) == (0, 1)


def test_a_cell_names_its_words_and_a_heading_stays_text():
    hover = draw_emotion_map(SCRIPT).data[0].text[0][0]
    assert "&lt;b&gt;KITCHEN" in hover.replace("B&gt;", "b&gt;")
    assert "laughs" in hover


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "nrclex", None)
    with pytest.raises(LensError, match=r"\[emotion\]"):
        compute_affect_fractions(["joy"])
