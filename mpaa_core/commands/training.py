"""The commands that require the train extra. Each imports it only as it runs."""

import argparse
import json
from importlib.util import find_spec
from pathlib import Path

from mpaa_core.commands import text_output
from mpaa_core.commands.console import print_result
from mpaa_core.commands.output_files import (
    OutputFile,
    check_output_directory,
    move_staged_files,
    stage_directory,
)
from mpaa_core.errors import LensError
from mpaa_core.rating.checkpoint import EVALUATION, MANIFEST, load_checkpoint


def run_train(options: argparse.Namespace) -> None:
    require_training_extra()
    output_directory = options.output.resolve()
    work_directory = options.work or output_directory.with_name(f"{output_directory.name}.work")
    check_output_directory(output_directory, work_directory, options.force)
    from mpaa_core.training.registry import configure_recipe, run_recipe

    assignments = (setting.partition("=") for setting in options.settings)
    recipe = configure_recipe(
        options.recipe, {name.replace("-", "_"): value for name, _, value in assignments}
    )
    with stage_directory(output_directory) as staging_directory:
        metrics = run_recipe(recipe, options.corpus, staging_directory, work_directory)
        if metrics is None:  # not the main process of a distributed run
            return
        _install_outputs(staging_directory, output_directory)
    metrics = text_output.round_floats(metrics)
    lines = text_output.describe_metrics({name: metrics[name] for name in metrics if name != "checkpoint"})
    if "checkpoint" in metrics:
        metrics["checkpoint"] = str(output_directory)
    summary = f"Wrote {output_directory}. Delete {work_directory} once no other run needs it."
    print_result(metrics, [*lines, summary], options.json)


def _install_outputs(staging_directory: Path, output_directory: Path) -> None:
    from mpaa_core.training.manifest import clear_checkpoint
    from mpaa_core.training.papers import line_classifier

    if (staging_directory / MANIFEST).exists():
        clear_checkpoint(output_directory)
    move_staged_files(staging_directory, output_directory, (MANIFEST, line_classifier.MANIFEST_FILE))


def run_recipes(options: argparse.Namespace) -> None:
    require_training_extra()
    from mpaa_core.training.registry import get_settings, load_recipes

    for name, recipe in load_recipes().items():
        settings = get_settings(recipe)
        assignments = " ".join(f"{key}={value}" for key, value in settings.items())
        print_result({"recipe": name, "settings": settings}, [name, f"    {assignments}"], options.json)


def run_evaluate(options: argparse.Namespace) -> None:
    require_training_extra()
    from mpaa_core.training.data.corpus import Corpus
    from mpaa_core.training.evaluation import runner

    checkpoint = load_checkpoint(options.checkpoint)
    if options.thorough and not checkpoint.capabilities.has_content_scores:
        raise LensError("--thorough tests content scores, and this checkpoint gives none. Leave it out.")
    metrics = text_output.round_floats(
        runner.evaluate_checkpoint(Corpus(options.corpus), options.split, checkpoint, options.thorough)
    )
    print_result(metrics, text_output.describe_metrics(metrics), options.json)
    if options.save:
        output = OutputFile(checkpoint.directory / EVALUATION.format(split=options.split), may_replace=True)
        output.write_content(json.dumps(metrics).encode() + b"\n")


def require_training_extra() -> None:
    if not find_spec("torch"):
        raise LensError('This command needs the train extra. In the checkout, run: pip install ".[train]"')
