"""Every form of one small dataset must read as the same examples, or be refused by name."""

import csv
import datetime
import decimal
import gzip
import io
import json
import os

import datasets
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import summlens
from summlens import SummLensError
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from tests.reading.inputs import EXPECTED, GOOD, ROWS, examples
from tests.stores import pair, write_jsonl


def table(delimiter=",", header=tuple(ROWS[0]), above=(), between=()):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [*above, header, *(line for row in ROWS for line in (row.values(), *between))]
    )
    return text.getvalue()


def lines(**options):
    return "".join(json.dumps(row, ensure_ascii=False) + "\r\n\r\n" for row in ROWS).encode(**options)


FILES = {
    "bom.jsonl": lines(encoding="utf-8-sig"),
    "wide.jsonl": lines(encoding="utf-16"),
    "packed.jsonl.gz": gzip.compress(lines()),
    "lines.json": lines(),
    "list.json": json.dumps(ROWS, indent=2).encode(),
    "list.jsonl": json.dumps(ROWS).encode(),
    "fenced.csv": f"```csv\n{table()}```\n".encode(),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}).encode(),
    "clean.csv": table().encode(),
    "packed.csv.gz": gzip.compress(table().encode()),
    "excel.CSV": table(
        ";", ["ID", " Article", "HIGHLIGHTS"], [["Summaries of May", "", ""], []], [["", "", ""]]
    ).encode("cp1252"),
    "semicolons.tsv": table(";").encode(),
    "unicode.tsv": table("\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert examples(tmp_path / name) == EXPECTED


def test_a_workbook_is_searched_for_its_sheet_of_examples(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for name in ("May", "June"):
        sheet = book.create_sheet(name)
        for row in [["A title"], [], list(ROWS[0]), *(list(row.values()) for row in ROWS)]:
            sheet.append(row)
        book.save(tmp_path / f"{name}.xlsx")
    assert examples(tmp_path / "May.xlsx") == examples(tmp_path / "June.xlsx", sheet="June") == EXPECTED
    with pytest.raises(SummLensError, match="Name one with --sheet: May, June"):
        examples(tmp_path / "June.xlsx")


def test_frames_datasets_parquet_and_patterns(tmp_path):
    frame, dataset = pd.DataFrame(ROWS), datasets.Dataset.from_list(ROWS)
    datasets.DatasetDict(train=dataset.select([0]), test=dataset).save_to_disk(tmp_path / "saved")
    (tmp_path / "repository").mkdir()
    frame.to_parquet(tmp_path / "repository" / "test.parquet")
    frame[:1].to_parquet(tmp_path / "repository" / "train.parquet")
    parts = [write_jsonl(tmp_path / f"part{i}.jsonl", [row]) for i, row in enumerate(ROWS)]
    for given in (
        frame,
        frame.set_index("id"),
        dataset,
        tmp_path / "repository" / "test.parquet",
        parts,
        f"{tmp_path}/part*.jsonl",
    ):
        assert examples(given) == EXPECTED
    for folder in ("saved", "repository"):
        assert examples(tmp_path / folder, split="test") == EXPECTED
        with pytest.raises(SummLensError, match="has the splits train, test"):
            examples(tmp_path / folder)


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_a_dataset_on_the_hub_is_streamed(tmp_path, monkeypatch, ending):
    getattr(pd.DataFrame(ROWS), f"to_{ending}")(tmp_path / f"test.{ending}", index=False)
    load, hub = datasets.load_dataset_builder, {"someone/news": str(tmp_path)}
    monkeypatch.setattr(datasets, "load_dataset_builder", lambda name, config: load(hub[name], config))
    assert examples("someone/news", split="test") == EXPECTED


def test_the_types_of_a_parquet_input_come_back_in_its_export(tmp_path):
    original = pa.table(
        {
            "text": ["Rain fell.", "Hail fell."],
            "summary": ["Rain.", None],
            "when": pa.array([datetime.datetime(2024, 1, 5, 12, tzinfo=datetime.UTC), None]),
            "day": [datetime.date(2024, 1, 5), None],
            "small": pa.array([0.1, None], pa.float32()),
            "price": [decimal.Decimal("1.50"), None],
            "raw": [b"\xff\x00", None],
        }
    )
    pq.write_table(original, tmp_path / "in.parquet")
    summlens.score(tmp_path / "in.parquet", tmp_path / "store", preset="lexical").filter(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").equals(original)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "", "holds no examples"),
        ("a.jsonl", GOOD * 39_999 + '{"document": "Rai\n' + GOOD, "line 40000 is not valid JSON"),
        ("a.jsonl", GOOD + "[1]\n", "line 2 is not a JSON object"),
        (
            "a.jsonl",
            '{"body": "x", "summary:a": "y"}',
            "no source column. Its columns are: body, summary:a.\n.*--document body",
        ),
        ("a.jsonl", '{"document": "x", "gpt": "y"}', "no summary column.*\n.*--summary gpt"),
        ("a.jsonl", json.dumps(pair("x" * 10_000_001, "y")), "10,000,001 characters in document, and the limit is"),
        ("a.jsonl.gz", GOOD, "cannot be read"),
        (
            "a.csv",
            "article,text,summary\na,b,c\n",
            r"more than one possible source column \(article, text\).*\n.*--document",
        ),
        (
            "a.csv",
            "text,summary\nRain,fell\nHail,fell\nSnow, then sleet,fell\n",
            "row 4 has 3 cells under a header of 2",
        ),
        ("a.csv", 'text,summary\nRain,fell\n"Hail,fell\n', "quotation mark out of place"),
        ("a.csv", "text,summary,summary\na,b,c\n", "more than one column named 'summary'"),
        ("a.jsonl", json.dumps({"document": "x"} | {f"summary:{n}": "y" for n in range(1001)}), "has 1,001 systems"),
        ("a.xlsx", "not a workbook", "not a workbook"),
        ("a.parquet", "not Parquet at all", "cannot be read"),
        ("a.txt", "Rain fell.", "gives no format"),
    ],
    ids=range(15),
)
def test_a_fault_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(SummLensError, match=message):
        examples(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "how"), [("data/dev", {}), ("dev.jsonl", {"split": "test"}), ("tests/dev", {"split": "test"})]
)
def test_a_mistyped_path_is_not_looked_up_on_the_hub(name, how):
    with pytest.raises(SummLensError, match=f"There is no file {name}"):
        examples(name, **how)


def test_spaces_after_commas_and_lists_in_cells(tmp_path):
    (tmp_path / "in.csv").write_text("""text, summary\n"['One.', 'Two.']", "Yes, both"\n"['a', 1, 'b']", Not texts\n""")
    assert examples(tmp_path / "in.csv") == [
        ("0", "One.\nTwo.", {"reference": "Yes, both"}),
        ("1", "['a', 1, 'b']", {"reference": "Not texts"}),
    ]


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    with pytest.raises(SummLensError, match="a pipe"):
        examples(tmp_path / "pipe.jsonl")


def test_a_file_that_changes_under_a_run_changes_nothing(tmp_path):
    (path := tmp_path / "in.jsonl").write_text(GOOD * 2)
    source = read(path, Reading())
    path.write_text(GOOD.replace("Rain", "Hail"))
    assert [example.document for example in source] == ["Rain fell."] * 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("He stole £210,000 from 摧帆涟窘 last year.", "utf-8"),
        ("He stole £210,000 from Zoë’s café last year.", "cp1252"),
        ("Река вышла из берегов и затопила город.", "cp1251"),
        ("川が氾濫して、町は水につかった。", "cp932"),
        ("Powódź zniszczyła most, a rząd obiecał pomoc mieszkańcom Łodzi.", "cp1250"),
        ("Hükümet, İstanbul'da köprünün yıkıldığını açıkladı.", "cp1254"),
        ("Η κυβέρνηση ανακοίνωσε νέα μέτρα για τις πλημμύρες.", "cp1253"),
        ("정부는 홍수 피해를 입은 주민들에게 지원을 약속했다.", "cp949"),
        ("政府承諾向洪水災民提供援助。", "big5"),
        ("He said the café wasn’t open — “sorry”.", "mac_roman"),
    ],
)
def test_no_encoding_is_taken_for_another_and_a_guess_is_named(tmp_path, text, encoding):
    (tmp_path / "in.csv").write_text(f'text,summary\n"{text}",x\n', encoding=encoding)
    assert examples(tmp_path / "in.csv")[0][1] == text
    notes = read(tmp_path / "in.csv", Reading()).notes
    assert [note.startswith("in.csv is not UTF-8, and was read as") for note in notes] == [True] * (encoding != "utf-8")
    assert read(tmp_path / "in.csv", Reading(encoding=encoding)).notes == []


def test_a_first_accent_that_straddles_the_sample_is_utf_8(tmp_path):
    text = "a" * (4_000_000 - len("text,summary\n") - 1) + "ë"
    (tmp_path / "in.csv").write_text(f"text,summary\n{text},A note\n", encoding="utf-8")
    assert examples(tmp_path / "in.csv", document="text")[0][1][-2:] == "aë"


def test_tsv_with_late_quoting_and_with_none(tmp_path):
    quoted = 'He said "hi", twice,\nand left.'
    pd.DataFrame({"text": ["Rain fell."] * 210 + [quoted], "summary": " An indent."}).to_csv(
        tmp_path / "a.tsv", sep="\t"
    )
    assert examples(tmp_path / "a.tsv")[210:] == [("210", quoted, {"reference": " An indent."})]
    (tmp_path / "b.tsv").write_text('text\tsummary\n"Hi," he said.\tA greeting.\n')
    assert examples(tmp_path / "b.tsv")[0][1] == '"Hi," he said.'


def test_several_files_come_in_counting_order_and_must_agree(tmp_path):
    for n in (1, 2, 10):
        (tmp_path / f"p{n}.csv").write_text(f"text,summary\nText {n},A note\n")
    assert [document for _, document, _ in examples(f"{tmp_path}/p*.csv")] == ["Text 1", "Text 2", "Text 10"]
    (tmp_path / "p3.csv").write_text("article,highlights\nText 3,A note\n")
    with pytest.raises(SummLensError, match=r"has the columns summary, text, but .* has article, highlights"):
        examples(f"{tmp_path}/p*.csv")


def test_one_example_may_have_a_list_of_its_own(tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(ROWS[0] | {"spans": [{"text": "Zoë"}, {"text": "café"}]}))
    assert examples(tmp_path / "in.json") == EXPECTED[:1]


def test_quotation_marks_in_a_tsv_without_quoting_join_no_rows(tmp_path):
    rows = [
        ("a1", '"It will pass, she said.', "She hopes."),
        ("a2", "Rain fell.", "Wet."),
        ("a3", 'Snow lay 4"', "Deep."),
    ]
    (path := tmp_path / "in.tsv").write_text("".join("\t".join(row) + "\n" for row in [("id", "text", "ref"), *rows]))
    assert examples(path) == [(id, text, {"reference": summary}) for id, text, summary in rows]
    path.write_text('text\tsummary\n"It will pass.\tShe hopes.\nSnow lay 4"\tIt is deep.\n')
    with pytest.raises(SummLensError, match="line 2 opens a quotation mark"):
        examples(path)
    path.write_text('id\ttext\tsummary\n1\t"Rain fell.\nRoads cl')
    with pytest.raises(SummLensError, match="quotation mark out of place"):
        examples(path)


def test_an_example_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "in.csv").write_text("text,a,b\nRain fell.,Summary: wet,Summary: rain\n")
    assert examples(tmp_path / "in.csv", summaries=["a"]) == [("0", "Rain fell.", {"a": "Summary: wet"})]


def test_control_characters_are_text(tmp_path):
    (tmp_path / "in.csv").write_text("text,summary\nRain fell.,\x1b[1mWet.\x1b[0m\n")
    assert examples(tmp_path / "in.csv") == [("0", "Rain fell.", {"reference": "\x1b[1mWet.\x1b[0m"})]


def test_ids_that_pandas_keeps_as_a_range_are_read(tmp_path):
    pd.DataFrame({"text": "Rain fell.", "summary": "Wet."}, pd.RangeIndex(5, 7, name="id")).to_parquet(
        tmp_path / "in.parquet"
    )
    assert [id for id, _, _ in examples(tmp_path / "in.parquet")] == ["5", "6"]


@pytest.mark.parametrize("option", ["split", "config", "sheet"])
def test_a_part_that_the_input_does_not_have_is_refused(tmp_path, option):
    pd.DataFrame(ROWS).to_csv(tmp_path / "news.csv", index=False)
    for given in (tmp_path / "news.csv", pd.DataFrame(ROWS)):
        with pytest.raises(SummLensError, match=f"has no {option}s, so --{option} test chooses nothing"):
            examples(given, **{option: "test"})
