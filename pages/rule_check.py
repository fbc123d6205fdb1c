"""Rule check: every F-word, what the written rule makes of the count, and the other strong language."""

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.figures.markup import render_note
from mpaa_core.figures.rule_check import (
    RULE_SUMMARY,
    render_character_table,
    render_doubts_notice,
    render_family_table,
    render_precedent_card,
    render_ruling_card,
)
from mpaa_core.profanity import FAMILY_LABELS

USES_PER_PAGE = 200

tab = widgets.get_tab()
ratings, settings = tab.workspace.ratings, tab.workspace.settings
draft = widgets.render_draft_header(
    "Rule check", "See every F-word, who says it and where, and what the board’s written rule makes of it."
)
rules = ratings.get_assessment(draft).rules

ruling, precedent = st.columns(2)
ruling.html(render_ruling_card(rules, settings.target))
precedent.html(render_precedent_card(rules.f_spoken + rules.f_on_screen, ratings.rater.checkpoint.precedent))
st.html(render_note(RULE_SUMMARY))

if doubts := render_doubts_notice(draft.script, rules):
    st.html(doubts)

if not rules.uses:
    if not rules.bleeps:
        st.header("Not a swear word in it", anchor=False)
        st.html(render_note("No strong language was found in this draft, heard or described."))
    st.stop()

st.header("Line by line", anchor=False)
families = {family: f"{FAMILY_LABELS[family]} · {n.total:,}" for family, n in rules.by_family.items()}
family = st.pills(
    "Word",
    list(families),
    default=next(iter(families)),
    required=True,
    format_func=lambda each: families[each],
    label_visibility="collapsed",
    key="word",
)
uses, table_container = [use for use in rules.uses if use.family == family], st.container()
visible = widgets.render_pagination(len(uses), USES_PER_PAGE, f"uses-{draft.id}-{family}")
with table_container:
    widgets.render_linked_uses(draft, uses[visible.start : visible.stop])

words, characters = st.columns([2, 3], gap="medium")
with words:
    st.header("All strong language", anchor=False)
    st.html(render_family_table(rules))
with characters:
    st.header("Who says it", anchor=False)
    st.html(
        render_character_table(rules)
        if rules.by_character
        else render_note("Nobody: it is all in the description.")
    )
