"""A report as Markdown, LaTeX, CSV or JSON. Names come from users, so each format keeps them as text."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from summlens.pipeline.analysis.systems import AT_EQUAL_COPYING
from summlens.pipeline.analysis.unscored import why
from summlens.pipeline.formats.writing.outputs import Output, rows_output, text_output
from summlens.pipeline.formats.writing.writers import Dataset
from summlens.sheets import Report, differences, footnotes, report_sheets

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#@]|(?<![^\W_])_|_(?![^\W_])")  # within a word, an underscore is no mark
_LATEX = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[*"},  # at the start of a row, they would belong to the \\ before it
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_COLUMNS = ("system", "less", "metric", "mean", "low", "high", "n", "left_out", "why", "higher", "lower", "signature")


def as_json(report: Report) -> str:
    return json.dumps(report, indent=1) + "\n"


def _markdown(report: Report) -> str:
    def plain(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(plain, cells))} |"

    blocks = [f"# SummLens report: {plain(report['name'])}"]
    for sheet in report_sheets(report):
        rule = ["---" if i < sheet.words else "---:" for i in range(len(sheet.head))]
        blocks += [sheet.title and f"## {plain(sheet.title.removesuffix(':'))}"]
        blocks += ["\n".join(map(line, [sheet.head, rule, *sheet.rows]))]
    return "\n\n".join(filter(None, [*blocks, *map(plain, footnotes(report))])) + "\n"


def _latex(report: Report) -> str:
    """For `\\input`. It needs no package."""

    def plain(text: str) -> str:
        return " ".join(text.split()).translate(_LATEX)

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(plain, cells)) + r" \\"

    blocks = []
    for sheet in report_sheets(report):
        start = rf"\begin{{tabular}}{{{('l' * sheet.words).ljust(len(sheet.head), 'r')}}}"
        table = [start, r"\hline", line(sheet.head), r"\hline", *map(line, sheet.rows), r"\hline", r"\end{tabular}"]
        blocks += [plain(sheet.title), "\n".join(table)]
    return "\n\n".join(filter(None, [*blocks, *map(plain, footnotes(report))])) + "\n"


def _figures(report: Report) -> Iterator[dict[str, Any]]:
    """Every mean, share and difference, each in a row of its own."""

    def rows(whose: dict[str, str], means: dict[str, Any], left_out: dict[str, Any]) -> Iterator[dict[str, Any]]:
        for name in means | left_out:
            reasons = left_out.get(name, {})
            gaps = {"left_out": sum(reasons.values()), "why": why(reasons), "signature": report["signature"]}
            yield whose | {"metric": name} | means.get(name, {"n": 0}) | gaps

    for system, row in report["systems"].items():
        yield from rows({"system": system}, row["means"], row["left_out"])
        shares = {name: {"mean": share, "n": row["means"]["semantic"]["n"]} for name, share in row["quadrants"].items()}
        yield from rows({"system": system}, shares, dict.fromkeys(shares, row["left_out"].get("semantic", {})))
    if paired := report.get("comparison"):
        gaps = paired["left_out"]
        if paired["at_equal_copying"]:
            gaps = gaps | {AT_EQUAL_COPYING: gaps.get("semantic", {})}
        yield from rows({"system": paired["second"], "less": paired["first"]}, differences(paired), gaps)


def _csv(path: Path, report: Report) -> Output:
    batches = [[json.dumps({name: row.get(name) for name in _COLUMNS}) for row in _figures(report)]]
    return rows_output(path, batches, Dataset(lambda: batches))


REPORT_FILES: dict[str, Callable[[Path, Report], Output]] = {
    ".md": lambda path, report: text_output(path, _markdown(report)),
    ".csv": _csv,
    ".tex": lambda path, report: text_output(path, _latex(report)),
    ".json": lambda path, report: text_output(path, as_json(report)),
}
