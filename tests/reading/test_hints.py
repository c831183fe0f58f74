"""Every flag that a message proposes leads to a scored store, with the right texts in it."""

import random
import re
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

import summlens
from summlens import SummLensError
from summlens.cli import cli
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from tests.reading.inputs import DOCUMENTS, SUMMARIES, completion, rows_of
from tests.stores import write_jsonl

NOISE = {
    "custom_id": ["req-1", "req-2", "req-3"],
    "source_id": [11, 12, 13],
    "section_header": ["HISTORY OF EVENTS", "PLAN", "HISTORY OF EVENTS"],
    "url": [f"https://example.org/a/long/way/to/the/page/{i}" for i in range(3)],
    "split": ["held out"] * 3,
    "when": ["2024-01-05 10:00", "2024-01-06 11:30", "2024-01-07 09:15"],
}
CASES = {
    "no name": (lambda d, s, o: {"gist": s, "body": d}, {}),
    "no source": (lambda d, s, o: {"body": d, "summary": s}, {}),
    "no summary": (lambda d, s, o: {"dialogue": d, "section_text": s}, {}),
    "a title": (lambda d, s, o: {"text": d, "title": s}, {}),
    "two sources": (lambda d, s, o: {"text": o, "article": d, "summary": s}, {}),
    "two references": (lambda d, s, o: {"text": d, "highlights": s, "abstract": o}, {}),
    "nested": (lambda d, s, o: {"case": {"body": d}, "runs": [{"model": "a", "said": s}]}, {}),
    "a response": (lambda d, s, o: {"text": d, "raw": completion(s)}, {}),
    "a mistyped source": (lambda d, s, o: {"case": {"body": d}, "summary": s}, {"document": "case.bdoy"}),
    "a mistyped summary": (lambda d, s, o: {"text": d, "it's short": s}, {"summaries": ["short"]}),
    "a mistyped id": (lambda d, s, o: {"text": d, "summary": s}, {"id": "nr"}),
    "passed over": (lambda d, s, o: {"Dialogue": d, "Reference Summary": o, "Automatic Summary": s}, {}),
    "beside an output": (lambda d, s, o: {"text": d, "prediction": o, "pegasus": s}, {}),
    "sentences": (lambda d, s, o: {"article": d, "reference": o, "model": "a", "sentences": [s]}, {}),
    "beside long form": (lambda d, s, o: {"text": d, "model": "a", "summary": o, "edited": s}, {}),
}


def said(given, **how):
    try:
        return "\n".join(read(given, Reading(**how)).notes)
    except SummLensError as error:
        return str(error)


@pytest.mark.parametrize("case", CASES)
def test_a_hint_leads_to_a_scored_store(tmp_path, case):
    make, how = CASES[case]
    noise = random.Random(case).sample(list(NOISE), len(NOISE))
    rows = [{name: NOISE[name][i] for name in noise} | row for i, row in enumerate(rows_of(make))]
    path = write_jsonl(tmp_path / "in.jsonl", rows)
    [flags] = re.findall(r": (--.*)$", said(path, **how), re.M)
    words = ["score", str(path), "-o", str(tmp_path / "store"), "--preset", "lexical", "--language", "en"]
    result = CliRunner().invoke(cli, [*words, *shlex.split(flags)])
    assert result.exit_code == 0, result.output
    store = summlens.open(tmp_path / "store")
    scores = store.scores()
    assert scores.lexical.notna().all()
    assert set(SUMMARIES) <= set(scores.summary)
    assert [store.example(row)["document"] for row in range(3)] == DOCUMENTS


@pytest.mark.parametrize("texts", [{}, {"document": DOCUMENTS}, {"response": SUMMARIES}, {"body": DOCUMENTS}])
def test_no_column_is_proposed_where_none_fits(texts):
    message = said(pd.DataFrame(NOISE | texts))
    assert "--summary-file" in message
    assert "for example" not in message


def test_other_texts_are_not_taken_for_summaries():
    others = {"title": SUMMARIES, "comment": SUMMARIES[::-1], "copy": SUMMARIES}
    assert said(pd.DataFrame(NOISE | {"text": DOCUMENTS, "summary": SUMMARIES} | others)) == ""
