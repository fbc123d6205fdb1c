"""Input size limits. Each is far above any real script, and is checked before the work that it bounds."""

from mpaa_core.errors import UnreadableScript

MAX_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 50 * 2**20
MAX_PAGES = 2_000
MAX_SCENES = 5_000
# The capacity of MAX_PAGES pages, for formats that must be rejected before their pages are counted.
MAX_CHARACTERS = 4_000 * MAX_PAGES
MAX_LINES = 150 * MAX_PAGES
MAX_MARKUP = 750 * MAX_PAGES  # XML tags, or RTF groups and commands

_WITHOUT_IMAGES = "Export the script again without its images, as a PDF, Final Draft or Fountain file."


def check_length(amount: int, limit: int) -> None:
    if amount > limit:
        raise UnreadableScript(
            f"This is longer than the limit of {MAX_PAGES:,} pages. Split it, and rate one script at a time."
        )


def check_scene_count(scene_count: int) -> None:
    if scene_count > MAX_SCENES:
        raise UnreadableScript(
            f"This has {scene_count:,} scenes, and the limit is {MAX_SCENES:,}. "
            "Split it, and rate one script at a time."
        )


def check_size(size: int, advice: str = _WITHOUT_IMAGES) -> None:
    if size > MAX_BYTES:
        raise UnreadableScript(f"This file is larger than the limit of {MAX_BYTES // 2**20} MB. {advice}")
