"""Parses a user's ratings table, as exported by a spreadsheet, and reports every invalid row."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from mpaa_core.errors import LensError, UnreadableScript, describe_os_error
from mpaa_core.rating.hints import GENRES
from mpaa_core.rating.scale import RATINGS
from mpaa_core.reading.decoding import decode

FilmRecord = dict[str, Any]  # a value for each column; None or an empty list for an empty cell
RowError = tuple[int, str]  # a row number, from 1, and a message

SCORES = ("score_sex", "score_violence", "score_language")
SEVERITIES = tuple(f"severity_{k}" for k in ("nudity", "violence", "profanity", "alcohol", "frightening"))

_REQUIRED_COLUMNS = ("file", "rating")
_LIST_COLUMNS = ("genres", "directors", "keywords")
_HEADER_ALIASES = {
    "file": ("file name", "path", "script"),
    "rating": ("MPAA rating", "MPA rating", "MPAA"),
    "genres": ("genre",),
    "directors": ("director",),
}
_NULL_VALUES = ("", "-", "?", "n/a", "#n/a", "na", "nan", "unknown")
_DELIMITERS = ",;\t"  # a spreadsheet's choice depends on its locale
_MAX_HEADER_ROW = 21
_MAX_HEADER_OFFSET = 100_000  # characters
_MAX_REPORTED_ERRORS = 20
_MISSING_HEADER = (1, "the headings must include a column called file and one called rating.")


class InvalidTableError(LensError):
    """Reports all `errors` together, so that the user can correct them in one pass."""

    def __init__(self, table_path: Path, errors: list[RowError]) -> None:
        lines = [f"Row {row}: {message}" for row, message in sorted(errors)[:_MAX_REPORTED_ERRORS]]
        if len(errors) > len(lines):
            lines.append(f"And {len(errors) - len(lines)} more.")
        super().__init__("\n  ".join([f"{table_path} has invalid rows.", *lines]))


def _normalize_text(text: str) -> str:
    """Remove case, spaces and punctuation, so that "pg13" equals "PG-13"."""
    return re.sub(r"[\W_]", "", text.casefold())


def _parse_choice(choices: tuple[Any, ...], cell: str, aliases: Mapping[str, Any]) -> Any:
    values = {_normalize_text(str(choice)): choice for choice in choices} | dict(aliases)
    if _normalize_text(cell) not in values:
        raise ValueError(f"{', '.join(choices[:-1])} or {choices[-1]}")
    return values[_normalize_text(cell)]


def _parse_number(minimum: int, maximum: int, cell: str) -> float:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if not minimum <= number <= maximum:
        raise ValueError(f"a number from {minimum} to {maximum}")
    return number


def _parse_list(cell: str) -> list[str]:
    # Strip the brackets and quotation marks of a serialized list, such as ['a', 'b'].
    return [item for part in re.split(r"[,;|]", cell) if (item := part.strip(" \t[]'\""))]


def _parse_genres(cell: str) -> list[str]:
    canonical = {_normalize_text(genre): genre for genre in GENRES} | {"sciencefiction": "Sci-Fi"}
    genres = _parse_list(cell.replace("/", ","))
    return [canonical.get(_normalize_text(genre), genre.title()) for genre in genres]


_RATING_ALIASES = {f"rated{_normalize_text(rating)}": rating for rating in (*RATINGS, "NC-17")}
_SPLIT_ALIASES = {"training": "train", "testing": "test"} | dict.fromkeys(
    ("dev", "val", "valid"), "validation"
)
_BOOLEAN_ALIASES = dict.fromkeys(("true", "y", "1"), "yes") | dict.fromkeys(("false", "n", "0"), "no")

# A parser raises ValueError with a description of the expected value.
_COLUMN_PARSERS: Mapping[str, Callable[[str], Any]] = {
    "file": str,
    "rating": partial(_parse_choice, (*RATINGS, "NC-17"), aliases=_RATING_ALIASES),
    "split": partial(_parse_choice, ("train", "validation", "test"), aliases=_SPLIT_ALIASES),
    "title": str,
    "year": lambda cell: int(_parse_number(1888, 2200, cell)),
    "genres": _parse_genres,
    "directors": _parse_list,
    "keywords": lambda cell: _parse_list(cell.lower()),
    "reason": str,
    "language_rewritten": lambda cell: _parse_choice(("yes", "no"), cell, _BOOLEAN_ALIASES) == "yes",
    **dict.fromkeys(SCORES, partial(_parse_number, 0, 10)),
    **dict.fromkeys(SEVERITIES, partial(_parse_choice, ("None", "Mild", "Moderate", "Severe"), aliases={})),
}


def read_table(table_path: Path) -> tuple[dict[int, FilmRecord], list[RowError]]:
    """Return the films, keyed by spreadsheet row number, and the errors in their rows."""
    rows = _iterate_rows(table_path)
    for header_row, header in islice(rows, _MAX_HEADER_ROW):
        if (column_indices := _find_columns(header)).keys() >= set(_REQUIRED_COLUMNS):
            _reject_duplicate_columns(table_path, header_row, header)
            break
    else:
        raise InvalidTableError(table_path, [_MISSING_HEADER])

    films, errors = {}, []
    for row, cells in rows:
        if any(cells[len(header) :]):
            message = f"there are more cells than headings ({len(cells)} for {len(header)})."
            errors.append((row, f"{message} Put quotes around a cell with commas."))
        elif any(cells):
            values = {name: cells[index] for name, index in column_indices.items() if index < len(cells)}
            films[row], messages = _parse_film(values)
            errors += [(row, message) for message in messages]
    if not films and not errors:
        raise LensError(f"{table_path} has headings, but no films below them.")
    return films, errors


def _reject_duplicate_columns(table_path: Path, header_row: int, header: list[str]) -> None:
    names = [_normalize_text(cell) for cell in header]
    for name, index in _find_columns(header).items():
        if names.count(names[index]) > 1:
            raise InvalidTableError(table_path, [(header_row, f"two columns are called {name}. Rename one.")])


def _parse_film(cells: Mapping[str, str]) -> tuple[FilmRecord, list[str]]:
    """Return the record for one row's `cells`, keyed by column, and its error messages."""
    film: FilmRecord = {name: [] if name in _LIST_COLUMNS else None for name in _COLUMN_PARSERS}
    messages = [f"the {name} is missing." for name in _REQUIRED_COLUMNS if not cells.get(name)]
    for name, cell in cells.items():
        if cell and (name in _REQUIRED_COLUMNS or cell.lower() not in _NULL_VALUES):
            try:
                film[name] = _COLUMN_PARSERS[name](cell)
            except ValueError as error:
                messages.append(f"the {name} is {cell[:60]!r}, and must be {error}.")
    return film, messages


def _find_columns(header: list[str]) -> dict[str, int]:
    """Return the index of each recognized column. A column's name takes precedence over its aliases."""
    names = [_normalize_text(cell) for cell in header]
    indices = {}
    for column in _COLUMN_PARSERS:
        candidates = map(_normalize_text, (column, *_HEADER_ALIASES.get(column, ())))
        if matches := [candidate for candidate in candidates if candidate in names]:
            indices[column] = names.index(matches[0])
    return indices


def _extract_required_headings(text: str) -> str:
    """Return the header line from one required heading to the other, or "" if no line has both.

    `csv.Sniffer` is unreliable on more: rows may be ragged, and other cells may contain any delimiter.
    """
    for line in text[:_MAX_HEADER_OFFSET].splitlines():
        tokens = re.split(f"([{_DELIMITERS}])", line)
        if (indices := _find_columns(tokens)).keys() >= set(_REQUIRED_COLUMNS):
            first, last = sorted(indices[name] for name in _REQUIRED_COLUMNS)
            return "".join(tokens[first : last + 1])
    return ""


def _iterate_rows(table_path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's number, from 1, and its stripped cells."""
    try:
        text = decode(table_path.read_bytes()).text.lstrip("\ufeff")
        delimiter = csv.Sniffer().sniff(_extract_required_headings(text), _DELIMITERS).delimiter
    except OSError as error:
        raise LensError(f"{table_path} cannot be opened: {describe_os_error(error)}.") from error
    except UnreadableScript as error:
        raise LensError(f"{table_path}: {error}") from error
    except csv.Error as error:
        raise InvalidTableError(table_path, [_MISSING_HEADER]) from error
    # Without `strict`, an unclosed quotation mark would merge all later rows into one cell.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    row = 0
    try:
        for row, cells in enumerate(reader, 1):
            yield row, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InvalidTableError(
            table_path, [(row + 1, "a quotation mark is misplaced or unclosed.")]
        ) from error
