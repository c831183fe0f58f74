import re
from pathlib import Path

from benchmarks.metrics_page import MARK, PAGE, tables

ROOT = Path(__file__).parents[1]


def test_the_metrics_page_is_that_of_the_catalogue():
    assert PAGE.read_text(encoding="utf-8").partition(MARK)[2] == tables()


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", ROOT / "data" / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
