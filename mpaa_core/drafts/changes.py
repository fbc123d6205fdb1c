"""A revision as a list of changes by page, for a writer who makes them in their own program."""

from collections.abc import Iterator
from dataclasses import dataclass

from mpaa_core.drafts.revision import Revision, list_scene_lines
from mpaa_core.script import Scene


@dataclass(frozen=True, slots=True)
class LineChange:
    """`scene` and `page` are as uploaded. `operation` is a label, such as "Reword". `speaker` is empty
    outside a speech."""

    scene: Scene
    page: int
    operation: str
    speaker: str = ""
    old: str = ""
    new: str = ""


def list_changes(revision: Revision) -> Iterator[LineChange]:
    for index, lines in revision.rewritten.items():
        scene = revision.original.scenes[index]
        if index not in revision.scenes:
            yield LineChange(scene, scene.page, "Strike the scene")
            continue
        originals = {line.origin: line for line in list_scene_lines(scene)}
        page, speaker = scene.page, ""
        for line in lines:
            if line.origin is not None and line.kind != "heading":
                page = scene.elements[line.origin].page
            if line.kind not in ("dialogue", "parenthetical"):
                speaker = line.text if line.kind == "character" else ""
            original = originals.get(line.origin)
            old = original.text if original else ""
            if line.kind == "character" and (line.state == "struck" or not old):
                continue  # a cue is struck or added with its speech
            if line.state == "off screen":
                yield LineChange(scene, page, "Put off screen", speaker, old or line.text)
            elif line.state == "struck" and old:
                yield LineChange(scene, page, "Strike", speaker, old)
            elif line.state == "kept" and original and line.kind != original.kind:
                yield LineChange(scene, page, f"Read as {line.kind}", speaker, old, line.text)
            elif line.state == "kept" and line.text != old:
                yield LineChange(scene, page, "Reword" if old else "Add", speaker, old, line.text)
