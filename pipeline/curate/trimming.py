"""Takes the unsupported sentences out of a summary, and leaves every other character as it was."""

from collections.abc import Sequence
from typing import Any

from summlens.pipeline.support.verdicts import SUPPORTED

_Claim = dict[str, Any]  # a record of `claims` in `alignments`


def without_unsupported(summary: str, claims: Sequence[_Claim]) -> str | None:
    """None unless some sentences stay and some go. A line that loses all of its own goes whole, with its list mark."""
    if len({claim["verdict"] == SUPPORTED for claim in claims}) < 2:
        return None
    text, done = "", 0
    for line in _by_line(summary, claims):
        start = summary.rfind("\n", 0, line[0]["start"]) + 1
        end = summary.find("\n", line[-1]["end"]) + 1 or len(summary)
        text += summary[done:start]
        if sentences := _supported(summary, line):
            text += summary[start : line[0]["start"]] + sentences + summary[line[-1]["end"] : end]
        elif not text.strip() or text.endswith(("\n\n", "\n\r\n")):  # a paragraph takes its blank line with it
            rest = summary[end:]
            end += len(rest) - len(rest.lstrip("\r\n"))
        done = end
    return (text + summary[done:]).rstrip()


def _by_line(summary: str, claims: Sequence[_Claim]) -> list[list[_Claim]]:
    lines: list[list[_Claim]] = []
    for claim in claims:
        if not lines or "\n" in summary[lines[-1][-1]["end"] : claim["start"]]:
            lines.append([])
        lines[-1].append(claim)
    return lines


def _supported(summary: str, line: list[_Claim]) -> str:
    """Each sentence that stays is joined to the next by what followed it."""
    text = gap = ""
    for claim, following in zip(line, [*line[1:], line[-1]], strict=True):
        if claim["verdict"] == SUPPORTED:
            text += gap + summary[claim["start"] : claim["end"]]
            gap = summary[claim["end"] : following["start"]]
    return text
