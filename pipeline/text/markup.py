"""What is in a text without being part of what it says."""

import re

# Only words that say nothing of the subject: anything else in a lead-in is a claim.
_FILLER = (
    r"(?:,? (?:an?|the|this|that|my|your?|of|in|from|for|within|under|about|or|less|fewer|than|as|requested|given|above"
    r"|provided|brief|short|concise|news|article|text|story|passage|document|conversation|dialogue|paper|report|one|two"
    r"|three|four|five|main|key|bullet|points|words|sentences?|\d+|\w+-(?:word|sentence))){0,12}"
)
_SUMMARY = r"(?:summary|highlights|points|takeaways)"
_PREAMBLE = re.compile(
    r"\A\s*(?:(?:sure|certainly|of course|okay|absolutely)(?: thing)?[.!,]\s*)?"
    rf"(?:(?:here|below|the following)(?:['’]s| is| are){_FILLER} {_SUMMARY}{_FILLER}:"
    r"|[#* ]*(?:summary|tl;dr|highlights|key points)\**(?::|[ \t]*(?=\r?\n)))",
    re.IGNORECASE,
)
_LIST_MARK = re.compile(r"\n[ \t]*(?:[-*+–]|(\d{1,2})[.)]|#{1,6})(?=[ \t])")
_INLINE_MARK = re.compile(
    r"•|\*\*+|(?<!\S)[*_`](?=\w)|(?<=[\w.!?])[*_`](?![\w*])|\[(?=[^\[\]\n]{1,200}\]\(http)|\]\(http[^\s)]{1,500}\)"
)

_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_STAND_INS = _BRACKETS | dict.fromkeys(["<n>", "<q>", "</t>", "</s>"], "\n")
# In the middle of a text, <s> and </s> may be what it is about.
_DEBRIS = re.compile(
    r"</?t>|<[nq]>|<pad>|-[lr][rsc]b-|\A(?:\s*</?s>)+|</s>(?=\s*(?:<|\Z))|(?<=</s>)\s*<s>",
    re.IGNORECASE,
)
_LONE_MARK = re.compile(r" [.,](?![\w.])")
_GLUED_STOP = re.compile(r" \.(?=[a-z]{2})")


def blank_debris(text: str) -> str:
    """Overwrite what tokenizers and decoders leave behind with what it stands for, padded so that offsets hold."""
    if " ." in text and _LONE_MARK.search(text):  # only in tokenised text: elsewhere ".gov" is a word
        text = _GLUED_STOP.sub(". ", text)
    if not ("<" in text or "b-" in text.lower()):  # most texts are spared the search
        return text
    return _DEBRIS.sub(lambda mark: _STAND_INS.get(mark[0].lower(), "").ljust(len(mark[0])), text)


def blank_markup(text: str) -> str:
    """The same for a chat model's preamble, and for Markdown."""
    text = _PREAMBLE.sub(lambda mark: " " * len(mark[0]), text)
    text = _blank_list_marks("\n" + text)[1:]
    return _INLINE_MARK.sub(lambda mark: " " * len(mark[0]), text) if any(map(text.__contains__, "•*_`]")) else text


def _blank_list_marks(text: str) -> str:
    """A number that ends a wrapped sentence can stand at the head of a line too."""
    expected = {1}

    def blank(mark: re.Match[str]) -> str:
        if mark[1]:
            runs_on = text[max(0, mark.start() - 3) : mark.start()].rstrip(" \r")[-1:].isalnum()
            if runs_on and int(mark[1]) not in expected:
                return mark[0]
            expected.add(int(mark[1]) + 1)
        return "\n".ljust(len(mark[0]))

    return _LIST_MARK.sub(blank, text)
