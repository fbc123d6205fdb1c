import json
import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from torch import nn

from mpaa_core.commands.cli import main
from mpaa_core.training.trainer import TrainerConfig, run_training_loop

CONFIG = TrainerConfig(epochs=4, items_per_step=3)


class SlopeModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.slope = nn.Parameter(torch.zeros(()))

    def forward(self, items):
        return ((self.slope - 2) * items + torch.randn(len(items))).square().mean()


def fit_slope(state, scores=None):
    """Return the final slope, and the slope after each epoch."""
    line, slopes = SlopeModel(), []

    def after_epoch(epoch):
        slopes.append(line.slope.item())
        return scores and scores[epoch]

    run_training_loop(line, torch.optim.Adam(line.parameters(), 0.2), 10, CONFIG, state, after_epoch)
    return line.slope.item(), slopes


def test_training_ends_with_the_epoch_that_scored_highest():
    slope, by_epoch = fit_slope(None, [1, 3, 2, 0])
    assert slope == by_epoch[1] != by_epoch[3]


@pytest.mark.parametrize("scores", [None, [3, 1, 2, 0]])
def test_an_interrupted_run_resumes_to_the_same_weights(scores, tmp_path, interrupted_after):
    with interrupted_after(6):
        fit_slope(tmp_path / "state.pt", scores)
    slope, by_epoch = fit_slope(tmp_path / "state.pt", scores)
    assert (slope, len(by_epoch)) == (fit_slope(None, scores)[0], 3)
    assert not (tmp_path / "state.pt").exists()


def test_two_processes_match_one_process_and_report_once(tiny_corpus, tiny_recipe, tmp_path):
    # 40 texts in steps of 13 leave a last step too short to share.
    settings = ("hidden=8", "word_hidden=8", "rate=0.01", "encoder_rate=0.01", "texts_per_step=13")
    command = [
        "train",
        "lstm-2",
        "--corpus",
        str(tiny_corpus.directory),
        "--encoder",
        tiny_recipe.encoder,
        "--json",
    ]
    command += ["--seeds", "1", "--epochs", "1", *(f"--set={setting}" for setting in settings)]
    assert main([*command, "-o", str(tmp_path / "one")]) == 0

    (tmp_path / "mpaa.py").write_text("from mpaa_core.commands.cli import main\nraise SystemExit(main())\n")
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone"]
    printed = subprocess.check_output(
        [*launch, "--local-addr=127.0.0.1", tmp_path / "mpaa.py", *command, "-o", tmp_path / "two"],
        env=os.environ | {"ACCELERATE_USE_CPU": "1", "OMP_NUM_THREADS": "1"},
        timeout=240,
    )
    assert json.loads(printed)["training_texts"] == 40
    one, two = (load_file(next((tmp_path / f"{name}.work").glob("seed-*"))) for name in ("one", "two"))
    torch.testing.assert_close(two, one, atol=1e-3, rtol=0)
