"""Report: the memo, the script with notes, the long report and the scene table, to download."""

import streamlit as st
from markupsafe import Markup

from mpaa_core.app import widgets
from mpaa_core.app.workspace import Draft
from mpaa_core.figures.charts.labels import shorten_names
from mpaa_core.figures.comparison import render_comparison_section
from mpaa_core.figures.documents.report import render_report
from mpaa_core.figures.markup import render_note, render_tag
from mpaa_core.figures.scene_table import build_scene_rows, render_scene_csv, render_scene_table

SCENES_PER_PAGE = 250

workspace = widgets.get_tab().workspace
draft = widgets.render_draft_header(
    "Report", "Download a memo for your producer, your script with notes on it, and the long report."
)
ratings, target = workspace.ratings, workspace.settings.target
assessment, rater = ratings.get_assessment(draft), ratings.rater


def select_report_drafts() -> list[Draft]:
    """The selected draft and any that it is compared with, in the order of opening unless swapped."""
    others = [other for other in workspace.drafts if other.id != draft.id]
    if not others:
        return [draft]
    labels = dict(zip((o.id for o in others), shorten_names([o.name for o in others], 60), strict=True))
    other_id = st.selectbox(
        "Compare with another draft", list(labels), None, labels.__getitem__, placeholder="No comparison"
    )
    pair = [each for each in workspace.drafts if each.id in (draft.id, other_id)]
    if len(pair) < 2:
        return [draft]
    caption = st.container()
    old, new = reversed(pair) if st.toggle("Swap the two", key=f"swap-{pair[0].id}-{pair[1].id}") else pair
    caption.html(
        render_note(
            "The report is on ",
            render_tag("i", new.name),
            ", with what changed since ",
            render_tag("i", old.name),
            ".",
        )
    )
    return [old, new]


def render_report_download(drafts: list[Draft]) -> None:
    named = [(each.name, ratings.get_assessment(each)) for each in drafts]
    checklist = workspace.cuts.get_checklist(drafts[-1])

    def generate_report() -> bytes:
        comparison = render_comparison_section(named[0], named[1], rater) if len(named) > 1 else Markup()
        return render_report(named, rater, target, comparison, checklist)

    name = f"{' to '.join(map(workspace.drafts.get_file_stem, drafts))} - report.html"
    st.download_button("Download the report", generate_report, name, "text/html", on_click="ignore")


st.html(
    render_note(
        "None of these goes anywhere until you send it. Send them only to those who may read the script."
    )
)
memo_column, notes_column = st.columns([11, 9])
with memo_column, st.container(key="card-memo", height="stretch"):
    st.subheader("The memo", anchor=False)
    st.html(
        render_note(
            "Two printed pages at most, for a producer: the verdict, the top concerns with their fixes, and"
            " your marks and comments from the content log."
        )
    )
    widgets.render_memo_download(draft)
with notes_column, st.container(key="card-notes", height="stretch"):
    st.subheader("Notes in your own file", anchor=False)
    st.html(
        render_note(
            "A copy of your script with a note on each incident and word above your target. The text is"
            " unchanged."
        )
    )
    widgets.render_notes_download(draft)
    st.html(render_note("Or every incident and strong word, for a spreadsheet."))
    widgets.render_log_download(draft)

report_column, table_column = st.columns([11, 9])
with report_column, st.container(key="card-report", height="stretch"):
    st.subheader("The long report", anchor=False)
    st.html(
        render_note(
            "The memo’s appendix, as one HTML file that opens offline and prints. It has the rating, the"
            " incidents in context, the rule check and the timeline, with the token graph, map and"
            " comparables where the checkpoint has them."
        )
    )
    render_report_download(select_report_drafts())
with table_column, st.container(key="card-scene-table", height="stretch"):
    st.subheader("The scene table", anchor=False)
    st.html(
        render_note(
            "The table below, as a CSV file for a spreadsheet. Attention is a scene’s share of what the model"
            " weighed. Effect is how far the expected rating moves without the scene: −1 is a whole step, as"
            " from R to PG-13, and the file gives it as a fall of 1. Content runs from 0 to 10."
        )
    )
    st.download_button(
        "Download the scene table",
        lambda: render_scene_csv(assessment),
        f"{workspace.drafts.get_file_stem(draft)} - scenes.csv",
        "text/csv",
        on_click="ignore",
    )

rows = build_scene_rows(assessment)
table_container, visible = (
    st.container(),
    widgets.render_pagination(len(rows), SCENES_PER_PAGE, f"scenes-{draft.id}"),
)
table_container.html(render_scene_table(rows[visible.start : visible.stop]))
