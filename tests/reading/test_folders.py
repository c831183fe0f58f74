"""A folder reads as its files would, and none of them is lost or passed over in silence."""

import datasets
import pandas as pd
import pytest

import summlens
from summlens import SummLensError
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from tests.reading.inputs import EXPECTED, ROWS, examples
from tests.stores import write_jsonl


def test_no_file_of_a_folder_can_be_overwritten(tmp_path):
    (data := tmp_path / "set" / "data").mkdir(parents=True)
    files = [write_jsonl(data / "train.jsonl", ROWS), write_jsonl(data / "test.jsonl", ROWS[:1])]
    store = summlens.score(data.parent, data.parent / "store", preset="lexical", split="train")
    for path in files:
        with pytest.raises(SummLensError, match="holds the input"):
            store.filter(path, overwrite=True)
    assert examples(data.parent, split="train") == EXPECTED
    assert read(data.parent, Reading(split="train")).notes == []  # the store is no part of it


def test_every_file_is_read_whatever_its_name_and_format(tmp_path):
    pd.DataFrame(ROWS[:1]).to_csv(tmp_path / "part2.csv", index=False)
    write_jsonl(tmp_path / "part10.jsonl", ROWS[1:2])
    pd.DataFrame(ROWS[2:]).to_parquet(tmp_path / "test.parquet")
    for name in ("README.md", ".hidden.csv", "notes.txt"):
        (tmp_path / name).write_text("Not examples.")
    assert examples(tmp_path) == EXPECTED
    assert read(tmp_path, Reading()).notes == [f"These files of {tmp_path} were not read: notes.txt."]
    assert examples(tmp_path, split="test") == EXPECTED[2:]
    assert "notes.txt, part10.jsonl, part2.csv" in read(tmp_path, Reading(split="test")).notes[0]


def test_a_text_file_in_a_folder_is_one_source_unless_it_is_a_split(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "road test.txt").write_text("Rain fell.\n\nRoads closed.\n")
    (docs / "train 1.md").write_text("Hail fell.\n")
    (docs / "out.txt").write_text("Wet.\nIcy.\n")
    sides = {"summary_files": {"m": docs / "out.txt"}}
    assert examples(docs, **sides) == [
        ("road test", "Rain fell.\n\nRoads closed.", {"m": "Wet."}),
        ("train 1", "Hail fell.", {"m": "Icy."}),
    ]
    with pytest.raises(SummLensError, match="give their folder"):
        examples(f"{docs}/*.txt", needs_summaries=False)
    (docs / "test.txt").write_text("Snow fell.\nFog came.\n")
    assert [document for _, document, _ in examples(docs, split="test", **sides)] == ["Snow fell.", "Fog came."]


def test_the_card_of_a_dataset_says_which_files_make_a_config(tmp_path):
    (tmp_path / "README.md").write_text(
        "---\nconfigs:\n"
        + "".join(f"- config_name: {n}\n  data_files:\n  - split: hard\n    path: {n}.csv\n" for n in ("en", "de"))
        + "---\n"
    )
    pd.DataFrame(ROWS).to_csv(tmp_path / "en.csv", index=False)
    pd.DataFrame(ROWS[:1]).to_csv(tmp_path / "de.csv", index=False)
    assert examples(tmp_path, config="en") == examples(tmp_path, config="en", split="hard") == EXPECTED
    with pytest.raises(SummLensError, match="Config name is missing"):
        examples(tmp_path)


def test_arrow_files_without_their_state(tmp_path):
    datasets.Dataset.from_list(ROWS).save_to_disk(tmp_path)
    (tmp_path / "state.json").unlink()
    assert examples(tmp_path) == EXPECTED


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(SummLensError, match="has no file that can be read"):
        examples(tmp_path)
