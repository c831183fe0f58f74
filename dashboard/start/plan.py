"""From what was chosen in the browser to a preview and a command. The browser never supplies the command's words."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from joblib import cpu_count

from summlens.dashboard.start.workspace import LINES, Workspace
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shell import command_line
from summlens.pipeline.basics.strict import Strict
from summlens.pipeline.formats.reading.decoding import format_of, unpacked
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.preview import Preview, preview
from summlens.pipeline.scoring.presets import PRESETS
from summlens.pipeline.store.manifest import load_manifest

_ROWS = 3
# On the two cores of docs/performance.md. The presets with models size their shards by time; `lexical`, by memory.
_SHARD_SECONDS, _LEXICAL_SHARD_SECONDS, _START_SECONDS = 35, 8, 8
_MOST_CORES = 16  # beyond this, the gain is unmeasured


class Roles(Strict):
    document: str | None = None
    summary: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    system_column: str | None = None
    id: str | None = None


class Order(Strict):
    input: str
    store: str
    is_addition: bool = False
    sheet: str | None = None
    roles: Roles = Roles()  # what is left out is guessed
    preset: str = "default"


@dataclass(frozen=True)
class Plan:
    order: Order
    preview: Preview
    input: Path
    store: Path

    @property
    def roles(self) -> Roles:
        return Roles(**self.preview.roles)

    def arguments(self) -> list[str]:
        return self._words(str(self.input), str(self.store))

    def command(self) -> str:
        """As it would be typed in the workspace."""
        names = (self.order.input, self.order.store) if self.order.store else (str(self.input), str(self.store))
        return command_line("summlens", *self._words(*(f"./{own}" if own.startswith("-") else own for own in names)))

    def _words(self, input: str, store: str) -> list[str]:
        order, flags = self.order, self.preview.flags
        if format_of(self.input) == LINES:
            return ["add", store, "--summary-file", f"{_system_of(self.input)}={input}"]
        flags = [*flags, "--sheet", order.sheet] if order.sheet else flags
        if order.is_addition:
            return ["add", store, input, *flags]
        flags = flags if self.roles.document else [*flags, "--no-source"]
        return ["score", input, "-o", store, *flags, *([] if order.preset == "default" else ["--preset", order.preset])]

    def seconds(self, preset: str) -> float:
        """A rough estimate, for a CPU and with the models downloaded."""
        from summlens.pipeline.running.corpus import work_of

        own = self.preview
        shards = work_of(own.examples, own.source_characters, own.summary_characters) / PRESETS[preset].shard_work
        each = _SHARD_SECONDS if PRESETS[preset].encoder else _LEXICAL_SHARD_SECONDS
        return float(_START_SECONDS + shards * each * 2 / min(cpu_count(), _MOST_CORES))


def plan_for(order: Order, workspace: Workspace) -> Plan:
    path, store = workspace.input(order.input), workspace.store(order.store)
    if order.preset not in PRESETS:
        raise SummLensError(f"There is no preset {order.preset!r}.")
    if format_of(path) == LINES and not order.is_addition:
        raise SummLensError(f"{order.input} has no columns. Score a table first, then add this as a system's outputs.")
    joined = store if order.is_addition else None
    stamp = path.stat().st_mtime_ns, load_manifest(joined).version if joined else None
    return Plan(order, _preview(path, order.sheet, order.roles, joined, stamp), path, store)


def sheets_of(path: Path) -> list[str]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        return CalamineWorkbook.from_path(path).sheet_names if path.suffix.lower() == ".xlsx" else []
    except CalamineError:  # the preview says what is wrong with it
        return []


def _system_of(path: Path) -> str:
    return unpacked(path).stem.replace("=", "_")


@lru_cache(16)
def _preview(path: Path, sheet: str | None, roles: Roles, joined: Path | None, _stamp: object) -> Preview:
    if format_of(path) == LINES:
        return preview(None, Reading(summary_files={_system_of(path): path}, no_source=True), _ROWS)
    how = Reading(roles.document, roles.reference, roles.summary, roles.system_column, roles.id, sheet=sheet)
    if joined:
        from summlens.pipeline.running.addition import as_before

        how = replace(how, by_names=partial(as_before, load_manifest(joined)))
    found = preview(path, how, _ROWS)
    if not found.problem or roles.document:
        return found
    sourceless = preview(path, replace(how, no_source=True), _ROWS)
    if sourceless.problem or not (joined or (sourceless.roles["reference"] and sourceless.roles["summary"])):
        return found
    if joined and not (sourceless.roles["summary"] or sourceless.flags):  # `add` takes them for a system's outputs
        outputs: dict[str, Any] = sourceless.roles | {"summary": sourceless.roles["reference"], "reference": []}
        return replace(sourceless, roles=outputs, systems=[_system_of(path)])
    return sourceless
