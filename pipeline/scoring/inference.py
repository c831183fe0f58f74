"""Puts a preset's models to work on texts."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from summlens.pipeline.metrics.completeness import Conveyed, word_credit
from summlens.pipeline.metrics.findings import Baselines, Encoded, Findings
from summlens.pipeline.metrics.recall import Question, questions
from summlens.pipeline.metrics.salience import salience
from summlens.pipeline.models.bertscore import bertscore_model
from summlens.pipeline.models.checker import Checker
from summlens.pipeline.models.encoder import Encoder, PieceEncoder, Vectors, WordVectors, unit
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.presets import Preset
from summlens.pipeline.support.calibration import adapter_for, calibration_for
from summlens.pipeline.support.checking import check
from summlens.pipeline.support.claims import find_claims
from summlens.pipeline.support.evidence import Source
from summlens.pipeline.support.signals import Signals
from summlens.pipeline.text.language import identifier, language_of
from summlens.pipeline.text.text import Text

_SENTENCES_A_CALL = 1000  # the encoder holds several copies of what it is given at once
_UNRELATED = (
    "Heavy snow closed several mountain roads overnight",
    "Her second novel describes two quarrelling dentists",
)
_USUAL_COSINE = 0.1  # the most that unrelated words get on average from an encoder that needs no baseline


class Models:
    def __init__(self, preset: Preset, encoder: str, language: str) -> None:
        bertscore = bertscore_model(preset.bertscore, language) if preset.bertscore else None
        encoder_files = find_checkpoint(encoder)
        checker_files = [find_checkpoint(name) for name in preset.checkers]
        self._checkers = [Checker(files, adapter_for(files.fingerprint), exact=preset.exact) for files in checker_files]
        self._encoder = Encoder(encoder_files, exact=preset.exact)
        self.on_gpu = self._encoder.runtime.on_gpu
        self._bertscore, self._matches_as_bertscore, self.baselines = None, preset.matches_as_bertscore, Baselines()
        self._english_only, self._doubt = language == "en", preset.doubt
        self._least_shared, self._baseline = preset.least_shared, _baseline(self._encoder)
        self.names = [encoder, *preset.checkers]
        keys = [checker.key for checker in self._checkers]
        self.key = "+".join([encoder_files.fingerprint, keys[0], language])  # the second checker has the first's scale
        self.calibration = calibration_for(self.key)
        precisions = [self._encoder.runtime.precision, *(checker.runtime.precision for checker in self._checkers)]
        self.signature = {
            "encoder": encoder_files.fingerprint,
            "precision": "+".join(dict.fromkeys(precisions)),
            "checker": "+".join(keys) + (f"@{preset.doubt}" if len(keys) > 1 else ""),
            "calibration": self.calibration.fingerprint,
        }
        if bertscore:
            files = find_checkpoint(bertscore.name, "give --bertscore another model")
            self._bertscore = PieceEncoder(files, bertscore.layer)
            self.names.append(bertscore.name)
            role = "matches" if preset.matches_as_bertscore else "bertscore"
            self.signature[role] = f"{files.fingerprint}-L{bertscore.layer}"
            baseline = bertscore.baseline
            self.baselines = Baselines(baseline[2] if baseline and preset.matches_as_bertscore else 0, baseline)

    def load(self) -> None:
        """All that would wait until a text needs it."""
        identifier()
        for checker in self._checkers:
            checker.load()
        if self._bertscore:
            self._bertscore.runtime.load()

    def identify(self, texts: Iterable[Encoded]) -> None:
        """Marks those in a language that the models do not know."""
        for text in texts:
            text.foreign = self._english_only and language_of(text.text.prose) not in (None, "en")

    def encode(self, sources: Sequence[Encoded], summaries: Sequence[Encoded]) -> None:
        """Gives the texts their vectors."""
        sources, summaries = ([text for text in own if not text.foreign] for own in (sources, summaries))
        # A source may be a book, so only its content words keep their vectors.
        for text, vectors in zip(sources, _word_vectors(self._encoder, sources, content_only=True), strict=True):
            text.vectors = text.match_vectors = vectors.contextual
            text.static = vectors.static if text.text.vectors is None else unit(text.text.vectors[text.text.content])
        for text, vectors in zip(summaries, _word_vectors(self._encoder, summaries, content_only=False), strict=True):
            text.vectors = text.match_vectors = vectors.contextual[text.text.content]
            text.token_vectors = vectors.static if text.text.vectors is None else unit(text.text.vectors)
            text.static = text.token_vectors[text.text.content]
        if self._bertscore and self._matches_as_bertscore:
            texts = [*sources, *summaries]
            for text, vectors in zip(texts, _word_vectors(self._bertscore, texts, content_only=True), strict=True):
                text.match_vectors = vectors.contextual
        if self._bertscore:
            places = [_without_padding(text.text) for text in summaries]
            written = ["".join(t.text.prose[i] for i in own) for t, own in zip(summaries, places, strict=True)]
            for text, own, pieces in zip(summaries, places, self._bertscore.pieces(written), strict=True):
                text.pieces = pieces._replace(offsets=np.array([0, *(i + 1 for i in own)])[pieces.offsets])

    def check(self, found: Sequence[Findings]) -> None:
        """Gives each summary its support, where it has a source."""
        sources: dict[Encoded, Source] = {}
        summaries: dict[Findings, tuple[Source, Signals]] = {}
        for findings in found:
            if (pair := findings.source) and pair.summary.vectors is not None and pair.target.vectors is not None:
                source = sources.setdefault(pair.target, Source(pair.target.text, pair.target.vectors))
                claims = find_claims(pair.summary.text, pair.summary.vectors, source)
                summaries[findings] = source, Signals.of(pair.summary.text, claims, pair.facts, source)
        supports = check([*summaries.values()], self._checkers, self.calibration, self._doubt)
        for findings, support in zip(summaries, supports, strict=True):
            findings.support = support

    def cover(self, found: Sequence[Findings]) -> None:
        """Finds what each summary conveys of its source."""
        for findings in found:
            if (pair := findings.source) and pair.summary.vectors is not None and pair.target.vectors is not None:
                source = pair.target
                if source.salience is None:
                    source.salience = salience(source.text, pair.target.vectors)
                is_copied = pair.lexical.is_copied[pair.summary.text.content]
                credit = word_credit(pair.target.vectors, pair.summary.vectors, is_copied, self._baseline)
                findings.conveyed = Conveyed(source.text, source.salience, credit)

    def recall(self, found: Sequence[Findings]) -> None:
        """Finds what each summary conveys of its references."""
        asked: dict[tuple[Findings, int], list[Question]] = {}
        for findings in found:
            for i, pair in findings.references.items():
                if pair.summary.vectors is not None and (vectors := pair.target.vectors) is not None:
                    summary = Source(pair.summary.text, pair.summary.vectors)
                    asked[findings, i] = questions(
                        pair.target.text, vectors, summary, self._least_shared, self._baseline
                    )
        pairs = list(dict.fromkeys(question.pair for own in asked.values() for question in own if question.pair))
        answers = dict(zip(pairs, self._checkers[0](pairs), strict=True))
        for (findings, i), own in asked.items():
            findings.recalled[i] = [question.answered(answers) for question in own]


def _baseline(encoder: Encoder) -> float:
    """The cosine to count from. Some encoders put all words close together, where the preset's own put them apart."""
    own, theirs = (vectors.contextual for vectors in encoder.words([sentence.split() for sentence in _UNRELATED]))
    return max(0.0, round((float((own @ theirs.T).mean()) - _USUAL_COSINE) / (1 - _USUAL_COSINE), 2))


def _without_padding(text: Text) -> list[int]:
    """The places of all characters but the spaces that stand in for what was blanked, which BERTScore would count."""
    raw, prose = text.raw, text.prose
    if raw == prose:
        return list(range(len(raw)))
    return [i for i, character in enumerate(prose) if character != " " or not prose[i - 1].isspace()]


def _word_vectors(encoder: Encoder, texts: Sequence[Encoded], *, content_only: bool) -> list[WordVectors]:
    """Sentences of all the texts go through the encoder together, so that it can batch them by length."""
    kept = [t.text.is_content if content_only else np.ones_like(t.text.is_content) for t in texts]
    sentences = [(t.text.tokens[s], own[s]) for t, own in zip(texts, kept, strict=True) for s in t.text.sentences]
    ends = np.cumsum([own.sum() for own in kept]).tolist()
    whole: list[Vectors] = []
    at = 0
    for first in range(0, len(sentences), _SENTENCES_A_CALL):
        tokens, masks = zip(*sentences[first : first + _SENTENCES_A_CALL], strict=True)
        for vectors, mask in zip(encoder.words(tokens), masks, strict=True):
            whole = whole or [np.empty((ends[-1], part.shape[1]), np.float32) for part in vectors]
            end = at + mask.sum()
            for rows, part in zip(whole, vectors, strict=True):
                rows[at:end] = part[mask]
            at = end
    return [WordVectors(*(rows[start:end] for rows in whole)) for start, end in pairwise([0, *ends])]
