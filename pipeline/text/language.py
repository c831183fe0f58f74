"""Which language a text is in, and that language's stemmer."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from summlens.pipeline.basics.cache import kept
from summlens.pipeline.basics.errors import SummLensError

_SNOWBALL = {
    "ar": "arabic", "da": "danish", "de": "german", "es": "spanish", "fi": "finnish", "fr": "french",
    "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sv": "swedish",
}  # fmt: skip
# Porter's rules leave any other word as it is, but are slow to find that out.
_PORTER_ENDINGS = tuple("e i s y ed ing al ll ful er or ion ism ic ant ent ou".split())
_KOREAN_PARTICLE = re.compile(r"(?<=\w)(?:(?:에서|에게|으로|부터|까지|[에로와과])[는도의]?|[은는이가을를의도])$")
_ALIASES = {"no": "nb", "pcm": "en"}  # spaCy's code for Norwegian; and informal English passes for Nigerian Pidgin


@cache
def identifier() -> Any:
    """Its model is kept unpacked and mapped into memory, because unpacking takes half a second."""
    from py3langid import __version__
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier
    from py3langid.modelio import load_model

    def unpack(folder: Path) -> None:
        for number, table in enumerate(load_model(MODEL_DIR / MODEL_FILE)):
            np.save(folder / f"{number}.npy", np.asarray(table))

    try:
        folder = kept(f"languages-{__version__}", unpack)
    except SummLensError:  # scoring without a model needs no cache
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    tables = (np.asarray(np.load(path, mmap_mode="r")) for path in sorted(folder.glob("*.npy")))
    weights, priors, codes, moves, rows, features = tables
    return LanguageIdentifier(
        weights, priors, codes.tolist(), moves.data, features.data, norm_probs=True, tk_row=rows.data
    )


def language_of(text: str) -> str | None:
    """None where the text is too short or too mixed to tell."""
    code, confidence = identifier().classify(text[:2000].lower())
    return _ALIASES.get(code, code) if confidence > 0.6 and code != "zxx" else None  # zxx: no language at all


def main_language(texts: Iterable[str]) -> str:
    sample, votes = list(texts), Counter[str]()
    for text in sample:
        votes[language_of(text) or "en"] += 1
        if 2 * max(votes.values()) > len(sample):  # the rest cannot change it
            break
    return votes.most_common(1)[0][0] if votes else "en"


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """Of lower-cased words."""
    from nltk.stem.porter import PorterStemmer
    from nltk.stem.snowball import SnowballStemmer

    if language == "en":
        stem = PorterStemmer().stem  # the one that published ROUGE figures use
        return lru_cache(50_000)(lambda word: stem(word) if word.endswith(_PORTER_ENDINGS) else word)
    if language in _SNOWBALL:
        return lru_cache(50_000)(SnowballStemmer(_SNOWBALL[language]).stem)
    return partial(_KOREAN_PARTICLE.sub, "") if language == "ko" else str
