"""The commands that process each script independently, and the app."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial

from mpaa_core.commands import serialization, text_output
from mpaa_core.commands.batch import Batch, Result
from mpaa_core.commands.console import print_failure, print_result
from mpaa_core.commands.output_files import OutputFile, prepare_output_file
from mpaa_core.commands.script_input import build_hints, start_loading_checkpoint
from mpaa_core.commands.table_writer import TABLE_EXTENSIONS, open_table
from mpaa_core.errors import LensError
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.rater import Rater


def run_app(options: argparse.Namespace) -> None:
    from mpaa_core.app.checkpoint_registry import register_checkpoints
    from mpaa_core.app.server import launch_server

    register_checkpoints(options.checkpoint)
    launch_server(options.port, not options.no_browser, options.host)


def run_read(options: argparse.Namespace) -> int:
    scripts = Batch(options).map_scripts(lambda script: script)
    return _print_results(scripts, serialization.serialize_script, text_output.describe_script, options.json)


def run_rate(options: argparse.Namespace) -> int:
    hints, output = build_hints(options), _prepare_table_output(options)
    checkpoint, batch = start_loading_checkpoint(options), Batch(options)
    # A rater caches every passage that it encodes, so each script gets a new one.
    ratings = batch.map_scripts(lambda script: Rater(checkpoint.result()).rate(script, hints))
    if options.csv or output:
        status = _write_table(ratings, batch, output, options)
    else:
        serialize = partial(serialization.serialize_assessment, target=options.target)
        describe = partial(text_output.describe_assessment, target=options.target)
        status = _print_results(ratings, serialize, describe, options.json)
    checkpoint.result()  # reports an invalid checkpoint even if no script could be read
    return status


def _print_results(
    results: Iterable[tuple[str, Result | LensError]],
    serialize: Callable[[str, Result], serialization.Record],
    describe: Callable[[str, Result], Iterable[str]],
    as_json: bool,
) -> int:
    status = 0
    for file, result in results:
        if isinstance(result, LensError):
            print_failure(file, result, as_json)
            status = 1
        else:
            print_result(serialize(file, result), describe(file, result), as_json)
    return status


def _prepare_table_output(options: argparse.Namespace) -> OutputFile | None:
    if options.csv and options.json:
        raise LensError("Choose --csv or --json, not both.")
    if not options.output:
        return None
    extensions = [".csv"] if options.csv else [".jsonl"] if options.json else TABLE_EXTENSIONS
    return prepare_output_file(options.output, options.files, extensions, options.force)


def _write_table(
    ratings: Iterable[tuple[str, Assessment | LensError]],
    batch: Batch,
    output: OutputFile | None,
    options: argparse.Namespace,
) -> int:
    with open_table(output, options.target) as table:
        for file, result in ratings:
            table.add_row(file, result)
            if isinstance(result, LensError):
                print_failure(file, result, options.json)
    if output and table.rated_count:
        record = {
            "output": str(output.path),
            "rated": table.rated_count,
            "failed": table.failed_count,
            "skipped": batch.skipped_files,
        }
        summary = f"Rated {table.rated_count} of {table.rated_count + table.failed_count}"
        skipped = f", and skipped {len(batch.skipped_files)} more" if batch.skipped_files else ""
        print_result(record, [f"{summary}{skipped}. Wrote {output.path}."], options.json)
    return int(table.failed_count > 0)
