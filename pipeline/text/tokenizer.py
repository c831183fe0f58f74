"""spaCy: a blank pipeline's tokenizer, or a trained pipeline with its names and vectors."""

import gc
import re
import threading
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex
import spacy
from spacy.attrs import LIKE_NUM
from spacy.lang.lex_attrs import like_num
from spacy.language import Language
from spacy.tokenizer import Tokenizer as RuleTokenizer

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.text.language import main_language
from summlens.pipeline.text.text import Bools, Floats

_NAME_LABELS = {"PERSON", "PER", "NORP", "FAC", "ORG", "GPE", "LOC", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "MISC"}
_EXTRAS = ("ja", "th")
_PART = re.compile(r".{1,10000}(?:\Z|(?<=[\s。]))|.{10000}", re.DOTALL)  # the Japanese tokenizer refuses 48 kB
# Where only spaces would split, each of these characters is a token.
_UNSPACED = regex.compile(r"([\p{Han}\p{Hiragana}\p{Katakana}]|(?![.!?])\p{Sentence_Terminal})")
# Most chunks, and spaCy need not be asked how they split. Without this, 300 articles take 1.6 times as long.
_PLAIN_WORD = re.compile(
    r"""(["“(£$]?)([A-Za-z]+|[0-9]+(?:[.,][0-9]+)*)(?:(-)([A-Za-z]+))?(['’]s)?"""
    r"""([,;:?!]|(?<=[0-9])%|(?<=[a-z]{2}|.[0-9])\.)?(["”)]?)"""
)
_MAX_VOCABULARY = 30_000  # spaCy never forgets a word, so a blank pipeline is made anew when it knows this many


class Parse(NamedTuple):
    tokens: list[str]  # without those of white space
    in_name: Bools | None = None
    vectors: Floats | None = None


class Tokenizer:
    """Safe to call from several threads."""

    def __init__(self, language: str, spacy_model: str | None = None) -> None:
        self._language, self._is_blank = language, not spacy_model
        self._nlp = _trained(spacy_model, language) if spacy_model else _blank(language)
        self._lock = threading.Lock()  # spaCy's tokenizers share a cache, and Sudachi refuses a second caller
        self.signature = {"spacy": f"{self._nlp.meta['name']}-{self._nlp.meta['version']}"} if spacy_model else {}
        self._special = frozenset(self._nlp.Defaults.tokenizer_exceptions or ()) - {"'s", "’s"}
        self.stop_words = self._nlp.Defaults.stop_words
        self.is_number: Callable[[str], object] = self._nlp.Defaults.lex_attr_getters.get(LIKE_NUM, like_num)
        # Whether what stands between two spaces is split the same way wherever it stands. Then the analyser remembers
        # each such chunk: giving spaCy whole texts, 300 articles take 1.5 times as long.
        self.ignores_context = self._is_blank and isinstance(self._nlp.tokenizer, RuleTokenizer)

    def plainly(self, chunk: str) -> list[str] | None:
        """The tokens of an English word or number with its marks, unless spaCy has a rule of its own for a part."""
        if not (plain := self._language == "en" and self.ignores_context and _PLAIN_WORD.fullmatch(chunk)):
            return None
        parts = list(filter(None, plain.groups()))
        runs = [chunk] if len(parts) == 1 else (run for i in range(len(parts)) for run in accumulate(parts[i:]))
        return parts if self._special.isdisjoint(runs) else None

    def __call__(self, text: str) -> Parse:
        with self._lock:
            if self._is_blank and len(self._nlp.vocab) > _MAX_VOCABULARY:
                self._nlp = _blank(self._language)
                gc.collect()  # the old one is a cycle
            nlp = self._nlp
            parse = nlp.tokenizer if self._is_blank else nlp
            tokens = [token for part in _PART.findall(text) for token in parse(part) if not token.text.isspace()]
            if self._is_blank:
                texts = [token.text for token in tokens]
                is_whole = text.isascii() or not self.ignores_context
                return Parse(texts if is_whole else [part for own in texts for part in _UNSPACED.split(own) if part])
            finds_names = nlp.has_pipe("ner") or nlp.has_pipe("entity_ruler")
            return Parse(
                [token.text for token in tokens],
                np.array([token.ent_type_ in _NAME_LABELS for token in tokens]) if finds_names else None,
                np.array([token.vector for token in tokens], np.float32) if nlp.vocab.vectors_length else None,
            )


def choose_language(given: str | None, texts: Iterable[str]) -> tuple[str, list[str]]:
    """The language to analyse in, and what the user should be told of it."""
    if given or (found := main_language(filter(None, texts))) == "en":
        return given or "en", []
    note = f"The texts were taken to be in the language {found!r}; --language sets another."
    return found if _has_tokenizer(found) else "xx", [note]


def _has_tokenizer(language: str) -> bool:
    try:
        spacy.util.get_lang_class(language)
    except ImportError:
        return False
    return True


def _blank(language: str) -> Language:
    if not _has_tokenizer(language):
        raise SummLensError(
            f"There is no tokenizer for the language {language!r}.\n"
            "Give a two-letter code such as --language fr, or --language xx to split any language at spaces."
        )
    try:
        # Korean is written with spaces, so it needs no analyser: its stemmer takes off the particles.
        config = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}} if language == "ko" else {}
        nlp = spacy.blank(language, config=config)
    except ImportError as error:
        way_out = f'In the SummLens folder, run: pip install ".[{language}]"' if language in _EXTRAS else error
        raise SummLensError(f"The tokenizer for {language!r} needs another package.\n{way_out}") from error
    # Describing each new word is work of which nothing is read: with it, 300 articles take 1.2 times as long.
    nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
    return nlp


def _trained(name: str, language: str) -> Language:
    try:
        nlp = spacy.load(name, exclude=["parser", "tagger", "attribute_ruler", "lemmatizer", "morphologizer"])
    except OSError as error:
        raise SummLensError(
            f"The spaCy pipeline {name!r} is neither an installed package nor a pipeline's folder.\n"
            f"To install one: python -m spacy download en_core_web_md"
        ) from error
    if nlp.lang not in (language, "xx"):
        raise SummLensError(f"The spaCy pipeline {name!r} is for {nlp.lang!r}, but the texts are in {language!r}.")
    return nlp
