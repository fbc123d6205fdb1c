import pytest

from mpaa_core.training.evaluation import word_sense


def test_labelled_uses_are_scored_at_their_offsets(tmp_path, monkeypatch):
    texts = {
        ("tt1", "screenplay"): "  MARA\n  Fuck. Did you\n  fuck her?\n\n  OWEN\n  She fucked me over.",
        ("tt1", "dialogue"): "He fucked him.\nDid you\nFuck him.",
    }
    labelled = [
        ("screenplay", "Fuck.", "expletive"),
        ("screenplay", "fuck her", "sexual"),
        ("screenplay", "fucked me", "sexual"),
        ("dialogue", "fucked him", "expletive"),
        ("dialogue", "Fuck him", "expletive"),
    ]
    rows = [f"tt1,{kind},{texts['tt1', kind].index(words)},{sense}" for kind, words, sense in labelled]
    labels = tmp_path / "labels.csv"
    labels.write_text("\n".join(["imdb_id,kind,offset,sense", *rows, "tt2,dialogue,0,sexual"]))
    monkeypatch.setattr(word_sense, "VALIDATION_LABELS_PATH", labels)
    assert word_sense.measure_senses(texts) == {"accuracy": 0.6, "precision": 0.5, "recall": 0.5, "count": 5}


def test_classifier_metrics_on_the_model_labelled_set(shared):
    pandas = pytest.importorskip("pandas")
    files = sorted((shared / "corpus" / "scripts").glob("*-validation-*.parquet"))
    rows = pandas.concat(pandas.read_parquet(file, columns=["imdb_id", "kind", "text"]) for file in files)
    metrics = word_sense.measure_senses({(row.imdb_id, row.kind): row.text for row in rows.itertuples()})
    assert metrics["count"] == 2400
    assert metrics["precision"] > 0.83
    assert metrics["recall"] > 0.78
