"""The commands that compare drafts, cut one, and report on one. Each imports its dependencies as it runs."""

import argparse
import os
from pathlib import Path

from mpaa_core.commands import serialization, text_output
from mpaa_core.commands.console import print_result, sanitize_text
from mpaa_core.commands.output_files import prepare_output_file
from mpaa_core.commands.script_input import build_hints, read_all_scripts, start_loading_checkpoint
from mpaa_core.errors import LensError
from mpaa_core.rating.assessment import Assessment
from mpaa_core.rating.rater import Rater
from mpaa_core.reading.decoding import read_file_bytes


def run_compare(options: argparse.Namespace) -> int:
    from mpaa_core.drafts.comparison import compare_drafts

    files = options.old, options.new
    rater, assessments = _rate_files([*files], options)
    if not assessments:
        return 1
    comparison = compare_drafts(rater, *assessments)
    print_result(
        serialization.serialize_comparison(*files, comparison),
        text_output.describe_comparison(*files, comparison),
        options.json,
    )
    return 0


def run_cuts(options: argparse.Namespace) -> int:
    from mpaa_core.drafts.cuts import make_cuts
    from mpaa_core.drafts.plan import find_cuts
    from mpaa_core.drafts.revision import Revision
    from mpaa_core.writing import export_revision, list_export_extensions

    rater, assessments = _rate_files([options.file], options)
    if not assessments:
        return 1
    script, output = assessments[0].script, None
    if options.output:
        output = prepare_output_file(
            options.output, [options.file], list_export_extensions(script), options.force
        )
    plan = find_cuts(rater, assessments[0], options.target)
    record = serialization.serialize_plan(options.file, plan)
    lines = [*text_output.describe_plan(options.file, plan)]
    if output:
        extension = output.path.suffix.lower()
        exported = export_revision(
            make_cuts(Revision(script), plan.cuts), read_file_bytes(options.file), extension
        )
        if exported.extension != extension:
            raise LensError(
                f"These cuts could not be applied to the {extension} file exactly."
                f" Write {exported.extension} instead."
            )
        output.write_content(exported.content)
        record |= {"output": str(output.path), "output_warning": exported.caveat or None}
        lines.append(f"Wrote {output.path}. {exported.caveat}".rstrip())
    print_result(record, lines, options.json)
    return 0


def run_report(options: argparse.Namespace) -> int:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # the default pool adds 30 MB
    from markupsafe import Markup

    from mpaa_core.figures.comparison import render_comparison_section
    from mpaa_core.figures.documents.report import render_report

    files = [options.file, *filter(None, [options.new])]
    output = prepare_output_file(options.output, files, (".html", ".htm"), options.force)
    rater, assessments = _rate_files(files, options)
    if not assessments:
        return 1
    # A report is shared with others, so it contains base names only.
    drafts = [*zip((sanitize_text(Path(file).name) for file in files), assessments, strict=True)]
    comparison = render_comparison_section(drafts[0], drafts[1], rater) if options.new else Markup()
    output.write_content(render_report(drafts, rater, options.target, comparison))
    print_result({"file": files[-1], "report": str(output.path)}, [f"Wrote {output.path}."], options.json)
    return 0


def _rate_files(files: list[str], options: argparse.Namespace) -> tuple[Rater, list[Assessment]]:
    """The list is empty if any of `files` cannot be read."""
    hints, checkpoint = build_hints(options), start_loading_checkpoint(options)
    scripts = read_all_scripts(files, options) or []
    rater = Rater(checkpoint.result())
    return rater, [rater.rate(script, hints) for script in scripts]
