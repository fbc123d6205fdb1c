"""Parses a file into a Script, or raises `UnreadableScript` with the cause."""

import os
from dataclasses import replace
from pathlib import Path

from mpaa_core.errors import UnreadableScript
from mpaa_core.reading.decoding import create_damaged_error, read_file_bytes
from mpaa_core.reading.format_detection import EXTENSIONS, read_decoded, read_format
from mpaa_core.reading.language_detection import check_english, format_page_ranges
from mpaa_core.reading.limits import MAX_BYTES, MAX_CHARACTERS, check_length, check_scene_count, check_size
from mpaa_core.reading.scans import ProgressCallback
from mpaa_core.reading.script_builder import ParsedDocument, build_script
from mpaa_core.script import Script

__all__ = ["EXTENSIONS", "MAX_BYTES", "read_bytes", "read_file", "read_text"]

_SHORT_TEXT_WORD_COUNT = 2_000  # words: about ten pages


def read_file(
    path: str | os.PathLike[str], *, password: str | None = None, on_progress: ProgressCallback | None = None
) -> Script:
    return read_bytes(read_file_bytes(path), Path(path).name, password=password, on_progress=on_progress)


def read_bytes(
    data: bytes, name: str, *, password: str | None = None, on_progress: ProgressCallback | None = None
) -> Script:
    """Parse a file's bytes. The extension of `name` is used only if the contents do not identify the format.

    `on_progress(completed_page_count, total_page_count)` is called while a scan is recognized. An exception
    that it raises cancels the reading and propagates.
    """
    check_size(len(data))
    if not data:
        raise UnreadableScript(
            "This file is empty. Save the script again, and check that it has finished copying."
        )
    try:
        return _build_script(read_format(data, name, password, on_progress))
    except RecursionError as error:
        raise create_damaged_error("file") from error


def read_text(text: str) -> Script:
    """Parse pasted `text` in the same way as a .txt file."""
    check_length(len(text), MAX_BYTES)
    return _build_script(read_decoded(text, ".txt"))


def _build_script(parsed: ParsedDocument) -> Script:
    check_length(sum(len(paragraph.text) for paragraph in parsed.paragraphs), MAX_CHARACTERS)
    script = build_script(parsed)
    check_scene_count(len(script.scenes))
    texts = [scene.heading for scene in script.scenes if scene.heading]
    texts += [element.text for scene in script.scenes for element in scene.elements]
    if not any(letter.isalpha() for text in texts for letter in text):
        raise UnreadableScript(
            " ".join(
                ["There is no script here to rate: no scenes, action or dialogue.", *script.warnings[:1]]
            )
            + " Check that this is the right draft."
        )
    warnings = list(script.warnings)
    if unreadable_pages := check_english(script):
        warnings.append(
            f"The text on {'about ' * script.pages_estimated}{format_page_ranges(unreadable_pages)} "
            "is garbled or "
            "not in English. Whatever it says could not be rated, so the real rating may be higher."
        )
    if script.dialogue_only:
        warnings.append(
            "Only dialogue was seen: there are no scene headings or action. "
            "Violence, nudity and drug use that nobody speaks of could not be rated."
        )
    if (words := sum(text.count(" ") + 1 for text in texts)) < _SHORT_TEXT_WORD_COUNT:
        warnings.append(
            f"This text is short ({words:,} word{'s' * (words > 1)}), and says little about a whole film."
        )
    return replace(script, warnings=tuple(warnings))
