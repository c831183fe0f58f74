"""Finding a phrase whatever its case, its quotation marks and the way that its letters are composed."""

import unicodedata

import regex

_LOOSE = {"’": "'", "‘": "'", "ʼ": "'", "“": '"', "”": '"', "\N{NO-BREAK SPACE}": " ", "İ": "I"}
_LOOSE["I\N{COMBINING DOT ABOVE}"] = "I"
_LETTER = regex.compile(r"\X")


def folded_sql(text: str) -> str:
    """`fold`, of an SQL expression."""
    loose = text
    for mark, plain in _LOOSE.items():
        loose = f"replace({loose}, {' || '.join(f'chr({ord(own)})' for own in mark)}, chr({ord(plain)}))"
    is_ascii = f"strlen({text}) = length({text})"
    return f"CASE WHEN {is_ascii} THEN lower({text}) ELSE replace(lower(nfc_normalize({loose})), 'ς', 'σ') END"


def fold(text: str) -> str:
    """Lowers letter by letter, as DuckDB does."""
    for mark, plain in _LOOSE.items():
        text = text.replace(mark, plain)
    composed = unicodedata.normalize("NFC", text)
    return "".join(letter.lower()[0] for letter in composed).replace("ς", "σ")


def phrase_of(typed: str) -> str:
    return fold(typed.strip())


def found_in(text: str | None, typed: str) -> list[dict[str, int]]:
    """Where a search matches, as offsets into the untouched text."""
    phrase = phrase_of(typed)
    if not (text and phrase and phrase in fold(text)):
        return []
    letters = [(fold(letter[0]), letter.span()) for letter in _LETTER.finditer(text)]
    spans = [span for folded, span in letters for _ in folded]
    matches = regex.finditer(regex.escape(phrase), "".join(folded for folded, _ in letters))
    return [{"start": spans[match.start()][0], "end": spans[match.end() - 1][1]} for match in matches]
