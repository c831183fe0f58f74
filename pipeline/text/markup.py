"""What is in a text without being part of what it says."""

import re

# Only words that say nothing of the subject: anything else in a lead-in is a claim.
_FILLER = (
    r"(?:,? (?:an?|the|this|that|my|your?|of|in|from|for|within|under|about|or|less|fewer|than|as|requested|given|above"
    r"|provided|brief|short|concise|news|article|text|story|passage|document|conversation|dialogue|paper|report|one|two"
    r"|three|four|five|main|key|bullet|points|words|sentences?|\d+|\w+-(?:word|sentence))){0,12}"
)
_SUMMARY = r"(?:summary|highlights|points|takeaways)"
_PREAMBLE = (
    r"\A\s*(?:(?:sure|certainly|of course|okay|absolutely)(?: thing)?[.!,]\s*)?"
    rf"(?:(?:here|below|the following)(?:['’]s| is| are){_FILLER} {_SUMMARY}{_FILLER}:"
    r"|[#* ]*(?:summary|tl;dr|highlights|key points)\**(?::|[ \t]*(?=\r?\n)))"
)
_LIST_MARK = r"^[ \t]*(?:[-*+–]|\d{1,2}[.)]|#{1,6})(?=[ \t])|•"
_EMPHASIS = r"\*\*+"
_MARKUP = re.compile("|".join([_PREAMBLE, _LIST_MARK, _EMPHASIS]), re.IGNORECASE | re.MULTILINE)


def blank_markup(text: str) -> str:
    """Overwrite a chat model's preamble, list marks and emphasis with spaces, which keeps every offset."""
    return _MARKUP.sub(lambda mark: " " * len(mark[0]), text)
