"""A report as HTML, Markdown, LaTeX, CSV or JSON. Each format keeps users' names as text."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from summlens.pipeline.analysis.answer import JUDGE_COMMAND
from summlens.pipeline.analysis.compared import HEADLINE, RATE
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.report import differences
from summlens.pipeline.analysis.unscored import why
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.plain_text import in_markdown, one_line
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.curate.export import write_outputs
from summlens.pipeline.formats.writing.outputs import Output, rows_output, text_output
from summlens.pipeline.formats.writing.writers import Dataset
from summlens.sheets import chart, claim_lines, footnotes, report_sheets

_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?= )")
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
_COLUMNS = ("system", "minus", "metric", "mean", "low", "high", "n", "left_out", "why", "higher", "lower", "signature")


def as_json(report: Json) -> str:
    """The same with or without a gate, whose outcome is the exit status."""
    return json.dumps({key: part for key, part in report.items() if key != "gate"}, indent=1) + "\n"


def _markdown(report: Json) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(in_markdown, cells))} |"

    def paragraph(text: str) -> str:
        """It may begin with a system's name, which must not start a list."""
        return _LIST_MARK.sub(r"\1\\\2", in_markdown(text)).replace(JUDGE_COMMAND, f"`{JUDGE_COMMAND}`")

    blocks = [f"# SummLens report: {in_markdown(report['name'])}"]
    if (failures := report.get("gate")) is not None:
        blocks += ["**The gate failed.**" if failures else "**The gate passed.**"]
        blocks += ["\n".join(f"- {paragraph(failure)}" for failure in failures)]
    caption, lines = chart(report)
    blocks += [*map(paragraph, report["answer"]), caption, "\n".join(f"    {line}" for line in lines)]
    if claims := claim_lines(report.get("comparison", {}).get("worst_claims", ())):
        blocks += [f"## Where {in_markdown(report['comparison']['second'])} falls furthest behind"]
        blocks += ["\n".join("- " + "\n  - ".join(map(in_markdown, claim)) for claim in claims)]
    for sheet in report_sheets(report):
        rule = ["---" if i < sheet.words else "---:" for i in range(len(sheet.head))]
        blocks += [sheet.title and f"## {in_markdown(sheet.title.removesuffix(':'))}"]
        blocks += ["\n".join(map(line, [sheet.head, rule, *sheet.rows]))]
    return "\n\n".join(filter(None, [*blocks, *map(in_markdown, footnotes(report))])) + "\n"


def _latex(report: Json) -> str:
    """For `\\input`. It needs no package."""

    def plain(text: str) -> str:
        return one_line(text).translate(_LATEX)

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(plain, cells)) + r" \\"

    blocks = [plain(sentence).replace("--", "-{}-") for sentence in report["answer"]]
    for sheet in report_sheets(report):
        start = rf"\begin{{tabular}}{{{('l' * sheet.words).ljust(len(sheet.head), 'r')}}}"
        table = [start, r"\hline", line(sheet.head), r"\hline", *map(line, sheet.rows), r"\hline", r"\end{tabular}"]
        blocks += [plain(sheet.title), "\n".join(table)]
    return "\n\n".join(filter(None, [*blocks, *map(plain, footnotes(report))])) + "\n"


def _figures(part: Json) -> Iterator[Json]:
    """Every mean, share and difference of a report or of one of its groups, each in a row of its own."""

    def rows(whose: dict[str, str], means: Json, left_out: Json) -> Iterator[Json]:
        for name in means | left_out:
            reasons = left_out.get(name, {})
            gaps = {"left_out": sum(reasons.values()), "why": why(reasons)}
            yield whose | {"metric": name} | means.get(name, {"n": 0}) | gaps

    for system, row in part["systems"].items():
        rate = {RATE: row[RATE]} if RATE in row else {}
        yield from rows({"system": system}, rate | row["means"], row["left_out"])
        shares = {name: {"mean": share, "n": row["means"]["semantic"]["n"]} for name, share in row["quadrants"].items()}
        yield from rows({"system": system}, shares, dict.fromkeys(shares, row["left_out"].get("semantic", {})))
    if paired := part.get("comparison"):
        found = differences(paired, [RATE, *HEADLINE, *paired["differences"]])
        yield from rows({"system": paired["second"], "minus": paired["first"]}, found, paired["left_out"])


def _csv(path: Path, report: Json) -> Output:
    columns = ("group", *_COLUMNS) if "groups" in report else _COLUMNS
    rows = (
        row | {"group": group, "signature": report["signature"]}
        for group, part in [(None, report), *report.get("groups", {}).items()]
        for row in _figures(part)
    )
    batches = [[json.dumps({name: row.get(name) for name in columns}) for row in rows]]
    return rows_output(path, batches, Dataset(lambda: batches))


_FORMATS: dict[str, Callable[[Path, Json], Output]] = {
    ".md": lambda path, report: text_output(path, _markdown(report)),
    ".csv": _csv,
    ".tex": lambda path, report: text_output(path, _latex(report)),
    ".json": lambda path, report: text_output(path, as_json(report)),
}


def write(queries: Queries, report: Json, paths: Sequence[Path], *, overwrite: bool) -> list[str]:
    """All of the files or none, each as its name ends. Gives any remarks on the formats."""

    def output(path: Path) -> Output:
        if (ending := path.suffix.lower()) in _FORMATS:
            return _FORMATS[ending](path, report)
        if ending not in (".html", ".htm"):
            raise SummLensError(f"A report cannot be written as {path}. End it in one of: .html, {', '.join(_FORMATS)}")
        from summlens.dashboard.systems.report_page import report_page

        return text_output(path, report_page(queries, report))

    return write_outputs(queries.store, [output(path) for path in paths], overwrite=overwrite)
