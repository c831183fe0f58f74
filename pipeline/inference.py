"""Puts a preset's models to work on texts."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from summlens.pipeline.findings import Encoded, Findings
from summlens.pipeline.models.checker import Checker
from summlens.pipeline.models.checkpoint import find_checkpoint
from summlens.pipeline.models.encoder import Encoder, Vectors, WordVectors, unit
from summlens.pipeline.presets import Preset
from summlens.pipeline.support.calibration import adapter_for, calibration_for
from summlens.pipeline.support.claims import find_claims
from summlens.pipeline.support.signals import read_signals
from summlens.pipeline.support.verdicts import judge
from summlens.pipeline.text.language import language_of
from summlens.pipeline.text.text import Text

_SENTENCES_A_CALL = 1000  # the encoder holds several copies of what it is given at once


class Models:
    def __init__(self, preset: Preset, encoder: str, language: str) -> None:
        encoder_files = find_checkpoint(encoder)
        checker_files = [find_checkpoint(name) for name in preset.checkers]
        self._checkers = [Checker(files, adapter_for(files.fingerprint), exact=preset.exact) for files in checker_files]
        self._encoder = Encoder(encoder_files, exact=preset.exact)
        self.on_gpu = self._encoder.runtime.on_gpu
        self._paper = None
        self._english_only = language == "en"
        self.names = [encoder, *preset.checkers]
        self.signature = {"encoder": encoder_files.fingerprint, "precision": self._encoder.runtime.precision}
        self.key = "+".join([encoder_files.fingerprint, *(checker.key for checker in self._checkers), language])
        self.calibration = calibration_for(self.key) if self._checkers else None
        if self.calibration:
            self.signature["checker"] = "+".join(checker.key for checker in self._checkers)
            self.signature["calibration"] = self.calibration.fingerprint
        if preset.paper:
            paper_files = find_checkpoint(preset.paper.name)
            self._paper = Encoder(paper_files, layers=preset.paper.layer, exact=True)
            self.names.append(preset.paper.name)
            self.signature["matches"] = f"{paper_files.fingerprint}-L{preset.paper.layer}"

    def encode(self, texts: Sequence[Encoded], summaries: Sequence[Encoded]) -> None:
        """Gives `texts` their vectors. `summaries` are those of them that BERTScore may need."""
        for text in texts:
            text.foreign = self._english_only and language_of(text.text.prose) not in (None, "en")
        texts = [text for text in texts if not text.foreign]
        for text, vectors in zip(texts, _word_vectors(self._encoder, texts), strict=True):
            text.vectors = text.match_vectors = vectors.contextual[text.text.content]
            text.static = vectors.static if text.text.vectors is None else unit(text.text.vectors)
        if self._paper:
            for text, vectors in zip(texts, _word_vectors(self._paper, texts), strict=True):
                text.match_vectors = vectors.contextual[text.text.content]
            summaries = [text for text in summaries if not text.foreign]
            places = [_without_padding(text.text) for text in summaries]
            written = ["".join(t.text.plain[i] for i in own) for t, own in zip(summaries, places, strict=True)]
            for text, own, pieces in zip(summaries, places, self._paper.pieces(written), strict=True):
                text.pieces = pieces._replace(offsets=np.array([0, *(i + 1 for i in own)])[pieces.offsets])

    def check(self, found: Sequence[Findings]) -> None:
        """Gives each summary its support, where it has a source and there is a checker."""
        if not self.calibration:
            return
        checkable = [
            (f, f.source, find_claims(f.source.summary.text, own, f.source.target.text, theirs))
            for f in found
            if f.source and (own := f.source.summary.vectors) is not None
            if (theirs := f.source.target.vectors) is not None
        ]
        pairs = list({claim.pair: None for _, _, claims in checkable for claim in claims if not claim.quoted})
        judgements = dict(zip(pairs, zip(*(checker(pairs) for checker in self._checkers), strict=True), strict=True))
        for findings, comparison, claims in checkable:
            signals = read_signals(comparison, claims, judgements, len(self._checkers))
            findings.support = judge(signals, self.calibration)


def _without_padding(text: Text) -> list[int]:
    """The places of all characters but the spaces that stand in for debris, which BERTScore would count."""
    raw, plain = text.raw, text.plain
    if raw == plain:
        return list(range(len(raw)))
    return [i for i, character in enumerate(plain) if character != " " or not plain[i - 1].isspace()]


def _word_vectors(encoder: Encoder, texts: Sequence[Encoded]) -> list[WordVectors]:
    """Sentences of all the texts go through the encoder together, so that it can batch them by length."""
    sentences = [text.text.tokens[s] for text in texts for s in text.text.sentences]
    ends = np.cumsum([len(text.text.tokens) for text in texts]).tolist()
    whole: list[Vectors] = []
    at = 0
    for first in range(0, len(sentences), _SENTENCES_A_CALL):
        for vectors in encoder.words(sentences[first : first + _SENTENCES_A_CALL]):
            whole = whole or [np.empty((ends[-1], part.shape[1]), np.float32) for part in vectors]
            for rows, part in zip(whole, vectors, strict=True):
                rows[at : at + len(part)] = part
            at += len(vectors.static)
    return [WordVectors(*(rows[start:end] for rows in whole)) for start, end in pairwise([0, *ends])]
