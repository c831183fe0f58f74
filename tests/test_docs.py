import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest

import summlens
from benchmarks.browser import serving
from docs.update import MARK, PAGES
from tests.stores import demo_rows, write_jsonl

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Each Python block, and each `summlens` line of a shell block."""
    for kind, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if kind == "python":
            yield code
        else:
            yield from (shlex.split(line, comments=True) for line in code.splitlines() if line.startswith("summlens "))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_that_comes_from_the_code_is_up_to_date(page):
    assert page.read_text(encoding="utf-8").partition(MARK)[2] == PAGES[page]()


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (page, *link)
        for page in MANUAL
        for link in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8"))
    ]
    assert links
    for page, name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), (page, name)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings], (page, anchor)


@pytest.mark.parametrize("page", [page for page in MANUAL if any(examples(page))], ids=lambda page: page.name)
def test_a_pages_examples_run(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "examples.jsonl", demo_rows()[:3])
    pd.DataFrame(demo_rows()[:3]).to_csv("examples.csv", index=False)
    if not any(example[:2] == ["summlens", "score"] for example in examples(page)):
        shutil.copytree(demo.folder, "store")
    for example in examples(page):
        if isinstance(example, str):
            exec(example, {"summlens": summlens})
        elif example[1] in ("serve", "demo"):
            with serving(*example[1:]) as url, urlopen(url) as answer:
                assert b"SummLens" in answer.read()
        else:
            done = subprocess.run([sys.executable, "-m", *example], capture_output=True, text=True)
            assert (done.returncode, "Warning" in done.stderr) == (0, False), (example, done.stderr)
