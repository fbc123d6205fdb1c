"""`mpaa label`: classifies each line of a text as hope speech or not, with a model from `mpaa train hope`."""

import argparse
import sys

from mpaa_core.commands.console import print_failure, print_result
from mpaa_core.commands.training import require_training_extra
from mpaa_core.errors import LensError
from mpaa_core.reading.decoding import decode, read_file_bytes
from mpaa_core.reading.layout.lines import split_lines
from mpaa_core.reading.limits import MAX_BYTES, check_size

STANDARD_INPUT = "-"
_BATCH_SIZE = 256  # lines


def run_label(options: argparse.Namespace) -> int:
    require_training_extra()
    from mpaa_core.training.papers.line_classifier import HOPE, LineClassifier

    classifier = LineClassifier.load(options.checkpoint)
    status = 0
    for file in options.files or [STANDARD_INPUT]:
        try:
            lines = _read_numbered_lines(file)
        except LensError as error:
            print_failure(file, error, options.json)
            status = 1
            continue
        for start in range(0, len(lines), _BATCH_SIZE):
            batch = lines[start : start + _BATCH_SIZE]
            predictions = classifier.predict_labels([text for _, text in batch])
            for (number, text), (label, probability) in zip(batch, predictions, strict=True):
                record = {
                    "file": file,
                    "line": number,
                    "text": text,
                    "label": label,
                    "probability": probability,
                }
                label_text = "hope" if label == HOPE else "not hope"
                prediction = f"{label_text:8} {probability:4.0%}" if label else "not read"
                location = f"{file}:{number}" if len(options.files) > 1 else f"{number:4}"
                print_result(record, [f"{location}  {prediction:13}  {' '.join(text.split())}"], options.json)
    return status


def _read_numbered_lines(file: str) -> list[tuple[int, str]]:
    """The non-blank lines of `file`, each with its line number from 1."""
    data = sys.stdin.buffer.read(MAX_BYTES + 1) if file == STANDARD_INPUT else read_file_bytes(file)
    check_size(len(data), "Split it.")
    if data.startswith((b"%PDF-", b"PK\x03\x04", b"{\\rtf")) or "\0" in (text := decode(data).text):
        raise LensError(
            "This is not plain text. Save it as .txt, with each thing to label on a line of its own."
        )
    lines = enumerate(split_lines(text.lstrip("\ufeff")), 1)
    return [(number, line) for number, line in lines if line.strip()]
