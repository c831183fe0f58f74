"""If one of these fails after a change to the scoring, run `make demo-store`."""

import pandas as pd
import pytest

from summlens.pipeline import DATA
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from summlens.pipeline.metrics.catalogue import METRICS
from tests.stores import demo_rows


def test_the_store_is_that_of_the_shipped_articles_and_the_current_method(demo, score):
    fresh = score(demo_rows()[:6])
    assert demo.manifest.input == read(DATA / "demo" / "articles.jsonl", Reading()).fingerprint
    on_any_device = {"precision": ""}
    assert demo.manifest.signature | on_any_device == fresh.manifest.signature | on_any_device
    shipped, now = demo.scores()[:36], fresh.scores()
    assert list(shipped.columns) == list(now.columns)
    exact = ["lexical", "coverage", "density", "rougeLsum", "meteor", "novel_names", "novel_numbers"]
    pd.testing.assert_frame_equal(shipped[exact], now[exact], check_dtype=False)  # a null elsewhere makes counts floats
    for name in ("semantic", "similarity"):  # another processor rounds int8 differently
        assert (shipped[name] - now[name]).abs().mean() == pytest.approx(0, abs=0.02)
    assert set(METRICS) < set(shipped.columns)


def test_every_quadrant_is_well_filled(demo):
    counts = demo.scores().quadrant.value_counts()
    assert len(counts) == 4 and counts.min() >= 10
