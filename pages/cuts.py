"""Cuts: the incidents and profanity above the target, for the writer to tick, reword and lock."""

from functools import partial

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.drafts.cuts import make_cuts
from mpaa_core.drafts.planning.proposals import PRIORITY_LABELS, Proposal
from mpaa_core.figures.cuts.proposal import render_lock, render_proposal
from mpaa_core.figures.cuts.summary import (
    describe_apply_button,
    render_plan_summary,
    render_remaining_incidents,
)
from mpaa_core.figures.edits import render_edit_status
from mpaa_core.figures.formatting import format_count
from mpaa_core.figures.markup import render_note

PAGE_SIZE = 8

workspace = widgets.get_tab().workspace
draft = widgets.render_draft_header(
    "Cuts", "Find the words and incidents that stand between your script and its target."
)
checklist = workspace.cuts.get_checklist(draft)
with st.spinner("Checking the cuts…"):
    plan = widgets.run_interruptibly(partial(workspace.cuts.get_plan, draft))


def render_row(number: int, proposal: Proposal) -> None:
    key = "-".join(map(str, proposal.location[:5]))
    with st.container(horizontal=True, key=f"cut-row-{key}"):
        st.checkbox(
            f"Make cut {number}",
            label_visibility="collapsed",
            **widgets.bind_value(f"tick-{key}", proposal.is_ticked, partial(checklist.set_tick, proposal)),
        )
        st.html(render_proposal(plan, proposal))
        if not proposal.incident:
            st.text_input(
                f"Your own word for cut {number}",
                placeholder="Your own word",
                label_visibility="collapsed",
                max_chars=200,
                autocomplete="off",
                width=140,
                **widgets.bind_value(
                    f"own-{key}", proposal.replacement, partial(checklist.set_replacement, proposal)
                ),
            )
        elif proposal.remedy:
            st.selectbox(
                f"Remedy for cut {number}",
                [remedy.kind for remedy in proposal.remedies],
                format_func=str.capitalize,
                label_visibility="collapsed",
                width=140,
                **widgets.bind_value(
                    f"remedy-{key}", proposal.remedy.kind, partial(checklist.set_remedy, proposal)
                ),
            )
        st.button(
            "Lock",
            key=f"once-lock-{key}",
            type="tertiary",
            help="This must stay.",
            on_click=checklist.add_lock,
            args=(proposal,),
        )


listing, status_column = st.columns([7, 4], gap="medium")
with listing:
    st.html(render_plan_summary(plan))
    for priority, label in PRIORITY_LABELS.items():
        group = [(number, p) for number, p in enumerate(plan.proposals, 1) if p.priority == priority]
        if not group:
            continue
        st.subheader(f"{label} ({len(group):,})", anchor=False)
        page_count = -(-len(group) // PAGE_SIZE)
        page = min(checklist.pages.get(priority, 1), page_count)
        with st.container(gap=None):
            for row in group[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
                render_row(*row)
        if page_count > 1:
            st.pagination(
                page_count,
                **widgets.bind_value(f"page-{priority}", page, partial(checklist.set_page, priority)),
            )
    if locks := {lock: cuts for lock in checklist.locks if (cuts := checklist.resolve_lock(lock))}:
        st.subheader("Locked", anchor=False)
        for lock, cuts in locks.items():
            with st.container(horizontal=True, key=f"cut-row-lock-{hash(lock)}"):
                st.html(render_lock(draft.script, cuts))
                st.button(
                    "Unlock", key=f"once-unlock-{hash(lock)}", on_click=checklist.remove_lock, args=(lock,)
                )
    if plan.before.has_incidents and plan.target != "R":
        st.subheader(f"What remains above {plan.target}", anchor=False)
        st.html(render_remaining_incidents(plan))

with status_column, st.container(key="beside"):
    title = plan.headline if plan.status == "conditional" else ""
    if plan.cuts:
        st.html(
            render_edit_status(
                f"With {format_count(plan.ticked_count, 'cut')}", plan.after, plan.target, plan.before, title
            )
        )
        st.button(
            describe_apply_button(plan),
            key="once-make-cuts",
            type="primary",
            width="stretch",
            on_click=widgets.create_edit_callback(
                draft, lambda latest: make_cuts(latest, plan.cuts) if latest is draft.revision else latest
            ),
        )
        unfilled = "A cut with no word of yours takes its sentence. " * bool(plan.unfilled_count)
        st.html(
            render_note(
                f"{unfilled}Cuts go into an edited draft, which you can undo. Your upload is never changed."
            )
        )
    else:
        st.html(render_edit_status("As it stands", plan.before, plan.target, title=title))
    widgets.render_edit_tools(draft)
