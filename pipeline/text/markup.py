"""What is in any text, source or summary, without being part of what it says. It is overwritten, so offsets hold."""

import html
import re
from collections.abc import Iterable

Span = tuple[int, int]

_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_STAND_INS = _BRACKETS | dict.fromkeys(["<n>", "<q>", "</t>", "</s>"], "\n")
# In the middle of a text, <s> and </s> may be what it is about.
_DEBRIS = re.compile(
    r"</?t>|<[nq]>|<pad>|-[lr][rsc]b-|\A(?:\s*</?s>)+|</s>(?=\s*(?:<|\Z))|(?<=</s>)\s*<s>"
    r"|\x1b\[[0-9;]*[a-z]|[\x00\ufeff]|\u200b(?!\w)",  # a terminal's colour codes, and what has no width
    re.IGNORECASE,
)
_LONE_MARK = re.compile(r" [.,](?![\w.])")
_GLUED_STOP = re.compile(r" \.(?=[a-z]{2})")

TAG = re.compile(r"""<(/?)([a-z][\w:-]{0,40})(?:\s+[\w:-]+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))?)*\s*(/?)>""", re.I)
_UNSEEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<!doctype[^<>]*>|<\?xml[^<>]*>|<(script|style)\b(?:(?!<\1).)*?</\1>", re.I | re.S
)
_INLINE_TAGS = frozenset(
    "a abbr b big cite code del em font i img ins kbd mark q s small span strong sub sup td th time tt u wbr".split()
)
_NEVER_CLOSED = frozenset("br hr img li meta link input p td th tr wbr".split())
# A heading, an item and bold type become their Markdown, so that one set of rules reads both.
_AS_MARKDOWN = {"li": "\n- "} | {f"h{level}": "\n# " for level in range(1, 7)}
_WITH_ENTITY = re.compile(r"(?<!\S)\S{0,100}?&#?\w{2,8};\S*")
_ENTITY = re.compile(r"&#?\w{2,8};")

_NUMBERS = r"[1-9]\d{0,2}(?:(?:[,;–-] ?|,? (?:and|&) )[1-9]\d{0,2}){0,20}"
_CITED = (
    r"(?:passage|source|doc(?:ument)?|ref(?:erence)?|para(?:graph)?|context|chunk|excerpt|snippet|cite|citation|sentence)s?"
    rf"[.:]?[ _#]{{0,2}}{_NUMBERS}"
)
_CITATION = re.compile(
    r"(?=[\[(\ue200:【⁰¹²³⁴-⁹]|cite)(?:"  # a quick look first, since it is tried at every place of a source
    rf"\[\[?\^?{_NUMBERS}\]\]?(?:\((?:http|#)[^\s)]{{1,500}}\))?(?:,(?= ?\[\d))?"
    r"|\[(?:citation needed|edit|note \d+|[sdp]\d{1,2}|0|cite_(?:start|end)|\d\d?:\d\d:\d\d)\]"
    rf"|[(\[](?:pp?\. ?|pages? |lines? ){_NUMBERS}[)\]]|\(?\[(?:source|link|ref)\]\(http[^\s)]{{1,500}}\)\)?"
    r"|\ue200cite[^\ue201\n]{1,200}\ue201|\bcite(?:turn\d+[a-z]+\d+)+|:contentReference\[oaicite:\d+\]\{index=\d+\}"
    rf"|[(\[](?:(?:as|per|see|from|in|also|based|on|according|to|mentioned|stated|sources?):? ){{0,3}}"
    rf"{_CITED}(?:(?:[,;]|,? and| &) {_CITED}){{0,9}}[)\]]"
    r"|【\d[^】\n]{0,60}】|(?:(?<=[.,;])|(?<=[a-z]{3}))[⁰¹²³⁴-⁹]+(?!\w))",
    re.IGNORECASE,
)
_CITATION_SIGNS = (*"[(【¹²³⁴⁵⁶⁷⁸⁹\ue200", "citeturn")
_RAISED_CITATION = re.compile(
    r"(?<=[.,;]|[a-z])(?<![\d\s][a-z])(?<![\d\s][a-z]{2})<sup>[\d, ]{1,12}</sup>"
    r"|<cite>[\d, ]{1,12}</cite>"
)

_LIST_MARK = re.compile(
    r"\n[ \t]*(?:>[ >]*(?=[^\s\d]))?(?:[-*+–—>](?: \[[ x]\])?|\(?(\d{1,2})[.)]|\(?[a-h]\)|#{1,6})(?=[ \t])"
)
_RULE = re.compile(r"^[ \t]*(?:(?:```|~~~)\w*|(?:[-=_*][ \t]*){3,})\r?$", re.MULTILINE)
_INLINE_MARK = re.compile(
    r"[•◦▪●‣]|\*\*+|``+|(?<!\S)(?:__|[*_`])(?=[\w(\"“])|(?<=[\w.!?:)\"”])(?:__|[*_`])(?![\w*])"
    r"|!?\[(?=[^\[\]\n]{1,200}\]\(http)|\]\(http[^\s)]{1,500}\)"
)
_INK = re.compile(r"[^\n]")


def blank(written: str) -> str:
    """Line breaks stay."""
    return _INK.sub(" ", written) if "\n" in written else " " * len(written)


def blank_matches(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda mark: blank(mark[0]), text)


def blank_spans(text: str, spans: Iterable[Span]) -> str:
    """`spans` are in order, and apart."""
    parts, at = [], 0
    for start, end in spans:
        parts += [text[at:start], blank(text[start:end])]
        at = end
    return "".join([*parts, text[at:]])


def blank_debris(text: str) -> str:
    """What tokenizers and decoders leave behind becomes what it stands for."""
    if " ." in text and _LONE_MARK.search(text):  # only in tokenised text: elsewhere ".gov" is a word
        text = _GLUED_STOP.sub(". ", text)
    if not (
        any(map(text.__contains__, "<\x1b\0\ufeff\u200b")) or "b-" in text.lower()
    ):  # most texts are spared the search
        return text
    return _DEBRIS.sub(lambda mark: _STAND_INS.get(mark[0].lower(), "").ljust(len(mark[0])), text)


def blank_tags(text: str) -> str:
    """HTML, and wrappers such as <summary>. A tag that is never closed, like <unk>, is a word of the text."""
    if "<" in text:
        text = blank_matches(_RAISED_CITATION, blank_matches(_UNSEEN, text))
        closed = {tag[2].lower() for tag in TAG.finditer(text) if tag[1] or tag[3]} - {"s"} | _NEVER_CLOSED
        text = TAG.sub(lambda tag: _stand_in(tag) if tag[2].lower() in closed else tag[0], text)
    if "&" in text and _ENTITY.search(text):  # the padding follows the word, so that "don&#39;t" stays one
        text = _WITH_ENTITY.sub(
            lambda word: _ENTITY.sub(lambda e: html.unescape(e[0]), word[0]).ljust(len(word[0])), text
        )
    return text


def _stand_in(tag: re.Match[str]) -> str:
    closes, name, size = tag[1], tag[2].lower(), len(tag[0])
    if name in ("b", "strong"):
        return "**".ljust(size) if closes else "**".rjust(size)
    return ("" if name in _INLINE_TAGS else "\n" if closes else _AS_MARKDOWN.get(name, "\n")).ljust(size)


def blank_citations(text: str) -> str:
    return blank_matches(_CITATION, text) if any(map(text.__contains__, _CITATION_SIGNS)) else text


def blank_markdown(text: str) -> str:
    """The marks alone: the words of a heading or a link stay."""
    text = text.replace("\u2010", "-").replace("\u2011", "-")  # typographers' hyphens
    if "\n" in text:
        text = blank_matches(_RULE, text)
    text = _blank_list_marks("\n" + text)[1:]
    return blank_matches(_INLINE_MARK, text) if any(map(text.__contains__, "•◦▪●‣*_`]")) else text


def _blank_list_marks(text: str) -> str:
    """A number that ends a wrapped sentence can stand at the head of a line too."""
    expected = {1}

    def blank_mark(mark: re.Match[str]) -> str:
        if mark[1]:
            runs_on = text[max(0, mark.start() - 3) : mark.start()].rstrip(" \r")[-1:].isalnum()
            if runs_on and int(mark[1]) not in expected:
                return mark[0]
            expected.add(int(mark[1]) + 1)
        return blank(mark[0])

    return _LIST_MARK.sub(blank_mark, text)
