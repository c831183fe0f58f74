import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import summlens
from benchmarks.metrics_page import MARK, PAGE, tables

ROOT = Path(__file__).parents[1]


def test_the_metrics_page_is_that_of_the_catalogue():
    assert PAGE.read_text(encoding="utf-8").partition(MARK)[2] == tables()


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", ROOT / "data" / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("guide", ["curate.md", "compare.md"])
def test_a_guides_examples_run_on_the_demo(guide, demo, tmp_path, monkeypatch):
    shutil.copytree(demo.folder, tmp_path / "store")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / guide).read_text("utf-8"), re.DOTALL)
    assert {kind for kind, _ in blocks} == {"sh", "python"}
    for kind, code in blocks:
        if kind == "python":
            exec(code, {"summlens": summlens})
        for line in code.splitlines() if kind == "sh" else []:
            done = subprocess.run([sys.executable, "-m", *shlex.split(line)], capture_output=True, text=True)
            assert (done.returncode, done.stderr) == (0, ""), line
