"""What a cell holds is kept as it was typed, and its debris moves no score."""

import json

import numpy as np
import pandas as pd
import pytest

from summlens import SummLensError
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from tests.reading.inputs import GOOD, examples
from tests.stores import pair, results


def test_ids_stay_as_typed(tmp_path):
    ids = ['"007"', "1e5", '"2024-01-05"', '"NA"', "null", "12345678901234567890"]
    (tmp_path / "in.jsonl").write_text("".join(f'{{"id": {id}, {GOOD[1:]}' for id in ids))
    assert [id for id, _, _ in examples(tmp_path / "in.jsonl")] == ["007", "1e5", "2024-01-05", "NA", "4", ids[-1]]


def test_a_cell_that_is_no_text_is_flagged_and_the_run_goes_on(score):
    bad, good = results(
        score([pair("Rain fell.", {"words": ["Rain."]}), pair("Hail fell.", "Hail fell.")], preset="lexical")
    )
    assert ("unreadable" in bad.scores.flags, good.scores.lexical) == (True, 1)


def test_each_row_is_kept_exactly_even_with_half_a_surrogate_pair(score):
    store = score([pair("Rain \ud83d fell.", "Rain fell.") | {"extra": {"deep": [1.50, None]}}], preset="lexical")
    found = results(store)[0]
    assert found.scores.lexical == 1
    assert found.example["records"] == (store.folder.parent / "rows.jsonl").read_text().splitlines()


def test_debris_moves_no_score(score):
    source = "On Monday the Ferndale mill (a listed building) shut for good. Its owner, Ana Ruiz, didn't comment."
    reference = "The Ferndale mill (listed) shut. Ana Ruiz was silent."
    forms = [
        "The Ferndale mill (a listed building) shut. Ana Ruiz didn't comment.",
        "<pad> The Ferndale mill (a listed building) shut.<n>Ana Ruiz didn't comment.</s><pad>",
        "<t> the ferndale mill -lrb- a listed building -rrb- shut . </t> <t> ana ruiz didn't comment . </t>",
        "</s><s> the ferndale mill ( a listed building ) shut .ana ruiz didn't comment .</s>",
        "- The **Ferndale** mill (a *listed* building) shut.\n- `Ana Ruiz` didn't comment.",
    ]
    found = results(score([pair(source, form, reference) for form in forms]))
    names = ["lexical", "semantic", "similarity", "coverage", "density", "novel_names", "rouge2", "rougeLsum", "meteor"]
    for result in found[1:]:
        assert [getattr(result.scores, n) for n in names] == pytest.approx(
            [getattr(found[0].scores, n) for n in names], abs=1e-3
        )
    assert [result.scores.summary for result in found] == forms


def test_numbers_in_a_json_list_stay_as_typed(tmp_path):
    (tmp_path / "in.json").write_text(f'[{{"id": 2101.10, {GOOD[1:]}, {{"id": 2101.1, "n": [1e5], {GOOD[1:]}]')
    assert [id for id, _, _ in examples(tmp_path / "in.json")] == ["2101.10", "2101.1"]
    assert '"n": [1e5]' in list(read(tmp_path / "in.json", Reading()))[1].records[0]


@pytest.mark.parametrize(
    ("cell", "references"),
    [
        ("['One.' \"It's two.\"\n 'Three.']", ["One.", "It's two.", "Three."]),
        (r'[ "Sun \ud83d\ude42", null, "a\/b" ]', ["Sun 🙂", "a/b"]),
        ("[np.str_('One.'), None, nan, 'Two.']", ["One.", "Two."]),
        ("[]", []),
        *((word, []) for word in ("NaN", "None", " N/A", "nan", "<NA>", "#NAME?")),
        *((own, [own]) for own in ("[1]", "[...]", "[Music] Rain [ends]", "['Rain' he said, 'no']", "None came.")),
    ],
)
def test_lists_and_missing_texts_in_a_cell(cell, references):
    [example] = read(pd.DataFrame({"id": ["NA"], "text": "Rain fell.", "reference": cell}), Reading())
    assert (example.id, example.references) == ("NA", references)
    assert json.loads(example.records[0])["reference"] == cell


def test_a_list_that_numpy_cut_short_is_refused(tmp_path):
    pd.DataFrame({"text": [np.array(["Rain fell."] * 1001)], "summary": "Wet."}).to_csv(tmp_path / "in.csv")
    with pytest.raises(SummLensError, match="row 2 has a list in text whose middle was cut"):
        examples(tmp_path / "in.csv")


@pytest.mark.parametrize("name", ["in.json", "in.jsonl"])
@pytest.mark.parametrize("depth", [100, 400, 950, 100_000])
def test_deep_json_is_refused_by_name(tmp_path, name, depth):
    (tmp_path / name).write_text(f'{{"extra": {"[" * depth}{"]" * depth}, {GOOD[1:]}')
    with pytest.raises(SummLensError, match=f"{name}.* is nested too deeply"):
        examples(tmp_path / name)
