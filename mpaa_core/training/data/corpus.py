"""A corpus on disk: `films.parquet`, the texts under `scripts/`, and excerpts labelled by content."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow.dataset as arrow

from mpaa_core.errors import LensError
from mpaa_core.rating.channels import RATING_FACTORS
from mpaa_core.script import Element, Scene, Script
from mpaa_core.training.data.user_corpus import build_corpus, find_table

KEY = ["imdb_id", "kind"]
LABELS = Path(__file__).parent / "labels"

# Official reasons sometimes run words together, so these match inside words.
_REASON_PATTERNS = {
    "language": r"language|epithet|profan",
    "violence": r"violen|action|gore|gory|blood|tortur|brutal|battle|combat|fight|grisly|mayhem|rape|assault",
    "sex": r"sex|nud|sensual|suggestive|innuendo|erotic|bawdy|ribald|risque",
    "drugs": r"drug|alcohol|drink|smoking|substance|partying|tobacco",
    "frightening": r"terror|horror|horrif|frighten|scary|disturbing|peril|menac|gruesome|macabre",
    "themes": r"them(?:atic|e)|mature|humor",
}


def parse_reason_factors(reason: str) -> list[bool]:
    """Return, for each of RATING_FACTORS, whether the official `reason` names it."""
    return [bool(re.search(_REASON_PATTERNS[driver], reason.lower())) for driver in RATING_FACTORS]


class TextLabels(NamedTuple):
    """One text's rows of the label tables."""

    spans: list[dict[str, Any]]
    incidents: list[dict[str, Any]]
    excerpts: list[dict[str, Any]]


@dataclass(frozen=True)
class Corpus:
    """A `directory` of a user's scripts and ratings table is replaced by the corpus built from them."""

    directory: Path

    def __post_init__(self) -> None:
        if not (self.directory / "films.parquet").exists():
            object.__setattr__(self, "directory", build_corpus(find_table(self.directory)))
        elif not (self.directory / "scripts").exists():
            raise LensError(
                f"{self.directory} is not a corpus: it has no scripts directory. See docs/training.md."
            )

    @cached_property
    def films(self) -> pd.DataFrame:
        """A row for each film, by `imdb_id`. NC-17 counts as R."""
        films = pd.read_parquet(self.directory / "films.parquet").set_index("imdb_id")
        return films.assign(rating=films.rating.replace("NC-17", "R"))

    @property
    def splits(self) -> list[str]:
        return sorted(self.films.split.unique())

    def get_rows(self, split: str) -> pd.DataFrame:
        """Return one row per text of `split`, with film metadata, in the order of `iterate_texts`."""
        rows = self._scan_split(split, [*KEY, "language_rewritten"]).to_table().to_pandas()
        if rows.empty:
            raise LensError(
                f"The corpus has no texts in a split called {split!r}. It has: {', '.join(self.splits)}."
            )
        return rows.join(self.films, on="imdb_id")

    def iterate_texts(self, split: str) -> Iterator[str]:
        for batch in self._scan_split(split, ["text"]).to_batches():
            yield from batch.column("text").to_pylist()

    @cached_property
    def excerpts(self) -> pd.DataFrame:
        """Model-labelled runs of lines: KEY, `first` and `end` lines, and a grade for each content type.

        A corpus's own `excerpts.csv` replaces the project's. Rows for films that it lacks are never used.
        """
        path = self.directory / "excerpts.csv"
        return pd.read_csv(path if path.exists() else LABELS / path.name)

    @cached_property
    def labelled_spans(self) -> pd.DataFrame:
        """The character ranges of screenplays that were read for incidents. Other text is unlabelled."""
        return self._read_incident_table("labelled_spans.csv")

    @cached_property
    def incidents(self) -> pd.DataFrame:
        """One row for each category of each model-labelled incident, by character range."""
        return self._read_incident_table("incidents.csv")

    @cached_property
    def is_non_language_r(self) -> pd.Series:
        """By `imdb_id`: 1 for an R given for more than language, 0 for any other film. A film whose reason
        is ambiguous is absent, as all are without the corpus's `non_language_r.csv`."""
        path = self.directory / "non_language_r.csv"
        if not path.exists():
            return pd.Series(dtype=float)
        return pd.read_csv(path, index_col="imdb_id").is_non_language_r.astype(float)

    @property
    def has_labels(self) -> bool:
        return any(
            table.imdb_id.isin(self.films.index).any() for table in (self.excerpts, self.labelled_spans)
        )

    @property
    def written_scene_directory(self) -> Path:
        """A corpus's own `scenes/` replaces the project's written scenes."""
        path = self.directory / "scenes"
        return path if path.is_dir() else LABELS / path.name

    def get_labels(self, rows: pd.DataFrame) -> list[TextLabels]:
        """Return the labels of each text in `rows`."""
        keys = list(zip(rows.imdb_id, rows.kind, strict=True))
        labels = {key: TextLabels([], [], []) for key in keys}
        for position, table in enumerate((self.labelled_spans, self.incidents, self.excerpts)):
            for record in table[table.imdb_id.isin(rows.imdb_id)].to_dict("records"):
                if (key := (record["imdb_id"], record.get("kind", "screenplay"))) in labels:
                    labels[key][position].append(record)
        return [labels[key] for key in keys]

    def _read_incident_table(self, name: str) -> pd.DataFrame:
        """Concatenate the corpus's table `name`, if it exists, and the bundled one."""
        return pd.concat(
            pd.read_csv(path) for path in (self.directory / name, LABELS / name) if path.exists()
        )

    def _scan_split(self, split: str, columns: list[str]) -> arrow.Scanner:
        texts = arrow.dataset(self.directory / "scripts")
        return texts.scanner(columns, filter=arrow.field("split") == split, batch_size=64)


def find_overlapping_elements(scene: Scene, first: int, end: int) -> list[Element]:
    """Return the elements of `scene` whose source lines overlap the range [`first`, `end`)."""
    return [
        each for each in scene.elements if each.source and each.source[0] < end and each.source[1] > first
    ]


def extract_excerpt(script: Script, first: int, end: int) -> Scene:
    """Return the elements in source lines [`first`, `end`) as one scene without a heading."""
    elements = tuple(
        element for scene in script.scenes for element in find_overlapping_elements(scene, first, end)
    )
    return replace(script.scenes[0], heading=None, time=None, elements=elements)
