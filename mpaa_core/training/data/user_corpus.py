"""Builds a corpus from a user's directory of scripts and its ratings table."""

import hashlib
import math
import os
import shutil
import unicodedata
from collections import defaultdict
from datetime import date
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pandas as pd
from tqdm import tqdm

from mpaa_core.errors import LensError, UnreadableScript, describe_os_error
from mpaa_core.reading import EXTENSIONS, read_file
from mpaa_core.script import Script
from mpaa_core.training.data.ratings_table import (
    SCORES,
    SEVERITIES,
    FilmRecord,
    InvalidTableError,
    RowError,
    read_table,
)
from mpaa_core.writing.fountain import write_transcript

# The cache is inside the user's directory, so no script text is copied to a less private location.
CACHE_DIRECTORY_NAME = ".mpaa"

_DEFAULT_TABLE_NAME = "ratings.csv"
_TABLE_EXTENSIONS = (".csv", ".tsv")
_SPREADSHEET_EXTENSIONS = (".xlsx", ".xls", ".ods", ".numbers")
_TRELBY_PREFIXES = {"action": ".", "character": "_", "parenthetical": "(", "dialogue": ":", "transition": "/"}
_HELD_OUT_FRACTION = 1 / 8  # of the films, for each of validation and test


def find_table(source: Path) -> Path:
    """`source` is a table, or a directory that contains `ratings.csv` or exactly one other table."""
    paths = sorted(source.iterdir()) if source.is_dir() else [source] * source.exists()
    paths = [path for path in paths if not path.name.startswith((".", "~$"))]
    tables = [path for path in paths if path.suffix.lower() in _TABLE_EXTENSIONS]
    tables = [path for path in tables if path.name.lower() == _DEFAULT_TABLE_NAME] or tables
    if len(tables) == 1:
        return tables[0]
    if tables:
        names = ", ".join(path.name for path in tables)
        raise LensError(f"{source} has several tables ({names}). Pass the ratings table's path to --corpus.")
    if spreadsheets := [path for path in paths if path.suffix.lower() in _SPREADSHEET_EXTENSIONS]:
        raise LensError(f"{spreadsheets[0]} is a spreadsheet. Save it as CSV, named {_DEFAULT_TABLE_NAME}.")
    cause = (
        f"it has no {_DEFAULT_TABLE_NAME} and no films.parquet" if source.exists() else "it does not exist"
    )
    raise LensError(f"{source} is not a corpus: {cause}. See docs/own-corpus.md.")


def build_corpus(table_path: Path) -> Path:
    """Build the corpus if it is not cached, and return its directory.

    The directory's name is a hash of the table and all scripts, so a stale corpus is never reused.
    """
    films, errors = read_table(table_path)
    script_paths = _resolve_script_paths(table_path.parent, films, errors)
    errors += _find_split_conflicts(films)
    if errors:
        raise InvalidTableError(table_path, errors)
    cache_root = table_path.parent / CACHE_DIRECTORY_NAME
    directory = cache_root / table_path.name / _compute_fingerprint(table_path, script_paths)
    if directory.exists():
        return directory
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=directory.parent) as temporary_directory:
            staging_directory = Path(temporary_directory) / directory.name
            _write_corpus(staging_directory, table_path, films, script_paths)
            staging_directory.rename(directory)
    except OSError as error:
        if not directory.exists():  # if it exists, a concurrent process of the same run created it
            raise LensError(
                f"The corpus cannot be written to {cache_root}: {describe_os_error(error)}."
                " Copy the scripts to a writable directory."
            ) from error
    for cached_directory in directory.parent.glob("[!.]*"):
        if cached_directory != directory:
            shutil.rmtree(cached_directory, ignore_errors=True)
    return directory


def serialize_script(script: Script) -> str:
    """Return text that `read_text` parses back to the elements of `script`.

    A screenplay uses Trelby's format, which states every element's kind and adds no markup words.
    """
    if script.dialogue_only:
        return write_transcript(script)
    lines = ["#Version 3"]
    for scene in script.scenes:
        lines += [f".\\{scene.heading}"] if scene.heading else []
        lines += [f".{_TRELBY_PREFIXES[element.kind]}{element.text}" for element in scene.elements]
    return "\n".join(lines) + "\n"


def _normalize_name(name: str) -> str:
    """Remove differences in case and Unicode normalization form, which vary between file systems."""
    return unicodedata.normalize("NFC", name).casefold()


def _resolve_script_paths(
    directory: Path, films: dict[int, FilmRecord], errors: list[RowError]
) -> dict[int, Path]:
    """Return each row's script path, set its film's `imdb_id` and default `title`, and append to `errors`.

    A row may omit the subdirectory and the extension if exactly one file matches.
    """
    paths_by_name = defaultdict(set)
    for path in directory.rglob("*"):
        relative_path = path.relative_to(directory)
        if path.suffix.lower() in EXTENSIONS and path.is_file():
            for alias in (relative_path, relative_path.with_suffix(""), path.name, path.stem):
                paths_by_name[_normalize_name(Path(alias).as_posix())].add(path)

    paths_by_row: dict[int, Path] = {}
    rows_by_path: dict[Path, int] = {}
    for row, film in films.items():
        if not film["file"]:
            continue
        name = PurePosixPath(film["file"].replace("\\", "/"))
        is_exact = os.path.isfile(directory / name)  # noqa: PTH113, as Path.is_file raises on an overlong name
        matches = [directory / name] if is_exact else sorted(paths_by_name[_normalize_name(str(name))])
        if not matches:
            errors.append((row, f"there is no file {film['file']!r} in {directory}."))
        elif len(matches) > 1:
            alternatives = " or ".join(str(path.relative_to(directory)) for path in matches[:2])
            errors.append((row, f"{film['file']!r} could be {alternatives}. Give the full name."))
        elif (first_row := rows_by_path.setdefault(matches[0].resolve(), row)) != row:
            errors.append((row, f"{film['file']!r} is in row {first_row} too."))
        else:
            paths_by_row[row] = matches[0]
            film["imdb_id"] = Path(os.path.relpath(matches[0], directory)).as_posix()
            film["title"] = film["title"] or str(PurePosixPath(film["imdb_id"]).with_suffix(""))
    return paths_by_row


def _get_film_key(film: FilmRecord) -> str:
    """Return the title and year, which all drafts and subtitles of one film share."""
    return f"{_normalize_name(film['title'])} {film['year']}"


def _find_split_conflicts(films: dict[int, FilmRecord]) -> list[RowError]:
    first_rows: dict[str, int] = {}
    errors = []
    for row, film in films.items():
        if film["split"] and film["title"]:
            first_row = first_rows.setdefault(_get_film_key(film), row)
            if (split := films[first_row]["split"]) != film["split"]:
                errors.append(
                    (row, f"the same film is in {split} in row {first_row}. A film belongs in one split.")
                )
    return errors


def _assign_splits(films: list[FilmRecord]) -> list[str]:
    """Return each film's split. Sampled splits are stratified by rating, and independent of row order."""
    explicit = {_get_film_key(film): film["split"] for film in films if film["split"]}
    missing_splits = ["validation"] if explicit else ["test", "validation"]
    if "validation" in explicit.values():
        missing_splits = []
    keys = [_get_film_key(film) for film in films]
    texts = pd.DataFrame({"key": keys, "rating": [film["rating"] for film in films]})
    candidates = texts[[explicit.get(key, "train") == "train" for key in keys]].groupby("key").rating.max()
    shuffled = candidates.loc[sorted(candidates.index, key=lambda key: hashlib.sha256(key.encode()).digest())]
    quantiles = (shuffled.groupby(shuffled).cumcount() + 0.5) / shuffled.groupby(shuffled).transform("size")
    order = quantiles.sort_values(kind="stable").index
    split_size = math.ceil(len(order) * _HELD_OUT_FRACTION) if len(order) > len(missing_splits) else 0
    sampled = dict(zip(order, (split for split in missing_splits for _ in range(split_size)), strict=False))
    splits = explicit | sampled
    return [splits.get(key, "train") for key in keys]


def _compute_fingerprint(table_path: Path, script_paths: dict[int, Path]) -> str:
    digest = hashlib.sha256(table_path.read_bytes())
    for row, path in script_paths.items():
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            message = f"{path.name} cannot be opened: {describe_os_error(error)}."
            raise InvalidTableError(table_path, [(row, message)]) from error
    return digest.hexdigest()[:16]


def _write_corpus(
    directory: Path, table_path: Path, films: dict[int, FilmRecord], script_paths: dict[int, Path]
) -> None:
    texts, errors = [], []
    for row, path in tqdm(script_paths.items(), "Reading scripts", mininterval=2):
        try:
            script = read_file(path)
        except UnreadableScript as error:
            errors.append((row, f"{path.name} cannot be read. {error}"))
        else:
            texts.append(("dialogue" if script.dialogue_only else "screenplay", serialize_script(script)))
    if errors:
        raise InvalidTableError(table_path, errors)

    metadata = pd.DataFrame(films.values()).assign(split=_assign_splits(list(films.values())))
    metadata = metadata.astype(dict.fromkeys(SCORES, float) | dict.fromkeys(("reason", *SEVERITIES), "str"))
    # A missing year defaults to the current one, so that current rating standards apply.
    metadata["year"] = [film["year"] or date.today().year for film in films.values()]
    # Film similarity requires at least one genre, director or keyword.
    metadata["directors"] = [film["directors"] or ["Unknown"] for film in films.values()]
    scripts = metadata[["imdb_id", "split"]].join(pd.DataFrame(texts, columns=["kind", "text"]))
    scripts["language_rewritten"] = metadata.language_rewritten.eq(True)
    (directory / "scripts").mkdir(parents=True)
    scripts.to_parquet(directory / "scripts" / "all.parquet", row_group_size=64)
    metadata.drop(columns=["file", "language_rewritten"]).to_parquet(directory / "films.parquet")
