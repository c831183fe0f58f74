"""Stores: what is in them, and what a second run does to one."""

import json

import pandas as pd
import pytest
from filelock import FileLock

import summlens
from summlens import SummLensError
from summlens.pipeline.executors import local
from summlens.pipeline.store.manifest import shard_path
from tests.stores import demo_rows, pair, scored

ROWS = [pair("Rain fell on the town.", "Rain fell.")]


def test_pandas_reads_the_public_columns(demo):
    scores = pd.read_parquet(demo.folder / "scores")
    assert len(scores) == 60 * 5
    assert scores.iloc[0][["id", "system"]].tolist() == [demo_rows()[0]["id"], "reference"]
    public = "lexical semantic similarity quadrant coverage density compression novel_4gram rouge1 rougeLsum flags"
    assert set(public.split()) <= set(scores.columns)
    names = {(0, 0): "hallucination", (1, 0): "misinterpretation", (0, 1): "abstraction", (1, 1): "extraction"}
    assert scores.quadrant.tolist() == [names[row.lexical >= 0.5, row.semantic >= 0.5] for row in scores.itertuples()]


def test_a_run_takes_up_where_it_stopped(tmp_path):
    rows = demo_rows()[:14]
    store = scored(tmp_path, rows)
    whole, kept = store.scores(), shard_path(store.folder, "scores", 0).stat().st_mtime_ns
    shard_path(store.folder, "scores", 1).unlink()
    with pytest.raises(SummLensError, match="of its 14 examples"):
        store.scores()
    pd.testing.assert_frame_equal(scored(tmp_path, rows).scores(), whole, check_exact=True)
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
    forked = scored(tmp_path_factory.mktemp("forked"), demo_rows()[:6]).scores()
    monkeypatch.setattr(local, "can_fork", lambda: False)
    threaded = scored(tmp_path_factory.mktemp("threaded"), demo_rows()[:6]).scores()
    pd.testing.assert_frame_equal(threaded, forked, check_exact=True)


def test_rescore_redoes_a_finished_store_but_resumes_an_unfinished_one(tmp_path):
    def written_at(**options):
        return shard_path(scored(tmp_path, demo_rows() * 4, preset="lexical", **options).folder, "scores", 0).stat()

    first = written_at()
    shard_path(tmp_path / "store", "scores", 1).unlink()
    assert written_at(rescore=True).st_mtime_ns == first.st_mtime_ns < written_at(rescore=True).st_mtime_ns
