"""The sync protocol, the installation's key and the workspace file, without a browser."""

import sys
import zlib

import pytest

from mpaa_core.app.storage.encryption import get_secret_path, load_secret
from mpaa_core.app.storage.sync import SyncRequest, WorkspaceStore
from mpaa_core.app.storage.workspace_file import export_workspace, import_workspace
from mpaa_core.app.workspace import SAMPLES, Tab, Upload, Workspace
from mpaa_core.errors import LensError
from mpaa_core.writing import export_revision
from tests.app.workspace.actions import apply_edit, open_uploads


def sync_records(store, records):
    """Update `records` as workspace_sync.js updates IndexedDB. Returns the keys that were written."""
    request = SyncRequest(workspace_id=store.id, stored_keys=list(records))
    request.records = {key: records[key] for key in store.sync_records(request).required_keys}
    response = store.sync_records(request)
    records.update(response.put)
    for key in response.delete:
        del records[key]
    return list(response.put)


def describe_workspace(tab):
    workspace = tab.workspace
    drafts = [
        (d.id, d.name, d.upload, d.revision.original, d.revision.steps, workspace.cuts.get_checklist(d).locks)
        for d in workspace.drafts
    ]
    return drafts, workspace.settings, tab.view


@pytest.fixture
def store():
    return WorkspaceStore("browser")


@pytest.fixture
def tab(store):
    """A workspace with something of every kind that is stored."""
    tab = Tab(store.workspace)
    text = (SAMPLES / "safe-to-cross-draft-1.fountain").read_text("utf-8")
    open_uploads(tab, Upload("Pasted text", text), Upload("other", "INT. SHED - DAY\n\nIda hums."))
    apply_edit(tab, "I'll moo", "reword", "I’ll bleat.")
    draft, workspace = apply_edit(tab, "Dust sheets", "off screen"), tab.workspace
    workspace.cuts.get_checklist(draft).add_lock(workspace.cuts.get_plan(draft).proposals[0])
    workspace.rename_draft(draft.id, "Shooting script")
    workspace.settings.target = "PG"
    workspace.settings.set_hints("genres", ("Horror",))
    workspace.settings.set_hints_enabled("genres", False)
    tab.select_scene(draft, 4)
    return tab


def test_records_restore_the_whole_workspace(store, tab):
    records, restarted = {}, WorkspaceStore("browser")
    sync_records(store, records)
    assert sync_records(restarted, records) == []
    restored = Tab(restarted.workspace)
    assert describe_workspace(restored) == describe_workspace(tab)
    assert export_revision(restored.draft.revision, restored.draft.upload.content) == export_revision(
        tab.draft.revision, tab.draft.upload.content
    )


def test_edit_replaces_only_its_draft_and_the_edit_log(store, tab):
    records = {}
    record_count = len(sync_records(store, records))
    apply_edit(tab, "MUDROOM", "strike")
    assert sorted(key.partition(":")[0] for key in sync_records(store, records)) == ["draft", "settings"]
    assert len(records) == record_count


def test_records_under_another_key_are_left_until_that_key_returns(store, tab, monkeypatch, tmp_path):
    records = {}
    sync_records(store, records)
    with monkeypatch.context() as patch:
        patch.setenv("MPAA_DATA_DIRECTORY", str(tmp_path / "other installation"))
        foreign, keys = WorkspaceStore("browser"), set(records)
        sync_records(foreign, records)
        assert (len(foreign.workspace.drafts), foreign.unreadable_keys, set(records)) == (0, keys, keys)
    restarted = WorkspaceStore("browser")
    sync_records(restarted, records)
    assert describe_workspace(Tab(restarted.workspace)) == describe_workspace(tab)


def test_damaged_draft_record_keeps_its_source_and_blocks_no_other(store, tab):
    records, restarted = {}, WorkspaceStore("browser")
    sync_records(store, records)
    damaged_key = [key for key in records if key.startswith("draft:")][1]
    records[damaged_key] = records[damaged_key][:40]
    sync_records(restarted, records)
    assert [draft.name for draft in restarted.workspace.drafts] == ["Pasted text", "Shooting script"]
    assert restarted.unreadable_keys == {damaged_key} <= set(records)
    assert sum(key.startswith("source:") for key in records) == 2
    open_uploads(Tab(restarted.workspace), Upload("other", "INT. SHED - DAY\n\nIda hums."))
    sync_records(restarted, records)
    sync_records(reloaded := WorkspaceStore("browser"), records)
    assert len(reloaded.workspace.drafts) == 3


def test_workspace_file_restores_everything_and_overwrites_nothing(tab):
    content, other = export_workspace(tab), Tab(Workspace())
    import_workspace(other, content)
    assert describe_workspace(other) == describe_workspace(tab)
    latest = apply_edit(other, "MUDROOM", "strike")
    import_workspace(other, content)
    assert [draft.name for draft in other.workspace.drafts][2:] == ["Shooting script", "Shooting script (2)"]
    assert other.draft is latest


@pytest.mark.parametrize(
    ("old", "new"),
    [(b'"format":2', b'"format":3'), (b'"origin":1,', b'"origin":999,'), (b"Horror", b"Opera")],
)
def test_invalid_workspace_file_is_rejected_whole(tab, old, new):
    content, other = zlib.decompress(export_workspace(tab)), Tab(Workspace())
    with pytest.raises(LensError, match="damaged, or was saved by a newer version"):
        import_workspace(other, zlib.compress(content.replace(old, new)))
    assert not other.workspace.drafts


def test_key_is_private_and_a_damaged_one_is_not_replaced(tmp_path):
    assert load_secret(get_secret_path()) == get_secret_path().read_bytes()
    assert sys.platform == "win32" or get_secret_path().stat().st_mode & 0o077 == 0
    (damaged := tmp_path / "storage.key").write_bytes(b"short")
    with pytest.raises(LensError, match="has 5 bytes, expected 32"):
        load_secret(damaged)
    assert damaged.read_bytes() == b"short"
