import csv
import json

from mpaa_core.drafts.checklist import Checklist
from mpaa_core.figures.documents.content_log import render_log_csv
from tests.drafts.editing import edit_line
from tests.notes.factories import MARKUP, add_comment, add_mark, create_checklist, create_log, find_entry


def read_rows(rater, checklist, *columns, target="PG-13"):
    text = render_log_csv(create_log(rater, checklist, target)[0]).decode("utf-8-sig")
    return [tuple(row[column] for column in columns) for row in csv.DictReader(text.splitlines())]


def test_log_lists_every_incident_and_profane_word_in_script_order(rater):
    columns = "scene", "category", "severity", "certainty", "on_screen", "above_target", "text"
    assert read_rows(rater, create_checklist(), *columns) == [
        (
            "4A",
            "bloody violence",
            "R",
            "likely",
            "yes",
            "yes",
            "Tom disembowels the guard with a bread knife.",
        ),
        ("4A", "language", "R", "counted", "yes", "yes", "fucking"),
        ("4A", "language", "PG", "counted", "yes", "no", "Damn"),
        ("5", "bloody violence", "R", "possible", "yes", "yes", "Ida binds the wound with a clean cloth."),
        ("5", "language", "G", "counted", "no", "no", "shit"),
        ("5", "language", "R", "counted", "yes", "yes", "fucking"),
        ("6", "action violence", "PG-13", "likely", "yes", "no", "Tom punches the driver."),
    ]


def test_severity_is_relative_to_the_target(rater):
    rows = read_rows(rater, create_checklist(), "severity", "certainty", "above_target", target="PG")
    assert rows[3] == rows[6] == ("PG-13", "likely", "yes")


def test_marks_are_listed_and_a_dismissed_incident_keeps_its_row(rater):
    checklist = create_checklist()
    assert [entry.text[:9] for entry in create_log(rater, checklist)[0].select_entries("Checklist")] == [
        "Ida binds"
    ]
    add_mark(rater, checklist, "disembowels", "shot discreetly")
    add_mark(rater, checklist, "wound", "not an incident")
    rows = read_rows(rater, checklist, "severity", "above_target", "writer_mark")
    assert (rows[0], rows[3]) == (("PG-13", "no", "to be shot discreetly"), ("G", "no", "not an incident"))
    checklist.remove_mark(find_entry(rater, checklist, "wound").mark)
    assert find_entry(rater, checklist, "wound").certainty == "possible"


def test_comment_survives_edits_and_storage_and_is_not_a_formula(rater):
    checklist = create_checklist()
    add_comment(rater, checklist, "wound", "Replaced.")
    add_comment(rater, checklist, "wound", MARKUP)
    revision = edit_line(checklist.revision, "BAKERY", "strike")
    restored = Checklist.from_record(revision, json.loads(json.dumps(checklist.to_record())))
    assert read_rows(rater, restored, "writer_comment") == [(f"'{MARKUP}",), ("",), ("",), ("",)]
    add_comment(rater, restored, "wound", " ")
    assert restored.comments == ()
