"""The command that writes the memo, the content log, or the script with notes on it."""

import argparse
from pathlib import Path

from mpaa_core.commands.console import print_failure, print_result, sanitize_text
from mpaa_core.commands.output_files import prepare_output_file
from mpaa_core.commands.script_input import build_hints, read_script_with_password, start_loading_checkpoint
from mpaa_core.drafts.content_log import build_content_log
from mpaa_core.drafts.plan import find_cuts
from mpaa_core.drafts.revision import Revision, normalize_input
from mpaa_core.errors import LensError
from mpaa_core.figures.documents.content_log import render_log_csv
from mpaa_core.figures.documents.memo import MAX_MEMO_COMMENT_LENGTH, render_memo
from mpaa_core.figures.formatting import format_count
from mpaa_core.rating.rater import Rater
from mpaa_core.rating.target import check_target
from mpaa_core.reading.decoding import read_file_bytes
from mpaa_core.writing.annotation import export_notes, list_note_extensions, list_notes

_MEMO_EXTENSIONS = (".html", ".htm")
_NO_INCIDENTS = "This checkpoint finds no incidents, so only profanity is listed."


def run_notes(options: argparse.Namespace) -> int:
    extension, comment = options.output.suffix.lower(), normalize_input(options.comment)
    _validate_memo_options(extension, comment, options.no_quotations)
    hints, checkpoint = build_hints(options), start_loading_checkpoint(options)
    try:
        script, password = read_script_with_password(options.file, options)
    except LensError as error:
        print_failure(options.file, error, options.json)
        return 1
    extensions = (*_MEMO_EXTENSIONS, ".csv", *list_note_extensions(script))
    output = prepare_output_file(options.output, [options.file], extensions, options.force)
    rater = Rater(checkpoint.result())
    assessment = rater.rate(script, hints)
    plan = find_cuts(rater, assessment, options.target)
    log = build_content_log(assessment, options.target, plan=plan)

    warnings = [] if assessment.has_incidents else [_NO_INCIDENTS]
    note_count = None
    if extension in _MEMO_EXTENSIONS:
        name = sanitize_text(Path(options.file).name)  # a memo is shared, so it names no directory
        content = render_memo(name, log, plan, rater, comment, has_quotations=not options.no_quotations)
        description = "the memo"
    elif extension == ".csv":
        content, description = (
            render_log_csv(log),
            f"the content log, with {format_count(len(log.entries), 'row')}",
        )
    else:
        notes = list_notes(log)
        file = export_notes(Revision(script), read_file_bytes(options.file), notes, extension, password)
        if file.extension != extension:
            raise LensError(
                f"Notes could not be added to the {extension} file. Write {file.extension} instead."
            )
        content, note_count = file.content, len(notes)
        description = f"the script, with {format_count(note_count, 'note')}"
        warnings += filter(None, [file.caveat])
    output.write_content(content)

    status = check_target(assessment, options.target).status
    record = {
        "file": options.file,
        "target": options.target,
        "status": status,
        "entries": len(log.entries),
        "notes": note_count,
        "output": str(output.path),
        "output_warning": " ".join(warnings) or None,
        "warnings": list(script.warnings),
    }
    lines = [
        f"{options.target} is {status}. Wrote {output.path}: {description}.",
        *warnings,
        *script.warnings,
    ]
    print_result(record, lines, options.json)
    return 0


def _validate_memo_options(extension: str, comment: str, no_quotations: bool) -> None:
    if extension not in _MEMO_EXTENSIONS and (comment or no_quotations):
        raise LensError("--comment and --no-quotations apply to the memo. End the name after -o in .html.")
    if len(comment) > MAX_MEMO_COMMENT_LENGTH:
        raise LensError(
            f"--comment has {len(comment):,} characters. The memo has room for {MAX_MEMO_COMMENT_LENGTH:,}."
        )
