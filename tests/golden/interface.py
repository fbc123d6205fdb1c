"""Extracts the names that users' programs and files depend on, through the public interface only.

`data/interface.json` and `data/training.json` hold what these functions returned for version 0.2.0, less
its undocumented methods, the constructors of its results, and the default recipe's undocumented settings.
Each takes that version's `main`, so the same code describes both versions.
"""

import csv
import inspect
import io
import json
import re
from contextlib import redirect_stdout, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path

import mpaa_core

DATA = Path(__file__).parent / "data"
OLD_DRAFT, NEW_DRAFT = DATA / "old.fountain", DATA / "new.fountain"
CHECKPOINT = Path(__file__).parents[1] / "rating" / "format_2"

# Between them, these recipes contain every encoder, pooler and head that has parameters.
_COMMON = ["--epochs=1", "--seeds=1", "--set=hidden=4"]
_RECURRENT = [*_COMMON, "--set=word_hidden=4"]
NEURAL_RECIPES = {
    "lstm-3": _RECURRENT,
    "lstm-2": [*_RECURRENT, "--cached", "--set=tuning_epochs=1"],
    "transformer": _COMMON,
    "transformer-transformer-head": [*_COMMON, "--cached", "--set=tuning_epochs=1"],
    "transformer-genre": [*_COMMON, "--pooler=attention"],
    "genre-distilbert": _COMMON,
    "utterance-rnn": [*_COMMON, "--set=sentiment=false"],
}


def load_golden(name):
    return json.loads((DATA / name).read_text("utf-8"))


def capture_output(main, *arguments):
    stream = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with redirect_stdout(stream), suppress(SystemExit):
        main([*map(str, arguments)])
    return stream.buffer.getvalue().decode("utf-8-sig")


def capture_records(main, *arguments):
    return [json.loads(line) for line in capture_output(main, *arguments, "--json").splitlines()]


def list_key_paths(value, prefix=""):
    """Every key of nested JSON, as `scenes[].elements[].kind`."""
    if isinstance(value, list):
        return sorted({path for item in value for path in list_key_paths(item, f"{prefix}[]")})
    if isinstance(value, dict):
        children = {f"{prefix}.{key}".removeprefix("."): child for key, child in value.items()}
        nested = (path for name, child in children.items() for path in list_key_paths(child, name))
        return sorted({*children, *nested})
    return []


def list_record_keys(records):
    return sorted({path for record in records for path in list_key_paths(record)})


def list_flags(main, command):
    help_text = capture_output(main, command, "--help")
    return sorted(set(re.findall(r"(?:^  |, )(--?[a-z][a-z-]*)", help_text, re.MULTILINE)))


def list_members(cls):
    """Public fields and properties, and each public method with each of its parameters."""
    names = [field.name for field in fields(cls)] if is_dataclass(cls) else []
    for name, member in vars(cls).items():
        if name == "__init__" or not name.startswith("_"):
            names += list_parameters(name, member) if inspect.isfunction(member) else [name]
    return sorted(set(names))


def list_parameters(name, function):
    """A positional parameter is listed with its position too, since callers depend on both."""
    parameters = inspect.signature(function).parameters.values()
    return [
        f"{name}({'*' if parameter.kind is parameter.KEYWORD_ONLY else index}: {parameter.name})"
        for index, parameter in enumerate(parameters)
    ]


def describe_python():
    exported = {name: getattr(mpaa_core, name) for name in mpaa_core.__all__}
    return {
        name: list_members(value) if inspect.isclass(value) else list_parameters(name, value)
        for name, value in exported.items()
    }


def describe_outputs(main, directory):
    """The JSON keys and CSV columns of the commands that take scripts."""
    model = ("--checkpoint", CHECKPOINT)
    commands = {
        "read": ("read", OLD_DRAFT),
        "unreadable file": ("read", directory / "missing.pdf"),
        "rate": ("rate", OLD_DRAFT, *model),
        "rate -o": ("rate", OLD_DRAFT, *model, "-o", directory / "ratings.jsonl"),
        "compare": ("compare", OLD_DRAFT, NEW_DRAFT, *model),
        "cuts": ("cuts", OLD_DRAFT, "--target", "PG-13", "-o", directory / "cut.fountain"),
        "report": ("report", OLD_DRAFT, *model, "-o", directory / "report.html"),
    }
    keys = {name: list_record_keys(capture_records(main, *command)) for name, command in commands.items()}
    table = capture_output(main, "rate", OLD_DRAFT, *model, "--csv")
    return {**keys, "rate --csv": next(csv.reader(io.StringIO(table)))}


def describe_recipes(main):
    return {record["recipe"]: sorted(record["settings"]) for record in capture_records(main, "recipes")}


def write_encoder(directory):
    from transformers import BertConfig, BertModel, BertTokenizer

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "kitten", "blood", "pistol", "shove"]
    BertTokenizer({word: index for index, word in enumerate(vocabulary)}).save_pretrained(directory)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 4, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(directory)
    return directory


def describe_files(*directories):
    """The keys, columns and tensor names of each file. Hashes in file names are dropped."""
    import onnxruntime
    from safetensors import safe_open

    described = {}
    for path in sorted(path for directory in directories for path in directory.iterdir()):
        name = re.sub(r"-[0-9a-f]{10}", "", path.name)
        if path.suffix == ".safetensors" and not name.startswith(("model", "passages")):
            with safe_open(path, "np") as tensors:
                described[name] = sorted(tensors.keys())
        elif path.suffix == ".onnx":
            session = onnxruntime.InferenceSession(path)
            described[name] = [f"input {node.name}" for node in session.get_inputs()]
            described[name] += [f"output {node.name}" for node in session.get_outputs()]
        elif name in ("checkpoint.json", "result.json", "vocabulary.json", "classifier.json"):
            described[name] = list_key_paths(json.loads(path.read_text("utf-8")))
        elif path.suffix == ".csv":
            described[name] = path.read_text("utf-8").splitlines()[0].split(",")
    return described


def describe_neural_run(main, recipe, encoder, directory):
    output, work = directory / "output", directory / "work"
    options = ["--corpus", DATA / "corpus", "-o", output, "--work", work, "--encoder", encoder]
    records = capture_records(main, "train", recipe, *options, *NEURAL_RECIPES[recipe])
    return {"printed": list_record_keys(records), **describe_files(output, work)}


def describe_hope_run(main, encoder, directory):
    import pandas as pd

    comments = pd.DataFrame(
        {"text": ["the kitten", "the pistol"], "label": ["Hope_speech", "Non_hope_speech"]}
    )
    for split in ("train", "dev", "test"):
        comments.assign(text=comments.text + f" {split}").to_parquet(directory / f"{split}.parquet")
    output = directory / "output"
    options = ["--corpus", directory, "-o", output, "--encoder", encoder, "--epochs=1", "--frozen-layers=1"]
    trained = capture_records(main, "train", "hope", *options)
    labels = capture_records(main, "label", OLD_DRAFT, "--checkpoint", output)
    return {"printed": list_record_keys(trained), "label": list_record_keys(labels), **describe_files(output)}


def describe_evaluation(main):
    options = ["--corpus", DATA / "corpus", "--split", "test", "--checkpoint", CHECKPOINT]
    return {"printed": list_record_keys(capture_records(main, "evaluate", *options))}


def find_missing(released, current):
    """The released names that `current` lacks, by section. Added names are allowed."""
    missing = {
        section: sorted(set(names) - set(current.get(section, ()))) for section, names in released.items()
    }
    return {section: names for section, names in missing.items() if names or section not in current}
