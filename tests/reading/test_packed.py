"""Zip and zstd files read as what they hold."""

from zipfile import ZipFile

import pandas as pd
import pyarrow as pa
import pytest

from summlens import SummLensError
from summlens.pipeline.basics.files import marks_of
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read
from tests.reading.inputs import EXPECTED, ROWS, examples

CSV = pd.DataFrame(ROWS).to_csv(index=False).encode()


def zipped(path, members):
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", ["news.csv.zip", "news.csv.zst", "news.zip"])
def test_by_name_and_in_a_folder(tmp_path, name):
    path = tmp_path / name
    if name == "news.zip":
        zipped(path, {"set/a.parquet": pd.DataFrame(ROWS).to_parquet(), "__MACOSX/set/._a.parquet": "x"})
    elif path.suffix == ".zip":
        pd.DataFrame(ROWS).to_csv(path, index=False)
    else:
        path.write_bytes(pa.compress(CSV, "zstd", asbytes=True))
    for given in (path, tmp_path):
        assert examples(given) == EXPECTED
        assert read(given, Reading()).marks == marks_of(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(SummLensError, match=f"{name} cannot be read"):
        examples(path)


def test_an_archive_of_splits_or_of_documents_is_a_folder(tmp_path):
    splits = zipped(tmp_path / "set.zip", {"train.csv": "document,summary\nRain fell.,Rain.\n", "test.csv": CSV})
    assert examples(splits, split="test") == EXPECTED
    with pytest.raises(SummLensError, match="has the splits train, test"):
        examples(splits)
    documents = zipped(tmp_path / "docs.zip", {"a.txt": "Rain fell.\n\nRoads closed.", "b.txt": "Hail fell."})
    outputs = zipped(tmp_path / "out.zip", {"out.csv": "id,prediction\nb,Icy.\na,Wet.\n"})
    assert examples(documents, summary_files={"m": outputs}) == [
        ("a", "Rain fell.\n\nRoads closed.", {"m": "Wet."}),
        ("b", "Hail fell.", {"m": "Icy."}),
    ]


def test_what_was_unpacked_beside_its_archive_is_read_once(tmp_path):
    zipped(tmp_path / "download.zip", {"news.csv": CSV})
    (tmp_path / "news.csv").write_bytes(CSV)
    assert examples(tmp_path) == EXPECTED
    assert "download.zip/news.csv" in read(tmp_path, Reading()).notes[0]
