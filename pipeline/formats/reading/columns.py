"""Which column holds what: as the user says, or by the usual names, in any case."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.formats.reading.cells import is_nothing
from summlens.pipeline.formats.reading.instructions import Reading

PREFIX = "summary:"

_SOURCE = r"document|article|dialogue|dialog|source|src|doc|text|transcript|(?:source|input)_text"
_REFERENCE = r"(?:references?|ref|gold|target|tgt|highlights|abstract)(?:_summary|_text)?_?\d?|summary_?\d"
_SUMMARY = r"summary|summ"  # the reference, unless something else is
_OUTPUT = r"(?:prediction|hypothesis|output|generated|candidate)(?:_summary|_text)?"
_SYSTEM = r"(?:system|model)(?:_name|_id)?"
LABEL = re.compile(r"[\w.+-]{1,20}", re.ASCII)
LABEL_SAMPLE = 100
_KEY = re.compile(r"[!-~]*[A-Za-z0-9/=]")  # ASCII without a space or a last stop: Chinese has no spaces either
_ID = r"id|(?:doc|document|article|example|sample|paper)_?id|guid|fname"
_OTHER_ID = r"(?:\w{1,30}_)?(?:\w?id|uuid|idx|index|key|no|num|number|row)|#"
_INDEX = r"column_\d+|unnamed:_\d+|__index_level_\d+__"  # of pandas, which has no name of its own
_SYSTEM_COLUMN = PREFIX + r"_?(?!(?:[^_]+_){4})\S{1,60}(?<![.!?])"  # and not an answer that opens with "Summary:"


@dataclass(frozen=True)
class Columns:
    document: str | None
    references: list[str]
    outputs: dict[str, str]  # by system. In long form there is one, and `system` says whose it is.
    system: str | None
    id: str | None
    metadata: list[str]
    names: list[str]  # of all of them

    @property
    def roles(self) -> dict[str, str]:
        references = {PREFIX + REFERENCE + (f" {i + 1}" if i else ""): name for i, name in enumerate(self.references)}
        outputs = {"summary" if self.system else PREFIX + system: name for system, name in self.outputs.items()}
        roles = {"document": self.document, **references, **outputs, "system": self.system, "id": self.id}
        return {role: name for role, name in roles.items() if name}


def _key(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


def _like(names: Iterable[str], *patterns: str) -> list[str]:
    return [name for name in names if any(re.fullmatch(pattern, _key(name)) for pattern in patterns)]


def _system_of(name: str) -> str:
    return name.strip()[len(PREFIX) :].strip() if _key(name).startswith(PREFIX) else name


def names_a_text(cell: str, how: Reading) -> bool:
    asked = map(re.escape, map(_key, how.named_columns))
    return bool(_like([cell], _SOURCE, _REFERENCE, _SUMMARY, _OUTPUT, _SYSTEM_COLUMN, *asked))


def names_a_role(cell: str, how: Reading) -> bool:
    return names_a_text(cell, how) or sounds_like_id(cell)


def sounds_like_id(name: str) -> bool:
    return bool(_like([re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)], _ID, _OTHER_ID))


def is_index(name: str) -> bool:
    return bool(_like([name], _INDEX))


def source_columns(names: list[str], how: Reading) -> list[str]:
    return _like(names, re.escape(_key(how.document)) if how.document else _SOURCE)


def text_names(names: Iterable[str], how: Reading) -> list[str]:
    """Those that must be the same in all the files of one input. A file may lack a system."""
    return sorted(name for name in names if names_a_text(name, how) and not _key(name).startswith(PREFIX))


def id_column(names: list[str], asked: str | None) -> str | None:
    return next(iter(_like(names, re.escape(_key(asked or "id"))) or _like(names, _ID)), None)


def label_columns(rows: Sequence[dict[str, Any]]) -> set[str]:
    """Those of numbers or single words, such as `source: arxiv`: whatever their names, they are no texts."""
    values: dict[str, list[str]] = defaultdict(list)
    for row in rows[:LABEL_SAMPLE]:
        for name, value in row.items():
            values[name] += [] if is_nothing(value) else [str(value)]
    return {name for name, own in values.items() if len(own) > 2 and all(map(LABEL.fullmatch, own))}


def holds_keys(name: str, rows: Sequence[dict[str, Any]], how: Reading) -> bool:
    """Ids or scores, under a name that does not say otherwise."""
    values = [str(row[name]).strip() for row in rows if not is_nothing(row.get(name))]
    return bool(values) and all(map(_KEY.fullmatch, values)) and not names_a_text(name, how)


def output_column(where: str, names: list[str], rows: Sequence[dict[str, Any]], wanted: str) -> str:
    """In a file of one system's summaries, or of references."""
    labels = label_columns(rows)
    keys = [name for name in names if is_index(name) or sounds_like_id(name)]
    texts = [name for name in names if name not in labels and name not in keys]
    own, other = (_REFERENCE, _OUTPUT) if wanted == PREFIX + REFERENCE else (_OUTPUT, _REFERENCE)
    left = [name for name in texts if not _like([name], _SOURCE, other)]
    prose = [name for name in left if any(" " in str(row.get(name)) for row in rows[:LABEL_SAMPLE])]
    plain = [name for name in names if name not in keys]
    for found in ([wanted] * (wanted in names), names, plain, texts, _like(plain, own), left, prose):
        if len(found) == 1:
            return found[0]
    raise SummLensError(
        f"It is not clear which column of {where} holds its summaries: {', '.join(names)}.\n"
        "Keep only that one and the id."
    )


def choose_columns(
    where: str, names: list[str], labels: set[str], how: Reading, *, may_be_long: bool = True
) -> Columns:
    def refusal(problem: str, flag: str, options: list[str]) -> SummLensError:
        spare = [name for name in options if not _like([name], _ID, PREFIX + ".*")] or names
        return SummLensError(
            f"{where} has {problem}. Its columns are: {', '.join(names)}.\n"
            f"Name one with {flag}, for example: {flag} {spare[0]}"
        )

    def named(flag: str, asked: Iterable[str | None]) -> list[str]:
        found = []
        for name in filter(None, asked):
            matches = [name] if name in names else _like(names, re.escape(_key(name)))
            if len(matches) != 1:
                raise refusal(f"no column {name!r}", flag, names)
            found += matches
        return found

    def one(what: str, flag: str, found: list[str]) -> list[str]:
        if len(found) > 1:
            raise refusal(f"more than one possible {what} column ({', '.join(found)})", flag, found)
        return found

    document, id, system = (
        named("--document", [how.document]),
        named("--id", [how.id]),
        named("--system-column", [how.system_column]),
    )
    references, outputs = named("--reference", how.references), named("--summary", how.summaries)
    free = [name for name in names if name not in (*document, *id, *system, *references, *outputs)]
    texts = [name for name in free if name not in labels]
    if not document and not how.no_source:
        document = one("source", "--document", _like(free, "document") or _like(texts, _SOURCE))
        if not document:
            raise refusal("no source column", "--document", free)

    own_reference = PREFIX + "_?" + REFERENCE
    references += [name for name in _like(outputs, own_reference) if name not in references]
    if not references:
        references = _like(free, own_reference) or _like(texts, _REFERENCE)
        if len({_key(name).rstrip("_0123456789") for name in references}) > 1:  # summary1 and summary2 go together
            one("reference", "--reference", references)
    beside = [PREFIX + name for name in how.summary_files]
    prefixed = [name for name in _like(free, PREFIX + ".+") if name not in (*references, *beside)]
    plain = _like(free, _SUMMARY)
    if may_be_long and not system and not prefixed and len(outputs or plain + _like(free, _OUTPUT)) == 1:
        system = one("system", "--system-column", _like(free, _SYSTEM))
    if not references and not (system and not outputs and not _like(free, _OUTPUT)):
        references, plain = one("reference", "--reference", plain), []
    if not how.summaries:
        unprefixed = plain + _like(free, _OUTPUT)
        outputs = [name for name in unprefixed if not (prefixed and name in labels)] + prefixed
    if system and beside:
        raise SummLensError(
            f"{where} has a row for each system in {system[0]}, so --summary-file cannot be added to it."
        )
    outputs += [name for name in beside if name not in outputs]
    outputs = [name for name in outputs if name not in references]
    if system and len(one("summary", "--summary", outputs)) != 1:
        raise refusal(f"no column of summaries for the systems in {system[0]}", "--summary", free)
    if not references and not outputs and how.needs_summaries:
        if set(names) <= {*document, id_column(names, how.id)}:
            raise SummLensError(
                f"{where} has no summary column, only: {', '.join(names)}.\n"
                "Name the summaries with --summary-file NAME=FILE, or the references with --reference-file FILE."
            )
        problem = "no summary column (--summary can be repeated, and --reference names the references)"
        raise refusal(problem, "--summary", [name for name in free if name not in document])

    by_system = {_system_of(name): name for name in outputs}
    if len(by_system) < len(set(outputs)) or (references and REFERENCE in by_system):
        raise refusal("two columns for one system", "--summary", outputs)
    key = id[0] if id else id_column(free, None)
    metadata = [name for name in names if name not in (*document, *references, *outputs, *system, key)]
    return Columns(next(iter(document), None), references, by_system, next(iter(system), None), key, metadata, names)
