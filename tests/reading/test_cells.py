"""What a cell holds is kept as it was typed, and its debris moves no score."""

import pytest

from tests.reading.inputs import GOOD, examples
from tests.stores import pair, results


def test_ids_stay_as_typed(tmp_path):
    ids = ['"007"', "1e5", '"2024-01-05"', '"NA"', "null", "12345678901234567890"]
    (tmp_path / "in.jsonl").write_text("".join(f'{{"id": {id}, {GOOD[1:]}' for id in ids))
    assert [id for id, _, _ in examples(tmp_path / "in.jsonl")] == ["007", "1e5", "2024-01-05", "NA", "4", ids[-1]]


def test_a_cell_that_is_no_text_is_flagged_and_the_run_goes_on(score):
    bad, good = results(
        score([pair("Rain fell.", {"text": "Rain."}), pair("Hail fell.", "Hail fell.")], preset="lexical")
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
