"""About the model: how well it does on films that it was not trained on, all read from the checkpoint."""

import streamlit as st

from mpaa_core.app import widgets
from mpaa_core.explain.evaluation_results import Benchmark, load_evaluation_results, load_incident_results
from mpaa_core.explain.film_map import FilmMap, Layout, load_film_map
from mpaa_core.figures.charts import evaluation
from mpaa_core.figures.charts.film_map import NO_MAP, MapView, draw_film_map
from mpaa_core.figures.charts.reliability import render_limits
from mpaa_core.figures.formatting import DISCLAIMER
from mpaa_core.figures.markup import render_note, render_notice
from mpaa_core.paths import DEFAULT_CHECKPOINT


def render_heading(title: str, description: str) -> None:
    st.header(title, anchor=False)
    st.html(render_note(description))


def render_evaluation(record: dict[str, dict[str, Benchmark]]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        splits = list(record)
        split = st.segmented_control(
            "Films", splits, default=splits[0], required=True, format_func=str.capitalize
        )
        names = [name for name in evaluation.BENCHMARK_NOTES if name in record[split]]
        name = st.segmented_control(
            "Measured on", names, default=names[0], required=True, format_func=str.capitalize
        )
    benchmark = record[split][name]
    st.html(render_note(f"{evaluation.BENCHMARK_NOTES[name]} {evaluation.SPLIT_NOTES[split]}"))
    st.html(evaluation.render_headline(benchmark))
    st.header("When not to trust it", anchor=False)
    incidents = load_incident_results(checkpoint_directory, split)
    is_default = checkpoint_directory == DEFAULT_CHECKPOINT.resolve()
    st.html(render_limits(split, name, benchmark, incidents, has_baselines=is_default))

    confusion_column, calibration_column = st.columns(2, gap="large")
    with confusion_column:
        render_heading(
            "Where it goes wrong", "A row holds the films of one true rating. The diagonal is right."
        )
        st.html(evaluation.render_confusion_matrix(benchmark))
    with calibration_column:
        render_heading(
            "Does 80% mean 80%?",
            "On the dotted line, it is right as often as it says. On average it is"
            f" {100 * benchmark.calibration_error:.1f} points off.",
        )
        widgets.render_chart(
            evaluation.create_calibration_chart(benchmark),
            evaluation.describe_calibration(benchmark),
            key="calibration",
        )

    scores, genres = st.columns(2, gap="large")
    with scores:
        render_heading(
            "The content scores",
            "Agreement with Kids-In-Mind’s reviewers or IMDb’s voters: 1 is the same order, 0 is chance.",
        )
        st.html(evaluation.render_agreement(benchmark))
        render_heading("By decade", "Weighted F1, out of 100.")
        st.html(evaluation.render_f1_by_group(benchmark.f1_by_decade))
    with genres:
        render_heading(
            "By genre", "Weighted F1, out of 100. A genre holds few films, so small gaps are noise."
        )
        st.html(evaluation.render_f1_by_group(benchmark.f1_by_genre))


def render_training_summary(film_map: FilmMap) -> None:
    render_heading(
        "The words most typical of each rating",
        "Words that a rating’s training films say more often than any other’s. The bars compare how many G,"
        " PG, PG-13 and R films say each. They describe the films: no word here is a rule.",
    )
    st.html(evaluation.render_typical_words(film_map))
    render_heading(
        "Why not just count words?",
        "The same films, laid out twice with t-SNE. Most were trained on, which flatters the model’s map, so"
        " the figures below it are for films that were not.",
    )
    maps: dict[Layout, str] = {"words": "By their word counts", "tsne": "By the model’s reading"}
    for column, (layout, title) in zip(st.columns(2, gap="large"), maps.items(), strict=True):
        with column:
            st.subheader(title, anchor=False)
            widgets.render_chart(
                draw_film_map(film_map, film_map.texts, MapView(layout, height=350)),
                alt=f"Map of films: {title.lower()}",
            )
    if film_map.neighbours:
        st.html(evaluation.render_neighbour_scores(film_map.neighbours))


checkpoint_directory = widgets.get_tab().workspace.ratings.rater.checkpoint.directory
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("About the model", anchor=False)
    widgets.render_checkpoint_picker()
st.html(
    render_note(
        "How often the model was right on films that it was not trained on, and so how far to trust it."
    )
)
if record := load_evaluation_results(checkpoint_directory):
    render_evaluation(record)
else:
    how = "Running “mpaa evaluate” with “--save” measures it, and keeps the figures for this page."
    st.html(render_notice(how, title="This checkpoint has not been measured"))
if film_map := load_film_map(checkpoint_directory):
    render_training_summary(film_map)
else:
    st.html(render_notice(NO_MAP, title="There are no maps or typical words to show"))
st.html(render_note(DISCLAIMER))
