"""Folders side by side, tables without a header, JSON by id or by column, and pipes."""

import gzip
import io
import json
import shutil

import pandas as pd
import pytest

from summlens import SummLensError
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from tests.reading.inputs import DOCUMENTS, OTHERS, SUMMARIES, examples

IDS = ["a1", "b2", "c3"]
FRAME = pd.DataFrame({"id": IDS, "text": DOCUMENTS, "summary": SUMMARIES})
EXPECTED = [(id, text, {"reference": summary}) for id, text, summary in FRAME.to_numpy().tolist()]


def write_texts(folder, texts, name="{}.txt"):
    folder.mkdir(parents=True)
    for id, text in zip(IDS, texts, strict=False):
        (folder / name.format(id)).write_text(text + "\n")
    return folder


@pytest.mark.parametrize("name", ["{}.txt", "{}.md", "{}_summary.txt", "{}.summary.txt"])
def test_folders_are_paired_by_name(tmp_path, name):
    documents = write_texts(tmp_path / "set" / "News Articles", DOCUMENTS)
    summaries = write_texts(tmp_path / "set" / "Summaries", SUMMARIES, name)
    zipped = shutil.make_archive(tmp_path / "set", "zip", tmp_path, "set")
    for given in (tmp_path / "set", zipped, [documents, summaries], [summaries, documents]):
        assert examples(given) == EXPECTED
    assert examples(documents, reference_files=[summaries]) == EXPECTED
    assert examples(FRAME[["id", "text"]], reference_files=[summaries]) == EXPECTED


def test_a_folder_for_each_system_where_one_file_is_missing_or_stray(tmp_path):
    write_texts(tmp_path / "docs", DOCUMENTS)
    write_texts(tmp_path / "outputs" / "bart", SUMMARIES)
    write_texts(tmp_path / "t5", OTHERS[:2])
    assert examples(tmp_path)[2] == ("c3", DOCUMENTS[2], {"bart": SUMMARIES[2], "t5": None})
    (tmp_path / "t5" / "d4.txt").write_text("Stray.")
    with pytest.raises(SummLensError, match=r"d4\.txt has no source of that name"):
        examples(tmp_path)


def test_folders_of_topics_are_all_sources(tmp_path):
    write_texts(tmp_path / "sport", DOCUMENTS)
    write_texts(tmp_path / "tech", DOCUMENTS)
    assert len(examples(tmp_path, needs_summaries=False)) == 6


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx"])
def test_a_table_without_a_header_loses_no_row(tmp_path, ending):
    frame, path = FRAME.assign(kind="article"), tmp_path / f"in.{ending}"
    if ending == "xlsx":
        frame.to_excel(path, header=False, index=False)
    else:
        frame.to_csv(path, header=False, index=False, sep="\t" if ending == "tsv" else ",")
    assert examples(path, id="1", document="2", references=["3"]) == EXPECTED
    with pytest.raises(SummLensError, match=r"column 1, column 2, column 3, column 4\.\n.*--document 2 --summary 3$"):
        examples(path, document=DOCUMENTS[0])


def test_columns_go_by_number_under_a_header_too(tmp_path):
    FRAME.set_axis(["Case", "Full report", "In brief"], axis=1).to_csv(tmp_path / "in.csv", index=False)
    assert examples(tmp_path / "in.csv", id="1", document="2", references=["3"]) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table")),
        *(FRAME.set_index("id").to_json(orient=orient) for orient in ("columns", "index", "split")),
        json.dumps({"name": "dev set", **FRAME.to_dict("list"), "more": [{"n": 1}] * 3}),
    ],
    ids=range(8),
)
def test_json_by_id_or_by_column(tmp_path, text):
    (tmp_path / "in.json").write_text(text)
    assert examples(tmp_path / "in.json") == EXPECTED


def test_columns_of_unequal_length_are_refused(tmp_path):
    (tmp_path / "in.json").write_text(json.dumps({"text": DOCUMENTS, "summary": SUMMARIES[:2]}))
    with pytest.raises(SummLensError, match="3 in text, 2 in summary"):
        examples(tmp_path / "in.json")


@pytest.mark.parametrize("name", ["out.json", "out.csv"])
def test_summaries_by_id_need_no_header(tmp_path, name):
    series = FRAME.set_index("id").summary[::-1]
    (tmp_path / name).write_text(series.to_json() if name == "out.json" else series.to_csv(header=False))
    assert examples(FRAME[["id", "text"]], reference_files=[tmp_path / name]) == EXPECTED


def pipe(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_standard_input_is_known_by_its_content(monkeypatch):
    lines = FRAME.to_json(orient="records", lines=True).encode()
    tables = [FRAME.to_csv(index=False, sep=mark).encode("utf-16") for mark in ",\t"]
    for content in (lines, gzip.compress(lines), FRAME.to_json(indent=1).encode(), FRAME.to_parquet(), *tables):
        pipe(monkeypatch, content)
        assert examples(["-"]) == examples("-") == EXPECTED
    pipe(monkeypatch, "\n".join(SUMMARIES).encode())
    assert examples(FRAME[["id", "text"]], reference_files=["-"]) == EXPECTED
    pipe(monkeypatch, lines + b"{")
    with pytest.raises(SummLensError, match=r"^stdin, line 4 is not valid JSON"):
        examples("-")


def test_several_files_are_told_apart_by_a_facet(tmp_path):
    FRAME[:1].to_csv(tmp_path / "news.csv", index=False)
    FRAME[1:].to_parquet(tmp_path / "sport.parquet", index=False)
    assert [own.metadata["file"] for own in read(f"{tmp_path}/*", Reading())] == ["news", "sport", "sport"]
