"""Outputs that come apart from their sources, matched by line or by id."""

import pandas as pd
import pytest

from summlens import SummLensError
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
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


SOURCES = pd.DataFrame({"id": ["x1", "x2", "x3"], "text": ["Rain fell.", "Hail fell.", "Snow fell."]})


def beside(path, sources=SOURCES):
    return [own["m"] for _, _, own in examples(sources, summary_files={"m": path})]


@pytest.mark.parametrize("name", ["prediction", "bart", None])
@pytest.mark.parametrize("index", [True, False])
def test_a_series_loses_no_row(tmp_path, name, index):
    series = pd.Series(["Wet; very wet", None, "Deep; very deep"], name=name)
    series.to_csv(tmp_path / "out.csv", index=index)
    assert beside(tmp_path / "out.csv") == [series[0], None, series[2]]
    both = examples(None, reference_files=[tmp_path / "out.csv"], summary_files={"m": tmp_path / "out.csv"})
    assert [own["reference"] for _, _, own in both] == [series[0], None, series[2]]


@pytest.mark.parametrize(
    "content",
    [
        "story,decoded\nx3,So deep.\nx1,So wet.\n",
        ",decoded\nx3,So deep.\nx1,So wet.\n",
        "text,decoded\nSnow fell.,So deep.\nRain fell.,So wet.\n",
    ],
)
def test_an_id_of_another_name_is_known_by_its_values(tmp_path, content):
    (tmp_path / "out.csv").write_text(content)
    assert beside(tmp_path / "out.csv") == ["So wet.", None, "So deep."]


@pytest.mark.parametrize(
    ("content", "ids", "message"),
    [
        ("rank,decoded\n3,So deep.\n1,So wet.\n2,So icy.\n", [1, 2, 3], "'rank' has the values of 'id'"),
        ("uid,decoded\n9,So deep.\n7,So wet.\n8,So icy.\n", ["007", "008", "009"], "such as '9'"),
        ("x3,So deep.\nx1,So wet.\nx2,So icy.\n", SOURCES.id, "has no header"),
        ("id,decoded\nx1,So wet.\n", ["x1", "x2", "x1"], "different sources with the id 'x1'"),
    ],
)
def test_a_pairing_in_doubt_is_refused(tmp_path, content, ids, message):
    (tmp_path / "out.csv").write_text(content)
    with pytest.raises(SummLensError, match=message):
        beside(tmp_path / "out.csv", SOURCES.assign(id=ids))


def test_an_id_that_matches_nothing_is_named(tmp_path):
    (tmp_path / "out.csv").write_text("request_id,decoded\nr9,So wet.\nr4,So icy.\nr7,So deep.\n")
    found = read(SOURCES, Reading(summary_files={"m": tmp_path / "out.csv"}))
    assert found.notes == ["out.csv was paired in order, as its column request_id identifies no example."]


def test_references_by_id_reach_every_row_of_long_form(tmp_path):
    (tmp_path / "ref.csv").write_text("id,reference\n1,So wet.\n")
    frame = pd.DataFrame({"id": 1, "text": "Rain fell.", "model": ["a", "b"], "prediction": ["Wet.", "Dry."]})
    assert examples(frame, reference_files=[tmp_path / "ref.csv"]) == [
        ("1", "Rain fell.", {"reference": "So wet.", "a": "Wet.", "b": "Dry."})
    ]


@pytest.mark.parametrize(
    "table",
    ["ticket\nT-1\nT-2\nT-3\n", "id\na\nb\nc\n", "uid,score\na,0.5\nb,0.25\nc,1\n", "page\n" + "x/1f" * 9 + "\n"],
)
def test_a_table_of_ids_or_scores_is_not_taken_for_summaries(aligned, table):
    (side := aligned / "out.csv").write_text(table)
    with pytest.raises(SummLensError, match="has no column of summaries"):
        examples(aligned / "src", summary_files={"m": side})


@pytest.mark.parametrize(("name", "text"), [("summary", "Rain"), ("bart", "Rain."), ("bart", "下雨了")])
def test_summaries_of_one_word_are_still_summaries(aligned, name, text):
    (side := aligned / "out.csv").write_text(f"{name}\n" + f"{text}\n" * 3)
    assert [own["m"] for _, _, own in examples(aligned / "src", summary_files={"m": side})] == [text] * 3
