import json
import os
import socket
import subprocess
import sys

import pytest

import summlens
from benchmarks.browser import serving
from tests.stores import pair, write_jsonl


@pytest.fixture
def run(tmp_path):
    write_jsonl(
        tmp_path / "in.jsonl", [pair("Rain fell all day.", "Rain fell all day.", "Copper slid."), pair("Hail.", "")]
    )
    write_jsonl(tmp_path / "odd.jsonl", [{"body": "Rain fell.", "summary:a": "Rain."}])

    def command(*arguments, **environment):
        line = [sys.executable, "-m", "summlens", *arguments]
        return subprocess.run(
            line, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True, timeout=300
        )

    return command


def test_score_ends_with_shares_flags_and_the_next_command(run):
    done = run("score", "in.jsonl", "-o", "my store")
    assert done.returncode == 0
    lines = [line.split() for line in done.stdout.splitlines()]
    assert lines[:3] == [
        ["system", "n", "extraction", "abstraction", "misinterpretation", "hallucination"],
        ["reference", "1", "0%", "0%", "0%", "100%"],
        ["model", "1", "100%", "0%", "0%", "0%"],
    ]
    assert "empty_summary, 2 of the summaries" in done.stdout
    assert done.stdout.endswith("Next: summlens serve 'my store'\n")
    assert "2 of 2" in done.stderr and "examples/s" in done.stderr and "left" in done.stderr
    assert "Warning" not in done.stderr


def test_the_lexical_preset_needs_no_model(run, tmp_path):
    done = run(
        "score", "in.jsonl", "-o", "out", "--preset", "lexical", HF_HOME=str(tmp_path / "hub"), HF_HUB_OFFLINE="1"
    )
    assert done.returncode == 0
    assert "coverage" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "typo.jsonl", "-o", "out"], "There is no file typo.jsonl."),
        (["score", "odd.jsonl", "-o", "out"], "odd.jsonl has no source column. Its columns are: body, summary:a."),
        (["score", "in.jsonl", "-o", "out", "--summary", "gpt"], "in.jsonl has no column 'gpt'."),
        (["serve", "nowhere"], "There is no store nowhere."),
        (["serve", "--preset", "lexical", "typo.jsonl"], "There is no file typo.jsonl."),
    ],
)
def test_bad_input_gives_one_message(run, tmp_path, arguments, message):
    done = run(*arguments)
    assert done.returncode == 1
    assert done.stderr.startswith(message) and len(done.stderr.splitlines()) <= 2
    assert not (tmp_path / "out").exists()


def test_an_unreachable_model_gives_one_message(run, tmp_path):
    with socket.socket() as deaf:  # bound, but not listening
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        done = run("score", "in.jsonl", "-o", "out", **hub)
    assert done.returncode == 1
    assert done.stderr.startswith("The model sentence-transformers/all-MiniLM-L6-v2 is not a folder, and could not be")
    assert len(done.stderr.splitlines()) == 2
    assert not (tmp_path / "out").exists()


def test_a_busy_port_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = run("demo", "--no-browser", "--port", str(busy.getsockname()[1]))
    assert done.returncode == 1
    assert "it is in use" in done.stderr


def test_serving_imports_no_model_library(tmp_path):
    check = (
        "import sys, summlens.dashboard.server; print({'torch', 'spacy', 'transformers', 'nltk'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], cwd=tmp_path, text=True) == "set()\n"


def test_filter_says_what_the_cut_cost(run, demo, tmp_path):
    done = run(
        "filter", demo.folder, "-o", "kept.jsonl", "--dropped", "rest.csv", "--range", "lexical=:0.5", "--keep", "50%"
    )
    count = round((demo.scores().query("system == 'reference'").lexical <= 0.5).sum() / 2)
    assert [line.split()[:2] for line in done.stdout.splitlines()[1:4]] == [
        ["before", "60"],
        ["kept", str(count)],
        ["dropped", str(60 - count)],
    ]
    assert len((tmp_path / "kept.jsonl").read_text().splitlines()) == count


def test_report_prints_a_table_or_json_and_gates_a_release(run, demo):
    table = run("report", demo.folder, "--compare", "t5-small", "lead-3", "--fail-under", "rouge1=0.1")
    assert table.returncode == 0
    assert "lead-3 minus t5-small" in table.stdout and demo.manifest.signature_line in table.stdout
    gated = run("report", demo.folder, "--json", "--fail-under", "0.6")
    assert json.loads(gated.stdout) == demo.report()
    assert gated.returncode == 1
    failed = [line.partition(":")[0] for line in gated.stderr.splitlines()]
    assert failed == ["flan-t5-base"]  # the reference is no release
    assert run("report", demo.folder, "--fail-under", "bertscore_f=0.5").stderr.startswith(
        "chat-style: no score for bertscore_f"
    )


def test_serve_names_the_store_after_the_input_wherever_the_options_stand(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving("serve", "--preset", "lexical", "in.jsonl"):
        assert [path.name for path in tmp_path.glob("*.summlens")] == ["in.jsonl.summlens"]
    assert summlens.open("in.jsonl.summlens").manifest.preset == "lexical"
    refused = run("serve", "--preset", "lexical", "in.jsonl.summlens")
    assert refused.stderr == "in.jsonl.summlens is a store already, so it takes no --preset.\n"
