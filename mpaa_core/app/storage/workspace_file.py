"""The workspace as one file. It is not encrypted, so that any installation can open it."""

from mpaa_core.app.storage.records import (
    RECORD_ERRORS,
    DraftRecord,
    Record,
    SourceRecord,
    compress_json,
    decompress_json,
    dump_draft,
    dump_source,
    load_draft,
    merge_draft,
    restore_settings,
)
from mpaa_core.app.workspace import Tab
from mpaa_core.app.workspace.settings import Settings, View
from mpaa_core.errors import LensError
from mpaa_core.reading import MAX_BYTES
from mpaa_core.writing import PATCHABLE_FORMATS

WORKSPACE_EXTENSION = ".mpaalens"


class WorkspaceRecord(Record):
    sources: list[SourceRecord]
    drafts: list[DraftRecord]
    settings: Settings = Settings()
    view: View = View()


def export_workspace(tab: Tab) -> bytes:
    """To fit the upload limit, the largest original files that edits are not written into are left out.
    Their parsed scripts stay."""
    workspace = tab.workspace
    with workspace.lock:
        record = WorkspaceRecord(
            sources=list({draft.source_id: dump_source(draft) for draft in workspace.drafts}.values()),
            drafts=[dump_draft(workspace, draft) for draft in workspace.drafts],
            settings=workspace.settings,
            view=tab.view,
        )
    optional = [source for source in record.sources if source.script.format not in PATCHABLE_FORMATS]
    optional.sort(key=lambda source: len(source.content))
    while optional and sum(len(source.content) for source in record.sources) > 0.8 * MAX_BYTES:
        optional.pop().content = b""
    return compress_json(record.model_dump_json().encode())


def import_workspace(tab: Tab, content: bytes) -> str:
    """Add the file's drafts to those that are open. Returns a confirmation for the writer."""
    try:
        record = WorkspaceRecord.model_validate_json(decompress_json(content))
        sources = {source.id: source for source in record.sources}
        drafts = [load_draft(draft, sources) for draft in record.drafts]
    except RECORD_ERRORS as error:
        raise LensError(
            "This workspace file is damaged, or was saved by a newer version of MPAA Lens."
        ) from error
    workspace = tab.workspace
    with workspace.lock:
        keeps_settings = bool(workspace.drafts) and workspace.settings != record.settings
        if not workspace.drafts:
            restore_settings(workspace, record.settings)
            workspace.views[tab.id] = record.view
        for draft, checklist in drafts:
            merge_draft(workspace, draft, checklist)
    return "Its drafts are listed below." + keeps_settings * (
        " They are rated with the target, genres, planned content and comparables that you already had here,"
        " not with the file’s."
    )
