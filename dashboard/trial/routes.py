"""Scores the page's texts, and writes summaries for it."""

import threading
from functools import cache
from typing import TYPE_CHECKING

from flask import Blueprint, request
from pydantic import BaseModel, ConfigDict, ValidationError
from werkzeug.exceptions import RequestEntityTooLarge

from summlens.dashboard.trial.jobs import Jobs
from summlens.dashboard.view import view_of
from summlens.dashboard.widgets import written_values
from summlens.pipeline.align.links import Records
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.formats.reading.records import clean
from summlens.pipeline.generate.choices import BASELINES, ORACLE
from summlens.pipeline.generate.summariser import Request
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.text.text import has_word

if TYPE_CHECKING:
    from summlens.dashboard.trial.texts import Trial

MAX_SOURCE, MAX_SUMMARY = 100_000, 10_000  # characters
_MAX_REQUEST_BYTES = 2_000_000
_LONGER = "For a longer one, use `summlens score` or `summlens generate`."


class _Texts(BaseModel):
    model_config = ConfigDict(frozen=True)

    source: str = ""
    reference: str = ""

    @property
    def references(self) -> list[str]:
        return [self.reference] if self.reference.strip() else []


class _ToScore(_Texts):
    summary: str = ""
    before: str = ""  # what stood there before the edits


class _ToWrite(_Texts):
    model: str
    headline: bool = False


def trial_routes(queries: Queries, models: dict[str, str]) -> Blueprint:
    """`models` are those that were named when the server started."""
    api, manifest = Blueprint("trial", __name__, url_prefix="/try"), queries.store.manifest
    scoring, writing, importing = Jobs(), Jobs(), threading.Lock()
    offered = {name: name for name in BASELINES} | models

    @cache
    def imported() -> Trial:
        from summlens.dashboard.trial.texts import Trial  # spaCy and torch: the other pages start without them

        return Trial(manifest)

    def trial() -> Trial:
        with importing:
            return imported()

    @api.post("/score")
    def score() -> Json:
        texts = _checked(_ToScore)
        summaries = {"summary": texts.summary} | ({"before": texts.before} if texts.before else {})
        example = Example(0, "", texts.source, dict(summaries), texts.references, {})

        def work() -> Json:
            scoring.doing = "Loading the models (the first time ever, they are downloaded)"
            differences = trial().differences()
            scoring.doing = "Scoring"
            return {"summaries": trial().score(example), "differences": differences}

        answer = scoring.answer(texts, work)
        if "waiting" in answer:
            return answer
        selection, found = view_of(request.get_json(), queries).selection, []
        for key, row in enumerate(answer["summaries"]):
            values = {name: row[name] for name in METRICS}
            quadrant, lines = queries.quadrant_of(selection, values), list(selection.quadrant_lines.values())
            written = written_values(values, lines)
            found.append(row | {"key": key, "values": values, "written": written, "quadrant": quadrant})
        return answer | {"row": None, "document": texts.source, "references": texts.references, "summaries": found}

    @api.post("/write")
    def write() -> Json:
        texts = _checked(_ToWrite)
        if texts.model not in offered:
            raise SummLensError(f"This server offers {', '.join(offered)}. To add a model: summlens serve --model NAME")
        if not has_word(texts.source):
            raise SummLensError("Paste a source first.")
        if offered[texts.model] == ORACLE and not texts.references:
            raise SummLensError("The oracle picks the sentences closest to a reference, so it needs one.")

        def work() -> Json:
            writing.doing = f"Loading {texts.model} (the first time ever, it is downloaded)"
            trial().summariser(name := offered[texts.model]).load()
            writing.doing = f"{texts.model} is writing"
            written = trial().write(name, Request(texts.source, texts.references), headline=texts.headline)
            attention = _as_json(written.attention()) if written.attention else None
            return {"summary": written.text or "", "wasCut": written.was_cut, "attention": attention}

        return writing.answer(texts, work)

    return api


def _as_json(links: Records) -> list[Json]:
    return [dict(zip(links.dtype.names or (), row, strict=True)) for row in links.tolist()]


def _checked[Texts: _Texts](kind: type[Texts]) -> Texts:
    request.max_content_length = _MAX_REQUEST_BYTES
    try:
        given = dict(request.get_json())
        texts = kind.model_validate({name: clean(own) if isinstance(own, str) else own for name, own in given.items()})
    except RequestEntityTooLarge:
        raise SummLensError(f"This page takes a source of up to {MAX_SOURCE:,} characters. {_LONGER}") from None
    except ValidationError, TypeError, ValueError:
        raise SummLensError("The request does not hold texts.") from None
    for name, text in texts.model_dump(exclude={"headline"}).items():
        if len(text) > (limit := MAX_SOURCE if name == "source" else MAX_SUMMARY):
            raise SummLensError(f"The {name} has {len(text):,} characters, and this page takes {limit:,}. {_LONGER}")
    return texts
