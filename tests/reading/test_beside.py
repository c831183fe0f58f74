"""Outputs that come apart from their sources, matched by line or by id."""

import pandas as pd
import pytest

from summlens import SummLensError
from summlens.pipeline.reading.options import Reading
from summlens.pipeline.reading.read import read
from tests.reading.inputs import ROWS, examples
from tests.stores import demo_rows, write_jsonl


@pytest.fixture
def aligned(tmp_path):
    contents = {
        "src": "Rain\u2028fell.\n\nHail fell.\n\n",
        "ref": "Rain.\nNothing.\nHail.",
        "out": "Wet.\r\nx\r\n\r\n",
        "ids": "a\nb\nc\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content.encode())
    return tmp_path


def test_line_aligned_files_with_and_without_a_source(aligned):
    sides = {"reference_files": [aligned / "ref"], "summary_files": {"m": aligned / "out"}}
    found = examples(aligned / "src", id_file=aligned / "ids", **sides)
    assert found[0] == ("a", "Rain\u2028fell.", {"reference": "Rain.", "m": "Wet."})
    assert found[2] == ("c", "Hail fell.", {"reference": "Hail.", "m": ""})
    assert examples(None, **sides) == [(str(i), None, summaries) for i, (_, _, summaries) in enumerate(found)]


@pytest.mark.parametrize(("content", "count"), [("a\nb\n", 2), ("a\nb\nspread over\ntwo lines\n", 4)])
def test_outputs_of_another_length_are_refused_with_both_counts(aligned, content, count):
    (aligned / "out").write_text(content)
    with pytest.raises(SummLensError, match=f"out has {count} lines or rows, but .*src has 3"):
        examples(aligned / "src", summary_files={"m": aligned / "out"}, limit=1)


def test_outputs_are_joined_by_id(tmp_path):
    (tmp_path / "out.csv").write_text("ID,prediction\nNA,Ice.\n007,No.\n")
    found = examples(pd.DataFrame(ROWS), summary_files={"m": tmp_path / "out.csv"})
    assert [summaries["m"] for _, _, summaries in found] == ["No.", None, "Ice."]
    (tmp_path / "out.csv").write_text("ID,prediction\n7,No.\n")
    with pytest.raises(SummLensError, match=r"1 of the 1 ids .* such as '7'"):
        examples(pd.DataFrame(ROWS), summary_files={"m": tmp_path / "out.csv"})


def test_outputs_in_another_order_are_noticed():
    frame = pd.DataFrame(demo_rows())
    frame["summary:t5-small"] = frame["summary:t5-small"].sample(frac=1, random_state=0).tolist()
    assert read(frame, Reading()).notes == [
        "The summaries of t5-small overlap their examples at chance level. Are they in another order?"
    ]


def test_a_join_by_id_never_falls_back_to_the_order(tmp_path):
    side = write_jsonl(
        tmp_path / "out.jsonl", [{"id": id, "reference": "The gold one.", "decoded": f"Of {id}."} for id in "201"]
    )
    frame = pd.DataFrame({"text": ["Text a.", "Text b.", "Text c."]})
    assert [own["m"] for _, _, own in examples(frame, summary_files={"m": side})] == ["Of 0.", "Of 1.", "Of 2."]
    with pytest.raises(SummLensError, match="2 of the 3 ids"):
        examples(frame.assign(id=[None, "b", "c"]), summary_files={"m": side})
    write_jsonl(side, [{"id": id, "summary": "The gold one.", "pred": "An output."} for id in "201"])
    with pytest.raises(SummLensError, match="not clear which column"):
        examples(frame, summary_files={"m": side})
