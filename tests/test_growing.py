"""A store that has grown equals one run over everything, and scores only what is new."""

import itertools
import json
import os
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import summlens
from summlens import SummLensError
from summlens.cli import cli
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.running import local
from summlens.pipeline.scoring import presets
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.store.labels import Label
from summlens.pipeline.store.manifest import shard_path
from tests.stores import write_jsonl

TOWNS = "Ashby Brill Corfe Deal Epping Frome Goole Hythe Ilkley Jarrow Kendal Louth".split()
FOOTER = "Read more on our site."


def article(i, *systems):
    town = TOWNS[i]
    words = random.Random(i).sample("flood bridge market school mayor river choir bakery tower ferry mill".split(), 5)
    source = "The {} of {town} closed on day {i}. Its {} met the {} there. A {} stood by the {}."
    row = {
        "id": f"n{i}",
        "document": source.format(*words, town=town, i=i),
        "reference": f"{town} shut its {words[0]}.",
    }
    return row | {f"summary:{name}": f"The {words[len(name) % 5]} of {town} closed, says {name}." for name in systems}


def long_form(rows, *systems):
    return [
        {name: row[name] for name in ("id", "document", "reference")}
        | {"system": system, "summary": row[f"summary:{system}"], "rating": len(system) + int(row["id"][1:])}
        for system in systems
        for row in rows
    ]


@pytest.fixture
def seen(monkeypatch):
    """The summaries that reach the scorer. Shards are of two or three examples."""
    texts, real = [], Scorer.tables

    def counting(self, examples):
        texts.extend(text for example in examples for text in example.summaries.values() if text)
        return real(self, examples)

    monkeypatch.setattr(Scorer, "tables", counting)
    monkeypatch.setattr(local, "can_fork", lambda: False)
    monkeypatch.setitem(presets.PRESETS, "lexical", presets.Preset("lexical", 3000))
    return texts


@pytest.fixture
def file(tmp_path):
    return lambda name, rows: write_jsonl(tmp_path / f"{name}.jsonl", rows)


@pytest.fixture
def run(tmp_path, file, seen):
    def scored(name, rows, **options):
        store = summlens.score(file(name, rows), tmp_path / name, preset="lexical", **options)
        seen.clear()
        return store

    return scored


def exported(store, tmp_path):
    store.filter(tmp_path / "out.jsonl", overwrite=True)
    return (tmp_path / "out.jsonl").read_text("utf-8")


def assert_same(grown, whole):
    pd.testing.assert_frame_equal(grown.scores().drop(columns="input", errors="ignore"), whole.scores())
    pd.testing.assert_frame_equal(*(pd.read_parquet(own.folder / "alignments") for own in (grown, whole)))
    assert grown.manifest.metadata == whole.manifest.metadata


@pytest.mark.parametrize("form", ["with sources", "by id", "named summary", "side file", "lines", "by source"])
def test_a_system_joins_however_it_comes(run, file, seen, tmp_path, form):
    rows = [article(i, "a", "new") for i in range(8)]
    ids = [] if form == "by source" else ["id"]

    def only(*names):
        return [{name: row[name] for name in (*ids, *names)} for row in rows]

    whole = run("whole", only("document", "reference", "summary:a", "summary:new"))
    store = run("first", only("document", "reference", "summary:a"))
    plain = [{"id": row["id"], "summary": row["summary:new"]} for row in reversed(rows)]
    if form == "lines":
        (tmp_path / "new.txt").write_text("".join(row["summary:new"] + "\n" for row in rows))
        store.add(summary_file={"new": tmp_path / "new.txt"})
    elif form == "side file":
        store.add(summary_file={"new": file("outputs", plain)})
    elif form == "named summary":
        store.add(file("new", plain))
    else:
        store.add(file("more", only(*([] if form == "by id" else ["document"]), "summary:new")[::-1]))
    assert sorted(seen) == sorted(row["summary:new"] for row in rows)
    assert_same(store, whole)
    assert exported(store, tmp_path) == (tmp_path / "whole.jsonl").read_text("utf-8")
    assert store.manifest.input_facet is None


@pytest.mark.parametrize("has_hashes", [True, False])
def test_new_examples_change_the_flags_of_old_ones_and_nothing_else(run, file, seen, tmp_path, has_hashes):
    rows = [article(i, "a") | {"year": 2000 + i % 2} for i in range(12)]
    for i in (0, 1, 9):
        rows[i]["summary:a"] += f" {FOOTER}"
    rows[10]["document"], rows[11]["document"] = rows[3]["document"].upper(), rows[4]["document"] + " Ends."
    rows[11] |= {"id": "n2", "summary:a": rows[5]["summary:a"], "year": "unknown"}
    whole, store = run("whole", rows), run("first", rows[:9])
    untouched = shard_path(store.folder, "scores", len(store.manifest.shards) - 1)
    before = untouched.stat().st_ino
    if not has_hashes:
        (store.folder / "repeats.npz").write_bytes(b"torn")
    store.add(file("second", rows[9:]))
    assert len(seen) == 6 and untouched.stat().st_ino == before
    assert_same(store, whole)
    flags = store.scores().explode("flags").groupby("flags").row.unique().map(list).to_dict()
    assert flags["boilerplate"] == [0, 1, 9] and flags["duplicate_source"] == [10]
    assert flags["near_duplicate_source"] == flags["duplicate_id"] == flags["duplicate_summary"] == [11]
    assert exported(store, tmp_path) == (tmp_path / "whole.jsonl").read_text("utf-8")
    assert store.queries.tally(EVERYTHING, store.manifest.input_facet) == {"first": 18, "second": 6}


@pytest.mark.parametrize("seed", range(3))
def test_any_way_of_splitting_a_table_gives_the_same_store(run, file, seen, seed):
    chance, systems = random.Random(seed), ["a", "bb", "ccc"]
    rows = [article(i, *systems) for i in range(8)]
    for row in chance.sample(rows, 4):
        row[f"summary:{chance.choice(systems)}"] = chance.choice([FOOTER, None, "I cannot help with that."])
    whole, store = run("whole", rows), None
    for step, (count, held) in enumerate(
        zip([*sorted(chance.choices(range(1, 9), k=2)), 8], [1, chance.choice([1, 2, 3]), 3], strict=True)
    ):
        part = [{name: cell for name, cell in row.items() if name[8:] not in systems[held:]} for row in rows[:count]]
        store = store.add(file(f"part{step}", part)) if store else run("first", part)
    assert_same(store, whole)


def test_another_dataset_keeps_its_own_columns_and_types(run, tmp_path):
    first = [article(i, "a") | {"year": 2000} for i in range(3)]
    other = pd.DataFrame(
        {"id": ["n0", "x"], "body": [article(i)["document"] for i in (5, 6)], "gpt": ["It shut.", "It met."]}
    )
    other["when"] = pd.to_datetime(["2020-01-02", "2021-03-04"])
    store = run("first", first).add(other, document="body", summary="gpt")
    assert store.manifest.systems == ["reference", "a", "gpt"]
    assert store.scores().dropna(subset="lexical").groupby("input").size().to_dict() == {"DataFrame": 2, "first": 6}
    store.add(other.assign(id=["y", "z"], body=["Rain fell on it.", "Hail fell on it."]))  # the names are remembered
    assert store.manifest.examples == 7 and [own.name for own in store.manifest.inputs][2] == "DataFrame (2)"
    store.filter(tmp_path / "out.parquet", system="gpt")
    assert pd.read_parquet(tmp_path / "out.parquet").when.tolist() == other.when.tolist() * 2
    assert [json.loads(line) for line in exported(store, tmp_path).splitlines()] == first


def test_long_form_grows_with_its_ratings(run, file, tmp_path):
    rows = [article(i, "a", "bb", "ccc") for i in range(4)]
    whole = run("whole", long_form(rows, "a", "bb", "ccc"))
    store = run("first", long_form(rows, "a")).add(file("second", long_form(rows, "bb")))
    outputs = [
        {"id": own["id"], "summary:ccc": own["summary"], "rating": own["rating"]} for own in long_form(rows, "ccc")
    ]
    store.add(file("third", outputs))
    assert_same(store, whole)
    assert store.scores().rating[:4].fillna(-1).tolist() == [-1, 1, 2, 3]
    assert store.manifest.metric("rating").origin == "summary"
    assert store.queries.count(Selection(ranges={"input:rating": (6, None)})) == 1
    assert exported(store, tmp_path) == (tmp_path / "whole.jsonl").read_text("utf-8")


def test_a_column_of_one_systems_file_is_not_given_to_the_others(run, file, tmp_path):
    rows = [article(i, "a", "bb") for i in range(3)]
    store = run("first", [article(i, "a") for i in range(3)])
    store.add(file("second", [{"id": row["id"], "summary:bb": row["summary:bb"], "latency": 1.50} for row in rows]))
    assert store.scores().dropna(subset="latency").system.tolist() == ["bb"] * 3
    assert json.loads(exported(store, tmp_path).splitlines()[0]) == rows[0] | {"latency:bb": 1.5}


def test_a_system_joins_chats_and_nested_responses(run, file, seen, tmp_path):
    rows = [article(i, "a", "bb") for i in range(4)]
    outputs = file("outputs", [{"id": row["id"], "summary": row["summary:bb"]} for row in rows])
    nested = [
        {
            "id": row["id"],
            "passages": row["document"].split(". "),
            "responses": [{"model": "a", "text": row["summary:a"]}],
        }
        for row in rows
    ]
    chats = [
        {
            "id": row["id"],
            "model": "a",
            "messages": [
                {"role": "user", "content": f"Summarize this:\n\n{row['document']}"},
                {"role": "assistant", "content": row["summary:a"]},
            ],
        }
        for row in rows
    ]
    for name, first in {"nested": nested, "chats": chats}.items():
        whole = run(f"whole-{name}", first, summary_file={"bb": outputs})
        store = run(name, first).add(summary_file={"bb": outputs})
        assert len(seen) == 4
        assert_same(store, whole)
        assert exported(store, tmp_path) == exported(whole, tmp_path)


def test_references_that_come_later_are_scored_against(run, file):
    rows = [article(i, "a") for i in range(3)]
    store = run("first", [{name: cell for name, cell in row.items() if name != "reference"} for row in rows])
    store.add(file("gold", [{"id": row["id"], "reference": row["reference"]} for row in rows]))
    assert_same(store, run("whole", rows))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": "n0", "summary:a": "Something else."}], "another summary by a for the example 'n0'"),
        ([article(0, "bb") | {"reference": "Not the same."}], "another reference"),
        ([{"id": "n9", "summary:bb": "It shut."}], "not in the store, such as 'n9'"),
        ([{"id": "n0", "summary:bb": "It shut."}, {"id": "n0", "summary:bb": "It met."}], "cannot be joined by id"),
        ([article(0, "bb"), article(1, "bb") | {"document": "Another text."}], "another source than the store"),
        ([{"summary:bb": "It shut."}], "neither a source column nor an id"),
        ([{"id": "n0", "body": article(7)["document"], "summary:bb": "It shut."}], "--document"),
    ],
)
def test_what_does_not_fit_is_refused_and_changes_nothing(run, file, rows, message):
    store = run("first", [article(i, "a") for i in range(2)])
    with pytest.raises(SummLensError, match=message):
        store.add(file("second", rows))
    assert not store.is_stale()


def test_adding_again_adds_nothing(run, file, seen, tmp_path):
    store = run("first", [article(0, "a")])
    path = file("second", [{name: cell for name, cell in article(1, "a").items() if name != "id"}])
    for expected in ("1 new example", "holds all of that already"):
        result = CliRunner().invoke(cli, ["add", str(store.folder), str(path)], catch_exceptions=False)
        assert result.exit_code == 0 and expected in result.output
    assert summlens.open(store.folder).scores().id.unique().tolist() == ["n0", "1"] and len(seen) == 2


def test_a_rescore_redoes_only_what_has_changed(run, file, seen):
    rows = [article(i, "a", "bb") for i in range(8)]
    store = run("first", rows)
    rows = [row | {"id": f"m{i}"} for i, row in enumerate(reversed(rows[1:]))]
    rows[0]["summary:a"], rows[1]["reference"] = "It is new.", "So is this."
    whole = run("whole", rows)
    store = summlens.score(file("first", rows), store.folder, preset="lexical", rescore=True)
    assert sorted(seen) == sorted(["It is new.", "So is this.", rows[1]["summary:a"], rows[1]["summary:bb"]])
    assert_same(store, whole)
    seen.clear()
    store = summlens.score(None, store.folder, preset="lexical", language="fr", rescore=True)
    assert len(seen) == 21 and store.manifest.settings.language == "fr"


def test_a_metric_of_ones_own_works_as_a_built_in_one_and_outlives_the_scores(run, file, tmp_path):
    rows = [article(i, "a") for i in range(5)]
    rows[0]["summary:a"] = None
    store = run("first", rows[:4])
    store.add_metric("key", lambda sources, summaries: [len(own) for own in summaries], better="lower", meaning="Size.")
    scores = pd.read_parquet(store.folder / "scores")
    assert scores.key.fillna(0).tolist() == scores.summary.str.len().fillna(0).tolist()
    described = json.loads((store.folder / "manifest.json").read_text())["metrics"]
    assert (described["key"]["meaning"], described["key"]["better"], described["lexical"]["range"]) == (
        "Size.",
        "lower",
        [0, 1],
    )
    assert store.queries.count(Selection(ranges={"key": (30, None)})) == (scores.key >= 30).sum() == 3

    store.add(file("second", rows[4:]))
    assert store.scores().key.isna().tolist() == [*scores.key.isna(), True, True]
    store = summlens.score(file("first", rows[::-1]), store.folder, preset="lexical", language="fr", rescore=True)
    after = store.scores().dropna(subset="key")
    assert len(after) == 7 and (after.key == after.summary.str.len()).all()


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [
        ("Lexical", lambda _, summaries: [1] * len(summaries), "is taken"),
        ('a" b', lambda _, summaries: [1] * len(summaries), "cannot name a metric"),
        ("own", lambda *_: [1], "gave 1 numbers for 2"),
        ("own", lambda _, summaries: summaries, "must give a number"),
        ("own", lambda *_: 3, "must give a number"),
    ],
)
def test_a_faulty_metric_is_refused(run, name, function, message):
    store = run("first", [article(0, "a")])
    with pytest.raises(SummLensError, match=message):
        store.add_metric(name, function)
    assert not store.is_stale()


def test_a_kill_at_any_step_of_adding_leaves_the_old_store_or_the_new(run, file, tmp_path, monkeypatch):
    class Killed(BaseException):
        pass

    rows = [article(i, "a") for i in range(3)]
    first, path = run("first", rows[:2]), file("second", rows[2:])
    versions = {
        2: first.scores(),
        3: summlens.open(shutil.copytree(first.folder, tmp_path / "done")).add(path).scores(),
    }
    states = []

    def step(real):
        def counted(*arguments, **options):
            if next(steps) >= last:
                raise Killed
            real(*arguments, **options)

        return counted

    for last in itertools.count():
        copy, steps = shutil.copytree(first.folder, tmp_path / str(last)), itertools.count()
        with monkeypatch.context() as dying:
            for name in ("rename", "replace", "link", "rmdir"):
                dying.setattr(os, name, step(getattr(os, name)))
            try:
                summlens.open(copy).add(path)
                break
            except Killed:
                pass
        store = summlens.open(copy)
        states.append(store.manifest.examples)
        pd.testing.assert_frame_equal(store.scores(), versions[states[-1]])
        if last % 6 == 0:
            pd.testing.assert_frame_equal(store.add(path).scores(), versions[3])
    assert states == sorted(states) and set(states) == {2, 3}


def test_labels_stay_on_their_summaries(run, file):
    store = run("first", [article(i, "a") for i in range(3)])
    store.queries.labels.change("a", {1: Label(faithful=False)})
    before = store.queries
    store.add(file("second", [article(i, "a", "bb") for i in (4, 1)]))
    assert {row: label.faithful for row, (_, label) in store.queries.labels.of("a").items()} == {1: False}
    assert before.store.is_stale()


def test_a_released_store_opens_whole_and_grows(tmp_path, file):
    folder = shutil.copytree(Path(__file__).parent / "old_stores" / "format-1", tmp_path / "old")
    store = summlens.open(folder)
    held = pd.read_parquet(folder / "scores")
    pd.testing.assert_frame_equal(store.scores()[list(held)], held)
    assert store.scores().twin.isna().all() and store.manifest.settings.checker is None
    labels = {
        system: [label for _, label in store.queries.labels.of(system).values()] for system in store.manifest.systems
    }
    records = exported(store, tmp_path)

    store.add_metric("size", lambda _, summaries: map(len, summaries))
    assert store.scores().semantic.tolist() == held.semantic.tolist()
    store.add(file("more", [article(0, "model")]))
    assert store.manifest.format == 2 and store.scores().semantic.notna().sum() == 6
    assert store.scores()["size"].count() == 4 and any(labels.values())
    assert labels == {system: [label for _, label in store.queries.labels.of(system).values()] for system in labels}
    rows = [
        record
        for shard in range(len(store.manifest.shards))
        for record in store.read("examples", shard)["records"].to_pylist()
    ]
    assert set(records.splitlines()) <= {own for [own] in rows[:2]}
