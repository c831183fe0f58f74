"""Users' text, kept from being taken for anything else."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])")  # within a word, an underscore is no mark


def one_line(text: str) -> str:
    """Without the control characters by which a summary could write to a terminal."""
    return " ".join(_CONTROL.sub(" ", text).split())


def in_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
