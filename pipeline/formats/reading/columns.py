"""The roles that columns have, and the names that they usually go by, in any case."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.formats.reading.cells import is_nothing
from summlens.pipeline.formats.reading.instructions import Reading

PREFIX = "summary:"

SOURCE = r"document|article|dialogue|dialog|source|src|doc|text|transcript|(?:source|input)_text"
PASSAGES = r"(?:retriev(?:ed|al)_|source_)?(?:contexts?|passages|documents|docs|chunks)|ctxs|sources|passage_text"
CHAT = r"messages|conversations?|chat|turns|utterances|contents"
PROMPT = r"inputs?|(?:user_)?prompt"
REFERENCES = r"(?:references?|ref|gold|target|tgt|highlights|abstract)(?:_summary|_text)?_?\d?|summary_?\d"
EXPECTED = r"ground_truths?|ideal|expected(?:_output|_summary)?|reference_(?:answer|outputs?)"
SUMMARY = r"summary|summ"  # the reference, unless something else is
OUTPUT = r"(?:prediction|hypothesis|output|generated|candidate)(?:_summary|_text)?"
COMPLETION = r"(?:completion|response)(?:_text|_?[ab\d])?|chosen|rejected|(?:actual|model|llm)_?(?:output|response)"
ANSWER = r"(?:model_|generated_)?answer|generation|reply"
SEVERAL_OUTPUTS = r"summaries|predictions|outputs|responses|completions|generations|candidates|answers|choices"
SYSTEM = r"(?:system|model)(?:_name|_id)?"
SYSTEM_PROMPT = r"system(?:_?prompt|_?instruction|_?message)?|instructions"
REQUEST = r"instruction|question|query|user_input"
LABEL = re.compile(r"[\w.+-]{1,20}", re.ASCII)
LABEL_SAMPLE = 100
_KEY = re.compile(r"[!-~]*[A-Za-z0-9/=]")  # ASCII without a space or a last stop: Chinese has no spaces either
_ID = r"id|(?:doc|document|article|example|sample|paper)_?id|guid|fname"
_OTHER_ID = r"(?:\w{1,30}_)?(?:\w?id|uuid|idx|index|key|no|num|number|row)|#"
_INDEX = r"column_\d+|unnamed:_\d+|__index_level_\d+__"  # of pandas, which has no name of its own
_SYSTEM_COLUMN = PREFIX + r"_?(?!(?:[^_]+_){4})\S{1,60}(?<![.!?])"  # and not an answer that opens with "Summary:"
_MOST_LISTED, _LISTED_LENGTH = 20, 40


@dataclass(frozen=True)
class Columns:
    """Each is a column's name, or a path to a nested field."""

    document: str | None
    references: list[str]
    outputs: dict[str, str]  # by system
    system: str | None  # in long form: says whose summary a row holds
    summary: str | None  # and this holds it
    id: str | None
    metadata: list[str]
    names: list[str]  # of all of them
    paths: list[str] = field(default_factory=list)  # those that have to be searched for in each record
    instructions: list[str] = field(default_factory=list)
    finish_reasons: dict[str, str] = field(default_factory=dict)  # by column of summaries
    summary_metadata: dict[str, dict[str, str]] = field(default_factory=dict)  # by system, then by common name

    @property
    def roles(self) -> dict[str, str]:
        references = {PREFIX + REFERENCE + (f" {i + 1}" if i else ""): name for i, name in enumerate(self.references)}
        outputs = {"summary": self.summary} | {PREFIX + system: name for system, name in self.outputs.items()}
        roles = {"document": self.document, **references, **outputs, "system": self.system, "id": self.id}
        return {role: name for role, name in roles.items() if name}

    @property
    def summaries(self) -> list[str]:
        return [*filter(None, [self.summary]), *self.outputs.values()]


def grows_by_rows(roles: Mapping[str, str]) -> bool:
    """Whether another system's summary is another row, as in plain long form. Otherwise it is a `summary:` column."""
    is_nested = any("." in name or "[" in name for name in roles.values())
    return "system" in roles and not is_nested and roles["summary"] != roles.get("document")


def normalised(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


def is_like(name: str, *patterns: str) -> bool:
    return any(re.fullmatch(pattern, normalised(name)) for pattern in patterns)


def like(names: Iterable[str], *patterns: str) -> list[str]:
    return [name for name in names if is_like(name, *patterns)]


def listed(names: Sequence[str]) -> str:
    """For a message, which stays short whatever the names are."""
    short = [name if len(name) <= _LISTED_LENGTH else name[: _LISTED_LENGTH - 1] + "…" for name in names]
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(short[:_MOST_LISTED]) + more


def names_a_text(cell: str, how: Reading) -> bool:
    asked = [re.escape(normalised(name)) for name in how.named_columns if not name.isdecimal()]
    return is_like(cell, SOURCE, REFERENCES, SUMMARY, OUTPUT, _SYSTEM_COLUMN, *asked)


def names_a_role(cell: str, how: Reading) -> bool:
    return names_a_text(cell, how) or sounds_like_id(cell) or is_like(cell, PASSAGES, CHAT, PROMPT, COMPLETION, REQUEST)


def sounds_like_id(name: str) -> bool:
    return is_like(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name), _ID, _OTHER_ID)


def is_index(name: str) -> bool:
    return is_like(name, _INDEX)


def source_columns(names: list[str], how: Reading) -> list[str]:
    return like(names, re.escape(normalised(how.document)) if how.document else SOURCE)


def text_names(names: Iterable[str], how: Reading) -> list[str]:
    """Those that must be the same in all the files of one input. A file may lack a system."""
    return sorted(name for name in names if names_a_text(name, how) and not normalised(name).startswith(PREFIX))


def id_column(names: list[str], asked: str | None) -> str | None:
    """`custom_id` is the user's own name for a request, whose `id` is the provider's."""
    usual = ["custom_id", "id", _ID] if {"response", "result", "body"} & set(names) else ["id", _ID, "custom_id"]
    patterns = [re.escape(normalised(asked)), *usual] if asked else usual
    return next((name for pattern in patterns for name in like(names, pattern)), None)


def label_columns(rows: Sequence[dict[str, Any]]) -> set[str]:
    """Those of numbers or single words, such as `source: arxiv`: whatever their names, they are no texts."""
    values: dict[str, list[str]] = defaultdict(list)
    for row in rows[:LABEL_SAMPLE]:
        for name, value in row.items():
            if not is_nothing(value):
                values[name].append(str(value))
    return {name for name, own in values.items() if len(own) > 2 and all(map(LABEL.fullmatch, own))}


def holds_keys(name: str, rows: Sequence[dict[str, Any]], how: Reading) -> bool:
    """Ids or scores, under a name that does not say otherwise."""
    values = [str(row[name]).strip() for row in rows if not is_nothing(row.get(name))]
    return bool(values) and all(map(_KEY.fullmatch, values)) and not names_a_text(name, how)


def output_column(where: str, names: list[str], rows: Sequence[dict[str, Any]], wanted: str) -> str:
    """In a file of one system's summaries, or of references: the columns are narrowed down until one is left."""
    if wanted in names:
        return wanted
    own, other = (REFERENCES, OUTPUT) if wanted == PREFIX + REFERENCE else (OUTPUT, REFERENCES)
    labels = label_columns(rows)
    without_ids = [name for name in names if not is_index(name) and not sounds_like_id(name)]
    texts = [name for name in names if name not in labels and not sounds_like_id(name)]
    without_other_roles = [name for name in texts if not is_like(name, SOURCE, PASSAGES, PROMPT, REQUEST, other)]
    prose = [name for name in without_other_roles if any(" " in str(row.get(name)) for row in rows[:LABEL_SAMPLE])]
    named_texts = [name for name in texts if not is_index(name)]
    by_name = like(without_ids, own) or like(named_texts, COMPLETION, ANSWER)
    for found in (names, without_ids, named_texts, by_name, without_other_roles, prose):
        if len(found) == 1:
            return found[0]
    raise SummLensError(
        f"It is not clear which column of {where} holds its summaries: {listed(names)}.\nKeep only that one and the id."
    )
