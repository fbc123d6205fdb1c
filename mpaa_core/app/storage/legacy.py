"""Reads records of format 1: one edited draft each, stored unencrypted in localStorage."""

from base64 import b64decode
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter

from mpaa_core.app.storage.records import DraftRecord, SourceRecord, decompress_json
from mpaa_core.app.workspace.drafts import Upload, compute_source_id
from mpaa_core.drafts.revision import Line
from mpaa_core.script import Script

_LINE_FIELDS = ("kind", "text", "origin", "state")
_LINE_ADAPTER = TypeAdapter(Line)


class _LegacyRecord(BaseModel):
    format: Literal[1]
    name: str
    upload: tuple[str, str]  # the name, and the content as Latin-1
    script: Script
    steps: list[list[tuple[int, list[list[Any]]]]]


def convert_legacy_record(value: str) -> tuple[SourceRecord, list[DraftRecord]]:
    """Returns the source, with its unedited and its edited draft."""
    record = _LegacyRecord.model_validate_json(decompress_json(b64decode(value)))
    name, content = record.upload[0], record.upload[1].encode("latin-1")
    source_id = compute_source_id(Upload(name, content), record.script)
    steps = tuple({index: tuple(map(_convert_line, rows)) for index, rows in step} for step in record.steps)
    drafts = [
        DraftRecord(id=source_id, name=name),
        DraftRecord(id=f"{source_id}-1", name=record.name, steps=steps),
    ]
    return SourceRecord(id=source_id, name=name, content=content, script=record.script), drafts


def _convert_line(row: list[Any]) -> Line:
    return _LINE_ADAPTER.validate_python(dict(zip(_LINE_FIELDS, row, strict=True)))
