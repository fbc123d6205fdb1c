"""MPAA Lens: the rating a screenplay would get if shot as written, and what drives it."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime sends telemetry unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from mpaa_core.api import rate
    from mpaa_core.errors import CheckpointError, LensError, PasswordNeeded, UnreadableScript
    from mpaa_core.rating.assessment import Assessment, Outcome, SceneResult
    from mpaa_core.rating.checkpoint import load_checkpoint
    from mpaa_core.rating.hints import Hints
    from mpaa_core.rating.incidents import Incident, IncidentMark
    from mpaa_core.rating.rater import Rater
    from mpaa_core.reading import read_bytes, read_file, read_text
    from mpaa_core.script import Element, Scene, Script

__all__ = [
    "Assessment",
    "CheckpointError",
    "Element",
    "Hints",
    "Incident",
    "IncidentMark",
    "LensError",
    "Outcome",
    "PasswordNeeded",
    "Rater",
    "Scene",
    "SceneResult",
    "Script",
    "UnreadableScript",
    "load_checkpoint",
    "rate",
    "read_bytes",
    "read_file",
    "read_text",
]

# Exports are imported on first use, so that the command line and the parser's workers start quickly.
_EXPORTS_BY_MODULE = {
    "api": ("rate",),
    "errors": ("CheckpointError", "LensError", "PasswordNeeded", "UnreadableScript"),
    "rating.assessment": ("Assessment", "Outcome", "SceneResult"),
    "rating.checkpoint": ("load_checkpoint",),
    "rating.hints": ("Hints",),
    "rating.incidents": ("Incident", "IncidentMark"),
    "rating.rater": ("Rater",),
    "reading": ("read_bytes", "read_file", "read_text"),
    "script": ("Element", "Scene", "Script"),
}


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
