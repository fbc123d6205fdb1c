"""A writer's edits to a script. The script is immutable: each edit is a step that replaces scenes' lines."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, cast, get_args

from mpaa_core.errors import LensError
from mpaa_core.reading.conventions import collapse_whitespace, remove_invisible, split_cue
from mpaa_core.script import HEADING, Element, Kind, Scene, Script, Span

State = Literal["kept", "struck", "off screen"]

MAX_LINE_LENGTH = 20_000  # characters: several pages
PLACEHOLDER_CUE = "VOICE"  # of a speech that was added with no speaker


class EmptyRevisionError(LensError):
    """An edit would strike every line of the script."""


@dataclass(frozen=True, slots=True)
class Line:
    """A heading or an element under edit. `origin` is its index in the scene as uploaded (or HEADING), and
    None for a line that the writer added. A cue's text has its extension. `is_kind_set` is true once the
    writer has corrected or confirmed `kind`."""

    kind: Kind | Literal["heading"]
    text: str
    origin: int | None
    state: State = "kept"
    is_kind_set: bool = False


Lines = tuple[Line, ...]
Step = Mapping[int, Lines]  # the scenes that one edit touched, by their index in the original


@dataclass(frozen=True, eq=False)
class Revision:
    """An original script and its edit steps. Scene indexes refer to `original` unless stated otherwise."""

    original: Script
    steps: tuple[Step, ...] = ()

    @cached_property
    def rewritten(self) -> Step:
        """The lines of each scene that differs from the original, by ascending scene index."""
        latest = {index: lines for step in self.steps for index, lines in step.items()}
        return {
            i: latest[i] for i in sorted(latest) if latest[i] != list_scene_lines(self.original.scenes[i])
        }

    @cached_property
    def scenes(self) -> Mapping[int, Scene]:
        """The scenes that are not struck, by ascending index in the original."""
        scenes = (
            build_scene(scene, self.rewritten[index]) if index in self.rewritten else scene
            for index, scene in enumerate(self.original.scenes)
        )
        return {index: scene for index, scene in enumerate(scenes) if scene}

    @cached_property
    def script(self) -> Script:
        return replace(self.original, scenes=tuple(self.scenes.values()))

    @cached_property
    def origins(self) -> tuple[int, ...]:
        """For each scene of `script`, its index in the original."""
        return tuple(self.scenes)

    def get_lines(self, scene: int) -> Lines:
        return self.rewritten.get(scene) or list_scene_lines(self.original.scenes[scene])

    def apply_step(self, step: Step) -> "Revision":
        """Return a revision with `step` appended, or `self` if `step` changes nothing."""
        step = {scene: lines for scene, lines in step.items() if lines != self.get_lines(scene)}
        revised = Revision(self.original, (*self.steps, step)) if step else self
        if not revised.scenes:
            raise EmptyRevisionError("That would leave nothing of the script to rate, so it was not done.")
        return revised

    def undo_step(self) -> "Revision":
        return Revision(self.original, self.steps[:-1])

    def restore_scene(self, scene: int) -> "Revision":
        """Append a step that restores struck scene index `scene` to its last non-empty lines."""
        original = self.original.scenes[scene]
        versions = (step[scene] for step in reversed(self.steps) if scene in step)
        return self.apply_step(
            {scene: next((v for v in versions if build_scene(original, v)), list_scene_lines(original))}
        )


def format_cue(cue: Element) -> str:
    return f"{cue.text} ({cue.extension})" if cue.extension else cue.text


def list_scene_lines(scene: Scene) -> Lines:
    heading = [Line("heading", scene.heading, HEADING)] if scene.heading else []
    return (*heading, *(Line(e.kind, format_cue(e), index) for index, e in enumerate(scene.elements)))


def get_line_source(original: Scene, line: Line) -> Span | None:
    """Return the span of `line` in the uploaded file, or None for a line that the writer added."""
    if line.origin is None:
        return None
    return original.source if line.origin == HEADING else original.elements[line.origin].source


def build_scene(original: Scene, lines: Lines) -> Scene | None:
    """Build the scene from the kept `lines`. Returns None if no line is kept."""
    heading, elements, page = None, [], original.page
    for position, line in enumerate(lines):
        if line.kind == "heading":
            heading = line.text if line.state == "kept" else None
            continue
        element = Element(line.kind, "", page) if line.origin is None else original.elements[line.origin]
        page = element.page
        if line.state != "kept":
            continue
        text, extension, dual = line.text, "", False
        if line.kind == "character":
            is_same_cue = element.kind == "character" and line.text == format_cue(element)
            text, extension = (element.text, element.extension) if is_same_cue else split_cue(line.text)
            dual = is_dual(original, lines, position)
        elements.append(
            replace(
                element,
                kind=line.kind,
                text=text,
                extension=extension,
                dual=dual,
                uncertain=element.uncertain and not line.is_kind_set,
                page_breaks=element.page_breaks if text == element.text else (),
            )
        )
    return replace(original, heading=heading, elements=tuple(elements)) if heading or elements else None


def list_element_positions(lines: Lines) -> list[int]:
    """For each element of the edited scene, the index of its line in `lines`."""
    return [i for i, line in enumerate(lines) if line.state == "kept" and line.kind != "heading"]


def is_dual(original: Scene, lines: Lines, position: int) -> bool:
    """Whether the cue at `position` is still dual dialogue: its partner speech must be kept."""
    origin = lines[position].origin
    if origin in (None, HEADING) or not original.elements[origin].dual:
        return False
    partner = lines[find_speech_range(lines, position - 1).start]
    return position == 0 or (partner.state == "kept" and partner.origin is not None)


def find_speech_range(lines: Lines, position: int) -> range:
    """Return the indexes of the cue and speech at `position`, or only `position` outside a speech."""
    speech_kinds = ("dialogue", "parenthetical")
    start = position
    while start > 0 and lines[start].kind in speech_kinds:
        start -= 1
    if lines[start].kind != "character":
        return range(position, position + 1)
    end = position + 1
    while end < len(lines) and lines[end].kind in speech_kinds:
        end += 1
    return range(start, end)


def apply_operation(lines: Lines, operation: str, position: int, text: str = "", speaker: str = "") -> Lines:
    """Return a scene's `lines` after the editor's `operation`. For "set kind", `text` is the new kind."""
    if len(text + speaker) > MAX_LINE_LENGTH:
        raise LensError(
            f"A line can have up to {MAX_LINE_LENGTH:,} characters. Upload more than that as a draft."
        )
    if operation == "reword":
        return reword_line(lines, position, text)
    if operation == "add":
        return insert_lines_below(lines, position, text, speaker)
    if operation == "add speech":
        return insert_lines_below(lines, position, text, normalize_input(speaker) or PLACEHOLDER_CUE)
    if operation == "set kind":
        return set_kind(lines, position, text)
    return {"strike": strike_line, "off screen": put_off_screen, "put back": restore_line}[operation](
        lines, position
    )


def reword_line(lines: Lines, position: int, text: str) -> Lines:
    """Replace the text at `position`. Empty `text` strikes the line, but leaves a heading unchanged."""
    line, text = lines[position], normalize_input(text)
    if not text:
        return lines if line.kind == "heading" else strike_line(lines, position)
    if line.kind == "parenthetical":
        text = _add_brackets(text)
    elif line.kind in ("heading", "character", "transition") and text != line.text:
        text = text.upper()
    return (*lines[:position], replace(line, text=text), *lines[position + 1 :])


def set_kind(lines: Lines, position: int, kind: str) -> Lines:
    """Correct or confirm the kind of the line at `position`. A heading's kind is fixed."""
    line = lines[position]
    if line.kind == "heading" or kind not in get_args(Kind):
        raise LensError(f"Cannot change a line of kind {line.kind!r} to {kind!r}.")
    text = _add_brackets(line.text) if kind == "parenthetical" else line.text
    corrected = replace(line, kind=cast(Kind, kind), text=text, is_kind_set=True)
    return (*lines[:position], corrected, *lines[position + 1 :])


def strike_line(lines: Lines, position: int) -> Lines:
    """Strike the line at `position`.

    A cue, or a speech's only remaining dialogue, strikes the whole speech. A heading strikes the whole scene.
    """
    if lines[position].kind == "heading":
        return strike_scene(lines)
    speech = find_speech_range(lines, position)
    has_more = any(lines[i].kind == "dialogue" and lines[i].state == "kept" for i in speech if i != position)
    keeps_speech = has_more and lines[position].kind != "character"
    return _set_state(lines, range(position, position + 1) if keeps_speech else speech, "struck")


def strike_scene(lines: Lines) -> Lines:
    return _set_state(lines, range(len(lines)), "struck")


def put_off_screen(lines: Lines, position: int) -> Lines:
    """Mark the line at `position` as off screen, which excludes it from the rating."""
    return _set_state(lines, range(position, position + 1), "off screen")


def restore_line(lines: Lines, position: int) -> Lines:
    speech = find_speech_range(lines, position)
    is_cue_struck = lines[speech.start].state != "kept"
    return _set_state(lines, speech if is_cue_struck else range(position, position + 1), "kept")


def insert_lines_below(lines: Lines, position: int, text: str, speaker: str = "") -> Lines:
    """Insert `text` after the speech or line at `position`: as dialogue if `speaker` is set, else action."""
    text, speaker = normalize_input(text), normalize_input(speaker).upper()
    if not text:
        return lines
    added = [Line("character", speaker, None), Line("dialogue", text, None)]
    end = find_speech_range(lines, position).stop
    return (*lines[:end], *(added if speaker else [Line("action", text, None)]), *lines[end:])


def _set_state(lines: Lines, positions: range, state: State) -> Lines:
    changed = (replace(lines[position], state=state) for position in positions)
    return (*lines[: positions.start], *changed, *lines[positions.stop :])


def normalize_input(text: str) -> str:
    return collapse_whitespace(remove_invisible(text))


def _add_brackets(text: str) -> str:
    return text if text[0] + text[-1] == "()" else f"({text.replace('(', '').replace(')', '')})"
