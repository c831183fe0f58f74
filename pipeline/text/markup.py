"""What is in a text without being part of what it says."""

import re

_PREAMBLE = (
    r"\A\s*(?:(?:sure|certainly|of course|okay|absolutely)\b[^\n.!,]{0,20}[.!,]\s*)?"
    r"(?:(?:here|below|the following)(?:['’]s| is| are)\b[^\n:.]{0,60}"
    r"\b(?:summary|summaries|highlights|(?:key|main|bullet) points|takeaways)\b[^\n:]{0,100}:"
    r"|[#* ]*(?:summary|tl;dr|highlights|key points)\**(?::|[ \t]*(?=\r?\n)))"
)
_LIST_MARK = r"^[ \t]*(?:[-*+–]|\d{1,2}[.)]|#{1,6})(?=[ \t])|•"
_EMPHASIS = r"\*\*+"
_MARKUP = re.compile("|".join([_PREAMBLE, _LIST_MARK, _EMPHASIS]), re.IGNORECASE | re.MULTILINE)


def blank_markup(text: str) -> str:
    """Overwrite a chat model's preamble, list marks and emphasis with spaces, which keeps every offset."""
    return _MARKUP.sub(lambda mark: " " * len(mark[0]), text)
