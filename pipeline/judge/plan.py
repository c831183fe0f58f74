"""Which summaries a run is about, and which of them still need a request."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.rates import risks
from summlens.pipeline.basics.quadrants import LINE
from summlens.pipeline.judge.prompt import PROMPT, Inquiry, digest
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.verdicts import Verdict

Summary = tuple[int, str]  # a row and a system


@dataclass
class Requests:
    rows: dict[str, list[int]]  # by system
    # By a request's hash. Summaries with the same texts share a request.
    summaries: dict[str, list[Summary]] = field(default_factory=dict)
    questions: dict[str, Inquiry] = field(default_factory=dict)  # to be sent, in this order
    answered: dict[str, tuple[int, Verdict]] = field(default_factory=dict)  # paid for already, with the rowid


def chosen_rows(queries: Queries, system: str, sample: int | None, *, flagged: bool) -> list[int]:
    """In the random order, so that any run that is not of the flagged has a random sample wherever it stops."""
    order = queries.verdicts.order()
    wanted = ~np.isnan(risks(queries, system))
    if flagged:
        wanted &= queries.by_row(system, ["semantic"])["semantic"] < LINE
    rows: list[int] = order[wanted[order]][:sample].tolist()
    return rows


def make_plan(queries: Queries, rows: dict[str, list[int]], model: str, *, again: bool) -> Requests:
    """With `again`, an answer that was of no use is asked for anew."""
    standing = {system: queries.verdicts.of(system) for system in rows}
    paid: dict[str | None, tuple[int, Verdict]] = {}
    for own in queries.verdicts.table.log().verdicts.values():
        for rowid, _, verdict in own:
            if verdict.faithful is not None:
                paid[verdict.request] = rowid, verdict
            elif not again:
                paid.setdefault(verdict.request, (rowid, verdict))

    def is_done(row: int, system: str) -> bool:
        verdict = standing[system].get(row)
        return bool(verdict and verdict.faithful is not None and (verdict.model, verdict.prompt) == (model, PROMPT))

    waiting = [(row, system) for system, own in rows.items() for row in own if not is_done(row, system)]
    questions = dict(_questions(queries.store, waiting))
    places = queries.verdicts.order().argsort()
    plan = Requests(rows)
    for row, system in sorted(waiting, key=lambda summary: places[summary[0]]):
        question = questions[row, system]
        request = digest(model, PROMPT, question.data)
        if request in paid:
            plan.answered[request] = paid[request]
        else:
            plan.questions[request] = question
        plan.summaries.setdefault(request, []).append((row, system))
    return plan


def _questions(store: StoreReader, summaries: Sequence[Summary]) -> Iterator[tuple[Summary, Inquiry]]:
    manifest, systems_at = store.manifest, defaultdict(list)
    for row, system in sorted(summaries):
        systems_at[row].append(system)
    for shard, rows in groupby(systems_at, manifest.shard_of):
        sources = store.read("examples", shard, columns=["document"])["document"]
        texts = store.read("scores", shard, columns=["summary"])["summary"]
        claims = store.read("alignments", shard, columns=["claims"])["claims"]
        for row in rows:
            place = row - manifest.shards[shard]
            source = sources[place].as_py()
            for system in systems_at[row]:
                own = place * len(manifest.systems) + manifest.place_of(system)
                summary = texts[own].as_py()
                spans = tuple((claim["start"], claim["end"]) for claim in claims[own].as_py() or ())
                yield (row, system), Inquiry(source, summary, spans or ((0, len(summary)),))
