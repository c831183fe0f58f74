"""A report as tables of text, which the terminal, Markdown and LaTeX all show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from summlens.pipeline.analysis.answer import CAPTIONS, estimate_of, mean_and_ends, ranking, written
from summlens.pipeline.analysis.compared import CONTENT, HEADLINE, RATE, title
from summlens.pipeline.analysis.report import differences
from summlens.pipeline.analysis.unscored import LeftOut, alike
from summlens.pipeline.basics.plain_text import one_line
from summlens.pipeline.basics.quadrants import NAMES
from summlens.pipeline.basics.shapes import Json

LEXICAL_MEANS = ("lexical", "coverage", "density", "compression", "rouge1")

_TABLES = ((RATE, "semantic", "flagged"), ("lexical", "summary_words"), CONTENT, ("rouge1", "rouge2", "rougeL"))
_IN_GROUPS = (RATE, "semantic", "lexical", "summary_words")
_ACROSS = 3  # metrics in one table
_CHART_WIDTH = 31


@dataclass(frozen=True)
class Sheet:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    words: int = 1  # how many of the first columns hold words, and so are set to the left


def report_sheets(report: Json) -> list[Sheet]:
    systems, own = report["systems"], list(report["own_metrics"])
    sheets, shown = [], [RATE, *HEADLINE, *own]
    if paired := report.get("comparison"):
        rows = [
            [title(name), _with_interval(found, name, signed=True), *_counts(found, "n", "higher", "lower")]
            for name, found in differences(paired, shown).items()
        ]
        heading = f"{paired['second']} minus {paired['first']}, on the examples that they share:"
        sheets.append(Sheet(["metric", "difference", "n", "higher", "lower"], rows, heading))
        if gaps := _gaps(paired["left_out"], shown):
            sheets.append(Sheet(["metrics", "why", "pairs"], gaps, "Left out of the differences:", words=2))
    sheets += _group_sheets(report)
    heading = "Each system:"
    for names in (*_TABLES, *_in_tables(own)):
        if sheet := _means(["system"], [([system], row) for system, row in systems.items()], names, heading):
            sheets.append(sheet)
            heading = ""
    return [*sheets, *overview(systems, shown), *_agreement_sheets(report)]


def _in_tables(names: Sequence[str]) -> list[Sequence[str]]:
    return [names[first : first + _ACROSS] for first in range(0, len(names), _ACROSS)]


def _means(
    head: list[str], rows: list[tuple[list[str], Json]], names: Sequence[str], heading: str, *, signed: bool = False
) -> Sheet | None:
    """Each of `rows` has its first cells, and a system's figures or a comparison."""
    if not (known := [name for name in names if any(estimate_of(row, name) for _, row in rows)]):
        return None
    cells = [
        [*first, *(_with_interval(estimate_of(row, name), name, signed=signed) for name in known)]
        for first, row in rows
    ]
    return Sheet([*head, *map(title, known)], cells, heading, words=min(len(head), 2))


def _group_sheets(report: Json) -> Iterator[Sheet]:
    if not (groups := report.get("groups")):
        return
    by, names = report["by"], [*_IN_GROUPS, *CONTENT, "rouge1", *report["own_metrics"]]
    each = [
        ([name, system, f"{row['summaries']:,}"], row)
        for name, group in groups.items()
        for system, row in group["systems"].items()
    ]
    kinds = [([by, "system", "n"], each, f"Each system, by {by}:", False)]
    if paired := report.get("comparison"):
        rows = [([name], group["comparison"]) for name, group in groups.items()]
        kinds.insert(0, ([by], rows, f"{paired['second']} minus {paired['first']}, by {by}:", True))
    for head, rows, heading, signed in kinds:
        known = [name for name in names if any(estimate_of(row, name) for _, row in rows)]
        for i, table in enumerate(_in_tables(known)):
            if sheet := _means(head, rows, table, "" if i else heading, signed=signed):
                yield sheet


def _agreement_sheets(report: Json) -> Iterator[Sheet]:
    for rating, found in report.get("agreement", {}).items():
        rows = [
            [
                name,
                _with_interval(own, "correlation", signed=True),
                f"{own['n']:,}",
                "-" if own["between_systems"] is None else f"{own['between_systems']:+.3f}",
            ]
            for name, own in found.items()
        ]
        heading = f"Agreement with {title(rating)} (Spearman's correlation):"
        yield Sheet(["metric", "between summaries", "n", "between systems"], rows, heading)


def chart(report: Json) -> tuple[str, list[str]]:
    """A caption, and a line of text for each system's interval. It is ASCII, which every log can show."""
    ranked = ranking(report["systems"])
    spans = {
        name: [own["mean"] if own[end] is None else own[end] for end in ("low", "mean", "high")]
        for name, own in ranked.estimates.items()
    }
    ends = [end for span in spans.values() for end in span]
    lines, longest = [], max((len(one_line(name)) for name in spans), default=0)
    for name, span in spans.items():
        low, mean, high = (round((x - min(ends)) / (max(ends) - min(ends) or 1) * (_CHART_WIDTH - 1)) for x in span)
        marks = ["-" if low < place < high else " " for place in range(_CHART_WIDTH)]
        marks[low], marks[high], marks[mean] = "|", "|", "o"
        figures = _with_interval(ranked.estimates[name], ranked.metric)
        lines.append(f"{one_line(name):{longest}}  {''.join(marks)}  {figures}")
    return f"{CAPTIONS[ranked.metric]}, with 95% intervals:" if lines else "", lines


def claim_lines(claims: Sequence[Json]) -> list[list[str]]:
    """For each of a comparison's worst claims: where it is, what it says, and what the source says."""
    found = []
    for claim in claims:
        metric = claim["metric"]
        change = " to ".join(written(claim[side], metric) for side in ("first", "second"))
        said = f"{(claim.get('verdict') or 'summary').capitalize()}: {claim['text']}"
        evidence = [f"Closest in the source: {text}" for text in claim.get("evidence", ())]
        found.append([one_line(line) for line in (f"Example {claim['id']}, {title(metric)} {change}", said, *evidence)])
    return found


def overview(systems: Json, also_shown: Sequence[str] = ()) -> list[Sheet]:
    """Quadrant shares, or lexical means where there are no quadrants, and what is left out of all that is shown."""
    has_quadrants = any(row["quadrants"] for row in systems.values())
    rows = []
    for system, row in systems.items():
        means = row["means"]
        if has_quadrants:
            cells = [f"{row['quadrants'][name]:.0%}" if row["quadrants"] else "-" for name in NAMES[::-1]]
        else:
            cells = [f"{means[name]['mean']:.2f}" if name in means else "-" for name in LEXICAL_MEANS]
        scored = means.get("semantic" if has_quadrants else "lexical", {"n": 0})["n"]
        rows.append([system, f"{scored:,}", *cells])
    sheets = [Sheet(["system", "n", *(NAMES[::-1] if has_quadrants else LEXICAL_MEANS)], rows)]
    shown = [*also_shown, "semantic", *(() if has_quadrants else LEXICAL_MEANS)]
    gaps = [
        [system, metrics, causes, f"{count} of {row['summaries']:,}"]
        for system, row in systems.items()
        for metrics, causes, count in _gaps(row["left_out"], shown)
    ]
    if gaps:
        sheets.append(Sheet(["system", "metrics", "why", "summaries"], gaps, "Left out for lack of a score:", words=3))
    return sheets


def footnotes(report: Json) -> list[str]:
    return [*report["notes"], "Intervals are 95%.", f"Signature: {report['signature']}"]


def _gaps(left_out: LeftOut, shown: Sequence[str]) -> list[list[str]]:
    own = {name: left_out[name] for name in shown if name in left_out and name != "flagged"}  # as `semantic`
    return [[metrics, causes, f"{count:,}"] for metrics, count, causes in alike(own)]


def _counts(figures: Json, *names: str) -> list[str]:
    return [f"{figures[name]:,}" if name in figures else "-" for name in names]


def _with_interval(estimate: Json | None, metric: str, *, signed: bool = False) -> str:
    if not estimate:
        return "-"
    mean, ends = mean_and_ends(estimate, metric, signed=signed)
    return f"{mean} ({ends})" if ends else mean
