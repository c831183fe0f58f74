"""Commands that are printed for the user to paste."""

import re
import shlex
import sys

_PLAIN = re.compile(r"[\w+=:./-]+")
_DOTTED_OPTION = re.compile(r"-[^-].*[.:]")  # PowerShell splits it there
_QUOTE = re.compile("['‘’]")  # PowerShell takes all three for one


def command_line(*words: object, platform: str = sys.platform) -> str:
    """The words, quoted for this machine's shell."""
    return " ".join(map(_for_windows if platform == "win32" else shlex.quote, map(str, words)))


def _for_windows(word: str) -> str:
    """Double quotes serve cmd and PowerShell alike, but for what PowerShell reads inside them: that gets its own."""
    if _PLAIN.fullmatch(word) and not _DOTTED_OPTION.match(word):
        return word
    if any(mark in word for mark in '$`"“”'):
        return "'" + _QUOTE.sub(r"\g<0>\g<0>", word) + "'"
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'  # a backslash would escape the closing mark
