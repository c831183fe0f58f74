"""Scoring strings, without a store."""

import json
import math
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest
import transformers

import summlens
from summlens import SummLensError
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.models.hub import find_checkpoint
from tests.stores import demo_rows, pair
from tests.test_docs import ROOT, blocks

SOURCE, RIGHT, WRONG = "The dam is 41 m tall. It was finished in 1962.", "The dam dates from 1962.", "It is 87 m tall."


@pytest.fixture(scope="module")
def scorer():
    return summlens.Scorer("fast")


@pytest.fixture(scope="module")
def recipes():
    """The functions that the manual gives to copy."""
    names = {}
    for _, code in blocks(ROOT / "docs" / "scorer.md"):
        if code.startswith("def "):
            exec(code, names)
    return names


def test_results_and_claims_equal_a_stores(scorer, score):
    texts = [(row["document"], row["summary:chat-style"], row["summary:reference"]) for row in demo_rows()[:3]]
    texts += [
        (["Rain fell.", "Roads closed."], "Roads were shut.", ["Rain.", "Roads shut."]),
        (SOURCE, "N/A", "A dam."),
    ]
    store, results = score([pair(*own) for own in texts], preset="fast"), scorer.score_many(*zip(*texts, strict=True))
    columns = [*METRICS, "quadrant"]
    stored = store.scores().query("system == 'model'")[columns].astype(object)
    assert stored.where(stored.notna(), None).to_dict("records") == [
        {c: getattr(r, c) for c in columns} for r in results
    ]
    claims = store.claims().query("system == 'model'").drop(columns=["row", "id", "system"]).astype(object)
    own = [claim for result in results for claim in result.to_dict()["claims"]]
    assert claims.where(claims.notna(), None).to_dict("records") == own


def test_a_result_tells_its_claims_as_text(scorer, capfd):
    result = scorer.score(SOURCE, f"{RIGHT} {WRONG}")
    right, wrong = result.claims
    assert (right.text, right.verdict, right.unsupported) == (RIGHT, "supported", [])
    assert wrong.support == pytest.approx(result.semantic) and result.semantic < 0.5
    assert any("87" in words for words in wrong.unsupported) and wrong.evidence[0] == "The dam is 41 m tall."
    assert json.loads(json.dumps(result.to_dict())) == pickle.loads(pickle.dumps(result)).to_dict()
    assert capfd.readouterr() == ("", "")


def test_a_score_under_the_line_is_never_printed_as_the_line(scorer):
    result = scorer.score(SOURCE, RIGHT)
    result = replace(result, _row=result._row | {"semantic": 0.4996, "lexical": 0.29})
    assert "lexical 0.290, semantic 0.499" in result.score_line and result.score_line in repr(result)


def test_results_keep_their_order_when_sources_recur():
    sources = random.Random(0).choices(["Rain fell.", "Hail fell.", "Snow fell.", None], k=30)
    summaries = [f"Rain fell {day} times." for day in range(30)]
    results = summlens.Scorer("lexical").score_many(sources, summaries)
    assert [(result.source, result.summary) for result in results] == list(zip(sources, summaries, strict=True))


def test_a_claim_names_the_passage_that_supports_it(scorer):
    passages = ["Rain fell all night.", {"title": "Dam", "text": SOURCE}]
    assert [claim.passage for claim in scorer.score(passages, f"{RIGHT} Copper prices slid.").claims] == [1, None]


def test_a_summary_on_which_the_scoring_fails_costs_no_other_its_scores(monkeypatch):
    odd = replace(METRICS["density"], measure=lambda found: math.nan if found.summary and found.raw == WRONG else 1.0)
    monkeypatch.setitem(METRICS, "density", odd)
    right, wrong = summlens.Scorer("lexical").score_many([SOURCE] * 2, [RIGHT, WRONG])
    assert (right.density, wrong.lexical, wrong.flags) == (1, None, ["unreadable"])


def test_threads_get_the_same_results(scorer):
    texts = [(row["document"], row["summary:t5-small"]) for row in demo_rows()[:4]]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda own: scorer.score(*own).to_dict(), texts))
    assert together == [scorer.score(*own).to_dict() for own in texts]


def test_bad_arguments_are_named_and_missing_texts_flagged(scorer):
    with pytest.raises(SummLensError, match="2 sources, 1 summaries"):
        scorer.score_many([SOURCE, SOURCE], [RIGHT])
    with pytest.raises(SummLensError, match="a list of sources, not one string"):
        scorer.score_many("ab", ["a", "b"])
    with pytest.raises(SummLensError, match="a list of summaries, not set"):
        scorer.score_many([SOURCE], {RIGHT})
    with pytest.raises(SummLensError, match="200,001 characters in a summary"):
        scorer.score(SOURCE, "a" * 200_001)
    with pytest.raises(SummLensError, match="not int"):
        scorer.score(SOURCE, 7)
    [result] = scorer.score_many(pd.Series([SOURCE]), pd.Series([None], dtype=str))
    assert (result.semantic, result.flags, result.claims) == (None, ["empty_summary"], [])


def test_the_manuals_assertion_names_the_claim(scorer, recipes):
    recipes["assert_supported"](scorer, SOURCE, RIGHT)
    with pytest.raises(AssertionError, match=WRONG) as failure:
        recipes["assert_supported"](scorer, SOURCE, f"{RIGHT} {WRONG}")
    assert RIGHT not in str(failure.value)


def test_the_manuals_reward_takes_plain_and_chat_completions(scorer, recipes):
    completions = [SOURCE, "It was finished in 1962.", [{"role": "assistant", "content": WRONG}], ""]
    whole, half, wrong, empty = recipes["summary_reward"](scorer)(
        prompts=[""] * 4, completions=completions, document=[SOURCE] * 4
    )
    assert whole > half > wrong > empty == 0


def test_the_manuals_metrics_work_in_a_trainer(scorer, recipes, tmp_path):
    checkpoint, sources = find_checkpoint("google-t5/t5-small"), [row["document"] for row in demo_rows()[:3]]
    tokenizer, model = checkpoint.load_tokenizer(), checkpoint.model("AutoModelForSeq2SeqLM")
    options = {"predict_with_generate": True, "per_device_eval_batch_size": 2, "use_cpu": True, "report_to": []}
    trainer = transformers.Seq2SeqTrainer(
        model,
        transformers.Seq2SeqTrainingArguments(tmp_path, **options),
        transformers.DataCollatorForSeq2Seq(tokenizer),
        eval_dataset=[tokenizer(f"summarize: {source}", text_target="A summary.") for source in sources],
        compute_metrics=recipes["compute_metrics_for"](scorer, tokenizer, sources),
    )
    figures = trainer.evaluate()
    assert figures["eval_lexical"] > 0.5 and 0 < figures["eval_semantic"] <= 1


def test_check_prints_the_claims_and_obeys_no_control_character(tmp_path):
    (tmp_path / "source.txt").write_text(SOURCE, encoding="utf-16")
    (tmp_path / "summary.txt").write_text(f"{RIGHT}\nIt is 87\x07 m tall.", encoding="utf-8")
    command = [sys.executable, "-m", "summlens", "check", "source.txt", "summary.txt", "--preset", "fast"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines[0].startswith("supported") and lines[0].endswith(RIGHT) and lines[2].endswith(WRONG)
    assert "87" in lines[3] and lines[4] == "  source: The dam is 41 m tall."
    assert "completeness" in lines[-1]
    (tmp_path / "source.txt").unlink()
    assert (
        subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr == "There is no file source.txt.\n"
    )
