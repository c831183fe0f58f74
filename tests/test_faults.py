"""Real kills and a real refusal to write, then the same command again."""

import math
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest

import summlens
from summlens import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.running import spawns
from summlens.pipeline.running.job import Job
from summlens.pipeline.scoring.presets import PRESETS
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.scoring.settings import Settings
from summlens.pipeline.store.folder import is_being_written
from summlens.pipeline.store.manifest import finished_shards, shard_path
from tests.stores import demo_rows, pair, scored, write_jsonl


@pytest.fixture(scope="module")
def articles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    path = write_jsonl(folder / "in.jsonl", demo_rows() * 8)
    return path, summlens.score(path, folder / "whole", preset="lexical").scores()


def launch(path, store, *flags, filling=None, program=("-m", "summlens"), **options):
    """Gives the run once it has finished a shard."""
    command = [sys.executable, *program, "score", path, "-o", store, "--preset", "lexical", *flags]
    run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)
    while not finished_shards(filling or store) and run.poll() is None:
        time.sleep(0.01)
    return run


def last_words(run):
    """Fails if the run hangs or leaves a worker behind, since workers hold its output open."""
    try:
        return run.communicate(timeout=120)[1]
    finally:
        run.kill()


def assert_resumes(path, store, whole):
    assert 0 < summlens.open(store).examples_done() < whole.row.nunique()
    pd.testing.assert_frame_equal(summlens.score(path, store, preset="lexical").scores(), whole, check_exact=True)
    assert list(store.glob("**/.*.draft")) == []


@pytest.mark.parametrize(("blow", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_resumes(articles, tmp_path, blow, status):
    path, whole = articles
    run = launch(path, tmp_path / "store", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    run.send_signal(blow)
    assert "Traceback" not in last_words(run)
    assert run.returncode == status
    assert_resumes(path, tmp_path / "store", whole)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers start later")
@pytest.mark.parametrize("while_answering", [False, True])
def test_a_killed_worker_stops_the_run_with_a_message(articles, tmp_path, while_answering):
    path, whole = articles
    run = launch(path, tmp_path / "store")
    workers = psutil.Process(run.pid).children()
    if while_answering:  # with nobody reading, each stops partway through sending its results
        run.send_signal(signal.SIGSTOP)
        while any(worker.cpu_percent(0.2) for worker in workers):
            pass
    for worker in workers if while_answering else workers[:1]:
        worker.kill()
    run.send_signal(signal.SIGCONT)
    assert "A worker was killed" in last_words(run)
    assert run.returncode == 1
    assert_resumes(path, tmp_path / "store", whole)


# Once a shard is finished, the next write stops midway.
FULL_DISK = """
import resource
from summlens import cli
from summlens.pipeline.running import shard

def write_and_fill_up(*arguments, write=shard.write_shard):
    write(*arguments)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

shard.write_shard = write_and_fill_up
cli.main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on the size of files")
def test_a_run_that_cannot_write_says_so_and_resumes(articles, tmp_path):
    path, whole = articles
    run = launch(path, tmp_path / "store", program=["-c", FULL_DISK])
    assert "cannot be written" in last_words(run)
    assert run.returncode == 1
    assert_resumes(path, tmp_path / "store", whole)


def test_a_job_is_watched_stopped_and_taken_up(articles, tmp_path):
    path, whole = articles
    job = Job(["score", path, "-o", tmp_path / "store", "--preset", "lexical"])
    while not finished_shards(tmp_path / "store") and job.wait(0.01).state == "running":
        pass
    assert is_being_written(tmp_path / "store")
    status = job.stop()
    assert (status.state, status.total) == ("stopped", len(whole) // 6) and 0 < status.done < status.total
    assert not is_being_written(tmp_path / "store")
    refused = Job(["add", tmp_path / "store", path]).wait()
    assert refused.state == "failed" and "again to finish it" in refused.message


def test_workers_that_are_not_forked_give_the_same_rows(monkeypatch):
    settings, here = Settings(PRESETS["lexical"]), []
    group = [Example(0, "a", "Rain fell on the town.", {"model": "Rain fell."}, [], {})]
    expected = Scorer.from_settings(settings).tables(group)
    monkeypatch.setattr(spawns, "_HEAD_START", 0)
    earlier = set(psutil.Process().children())
    with spawns.spawned(settings, lambda _: here, 1) as score:
        while (found := score(group)) is here:
            time.sleep(0.05)
        assert found == expected
        [worker] = set(psutil.Process().children()) - earlier
        worker.kill()
        with pytest.raises(SummLensError, match="A worker was killed"):
            score(group), score(group)


def test_a_killed_rescore_leaves_the_old_scores_and_resumes(articles, tmp_path):
    path, whole = articles
    old = scored(tmp_path, demo_rows()[:2], preset="lexical")
    before = old.scores()
    run = launch(path, old.folder, "--rescore", filling=old.folder / ".next")
    run.kill()
    last_words(run)
    pd.testing.assert_frame_equal(summlens.open(old.folder).scores(), before)
    first = shard_path(old.folder / ".next", "scores", finished_shards(old.folder / ".next")[0])
    written = first.stat().st_mtime_ns
    pd.testing.assert_frame_equal(summlens.score(path, old.folder, preset="lexical", rescore=True).scores(), whole)
    assert (old.folder / "scores" / first.name).stat().st_mtime_ns == written


@pytest.fixture
def trap(monkeypatch):
    """Makes the scoring raise on any summary that says "Trap"."""

    def set_with(fault):
        real = Scorer.examine

        def fragile(self, examples):
            if any("Trap" in (text or "") for example in examples for text in example.summaries.values()):
                raise fault
            return real(self, examples)

        monkeypatch.setattr(Scorer, "examine", fragile)

    return set_with


RAIN, TRAP = pair("Rain fell.", "Rain fell.", "Rain fell."), pair("Hail fell.", "Trap.", "Hail fell.")


def test_a_summary_that_fails_the_scoring_is_flagged_and_tried_again(tmp_path, monkeypatch, trap):
    trap(IndexError("odd"))
    scores = scored(tmp_path, [RAIN, TRAP, RAIN], preset="lexical").scores()
    assert scores.lexical.fillna(-1).tolist() == [1, 1, 1, -1, 1, 1]  # its neighbour, the reference, keeps its score
    assert (list(scores["flags"][3]), scores.fault.dropna().to_dict()) == (["unreadable"], {3: "IndexError('odd')"})
    monkeypatch.undo()
    assert scored(tmp_path, [RAIN, TRAP, RAIN], preset="lexical").scores().lexical.tolist() == [1, 1, 1, 0, 1, 1]


def test_a_failing_machine_stops_the_run(score, trap):
    trap(MemoryError)
    with pytest.raises(MemoryError):
        score([RAIN, TRAP, RAIN], preset="lexical")


@pytest.mark.parametrize("rows", [[TRAP], [TRAP] * 2, [TRAP, RAIN, TRAP], [TRAP] * 12], ids=len)
def test_a_fault_in_most_examples_is_no_finished_run(tmp_path, monkeypatch, trap, rows):
    trap(KeyError("bug"))
    with pytest.raises(SummLensError, match=rf"failed on {rows.count(TRAP)} of {len(rows)} .*KeyError\('bug'\)"):
        scored(tmp_path, rows, preset="lexical")
    with pytest.raises(SummLensError, match="has 0 of its"):
        summlens.open(tmp_path / "store").report()
    monkeypatch.undo()
    assert scored(tmp_path, rows, preset="lexical").scores().lexical.notna().all()


def test_a_rescore_that_fails_replaces_nothing(tmp_path, trap):
    before = scored(tmp_path, [RAIN], preset="lexical").scores()
    trap(KeyError)
    with pytest.raises(SummLensError, match="scoring failed"):
        scored(tmp_path, [TRAP], preset="lexical", rescore=True)
    pd.testing.assert_frame_equal(summlens.open(tmp_path / "store").scores(), before)


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_a_score_that_is_not_finite_reaches_no_store(score, monkeypatch, value):
    odd = replace(METRICS["density"], measure=lambda f: value if f.summary and f.raw == "Trap." else None)
    monkeypatch.setitem(METRICS, "density", odd)
    stored = pq.read_table(score([RAIN, TRAP], preset="lexical").folder / "scores").to_pylist()[3]
    assert (stored["density"], stored["flags"]) == (None, ["unreadable"])
    assert f"density is {value}" in stored["fault"]
