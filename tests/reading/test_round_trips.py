"""Tables written by pandas, `csv` and `datasets` from random rows read back as those rows, or are refused by name."""

import csv
import json
import random

import datasets
import numpy as np
import pandas as pd
import pytest

from summlens import SummLensError
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read

PIECES = [
    *("rain", "The mill shut.", "Summary:", "text", "article", "id", "None of it", "Zoë", "川", "🙂", "007", "1e5"),
    *(",", ", ", ";", "|", "\t", "\n", "\r\n", '"', '""', "'", "\\", "\\n", "[", "]", "['", "=", "-", "'-", "#"),
    *(" ", " ", " ", "\u2028", "\x1b[0m", "\x85"),
]
IDS = ["007", "7", "1e5", "2101.10", "2101.1", "NA", "None", "2024-01-05", "a b", "x,y", "-3", "12345678901234567890"]


def text(rng, pieces):
    """Never blank, and never a list."""
    parts = rng.choices(pieces, k=rng.randint(0, 6))
    parts.insert(rng.randint(0, len(parts)), "wet day")
    joined = "".join(parts)
    return joined + "." if joined.rstrip().endswith("]") else joined


def random_rows(rng, banned=""):
    pieces = rng.sample([piece for piece in PIECES if not set(piece) & set(banned)], rng.randint(2, 12))
    has_lists = rng.random() < 0.4
    names = ["document", "reference", "prediction", *rng.sample(["id", "note", "rating"], rng.randint(0, 3))]
    rng.shuffle(names)
    rows = [
        {
            "id": own,
            "document": text(rng, pieces),
            "reference": [text(rng, pieces) for _ in range(rng.randint(0, 3))] if has_lists else text(rng, pieces),
            "prediction": text(rng, pieces) if rng.random() < 0.8 else None,
            "note": rng.choice(["article", "summary", "NA", None, text(rng, pieces)]),
            "rating": rng.choice([1.5, 2.25, None]),
        }
        for own in rng.sample(IDS, rng.randint(1, 8))
    ]
    return [{name: row[name] for name in names} for row in rows]


def with_lists(rows, spell):
    return [{name: spell(own) if isinstance(own, list) else own for name, own in row.items()} for row in rows]


def by_csv(rows, path, rng):
    with path.open("w", newline="", encoding=rng.choice(["utf-8", "utf-16"])) as file:
        delimiter = "\t" if path.suffix == ".tsv" else rng.choice(",;|\t")
        writer = csv.DictWriter(
            file, rows[0], delimiter=delimiter, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        )
        writer.writeheader()
        writer.writerows(with_lists(rows, rng.choice([json.dumps, repr])))


def by_pandas_text(rows, path, rng):
    frame = pd.DataFrame(with_lists(rows, rng.choice([list, lambda own: np.array(own, object), np.array])))
    separator = "\t" if path.suffix == ".tsv" else rng.choice(",;")
    frame.to_csv(path, sep=separator, index=rng.random() < 0.5, na_rep=rng.choice(["", "NaN", "NULL"]))


def by_joining(rows, path, rng):
    lines = [rows[0], *(row.values() for row in with_lists(rows, json.dumps))]
    path.write_text("".join("\t".join(str(cell or "") for cell in line) + "\n" for line in lines), encoding="utf-8")


def by_pandas_json(rows, path, rng):
    orient = rng.choice(["records", "records", "table", "columns", "index", "split", "values"])
    pd.DataFrame(rows).to_json(path, orient=orient, force_ascii=rng.random() < 0.5, indent=rng.choice([0, 2]))
    return orient not in ("records", "table")


def dataset(rows):
    datasets.disable_progress_bars()
    return datasets.Dataset.from_list(rows)


WRITERS = {
    "csv.csv": by_csv,
    "csv.tsv": by_csv,
    "joined.tsv": by_joining,
    "pandas.csv": by_pandas_text,
    "pandas.csv.bz2": by_pandas_text,
    "pandas.tsv": by_pandas_text,
    "pandas.json": by_pandas_json,
    "pandas.jsonl": lambda rows, path, _: pd.DataFrame(rows).to_json(path, orient="records", lines=True),
    "pandas.parquet": lambda rows, path, _: pd.DataFrame(rows).to_parquet(path),
    "pandas.xlsx": lambda rows, path, rng: pd.DataFrame(rows).to_excel(path, index=rng.random() < 0.5),
    "datasets.csv": lambda rows, path, _: dataset(rows).to_csv(path),
    "datasets.json": lambda rows, path, _: dataset(rows).to_json(path),
    "datasets.parquet": lambda rows, path, _: dataset(rows).to_parquet(path),
    "datasets": lambda rows, path, _: dataset(rows).save_to_disk(path),
}
BANNED = {"joined.tsv": "\t\n\r", "pandas.xlsx": "="}  # what the writer itself would not keep


def meaning(number, row):
    references = row["reference"] if isinstance(row["reference"], list) else [row["reference"]]
    return row.get("id", str(number)), row["document"], references, row["prediction"]


@pytest.mark.parametrize("name", WRITERS)
def test_random_rows_read_back(tmp_path, name):
    refused = 0
    for seed in range(runs := 10 if name.startswith("datasets") else 40):
        rng = random.Random(f"{name} {seed}")
        rows, path = random_rows(rng, BANNED.get(name, "")), tmp_path / str(seed) / name
        path.parent.mkdir()
        may_be_refused = WRITERS[name](rows, path, rng) is True
        try:
            found = read(path.parent if seed % 2 and path.is_file() else path, Reading())
        except SummLensError as error:
            assert name in str(error) or str(path.parent) in str(error)
            refused += not may_be_refused
            continue
        examples = [(e.id, e.document, e.references, e.summaries["prediction"]) for e in found]
        assert examples == [meaning(number, row) for number, row in enumerate(rows)], seed
    assert refused <= (runs // 10 if name.endswith(".tsv") else 0)


@pytest.mark.parametrize("seed", range(120))
def test_a_file_of_summaries_in_any_order_is_paired_rightly_or_refused(tmp_path, seed):
    rng = random.Random(seed)
    count = rng.randint(2, 9)
    ids = rng.choice([IDS[2:], range(count), range(1, count + 1), range(100, 1000, 7)])
    key, theirs = rng.choice(["id", "uid", "qid", "Sample No", "case"]), rng.choice(["id", "doc_id", None])
    frame = pd.DataFrame({key: rng.sample(ids, count), "document": [f"Day {i}, wet." for i in range(count)]})
    frame["decoded"] = [text(rng, PIECES) if i == 0 or rng.random() < 0.8 else None for i in range(count)]
    frame[[key, "document"]].rename(columns={key: theirs or key}).to_csv(tmp_path / "in.csv", index=rng.random() < 0.5)
    kept = rng.choice([[key, "decoded"], ["document", "decoded"], ["decoded"]])
    side = frame[kept].sample(frac=1, random_state=seed) if (is_shuffled := rng.random() < 0.7) else frame[kept]
    has_index = (is_shuffled and len(kept) == 1) or rng.random() < 0.5
    (side.reset_index(drop=True) if len(kept) > 1 else side).to_csv(tmp_path / "out.csv", index=has_index)
    try:
        found = read(tmp_path / "in.csv", Reading(summary_files={"m": tmp_path / "out.csv"}))
    except SummLensError as error:
        assert "out.csv" in str(error) and (key == "case" or len(kept) == 1), error
    else:
        assert [e.summaries["m"] for e in found] == [own if isinstance(own, str) else None for own in frame.decoded]
