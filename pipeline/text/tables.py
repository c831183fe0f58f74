"""Tables in Markdown and in HTML."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise, repeat
from typing import NamedTuple

from summlens.pipeline.text.markup import TAG, Span, blank_spans

_PIPED_LINES = re.compile(r"(?:^[^\n|]*\|[^\n]*(?:\n|\Z)){2,}", re.MULTILINE)
_DIVIDER = re.compile(r"(?=[^-]*-)[ \t\r|:-]+")
_PIPE = re.compile(r"(?<!\\)\|")

Row = list[Span]  # its cells
HeadedRow = list[tuple[str, Span]]  # each cell, under its column's header


class Table(NamedTuple):
    header: Row  # empty where there is none
    body: list[Row]

    def headed_rows(self, text: str) -> list[HeadedRow]:
        headers = [" ".join(text[start:end].replace("*", "").split()) for start, end in self.header]
        return [list(zip(chain(headers, repeat("")), row, strict=False)) for row in self.body if row]


def take_tables(text: str) -> tuple[str, list[Table]]:
    """The text without the lines that Markdown draws, and the tables in it."""
    tables = list(_html_tables(text)) if "</t" in text or "</T" in text else []
    marks: list[Span] = []
    for block in _PIPED_LINES.finditer(text) if "|" in text else ():
        lines = list(re.compile(r"[^\n]+").finditer(text, *block.span()))
        divider = next((i for i, line in enumerate(lines) if _DIVIDER.fullmatch(line[0])), None)
        if divider is None and not all(line[0].lstrip().startswith("|") for line in lines):
            continue
        rows = []
        for line in lines[max(0, (divider or 0) - 1) :]:
            if _DIVIDER.fullmatch(line[0]):
                marks.append(line.span())
                continue
            pipes = [pipe.start() for pipe in _PIPE.finditer(text, *line.span())]
            marks += [(at, at + 1) for at in pipes]
            cells = [(a + 1, b) for a, b in pairwise([line.start() - 1, *pipes, line.end()])]
            is_open = [bool(text[a:b].strip()) for a, b in (cells[0], cells[-1])]  # no pipe at that edge
            rows.append(cells[not is_open[0] : len(cells) - (not is_open[1])])
        tables.append(Table(rows[0], rows[1:]) if divider else Table([], rows))
    return (blank_spans(text, marks) if marks else text), tables


def _html_tables(text: str) -> Iterator[Table]:
    table, opened = Table([], []), None
    is_header = False
    for tag in TAG.finditer(text):
        closes, name = tag[1], tag[2].lower()
        if name not in ("table", "tr", "td", "th"):
            continue
        if opened is not None:
            table.body[-1].append((opened, tag.start()))
            opened = None
        if name in ("table", "tr") and is_header and len(table.body) == 1 and not table.header:
            table.header.extend(table.body.pop())
        if name == "table":
            yield table
            table = Table([], [])
        elif name == "tr" and not closes:
            table.body.append([])
            is_header = True
        elif not closes and table.body:
            opened, is_header = tag.end(), is_header and name == "th"
    yield table
