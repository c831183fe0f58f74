import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import summlens
from summlens import SummLensError
from summlens.pipeline.curate.audit import audit, queue
from summlens.pipeline.curate.cut import make_cut, trade_off, with_labels
from summlens.pipeline.curate.recipe import Recipe
from summlens.pipeline.store.labels import Label
from summlens.pipeline.store.manifest import shard_path
from tests.stores import demo_rows, pair, read_jsonl, scored


@pytest.fixture
def store(demo, tmp_path):
    return summlens.open(shutil.copytree(demo.folder, tmp_path / "store"))


@pytest.fixture(scope="module")
def references(demo):
    scores = demo.scores()
    return scores[scores.system == "reference"].set_index("row", drop=False)


@pytest.fixture
def kept(store, tmp_path):
    def ids(**options):
        store.filter(tmp_path / "kept.jsonl", overwrite=True, **options)
        return [row["id"] for row in read_jsonl(tmp_path / "kept.jsonl")]

    return ids


def label(store, row, **fields):
    store.queries.labels.change("reference", {row: Label(**fields)})


def test_a_share_keeps_the_best_supported_in_the_inputs_order(kept, references):
    best = references.sort_values("semantic", ascending=False, kind="stable")[:42].sort_index()
    assert kept(keep="70%") == kept(keep=0.7) == best.id.tolist()
    assert (kept(keep="0%"), len(kept(keep="100%"))) == ([], 60)


def test_quadrants_and_ranges_keep_or_drop(kept, references, demo):
    r = references
    assert kept(quadrant=["extraction", "abstraction"]) == r[r.semantic >= 0.5].id.tolist()
    rest = r[(r.quadrant != "hallucination") & (r.summary_words <= 40) & ~(r.lexical >= 0.9)]
    options = {"range": {"summary_words": (None, 40)}, "drop_range": {"lexical": (0.9, None)}}
    assert kept(drop_quadrant="hallucination", **options) == rest.id.tolist()
    t5 = demo.scores().query("system == 't5-small' and quadrant == 'misinterpretation'")
    assert kept(system="t5-small", quadrant="misinterpretation") == t5.id.tolist()


def test_a_balanced_cut_drops_the_same_share_of_each_band(kept, references):
    is_kept = references.id.isin(kept(keep="50%", balanced=True))
    assert is_kept.sum() == 30
    for _, band in references.assign(kept=is_kept).groupby(np.minimum(references.lexical * 10 // 1, 9)):
        assert abs(band.kept.sum() - len(band) / 2) <= 0.5
        assert band.sort_values("semantic", ascending=False, kind="stable").kept.is_monotonic_decreasing
    plain = references.id.isin(kept(keep="50%"))
    assert references.lexical[is_kept].mean() < references.lexical[plain].mean()


def test_the_trade_off_curve_has_the_means_of_each_cut(store, references):
    cut = make_cut(store.queries, Recipe(format=1, system="reference"))
    curve = trade_off(cut, "lexical", np.array([0, 0.5, 1]), balanced=False)
    expected = [np.nan, references.nlargest(30, "semantic").lexical.mean(), references.lexical.mean()]
    assert curve == pytest.approx(expected, nan_ok=True)


def test_labels_override_the_cut_and_a_recipe_keeps_those_of_its_time(store, kept, references, tmp_path):
    worst, best = references.semantic.idxmin(), references.semantic.idxmax()
    label(store, worst, faithful=True)
    label(store, best, faithful=True, decision="drop")
    first = kept(keep="50%", save_recipe=tmp_path / "recipe.json")
    assert references.id[worst] in first and references.id[best] not in first
    label(store, worst, faithful=None)
    assert references.id[worst] not in kept(keep="50%")
    assert kept(recipe=tmp_path / "recipe.json") == first


def test_rows_without_a_score_go_last_and_are_reported(score, tmp_path):
    store = score(
        [pair("Rain fell.", "x", ""), pair("Hail fell.", "x", "Hail fell."), pair("Snow fell.", "x", "Gold rose.")]
    )
    result = store.filter(tmp_path / "kept.jsonl", keep="67%")
    assert [row["document"] for row in read_jsonl(tmp_path / "kept.jsonl")] == ["Hail fell.", "Snow fell."]
    assert result.remarks == [
        "Without a score that the filter goes by: 1 dropped and 0 kept.",
        "Still unsupported (semantic under 0.5): 1 of the 2 kept.",
    ]


def test_a_short_sentence_that_recurs_is_no_boilerplate(score):
    store = score([pair(f"Rain {i}.", f"Rain {i}. So sad.") for i in range(4)], preset="lexical")
    assert "boilerplate" not in set(store.scores()["flags"].explode())


def test_an_unfinished_store_is_not_cut(store, tmp_path):
    shard_path(store.folder, "scores", 1).unlink()
    with pytest.raises(SummLensError, match="of its 60 examples"):
        store.filter(tmp_path / "kept.jsonl")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": "70"}, "such as 70% or 0.7"),
        ({"system": "gpt"}, "no system 'gpt'"),
        ({"quadrant": "north"}, "no quadrant 'north'"),
        ({"drop_flag": "odd"}, "no flag 'odd'"),
        ({"range": {"lexical": (0.8, 0.2)}}, "holds nothing"),
        ({"recipe": __file__}, "is not a recipe"),
        ({"recipe": "r.json", "keep": 0.5}, "not both"),
    ],
)
def test_bad_rules_are_named(kept, options, message):
    with pytest.raises(SummLensError, match=message):
        kept(**options)


def test_data_flags(score, tmp_path):
    articles = demo_rows()
    advert = " Follow us for more news."
    rows = [
        pair(a["document"], a["summary:bart-large-cnn"] + advert * (i < 3)) | {"id": i}
        for i, a in enumerate(articles[:4])
    ]
    rows += [
        pair(articles[0]["document"].upper(), articles[0]["summary:t5-small"]) | {"id": 3},
        pair(
            "Cuttlefish change colour in the dark, and recall which pattern meant food. " * 9,
            articles[3]["summary:bart-large-cnn"],
        )
        | {"id": 5},
    ]
    store = score(rows, preset="fast")
    flags = [set(own) for own in store.scores().query("system == 'model'")["flags"]]
    assert flags == [
        *[{"boilerplate"}] * 3,
        set(),
        {"duplicate_source", "duplicate_id"},
        {"duplicate_summary", "wrong_source"},
    ]
    result = store.filter(tmp_path / "kept.jsonl", system="model", drop_flag=["duplicate_source", "wrong_source"])
    assert (result.kept, result.dropped) == (4, 2)


def test_only_the_random_queues_labels_judge_a_cut(store, references):
    def judged():
        cut = make_cut(store.queries, with_labels(store.queries, Recipe(format=1, system="reference", share=0.5)))
        return cut, audit(store.queries, cut)

    cut, _ = judged()
    rows = queue(store.queries, cut).tolist()
    for row in rows[41:]:  # picked by somebody, and against the scores
        label(store, row, faithful=bool(references.semantic[row] < 0.3))
    assert judged()[1].labelled == 0
    for row in rows[:40]:
        label(store, row, faithful=bool(references.semantic[row] >= 0.6))
    found = judged()[1]
    wrong, dropped = references.semantic[rows[:40]] < 0.6, ~cut.automatic[rows[:40]]
    assert (found.labelled, found.recall.total, found.precision.total) == (40, wrong.sum(), dropped.sum())
    assert found.recall.hits == found.precision.hits == (wrong & dropped).sum()
    assert ((references.semantic[rows[:40]] < found.threshold) == wrong).all()
    low, high = found.recall.interval
    assert low < found.recall.hits / found.recall.total <= high


def test_labels_survive_a_kill_and_many_writers(store):
    script = (
        "import os, sys, summlens; from tests.test_curating import label; "
        "label(summlens.open(sys.argv[1]), 0, note='before the crash'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, store.folder]).returncode == -9
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda row: label(store, row, faithful=True), range(24)))
    labelled = summlens.open(store.folder).labelled()
    assert labelled.row.tolist() == list(range(24))
    assert labelled.iloc[0][["faithful", "note"]].tolist() == [True, "before the crash"]


def test_labels_follow_their_texts_through_a_rescore(tmp_path):
    rows = [pair("Rain fell.", "x", "Rain.") | {"id": "a"}, pair("Hail fell.", "x", "Hail.") | {"id": "b"}]
    store = scored(tmp_path, rows, preset="lexical")
    for row in (0, 1):
        label(store, row, faithful=False)
    again = scored(tmp_path, [rows[1] | {"summary:reference": "Ice."}, rows[0]], preset="fast", rescore=True)
    assert again.labelled()[["row", "id", "faithful"]].to_numpy().tolist() == [[1, "a", False]]
    assert len(again.labels.current()) == 2
    with pytest.raises(SummLensError, match="scored anew"):
        store.example(0)


def test_labels_come_from_a_column_and_go_to_a_file(score, tmp_path):
    marks = [1, "No", None, "drop", True]
    store = score(
        [pair(f"Rain {i}.", "x", "Rain.") | {"ok": mark, "odd": "maybe"} for i, mark in enumerate(marks)],
        preset="lexical",
    )
    label(store, 4, faithful=False, note="=1+1")
    with pytest.raises(SummLensError, match="'maybe' in odd"):
        store.import_labels("odd")
    assert (store.import_labels("ok"), store.import_labels("ok")) == (3, 0)
    store.export_labels(tmp_path / "labels.jsonl")
    found = [
        (row["id"], row["faithful"], row["decision"], row["note"]) for row in read_jsonl(tmp_path / "labels.jsonl")
    ]
    assert found == [
        ("0", True, None, None),
        ("1", False, None, None),
        ("3", None, "drop", None),
        ("4", False, None, "=1+1"),
    ]


def test_a_fingerprint_never_changes(score):
    store = score([{"id": "a", "document": "Rain fell.", "summary:reference": "Rain."}], preset="lexical")
    assert store.scores().fingerprint.tolist() == [-3636996861896680677]


def test_a_faithful_duplicate_is_still_dropped_and_labels_can_be_ignored(score, tmp_path):
    store = score([pair("Rain fell.", "x", "Rain.")] * 3, preset="lexical")
    label(store, 0, faithful=False)
    label(store, 1, faithful=True)
    label(store, 2, decision="keep")
    rules = {"drop_flag": "duplicate_source", "overwrite": True}
    assert store.filter(tmp_path / "kept.jsonl", **rules).kept == 1
    assert store.filter(tmp_path / "none.jsonl", range={"lexical": (0, 0)}, ignore_labels=True).kept == 0


def test_rows_beyond_a_limit_are_not_left_out_in_silence(score, tmp_path):
    store = score([pair(f"Rain {i}.", "x", "Rain.") for i in range(5)], preset="lexical", limit=2)
    assert "only 2 of the input's examples" in store.filter(tmp_path / "kept.jsonl").remarks[0]
    assert "first 2 examples" in store.report()["notes"][0]
