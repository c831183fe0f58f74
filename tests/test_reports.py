"""Gates, what means leave out, and the report's files."""

import csv
import json
import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from summlens import SummLensError, gate
from summlens.cli import cli
from summlens.pipeline import DATA
from summlens.pipeline.store.manifest import load_manifest
from tests.stores import scored

SOURCE, COPY = "The harbour reopened on Tuesday after a week of storms.", "The harbour reopened on Tuesday."
ODD = "=a|b_ *c* <i>&50% \\{$}"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The last two examples lack a reference and a source."""
    example = {"document": SOURCE, "summary:reference": COPY, "summary:good": COPY, f"summary:{ODD}": COPY}
    rows = [example | {f"summary:{ODD}": output} for output in (COPY, "", None, {"tokens": 500})]
    rows += [example | {"summary:reference": None}, example | {"document": None}]
    return scored(tmp_path_factory.mktemp("reports"), rows, preset="lexical")


def breaches(report, under=(), over=()):
    bounds = gate.parse_bounds(load_manifest(DATA / "demo" / "store"), under, over)
    return gate.breaches(report["systems"], bounds, named=False)


def test_each_mean_says_what_it_leaves_out(store):
    report = store.report(compare=(ODD, "good"))
    broken = {"empty_summary": 2, "unreadable": 1}
    assert report["systems"][ODD]["left_out"]["rouge1"] == broken | {"no_reference": 1}
    assert report["systems"]["good"]["left_out"]["lexical"] == {"empty_source": 1}
    assert report["comparison"]["left_out"]["lexical"] == broken | {"empty_source": 1}
    for means, own in [
        *((row["means"], row) for row in report["systems"].values()),
        (report["comparison"]["differences"], report["comparison"]),
    ]:
        assert {mean["n"] + sum(own["left_out"].get(name, {}).values()) for name, mean in means.items()} == {6}


def test_an_output_without_a_score_counts_against_its_system_and_a_bare_example_against_none(store):
    report, unscored = store.report(), "3 of 5 outputs without a score (2 empty_summary, 1 unreadable)"
    assert breaches(report, ["rouge1=1"]) == [f"{ODD}: mean rouge1 0.4 is under 1, counting {unscored} as 0."]
    assert breaches(report, ["rouge1=0.4", "lexical=0.4"], ["repeated_trigrams=0.5"]) == []
    assert breaches(report, over=["repeated_trigrams=0.4"])[0].startswith(f"{ODD}: mean repeated_trigrams 0.5 is over")
    assert breaches(report, over=["novel_numbers=9"]) == [
        f"{ODD}: novel_numbers has no upper end, so it cannot be held to 9 with {unscored}."
    ]


def test_outputs_in_another_language_fail_a_gate(score):
    outputs = [COPY, "Die Regierung hat am Freitag beschlossen, die Steuern für alle Familien deutlich zu senken."]
    rows = [{"document": SOURCE, "summary:old": COPY, "summary:new": output} for output in outputs]
    [breach] = breaches(score(rows, preset="fast", language="en").report(), ["0.7"])
    assert re.match(r"new: mean semantic .* is under 0.7, .*1 not_english", breach)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=8), st.floats(0, 1), st.sampled_from(["under", "over"]))
def test_withholding_an_output_never_gets_a_system_through(values, bound, side):
    def passes(shown):
        mean, gaps = {"mean": sum(shown) / len(shown), "n": len(shown)}, {"empty_summary": len(values) - len(shown)}
        report = {"systems": {"a": {"means": {"lexical": mean}, "left_out": {"lexical": gaps}}}}
        return not breaches(report, **{side: [f"lexical={bound}"]})

    assert passes(values) >= passes(values[1:])


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ({"under": ["unsupported_claims=0.1"]}, "Use --fail-over unsupported_claims=0.1"),
        ({"over": ["0.7"]}, "Use --fail-under semantic=0.7"),
        ({"over": ["repeated_trigrams=5"]}, "goes from 0 to 1"),
        *(({"under": [text]}, "takes a metric and a number") for text in ("nan", "rouge1=-inf", "rouge1")),
        ({"under": ["bleu=0.1"]}, "no metric 'bleu'"),
    ],
)
def test_a_bound_that_cannot_mean_what_it_says_is_refused(store, bounds, message):
    with pytest.raises(SummLensError, match=message):
        breaches(store.report(), **bounds)


def test_the_commands_print_what_is_left_out(store, tmp_path):
    def run(*words):
        return CliRunner().invoke(cli, [words[0], str(store.folder), *words[1:]])

    gated = run("report", "--fail-over", "repeated_trigrams=0.1")
    assert gated.exit_code == 1
    assert re.search(r"lexical.* 2 empty_summary, 1 empty_source, 1 unreadable +4 of 6", gated.stdout)
    cut = run("filter", "-o", str(tmp_path / "kept.jsonl"), "--system", "good")
    assert "lexical, novel_2gram: 1 left out (1 empty_source)" in cut.stdout


@pytest.fixture
def written(store, tmp_path):
    def write(ending):
        store.write_report(tmp_path / f"report{ending}", compare=("good", ODD))
        return (tmp_path / f"report{ending}").read_text("utf-8-sig")

    return write


def test_markdown_renders_as_tables_with_names_as_text(written):
    page = MarkdownIt().enable("table").render(written(".md"))
    assert ODD in map(unescape, re.findall("<td>([^<]*)</td>", page))
    assert f"{ODD} minus good" in unescape(page) and "2 empty_summary" in page


def test_latex_keeps_names_as_text_and_rows_as_wide_as_their_table(written):
    text = written(".tex")
    assert r"=a\textbar{}b\_ {*}c{*} \textless{}i\textgreater{}\&50\% \textbackslash{}\{\$\} minus good" in text
    tables = re.findall(r"\\begin\{tabular\}\{(\w+)\}(.*?)\\end\{tabular\}", text, re.DOTALL)
    assert len(tables) == 6
    for columns, body in tables:
        assert {row.count(" & ") + 1 for row in body.splitlines() if row.endswith(r"\\")} == {len(columns)}


def test_csv_and_json_hold_the_figures(store, written):
    assert json.loads(written(".JSON")) == store.report(compare=("good", ODD))
    rows = {(row["system"], row["minus"], row["metric"]): row for row in csv.DictReader(written(".csv").splitlines())}
    assert [rows["good", "", "rouge1"][name] for name in ("mean", "n", "why")] == ["1.0", "5", "1 no_reference"]
    assert [rows[f"'{ODD}", "good", "rouge1"][name] for name in ("mean", "n", "left_out")] == ["0.0", "2", "4"]


def test_html_holds_the_comparison_and_what_is_left_out(written):
    text = unescape(re.sub("<[^>]*>", "", written(".html").rpartition("<body>")[2]))
    assert f"{ODD} (B) minus good (A)" in text and "B higher" in text
    assert "lexical: 4 left out (2 empty_summary, 1 empty_source, 1 unreadable)" in text


@pytest.mark.parametrize("name", ["report.pdf", "report"])
def test_another_ending_is_refused(store, tmp_path, name):
    with pytest.raises(SummLensError, match=r"one of: .html, .md, .csv, .tex, .json"):
        store.write_report(tmp_path / name)
    assert list(tmp_path.iterdir()) == []
