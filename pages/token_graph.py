"""Token graph: the words that the model attends to in one passage, layer by layer."""

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.explain.token_graph import (
    PassageLocation,
    build_token_graph,
    find_top_passages,
    get_passage,
    rank_scene_passages,
)
from mpaa_core.figures.charts import token_graph as graphs
from mpaa_core.figures.markup import render_note, render_notice

TOP, ANY = "Top passages", "Any scene"

tab = widgets.get_tab()
ratings = tab.workspace.ratings
draft = widgets.render_draft_header(
    "Token graph", "Follow the model’s attention through a passage, layer by layer."
)
assessment = graphs.remove_profanity_attention(ratings.get_assessment(draft))


@st.fragment
def render_passage_graph(location: PassageLocation) -> None:
    """A fragment, so that a new k redraws the graph and nothing else."""
    scene, passage = assessment.scenes[location.scene].scene, get_passage(assessment, location)
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        k = st.slider(
            "Words to follow from each word (k)",
            1,
            8,
            graphs.DEFAULT_K,
            width=320,
            key="k",
            persist_state="session",
        )
        exact = st.toggle(
            "The thesis’s exact algorithm",
            help="Lets punctuation, the model’s own marks and each piece of a long word be chosen too.",
            key="exact",
            persist_state="session",
        )
    graph = build_token_graph(ratings.rater, passage, k, exact)
    if not graph.layers:
        st.html(render_notice(graphs.NO_ENCODER, title="There is no graph to draw"))
        return
    with st.container(key="token-graph", gap="xsmall"):
        widgets.render_graph(graphs.render_token_graph(scene, graph))
        st.html(graphs.render_graph_legend())
    words, page = st.columns([4, 7], gap="medium")
    with words:
        st.header("Where it keeps looking", anchor=False)
        st.html(graphs.render_top_words(scene, graph))
        st.html(graphs.render_input_note(ratings.rater.checkpoint.segmentation))
    page.html(graphs.render_passage_page(assessment, location, graph))


def select_passage(location: PassageLocation) -> None:
    tab.view.passages = tab.view.passages | {draft.source_id: (origins[location.scene], location.passage)}


st.html(render_note(graphs.HOW_TO_READ))
origins = draft.revision.origins
with st.container(horizontal=True, vertical_alignment="bottom", key="passage-controls"):
    source = st.segmented_control(
        "Choose from", (TOP, ANY), default=TOP, required=True, key="passages-from", persist_state="session"
    )
    locations = (
        find_top_passages(assessment, 12)
        if source == TOP
        else rank_scene_passages(assessment, widgets.render_scene_picker(draft))
    )
    choices = {
        f"#{rank} · {graphs.format_passage_option(assessment, location, source == TOP)}": location
        for rank, location in enumerate(locations, 1)
    }
    stored = tab.view.passages.get(draft.source_id)
    matches = (
        label for label, location in choices.items() if (origins[location.scene], location.passage) == stored
    )
    if selected := next(matches, next(iter(choices), None)):
        key = f"passage-{hash(tuple(choices))}"
        binding = widgets.bind_value(key, selected, lambda label: select_passage(choices[label]))
        st.selectbox("Passage", list(choices), **binding)
if selected:
    render_passage_graph(choices[selected])
else:
    st.html(
        render_notice("It has no words but swearing, which is counted apart.", title="Nothing to follow here")
    )
