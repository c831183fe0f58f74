import os

import pytest

from summlens import SummLensError
from summlens.pipeline.read import read
from tests.stores import pair, results, write_jsonl

GOOD = '{"document": "Rain fell.", "summary:a": "Rain."}\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no examples"),
        (GOOD * 2 + '{"document": "Rai\n' + GOOD, "line 3 is not valid JSON"),
        (GOOD + "[1]\n", "line 2 is not a JSON object"),
        (GOOD + '{"document": {"a": 1}}\n', "line 2: document must be a text"),
        ('{"body": "x", "summary:a": "y"}', "no source column. Its columns are: body, summary:a.\n.*--document body"),
        ('{"document": "x", "gpt": "y"}', "no summary column.*\n.*--summary gpt"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    (tmp_path / "in.jsonl").write_text(content)
    with pytest.raises(SummLensError, match=message):
        read(tmp_path / "in.jsonl")


def test_a_file_from_windows_reads_as_a_clean_one(tmp_path):
    (tmp_path / "clean.jsonl").write_text(GOOD * 2)
    (tmp_path / "saved.jsonl").write_text(f"{GOOD}\n{GOOD}\n", encoding="utf-8-sig", newline="\r\n")
    assert list(read(tmp_path / "saved.jsonl")) == list(read(tmp_path / "clean.jsonl"))


def test_ids_stay_as_typed(tmp_path):
    ids = ['"007"', "1e5", '"2024-01-05"', '"NA"', "null", "12345678901234567890"]
    (tmp_path / "in.jsonl").write_text("".join(f'{{"id": {id}, {GOOD[1:]}' for id in ids))
    assert [e.id for e in read(tmp_path / "in.jsonl")] == ["007", "1e5", "2024-01-05", "NA", "4", ids[-1]]


def test_columns_can_be_named(tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [{"k": "x", "body": ["One.", "Two."], "gold": "A", "out": "B", "n": 2}])
    [example] = read(path, document="body", reference="gold", summaries=["out"], id="k")
    assert (example.id, example.document, example.metadata) == ("x", "One.\nTwo.", {"n": "2"})
    assert example.summaries == {"reference": "A", "out": "B"}


def test_a_system_that_starts_late_is_kept_and_missing_outputs_stay_missing(score):
    scores = score(
        [pair("Rain fell.", "Rain."), pair("Hail fell.", "Hail.") | {"summary:late": "Ice."}], preset="lexical"
    ).scores()
    late = scores[scores.system == "late"]
    assert [list(flags) for flags in late["flags"]] == [["empty_summary"], []]


def test_each_row_is_kept_exactly_even_with_half_a_surrogate_pair(score):
    store = score([pair("Rain \ud83d fell.", "Rain fell.") | {"extra": {"deep": [1.50, None]}}], preset="lexical")
    found = results(store)[0]
    assert found.scores.lexical == 1
    assert found.example["record"] + "\n" == (store.folder.parent / "rows.jsonl").read_text()


@pytest.mark.parametrize("later", [GOOD, GOOD + GOOD.replace("Rain", "Hail")])
def test_a_file_that_changes_under_a_run_is_noticed(tmp_path, later):
    (path := tmp_path / "in.jsonl").write_text(GOOD * 2)
    source = read(path)
    path.write_text(later)
    with pytest.raises(SummLensError, match="changed while"):
        list(source)


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SummLensError, match="a pipe"):
        read(tmp_path / "pipe")
