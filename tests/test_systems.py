import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

import summlens
from summlens.pipeline.analysis.answer import sign
from summlens.pipeline.analysis.intervals import estimate
from summlens.pipeline.analysis.selection import EVERYTHING, Selection, Transition
from summlens.pipeline.analysis.systems import Pairing, support_by_copying, system_rows
from tests.stores import demo_rows, pair, scored

A, B = "bart-large-cnn", "flan-t5-base"


@pytest.fixture(scope="module")
def wide(demo):
    return demo.scores().pivot(index="row", columns="system")


def test_means_and_intervals_are_students(demo, wide):
    report = demo.report()
    values, found = wide.semantic[B].astype(float), report["systems"][B]
    expected = ttest_1samp(values, 0).confidence_interval()
    assert found["means"]["semantic"]["mean"] == pytest.approx(values.mean())
    assert [found["means"]["semantic"][end] for end in ("low", "high")] == pytest.approx(list(expected), abs=0.005)
    assert found["quadrants"]["hallucination"] == pytest.approx((wide.quadrant[B] == "hallucination").mean())
    assert summlens.open(demo.folder).report() == report


def test_intervals_over_groups_cover_the_true_mean_95_times_in_100():
    chance, covered = np.random.default_rng(0), 0
    for _ in range(200):
        groups = chance.integers(100, size=3000)
        found = estimate(np.bincount(groups, chance.exponential(size=3000)), np.bincount(groups))
        covered += found.low < 1 < found.high
    assert 180 <= covered <= 198


@pytest.mark.parametrize("n", [2, 3, 5, 10, 20])
def test_a_difference_that_is_only_noise_is_worse_once_in_forty(n):
    chance = np.random.default_rng(0)
    for draws in (chance.normal(size=(2000, n)), chance.choice([-1.0, 0, 1], size=(2000, n))):
        assert np.mean([sign(vars(estimate(own, np.ones(n)))) < 0 for own in draws]) < 0.036


def test_systems_of_two_datasets_are_not_ranked_against_each_other(tmp_path):
    texts = {"old": "Snow came.", "new": "Rain came.", "other": "Rain fell."}
    rows = [
        {"id": i, "document": f"Rain fell on day {i}.", "system": name, "summary": texts[name]}
        for i in range(8)
        for name in (["old", "new"] if i < 4 else ["other"])
    ]
    said = scored(tmp_path, rows, preset="lexical").report()["answer"]
    assert "old" in said[0] and "new" in said[0] and "other" not in said[0]
    assert "The ranking leaves out other, whose summaries are of other examples." in said


def test_two_systems_are_paired(demo, wide):
    pairing, change = Pairing(demo.queries, EVERYTHING, A, B), (wide.semantic[B] - wide.semantic[A]).astype(float)
    found = pairing.differences(["semantic"])["semantic"]
    assert found.estimate.mean == pytest.approx(change.mean())
    assert (found.higher, found.lower, found.estimate.n) == ((change > 0).sum(), (change < 0).sum(), 60)
    assert demo.queries.index.row_and_system(pairing.worst_first("semantic")[0]) == (change.idxmin(), B)
    by_genre = change.groupby([row["genre"] for row in demo_rows()]).mean().to_dict()
    groups = demo.report(compare=(A, B), by="genre")["groups"]
    found = {name: group["comparison"]["differences"]["semantic"]["mean"] for name, group in groups.items()}
    assert found == pytest.approx(by_genre)
    counts = pd.Series(list(zip(wide.quadrant[A], wide.quadrant[B], strict=True))).value_counts().to_dict()
    assert pairing.transitions() == counts
    cell = Selection(transition=Transition(systems=(A, B), quadrants=("extraction", "hallucination")))
    assert demo.queries.count(cell) == 6 * counts["extraction", "hallucination"]


def test_a_regression_is_a_rise_where_lower_is_better(demo, wide):
    worst = Pairing(demo.queries, EVERYTHING, A, B).worst_first("novel_names")[0]
    change = wide.novel_names[B] - wide.novel_names[A]
    assert change[demo.queries.index.row_and_system(worst)[0]] == change.max() > change.min()


def test_the_table_holds_the_chosen_systems(demo):
    assert [*system_rows(demo.queries, Selection(systems=(B,)), ["semantic"])] == [B]


def test_missing_outputs_are_counted_and_left_out_of_pairs(score):
    outputs = ["Rain fell.", None, "Gold rose."]
    store = score(
        [pair("Rain fell.", own, "Rain fell.") | {"year": 2000 + i} for i, own in enumerate(outputs * 8)],
        preset="lexical",
    )
    report = store.report(compare=("reference", "model"))
    assert report["systems"]["model"]["missing"] == 8
    assert {k: report["comparison"]["differences"]["lexical"][k] for k in ("mean", "n", "lower")} == {
        "mean": -0.5,
        "n": 16,
        "lower": 8,
    }
    groups = store.report(compare=("reference", "model"), by="year")["groups"]
    assert sum(group["comparison"]["differences"].get("lexical", {"n": 0})["n"] for group in groups.values()) == 16
    assert [*groups][:2] == ["2000 to 2004", "2005 to 2009"]


def test_support_within_bands_of_copying(demo, wide):
    bands = support_by_copying(demo.queries, EVERYTHING)
    (copying, support), lowest = bands[B][0], wide.lexical[B] < 0.2
    assert (copying, support.mean) == pytest.approx((wide.lexical[B][lowest].mean(), wide.semantic[B][lowest].mean()))
    assert [copying for copying, _ in bands["lead-3"]] == [1]


def test_a_filter_keeps_a_pair_if_either_summary_passes(demo, wide):
    found = Pairing(demo.queries, Selection(quadrants=("hallucination",)), A, B).differences(["semantic"])["semantic"]
    assert found.estimate.n == (wide.quadrant[[A, B]] == "hallucination").any(axis=1).sum()


def test_the_difference_at_equal_copying(demo, wide):
    alike = (wide.lexical["t5-small"] - wide.lexical[A]).abs() <= 0.1 + 1e-9
    change = (wide.semantic["t5-small"] - wide.semantic[A])[alike].astype(float)
    found = demo.report(compare=(A, "t5-small"))["comparison"]["at_equal_copying"]
    assert (found["n"], found["mean"]) == (alike.sum(), pytest.approx(change.mean()))
    assert 0 < found["n"] < 60
