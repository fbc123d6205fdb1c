"""The recipes, settings and stored names that version 0.2.0's training commands released."""

import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from mpaa_core.commands.cli import main
from tests.golden import interface
from tests.golden.interface import find_missing, load_golden

RELEASED = load_golden("training.json")


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    yield interface.write_encoder(tmp_path_factory.mktemp("encoder"))
    torch.set_num_threads(thread_count)


def test_recipes_keep_their_names_and_settings():
    assert find_missing(load_golden("interface.json")["recipes"], interface.describe_recipes(main)) == {}


@pytest.mark.parametrize("recipe", interface.NEURAL_RECIPES)
def test_neural_recipe_keeps_its_state_dict_onnx_and_manifest_names(recipe, encoder, tmp_path):
    current = interface.describe_neural_run(main, recipe, encoder, tmp_path)
    assert find_missing(RELEASED[recipe], current) == {}


def test_line_classifier_keeps_its_stored_and_printed_names(encoder, tmp_path):
    assert find_missing(RELEASED["hope"], interface.describe_hope_run(main, encoder, tmp_path)) == {}


def test_evaluate_keeps_its_json_keys():
    assert find_missing(RELEASED["evaluate"], interface.describe_evaluation(main)) == {}


def test_cached_weights_with_a_renamed_key_are_rejected(encoder, tmp_path, capsys):
    interface.describe_neural_run(main, "transformer-genre", encoder, tmp_path)
    (path,) = (tmp_path / "work").glob("seed-*.safetensors")
    weights = {name: tensor.clone() for name, tensor in load_file(path).items()}
    original_key = min(weights)
    weights["renamed"] = weights.pop(original_key)
    save_file(weights, path, {"seconds": "1"})
    shutil.move(tmp_path / "output", tmp_path / "first")
    (tmp_path / "output").mkdir()
    interface.describe_neural_run(main, "transformer-genre", encoder, tmp_path)
    assert f"missing keys ['{original_key}'], unexpected keys ['renamed']" in capsys.readouterr().err
