"""Real kills and a real refusal to write, then the same command again."""

import resource
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

import summlens
from summlens.pipeline.scorer import Scorer
from summlens.pipeline.store.manifest import finished_shards
from tests.stores import demo_rows, pair, results, write_jsonl


@pytest.fixture(scope="module")
def articles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    path = write_jsonl(folder / "in.jsonl", demo_rows() * 40)
    return path, summlens.score(path, folder / "whole", preset="lexical").scores()


def launch(path, store, **options):
    """Gives the run once it has finished a shard."""
    command = [sys.executable, "-m", "summlens", "score", path, "-o", store, "--preset", "lexical"]
    run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)
    while not finished_shards(store) and run.poll() is None:
        time.sleep(0.01)
    return run


def last_words(run):
    """Fails if the run hangs or leaves a worker behind, since workers hold its output open."""
    try:
        return run.communicate(timeout=120)[1]
    finally:
        run.kill()


def assert_resumes(path, store, whole):
    assert 0 < summlens.open(store).examples_done() < 2400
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


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers are threads")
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


def test_a_run_that_cannot_write_says_so_and_resumes(articles, tmp_path):
    path, whole = articles
    run = launch(path, tmp_path / "store")
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (2000, 2000))  # as on a full disk, the next write stops midway
    assert "cannot be written" in last_words(run)
    assert run.returncode == 1
    assert_resumes(path, tmp_path / "store", whole)


@pytest.mark.parametrize("fault", [IndexError, MemoryError])
def test_a_text_that_trips_the_scoring_is_flagged_but_a_failing_machine_stops_the_run(score, monkeypatch, fault):
    real = Scorer.__call__

    def fragile(self, examples):
        if any(example.document == "Trap." for example in examples):
            raise fault
        return real(self, examples)

    monkeypatch.setattr(Scorer, "__call__", fragile)
    rows = [pair("Rain fell.", "Rain fell."), pair("Trap.", "x"), pair("Hail fell.", "Hail fell.")]
    if fault is MemoryError:
        with pytest.raises(MemoryError):
            score(rows, preset="lexical")
    else:
        first, trapped, last = results(score(rows, preset="lexical"))
        assert (first.scores.lexical, last.scores.lexical, trapped.example["document"]) == (1, 1, "Trap.")
        assert list(trapped.scores.flags) == ["unreadable"]
        with pytest.raises(fault):
            score(rows[1:2] * 3, preset="lexical")
