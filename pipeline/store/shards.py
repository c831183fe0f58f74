"""Writing and reading a shard's files, and noticing what has happened to them."""

import os
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import drafted
from summlens.pipeline.scoring.rows import EXAMPLES, SCORES, Tables, tabulate
from summlens.pipeline.store.manifest import TABLES, Manifest, shard_path

_ENDING = b"PAR1"


class DamagedError(SummLensError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"The store is damaged: {path} {'cannot be read' if path.exists() else 'is missing'}.\n"
            "Run the `summlens score` command that made it again. It redoes only what is damaged, and labels stay."
        )


def schema_of(manifest: Manifest, table: str) -> Any:
    if table != "scores":
        return EXAMPLES if table == "examples" else _alignments_schema()
    further = [name for name, own in manifest.metrics.items() if own.is_in_scores and SCORES.get_field_index(name) < 0]
    return pa.schema([*SCORES, *((name, pa.float64()) for name in further)])


@cache
def _alignments_schema() -> Any:
    return tabulate([], [])["alignments"].schema


def read_shard(
    folder: Path,
    manifest: Manifest,
    table: str,
    shard: int,
    rows: range | None = None,
    columns: list[str] | None = None,
) -> Any:
    """A column that is newer than the file reads as null."""
    path, schema = shard_path(folder, table, shard), schema_of(manifest, table)
    names = schema.names if columns is None else columns
    expected = len(manifest.rows_of(shard)) * (1 if table == "examples" else len(manifest.systems))
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            if file.metadata.num_rows != expected:
                raise DamagedError(path)
            if rows is None:
                found = file.read(columns, use_threads=False)
            else:
                size = file.metadata.row_group(0).num_rows
                groups = range(rows.start // size, (rows.stop - 1) // size + 1)
                found = file.read_row_groups(groups, columns, use_threads=False).slice(rows.start % size, len(rows))
    except MemoryError:
        raise
    except (OSError, UnicodeDecodeError, pa.ArrowException) as error:
        raise DamagedError(path) from error
    if len(found) != (expected if rows is None else len(rows)):
        raise DamagedError(path)
    if found.column_names != names:
        held = set(found.column_names)
        found = pa.table({n: found[n] if n in held else pa.nulls(len(found), schema.field(n).type) for n in names})
    return _only_finite(found) if table == "scores" else found


def _only_finite(scores: Any) -> Any:
    """Version 0.1 could write NaN, which DuckDB holds to be above every line. It is no score, and has no quadrant."""
    numbers = {field.name: scores[field.name] for field in scores.schema if field.type == pa.float64()}
    together = pa.chunked_array([chunk for column in numbers.values() for chunk in column.chunks], pa.float64())
    if pc.all(pc.is_finite(together), min_count=0).as_py():
        return scores
    known = {name: pc.is_finite(column) for name, column in numbers.items()}
    if {"quadrant", "lexical", "semantic"} <= {*scores.column_names}:
        known["quadrant"] = pc.and_(known["lexical"], known["semantic"])
    for name, mask in known.items():
        scores = scores.set_column(scores.schema.get_field_index(name), name, pc.if_else(mask, scores[name], None))
    return scores


def check_endings(folder: Path, shard: int) -> None:
    """Finds a file that is missing or cut short, quickly enough for thousands. Reading finds any other damage."""
    for table in TABLES:
        path = shard_path(folder, table, shard)
        try:
            with path.open("rb") as file:
                file.seek(-len(_ENDING), os.SEEK_END)
                ending = file.read()
        except OSError as error:
            raise DamagedError(path) from error
        if ending != _ENDING:
            raise DamagedError(path)


def is_sound(folder: Path, manifest: Manifest, shard: int) -> bool:
    """Every byte of it can be read, and the scoring failed on no summary."""
    try:
        tables = {table: read_shard(folder, manifest, table, shard) for table in TABLES}
    except DamagedError:
        return False
    return not faults_in(tables["scores"])


def faults_in(scores: Any) -> dict[int, str]:
    """Why the scoring failed, by row."""
    failed = scores.select(["row", "fault"]).drop_null()
    return dict(zip(*failed.to_pydict().values(), strict=True))


def has_every_column(folder: Path, manifest: Manifest, shard: int) -> bool:
    """False for a shard that is older than one of today's columns, or damaged."""
    try:
        return all(pq.read_schema(shard_path(folder, name, shard)) == schema_of(manifest, name) for name in TABLES)
    except OSError, UnicodeDecodeError, pa.ArrowException:
        return False


def with_columns(table: Any, columns: Mapping[str, Any]) -> Any:
    """Each replaces the column of its name, and keeps that one's type; or it comes last."""
    for name, values in columns.items():
        if (place := table.schema.get_field_index(name)) < 0:
            table = table.append_column(name, values)
        else:
            table = table.set_column(place, name, pa.array(values, table.schema.field(place).type))
    return table


def reflagged(folder: Path, manifest: Manifest, shard: int, flags: Mapping[str, NDArray[np.bool_]]) -> Any:
    """A shard's scores with each of these flags on just the rows of its mask. None if that is how they are."""
    held = read_shard(folder, manifest, "scores", shard, columns=["flags"])["flags"].combine_chunks()
    owners, names = pc.list_parent_indices(held), held.flatten()
    changed: set[int] = set()
    for flag, mask in flags.items():
        changed.update(np.setxor1d(owners.filter(pc.equal(names, flag)).to_numpy(), np.flatnonzero(mask)).tolist())
    if not changed:
        return None
    lists = held.to_pylist()
    for row in changed:
        lists[row] = [own for own in lists[row] if own not in flags] + [own for own in flags if flags[own][row]]
    return with_columns(read_shard(folder, manifest, "scores", shard), {"flags": lists})


def carry_over(folder: Path, successor: Path, shard: int, scores: Any = None) -> None:
    """Gives a successor the store's shard, without a copy where the disk has links; perhaps with other scores."""
    for name in TABLES:
        path = shard_path(successor, name, shard)
        if name == "scores" and scores is not None:
            write_shard(successor, shard, {name: scores})
            continue
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        try:
            path.hardlink_to(shard_path(folder, name, shard))
        except OSError:
            with drafted(path) as draft:
                shutil.copyfile(shard_path(folder, name, shard), draft)


def write_shard(folder: Path, shard: int, tables: Tables) -> None:
    for name in filter(tables.__contains__, TABLES):  # scores come last: they mark the shard as finished
        with drafted(shard_path(folder, name, shard)) as draft:
            # Small groups let the page read one example without its whole shard.
            group = None if name == "scores" else 256
            pq.write_table(tables[name], draft, compression="zstd", row_group_size=group, write_page_checksum=True)
