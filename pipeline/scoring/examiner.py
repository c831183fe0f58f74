"""From examples to findings: analyse, encode, align, check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.metrics.findings import Comparison, Encoded, Findings
from summlens.pipeline.scoring.presets import Preset
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.prose import summary_prose

if TYPE_CHECKING:
    from summlens.pipeline.scoring.inference import Models

METHOD = 3  # raise it with any change that moves a score or an alignment

Texts = dict[str | None, Encoded]


@dataclass(frozen=True)
class Settings:
    preset: Preset
    language: str = "en"
    spacy_model: str | None = None


@dataclass(frozen=True)
class Description:
    """What a manifest says of the examiner."""

    signature: dict[str, str]
    models: list[str] = field(default_factory=list)
    agreement: dict[str, float] = field(default_factory=dict)
    on_gpu: bool = False


class Examiner:
    """Safe to call from several threads. On a CPU, no result depends on which other examples are in a call."""

    def __init__(self, settings: Settings) -> None:
        preset, language = settings.preset, settings.language
        self._analyse = Analyser(language, settings.spacy_model)
        self._paper = preset.paper
        self.models: Models | None = None
        signature = {"method": str(METHOD), "language": language} | self._analyse.signature
        self.description = Description(signature)
        if preset.encoder:
            from summlens.pipeline.scoring import inference  # only a preset with models pays for these imports

            self.models = models = inference.Models(preset, preset.encoder, language)
            agreement = models.calibration.agreement
            self.description = Description(signature | models.signature, models.names, agreement, models.on_gpu)

    def __call__(self, examples: Sequence[Example], known: Mapping[str | None, Encoded] = {}) -> list[list[Findings]]:
        """For each example, the findings on each of its summaries. `known` are sources from an earlier call."""
        raw_sources = dict.fromkeys(e.document for e in examples if e.document not in known)
        sources: Texts = {raw: Encoded(text) for raw in raw_sources if (text := self._analyse(raw))}
        summaries = list(map(self._summaries, examples))
        if self.models:
            self.models.encode(list(sources.values()), [text for own in summaries for text in own.values()])
        sources = {**known, **sources}
        found = [
            [self._compare(e, system, sources.get(e.document), own) for system in e.summaries]
            for e, own in zip(examples, summaries, strict=True)
        ]
        if self.models:
            self.models.check([findings for own in found for findings in own])
        return found

    def _summaries(self, example: Example) -> Texts:
        raws = dict.fromkeys([*example.summaries.values(), *example.references])
        return {raw: Encoded(text) for raw in raws if (text := self._analyse.summary(raw, example.document))}

    def _compare(self, example: Example, system: str, source: Encoded | None, texts: Texts) -> Findings:
        raw = example.summaries[system]
        summary = texts.get(raw)
        refuses = not summary and summary_prose(raw or "").is_refusal
        comparison = Comparison(summary, source, self._paper) if summary and source else None
        faults = {
            "empty_summary": not summary and not refuses,
            "refusal": refuses,
            "empty_source": not source,
            "longer_than_source": summary and source and len(summary.text.words) > len(source.text.words),
            "wrong_source": comparison and comparison.seems_unrelated,
            "not_english": any(text and text.foreign for text in (summary, source)),
        }
        references = {
            i: Comparison(summary, texts[reference], self._paper)
            for i, reference in enumerate(example.references)
            if summary and reference in texts and system != REFERENCE
        }
        flags = [flag for flag, found in faults.items() if found] + example.flags.get(system, [])
        return Findings(system, raw, summary, comparison, references, flags)
