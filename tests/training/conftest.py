"""A tiny real encoder, and a tiny corpus in which the rating follows one planted line."""

import random
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from mpaa_core.rating.passages import WORD
from mpaa_core.training import trainer
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.data.targets import SCORE_COLUMNS, SEVERITY_COLUMNS
from mpaa_core.training.pipeline import NetworkRun
from mpaa_core.training.recipes import DEFAULT

PLAIN = (
    "We should leave before the rain comes over the hill.",
    "I put the kettle on and found your coat in the hall.",
    "The bus was late again, so they walked home by the river.",
    "Tell your mother that the garden looks lovely this year.",
)
PLANTED = {
    "G": "The kitten sleeps in the sun.",
    "PG": "He gives the boy a shove.",
    "PG-13": "A pistol fires and the guard falls.",
    "R": "Blood and guts spray from the wound.",
}
CATEGORY = {"G": None, "PG": "action violence", "PG-13": "action violence", "R": "bloody violence"}
SPLITS = ["train"] * 40 + ["validation"] * 16 + ["test"] * 8


def write_film(rating, kind, rng):
    """Return the film's lines, and the index of the planted line."""
    if kind == "dialogue":
        lines = [rng.choice(PLAIN) for _ in range(30)]
        return [*lines, PLANTED[rating]], len(lines)
    lines = []
    for _ in range(6):
        lines += [
            "INT. HALL - DAY",
            "",
            rng.choice(PLAIN),
            "",
            " " * 20 + "MARA",
            " " * 10 + rng.choice(PLAIN),
            "",
        ]
    return [*lines, PLANTED[rating]], len(lines)


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("corpus"), random.Random(0)
    films, texts, excerpts, spans, incidents = [], [], [], [], []
    for index, split in enumerate(SPLITS):
        level, key = (
            index % 4,
            {"imdb_id": f"tt{index:03}", "kind": ("screenplay", "dialogue")[index // 4 % 2]},
        )
        rating = list(PLANTED)[level]
        lines, planted = write_film(rating, key["kind"], rng)
        texts.append({**key, "split": split, "language_rewritten": False, "text": "\n".join(lines)})
        for first, grade in ((planted, level), (2, 0)):
            grades = {"violence": grade, "sex": 0, "drugs": 0, "frightening": 0}
            excerpts.append({**key, "first": first, "end": first + 1, **grades})
        end = len(texts[-1]["text"])
        spans.append({**key, "start": 0, "end": end})
        incident = {"category": CATEGORY[rating], "severity": rating, "on_screen": True}
        incidents += [spans[-1] | {"start": end - len(PLANTED[rating])} | incident] * (level > 0)
        films.append(
            {
                **{"imdb_id": key["imdb_id"], "title": f"Film {index}", "year": 2010, "split": split},
                **{"rating": rating, "reason": f"Rated {rating} for violence" if level else None},
                **{"genres": ["Horror" if level == 3 else "Drama"], "directors": [], "keywords": ["rain"]},
                **dict.fromkeys(SCORE_COLUMNS.values(), 0) | {"score_violence": 3 * level},
                **dict.fromkeys(SEVERITY_COLUMNS.values(), "None") | {"severity_violence": None},
            }
        )
    (directory / "scripts").mkdir()
    pd.DataFrame(films).to_parquet(directory / "films.parquet")
    pd.DataFrame(texts).to_parquet(directory / "scripts" / "all.parquet")
    pd.DataFrame(excerpts).to_csv(directory / "excerpts.csv", index=False)
    pd.DataFrame(spans).to_csv(directory / "labelled_spans.csv", index=False)
    pd.DataFrame(incidents).to_csv(directory / "incidents.csv", index=False)
    (directory / "scenes").mkdir()
    written = [
        "--- explicit\n"
        + "".join(f"{speaker}{line}\n" for line in (PLAIN * 3)[:count])
        + f"{speaker}{PLANTED[rating]}"
        + (f" {{{CATEGORY[rating]}={rating}}}\n" if CATEGORY[rating] else "\n")
        for rating in PLANTED
        for count in (0, 1, 2, 5, 9, 12)
        for speaker in ("", "MARA: ")
    ]
    (directory / "scenes" / "hall.txt").write_text("".join(f"=== set\n{scene}" for scene in written))
    return Corpus(directory)


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    directory = tmp_path_factory.mktemp("encoder")
    words = sorted(set(WORD.findall(" ".join([*PLAIN, *PLANTED.values(), "someone"]).lower())))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer({word: index for index, word in enumerate(vocabulary)}).save_pretrained(directory)
    torch.manual_seed(0)
    size = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    encoder = BertModel(BertConfig(vocab_size=len(vocabulary), **size))
    # Random position embeddings would hide a word from a model that has seen it in so few positions.
    torch.nn.init.zeros_(encoder.embeddings.position_embeddings.weight)
    encoder.save_pretrained(directory)
    teacher = {"teacher": str(directory), "teacher_on_cpu": True, "teacher_rate": 2e-3, "teacher_epochs": 12}
    student = {"epochs": 12, "encoder_rate": 1e-3, "head_rate": 5e-3, "distillation_batch_size": 32}
    return replace(
        DEFAULT,
        encoder=str(directory),
        **teacher,
        **student,
        batch_size=24,
        written_repeats=2,
        word_rate=1e-2,
        word_epochs=8,
        script_steps=80,
    )


@pytest.fixture(scope="session")
def trained(tiny_recipe, tiny_corpus, tmp_path_factory):
    """A finished run, and the checkpoint that it wrote."""
    run = NetworkRun(tiny_recipe, tiny_corpus, tmp_path_factory.mktemp("work"))
    run.fit_network()
    directory = tmp_path_factory.mktemp("checkpoint")
    run.write_checkpoint(directory)
    return run, directory


@pytest.fixture
def interrupted_after(monkeypatch):
    """A context manager that saves at every training step, and expects an interrupt after `count` steps."""

    @contextmanager
    def interrupt_training(count):
        def stop_early(steps, *_, **__):
            yield from steps[:count]
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(trainer, "_SAVE_INTERVAL", 0)
            patch.setattr(trainer, "tqdm", stop_early)
            yield

    return interrupt_training
