"""Stores that a release wrote. They are never rebuilt: every later version must open them whole."""

import shutil
from pathlib import Path

import pytest

import summlens
from summlens.dashboard.app import create_app
from tests.stores import read_jsonl


def test_format_1(tmp_path):
    store = summlens.open(shutil.copytree(Path(__file__).parent / "old_stores" / "format-1", tmp_path / "moved"))
    scores = store.scores().query("system == 'model'")
    assert scores.quadrant.tolist() == ["extraction", "misinterpretation"]
    assert scores.lexical.tolist() == pytest.approx([1, 0.8])
    assert store.labelled()[["id", "faithful", "note"]].to_numpy().tolist() == [["dam", False, "The height is wrong."]]

    store.filter(tmp_path / "kept.jsonl", system="model")
    assert [(row["id"], row["year"]) for row in read_jsonl(tmp_path / "kept.jsonl")] == [("mill", 1999)]
    client = create_app(store.queries, "127.0.0.1", None, {}).server.test_client()
    summary = client.post("/api/example", json={"open": [1, "model"]}).json["summaries"][1]
    assert summary["source_novel_facts"] == [{"start": 11, "end": 14, "kind": "number"}]
