"""A real Dask scheduler and two worker processes, on loopback."""

import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import summlens
from summlens import SummLensError
from summlens.pipeline.store.manifest import TABLES, finished_shards
from tests.stores import demo_rows, scored, write_jsonl


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, silence_logs=50) as own, Client(own, set_as_default=False) as client:
        yield client


def test_a_store_from_a_cluster_that_loses_a_worker_equals_a_local_one(cluster, tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", demo_rows()[:18])
    command = ["summlens", "score", path, "-o", "store", "--preset", "fast", "--scheduler", cluster.scheduler.address]
    run = subprocess.Popen([sys.executable, "-m", *command], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    pids = cluster.run(os.getpid)
    while not finished_shards(tmp_path / "store") and run.poll() is None:
        time.sleep(0.01)
    busy = next(worker for worker, tasks in cluster.processing().items() if tasks)
    os.kill(pids[busy], signal.SIGKILL)
    assert "Traceback" not in run.communicate()[1]
    assert run.returncode == 0

    local, shared = summlens.score(path, tmp_path / "local", preset="fast"), summlens.open(tmp_path / "store")
    assert shared.manifest == local.manifest
    pd.testing.assert_frame_equal(shared.scores(), local.scores(), check_exact=True)
    for table in TABLES:
        files = [{own.name: own.read_bytes() for own in (store.folder / table).iterdir()} for store in (shared, local)]
        assert files[0] == files[1]


def test_workers_that_would_score_differently_are_refused(cluster, tmp_path):
    def upgrade(by):
        from summlens.pipeline.scoring import scorer

        scorer.METHOD += by

    cluster.wait_for_workers(2)
    one = [next(iter(cluster.nthreads()))]
    cluster.run(upgrade, 1, workers=one)
    try:
        with pytest.raises(SummLensError, match=r"score differently \(method\)"):
            scored(tmp_path, demo_rows() * 12, preset="lexical", scheduler=cluster.scheduler.address)
    finally:
        cluster.run(upgrade, -1, workers=one)


def test_an_address_that_is_none_is_named(tmp_path):
    with pytest.raises(SummLensError, match="scheduler at nonsense://x"):
        scored(tmp_path, demo_rows()[:1], preset="lexical", scheduler="nonsense://x")
    assert not (tmp_path / "store").exists()
