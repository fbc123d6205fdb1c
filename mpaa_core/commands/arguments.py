"""The subcommands and their flags. These names are a released interface, so each is spelled out here."""

import argparse
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from mpaa_core.rating.scale import RATINGS

_SHARED_ARGUMENTS: dict[str, dict[str, Any]] = {
    "files": {"nargs": "+", "metavar": "FILE", "help": "scripts, or folders of them"},
    "file": {"metavar": "FILE", "help": "a script"},
    "old": {"metavar": "OLD", "help": "the earlier draft"},
    "new": {"metavar": "NEW", "help": "the later draft, in any format"},
    "--json": {"action": "store_true", "help": "print one JSON object a line"},
    "--password": {"help": "for locked PDFs; asked for at the terminal when left out"},
    "--checkpoint": {"type": Path, "metavar": "DIR", "help": "another trained model"},
    "--genre": {"action": "append", "default": [], "metavar": "G", "help": "may be repeated"},
    "--visual": {"action": "append", "default": [], "metavar": "V", "help": "planned content, such as gore"},
    "--corpus": {"type": Path, "required": True, "metavar": "DIR"},
}
_RATING_FLAGS = ("--json", "--password", "--checkpoint", "--genre", "--visual")

# Each is shorthand for `--set NAME=VALUE`. The values are the metavar and the help text.
_SETTING_FLAGS = {
    "encoder": ("NAME", "another BERT-style encoder: a hub name or a directory"),
    "pooler": ("NAME", "how a passage's token vectors are pooled"),
    "glove": ("FILE", "word vectors that replace the encoder's embedding table"),
    "frozen-layers": ("N", "freeze the encoder's embeddings and lowest N layers"),
    "chunks": ("N", "sample N of each film's chunks"),
    "films": ("N", "train on a sample of N films"),
    "epochs": ("N", "passes over the training set"),
    "seeds": ("N", "train N times, and report the mean and the best"),
}


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    """The result's `load_handler()` imports and returns the function that runs the chosen subcommand."""
    parser = argparse.ArgumentParser(
        "mpaa", description="The rating a screenplay would get if shot as written."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_script_commands(subparsers)
    _add_draft_commands(subparsers)
    _add_training_commands(subparsers)
    return parser.parse_args(arguments)


def _add_script_commands(subparsers: Any) -> None:
    add_command = partial(_add_command, subparsers)
    app = add_command("app", "scripts:run_app", "Open the app in a browser.")
    app.add_argument("--port", type=int, metavar="N")
    app.add_argument("--no-browser", action="store_true", help="do not open a browser")
    app.add_argument("--host", metavar="NAME", help="serve other machines, which reach this one by NAME")
    app.add_argument(
        "--checkpoint",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a trained model to offer beside the default; may be repeated",
    )
    add_command("read", "scripts:run_read", "Show how scripts are read.", "files", "--json", "--password")
    rate = add_command("rate", "scripts:run_rate", "Rate scripts.", "files", *_RATING_FLAGS)
    _add_target(rate, help="also check each script against this rating")
    rate.add_argument("--csv", action="store_true", help="print a row for each script")
    _add_output(rate, "RATINGS.csv", "write a .csv or .jsonl file")


def _add_draft_commands(subparsers: Any) -> None:
    add_command = partial(_add_command, subparsers)
    description = "Compare two drafts, scene by scene."
    add_command("compare", "drafts:run_compare", description, "old", "new", *_RATING_FLAGS)

    description = "Propose cuts of incidents and profanity for a target rating."
    cuts = add_command("cuts", "drafts:run_cuts", description, "file", *_RATING_FLAGS)
    _add_target(cuts, required=True)
    _add_output(cuts, "CUT.fountain", "write the cut draft")

    description = "Write a memo, a content log, or a copy of the script with notes on it."
    notes = add_command("notes", "notes:run_notes", description, "file", *_RATING_FLAGS)
    _add_target(notes, required=True)
    help_text = ".html for the memo, .csv for the content log, or .pdf, .fdx or .fountain for the script"
    _add_output(notes, "OUT", help_text, required=True)
    notes.add_argument("--comment", default="", metavar="TEXT", help="the writer's comment, for the memo")
    notes.add_argument("--no-quotations", action="store_true", help="leave the script's text out of the memo")

    description = "Write one HTML file on a draft, or on a new draft and how it differs from the first."
    report = add_command("report", "drafts:run_report", description, "file", *_RATING_FLAGS)
    report.add_argument("new", nargs="?", metavar="NEW", help="a later draft, to compare with FILE")
    _add_target(report, default="PG-13", help="default: PG-13")
    _add_output(report, "REPORT.html", "the report to write", required=True)


def _add_training_commands(subparsers: Any) -> None:
    add_command = partial(_add_command, subparsers)
    description = "Train a recipe on a corpus: a checkpoint, or one of the papers' systems."
    train = add_command("train", "training:run_train", description, "--corpus", "--json")
    train.add_argument("recipe", help="default, or another that `mpaa recipes` lists")
    _add_output(train, "DIR", "the checkpoint or results to write", required=True)
    train.add_argument(
        "--work", type=Path, metavar="DIR", help="caches each stage, to resume (default: DIR.work)"
    )
    _add_settings(train)

    description = "List the recipes that can be trained, with their settings."
    add_command("recipes", "training:run_recipes", description, "--json")

    description = "Score a checkpoint on a split of a corpus."
    evaluate = add_command(
        "evaluate", "training:run_evaluate", description, "--corpus", "--json", "--checkpoint"
    )
    evaluate.add_argument("--split", required=True, metavar="NAME")
    evaluate.add_argument("--thorough", action="store_true", help="also test edits and explanations")
    evaluate.add_argument("--save", action="store_true", help="store the metrics in the checkpoint")

    label = add_command(
        "label", "label:run_label", "Label each line of a text as hope speech or not.", "--json"
    )
    label.add_argument("files", nargs="*", metavar="FILE", help="plain text (default: standard input)")
    label.add_argument("--checkpoint", type=Path, required=True, metavar="DIR", help="from `mpaa train hope`")


def _add_command(
    subparsers: Any, name: str, handler: str, description: str, *shared_arguments: str
) -> argparse.ArgumentParser:
    """`handler` is "module:function" within this package. It is imported only if the command is chosen."""
    parser = subparsers.add_parser(name, help=description, description=description)
    parser.set_defaults(load_handler=partial(resolve_name, f"{__package__}.{handler}"))
    for argument in shared_arguments:
        parser.add_argument(argument, **_SHARED_ARGUMENTS[argument])
    return parser


def _add_target(parser: argparse.ArgumentParser, **keywords: Any) -> None:
    parser.add_argument("--target", type=str.upper, choices=RATINGS, **keywords)


def _add_output(
    parser: argparse.ArgumentParser, metavar: str, help_text: str, required: bool = False
) -> None:
    parser.add_argument("-o", "--output", type=Path, required=required, metavar=metavar, help=help_text)
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")


def _add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("changing a recipe's settings, or scaling it down")
    add_setting = partial(group.add_argument, dest="settings", default=[])
    for name, (metavar, help_text) in _SETTING_FLAGS.items():
        add_setting(f"--{name}", action="append", type=f"{name}={{}}".format, metavar=metavar, help=help_text)
    add_setting(
        "--cached", action="append_const", const="cached=true", help="freeze the encoder and run it only once"
    )
    add_setting("--set", action="append", metavar="NAME=VALUE", help="any setting that `mpaa recipes` lists")
