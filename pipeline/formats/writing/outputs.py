"""Writes files for the user: all of them or none, and never over what they did not mean to lose."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import marks_of, written_whole
from summlens.pipeline.formats.writing.dataset import EXACT, Batches, Dataset, NewColumnsError
from summlens.pipeline.formats.writing.writers import writer_for

Output = tuple[Path, Callable[[Path], list[str]]]  # where, and what writes it to a draft and says what to know


def rows_output(path: Path, batches: Batches, dataset: Dataset) -> Output:
    write = writer_for(path)
    return path, lambda draft: write(draft, batches, dataset)


def text_output(path: Path, text: str) -> Output:
    def write(draft: Path) -> list[str]:
        draft.write_text(text, encoding="utf-8")
        return []

    return path, write


def write_all(outputs: Sequence[Output]) -> list[str]:
    remarks = []
    try:
        with ExitStack() as drafts:
            for path, write in outputs:
                remarks += [f"{path.name}: {remark}" for remark in write(drafts.enter_context(written_whole(path)))]
    except NewColumnsError:
        return write_all(outputs)  # a dataset raises it only once
    except UnicodeEncodeError as error:
        near = ascii(error.object[max(0, error.start - 20) : error.end + 20])
        raise SummLensError(f"{path} cannot hold the half of a surrogate pair in {near}. {EXACT}") from None
    except OSError as error:
        raise SummLensError(f"{path} cannot be written: {error.strerror or error}.") from error
    return remarks


def check_places(paths: list[Path], input_marks: list[str], *, overwrite: bool) -> None:
    for i, path in enumerate(paths):
        if any(str(path.resolve()).casefold() == str(other.resolve()).casefold() for other in paths[:i]):
            raise SummLensError(f"{path} is named for two outputs. Give each its own file.")
        if path.is_dir():
            raise SummLensError(f"{path} is a folder. Give another name.")
        if path.is_file() and set(marks_of(path)) & set(input_marks):
            raise SummLensError(f"{path} holds the input, which is never overwritten. Give another name.")
        if path.exists() and not overwrite:
            raise SummLensError(f"{path} exists. Give another name, or add --overwrite.")
