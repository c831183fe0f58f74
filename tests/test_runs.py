"""Stores: what is in them, and what a second run does to one."""

import itertools
import json
import math
import os
import random
import shutil

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from filelock import FileLock

import summlens
from summlens import SummLensError
from summlens.pipeline.running import local
from summlens.pipeline.store import folder
from summlens.pipeline.store.manifest import TABLES, shard_path
from tests.stores import demo_rows, pair, scored

ROWS = [pair("Rain fell on the town.", "Rain fell.")]


def test_pandas_reads_the_public_columns(demo):
    scores = pd.read_parquet(demo.folder / "scores")
    assert len(scores) == 60 * 6
    assert scores.iloc[0][["id", "system"]].tolist() == [demo_rows()[0]["id"], "reference"]
    public = "lexical semantic similarity quadrant coverage density compression novel_4gram rouge1 rougeLsum flags"
    assert set(public.split()) <= set(scores.columns)
    assert scores[scores.quadrant.isna()]["flags"].map(list).tolist() == [["refusal"]]
    scores = scores.dropna(subset="quadrant")
    names = {(0, 0): "hallucination", (1, 0): "misinterpretation", (0, 1): "abstraction", (1, 1): "extraction"}
    assert scores.quadrant.tolist() == [names[row.lexical >= 0.5, row.semantic >= 0.5] for row in scores.itertuples()]


def test_a_run_takes_up_where_it_stopped(tmp_path):
    rows = demo_rows()[:6]
    store = scored(tmp_path, rows, preset="fast")
    whole, kept = store.scores(), shard_path(store.folder, "scores", 0).stat().st_mtime_ns
    shard_path(store.folder, "scores", 1).unlink()
    with pytest.raises(SummLensError, match="of its 6 examples"):
        store.scores()
    pd.testing.assert_frame_equal(scored(tmp_path, rows, preset="fast").scores(), whole, check_exact=True)
    assert shard_path(store.folder, "scores", 0).stat().st_mtime_ns == kept


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [(ROWS * 2, {}, "other rows"), (ROWS, {"language": "fr"}, r"other settings \(language")],
)
def test_other_input_or_settings_never_mix_with_old_results(tmp_path, rows, options, message):
    before = scored(tmp_path, ROWS, preset="lexical").scores()
    with pytest.raises(SummLensError, match=message):
        scored(tmp_path, rows, preset="lexical", **options)
    pd.testing.assert_frame_equal(summlens.open(tmp_path / "store").scores(), before)


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_a_folder_that_is_no_store_is_left_alone(tmp_path, name):
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / name).write_text("{}")
    with pytest.raises(SummLensError, match=r"is not a (store|SummLens manifest)"):
        scored(tmp_path, ROWS, preset="lexical")
    assert [path.name for path in (tmp_path / "store").iterdir()] == [name]


def test_a_second_writer_is_refused(tmp_path):
    with FileLock(tmp_path / "store" / ".lock"), pytest.raises(SummLensError, match="Another run"):
        scored(tmp_path, ROWS, preset="lexical")


def test_a_newer_or_a_damaged_store_is_refused_by_name(tmp_path):
    store = scored(tmp_path, ROWS, preset="lexical")
    shard_path(store.folder, "scores", 0).write_text("torn")
    with pytest.raises(SummLensError, match=r"damaged.*000000.parquet"):
        store.scores()
    (store.folder / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(SummLensError, match="has format 99"):
        summlens.open(store.folder)


def test_threads_give_what_forked_workers_give(tmp_path_factory, monkeypatch):
    forked = scored(tmp_path_factory.mktemp("forked"), demo_rows()[:2]).scores()
    monkeypatch.setattr(local, "can_fork", lambda: False)
    threaded = scored(tmp_path_factory.mktemp("threaded"), demo_rows()[:2]).scores()
    pd.testing.assert_frame_equal(threaded, forked, check_exact=True)


def test_rescore_redoes_a_finished_store_but_resumes_an_unfinished_one(tmp_path):
    def written_at(**options):
        return shard_path(scored(tmp_path, demo_rows(), preset="lexical", **options).folder, "scores", 0).stat()

    first = written_at()
    shard_path(tmp_path / "store", "scores", 1).unlink()
    assert written_at(rescore=True).st_mtime_ns == first.st_mtime_ns < written_at(rescore=True).st_mtime_ns


def contents(store):
    return {path.relative_to(store): path.read_bytes() for table in TABLES for path in (store / table).iterdir()}


def test_a_kill_at_any_step_of_the_change_leaves_the_old_store_or_the_new(tmp_path, monkeypatch):
    class Killed(BaseException):
        pass

    old = contents(scored(tmp_path, ROWS, preset="lexical").folder)
    with monkeypatch.context() as stopped:
        stopped.setattr("summlens.pipeline.running.run.promote_successor", lambda _: None)
        scored(tmp_path, ROWS * 2, preset="lexical", rescore=True)
    versions, seen = {1: old, 2: contents(tmp_path / "store" / ".next")}, []

    def step(real):
        def counted(*arguments, **options):
            if next(steps) >= last:
                raise Killed
            real(*arguments, **options)

        return counted

    for last in itertools.count():
        copy, steps = shutil.copytree(tmp_path / "store", tmp_path / str(last)), itertools.count()
        with monkeypatch.context() as dying:
            for name in ("rename", "replace", "unlink", "rmdir"):
                dying.setattr(os, name, step(getattr(os, name)))
            try:
                folder.promote_successor(copy)
                break
            except Killed:
                pass
        seen.append(summlens.open(copy).manifest.examples)
        assert contents(copy) == versions[seen[-1]]
    assert seen[0] == 1 and set(seen[1:]) == {2} and len(seen) > 8
    assert {path.name for path in copy.iterdir()} - {".lock"} == {*TABLES, "manifest.json", "repeats.npz"}


@pytest.mark.parametrize("table", TABLES)
def test_a_damaged_shard_is_named_and_repaired(tmp_path, table):
    store = scored(tmp_path, ROWS, preset="lexical").folder
    whole, path = contents(store), shard_path(store, table, 0)
    content = path.read_bytes()
    for damaged in (content[:-100], b"", None):
        path.unlink() if damaged is None else path.write_bytes(damaged)
        with pytest.raises(SummLensError, match=rf"(?s)({table}.000000.parquet|has 0 of).*`summlens score`"):
            summlens.open(store).report()
        assert contents(scored(tmp_path, ROWS, preset="lexical").folder) == whole


def test_zeroed_bytes_anywhere_are_named_or_change_nothing(tmp_path):
    def everything():
        store = summlens.open(tmp_path / "store")
        return store.report(), store.example(0)

    store, chance = scored(tmp_path, ROWS, preset="lexical").folder, random.Random(0)
    expected, named = everything(), 0
    for table in TABLES * 10:
        content = (path := shard_path(store, table, 0)).read_bytes()
        at = chance.randrange(len(content) - 40)
        path.write_bytes(content[:at] + bytes(40) + content[at + 40 :])
        try:
            assert everything() == expected
        except SummLensError as error:
            assert f"{path} cannot be read" in str(error) and "SELECT" not in str(error)
            named += 1
        path.write_bytes(content)
    assert named > 15


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_what_is_not_finite_in_an_old_store_is_no_score(demo, tmp_path, value):
    path = shard_path(copy := shutil.copytree(demo.folder, tmp_path / "store"), "scores", 0)
    table = pq.read_table(path)
    spoilt = pa.array([value, *table["semantic"].to_pylist()[1:]])
    pq.write_table(table.set_column(table.schema.get_field_index("semantic"), "semantic", spoilt), path)
    store = summlens.open(copy)
    assert store.scores().loc[0, ["semantic", "quadrant"]].isna().all()
    row = store.report()["systems"]["reference"]
    assert (row["means"]["semantic"]["n"], row["left_out"]["semantic"]) == (59, {"undefined": 1})
    store.filter(tmp_path / "kept.jsonl", quadrant=["extraction", "abstraction"])
    assert f'"{demo_rows()[0]["id"]}"' not in (tmp_path / "kept.jsonl").read_text("utf-8")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (pair({"body": "Rain fell."}, "Rain."), r"--document document\.body"),
        (pair("Rain fell.", {"words": ["Rain."]}), r"Nothing in rows.* could be scored"),
    ],
)
def test_a_run_that_can_read_nothing_fails_and_leaves_the_folder_free(tmp_path, row, message):
    with pytest.raises(SummLensError, match=message):
        scored(tmp_path, [row] * 2, preset="lexical")
    assert scored(tmp_path, ROWS, preset="lexical").scores().lexical.max() == 1
