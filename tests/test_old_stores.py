"""Stores that a release wrote. They are never rebuilt: every later version must open them whole."""

import shutil
import sqlite3
from pathlib import Path

import pytest

import summlens
from summlens.dashboard.app import create_app
from summlens.pipeline.store.labels import Label
from tests.stores import read_jsonl, scored

FORMAT_1 = Path(__file__).parent / "old_stores" / "format-1"


@pytest.fixture
def store(tmp_path):
    return summlens.open(shutil.copytree(FORMAT_1, tmp_path / "store"))


def test_format_1(store, tmp_path):
    scores = store.scores().query("system == 'model'")
    assert scores.quadrant.tolist() == ["extraction", "misinterpretation"]
    assert scores.lexical.tolist() == pytest.approx([1, 0.8])
    assert store.labelled()[["id", "faithful", "note"]].to_numpy().tolist() == [["dam", False, "The height is wrong."]]

    store.filter(tmp_path / "kept.jsonl", system="model")
    assert [(row["id"], row["year"]) for row in read_jsonl(tmp_path / "kept.jsonl")] == [("mill", 1999)]
    client = create_app(store.queries, "127.0.0.1", None, {}).server.test_client()
    summary = client.post("/api/example", json={"open": [1, "model"]}).json["summaries"][1]
    assert summary["source_novel_facts"] == [{"start": 11, "end": 14, "kind": "number"}]
    assert summary["label"] == {"faithful": False, "decision": None, "note": "The height is wrong.", "correction": None}
    assert (store.folder / "labels.sqlite").read_bytes() == (FORMAT_1 / "labels.sqlite").read_bytes()


def test_labels_of_format_1_can_be_changed_and_had_back(store):
    [change] = store.queries.labels.change("model", {1: Label(faithful=True)})
    columns = ["id", "faithful", "note"]
    assert summlens.open(store.folder).labelled()[columns].to_numpy().tolist() == [
        ["dam", True, "The height is wrong."]
    ]
    store.queries.labels.undo(1, "model", change)
    assert store.labelled()[columns].to_numpy().tolist() == [["dam", False, "The height is wrong."]]
    assert len(store.labels.current()) == 1


def test_labels_of_format_1_follow_their_texts(store, tmp_path):
    store.filter(tmp_path / "all.jsonl", ignore_labels=True)
    rows = [row | {"id": f"new-{i}"} for i, row in enumerate(reversed(read_jsonl(tmp_path / "all.jsonl")))]
    again = scored(tmp_path, rows, preset="lexical", rescore=True)
    assert again.labelled()[["id", "faithful", "note"]].to_numpy().tolist() == [
        ["new-0", False, "The height is wrong."]
    ]


def test_copies_that_shared_a_label_of_format_1_each_keep_it(score):
    store = score([{"id": "a", "document": "Rain fell.", "summary:reference": "Rain."}] * 2, preset="lexical")
    with sqlite3.connect(shutil.copy(FORMAT_1 / "labels.sqlite", store.folder)) as database:
        database.execute("UPDATE changes SET fingerprint = -3636996861896680677, id = 'a', system = 'reference'")
    database.close()
    assert store.labelled().faithful.tolist() == [False, False]
    store.queries.labels.change("reference", {1: Label(faithful=True)})
    assert store.labelled().faithful.tolist() == [False, True]
    assert store.labelled().note.tolist() == ["The height is wrong."] * 2


def test_a_recipe_of_format_1_holds_its_labels_by_fingerprint(store, tmp_path):
    (tmp_path / "recipe.json").write_text(
        '{"format": 1, "system": "model", "overrides": {"5590484776322518288": false}}'
    )
    store.filter(tmp_path / "kept.jsonl", recipe=tmp_path / "recipe.json")
    assert [row["id"] for row in read_jsonl(tmp_path / "kept.jsonl")] == ["mill"]
