"""Which column has which role, and which rows make an example."""

from dataclasses import astuple

import pandas as pd
import pytest

import summlens
from summlens import SummLensError
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from tests.reading.inputs import GOOD, ROWS, examples
from tests.stores import read_jsonl, write_jsonl


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        (
            "dialogue summary1 summary2 topic",
            {"document": "dialogue", "summary:reference": "summary1", "summary:reference 2": "summary2"},
        ),
        (
            "source target prediction",
            {"document": "source", "summary:reference": "target", "summary:prediction": "prediction"},
        ),
        (
            "text reference summary",
            {"document": "text", "summary:reference": "reference", "summary:summary": "summary"},
        ),
        ("document text Summary:GPT-4", {"document": "document", "summary:GPT-4": "Summary:GPT-4"}),
        ("doc summ model_name", {"document": "doc", "summary": "summ", "system": "model_name"}),
    ],
)
def test_usual_names(names, roles):
    assert read(pd.DataFrame([dict.fromkeys(names.split(), "x")]), Reading()).rows.columns.roles == roles


@pytest.mark.parametrize(
    ("given", "how", "message"),
    [
        (ROWS, {}, "A list cannot be scored"),
        (pd.DataFrame(ROWS), {"summaries": ["gpt"]}, "no column 'gpt'"),
        (pd.DataFrame(ROWS).assign(a="x", **{"summary:a": "y"}), {"summaries": ["a", "summary:a"]}, "for one system"),
    ],
)
def test_a_bad_request_is_named(given, how, message):
    with pytest.raises(SummLensError, match=message):
        examples(given, **how)


def test_numbers_become_axes_and_few_short_values_facets():
    columns = {"year": range(30), "stars": [1, 2] * 15, "genre": "news", "essay": "word " * 20}
    found = read(pd.DataFrame({"text": "Rain fell.", "summary": "It rained.", **columns}), Reading()).metadata
    assert [astuple(column)[:3] for column in found] == [
        ("year", True, False),
        ("stars", True, True),
        ("genre", False, True),
        ("essay", False, False),
    ]


def test_the_language_is_judged_by_the_source_or_else_a_summary():
    frame = pd.DataFrame({"document": ["Rain fell.", None], "summary:a": ["It rained.", "Il a plu."]})
    assert list(read(frame, Reading()).sample_texts()) == ["Rain fell.", "Il a plu."]


def test_columns_can_be_named_and_can_hold_lists():
    frame = pd.DataFrame([{"k": "x", "body": ["One.", "Two."], "best": ["", "A", "B"], "out": "C", "n": 2}])
    [example] = read(frame, Reading(document="body", references=["best"], summaries=["out"], id="k"))
    assert (example.id, example.document, example.metadata) == ("x", "One.\nTwo.", {"n": "2"})
    assert (example.summaries, example.references) == ({"reference": "A", "out": "C"}, ["", "A", "B"])


def test_a_limit_and_a_seeded_sample():
    frame = pd.DataFrame({"text": [f"Text {i}" for i in range(100)], "summary": "x"})
    assert [id for id, _, _ in examples(frame, limit=3)] == ["0", "1", "2"]
    sample = examples(frame, sample=10)
    assert sample == examples(frame, sample=10) != examples(frame, sample=10, seed=1)
    assert [document for _, document, _ in sample] == [f"Text {i}" for i in sorted(int(id) for id, _, _ in sample)]


def test_long_form_loses_no_row_and_exports_in_the_inputs_order(tmp_path):
    cells = [
        ("Rain fell.", "a", "Rain fell."),
        ("Hail fell.", "a", "Hail fell."),
        ("Snow fell.", "a", "No."),
        ("Rain fell.", "b", "Wet."),
        ("Rain fell.", "a", "Gold."),
    ]
    rows = [dict(zip(["doc", "who", "summ"], own, strict=True)) for own in cells]
    store = summlens.score(
        write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "store", preset="lexical", system_column="who"
    )
    summaries = store.scores().summary.fillna("").tolist()
    assert summaries == ["Rain fell.", "Wet.", "Hail fell.", "", "No.", "", "Gold.", ""]
    store.filter(tmp_path / "kept.jsonl", tmp_path / "dropped.jsonl", system="a", range={"lexical": (1, 1)})
    assert read_jsonl(tmp_path / "kept.jsonl") == [rows[0], rows[1], rows[3]]
    assert read_jsonl(tmp_path / "dropped.jsonl") == [rows[2], rows[4]]


def test_a_system_that_starts_late_is_kept_and_missing_outputs_stay_missing(tmp_path):
    (tmp_path / "in.jsonl").write_text(GOOD * 50_000 + '{"document": "Hail fell.", "summary:b": "Ice."}')
    late = [summaries["b"] for _, _, summaries in examples(tmp_path / "in.jsonl")]
    assert late == [None] * 50_000 + ["Ice."]


def test_columns_that_only_sound_like_roles(tmp_path):
    rows = {
        "source": "arxiv",
        "text": ["One car.", "Two cars.", "A van."],
        "summary": "A note.",
        "target": 1,
        "model": ["Golf", "Polo", "Up"],
        "type": "article",
    }
    pd.DataFrame(rows).to_csv(tmp_path / "in.csv")
    assert read(tmp_path / "in.csv", Reading()).rows.columns.roles == {
        "document": "text",
        "summary:reference": "summary",
    }


def test_long_form_with_a_named_output_and_merged_cells():
    frame = pd.DataFrame({"id": [1, 1], "document": ["Rain fell.", None], "model": ["a", "b"], "out": ["Wet.", "Dry."]})
    assert examples(frame, summaries=["out"]) == [("1", "Rain fell.", {"a": "Wet.", "b": "Dry."})]


def test_long_form_whose_ids_name_rows(tmp_path):
    rows = [
        {"id": f"{n}-{model}", "document": f"Day {n} was wet.", "model": model, "summary": f"{model} on {n}."}
        for n in (1, 2)
        for model in "ab"
    ]
    expected = [(f"{n}-a", f"Day {n} was wet.", {"a": f"a on {n}.", "b": f"b on {n}."}) for n in (1, 2)]
    assert examples(pd.DataFrame(rows)) == examples(pd.DataFrame(rows), system_column="model") == expected
    summlens.generate(pd.DataFrame(rows), output=tmp_path / "more.jsonl", model="lead-1")
    assert [len(list(filter(None, own.values()))) for _, _, own in examples(tmp_path / "more.jsonl")] == [3, 3]


def test_long_form_keeps_two_examples_of_one_source_apart():
    frame = pd.DataFrame({"id": list("1221"), "text": "Rain fell.", "model": list("aabb"), "summary": list("wxyz")})
    assert [own for _, _, own in examples(frame)] == [{"a": "w", "b": "z"}, {"a": "x", "b": "y"}]
