"""The widgets that pages share.

Streamlit renders Markdown in labels, captions and alerts. A writer's text therefore goes only into `st.html`,
escaped by `figures`, or into a select box's options.

A button whose key starts with "once-" ignores the second click of a double click (page_behavior.js).
"""

from mpaa_core.app.widgets.components import load_component, render_chart, render_graph
from mpaa_core.app.widgets.content_log import open_add_dialog, open_entry_dialog, render_linked_uses
from mpaa_core.app.widgets.controls import (
    bind_value,
    render_dismissible,
    render_pagination,
    run_interruptibly,
)
from mpaa_core.app.widgets.documents import render_log_download, render_memo_download, render_notes_download
from mpaa_core.app.widgets.editing import create_edit_callback, render_edit_tools, render_editor
from mpaa_core.app.widgets.frame import describe_error, render_error, run_page
from mpaa_core.app.widgets.header import render_checkpoint_picker, render_draft_header, render_draft_picker
from mpaa_core.app.widgets.scenes import render_scene_list, render_scene_picker, render_scene_stepper
from mpaa_core.app.widgets.session import get_tab
from mpaa_core.app.widgets.storage import render_storage_panel
from mpaa_core.app.widgets.uploads import process_uploads, render_drop_zone, render_upload_results

__all__ = [
    "bind_value",
    "create_edit_callback",
    "describe_error",
    "get_tab",
    "load_component",
    "open_add_dialog",
    "open_entry_dialog",
    "process_uploads",
    "render_chart",
    "render_checkpoint_picker",
    "render_dismissible",
    "render_draft_header",
    "render_draft_picker",
    "render_drop_zone",
    "render_edit_tools",
    "render_editor",
    "render_error",
    "render_graph",
    "render_linked_uses",
    "render_log_download",
    "render_memo_download",
    "render_notes_download",
    "render_pagination",
    "render_scene_list",
    "render_scene_picker",
    "render_scene_stepper",
    "render_storage_panel",
    "render_upload_results",
    "run_interruptibly",
    "run_page",
]
