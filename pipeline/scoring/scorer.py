"""The one scorer, behind a store's run, Try a text, `summlens check` and calls from Python."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Self

from threadpoolctl import threadpool_limits

from summlens.pipeline.basics.cores import cores
from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.basics.flags import NOT_IN_INPUT
from summlens.pipeline.metrics.findings import Baselines, Comparison, Encoded, Findings
from summlens.pipeline.scoring.arguments import Passages, Texts, example_of, examples_of
from summlens.pipeline.scoring.presets import choose_models
from summlens.pipeline.scoring.result import Result
from summlens.pipeline.scoring.rows import Tables, as_rows, tabulate
from summlens.pipeline.scoring.settings import METHOD, Description, Settings
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.prose import summary_prose

if TYPE_CHECKING:
    from summlens.pipeline.scoring.inference import Models

_Encodings = dict[str | None, Encoded]

_FAULTS = (ValueError, LookupError, ArithmeticError)  # what one strange text can cause
_GROUP, _GPU_GROUP = 8, 64  # examples that a thread scores in one go
_MAX_THREADS = 8  # beyond this, they wait for the interpreter


class Scorer:
    """Loads its models once, and scores summaries. Safe to call from several threads.

    On a CPU, no result depends on which other texts are in a call.
    """

    def __init__(
        self,
        preset: str = "default",
        *,
        language: str = "en",
        encoder: str | None = None,
        checker: str | None = None,
        spacy_model: str | None = None,
        bertscore: str | None = None,
    ) -> None:
        self._load(Settings(choose_models(preset, language, encoder, checker, bertscore), language, spacy_model))

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        scorer = cls.__new__(cls)
        scorer._load(settings)
        return scorer

    def _load(self, settings: Settings) -> None:
        preset, language = settings.preset, settings.language
        self.preset = preset.name
        self._analyse = Analyser(language, settings.spacy_model)
        self._baselines = Baselines()
        self.models: Models | None = None
        signature = {"method": str(METHOD), "language": language} | self._analyse.signature
        self.description = Description(signature)
        if preset.encoder:
            from summlens.pipeline.scoring import inference  # only a preset with models pays for these imports

            self.models = models = inference.Models(preset, preset.encoder, language)
            self._baselines = models.baselines
            agreement = models.calibration.agreement
            self.description = Description(signature | models.signature, models.names, agreement, models.on_gpu)

    def __repr__(self) -> str:
        return f"<Scorer {self.preset}>"

    @property
    def threads(self) -> int:
        """How many threads gain from calling it at once. Only the models release the interpreter."""
        return min(cores(), _MAX_THREADS) if self.models else 1

    def score(self, source: Passages, summary: str | None, reference: Texts = None) -> Result:
        """Score one summary. A source may be a list of passages, and there may be several references."""
        return self._results([example_of(source, summary, reference)])[0]

    def score_many(
        self, sources: Iterable[Passages], summaries: Iterable[str | None], references: Iterable[Texts] | None = None
    ) -> list[Result]:
        """Score summaries against the sources in the same places, on every core."""
        examples = examples_of(sources=sources, summaries=summaries, references=references)
        groups = _groups(examples, _GPU_GROUP if self.description.on_gpu else _GROUP, self.threads)
        with threadpool_limits(1), ThreadPoolExecutor(self.threads) as pool:
            scored = zip(groups, pool.map(self._results, groups), strict=True)
            by_row = {e.row: result for group, results in scored for e, result in zip(group, results, strict=True)}
        return [by_row[example.row] for example in examples]

    def _results(self, examples: list[Example]) -> list[Result]:
        rows = [row for tables in self.tables(examples) for row in as_rows(tables)]
        return [
            Result(e.document, e.parts, e.references, self.preset, row) for e, row in zip(examples, rows, strict=True)
        ]

    def tables(self, examples: Sequence[Example]) -> list[Tables]:
        """Their rows as a store holds them. A summary on which the scoring fails is flagged, and the others go on."""
        with suppress(*_FAULTS):
            return [tabulate(examples, self.examine(examples))]
        return [self._one_by_one(example) for example in examples]

    def _one_by_one(self, example: Example) -> Tables:
        """So that one system's summary does not cost the others their scores."""
        found, faults = [], {}
        for system, raw in example.summaries.items():
            alone = replace(example, summaries={system: raw})
            try:
                tabulate([alone], own := self.examine([alone]))
                found += own[0]
            except _FAULTS as error:
                faults[system] = repr(error)
                found.append(Findings(system, raw, None, None, {}, ["unreadable"]))
        for fault in dict.fromkeys(faults.values()):
            logging.getLogger("summlens").warning("Example %s could not be scored: %s", example.id, fault)
        return tabulate([example], [found], faults)

    def examine(self, examples: Sequence[Example], known: Mapping[str | None, Encoded] = {}) -> list[list[Findings]]:
        """For each example, the findings on each of its summaries. `known` are sources from an earlier call."""
        raw_sources = dict.fromkeys(e.document for e in examples if e.document not in known)
        sources: _Encodings = {raw: Encoded(text) for raw in raw_sources if (text := self._analyse(raw))}
        summaries = list(map(self._summaries, examples))
        if self.models:
            summarised = {
                e.document for e, own in zip(examples, summaries, strict=True) if own.keys() & e.summaries.values()
            }
            self.models.identify(chain(sources.values(), *(own.values() for own in summaries)))
            self.models.encode(
                [text for raw, text in sources.items() if raw in summarised],
                [text for own in summaries for text in own.values()],
            )
        sources = {**known, **sources}
        found = [
            [self._compare(e, system, sources.get(e.document), own) for system in e.summaries]
            for e, own in zip(examples, summaries, strict=True)
        ]
        if self.models:
            for step in (self.models.check, self.models.cover, self.models.recall):
                step([findings for own in found for findings in own])
        return found

    def _summaries(self, example: Example) -> _Encodings:
        raws = dict.fromkeys([*example.summaries.values(), *example.references])
        return {raw: Encoded(text) for raw in raws if (text := self._analyse.summary(raw, example.document))}

    def _compare(self, example: Example, system: str, source: Encoded | None, texts: _Encodings) -> Findings:
        raw = example.summaries[system]
        summary = texts.get(raw)
        refuses = not summary and summary_prose(raw or "").is_refusal
        comparison = Comparison(summary, source, self._baselines) if summary and source else None
        faults = {
            "empty_summary": not summary and not refuses and NOT_IN_INPUT not in example.flags.get(system, ()),
            "refusal": refuses,
            "empty_source": not source,
            "longer_than_source": summary and source and len(summary.text.words) > len(source.text.words),
            "wrong_source": comparison and comparison.seems_unrelated,
            "not_english": any(text and text.foreign for text in (summary, source)),
        }
        references = {
            i: Comparison(summary, texts[reference], self._baselines)
            for i, reference in enumerate(example.references)
            if summary and reference in texts and system != REFERENCE
        }
        flags = [flag for flag, found in faults.items() if found] + example.flags.get(system, [])
        return Findings(system, raw, summary, comparison, references, flags)


def _groups(examples: list[Example], size: int, threads: int) -> list[list[Example]]:
    """The summaries of one source go together, so that it is encoded once; and a few still use every thread."""
    by_source: dict[str | None, list[Example]] = {}
    for example in examples:
        by_source.setdefault(example.document, []).append(example)
    ordered = [example for own in by_source.values() for example in own]
    size = max(1, min(size, math.ceil(len(ordered) / threads)))
    return [ordered[at : at + size] for at in range(0, len(ordered), size)]
