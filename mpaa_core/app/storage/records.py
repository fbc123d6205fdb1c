"""The stored form of a workspace, and conversion to and from it.

To store something more, add a field with a default: to `Settings` (per workspace), `View` (per tab),
`DraftRecord` or `Checklist.to_record` (per draft). Older records still load, with the same `format`.
"""

import zlib
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, StringConstraints

from mpaa_core.app.workspace import Draft, Upload, Workspace
from mpaa_core.app.workspace.drafts import get_source_id
from mpaa_core.app.workspace.edits import EditLog
from mpaa_core.app.workspace.settings import Settings, View
from mpaa_core.drafts.checklist import Checklist
from mpaa_core.drafts.revision import Lines, Revision
from mpaa_core.errors import LensError
from mpaa_core.reading import MAX_BYTES
from mpaa_core.script import Script

# The exceptions raised by loading a corrupt, invalid or newer-format record.
RECORD_ERRORS = (ValueError, TypeError, LookupError, RecursionError, zlib.error, LensError)

_MAX_DECOMPRESSED_BYTES = 4 * MAX_BYTES

DraftId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{24}(-[0-9]{1,9})?$")]


class Record(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    format: Literal[2] = 2


class SourceRecord(Record):
    """An upload with its parse, so that edits still fit after an upgrade that parses differently."""

    id: DraftId
    name: str
    content: bytes
    is_pasted: bool = False
    script: Script


class DraftRecord(Record):
    id: DraftId
    name: str
    steps: tuple[dict[NonNegativeInt, Lines], ...] = ()
    checklist: dict[str, Any] | None = None


class SettingsRecord(Record):
    settings: Settings = Settings()
    draft_ids: tuple[str, ...] = ()  # in the order of opening
    edit_log: EditLog = EditLog()


class ViewsRecord(Record):
    views: list[tuple[str, View]] = []


def compress_json(data: bytes) -> bytes:
    return zlib.compress(data, 3)


def decompress_json(data: bytes) -> bytes:
    decompressor = zlib.decompressobj()
    result = decompressor.decompress(data, _MAX_DECOMPRESSED_BYTES)
    if not decompressor.eof:
        raise ValueError(f"The record is truncated, or larger than {_MAX_DECOMPRESSED_BYTES} bytes.")
    return result


def dump_source(draft: Draft) -> SourceRecord:
    return SourceRecord(
        id=draft.source_id,
        name=draft.upload.name,
        content=draft.upload.content_bytes,
        is_pasted=isinstance(draft.upload.content, str),
        script=draft.revision.original,
    )


def dump_draft(workspace: Workspace, draft: Draft) -> DraftRecord:
    return DraftRecord(
        id=draft.id,
        name=draft.name,
        steps=tuple(map(dict, draft.revision.steps)),
        checklist=workspace.cuts.get_checklist(draft).to_record(),
    )


def dump_settings(workspace: Workspace) -> SettingsRecord:
    draft_ids = tuple(draft.id for draft in workspace.drafts)
    return SettingsRecord(settings=workspace.settings, draft_ids=draft_ids, edit_log=workspace.edits.log)


def load_draft(record: DraftRecord, sources: dict[str, SourceRecord]) -> tuple[Draft, Checklist]:
    """Raises one of RECORD_ERRORS unless `record` fits its source in `sources`, at every undo step."""
    source = sources[get_source_id(record.id)]
    revision = Revision(source.script, record.steps)
    for step in record.steps:
        for index, lines in step.items():
            element_count = len(source.script.scenes[index].elements)
            if not all(line.origin is None or -1 <= line.origin < element_count for line in lines):
                raise ValueError(f"A line's origin in scene {index} is not below {element_count}.")
    if not revision.scenes or bool(record.steps) == (record.id == source.id):
        raise ValueError(f"Draft {record.id} has no scenes, or an ID that does not match its steps.")
    upload = Upload(source.name, source.content.decode() if source.is_pasted else source.content)
    checklist = Checklist.from_record(revision, record.checklist) if record.checklist else Checklist(revision)
    return Draft(record.id, record.name, revision, upload), checklist


def merge_draft(workspace: Workspace, draft: Draft, checklist: Checklist) -> Draft:
    """Add `draft`, unless the same edits of its source are open. No open draft is replaced."""
    for existing in workspace.drafts:
        if (existing.source_id, existing.revision.steps) == (draft.source_id, draft.revision.steps):
            return existing
    if workspace.drafts.get(draft.id):
        draft = replace(draft, id=workspace.drafts.get_unused_id(draft.source_id))
    workspace.cuts.set_checklist(draft, checklist)
    return workspace.drafts.put_draft(draft)


def restore_settings(workspace: Workspace, settings: Settings) -> None:
    """Update in place, since the workspace's parts share one `Settings`."""
    for name, value in settings:
        setattr(workspace.settings, name, value)
