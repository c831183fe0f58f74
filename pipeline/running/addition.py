"""Reading an input that is to be added to a store, in the light of what the store holds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.formats.reading.columns import PREFIX, SYSTEM, is_like, names_a_text
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import Input, is_no_input, read
from summlens.pipeline.running.matching import Matches, match
from summlens.pipeline.store.manifest import Manifest
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.stored import sample_records

_SAMPLE = 100


@dataclass(frozen=True)
class Addition:
    given: Input
    name: str
    roles: dict[str, str]
    matches: Matches
    renamed: str | None = None  # the system whose outputs were read as references, for being in a column `summary`
    has_own_columns: bool = True

    @property
    def systems(self) -> list[str]:
        return [self.renamed] if self.renamed else self.given.rows.systems

    def example(self, row: int) -> Example:
        example = self.given.rows.example(row)
        if not self.has_own_columns:
            example = replace(example, metadata={}, summary_metadata={})
        if self.renamed:
            text, flags = "\n".join(example.references) or None, example.flags.get(REFERENCE, [])
            example = replace(example, summaries={self.renamed: text}, references=[], flags={self.renamed: flags})
        return example


def read_addition(store: StoreReader, input: Any, how: Reading) -> Addition:
    manifest = store.manifest
    has_sources = "document" in manifest.columns
    if has_sources and is_no_input(input) and how.side_files and not how.id_file:
        return _beside_the_store(store, how)
    how = replace(how, by_names=partial(as_before, manifest), no_source=not has_sources and not how.document)
    how = replace(how, earlier=partial(sample_records, store))
    try:
        given = read(input, how)
    except SummLensError as refusal:
        given = _outputs_alone(input, how, refusal)
    roles = given.rows.columns.roles
    addition = Addition(given, given.name, roles, Matches())
    is_plain = roles.keys() == {"id", PREFIX + REFERENCE} and roles[PREFIX + REFERENCE].strip().lower() == "summary"
    if is_plain and has_sources and not how.references and given.marks:  # named as --summary-file would name it
        own_roles = {"id": roles["id"], PREFIX + given.name: roles[PREFIX + REFERENCE]}
        addition = replace(addition, roles=own_roles, renamed=given.name)
    if any((own.fingerprint, own.columns) == (given.fingerprint, addition.roles) for own in manifest.inputs):
        return addition  # it has been added before
    return replace(addition, matches=match(store, given, addition.systems))


def as_before(manifest: Manifest, how: Reading, names: list[str]) -> Reading:
    """Where the input has an earlier one's source column, its other columns keep their roles too."""
    free = set(names).difference(how.named_columns)
    for earlier in reversed(manifest.inputs):
        roles = {role: name for role, name in earlier.columns.items() if name in free}
        is_one_chat = len(set(roles.values())) < len(roles)
        if is_one_chat or ("document" not in roles and not how.no_source):
            continue
        references = [name for role, name in roles.items() if role.partition(" ")[0] == PREFIX + REFERENCE]
        outputs = [name for role, name in roles.items() if role.startswith("summary") and name not in references]
        if "system" not in roles and all(names_a_text(name, Reading()) for name in outputs):
            outputs = []  # they are recognised, along with any new ones
        elif "system" not in roles:
            outputs += [name for name in names if name.startswith(PREFIX) and name not in (*outputs, *references)]
        return replace(
            how,
            document=how.document or roles.get("document"),
            id=how.id or roles.get("id"),
            system_column=how.system_column or roles.get("system"),
            references=how.references or references,
            summaries=how.summaries or outputs,
        )
    return how


def _outputs_alone(input: Any, how: Reading, refusal: SummLensError) -> Input:
    """Reads an input without sources. One with a column that might hold them gets the first refusal."""
    if how.document or how.no_source:
        raise refusal
    try:
        given = read(input, replace(how, no_source=True))
    except SummLensError:
        raise refusal from None
    sample = list(islice(given.rows, _SAMPLE))
    longest = sum(max(len(text or "") for text in example.summaries.values()) for example in sample)
    for column in given.metadata:
        cells = [example.metadata.get(column.name) or "" for example in sample]
        if (
            sum(map(len, cells)) > longest
            and any(" " in cell or not cell.isascii() for cell in cells)
            and (len(set(cells)) > 1 or len(cells) == 1)
        ):
            raise SummLensError(f"{refusal}\nTo join only its summaries by id, give it as --summary-file NAME=FILE.")
    return given


def _beside_the_store(store: StoreReader, how: Reading) -> Addition:
    """Files of summaries are paired with the store's examples as they would be with an input's."""
    import pandas as pd

    examples = pd.DataFrame(_identities(store, how.id or "id"), dtype=object)
    named = [PREFIX + system for system in how.summary_files]
    try:
        given = read(examples, replace(how, no_source=True, summaries=named))
    except SummLensError as error:
        raise SummLensError(str(error).replace("DataFrame", f"the store {store.folder}")) from error
    roles = {role: name for role, name in given.rows.columns.roles.items() if role.startswith(PREFIX)}
    matches = Matches({example.record_numbers[0]: example.row for example in given.rows})
    return Addition(given, Path(how.side_files[0]).stem, roles, matches, has_own_columns=False)


def _identities(store: StoreReader, id_column: str) -> Iterator[dict[str, str | None]]:
    """All that another file might know an example by."""
    names = {own.name for own in store.manifest.metadata if not own.per_summary}
    names = {name for name in names if not names_a_text(name, Reading()) and not is_like(name, SYSTEM)}
    for shard in range(len(store.manifest.shards)):
        for own in store.read("examples", shard, columns=["id", "document", "metadata"]).to_pylist():
            cells = {name: cell for name, cell in own["metadata"] if name in names}
            yield (
                ({id_column: own["id"]} if "id" in store.manifest.columns else {})
                | {"document": own["document"]}
                | cells
            )
