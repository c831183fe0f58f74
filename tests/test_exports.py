import csv
import json
import resource
import shutil
import signal
import subprocess
import sys
from xml.etree import ElementTree

import datasets
import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import summlens
from summlens import SummLensError
from summlens.pipeline.basics.files import written_whole
from summlens.pipeline.formats.writing.dataset import Dataset
from summlens.pipeline.formats.writing.outputs import rows_output, write_all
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


TEXTS = [
    "=1+1",
    "+SUM(A1:A2)",
    "@home",
    "-2+3",
    '=HYPERLINK("x","y")',
    'Zoë said "no",\nthen left. 川 🙂',
    "<b>Hail</b>",
]
LOOKALIKES = ["007", "1e5", "2024-01-05", "TRUE", "3/4", "12%"]
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_finds_users_text_still_text(score, tmp_path):
    texts = TEXTS + LOOKALIKES
    store = score([{"document": "Rain fell.", "summary": "Rain.", "remark": text} for text in texts], preset="lexical")
    store.filter(tmp_path / "sheet.xlsx", tmp_path / "none.jsonl")
    store.filter(tmp_path / "table.csv")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    for file in (["sheet.xlsx"], ["--infilter=CSV:44,34,76", "table.csv"]):  # commas, quotes and UTF-8
        command = ["soffice", profile, "--headless", "--convert-to", "fods", *file]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    def remarks(name):
        """Each one's type, formula and text."""
        rows = ElementTree.parse(tmp_path / name).iter(_ODF % "table" + "table-row")
        return [
            (
                cell.get(_ODF % "office" + "value-type"),
                cell.get(_ODF % "table" + "formula"),
                "\n".join("".join(line.itertext()) for line in cell),
            )
            for cell in [row[2] for row in list(rows)[1 : len(texts) + 1]]
        ]

    assert remarks("sheet.fods") == [("string", None, text) for text in texts]
    guarded = [f"'{text}" if text[0] in "=+-@" else text for text in TEXTS]
    in_csv = remarks("table.fods")
    assert in_csv[: len(TEXTS)] == [("string", None, text) for text in guarded]
    assert not any(formula for _, formula, _ in in_csv)  # CSV has no types, so 007 may become a number


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats(-9, 9) | st.text('a,"\n\r=1-é', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=3,
)


@settings(max_examples=50)
@given(st.lists(st.dictionaries(st.sampled_from("abc"), _VALUES, min_size=1), min_size=1, max_size=4))
def test_taking_the_columns_from_the_first_batch_changes_no_file(tmp_path_factory, rows):
    batches, folder = [[json.dumps(row)] for row in rows], tmp_path_factory.mktemp("guess")

    def written(name, unwritten):
        try:
            write_all([rows_output(folder / name, batches[::2], Dataset(lambda: batches, None, unwritten))])
        except SummLensError as error:
            return str(error)
        return pq.read_table(folder / name) if name.endswith("parquet") else (folder / name).read_bytes()

    for name in ("a.parquet", "a.csv"):
        assert written(name, batches[1::2]) == written(name, None)
    with (folder / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        for row, found in zip(rows[::2], csv.DictReader(file), strict=True):
            assert all(found[name] in (own, f"'{own}") for name, own in row.items() if isinstance(own, str))
