"""`browser_record.json` holds a localStorage entry that version 0.2.0 wrote, and the draft that it stored."""

import json

from mpaa_core.app.storage.legacy import convert_legacy_record
from mpaa_core.app.storage.records import load_draft
from mpaa_core.writing import export_revision
from tests.drafts.editing import list_scene_texts
from tests.golden.interface import load_golden


def test_format_1_record_restores_edits_undo_history_and_source_file():
    golden = load_golden("browser_record.json")
    source, (_, edited) = convert_legacy_record(golden["value"])
    draft, _ = load_draft(edited, {source.id: source})
    assert draft.name == golden["name"]
    assert export_revision(draft.revision, draft.upload.content).content.decode() == golden["exported"]
    revision = draft.revision
    for expected in reversed(golden["history"]):
        assert json.loads(json.dumps(list_scene_texts(revision.script))) == expected
        revision = revision.undo_step()
