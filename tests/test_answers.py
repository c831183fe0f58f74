"""The answer in words, the regression gate, groups, and the user's own metrics."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy.stats import spearmanr
from typer.testing import CliRunner

import summlens
from summlens import SummLensError
from summlens.cli import cli
from summlens.dashboard.systems import opening, paired
from summlens.dashboard.systems.choice import chosen_pair
from summlens.dashboard.view import parse_view
from summlens.pipeline.analysis.answer import JUDGE_COMMAND, answer
from tests.stores import scored

GOOD, BAD, COPIER = "bart-large-cnn", "flan-t5-base", "lead-3"


def run(store, *words):
    return CliRunner().invoke(cli, ["report", str(store.folder), *map(str, words)])


@pytest.fixture(scope="module")
def rated(tmp_path_factory):
    """`new` invents half of its summaries, `shy` is `base` but withholds a third, and a few are not rated."""
    chance, rows = np.random.default_rng(0), []
    for i in range(30):
        copy = f"Boat {i} left the harbour at dawn."
        outputs = {"base": copy, "new": copy if i % 2 else f"A storm sank ship {i}.", "shy": copy if i % 3 else ""}
        example = {"id": i, "document": f"{copy} Its crew was back by noon.", "reference": copy, "year": 2000 + i % 2}
        for system, text in outputs.items():
            faithful = int("storm" not in text)
            own = {"ok": faithful, "rating": 3 * faithful + chance.normal() if i > 2 else None}
            own["latency"] = 1 + (system == "new") + chance.random() / 10
            rows.append(example | {"system": system, "summary": text} | own)
    return scored(tmp_path_factory.mktemp("rated"), rows, preset="lexical")


@pytest.fixture(scope="module")
def checked(rated, tmp_path_factory):
    store = summlens.open(shutil.copytree(rated.folder, tmp_path_factory.mktemp("checked") / "store"))
    for system in ("base", "new"):
        store.import_labels("ok", system)
    return store


def test_without_a_sample_every_form_opens_with_the_checkers_word_and_the_next_step(demo, tmp_path):
    files = [tmp_path / f"report.{ending}" for ending in ("md", "html")]
    printed = run(demo, "--compare", GOOD, BAD, "-o", files[0], "-o", files[1]).stdout
    said = demo.report(compare=(GOOD, BAD))["answer"]
    assert said[0].startswith(f"By the checker, {BAD} is less well supported than {GOOD}: semantic is 0.")
    assert "ranking is the checker's alone" in said[-1] and said[-1].endswith(JUDGE_COMMAND)
    assert printed.splitlines()[: len(said)] == said
    assert re.search(rf"^{GOOD} +\|-*o-*\| ", printed, re.MULTILINE)
    page = opening.render(parse_view({"first": GOOD, "second": BAD}, demo.manifest), demo.queries)[0]
    assert [own.children for own in page[:-1]] == said[:-1]
    assert all(said[0] in file.read_text("utf-8") for file in files)


def test_without_a_pair_the_leader_is_named_and_its_copying_too(demo):
    said = demo.report()["answer"]
    assert f"{COPIER} has the highest mean semantic of 5 systems" in said[0] and f"{BAD} the lowest" in said[0]
    assert said[2].startswith(f"{COPIER} copies more (lexical 1.000 against 0.")


def difference(first, change, width=0.02, n=50):
    return {"mean": change, "low": change - width, "high": change + width, "n": n, "first_mean": first}


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(
    ("changes", "control", "expected"),
    [
        ({}, None, "its lead does not come from copying more or saying less"),
        ({"lexical": 0.3}, 0.0, "no clear lead .* may be only copying"),
        ({"lexical": 0.3}, 0.1, "still leads .* not only copying"),
        ({"lexical": 0.3}, None, "too few examples to tell whether its lead is only copying"),
        ({"lexical": -0.3}, 0.0, "copies less .* does not come from copying"),
        ({"summary_words": -20}, 0.0, "writes less .* may be only saying less"),
        ({"completeness": -0.2}, None, "covers less of the source .* may come from saying less"),
        ({"reference_recall": -0.2}, None, "covers less of the reference .* may come from saying less"),
    ],
)
def test_the_leader_is_suspected_of_copying_or_saying_less_whichever_side_it_is_on(side, changes, control, expected):
    levels = {"semantic": 0.6, "lexical": 0.5, "summary_words": 60, "completeness": 0.5, "reference_recall": 0.5}
    found = {name: difference(at, side * ({"semantic": 0.1} | changes).get(name, 0)) for name, at in levels.items()}
    alike = None if control is None else difference(0.6, side * control)
    first, second = ["other", "leader"][::side]
    compared = {"first": first, "second": second, "differences": found}
    compared |= {"at_equal_copying": alike, "at_equal_length": alike}
    systems = {name: {"means": {"semantic": difference(0, 0.6)}, "missing": 0} for name in (first, second)}
    said = answer({"systems": systems, "comparison": compared}, {}, None, pair_first=True)[1]
    assert said.startswith("leader ") and re.search(expected, said)


def test_no_claim_rests_on_a_wide_interval_or_on_one_group_of_many():
    def compared(change, copying_width=0.02):
        found = {"semantic": difference(0.6, change), "lexical": difference(0.5, 0, copying_width)}
        return {"first": "a", "second": "b", "differences": found, "at_equal_copying": None}

    systems = {name: {"means": {"semantic": difference(0, 0.6)}, "missing": 0} for name in "ab"}
    groups = {f"g{i}": {"comparison": compared(change)} for i, change in enumerate([-0.022, -0.1, *[0.1] * 18])}
    report = {"systems": systems, "comparison": compared(0.1, 0.2), "by": "topic", "groups": groups}
    said = answer(report, {}, None, pair_first=True)
    assert "to tell whether its lead is only copying" in said[1] and said[2].endswith("in 1 of 20 groups: g1.")


def test_a_checked_sample_gives_the_answer_and_the_rate(checked, rated):
    report = checked.report(system=["base", "new"])
    rate = report["systems"]["new"]["unfaithful_rate"]
    assert rate["low"] < rate["mean"] == pytest.approx(0.5) and rate["mean"] < rate["high"]
    assert report["answer"][0].startswith("new is less faithful than base: an estimated 50.0% against 0.0%")
    assert "labelled by a person" in report["answer"][-1] and JUDGE_COMMAND not in report["answer"][-1]
    assert "there is no rate for shy" in checked.report()["answer"][-1]
    assert "unfaithful_rate" not in rated.report()["systems"]["new"]
    assert "says nothing about faithfulness" in rated.report()["answer"][-1]


def test_a_regression_fails_with_its_worst_claims_and_a_gain_passes(demo, tmp_path):
    failed = run(demo, "--compare", GOOD, BAD, "--fail-on-regression", "--json", "-o", tmp_path / "pr.md")
    worst = json.loads(failed.stdout)["comparison"]["worst_claims"][0]
    wide = demo.scores().pivot(index="id", columns="system").semantic
    assert worst["id"] == (wide[BAD] - wide[GOOD]).idxmin()
    assert failed.exit_code == 1 and f"{BAD}: significantly worse than {GOOD} in semantic" in failed.output
    assert worst["text"] in failed.stderr and worst["evidence"][0] in failed.stderr
    page = MarkdownIt().render((tmp_path / "pr.md").read_text("utf-8"))
    assert "<strong>The gate failed.</strong>" in page and worst["id"] in page
    assert [run(demo, "--compare", first, GOOD, "--fail-on-regression").exit_code for first in (BAD, GOOD)] == [0, 0]


@pytest.mark.parametrize(
    ("words", "failure"),
    [
        ("base new --metric rouge1", "new: significantly worse than base in rouge1"),
        ("new base --metric rouge1", None),
        ("base new --metric rating=higher", "worse than base in rating"),
        ("base new --metric latency=lower", r"worse than base in latency \(\+"),
        ("base new --metric latency=higher", None),
        ("base shy --metric rouge1", "in rouge1, counting each output without a score as the worst"),
        ("base shy --metric missing", r"in missing \(\+33.3 points"),
        ("base new --metric unfaithful_rate", "share no checked random sample"),
        ("base new --metric bertscore_f", "share fewer than two scored examples"),
    ],
)
def test_a_named_metric_is_tested_in_its_direction(rated, words, failure):
    done = run(rated, "--fail-on-regression", "--compare", *words.split())
    assert done.exit_code == (1 if failure else 0)
    assert re.search(failure or "The gate passed", done.stderr)


def test_a_checked_sample_is_tested_without_being_named(checked):
    done = run(checked, "--compare", "base", "new", "--fail-on-regression", "--metric", "latency=higher")
    assert done.exit_code == 1 and "worse than base in unfaithful_rate (+50.0 points" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--fail-on-regression", "add --compare BASE NEW"),
        ("--compare base new --metric rouge1", "add --fail-on-regression"),
        ("--compare base new --fail-on-regression", "Name a metric"),
        ("--compare base new --fail-on-regression --metric latency", "latency=higher or --metric latency=lower"),
        ("--compare base new --fail-on-regression --metric rouge1=lower", "higher is better"),
        ("--fail-over year=2001", "the same for every system"),
        ("--fail-over missing=3", "goes from 0 to 1"),
        ("--by colour", "Choose from: .*year"),
    ],
)
def test_a_gate_that_would_test_nothing_is_refused(rated, words, message):
    error = run(rated, *words.split()).exception
    assert isinstance(error, SummLensError) and re.search(message, str(error))


def test_bounds_on_shares_and_on_a_column(demo, checked):
    def failed(store, bound):
        return [line.partition(":")[0] for line in run(store, "--fail-over", bound).stderr.splitlines()]

    scores = demo.scores()
    share = (scores.semantic[scores.system == BAD] < 0.5).mean()
    assert failed(demo, f"flagged={share - 0.001}") == [BAD]
    assert failed(demo, f"flagged={share}") == failed(checked, "missing=34%") == ["The gate passed."]
    assert failed(checked, "missing=0") == ["shy"]
    assert failed(checked, "unfaithful_rate=0.4") == ["new", "shy"]  # which has no sample
    assert failed(checked, "latency=1.5") == ["new"]


def test_an_added_metric_brings_its_direction(rated, tmp_path):
    store = summlens.open(shutil.copytree(rated.folder, tmp_path / "store"))
    store.add_metric("storms", lambda _, summaries: [text.count("storm") for text in summaries], better="lower")
    done = run(store, "--system", "new", "--compare", "base", "new", "--fail-on-regression", "--metric", "storms")
    assert done.exit_code == 1 and "worse than base in storms (+0.500" in done.stderr
    assert "worse in storms (0.500 against 0.000)" in done.stdout and "Agreement with storms" in done.stdout
    assert "Use --fail-over storms=0.1" in str(run(store, "--fail-under", "storms=0.1").exception)


def test_agreement_with_a_rating_is_spearmans(rated):
    found = rated.report()["agreement"]["input:rating"]["rouge1"]
    both = rated.scores().rename(columns={"input:rating": "rating"}).dropna(subset=["rating", "rouge1"])
    assert (found["mean"], found["n"]) == (pytest.approx(spearmanr(both.rating, both.rouge1)[0]), len(both))
    assert 0 < found["low"] < found["mean"] < found["high"] < 1
    means = both.groupby("system")[["rating", "rouge1"]].mean()
    assert found["between_systems"] == pytest.approx(spearmanr(means.rating, means.rouge1)[0])
    assert re.search(r"Agreement with rating.*\n.*\n\w+ +[+-]0\.\d+ \(", run(rated).stdout)


def test_groups_are_in_every_form(checked, tmp_path):
    files = {ending: tmp_path / f"report.{ending}" for ending in ("md", "tex", "html", "csv")}
    outputs = [word for path in files.values() for word in ("-o", path)]
    printed = run(checked, "--compare", "base", "new", "--by", "year", *outputs).stdout
    assert "By year, new is less faithful in 1 of 2 groups: 2000." in printed
    assert all("2001" in text for text in (printed, *(files[ending].read_text("utf-8") for ending in ("md", "tex"))))
    assert "<bdi>2001</bdi>" in files["html"].read_text("utf-8")
    rows = csv.DictReader(files["csv"].read_text("utf-8-sig").splitlines())
    gaps = {row["group"]: float(row["mean"]) for row in rows if row["minus"] and row["metric"] == "unfaithful_rate"}
    assert gaps == pytest.approx({"": 0.5, "2000": 1, "2001": 0})


def test_the_documented_ci_job_takes_options_that_exist(rated, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "compare.md").read_text("utf-8")
    steps = yaml.safe_load(re.search("```yaml\n(.*?)```", page, re.DOTALL)[1])["jobs"]["gate"]["steps"]
    [command] = [step["run"] for step in steps if step.get("run", "").startswith("summlens report store")]
    monkeypatch.chdir(tmp_path)
    assert "completeness cannot be compared" in run(rated, *shlex.split(command)[3:]).stderr  # no model scored it
    assert "The gate failed" in Path("report.md").read_text("utf-8")


SYSTEMS = st.sampled_from([GOOD, BAD, COPIER, "reference"])


@given(st.lists(SYSTEMS, unique=True), st.none() | SYSTEMS, st.none() | SYSTEMS)
@settings(max_examples=40)
def test_the_pair_is_always_two_of_the_pressed_systems(demo, chips, first, second):
    pair = chosen_pair(parse_view({"systems": chips, "first": first, "second": second}, demo.manifest), demo.queries)
    pressed = set(chips or demo.manifest.systems)
    assert len(pressed & set(pair or ())) == (0 if len(chips) == 1 else 2)
    if first != second and {first, second} <= pressed:
        assert pair == (first, second)


@pytest.mark.parametrize("pair", [(GOOD, BAD), (BAD, GOOD)])
def test_a_quadrant_cell_changes_no_difference(demo, pair):
    state = dict(zip(("first", "second"), pair, strict=True))
    cell = {"transition": {"systems": [BAD, GOOD], "quadrants": ["hallucination", "extraction"]}}
    views = [parse_view(own, demo.manifest) for own in (state, state | cell)]
    whole, narrowed = (str(opening.render(view, demo.queries)[0]) for view in views)
    assert whole == narrowed
    listed = [len(paired.order(view, demo.queries)) for view in views]
    assert (listed[1] < listed[0]) == (pair == (BAD, GOOD))
