"""What is missing from an input or a store costs no more than itself, and is never taken for success."""

import pytest
from typer.testing import CliRunner

import summlens
from summlens.cli import cli
from summlens.pipeline.analysis.selection import EVERYTHING
from summlens.pipeline.store.labels import Label
from summlens.pipeline.store.manifest import shard_path
from tests.stores import read_jsonl, scored, write_jsonl

ROWS = [{"id": word, "document": f"{word} fell all day.", "summary": f"{word} fell."} for word in ("Rain", "Hail")]


def test_a_column_of_numbers_with_gaps_is_an_axis(tmp_path):
    rows = [ROWS[0] | {"rating": rating, "country": "NA"} for rating in ("2", "NA", "nan", "#N/A", "5")]
    queries = scored(tmp_path, rows, preset="lexical").queries
    assert queries.means(EVERYTHING, ["input:rating"]) == {"input:rating": 3.5}
    assert "input:country" not in queries.index.numbers
    assert queries.tally(EVERYTHING, "input:country") == {"NA": 5}


def test_a_run_without_any_score_fails(tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", [row | {"summary": ""} for row in ROWS])
    done = CliRunner().invoke(cli, ["score", str(path), "-o", str(tmp_path / "store"), "--preset", "lexical"])
    assert done.exit_code == 1 and "Nothing in rows has a score" in str(done.exception)
    assert "empty_summary, 2 of" in done.stdout and "serve" not in done.stdout


@pytest.mark.parametrize("table", ["scores", "examples", "alignments"])
@pytest.mark.parametrize("is_missing", [True, False])
def test_a_damaged_store_gives_its_labels(tmp_path, table, is_missing):
    store = scored(tmp_path, ROWS, preset="lexical")
    store.queries.labels.change("reference", {1: Label(faithful=False, note="No."), 0: Label(decision="keep")})
    store.export_labels(tmp_path / "whole.jsonl")
    path = shard_path(store.folder, table, 0)
    path.unlink() if is_missing else path.write_bytes(path.read_bytes()[:100])
    done = CliRunner().invoke(cli, ["labels", str(store.folder), "-o", str(tmp_path / "saved.jsonl")])
    assert (done.exit_code, done.stdout) == (0, "2 summaries have a label.\n")
    assert read_jsonl(tmp_path / "saved.jsonl") == read_jsonl(tmp_path / "whole.jsonl")


def test_a_label_that_has_moved_gets_no_wrong_row_from_a_damaged_store(tmp_path):
    scored(tmp_path, ROWS, preset="lexical").queries.labels.change("reference", {0: Label(faithful=True)})
    store = scored(tmp_path, ROWS[::-1], preset="lexical", rescore=True)
    shard_path(store.folder, "examples", 0).unlink()
    assert summlens.open(store.folder).labelled()[["row", "id"]].to_numpy().tolist() == [[None, "Rain"]]
