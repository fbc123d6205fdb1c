import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from mpaa_core import LensError, Rater, load_checkpoint, read_text
from mpaa_core.commands.cli import main
from mpaa_core.rating.checkpoint import MANIFEST
from mpaa_core.training.data.batches import PassageDataset
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.data.feature_cache import ScriptFeatures
from mpaa_core.training.data.tokenized_texts import TokenizedTexts
from mpaa_core.training.head_training import SplitData
from mpaa_core.training.manifest import write_manifest
from mpaa_core.training.model.export import export_network
from mpaa_core.training.model.losses import compute_ordinal_loss
from mpaa_core.training.model.network import WEIGHTS, Network
from mpaa_core.training.pipeline import NetworkRun, train_checkpoint
from mpaa_core.training.recipes import RECIPES
from mpaa_core.training.tagger_training import Examples, predict_passage_tags, train_tagger
from mpaa_core.training.trainer import TrainerConfig


@pytest.fixture(scope="module")
def unquantized(trained, tmp_path_factory):
    run, directory = trained
    copy = shutil.copytree(directory, tmp_path_factory.mktemp("float") / "checkpoint")
    export_network(run.network, copy, quantize=False)
    write_manifest(copy, json.loads((copy / MANIFEST).read_text()))
    return Rater(load_checkpoint(copy))


def load_dataset(run, name):
    return PassageDataset(
        TokenizedTexts.load(run.work_directory / f"{name}.safetensors"), torch.device("cpu")
    )


@torch.no_grad()
def get_torch_ratings(run):
    dataset, tagger = load_dataset(run, "validation-scripts"), run.network.passage
    tags = tagger.calibrate_tags(predict_passage_tags(tagger, dataset, dataset.get_all_indices()))
    features = ScriptFeatures.from_dataset(dataset, tags, tagger.is_content_token)
    feature_sums = SplitData.from_features(run.corpus, "validation", features, dataset.device).feature_sums
    return (
        run.get_films("validation")
        ._replace(feature_sums=feature_sums)
        .predict(run.network.script)
        .exceedance.sum(1)
        .numpy()
    )


def get_expected_ratings(rater, corpus):
    return [rater.rate(read_text(text)).expected for text in corpus.iterate_texts("validation")]


def test_torch_and_onnx_agree_from_text_to_rating(trained, unquantized, tiny_corpus, monkeypatch):
    monkeypatch.setattr("mpaa_core.training.data.batches._CPU_HAS_BFLOAT16", False)
    monkeypatch.setattr("mpaa_core.training.data.feature_cache._MIN_PROBABILITY", 0)
    run, directory = trained
    reference = get_torch_ratings(run)
    assert np.ptp(reference) > 2
    assert get_expected_ratings(unquantized, tiny_corpus) == pytest.approx(reference, abs=2e-3)
    assert get_expected_ratings(Rater(load_checkpoint(directory)), tiny_corpus) == pytest.approx(
        reference, abs=0.03
    )


def test_exported_attention_equals_torchs(trained, unquantized, tiny_recipe, tiny_corpus):
    network = Network(tiny_recipe.encoder).eval()
    network.passage.encoder.set_attn_implementation("eager")
    network.load_weights(trained[1] / WEIGHTS)
    passage = (
        unquantized.rate(read_text(next(tiny_corpus.iterate_texts("validation"))))
        .scenes[0]
        .passages[0]
        .passage
    )
    layers = network.passage.encoder(
        torch.tensor([passage.tokens]), token_type_ids=torch.tensor([passage.spoken]), output_attentions=True
    ).attentions
    reference = torch.cat(layers).sum(1).detach().numpy()
    np.testing.assert_allclose(unquantized.compute_encoder_attention(passage), reference, atol=1e-4)


def test_evaluate_finds_the_planted_signal_learnt(trained, tiny_corpus, capsys):
    arguments = [
        "--corpus",
        str(tiny_corpus.directory),
        "--split",
        "validation",
        "--checkpoint",
        str(trained[1]),
    ]
    assert main(["evaluate", *arguments, "--thorough", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert min(benchmark["weighted_f1"] for benchmark in figures["benchmarks"].values()) == 100
    assert figures["incidents"]["likely"]["recall"] == figures["incidents"]["likely"]["precision"] == 1
    assert figures["edits"]["five spoken F-words give R"]["held"] == 1
    falls = figures["faithfulness"]["R: scenes by attention"]
    assert falls["top removed"] > 3 * falls["random removed"]


def test_interrupted_stage_resumes_to_same_weights(trained, tiny_recipe, tmp_path, interrupted_after):
    examples = Examples.from_labels(load_dataset(trained[0], "train-incidents"))

    def train_fresh_tagger(state_name):
        torch.manual_seed(0)
        tagger = Network(tiny_recipe.encoder).passage
        train_tagger(
            tagger,
            [(tagger, 1e-3)],
            examples,
            TrainerConfig(epochs=2, items_per_step=24),
            tmp_path / state_name,
        )
        return tagger.state_dict()

    uninterrupted = train_fresh_tagger("one.pt")
    with interrupted_after(4):
        train_fresh_tagger("two.pt")
    assert (tmp_path / "two.pt").exists()
    torch.testing.assert_close(train_fresh_tagger("two.pt"), uninterrupted)


def test_another_recipes_work_is_never_resumed(tiny_recipe, tiny_corpus, tmp_path):
    (tmp_path / "run.json").write_text("[]")
    with pytest.raises(LensError, match="another recipe"):
        train_checkpoint(replace(tiny_recipe, seed=1), tiny_corpus.directory, tmp_path / "out", tmp_path)


def test_adjacency_loss_grows_with_the_distance_missed():
    predicted_r = torch.tensor([[0.9, 0.9, 0.9]])
    truths = torch.tensor([[1.0, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]])
    losses = [compute_ordinal_loss(predicted_r, truth[None]).item() for truth in truths]
    assert np.diff(losses) == pytest.approx([np.log(9)] * 3, abs=1e-4)


def test_the_train_command_writes_a_checkpoint_that_rates(
    tiny_recipe, tiny_corpus, tmp_path, capsys, monkeypatch
):
    # The real recipe would take a dozen steps on so few films.
    monkeypatch.setitem(RECIPES, "no-encoder", replace(tiny_recipe, use_encoder=False))
    arguments = ["--corpus", str(tiny_corpus.directory), "--json"]
    assert main(["train", "no-encoder", *arguments, "-o", str(tmp_path / "words")]) == 0
    rater = Rater(load_checkpoint(json.loads(capsys.readouterr().out)["checkpoint"]))
    ratings = get_expected_ratings(rater, tiny_corpus)
    assert np.mean(ratings[3::4]) > np.mean(ratings[::4]) + 2  # the R films, and the G


def test_start_keeps_tagger_for_corpus_without_labels(trained, tiny_recipe, tiny_corpus, tmp_path):
    directory = shutil.copytree(
        tiny_corpus.directory, tmp_path / "corpus", ignore=shutil.ignore_patterns("*.csv")
    )
    run = NetworkRun(replace(tiny_recipe, start=trained[1], skim=0.01), Corpus(directory), tmp_path)
    run.fit_network()
    assert not run.corpus.has_labels
    torch.testing.assert_close(run.network.passage.state_dict(), trained[0].network.passage.state_dict())
    assert min(run.metadata["validation_f1"]["whole network"].values()) > 70


def test_start_without_tagger_is_refused(tiny_recipe, tiny_corpus, tmp_path):
    recipe = replace(tiny_recipe, start=Path(__file__).parents[1] / "rating" / "format_2")
    with pytest.raises(LensError, match="no incident tagger"):
        NetworkRun(recipe, tiny_corpus, tmp_path).fit_network()


def test_weights_that_are_damaged_yet_would_load_are_refused(trained, tmp_path):
    path = shutil.copytree(trained[1], tmp_path / "checkpoint") / "passage.onnx"
    weights = bytearray(path.read_bytes())
    weights[len(weights) // 2] ^= 1
    path.write_bytes(weights)
    with pytest.raises(LensError, match="do not match the checksums"):
        load_checkpoint(path.parent)
