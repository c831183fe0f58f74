"""Every form of one small dataset must read as the same examples."""

import csv
import datetime
import decimal
import gzip
import io
import json
import os
from dataclasses import astuple

import datasets
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import summlens
from summlens import SummLensError
from summlens.pipeline.reading.options import Reading
from summlens.pipeline.reading.read import read
from tests.stores import demo_rows, pair, read_jsonl, results, write_jsonl

ROWS = [
    {"id": "007", "article": 'Zoë said "no", twice;\nthen she left the café.', "highlights": "Zoë refused – twice."},
    {"id": "1e5", "article": "Rain fell; roads closed, and it cost €5.", "highlights": "Rain closed roads."},
    {"id": "NA", "article": '"Hail," he said.', "highlights": None},
]
EXPECTED = [(row["id"], row["article"], {"reference": row["highlights"]}) for row in ROWS]
GOOD = '{"document": "Rain fell.", "summary:a": "Rain."}\n'


def examples(given, **how):
    return [(e.id, e.document, e.summaries) for e in read(given, Reading(**how))]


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
    for folder in ("saved", "repository"):  # the second is streamed by the very call that the hub gets
        assert examples(tmp_path / folder, split="test") == EXPECTED
        with pytest.raises(SummLensError, match="has the splits train, test"):
            examples(tmp_path / folder)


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


def test_spaces_after_commas_and_lists_in_cells(tmp_path):
    (tmp_path / "in.csv").write_text("""text, summary\n"['One.', 'Two.']", "Yes, both"\n"['a', 1, 'b']", Not texts\n""")
    assert examples(tmp_path / "in.csv") == [
        ("0", "One.\nTwo.", {"reference": "Yes, both"}),
        ("1", "['a', 1, 'b']", {"reference": "Not texts"}),
    ]


def test_numbers_become_axes_and_few_short_values_facets():
    columns = {"year": range(30), "stars": [1, 2] * 15, "genre": "news", "essay": "word " * 20}
    found = read(pd.DataFrame({"text": "Rain fell.", "summary": "It rained.", **columns}), Reading()).metadata
    assert list(map(astuple, found)) == [
        ("year", True, False),
        ("stars", True, True),
        ("genre", False, True),
        ("essay", False, False),
    ]


def test_the_language_is_judged_by_the_source_or_else_a_summary():
    frame = pd.DataFrame({"document": ["Rain fell.", None], "summary:a": ["It rained.", "Il a plu."]})
    assert list(read(frame, Reading()).sample_texts()) == ["Rain fell.", "Il a plu."]


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    with pytest.raises(SummLensError, match="a pipe"):
        examples(tmp_path / "pipe.jsonl")


def test_a_file_that_changes_under_a_run_changes_nothing(tmp_path):
    (path := tmp_path / "in.jsonl").write_text(GOOD * 2)
    source = read(path, Reading())
    path.write_text(GOOD.replace("Rain", "Hail"))
    assert [example.document for example in source] == ["Rain fell."] * 2


def test_ids_stay_as_typed(tmp_path):
    ids = ['"007"', "1e5", '"2024-01-05"', '"NA"', "null", "12345678901234567890"]
    (tmp_path / "in.jsonl").write_text("".join(f'{{"id": {id}, {GOOD[1:]}' for id in ids))
    assert [id for id, _, _ in examples(tmp_path / "in.jsonl")] == ["007", "1e5", "2024-01-05", "NA", "4", ids[-1]]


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


def test_a_system_that_starts_late_is_kept_and_missing_outputs_stay_missing(tmp_path):
    (tmp_path / "in.jsonl").write_text(GOOD * 50_000 + '{"document": "Hail fell.", "summary:b": "Ice."}')
    late = [summaries["b"] for _, _, summaries in examples(tmp_path / "in.jsonl")]
    assert late == [None] * 50_000 + ["Ice."]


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


def test_tsv_with_late_quoting_and_with_none(tmp_path):
    quoted = 'He said "hi", twice,\nand left.'
    pd.DataFrame({"text": ["Rain fell."] * 210 + [quoted], "summary": " An indent."}).to_csv(
        tmp_path / "a.tsv", sep="\t"
    )
    assert examples(tmp_path / "a.tsv")[210:] == [("210", quoted, {"reference": " An indent."})]
    (tmp_path / "b.tsv").write_text('text\tsummary\n"Hi," he said.\tA greeting.\n')
    assert examples(tmp_path / "b.tsv")[0][1] == '"Hi," he said.'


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


def test_several_files_come_in_counting_order_and_must_agree(tmp_path):
    for n in (1, 2, 10):
        (tmp_path / f"p{n}.csv").write_text(f"text,summary\nText {n},A note\n")
    assert [document for _, document, _ in examples(f"{tmp_path}/p*.csv")] == ["Text 1", "Text 2", "Text 10"]
    (tmp_path / "p3.csv").write_text("article,highlights\nText 3,A note\n")
    with pytest.raises(SummLensError, match=r"has the columns summary, text, but .* has article, highlights"):
        examples(f"{tmp_path}/p*.csv")


def test_json_by_column_is_not_taken_for_one_example(tmp_path):
    pd.DataFrame(ROWS).to_json(tmp_path / "in.json")
    with pytest.raises(SummLensError, match="laid out by column"):
        examples(tmp_path / "in.json")
