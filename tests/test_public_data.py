"""Against published figures, and answers from other people's tools."""

import json
import operator
import re

import pandas as pd
import pytest
from rouge_score.rouge_scorer import RougeScorer

import summlens
from benchmarks.languages import language_edits
from tests.stores import pair, read_jsonl, results, scored


@pytest.fixture(scope="module")
def paper(public_data, tmp_path_factory):
    summvis = json.loads((public_data / "oracles" / "summvis_wikinews.json").read_text(encoding="utf-8"))
    cases = json.loads((public_data / "oracles" / "bertscore.json").read_text(encoding="utf-8"))["cases"]
    cases = [case for case in cases if case["model"] == "roberta-large"]
    rows = [summvis["example"], *(pair(None, case["candidate"], case["reference"]) for case in cases)]
    return scored(tmp_path_factory.mktemp("paper"), rows, preset="paper"), summvis, cases


def test_bertscore(paper):
    store, _, cases = paper
    assert len(cases) == 10
    for found, case in zip(results(store)[1:], cases, strict=True):
        for side in "PRF":
            assert getattr(found.scores, f"bertscore_{side.lower()}") == pytest.approx(case["raw"][side], abs=1e-4)
            rescaled = getattr(found.scores, f"bertscore_{side.lower()}_rescaled")
            assert rescaled == pytest.approx(case["rescaled"][side], abs=1e-4)
        assert sum(word["credit"] for word in found.lists["precision_credit"]) == pytest.approx(
            case["raw"]["P"], abs=1e-4
        )
        assert sum(word["credit"] for word in found.lists["recall_credit"]) == pytest.approx(case["raw"]["R"], abs=1e-4)


def test_summvis_alignments(paper):
    store, summvis, _ = paper
    matches = {own["system"]: own["source_matches"] for own in store.example(0)["summaries"]}
    assert len(summvis["best_matches"]) == 90
    for expected in summvis["best_matches"]:
        best = next(match for match in matches[expected["system"]] if match["start"] == expected["start"])
        assert best["target_start"] == expected["match_start"], expected
        assert best["similarity"] == pytest.approx(expected["similarity"], abs=1e-3), expected


def test_rouge_of_xsums_lead_baseline(public_data, score):
    folder = public_data / "oracles" / "xsum_test"
    lines = [
        (folder / f"{name}.txt").read_text("utf-8").splitlines() for name in ("lead-test-output", "gold-test-sentences")
    ]
    scores = score([pair(None, *texts) for texts in zip(*lines, strict=True)], preset="lexical").scores()
    ours = scores[scores.system == "model"][["rouge1", "rouge2", "rougeL"]].fillna(0).to_numpy()
    # rouge_score splits "café", and counts -LRB- as a word. Every pair without those must be equal.
    assert 100 * ours.mean(axis=0) == pytest.approx([16.01, 1.58, 11.79], abs=0.05)
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    for found, summary, reference in zip(ours, *lines, strict=True):
        if summary.startswith(("here is her life in pictures", "below are some of the main points from greece")):
            assert not found.any()  # these two are nothing but a lead-in
        elif (summary + reference).isascii() and not re.search("-[lr][rsc]b-", summary + reference, re.IGNORECASE):
            assert found == pytest.approx([score.fmeasure for score in scorer.score(reference, summary).values()])


def test_novel_ngrams_of_xsums_references(public_data, tmp_path):
    path = public_data / "plain" / "xsum_llms.jsonl"
    scores = summlens.score(path, tmp_path / "store", preset="lexical", summary="summary:reference").scores()
    means = [100 * scores[f"novel_{n}gram"].mean() for n in (1, 2, 3, 4)]
    assert means == pytest.approx([35.7, 82.9, 95.0, 98.2], abs=0.15)


@pytest.mark.parametrize(("name", "language"), [("orangesum_fr", "fr"), ("klexikon_de", "de"), ("wikinews_ja", "ja")])
def test_other_languages_tell_a_summarys_own_source_from_another(public_data, score, name, language):
    rows = read_jsonl(public_data / "plain" / f"{name}.jsonl")[:12]
    paired = [
        pair(row["document"], rows[i - 1]["summary:reference"], row["summary:reference"]) for i, row in enumerate(rows)
    ]
    store = score(paired, preset="lexical")
    lexical = store.scores().groupby("system").lexical.median()
    assert store.manifest.signature["language"] == language
    assert lexical["reference"] > 2 * lexical["model"]


RAW = {
    "CLIFF_error_types.csv": ({}, ["BART"]),
    "Goyal21_cnndm_rows.csv": ({"summary": "summ"}, ["summ"]),
    "dialogsum.test.jsonl": ({}, ["reference"]),
    "pubmed_beam_3.jsonl": (
        {"reference": "human", "summary": ["bigbird_pegasus", "longt5"]},
        ["reference", "bigbird_pegasus", "longt5"],
    ),
    "scitldr_test.jsonl": ({}, ["reference"]),
    "wikinews_2019.csv": ({"reference": "title"}, ["reference"]),
    "polytope_BART.xlsx": ({"sheet": "Scores per segment", "summary": "Target"}, ["Target"]),
}


@pytest.mark.parametrize("name", RAW)
def test_files_as_their_authors_saved_them(public_data, tmp_path, name):
    options, systems = RAW[name]
    store = summlens.score(public_data / "raw" / name, tmp_path / "store", preset="lexical", **options)
    assert (store.manifest.systems, store.manifest.notes) == (systems, [])
    assert store.scores().coverage.median() > 0.6


def test_line_aligned_files_as_their_authors_saved_them(public_data, tmp_path):
    xsum, marked, bare = (
        public_data / "raw" / name for name in ("xsum_line_aligned", "cnndm_t_markers", "hypo_target_only")
    )
    runs = [
        (xsum / "PtGen.source", xsum / "PtGen.ref", [xsum / "PtGen.target"], xsum / "PtGen.docid"),
        (marked / "src.txt", marked / "ref.txt", sorted(marked.glob("*out*.txt")), None),
        (None, bare / "test.target", [bare / "test.hypo"], None),
    ]
    for i, (source, reference, outputs, ids) in enumerate(runs):
        files = {"reference_file": reference, "summary_file": {path.stem: path for path in outputs}, "id_file": ids}
        store = summlens.score(source, tmp_path / str(i), preset="lexical", **files)
        assert (store.manifest.examples, store.manifest.notes) == (50, [])
        assert store.scores().groupby("system").rouge1.mean().dropna().between(0.2, 0.5).tolist() == [True] * len(
            outputs
        )


def test_the_baselines_rouge_is_near_published_figures(public_data, tmp_path):
    models = ["lead-3", "textrank", "lexrank", "oracle"]
    made = summlens.generate(public_data / "plain" / "cnndm_llms.jsonl", tmp_path / "out.jsonl", models, limit=200)
    scores = summlens.score(made.path, tmp_path / "store", preset="lexical").scores()
    means = scores.groupby("system")[["rouge1", "rouge2", "rougeLsum"]].mean().drop("reference")
    published = [0.40, 0.18, 0.366]  # on all of CNN/DailyMail; CNN's articles alone get less
    assert (means.loc["lead-3"] / published).between(0.6, 1).all()
    assert means.loc[["textrank", "lexrank"], "rouge1"].between(0.22, means.rouge1["lead-3"]).all()
    assert (means.idxmax() == "oracle").all()


@pytest.mark.parametrize("name", ["orangesum_fr", "klexikon_de", "wikinews_ja"])
def test_other_languages_tell_a_sentence_from_its_edits(public_data, score, name):
    rows = language_edits(public_data / "plain" / f"{name}.jsonl", 6)
    semantic = score(rows).scores().groupby("system").semantic.median()
    assert semantic["right"] > 0.5 > max(semantic["number"], semantic["foreign"])


def test_nine_in_ten_of_the_hard_texts_come_right(public_data, score):
    rows = [row for row in read_jsonl(public_data / "cases" / "texts.jsonl") if "alone" not in row["expected"]]
    found = results(score([{key: row[key] for key in row.keys() - {"expected"}} for row in rows]), "m")
    wrong = [row["id"] for row, own in zip(rows, found, strict=True) if not _holds(row["expected"], own.scores)]
    assert len(wrong) <= len(rows) / 10, wrong


def _holds(expected, scores):
    tests = {">=": operator.ge, "<": operator.lt, "=": operator.eq, "null": pd.isna}
    parts = (own.split() for own in expected.split(";"))
    return all(tests[test](getattr(scores, name), *map(float, bound)) for name, test, *bound in parts)


def test_bertscore_by_a_model_that_is_named(public_data):
    cases = json.loads((public_data / "oracles" / "bertscore.json").read_text(encoding="utf-8"))["cases"]
    cases = [case for case in cases if case["model"] == "distilroberta-base"]
    assert cases
    scorer = summlens.Scorer("fast", bertscore="distilroberta-base")
    for case in cases:
        result = scorer.score(None, case["candidate"], case["reference"])
        for kind, suffix in {"raw": "", "rescaled": "_rescaled"}.items():
            found = {side: getattr(result, f"bertscore_{side.lower()}{suffix}") for side in "PRF"}
            assert found == pytest.approx(case[kind], abs=1e-4)
