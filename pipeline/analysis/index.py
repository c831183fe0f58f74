"""A store's scores in a database, for questions about all of them at once."""

import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from summlens.pipeline.analysis import snapshot
from summlens.pipeline.analysis.database import connect
from summlens.pipeline.analysis.search import folded_sql, phrase_of
from summlens.pipeline.analysis.selection import Polygon, Search, Sql, Topic
from summlens.pipeline.analysis.sharing import shared
from summlens.pipeline.analysis.topics import Topics
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.scoring.rows import SCORES
from summlens.pipeline.store.described import OWN as OWN
from summlens.pipeline.store.manifest import finished_shards, shard_path
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.shards import schema_of

_SUMMARIES_A_LOAD = 125_000  # they are held twice while they are taken in
_SOURCES_IN_MEMORY = 1 << 30  # bytes of `examples` on disk; the sources take about as many in memory
_NUMBER, _FACET = "nullif(try_cast({} AS DOUBLE), 'NaN'::DOUBLE)", "nullif({}, '')"  # of a cell, which may say NA


class Index:
    """The table `scores`: the store's columns, the user's own, and `key`, which counts summaries in order."""

    def __init__(self, store: StoreReader, systems: Sequence[str] = (), columns: Sequence[str] = ()) -> None:
        """With `systems`, it holds only theirs; with `columns`, only those of `scores`."""
        self.store, manifest = store, store.manifest
        self._systems = list(systems or manifest.systems)
        self.shards: list[int] = []
        self.topics = Topics(store)
        self._database = connect()
        self._lock = threading.Lock()
        self._is_open = False
        self._snapshot: Path | None = None
        self._members, self._in_memory = shared(16, self._find_members), shared(2, self._take_into_memory)

        # No name of the user's goes into SQL: each of their columns is known there by a number.
        schema = schema_of(manifest, "scores")
        known = {name: name if name in SCORES.names else f"added{i}" for i, name in enumerate(schema.names)}
        self._stored = {name: known[name] for name in ["row", "system", *columns]} if columns else known
        self._own = [] if columns else [own for own in manifest.metadata if own.numeric or own.facet]
        self.numbers = {n: f'"{known[n]}"' for n in manifest.metrics if n in self._stored or n in SCORES.names}
        self.categories = {"system": "system"}
        selected = list(self._stored.values())
        if manifest.input_facet:
            self.categories[manifest.input_facet] = "input_name"
        for i, own in enumerate(self._own):
            if own.numeric:
                self.numbers[OWN + own.name] = f"number{i}"
                selected.append(f"{_NUMBER.format(f'cell{i}')} AS number{i}")
            if own.facet:
                self.categories[OWN + own.name] = f"facet{i}"
                selected.append(f"{_FACET.format(f'cell{i}')} AS facet{i}")
        self._selected = ", ".join([*selected, "input_name"] if manifest.input_facet else selected)

    def refresh(self) -> int:
        """Takes in the shards that have been finished since the last call, and says how many it has."""
        with self._lock:
            self.store.require_unchanged()
            self._open()
            if not self._has_all():
                for part in self._parts(sorted(set(finished_shards(self.store.folder)) - set(self.shards))):
                    self._load(part, "scores")
                    self.shards = [*self.shards, *part]
            return len(self.shards)

    def save(self) -> None:
        """Keeps a finished store's index with the store. Failing that, it only opens more slowly."""
        with self._lock, suppress(OSError, duckdb.IOException):
            self._open()
            if not self._snapshot:
                with snapshot.writing(self.store, self._database):
                    for part in self._parts(finished_shards(self.store.folder)):
                        self._load(part, snapshot.TABLE)

    def number(self, name: str) -> str:
        return _known(self.numbers, name, "numeric column")

    def category(self, name: str) -> str:
        return _known(self.categories, name, "facet")

    def key[Rows: (int, NDArray[np.intp])](self, row: Rows, system: str) -> Rows:
        return row * len(self.store.manifest.systems) + self.store.manifest.place_of(system)

    def row_and_system(self, key: int) -> tuple[int, str]:
        row, system = divmod(key, len(self.store.manifest.systems))
        return row, self.store.manifest.systems[system]

    def members(self, test: Polygon | Search | Topic) -> bytes:
        return self._members(test, len(self.shards))

    def ask(self, query: str, sql: Sql, **tables: Any) -> Any:
        """The answer as an Arrow table. The query can name `tables`, which are Arrow's too."""
        with self._database.cursor() as cursor:
            for name, table in tables.items():
                cursor.register(name, table)
            try:
                answer = cursor.sql(query, params=sql.parameters)
                return None if answer is None else answer.to_arrow_table()
            except duckdb.IOException as error:
                if self._snapshot and "checksum" in str(error):
                    raise SummLensError(
                        f"{self._snapshot} is damaged. Delete it and open the store again: it is only a cache."
                    ) from error
                raise

    def _has_all(self) -> bool:
        return len(self.shards) == len(self.store.manifest.shards)

    def _open(self) -> None:
        """Makes `scores`: the snapshot, or else an empty table. It is left until now so that a server starts sooner."""
        if self._is_open:
            return
        manifest = self.store.manifest
        schema = schema_of(manifest, "scores")
        fields = [(column, schema.field(name).type) for name, column in self._stored.items()]
        fields += [(f"cell{i}", pa.string()) for i in range(len(self._own))] + [("input_name", pa.string())]
        query = f"CREATE OR REPLACE TABLE scores AS SELECT 0 AS key, 0::UINTEGER AS lot, {self._selected} FROM fresh"
        self.ask(query, Sql(self), fresh=pa.schema(fields).empty_table())
        if path := snapshot.attach(self.store, self._database):
            places = ", ".join(str(manifest.place_of(system)) for system in self._systems)
            chosen = "true" if self._systems == manifest.systems else f"key % {len(manifest.systems)} IN ({places})"
            self._database.execute(f"DROP TABLE scores; CREATE VIEW scores AS FROM {snapshot.TABLE} WHERE {chosen}")
            self._snapshot, self.shards = path, list(range(len(manifest.shards)))
        self._is_open = True

    def _parts(self, shards: list[int]) -> Iterator[list[int]]:
        manifest, part, size = self.store.manifest, [], 0
        for shard in shards:
            part.append(shard)
            size += len(manifest.rows_of(shard)) * len(manifest.systems)
            if size >= _SUMMARIES_A_LOAD or shard == shards[-1]:
                yield part
                part, size = [], 0

    def _read(self, shard: int) -> Any:
        """Through the store, which notices damage and lets no NaN by."""
        rows = self.store.read("scores", shard, columns=list(self._stored)).rename_columns(list(self._stored.values()))
        cells = self.store.own_cells(shard, [own.name for own in self._own]) if self._own else {}
        for i, column in enumerate(cells.values()):
            rows = rows.append_column(f"cell{i}", column)
        if self.store.manifest.input_facet:
            rows = rows.append_column("input_name", self.store.input_names(rows["row"].to_numpy()))
        return rows

    def _files(self, sql: Sql, table: str, shards: list[int]) -> str:
        # DuckDB takes a path for a pattern, so a folder named "run[1]" needs its brackets bracketed.
        paths = [re.sub(r"[*?[]", r"[\g<0>]", str(shard_path(self.store.folder, table, s).absolute())) for s in shards]
        return f"read_parquet({sql.value(paths)}, hive_partitioning = false)"

    def _load(self, shards: list[int], table: str) -> None:
        sql, systems = Sql(self), self.store.manifest.systems
        key = f"row * {len(systems)} + list_position({sql.value(systems)}, system) - 1"
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            fresh = pa.concat_tables(pool.map(self._read, shards))
        # `lot` is a fixed random order: the points drawn are always those with the lowest.
        selected = f"{key} AS key, hash(key) >> 32 AS lot, {self._selected}"
        chosen = f"list_contains({sql.value(self._systems)}, system)"
        self.ask(f"INSERT INTO {table} BY NAME SELECT {selected} FROM fresh WHERE {chosen}", sql, fresh=fresh)

    def _folded(self, sql: Sql, within: str) -> str:
        if within == "summary":
            return f"(SELECT key, id, {folded_sql('summary')} AS text FROM scores)"
        return f"(SELECT row, {folded_sql('document')} AS text FROM {self._files(sql, 'examples', self.shards)})"

    def _searched(self, sql: Sql, within: str) -> str:
        """The first search of a finished store takes the folded texts into memory, unless they are too large."""
        return within if self._has_all() and self._in_memory(within) else self._folded(sql, within)

    def _take_into_memory(self, within: str) -> bool:
        if within == "source":
            files = (shard_path(self.store.folder, "examples", shard) for shard in self.shards)
            if sum(file.stat().st_size for file in files) > _SOURCES_IN_MEMORY:
                return False
        sql = Sql(self)
        self.ask(f"CREATE TABLE {within} AS {self._folded(sql, within)}", sql)
        return True

    def _find_members(self, test: Polygon | Search | Topic, shards: int) -> bytes:
        manifest = self.store.manifest
        bits = np.zeros((manifest.examples, len(manifest.systems)), bool)
        sql = Sql(self)
        if isinstance(test, Polygon):
            x, y = self.number(test.x), self.number(test.y)
            xs, ys = zip(*test.points, strict=True)
            box = f"x BETWEEN {sql.value(min(xs))} AND {sql.value(max(xs))}"
            box += f" AND y BETWEEN {sql.value(min(ys))} AND {sql.value(max(ys))}"
            keys, x_values, y_values = arrays(self.ask(f"SELECT key, {x} AS x, {y} AS y FROM scores WHERE {box}", sql))
            bits.flat[keys[test.holds(x_values, y_values)]] = True
        elif isinstance(test, Topic):
            bits[self.topics.read([test.words], self.shards).members[0]] = True
        else:
            is_named = f"id IN ({sql.value(test.text)}, {sql.value(test.text.strip())})"
            query = f"SELECT key FROM scores WHERE {is_named}"
            if test.within == "summary":
                has_phrase = f"contains(text, {sql.value(phrase_of(test.text))})"
                query = f"SELECT key FROM {self._searched(sql, 'summary')} WHERE {is_named} OR {has_phrase}"
            elif shards:
                bits[self._sources_with(phrase_of(test.text))] = True
            bits.flat[arrays(self.ask(query, sql))[0]] = True
        return np.packbits(bits).tobytes()

    def _sources_with(self, phrase: str) -> NDArray[Any]:
        sql = Sql(self)
        try:
            query = f"SELECT row FROM {self._searched(sql, 'source')} WHERE contains(text, {sql.value(phrase)})"
            return arrays(self.ask(query, sql))[0]
        except duckdb.Error, OSError:
            for shard in self.shards:  # the store names a damaged file, where DuckDB would print the query
                self.store.read("examples", shard, columns=["row", "document"])
            raise


def arrays(table: Any) -> list[NDArray[Any]]:
    return [column.to_numpy() for column in table.columns]


def _known(columns: dict[str, str], name: str, kind: str) -> str:
    if name not in columns:
        raise SummLensError(f"This store has no {kind} {name!r}.")
    return columns[name]
