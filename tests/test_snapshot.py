"""A large store's index is kept with it, and answers just as the shards do."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from summlens.pipeline.analysis import snapshot
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.sharing import shared
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.manifest import shard_path
from summlens.pipeline.store.reader import StoreReader
from tests.stores import pair, scored, write_jsonl

ROWS = [pair(f"Rain fell on day {n}.", f"Rain fell, {n}.", "Wet.") | {"id": str(n), "year": 2019 + n} for n in range(4)]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "MIN_SUMMARIES", 1)
    (folder := tmp_path / "it's [1]").mkdir()
    return scored(folder, ROWS, preset="lexical")


def kept(store):
    (path,) = (store.folder / ".index").iterdir()
    return path


def everything(folder, *systems):
    return Queries(Index(StoreReader(folder), systems)).answer(lambda _: "FROM scores ORDER BY key").to_pylist()


@pytest.mark.parametrize("systems", [(), ("model",)])
def test_a_copy_opens_from_its_snapshot_with_the_same_rows(store, tmp_path, monkeypatch, systems):
    copy = shutil.copytree(store.folder, tmp_path / "copy")
    kept(store).unlink()
    from_shards = everything(store.folder, *systems)
    monkeypatch.delattr(StoreReader, "read")
    assert everything(copy, *systems) == from_shards
    assert len(from_shards) == (4 if systems else 8)
    assert Queries(Index(StoreReader(copy))).ordered(Selection(search="FELL, 2"), None, False).tolist() == [5]


def test_it_follows_an_addition_and_a_metric(store, tmp_path):
    paths = {kept(store)}
    assert store.queries.count(Selection()) == 8  # and holds the file open
    store.add(write_jsonl(tmp_path / "more.jsonl", [{"id": str(n), "summary:new": "Snow fell."} for n in range(4)]))
    paths.add(kept(store))
    store.add_metric("size", lambda _, summaries: map(len, summaries))
    assert len(paths | {kept(store)}) == 3
    assert store.queries.by_row("new", ["size"])["size"].tolist() == [10] * 4


def test_it_hides_no_damage_to_the_scores(store):
    shard_path(store.folder, "scores", 0).write_bytes(b"PAR1")
    with pytest.raises(SummLensError, match="The store is damaged"):
        everything(store.folder)


def test_one_that_cannot_be_opened_is_passed_over(store):
    rows = everything(store.folder)
    kept(store).write_bytes(kept(store).read_bytes()[:5000])
    assert everything(store.folder) == rows


def test_threads_that_ask_at_once_share_one_answer():
    calls, together = [], threading.Barrier(4)
    double = shared(2, lambda n: calls.append(n) or threading.Event().wait(0.05) or 2 * n)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: (together.wait(), double(3))[1], range(4))) == [6] * 4
    assert calls == [3]
