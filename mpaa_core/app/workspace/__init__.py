"""One browser's drafts, edits, cuts and settings, and the state of each of its tabs."""

from mpaa_core.app.workspace.drafts import Draft, Upload
from mpaa_core.app.workspace.state import Workspace
from mpaa_core.app.workspace.tab import Tab
from mpaa_core.app.workspace.uploads import SAMPLES

__all__ = ["SAMPLES", "Draft", "Tab", "Upload", "Workspace"]
