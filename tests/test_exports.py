import csv
import json
import resource
import shutil
import signal
import subprocess
import sys

import datasets
import openpyxl
import pyarrow.parquet as pq
import pytest

import summlens
from summlens import SummLensError
from summlens.pipeline.basics.files import written_whole
from tests.stores import pair, read_jsonl

LINES = [
    '{"id": "007", "document": "Zoë said \\"no\\",\\nthen left.", "summary:reference": "=1+1", '
    '"n": -5, "when": "2024-01-05"}',
    '{"document":"Rain fell.","id":"1e5","summary:reference":"Rain fell.","n":1.50,"tags":["a",2.0],"mixed":"x"}',
    '{"id": "NA", "document": "<r>Hail</r>", "summary:reference": "@home https://example.org", '
    '"mixed": 3, "=sum": true}',
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    (folder / "in.jsonl").write_text("\n".join(LINES) + "\n", encoding="utf-8")
    return summlens.score(folder / "in.jsonl", folder / "store", preset="lexical")


def test_kept_and_dropped_together_are_the_input_byte_for_byte(store, tmp_path):
    store.filter(tmp_path / "kept.jsonl", tmp_path / "dropped.jsonl", range={"lexical": (1, None)})
    assert (tmp_path / "kept.jsonl").read_text("utf-8").splitlines() == [LINES[1]]
    assert (tmp_path / "dropped.jsonl").read_text("utf-8").splitlines() == [LINES[0], LINES[2]]


def test_parquet_keeps_types_and_gives_both_files_one_schema(store, tmp_path):
    result = store.filter(tmp_path / "kept.parquet", tmp_path / "dropped.parquet", range={"lexical": (1, None)})
    kept, dropped = pq.read_table(tmp_path / "kept.parquet"), pq.read_table(tmp_path / "dropped.parquet")
    assert kept.schema == dropped.schema
    assert dropped.select(["id", "n", "when", "mixed", "=sum"]).to_pydict() == {
        "id": ["007", "NA"],
        "n": [-5, None],
        "when": ["2024-01-05", None],
        "mixed": [None, "3"],
        "=sum": [None, True],
    }
    assert "as JSON text: tags, mixed" in result.remarks[0]


def test_csv_guards_formulas_and_says_so(store, tmp_path):
    result = store.filter(tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["id", "document", "summary:reference", "n", "when", "tags", "mixed", "'=sum"]
    assert rows[0] == ["007", 'Zoë said "no",\nthen left.', "'=1+1", "-5", "2024-01-05", "", "", ""]
    assert rows[1][3:6] == ["1.50", "", '["a", 2.0]']
    assert "3 cells would run as formulas" in result.remarks[0] and "JSONL is the exact form" in result.remarks[0]


def test_every_xlsx_cell_is_a_string(store, tmp_path):
    store.filter(tmp_path / "all.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "all.xlsx").active.iter_rows())
    assert {cell.data_type for row in rows for cell in row if cell.value is not None} == {"s"}
    assert [cell.value for cell in rows[1][:4]] == ["007", 'Zoë said "no",\nthen left.', "=1+1", "-5"]
    assert [cell.value for cell in rows[3][1:3]] == ["<r>Hail</r>", "@home https://example.org"]


@pytest.mark.parametrize(("ending", "kind"), [("jsonl", "json"), ("parquet", "parquet"), ("csv", "csv")])
def test_an_export_loads_in_datasets(demo, tmp_path, ending, kind):
    demo.filter(tmp_path / f"kept.{ending}", tmp_path / "dropped.jsonl", keep="50%")
    loaded = datasets.load_dataset(kind, data_files=str(tmp_path / f"kept.{ending}"), cache_dir=tmp_path, split="train")
    dropped = read_jsonl(tmp_path / "dropped.jsonl")
    everything = [json.loads(demo.example(row)["records"][0]) for row in range(60)]
    assert loaded.to_list() == [row for row in everything if row not in dropped]


@pytest.mark.parametrize(
    ("text", "ending", "message"),
    [
        ("word " * 7000, "xlsx", "Row 2 of the sheet would have 35,000 characters in document"),
        *(("Rain \ud83d.", e, "surrogate") for e in ("csv", "parquet", "xlsx")),
    ],
)
def test_what_a_format_cannot_hold_is_refused_and_nothing_is_written(score, tmp_path, text, ending, message):
    store = score([pair("Hail.", "x", "Hail."), pair(text, "x", "y")], preset="lexical")
    with pytest.raises(SummLensError, match=message):
        store.filter(tmp_path / "kept.jsonl", tmp_path / f"dropped.{ending}", range={"lexical": (1, 1)})
    assert list(tmp_path.iterdir()) == []


def test_no_file_is_overwritten_unasked_and_the_input_never(store, tmp_path):
    moved = shutil.copy(store.folder.parent / "in.jsonl", tmp_path / "moved.jsonl")
    (tmp_path / "link.jsonl").symlink_to(moved)
    (tmp_path / "other.jsonl").write_text("mine")
    (tmp_path / "folder.jsonl").mkdir()
    refusals = [
        ([moved], True, "never overwritten"),
        ([tmp_path / "link.jsonl"], True, "never overwritten"),
        ([tmp_path / "other.jsonl"], False, "add --overwrite"),
        ([tmp_path / "a.jsonl", tmp_path / "." / "a.jsonl"], True, "two outputs"),
        ([store.folder / "scores" / "000000.parquet"], True, "inside the store"),
        ([tmp_path / "folder.jsonl"], True, "is a folder"),
        ([tmp_path / "kept.txt"], False, "gives no format"),
    ]
    for paths, overwrite, message in refusals:
        with pytest.raises(SummLensError, match=message):
            store.filter(*paths, overwrite=overwrite)
    assert (moved.read_text("utf-8").splitlines(), (tmp_path / "other.jsonl").read_text()) == (LINES, "mine")
    store.filter(tmp_path / "other.jsonl", overwrite=True)
    assert len(read_jsonl(tmp_path / "other.jsonl")) == 3


def test_an_input_that_was_edited_since_is_still_never_overwritten(score):
    store = score([pair("Rain fell.", "x", "Rain.")], preset="lexical")
    (edited := store.folder.parent / "rows.jsonl").write_text("edited")
    with pytest.raises(SummLensError, match="never overwritten"):
        store.filter(edited, overwrite=True)


def test_parquet_never_takes_true_for_a_number(score, tmp_path):
    store = score(
        [pair("Rain.", "x", "y") | {"a": a, "b": b} for a, b in (([2.5], 2.5), ([1, True], True))], preset="lexical"
    )
    store.filter(tmp_path / "all.parquet")
    assert pq.read_table(tmp_path / "all.parquet", columns=["a", "b"]).to_pylist()[1] == {"a": "[1, true]", "b": "true"}


def test_a_negative_number_from_a_csv_is_no_formula(tmp_path):
    (tmp_path / "in.csv").write_text("document,summary,logprob,sum\nRain fell.,Rain.,-0.5e-3,-1+1\n")
    summlens.score(tmp_path / "in.csv", tmp_path / "store", preset="lexical").filter(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1] == "Rain fell.,Rain.,-0.5e-3,'-1+1"


@pytest.mark.parametrize(("name", "room"), [("a.xlsx", 1000), ("a.xlsx", 5000), ("a.parquet", 1000), ("a.csv", 100)])
def test_a_full_disk_gives_one_message(store, tmp_path, name, room):
    done = subprocess.run(
        [sys.executable, "-B", "-m", "summlens", "filter", store.folder, "-o", tmp_path / name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    [message] = done.stderr.splitlines()
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert message.startswith(f"{tmp_path / name} cannot be written")


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_export_leaves_no_draft_beyond_the_next_one(store, tmp_path, blow):
    dying = (
        "import os; from summlens import cli; from summlens.pipeline.formats.writing import writers as formats\n"
        f"formats._fill = lambda *_: os.kill(os.getpid(), {blow:d}); cli.main()"
    )
    subprocess.run([sys.executable, "-c", dying, "filter", store.folder, "-o", tmp_path / "a.xlsx"])
    assert any(tmp_path.iterdir()) == (blow == signal.SIGKILL)
    with written_whole(tmp_path / "b.txt") as draft:
        draft.write_text("One that is still being written is left alone.")
        store.filter(tmp_path / "c.jsonl")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.txt", "c.jsonl"]
