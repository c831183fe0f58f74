"""Nested fields, passages and turns."""

import json

import pandas as pd
import pytest

import summlens
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.preview import preview
from summlens.pipeline.formats.reading.read import read
from summlens.pipeline.formats.reading.rewriting import with_summary
from tests.reading.inputs import DOCUMENTS, OTHERS, SUMMARIES, examples, rows_of
from tests.stores import write_jsonl

BOTH = rows_of(lambda d, s, o: (d, {"gpt-4.1": s, "t5": o}))


def logged(document, summary, other):
    responses = [{"model": "gpt-4.1", "response": summary, "ms": 9}, {"model": "t5", "response": other, "ms": 10}]
    return {"input": {"text": document, "lang": "en"}, "meta": {"cost": {"usd": len(summary)}}, "responses": responses}


@pytest.mark.parametrize("ending", ["jsonl", "parquet", "csv"])
@pytest.mark.parametrize(
    "how", [{}, {"document": "input.text", "summaries": ["responses[].response"], "system_column": "responses[].model"}]
)
def test_a_list_of_responses_is_long_form(tmp_path, ending, how):
    frame, path = pd.DataFrame(rows_of(logged)), tmp_path / f"in.{ending}"
    writers = {"jsonl": lambda: write_jsonl(path, rows_of(logged)), "parquet": lambda: frame.to_parquet(path)}
    writers.get(ending, lambda: frame.to_csv(path, index=False))()
    found = read(path, Reading(**how))
    assert [(own.document, own.summaries) for own in found] == BOTH
    assert [(own.name, own.numeric, own.per_summary) for own in found.metadata] == [
        ("input.lang", False, False),
        ("meta.cost.usd", True, False),
        ("responses[].ms", True, True),
    ]
    first = next(iter(found))
    assert first.summary_metadata["t5"]["responses[].ms"] == "10"
    (tmp_path / "new.jsonl").write_text(with_summary(first.records, found.rows.columns.roles, "t5", "New one.")[0])
    assert examples(tmp_path / "new.jsonl", **how)[0][2] == {"gpt-4.1": SUMMARIES[0], "t5": "New one."}


def test_a_missing_response_shifts_no_other():
    rows = rows_of(logged)
    rows[0]["responses"][0]["response"] = None
    rows[1]["responses"] = []
    rows[2]["responses"][1]["model"] = "gpt-4.1"
    assert [list(own.values()) for _, _, own in examples(pd.DataFrame(rows))] == [
        [None, OTHERS[0], None],
        [None, None, None],
        [SUMMARIES[2], None, OTHERS[2]],
    ]


@pytest.mark.parametrize(
    "path",
    [
        "responses[1].response",
        "$.responses.1.response",
        "max_by(responses, &ms).response",
        "responses[?ms>`9`].response",
    ],
)
def test_any_path_names_a_column(path):
    assert [
        own[path.replace("$.", "").replace(".1", "[1]")]
        for _, _, own in examples(pd.DataFrame(rows_of(logged)), summaries=[path])
    ] == OTHERS


@pytest.mark.parametrize(
    ("make", "how"),
    [
        (lambda d, s, o: {"text": d, "summaries": {"gpt-4.1": s, "t5": o}}, {}),
        (
            lambda d, s, o: {"text": d, "who": ["gpt-4.1", "t5"], "said": [s, o]},
            {"summaries": ["said"], "system_column": "who"},
        ),
    ],
)
def test_systems_by_key_or_in_lists_side_by_side(make, how):
    assert [own[1:] for own in examples(pd.DataFrame(rows_of(make)), **how)] == BOTH


def test_fields_that_are_named_for_systems_describe_their_summaries():
    labels = {"a": {"faithful": 1}, "b": {"faithful": 0}}
    frame = pd.DataFrame(rows_of(lambda d, s, o: {"text": d, "summary:a": s, "summary:b": o, "labels": labels}))
    found = read(frame, Reading())
    assert [(own.name, own.per_summary) for own in found.metadata] == [("labels.faithful", True)]
    assert next(iter(found)).summary_metadata == {"a": {"labels.faithful": "1"}, "b": {"labels.faithful": "0"}}


def test_data_that_is_written_as_text_stays_text():
    record, answer = '{"name": "Pier Inn", "text": "open", "stars": 4}', '{"text": "An inn.", "stars": 4}'
    assert examples(pd.DataFrame([{"document": record, "output": answer}])) == [("0", record, {"output": answer})]


def test_a_nested_file_exports_as_it_was_written(tmp_path):
    lines = [json.dumps(row, separators=(",", ":")).replace(":9}", ":9.0e0}") + "\n" for row in rows_of(logged)]
    (tmp_path / "in.jsonl").write_text("".join(lines))
    store = summlens.score(tmp_path / "in.jsonl", tmp_path / "store", preset="lexical")
    store.filter(tmp_path / "kept.jsonl", system="t5", range={"meta.cost.usd": (30, None)})
    assert (tmp_path / "kept.jsonl").read_text() == "".join(lines[:2])


@pytest.mark.parametrize(
    ("column", "value", "pieces"),
    [
        (
            "contexts",
            ["Ice 🧊 fell.", "Roads shut."],
            [("passage", "", "Ice 🧊 fell."), ("passage", "", "Roads shut.")],
        ),
        (
            "retrieved_contexts",
            [{"title": "Weather", "text": "Ice fell.", "author": "Ann"}, {"title": None, "text": "Roads shut."}],
            [("passage", "Weather\n", "Ice fell."), ("passage", "", "Roads shut.")],
        ),
        (
            "dialogue",
            [{"speaker": "Ann", "text": "Ice fell."}, {"speaker": "Bo", "text": "Roads\nshut."}],
            [("turn", "Ann: ", "Ice fell."), ("turn", "Bo: ", "Roads\nshut.")],
        ),
        ("turns", [{"role": "agent", "content": "Ice fell."}], [("turn", "agent: ", "Ice fell.")]),
        ("source", [f"Sentence {i} is short." for i in range(9)], []),
    ],
)
def test_passages_and_turns_keep_their_places(column, value, pieces):
    frame = pd.DataFrame([{"question": "What fell?", column: value, "answer": "Ice fell."}])
    [own] = read(frame, Reading())
    text = own.document
    assert [(p["kind"], text[p["start"] : p["body"]], text[p["body"] : p["end"]]) for p in own.parts] == pieces
    assert (own.instruction, own.summaries) == ("What fell?", {"answer": "Ice fell."})


def test_a_preview_guesses_roles_that_can_be_passed_on(tmp_path):
    rows = rows_of(lambda d, s, o: {"n": "x1", "data": {"body": d}, "runs": [{"model": "a", "gist": s}]}) * 70
    found = preview(write_jsonl(tmp_path / "in.jsonl", rows))
    assert found.columns == ["n", "data.body", "runs", "runs[].model", "runs[].gist"]
    assert found.rows[1]["data.body"] == DOCUMENTS[1]
    assert found.flags == ["--document", "data.body", "--summary", "runs[].gist"]
    store = summlens.score(tmp_path / "in.jsonl", tmp_path / "store", preset="lexical", **found.roles)
    assert (store.manifest.systems, store.manifest.examples) == (found.systems, found.examples) == (["a"], 210)
    assert "no source column" in preview(pd.DataFrame({"n": [1, 2, 3]})).problem
