"""Building a corpus from a user's directory of scripts and its ratings table."""

import json
import random
import unicodedata
from collections import Counter

import pytest

from mpaa_core.commands.cli import main
from mpaa_core.errors import LensError, UnreadableScript
from mpaa_core.rating.scale import RATINGS
from mpaa_core.reading import read_file, read_text
from mpaa_core.training.data.corpus import Corpus
from mpaa_core.training.data.user_corpus import CACHE_DIRECTORY_NAME, serialize_script
from mpaa_core.training.registry import configure_recipe, run_recipe
from tests.training.conftest import write_film

SCREENPLAY = "INT. HALL - DAY\n\nRain on the glass.\n\nMARA\nShut the gate before the goats get out.\n"
SUBTITLES = (
    "1\n00:00:01,000 --> 00:00:03,000\nMARA: Shut the gate.\n\n2\n00:00:04,000 --> 00:00:05,000\n[bleats]\n"
)
FINAL_DRAFT = """<?xml version="1.0"?><FinalDraft><Content>
<Paragraph Type="Action"><Text>A NOTE ON THE DOOR</Text></Paragraph>
<Paragraph Type="Character"><Text>MARA</Text></Paragraph>
<Paragraph Type="Dialogue"><Text>INT. means inside, you f***ing goat.</Text></Paragraph>
</Content></FinalDraft>"""


def write_corpus(directory, table, files=("a.fountain", "b.fountain"), name="ratings.csv"):
    for file in files:
        (directory / file).parent.mkdir(exist_ok=True)
        text = {"srt": SUBTITLES, "fdx": FINAL_DRAFT}.get(file.rpartition(".")[2], SCREENPLAY)
        (directory / file).write_text(text, "utf-8")
    (directory / name).write_bytes(table if isinstance(table, bytes) else table.encode())
    return directory


def write_synthetic_corpus(directory, film_count=40):
    """Write scripts whose rating depends on one line, and a table with only the required columns."""
    rng, rows = random.Random(0), ["file,rating"]
    for index in range(film_count):
        rating = RATINGS[index % 4]
        lines, _ = write_film(rating, ("screenplay", "dialogue")[index // 4 % 2], rng)
        (directory / f"film {index}.txt").write_text("\n".join(lines))
        rows.append(f"film {index}.txt,{rating}")
    return write_corpus(directory, "\n".join(rows), files=())


def extract_content(script):
    scenes = [(str(s.heading).upper(), [(e.kind, e.text) for e in s.elements]) for s in script.scenes]
    return script.dialogue_only, scenes


@pytest.mark.parametrize(
    "table",
    [
        "file,rating\ncafé.fountain,PG-13\nb.fountain,R\n",
        "\ufeffFile,Rating\r\ncafé.fountain,PG-13\r\nb.fountain,R\r\n,\r\n,\r\n",
        "file;rating;notes\r\ncafé.fountain;PG-13;tense, wet\r\nb.fountain;R;\r\n".encode("cp1252"),
        "file\trating\r\ncafé.fountain\tPG-13\r\nb.fountain\tR\r\n".encode("utf-16"),
        "sep=;\nfile;rating\ncafé.fountain;PG-13\nb.fountain;R",
        "file,rating\rcafé.fountain,PG-13\rb.fountain,R\r",
        'Our slate,,\n\n,File Name ,MPAA Rating\n0, "Café", pg13\n\n1,.\\b.fountain,NC–17',
        "file;rating;notes, if any\ncafé.fountain;PG-13\nb.fountain;R;wet, tense\n",
        '"file","notes; if any","rating"\n"café.fountain","","PG-13"\n"b.fountain","","R"\n',
        'notes,file,rating\n"two\nlines, and ""quotes""",café.fountain,Rated PG 13\n,B.FOUNTAIN,r\n',
    ],
    ids=[
        "plain",
        "excel",
        "european",
        "unicode",
        "sep line",
        "old mac",
        "typed by hand",
        "comma in heading",
        "all quoted",
        "quoted",
    ],
)
def test_table_parsing_accepts_common_dialects(tmp_path, table):
    files = (unicodedata.normalize("NFD", "café.fountain"), "b.fountain")
    films = Corpus(write_corpus(tmp_path, table, files)).films
    assert films.rating.to_dict() == dict(zip(files, ("PG-13", "R"), strict=True))


def test_optional_columns_are_parsed(tmp_path):
    table = (
        "file,rating,split,title,year,genre,keywords,reason,score_sex,severity_nudity,language_rewritten\n"
        'a.fountain,R,Dev,Goats,1999.0,"horror, science fiction",Farm|Rain,For gore,"2,5",None,TRUE\n'
        "b.fountain,G,dev,,N/A\n"
    )
    full, minimal = Corpus(write_corpus(tmp_path, table)).get_rows("validation").to_dict("records")
    assert (full["title"], full["year"], full["reason"]) == ("Goats", 1999, "For gore")
    assert ([*full["genres"]], [*full["keywords"]]) == (["Horror", "Sci-Fi"], ["farm", "rain"])
    assert (full["score_sex"], full["severity_nudity"], full["language_rewritten"]) == (2.5, "None", True)
    assert (minimal["title"], [*minimal["genres"]], minimal["language_rewritten"]) == ("b", [], False)
    assert minimal["year"] > 2020


def test_corpus_text_matches_file_reader_for_each_format(tmp_path):
    files = ("drafts/a.fountain", "b.fdx", "c.srt")
    table = "file,rating,split\n" + "".join(f"{name},PG,test\n" for name in "abc")
    corpus = Corpus(write_corpus(tmp_path, table, files))
    assert corpus.get_rows("test").kind.tolist() == ["screenplay", "screenplay", "dialogue"]
    assert [extract_content(read_text(text)) for text in corpus.iterate_texts("test")] == [
        extract_content(read_file(tmp_path / file)) for file in files
    ]


def test_real_files_round_trip_through_serialization(shared):
    compared_count = 0
    for path in (shared / "formats").glob("*/*"):
        if path.stat().st_size < 150_000 and path.suffix not in (".srt", ".vtt"):
            try:
                script = read_file(path)
            except UnreadableScript:
                continue
            assert extract_content(read_text(serialize_script(script))) == extract_content(script), path.name
            compared_count += 1
    assert compared_count > 20


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b.fountain,TV-MA", "Row 3: the rating is 'TV-MA', and must be G, PG, PG-13, R or NC-17"),
        ("\nb.fountain,", "Row 4: the rating is missing"),
        (",R", "Row 3: the file is missing"),
        ("gone.pdf,R", "Row 3: there is no file 'gone.pdf'"),
        ("x" * 300 + ",R", "Row 3: there is no file"),
        ("A,R", "Row 3: 'A' is in row 2 too"),
        ("b,R", "Row 3: 'b' could be b.fountain or b.srt"),
        ("b.fountain,R,holdout", "Row 3: the split is 'holdout'"),
        ("b.fountain,R,,99", "Row 3: the year is '99'"),
        ("b.fountain,R,,1999,Drama", "Row 3: there are more cells than headings"),
        ('b.fountain,"R\nb.srt,R', "Row 3: a quotation mark"),
        ("b.fountain,R,train\nb.srt,R,test", "Row 4: the same film is in train in row 3"),
        ("torn.pdf,R", "Row 3: torn.pdf cannot be read. This PDF is damaged"),
        ("gone.pdf,R\nb.srt,12A", "Row 3: there is no file .*\n  Row 4: the rating"),
    ],
    ids=lambda value: value[:24],
)
def test_invalid_row_error_names_row_number(tmp_path, rows, message):
    write_corpus(
        tmp_path,
        f"file,rating,split,year\na.fountain,G\n{rows}\n",
        ("a.fountain", "b.fountain", "b.srt", "torn.pdf"),
    )
    with pytest.raises(LensError, match=message):
        Corpus(tmp_path)


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("ratings.csv", "a.fountain,G\n", "Row 1: the headings must include"),
        ("ratings.csv", "", "Row 1: the headings must include"),
        ("ratings.csv", "file,rating,Rating\na.fountain,G,R\n", "Row 1: two columns are called rating"),
        ("ratings.csv", "file,rating\n", "no films below"),
        ("slate.xlsx", "PK", "Save it as CSV"),
        ("notes.txt", "", "it has no ratings.csv"),
    ],
)
def test_missing_or_invalid_table_is_rejected(tmp_path, name, table, message):
    with pytest.raises(LensError, match=message):
        Corpus(write_corpus(tmp_path, table, name=name))


def test_table_path_selects_one_of_several_tables(tmp_path):
    write_corpus(tmp_path, "file,rating\na,G", name="old.csv")
    write_corpus(tmp_path, "file,rating\nb,R", name="new.csv")
    with pytest.raises(LensError, match="several tables"):
        Corpus(tmp_path)
    assert Corpus(tmp_path / "new.csv").films.rating.tolist() == ["R"]


def test_splits_are_stratified_and_independent_of_row_order(tmp_path):
    films = Corpus(write_synthetic_corpus(tmp_path, 32)).films
    assert Counter(zip(films.split, films.rating, strict=True)) == {
        (split, rating): count
        for split, count in (("train", 6), ("validation", 1), ("test", 1))
        for rating in RATINGS
    }
    header, *rows = (tmp_path / "ratings.csv").read_text().splitlines()
    reordered = Corpus(write_corpus(tmp_path, "\n".join([header, *reversed(rows)]), files=()))
    assert reordered.films.split.to_dict() == films.split.to_dict()


def test_drafts_of_one_film_share_a_split(tmp_path):
    files = [f"{film}-{draft}.fountain" for film in range(8) for draft in range(3)]
    table = "file,rating,title\n" + "".join(f"{file},PG,Film {file[0]}\n" for file in files)
    films = Corpus(write_corpus(tmp_path, table, files)).films
    assert films.split.nunique() == 3
    assert set(films.groupby("title").split.nunique()) == {1}


def test_validation_is_sampled_from_train_when_only_test_is_given(tmp_path):
    files = [f"{film}.fountain" for film in range(6)]
    table = "file,rating,split\n" + "".join(f"{file},R,{'test' * (file < '2')}\n" for file in files)
    splits = Corpus(write_corpus(tmp_path, table, files)).films.split
    assert splits.tolist()[:2] == ["test", "test"]
    assert Counter(splits) == {"test": 2, "validation": 1, "train": 3}


def test_script_change_invalidates_and_deletes_cached_corpus(tmp_path):
    first = Corpus(write_corpus(tmp_path, "file,rating\na,G"))
    assert Corpus(tmp_path).directory == first.directory
    (tmp_path / "a.fountain").write_text(SCREENPLAY.replace("goats", "geese"))
    assert "geese" in next(Corpus(tmp_path).iterate_texts("train"))
    assert first.directory.is_relative_to(tmp_path / CACHE_DIRECTORY_NAME)
    assert not first.directory.exists()


def test_evaluate_accepts_table_with_only_required_columns(tmp_path, capsys):
    assert (
        main(["evaluate", "--corpus", str(write_synthetic_corpus(tmp_path)), "--split", "test", "--json"])
        == 0
    )
    benchmarks = json.loads(capsys.readouterr().out)["benchmarks"]
    distinct = [benchmarks[name] for name in benchmarks if "as shot" not in name]
    assert sum(metrics["texts"] - metrics["refused"] for metrics in distinct) == 5


def test_evaluate_accepts_corpus_without_training_split(tmp_path, capsys):
    (tmp_path / "only.fountain").write_text(SCREENPLAY)
    (tmp_path / "ratings.csv").write_text("file,rating,split\nonly.fountain,G,test\n")
    assert main(["evaluate", "--corpus", str(tmp_path), "--split", "test", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["benchmarks"]["screenplay, all drafts"]["texts"] == 1


def test_recipe_trains_on_table_with_only_required_columns(tmp_path):
    recipe = configure_recipe("ngram-svm-similar", {})
    metrics = run_recipe(recipe, write_synthetic_corpus(tmp_path), tmp_path / "run", tmp_path / "work")
    assert metrics["training_films"] == 30
    assert min(metrics["test"]["mean"].values()) == 100
