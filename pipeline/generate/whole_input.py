"""Adds summaries to a whole input."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.basics.progress import Advance, Progress
from summlens.pipeline.formats.reading.columns import PREFIX, grows_by_rows
from summlens.pipeline.formats.reading.read import Input
from summlens.pipeline.formats.reading.records import Record
from summlens.pipeline.formats.writing.outputs import rows_output, write_all
from summlens.pipeline.formats.writing.writers import Dataset
from summlens.pipeline.generate.choices import ORACLE, summariser_for
from summlens.pipeline.generate.journal import Journal, journal_beside
from summlens.pipeline.generate.summariser import Request, Style, Summariser, Written
from summlens.pipeline.text.analyser import Analyser

_WINDOW = 256  # examples that are sorted by length together


@dataclass(frozen=True)
class Generated:
    path: Path
    columns: list[str]  # those that were added; none in long form, where rows are
    cut: dict[str, int]  # by system: the sources of which only the start was read
    missing: dict[str, int]  # by system: the examples that got no summary
    remarks: list[str]


def prepare(given: Input, models: dict[str, str], language: str) -> dict[str, Summariser]:
    """Finds every model, so that a mistyped one is named before the long work."""
    taken = {
        *given.rows.systems,
        REFERENCE,
        *(name.removeprefix(PREFIX) for name in given.rows.columns.names if name.startswith(PREFIX)),
    }
    for system, model in models.items():
        if system in taken:
            raise SummLensError(f"The system {system} is there already. Give another name: --model NAME={model}")
        if model == ORACLE and REFERENCE not in given.rows.systems:
            raise SummLensError(f"The oracle needs references, and {given.name} has none. Name them with --reference.")
    analyse = Analyser(language)
    return {system: summariser_for(model, analyse) for system, model in models.items()}


def generate(
    given: Input, summarisers: dict[str, Summariser], style: Style, output: Path, progress: Progress
) -> Generated:
    """Empties `summarisers`, so that only one model is in memory at a time."""
    settings = {system: f"{summariser.key}|{style}" for system, summariser in summarisers.items()}
    cut, missing = dict.fromkeys(settings, 0), dict.fromkeys(settings, 0)
    with journal_beside(output) as journal:

        def kept(example: Example) -> dict[str, Written]:
            found = {system: journal.get(own, _request(example)) for system, own in settings.items()}
            return {system: written for system, written in found.items() if written is not None}

        def summaries(example: Example) -> dict[str, str | None]:
            return dict.fromkeys(settings) | {system: written.text for system, written in kept(example).items()}

        done = Counter(system for example in given for system in kept(example))
        for system, own in settings.items():
            with progress(system, len(given.sizes), done[system]) as advance:
                _fill(journal, own, given, summarisers.pop(system), style, advance)
        for system, written in chain.from_iterable(kept(example).items() for example in given):
            cut[system] += written.was_cut
            missing[system] += not written.text

        is_long = grows_by_rows(given.rows.columns.roles)
        dataset = Dataset(lambda: _batches((_long if is_long else _wide)(given, summaries), 500), given.schema)
        remarks = write_all([rows_output(output, dataset.batches(), dataset)])
        journal.forget(settings.values(), map(_request, given))
    columns = [] if is_long else [PREFIX + system for system in settings]
    return Generated(output, columns, cut, missing, remarks)


def _request(example: Example) -> Request:
    return Request(example.document or "", example.references)


def _fill(journal: Journal, settings: str, given: Input, write: Summariser, style: Style, advance: Advance) -> None:
    waiting = (request for request in map(_request, given) if journal.get(settings, request) is None)
    for requests in _batches(waiting, _WINDOW):
        for batch in write(requests, style):
            journal.add(settings, [(requests[i], written) for i, written in batch.items()])
            advance(len(batch))


def _wide(given: Input, summaries: Callable[[Example], dict[str, str | None]]) -> Iterator[str]:
    for example in given:
        added = {PREFIX + system: text for system, text in summaries(example).items()}
        yield from (Record("", record).with_values(added).text for record in example.records)


def _long(given: Input, summaries: Callable[[Example], dict[str, str | None]]) -> Iterator[str]:
    """The rows as they were, then a row for each new summary. It has no other column: one may judge a summary."""
    rows, columns = given.rows, given.rows.columns
    numbers = sorted(chain.from_iterable(example.record_numbers for example in given))
    yield from (rows.spool[number].text for number in numbers)
    for example in given:
        identity = Record("", example.records[0]).only(
            {columns.id, columns.document, *columns.instructions, *columns.references}
        )
        for system, text in summaries(example).items():
            yield identity.with_values({str(columns.system): system, str(columns.summary): text}).text


def _batches[T](items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
