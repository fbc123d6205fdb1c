"""Operations on a `Tab` that several test modules share."""

from mpaa_core.app.workspace.edits import LineEdit


def open_uploads(tab, *uploads):
    tab.uploads.enqueue_file(*uploads)
    return tab.uploads.process_queue(lambda *_: None)


def create_line_edit(tab, substring, operation, text=""):
    """An edit of the first line of the selected draft that contains `substring`."""
    revision = tab.draft.revision
    return next(
        LineEdit(
            id=f"{substring} {operation} {text}",
            target_id=tab.workspace.edits.get_target_id(tab.draft),
            scene=scene,
            position=position,
            line=line,
            operation=operation,
            text=text,
        )
        for scene in revision.origins
        for position, line in enumerate(revision.get_lines(scene))
        if substring in line.text
    )


def apply_edit(tab, *arguments):
    tab.workspace.edits.apply_line_edit(create_line_edit(tab, *arguments))
    return tab.draft
