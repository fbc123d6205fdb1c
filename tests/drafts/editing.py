"""Applies edits to the line that contains given words."""

from mpaa_core.drafts.revision import apply_operation


def edit_line(revision, words, operation, text="", speaker=""):
    """Apply the operation `operation` to the first line that contains `words`."""
    scene, position = next(
        (scene, position)
        for scene in range(len(revision.original.scenes))
        for position, line in enumerate(revision.get_lines(scene))
        if words in line.text
    )
    return revision.apply_step(
        {scene: apply_operation(revision.get_lines(scene), operation, position, text, speaker)}
    )


def list_scene_texts(script):
    return [
        (scene.heading, [(e.kind, e.text, e.extension, e.dual) for e in scene.elements])
        for scene in script.scenes
    ]
