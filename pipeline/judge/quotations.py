"""Whether what a judge quotes is really in the source, and where."""

import unicodedata

import regex

# A number with its separators, a character of a script that has no spaces, or a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_WORD = regex.compile(rf"\d+(?:[.,]\d+)*|{_UNSPACED}\p{{M}}*|(?:(?!{_UNSPACED})[\p{{L}}\p{{M}}])+")
_ELLIPSIS = regex.compile(r"\.\s?\.\s?\.|…")


def find_quotation(quotation: str, source: str) -> list[tuple[int, int]]:
    """The offsets of each part between ellipses, or none unless all are there.

    The words must be the source's, in its order. Case, spacing and punctuation may differ.
    """
    tokens = list(_WORD.finditer(source))
    words = [_plain(token[0]) for token in tokens]
    found, after = [], 0
    for part in _ELLIPSIS.split(quotation):
        if not (wanted := [_plain(word) for word in _WORD.findall(part)]):
            continue
        first = next((i for i in range(after, len(words)) if words[i : i + len(wanted)] == wanted), None)
        if first is None:
            return []
        after = first + len(wanted)
        found.append((tokens[first].start(), tokens[after - 1].end()))
    return found


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()
