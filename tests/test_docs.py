import re
import shlex
import shutil
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

import pytest
from typer.testing import CliRunner

import summlens
from benchmarks.browser import serving
from docs.update import MARK, PAGES
from summlens.cli import cli
from tests.stores import demo_rows, write_jsonl

ROOT = Path(__file__).parents[1]
README, TUTORIAL = ROOT / "README.md", ROOT / "docs" / "tutorial.md"
MANUAL = [README, ROOT / "CHANGELOG.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NUMBER = r"[-+]?\d+(?:\.\d+)?|(?<!\S)-(?!\S)"  # a table has a dash where there is none

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::FutureWarning", "error::RuntimeWarning")


def blocks(page):
    """Each fenced block's kind and code. A `text` block shows what the block before it prints."""
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(code):
    return [line for line in code.splitlines() if line.startswith("summlens ")]


def has_examples(page):
    return any(kind == "python" or (kind == "sh" and commands(code)) for kind, code in blocks(page))


def links(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    text = page.read_text("utf-8")
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings] + re.findall('id="(.*?)"', text)


def with_any_numbers(shown):
    """A pattern for the same words, since scores move with the models and the machine."""
    return r"\s+".join(f"({NUMBER})".join(map(re.escape, re.split(NUMBER, word))) for word in shown.split())


def run_command(line):
    words = shlex.split(line, comments=True)[1:]
    if words[0] in ("serve", "demo"):
        with serving(*words) as url, build_opener(HTTPCookieProcessor).open(url) as answer:
            assert b"SummLens" in answer.read()
        return ""
    done = CliRunner().invoke(cli, words, catch_exceptions=False, env={"COLUMNS": "120"})
    assert done.exit_code == (1 if line.endswith("# exits with 1") else 0), (line, done.output)
    return done.output


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """Runs blocks as a reader would, in a folder of their own, and checks the output that they show."""
    monkeypatch.chdir(tmp_path)

    def follow(blocks):
        printed = ""
        for kind, code in blocks:
            if kind == "sh":
                printed = "".join(map(run_command, commands(code)))
            elif kind == "python":
                exec(code, {"summlens": summlens})
                printed = capsys.readouterr().out
            elif kind == "text":
                for excerpt in code.split("\n...\n"):
                    assert re.search(with_any_numbers(excerpt), printed), f"{excerpt}\nis not in\n{printed}"

    return follow


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_that_comes_from_the_code_is_up_to_date(page):
    assert page.read_text(encoding="utf-8").partition(MARK)[2] == PAGES[page]()


def test_every_link_leads_to_a_file_and_a_heading():
    for page in MANUAL:
        for target, anchor in links(page):
            assert target.exists(), (page, target)
            assert not anchor or anchor in anchors(target), (page, target, anchor)


def test_the_readme_links_to_every_page():
    assert set(MANUAL) - {target for target, _ in links(README)} == {README}


def test_the_readme_shows_what_its_row_gives(follow):
    Path("dam.jsonl").write_text(dict(blocks(README))["json"], encoding="utf-8")
    follow(blocks(README))


def test_the_tutorial_can_be_followed(follow, demo):
    scoring, *later = blocks(TUTORIAL)
    write_jsonl(Path("articles.jsonl"), demo_rows()[:1])
    follow([scoring])
    shutil.rmtree("store")
    shutil.copytree(demo.folder, "store")  # what that command makes of the whole file
    follow(later)


@pytest.mark.parametrize(
    "page", [page for page in MANUAL if has_examples(page) and page not in (README, TUTORIAL)], ids=lambda p: p.name
)
def test_a_pages_examples_run(page, follow, demo):
    write_jsonl(Path("examples.jsonl"), demo_rows()[:1])
    if not any(kind == "sh" and "summlens score" in code for kind, code in blocks(page)):
        shutil.copytree(demo.folder, "store")
    follow(blocks(page))
