"""A script with known incidents under KeywordRater, and its content log."""

from mpaa_core.drafts.checklist import Checklist
from mpaa_core.drafts.content_log import build_content_log
from mpaa_core.drafts.marks import mark_incident
from mpaa_core.drafts.revision import Revision
from mpaa_core.reading import read_bytes
from tests.reading.factories import draw_text

MARKUP = '=1+1 <img src=x> ]] */ [[ & "é"'
SCRIPT = """Title: Proving

INT. BAKERY - DAY #4A#

The lamp swings slowly above the long table. Tom disembowels
the guard with a bread knife. [[Too much?]]

IDA
That tray is fucking cold. Damn.

EXT. YARD - DAY #5#

Ida binds the wound with a clean cloth. It is a shit day.

TOM
Where is the fucking van?

EXT. ROAD - DAY #6#

Tom punches the driver.
"""


def create_checklist(text=SCRIPT, name="draft.fountain"):
    return Checklist(Revision(read_bytes(text.encode() if isinstance(text, str) else text, name)))


def create_log(rater, checklist, target="PG-13"):
    """The content log and the plan."""
    assessment = rater.rate(checklist.revision.script, marks=checklist.incident_marks)
    plan = checklist.get_plan(rater, assessment, target)
    return build_content_log(assessment, target, checklist, plan), plan


def find_entry(rater, checklist, words):
    return next(entry for entry in create_log(rater, checklist)[0].entries if words in entry.text)


def add_mark(rater, checklist, words, kind):
    checklist.add_mark(mark_incident(checklist.revision, find_entry(rater, checklist, words).incident, kind))


def add_comment(rater, checklist, words, text):
    entry = find_entry(rater, checklist, words)
    checklist.set_comment(entry.scene_index, entry.spans, entry.use is None, text)


def create_pdf_page(number):
    rows = [(500, f"{number}."), (108, ""), (108, "INT. SHED - DAY"), (108, "")]
    rows += [(108, "The goose waits by the door, and then it"), (108, "waits again."), (108, "")]
    rows += [(266, "IDA"), (180, "No."), (108, ""), (266, "TOM"), (180, "No.")]
    return "".join(draw_text(x, line - 2, text) for line, (x, text) in enumerate(rows) if text)
