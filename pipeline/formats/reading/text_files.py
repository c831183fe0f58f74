"""Sources in plain text: one a line, or in a folder, one a file."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.decoding import text_lines, unpacked
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.records import Record, Table, to_json


def one_a_line(files: list[Path], how: Reading) -> Table:
    def records(path: Path) -> Iterator[Record]:
        blanks = []  # those at the very end are no examples
        for number, line in enumerate(text_lines(path, how), 1):
            blanks.append(Record(f"{path}, line {number}", to_json({"document": line.rstrip("\n")})))
            if line.strip():
                if len(blanks) > 1 and len(files) > 1 and not how.side_files:  # which would have to be as long
                    raise SummLensError(
                        f"{path} has paragraphs, and files that are named hold one source a line.\n"
                        "If each file is one source, give their folder."
                    )
                yield from blanks
                blanks.clear()

    return Table(chain.from_iterable(map(records, files)))


def one_a_file(folder: Path, files: list[Path], how: Reading) -> Table:
    def record(path: Path) -> Record:
        name = unpacked(path.relative_to(folder) if path.is_relative_to(folder) else path).with_suffix("").as_posix()
        own_id = {} if how.id_file else {"id": name}
        return Record(str(path), to_json(own_id | {"document": "".join(text_lines(path, how)).rstrip("\n")}))

    return Table(map(record, files))
