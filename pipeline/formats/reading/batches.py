"""The requests of a batch, joined with its results on `custom_id`, as OpenAI, Anthropic and others write them."""

from collections.abc import Iterable, Iterator
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.chats import Answer, answer_in
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.records import Record, Spool

KEY = "custom_id"
_REQUESTS = ("body", "params")
_RESULTS = ("response", "result")


def is_request(values: dict[str, Any]) -> bool:
    return KEY in values and any(isinstance(values.get(name), dict) for name in _REQUESTS)


def is_result(values: dict[str, Any]) -> bool:
    has_outcome = any(isinstance(values.get(name), dict) for name in _RESULTS) or bool(values.get("error"))
    return KEY in values and has_outcome and not is_request(values)


def answer_of(result: dict[str, Any]) -> Answer:
    return next(filter(None, (answer_in(result.get(name)) for name in _RESULTS)), Answer(None))


class Results:
    """By id. A request that failed and was sent again counts with its answer."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._spool = Spool()
        self.places: dict[str, int] = {}
        self.answered: set[str] = set()
        for record in records:
            values = record.checked()
            key, is_answered = _key(record, values), answer_of(values).text is not None
            if key in self.answered and is_answered:
                raise SummLensError(
                    f"{record.place} is a second answer to the request {key[:80]!r}.\n"
                    "If these are several systems' results, give one file of requests, "
                    "and each file of results as --summary-file NAME=FILE."
                )
            if key not in self.answered:
                self.places[key] = len(self._spool)
                self._spool.add(record)
            if is_answered:
                self.answered.add(key)

    def __iter__(self) -> Iterator[Record]:
        return (self._spool[place] for place in self.places.values())

    def get(self, key: str) -> Record | None:
        return self._spool[self.places[key]] if key in self.places else None


def joined_batch(requests: Iterable[Record], result_records: Iterable[Record], how: Reading) -> Iterator[Record]:
    """Each request as it was written, followed by the fields of its result."""
    results, seen = Results(result_records), dict[str, int]()
    for request in requests:
        values = request.checked()
        key = _key(request, values)
        asked = hash(str([values.get(name) for name in _REQUESTS]))
        if key in seen:
            if seen[key] != asked:
                raise SummLensError(
                    f"{request.place} is another request with the {KEY} {key[:80]!r}, so results cannot be joined.\n"
                    "Score one batch, and give each of the others to `summlens add`."
                )
            continue  # it was sent again
        seen[key] = asked
        result = results.get(key)
        yield request.with_fields(result.only(result.values().keys() - values.keys())) if result else request
    if unknown := [key for key in results.places if key not in seen]:
        raise SummLensError(f"{len(unknown):,} of the results have no request, such as {unknown[0][:80]!r}.")
    if missing := len(seen.keys() - results.answered):
        how.notes.append(f"{missing:,} of the {len(seen):,} requests failed or have no result, and count as missing.")


def _key(record: Record, values: dict[str, Any]) -> str:
    if values.get(KEY) is None:
        raise SummLensError(f"{record.place} has no {KEY}, by which requests and results are joined.")
    return str(values[KEY])
