"""The Python interface, which the package exports."""

from pathlib import Path

from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.checkpoint import load_checkpoint
from mpaa_core.rating.hints import NO_HINTS, Hints
from mpaa_core.rating.rater import Rater
from mpaa_core.reading import read_file
from mpaa_core.script import Script


def rate(
    source: str | Path | Script, *, hints: Hints = NO_HINTS, checkpoint: str | Path | None = None
) -> Assessment:
    """Rate a file or a parsed `Script`. To rate many drafts of one script, reuse a `Rater`."""
    script = source if isinstance(source, Script) else read_file(source)
    return Rater(load_checkpoint(checkpoint)).rate(script, hints)
