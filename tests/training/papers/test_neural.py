import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import torch
from playwright.sync_api import expect
from transformers import BertConfig, BertModel

from mpaa_core import Element, Hints, LensError, Rater, load_checkpoint, read_text
from mpaa_core.commands.cli import main
from mpaa_core.explain.attribution import attribute_scene
from mpaa_core.explain.emotions import has_lexicon
from mpaa_core.explain.token_graph import build_token_graph
from mpaa_core.rating.backends.sequential import MAX_EFFECT_COUNT
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.papers.dataset import FilmDataset
from mpaa_core.training.papers.neural import encoders, recipes, runner
from mpaa_core.training.papers.neural.heads import MAX_SCENE_LENGTH
from mpaa_core.training.papers.neural.runner import ExperimentRunner
from mpaa_core.training.papers.neural.systems import LstmRecipe, TransformerRecipe, UtteranceRecipe
from mpaa_core.training.registry import configure_recipe, run_recipe
from tests.app.browser_driver import BrowserTab, serve_app

EXPORTED_RECIPES = ("transformer", "lstm-3")
R_SIGNAL_LINE = "Blood and guts spray from the wound."


@pytest.fixture(scope="module", autouse=True)
def single_thread():
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(thread_count)


def copy_corpus(corpus, directory, films=lambda table: table, texts=lambda table: table):
    shutil.copytree(corpus.directory, directory)
    films(pd.read_parquet(directory / "films.parquet")).to_parquet(directory / "films.parquet")
    texts(pd.read_parquet(directory / "scripts")).to_parquet(directory / "scripts" / "all.parquet")
    return directory


@pytest.fixture(scope="module")
def corpus(tiny_corpus, tmp_path_factory):
    """The tiny corpus with fewer neutral lines per text, so that training converges in a few steps."""

    def shorten_text(text):
        *lines, signal_line = text.split("\n")
        context = [*lines[:7], "INT. YARD - DAY", ""] if "" in lines else lines[:1]
        return "\n".join([*context, " ".join([signal_line] * 5)])

    directory = tmp_path_factory.mktemp("short") / "corpus"
    return Corpus(
        copy_corpus(tiny_corpus, directory, texts=lambda t: t.assign(text=t.text.map(shorten_text)))
    )


@pytest.fixture(scope="module")
def encoder(tiny_recipe, tmp_path_factory):
    """A tiny encoder with large attention weights, so that [CLS] depends on the other tokens untrained."""
    directory = shutil.copytree(tiny_recipe.encoder, tmp_path_factory.mktemp("scaled") / "encoder")
    torch.manual_seed(0)
    model = BertModel(BertConfig.from_pretrained(directory))
    for layer in model.encoder.layer:
        for linear in (layer.attention.self.value, layer.attention.output.dense):
            torch.nn.init.orthogonal_(linear.weight, 1.5)
    model.save_pretrained(directory)
    return str(directory)


@pytest.fixture(scope="module")
def recipe_factory(encoder):
    """A factory for recipes scaled to the fixtures. Where possible, they share one fine-tuned encoder."""

    def create_recipe(name, **overrides):
        recipe = recipes.RECIPES[name]
        settings = {"encoder": encoder, "hidden": 12, "seeds": 1, "epochs": 12, "texts_per_step": 8}
        settings |= {"rate": 1e-2, "classifier_rate": 8e-2, "anneal": True, "dropout": 0.0}
        if isinstance(recipe, UtteranceRecipe):
            settings |= {"sentiment": has_lexicon(), "encoder_rate": 2e-2, "epochs": 16}
        elif isinstance(recipe, LstmRecipe):
            settings |= {"word_hidden": 12, "encoder_rate": 2e-2, "cached": True, "tuning_epochs": 10}
        elif not recipe.cached:
            settings |= {"encoder_rate": 1e-3, "encoder_dropout": 0.0, "cached": True, "tuning_epochs": 8}
        settings |= {"epochs": 40} if name == "transformer-average-head" else {}  # only its classifier trains
        settings |= {"emotion_encoder": encoder} if hasattr(recipe, "emotion_encoder") else {}
        return replace(recipe, **settings | overrides)

    return create_recipe


@pytest.fixture(scope="module")
def work_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("neural")


@pytest.fixture(scope="module")
def run_cached(recipe_factory, corpus, work_directory):
    """A function that runs a recipe once per module, and returns its metrics and output directory."""
    metrics_by_name = {}

    def get_result(name):
        if "emotion" in recipe_factory(name).extras and not has_lexicon():
            pytest.skip("needs the emotion extra")
        if name not in metrics_by_name:
            metrics_by_name[name] = run_recipe(
                recipe_factory(name), corpus.directory, work_directory / name, work_directory
            )
        return metrics_by_name[name], work_directory / name

    return get_result


@pytest.mark.parametrize("name", [name for name in recipes.RECIPES if name != "transformer-maps"])
def test_recipe_learns_synthetic_signal(name, run_cached):
    metrics, directory = run_cached(name)
    assert min(metrics["test"]["mean"].values()) == 100
    assert json.loads((directory / "result.json").read_text())["test"] == metrics["test"]
    assert (directory / "checkpoint.json").exists() == (name in EXPORTED_RECIPES)


def test_tsne_plots_have_one_point_per_film(run_cached):
    metrics, directory = run_cached("transformer-maps")
    panels = ElementTree.parse(directory / "maps.svg").findall("{*}g")
    assert [len(panel.findall("{*}circle")) for panel in panels] == [8, 0, 8, 0]
    assert list(metrics["nearest_films"]) == ["Text only", "With genre, emotion, similar"]


@pytest.mark.parametrize("name", ["transformer", "lstm-3"])
def test_uncached_training_updates_word_embeddings(name, recipe_factory, corpus, tmp_path):
    dataset = FilmDataset(corpus, tmp_path)
    recipe = recipe_factory(name, cached=False, epochs=1, chunks=4)
    trained, (_, initial) = ExperimentRunner(recipe, dataset).fit(0).encoder, recipe.create_encoder(dataset)
    assert not torch.equal(next(trained.parameters()), next(initial.parameters()))


def test_frozen_layers_are_unchanged(recipe_factory, corpus, tmp_path):
    dataset = FilmDataset(corpus, tmp_path)
    recipe = recipe_factory("transformer", cached=False, epochs=1, frozen_layers=1)
    trained, initial = (
        ExperimentRunner(recipe, dataset).fit(0).encoder.model,
        recipe.create_encoder(dataset)[1].model,
    )
    changed_names = {
        name for name, value in trained.named_parameters() if not initial.get_parameter(name).equal(value)
    }
    assert changed_names and all(name.startswith("encoder.layer.1.") for name in changed_names)


def test_gradient_checkpointing_preserves_gradient(recipe_factory, corpus, tmp_path, monkeypatch):
    encoder = recipe_factory("transformer").create_encoder(FilmDataset(corpus, tmp_path))[1].eval()
    inputs = torch.arange(5, 17), torch.tensor([2, 7, 3]), torch.zeros(3, 1)

    def compute_gradient():
        return torch.autograd.grad(encoder(*inputs)["cls"].sum(), next(encoder.parameters()))

    expected = compute_gradient()
    monkeypatch.setattr(encoders, "_GRADIENT_CHECKPOINT_THRESHOLD", 0)
    torch.testing.assert_close(compute_gradient(), expected)


@pytest.mark.parametrize("name", ["transformer-genre", "transformer-keywords", "genre-distilbert"])
def test_metadata_determines_label_for_identical_texts(name, recipe_factory, corpus, tmp_path):
    genres = [[["Family", "Comedy", "Action", "Horror"][index % 4], "Drama"] for index in range(64)]
    corpus_path = copy_corpus(
        corpus,
        tmp_path / "corpus",
        lambda films: films.assign(genres=genres, keywords=genres),
        lambda texts: texts.assign(text="We should leave context the rain comes over the hill.\n" * 8),
    )
    metrics = run_recipe(recipe_factory(name), corpus_path, tmp_path / "out", tmp_path)
    assert min(metrics["test"]["mean"].values()) == 100
    if name == "genre-distilbert":
        assert metrics["masking"] == {"Family": {"texts": 6, "harder": 6, "milder": 0}}


def test_unreadable_text_counts_as_error(recipe_factory, corpus, tmp_path):
    corpus_path = copy_corpus(
        corpus, tmp_path / "corpus", texts=lambda t: t.assign(text=["", *t.text[1:-1], ""])
    )
    run_recipe(recipe_factory("lstm-2", tuning_epochs=1, epochs=1), corpus_path, tmp_path / "out", tmp_path)
    assert (pd.read_csv(tmp_path / "out" / "calls.csv").called < 0).tolist() == [False] * 23 + [True]


def test_cached_seed_is_reused_unless_settings_change(
    run_cached, recipe_factory, corpus, work_directory, monkeypatch
):
    metrics, _ = run_cached("lstm-2")
    monkeypatch.setattr(runner, "run_training_loop", lambda *_: pytest.fail("trained"))
    assert (
        run_recipe(recipe_factory("lstm-2"), corpus.directory, work_directory / "again", work_directory)
        == metrics
    )
    for change in ({"seeds": 2}, {"rate": 0.1}, {"encoder_rate": 0.1}):
        with pytest.raises(pytest.fail.Exception):
            run_recipe(
                recipe_factory("lstm-2", **change), corpus.directory, work_directory / "again", work_directory
            )


def test_glove_file_provides_word_embeddings(recipe_factory, corpus, tmp_path):
    glove = tmp_path / "glove.txt"
    glove.write_text("blood 1 2\nzeppelin 3 4\nkitten 5 6\n. . . 7 8\n. 9 9\n")
    recipe, dataset = recipe_factory("lstm-2", glove=glove), FilmDataset(corpus, tmp_path)
    tokenizer, table = recipe.load_word_embeddings(dataset)
    vectors = table[tokenizer.encode("Kitten zeppelin.", add_special_tokens=False).ids]
    assert vectors.tolist() == [[5, 6], [0, 0], [9, 9]]
    glove.write_text("blood 1 2\nkitten 5\n")
    with pytest.raises(LensError, match="cannot be read as GloVe"):
        recipe.load_word_embeddings(dataset)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("transformer", {"pooler": "max"}, "Unknown pooler 'max'"),
        ("transformer", {"extras": "genre"}, "checkpoint=false"),
        ("transformer", {"chunks": "0"}, "at least 1"),
        ("transformer", {"epochs": "many"}, "a whole number"),
        ("transformer", {"glove": "words.txt"}, "no setting called 'glove'"),
        ("lstm-2", {"extras": "budget"}, "Unknown extra feature 'budget'"),
    ],
)
def test_invalid_setting_error_names_the_value(name, change, message):
    with pytest.raises(LensError, match=message):
        configure_recipe(name, change)


def test_recipes_command_lists_paper_settings(capsys):
    assert main(["recipes", "--json"]) == 0
    listed = {
        line["recipe"]: line["settings"] for line in map(json.loads, capsys.readouterr().out.splitlines())
    }
    assert {"default", *recipes.RECIPES} <= listed.keys()
    assert (listed["transformer"]["encoder"], listed["transformer"]["max_tokens"]) == (
        TransformerRecipe.encoder,
        80,
    )


@pytest.mark.parametrize("name", EXPORTED_RECIPES)
def test_onnx_export_matches_torch(name, run_cached, recipe_factory, corpus, work_directory, tmp_path):
    rater = Rater(load_checkpoint(run_cached(name)[1]))
    module = ExperimentRunner(recipe_factory(name), FilmDataset(corpus, work_directory)).fit(0)
    # Include a one-sentence scene and a scene longer than MAX_SCENE_LENGTH.
    long_script = f"INT. HALL - DAY\n\n{R_SIGNAL_LINE}\n\nINT. HALL - DAY\n\n" + "The bus was late.\n\n" * (
        MAX_SCENE_LENGTH + 9
    )
    corpus_path = copy_corpus(
        corpus, tmp_path / "corpus", texts=lambda t: t.assign(text=[*t.text[:-1], long_script])
    )
    dataset = FilmDataset(Corpus(corpus_path), tmp_path)
    source = replace(
        ExperimentRunner(recipe_factory(name), dataset)._initial_source, encoder=module.source.encoder
    )
    labels, embeddings = module.predict(dataset.get_split_indices("test"), source)
    assessments = [rater.rate(read_text(text)) for text in dataset.corpus.iterate_texts("test")]
    np.testing.assert_allclose([result.embedding for result in assessments], embeddings, atol=1e-4)
    exceedance = module.loss.compute_exceedance(
        next(iter(module.tops.values())).classifier(torch.tensor(embeddings))
    )
    assert [result.expected for result in assessments] == pytest.approx(exceedance.sum(1).tolist(), abs=1e-4)
    assert len(set(labels)) > 2


@pytest.fixture(params=EXPORTED_RECIPES)
def exported(request, run_cached, corpus):
    """A checkpoint directory, and an R screenplay whose last scene contains the signal line."""
    return run_cached(request.param)[1], list(corpus.iterate_texts("test"))[3]


def test_effects_and_what_if_match_rating_the_edited_script(exported):
    rater, script = Rater(load_checkpoint(exported[0])), read_text(exported[1])
    original = rater.rate(script)
    *others, last = script.scenes
    without = rater.rate(replace(script, scenes=tuple(others)))
    assert original.scenes[-1].effect == pytest.approx(original.expected - without.expected, abs=1e-6)

    mild = replace(last, elements=(Element("action", "The kitten sleeps in the sun."),))
    replaced, empty = rater.what_if(original, [{len(others): mild}, dict.fromkeys(range(len(others) + 1))])
    assert replaced.probabilities == rater.rate(replace(script, scenes=(*others, mild))).probabilities
    assert (original.rating, replaced.rating) == ("R", "G")
    assert sum(empty.probabilities.values()) == pytest.approx(1)

    longer = rater.rate(replace(script, scenes=script.scenes * 12))
    assert sum(scene.effect is not None for scene in longer.scenes) == MAX_EFFECT_COUNT


def test_attention_is_consistent_across_scenes_passages_and_words(exported):
    rater = Rater(load_checkpoint(exported[0]))
    assessment = rater.rate(read_text(exported[1]))
    assert (assessment.content, assessment.reason) == ({}, "")
    assert sum(scene.attention for scene in assessment.scenes) == pytest.approx(1)
    for index, scene in enumerate(assessment.scenes):
        highlights = attribute_scene(assessment, index)
        assert sum(passage.attention for passage in highlights.passages) == pytest.approx(
            scene.attention, abs=1e-6
        )
        assert 0 < sum(word.attention for word in highlights.words) <= scene.attention + 1e-6
    layers = build_token_graph(rater, assessment.scenes[0].passages[0].passage, 2).layers
    assert layers == {"transformer": 2, "lstm-3": 0}[exported[0].name]
    with pytest.raises(LensError, match="reads the text alone"):
        rater.rate(assessment.script, Hints(genres=("Horror",)))


def test_commands_accept_sequential_checkpoint(exported, corpus, tmp_path, capsys):
    old, new, report = (str(tmp_path / name) for name in ("old.txt", "new.txt", "report.html"))
    (tmp_path / "old.txt").write_text(exported[1])
    (tmp_path / "new.txt").write_text(exported[1].replace(R_SIGNAL_LINE, "The kitten sleeps in the sun."))

    def run_command(*arguments):
        status = main([*arguments, "--checkpoint", str(exported[0])])
        return status, "".join(capsys.readouterr())

    assert "not scored by this checkpoint" in run_command("rate", old)[1]
    assert "R -> G" in run_command("compare", old, new)[1]
    assert json.loads(run_command("compare", old, new, "--json")[1])["scenes"][-1]["shift"] is None
    assert run_command("report", old, new, "-o", report)[0] == 0
    assert "no content scores" in (tmp_path / "report.html").read_text()
    status, output = run_command("cuts", old, "--target", "PG", "--json")
    assert status == 0 and json.loads(output)["rating_before"] == "R"
    status, output = run_command("evaluate", "--corpus", str(corpus.directory), "--split", "test")
    assert status == 0 and "weighted_f1: 100" in output


def test_pages_render_with_lstm_checkpoint(run_cached, browser, tmp_path):
    arguments = ["app", "--checkpoint", str(run_cached("lstm-3")[1])]
    app = f"from mpaa_core.commands.cli import main; main({arguments}"
    expected_texts = {
        "Rule check": "F-word",
        "Scenes": "Strongest words",
        "Edit": "Scene",
        "Compare": "cannot say how much of the move",
        "Token graph": "no layers of attention",
        "Map of films": "carries no map",
        "Rating": "reads the text alone",
    }
    with serve_app(tmp_path, ("-c", app + " + ['--no-browser', '--port={port}'])")) as server:
        visit = BrowserTab(browser, server)
        visit.try_sample()
        for title, words in expected_texts.items():
            visit.open_page(title)
            expect(visit.page.get_by_test_id("stMain")).to_contain_text(words)
        visit.select_option("Checkpoint", "default")
        expect(visit.page.get_by_test_id("stMain")).to_contain_text("Scores run from 0 to 10")
        assert 'File "' not in server.log.read_text()
