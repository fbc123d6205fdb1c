"""The hope speech recipes, on synthetic comments whose label depends on one word, and `mpaa label`."""

import io
import json
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from mpaa_core.commands.cli import main
from mpaa_core.errors import LensError
from mpaa_core.training.papers.hope_speech import RECIPES, score_comments
from mpaa_core.training.papers.line_classifier import HOPE, NOT_HOPE, LineClassifier, preprocess_text

NEUTRAL_WORDS = ["the", "bus", "was", "late", "again", "and", "it", "rained", "all", "week"]
POSITIVE_TEXT, NEGATIVE_TEXT = (
    "brighter and brighter it was, brighter all week",
    "the bus was late again and again",
)


@pytest.fixture(scope="module")
def corpus_path(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("comments"), random.Random(0)
    for split, count in (("train", 240), ("dev", 40), ("test", 40)):
        rows = [(POSITIVE_TEXT, HOPE), ("el autobús", "not-English")]
        for index in range(count):
            words = rng.choices(NEUTRAL_WORDS, k=6) + ["again" if index % 5 else "brighter"] * 3
            rows.append((" ".join(rng.sample(words, len(words))), NOT_HOPE if index % 5 else HOPE))
        pd.DataFrame(rows, columns=["text", "label"]).to_parquet(directory / f"{split}.parquet")
    return directory


@pytest.fixture(scope="module")
def fast_settings(tmp_path_factory):
    """Settings with which a tiny BERT encoder converges in about a second."""
    directory = tmp_path_factory.mktemp("encoder")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "brighter", *NEUTRAL_WORDS]
    BertTokenizer({word: index for index, word in enumerate(vocabulary)}).save_pretrained(directory)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2}
    # With the default initializer_range, dropout noise exceeds the signal at an untrained [CLS].
    BertModel(
        BertConfig(vocab_size=len(vocabulary), initializer_range=0.15, hidden_dropout_prob=0.0, **sizes)
    ).save_pretrained(directory)
    return {"encoder": str(directory), "epochs": 15, "rate": 2e-3, "negatives": 2, "frozen_layers": 1}


@pytest.fixture(scope="module")
def checkpoint_path(corpus_path, fast_settings, tmp_path_factory):
    directory = tmp_path_factory.mktemp("hope") / "model"
    options = [f"--set={name}={value}" for name, value in (fast_settings | {"tune_threshold": True}).items()]
    assert main(["train", "hope", "--corpus", str(corpus_path), "-o", str(directory), *options]) == 0
    return directory


def run_label_command(checkpoint_path, capsys, *arguments):
    capsys.readouterr()
    status = main(["label", "--checkpoint", str(checkpoint_path), *map(str, arguments)])
    return status, capsys.readouterr().out.splitlines()


def test_preprocessing_removes_non_ascii_and_urls():
    assert preprocess_text(
        "SO proud ❤️ of\u00a0you: https://a.example/x WWW.example.org or example.com/y. Awww."
    ) == ("so proud of you: or awww.")


def test_last_four_pooler_learns_synthetic_signal(checkpoint_path):
    result = json.loads((checkpoint_path / "result.json").read_text())
    for split in ("dev", "test"):
        assert [part["comments"] for part in result[split].values()] == [41, 40]
        assert result[split]["without repeats"]["hope_f1"] > 0.9


def test_cls_pooler_learns_synthetic_signal(corpus_path, fast_settings, tmp_path):
    metrics = replace(RECIPES["hope-plain"], **fast_settings).run(corpus_path, tmp_path, tmp_path)
    assert metrics["threshold"] == 0.5
    assert metrics["test"]["all"]["hope_f1"] > 0.9


def test_frozen_layers_are_unchanged(checkpoint_path, fast_settings):
    before, after = (
        BertModel.from_pretrained(fast_settings["encoder"]),
        LineClassifier.load(checkpoint_path).encoder,
    )
    is_changed = [
        not torch.equal(old.output.dense.weight, new.output.dense.weight)
        for old, new in zip(before.encoder.layer, after.encoder.layer, strict=True)
    ]
    assert is_changed == [False, True, True, True]


def test_resumed_run_matches_uninterrupted_run(corpus_path, fast_settings, tmp_path, monkeypatch):
    recipe = replace(RECIPES["hope"], **fast_settings | {"epochs": 2})
    recipe.run(corpus_path, tmp_path, tmp_path)
    expected = LineClassifier.load(tmp_path).predict_probabilities([POSITIVE_TEXT, NEGATIVE_TEXT])
    monkeypatch.setattr("mpaa_core.training.trainer._SAVE_INTERVAL", 0)
    steps, original_step = [], torch.optim.Adam.step

    def interrupt_eighth_step(optimizer):
        steps.append(None)
        if len(steps) == 8:
            raise KeyboardInterrupt
        original_step(optimizer)

    monkeypatch.setattr(torch.optim.Adam, "step", lambda self, closure=None: interrupt_eighth_step(self))
    with pytest.raises(KeyboardInterrupt):
        recipe.run(corpus_path, tmp_path, tmp_path)
    recipe.run(corpus_path, tmp_path, tmp_path)
    assert len(steps) == 11
    assert LineClassifier.load(tmp_path).predict_probabilities(
        [POSITIVE_TEXT, NEGATIVE_TEXT]
    ) == pytest.approx(expected)


def test_duplicates_of_training_texts_are_scored_separately():
    comments = pd.DataFrame({"text": [*"abcd"], "hope": [True, True, False, False]})
    metrics = score_comments(comments, np.array([True, False, False, False]), train_set=comments[:1])
    assert metrics["all"] == pytest.approx(
        {"comments": 4, "macro_f1": 11 / 15, "weighted_f1": 11 / 15, "hope_f1": 2 / 3}
    )
    assert metrics["without repeats"] == pytest.approx(
        {"comments": 3, "macro_f1": 0.4, "weighted_f1": 1.6 / 3, "hope_f1": 0}
    )


def test_directory_without_hope_edi_files_is_rejected(tmp_path):
    with pytest.raises(LensError, match="trains on HopeEDI"):
        RECIPES["hope"].run(tmp_path, tmp_path, tmp_path)


def test_label_command_continues_after_unreadable_file(checkpoint_path, tmp_path, capsys):
    (tmp_path / "lines.txt").write_bytes(
        f"{POSITIVE_TEXT}\r\n\r\n{NEGATIVE_TEXT}\r\n希望\r\n".encode("utf-16")
    )
    (tmp_path / "draft.pdf").write_bytes(b"%PDF-1.7")
    status, printed = run_label_command(
        checkpoint_path, capsys, "--json", tmp_path / "draft.pdf", tmp_path / "lines.txt"
    )
    error_record, *records = map(json.loads, printed)
    assert status == 1
    assert "not plain text" in error_record["error"]
    assert [(record["line"], record["text"], record["label"]) for record in records] == [
        (1, POSITIVE_TEXT, HOPE),
        (3, NEGATIVE_TEXT, NOT_HOPE),
        (4, "希望", None),
    ]
    assert records[0]["probability"] > records[1]["probability"]


def test_label_command_replaces_control_characters_from_stdin(checkpoint_path, capsys, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(f"{NEGATIVE_TEXT} \x9b2J \u202eevil\n".encode()))
    )
    status, [printed] = run_label_command(checkpoint_path, capsys)
    assert status == 0
    assert printed.endswith(f"{NEGATIVE_TEXT} \ufffd2J \ufffdevil")


def test_label_command_rejects_directory_without_classifier(tmp_path, capsys):
    assert main(["label", "--checkpoint", str(tmp_path)]) == 1
    assert "contains no line classifier" in capsys.readouterr().err
