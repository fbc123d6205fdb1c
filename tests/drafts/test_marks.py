import json

import pytest

from mpaa_core.drafts.checklist import Checklist
from mpaa_core.drafts.marks import anchor_mark, resolve_marks
from mpaa_core.drafts.revision import Revision
from mpaa_core.drafts.sentences import split_sentences
from mpaa_core.rating.incidents import IncidentMark
from mpaa_core.reading import read_text
from tests.drafts.editing import edit_line

BARN = """EXT. LANE - DAY

Mist.

INT. BARN - NIGHT

A lamp swings.

Tom turns. Ida swings the scythe. He falls.

IDA
I gutted the fucking rat.

Straw settles.
"""


@pytest.fixture
def barn():
    return Revision(read_text(BARN))


@pytest.fixture
def mark(barn):
    return anchor_mark(barn, IncidentMark(1, (1, 11), (3, 25), "R", ("bloody violence",)))


def list_marked_texts(revision, mark):
    texts = []
    for resolved in resolve_marks(revision, [mark]):
        (first, start), (last, end) = resolved.start, resolved.end
        parts = [e.text for e in revision.script.scenes[resolved.scene_index].elements[first : last + 1]]
        parts[-1] = parts[-1][:end]
        texts.append(" / ".join(parts)[start:])
    return texts


def test_mark_follows_its_words_through_other_edits(barn, mark):
    revision = edit_line(edit_line(barn, "LANE", "strike"), "A lamp", "strike")
    revision = edit_line(
        revision, "Tom turns", "reword", "Tom slowly turns. Ida swings the scythe. He falls."
    )
    revision = edit_line(revision, "gutted", "reword", "I gutted the rat.")
    assert list_marked_texts(revision, mark) == ["Ida swings the scythe. He falls. / IDA / I gutted the rat."]


def test_mark_excludes_reworded_and_added_text_until_undo(barn, mark):
    reworded = edit_line(barn, "Tom turns", "reword", "Tom turns. Ida drops the scythe. He falls.")
    revision = edit_line(reworded, "Tom turns", "add", "Blood sprays.")
    assert list_marked_texts(revision, mark) == ["He falls.", "I gutted the fucking rat."]
    assert list_marked_texts(edit_line(barn, "BARN", "strike"), mark) == []
    assert list_marked_texts(revision.undo_step().undo_step(), mark) == [
        "Ida swings the scythe. He falls. / IDA / I gutted the fucking rat."
    ]


def test_marks_round_trip_through_json(barn, mark):
    checklist = Checklist(barn)
    checklist.add_mark(mark)
    assert Checklist.from_record(barn, json.loads(json.dumps(checklist.to_record()))).marks == (mark,)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Pruitt sits.", "Dr. J. Finch stands!", "Why?"],
        ["He injects -- the needle sinks in; he sags.", "Rain."],
        ["I told you... to leave.", "Well...", "Go."],
        ['She said "Stop. Go home."', "So did I.", "Fine."],
    ],
)
def test_text_is_split_only_between_whole_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences
