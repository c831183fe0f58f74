"""The page when something is missing or wrong, and for everyone who has to use it."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from summlens.pipeline.store.folder import writing
from summlens.pipeline.store.manifest import shard_path
from tests.stores import demo_rows, scored, write_jsonl


def test_an_empty_selection_offers_the_way_back(visit, demo_url):
    page = visit(demo_url, ready=False, search="no such words").page
    expect(page.locator("#place")).to_have_text("none selected")
    page.get_by_role("button", name="Clear all filters").click()
    expect(page.locator("#place")).to_have_text("1 of 360")


def test_what_an_example_lacks_is_said_and_flags_filter(visit, odd_url):
    explorer = visit(odd_url, open=[2, "model"], against="reference")
    expect(explorer.page.locator(".target")).to_contain_text("This example has no reference.")
    explorer.open({"open": [4, "model"], "tab": "facets"})
    expect(explorer.page.locator(".target")).to_contain_text("This example has no source.")
    explorer.page.locator("#facets").get_by_role("button", name="empty_source").click()
    expect(explorer.page.locator("#selected-count b")).to_have_text("3")


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ({"x": "nonsense"}, "no numeric column 'nonsense'"),
        ({"sort": "1; DROP TABLE scores"}, "no numeric column"),
        ({"ranges": "wide"}, "bad value for ranges"),
        ({"open": [999, "reference"]}, "Row 999 is not among"),
    ],
)
def test_a_bad_address_is_explained(visit, demo_url, view, message):
    page = visit(demo_url, ready=False, **view).page
    expect(page.get_by_role("alert")).to_contain_text(message)
    page.get_by_role("link", name="Start afresh").click()
    expect(page.locator(".card")).to_have_count(6)


def test_a_lexical_store_shows_coverage_against_density(serve, visit, tmp_path):
    url = serve("serve", scored(tmp_path, demo_rows()[:5], preset="lexical").folder)
    explorer = visit(url)
    assert [explorer.layout()["meta"][axis] for axis in "xy"] == ["coverage", "density"]
    expect(explorer.page.locator("#quadrant-chips button, .claim, [data-layer=matched]:visible")).to_have_count(0)
    expect(explorer.page.locator(".target .copied")).not_to_have_count(0)
    note = explorer.page.get_by_text("Scored without models.")
    expect(note).to_be_visible()
    explorer.page.get_by_text("1 note", exact=True).click()
    expect(note).to_be_hidden()


def test_an_input_is_scored_behind_the_page(serve, visit, tmp_path):
    url = serve("serve", write_jsonl(tmp_path / "in.jsonl", demo_rows()[:4]))
    page = visit(url, ready=False).page
    expect(page.locator("#selected-count")).to_have_text("24 of 24 summaries", timeout=60_000)
    expect(page.locator(".card")).to_have_count(6)
    assert (tmp_path / "in.jsonl.summlens" / "manifest.json").exists()


def test_shards_are_added_as_they_finish(serve, visit, demo, tmp_path):
    folder = shutil.copytree(demo.folder, tmp_path / "store")
    last = shard_path(folder, "scores", len(demo.manifest.shards) - 1)
    held = last.rename(tmp_path / "held")
    with writing(folder):  # as a run does
        page = visit(serve("serve", folder)).page
        expect(page.locator("#progress")).to_have_text(f"{demo.manifest.shards[-1]} of 60 scored so far")
        held.rename(last)
    expect(page.locator("#selected-count")).to_have_text("360 of 360 summaries")
    expect(page.locator("#place")).to_have_text("1 of 360")
    expect(page.locator("#progress")).to_be_empty()


@pytest.mark.parametrize(
    ("theme", "size", "view"),
    [
        ("light", (1280, 720), {}),
        ("dark", (2560, 1440), {"quadrants": ["abstraction"]}),
        ("dark", (1440, 900), {"tab": "facets", "against": "diff"}),
        ("dark", (1280, 720), {"section": "systems"}),
        ("light", (1280, 720), {"section": "curate", "share": 70}),
        ("dark", (1280, 720), {"section": "try", "ready": False}),
        ("light", (1440, 900), {"against": "reference", "ranges": {"lexical": [0, 0.5]}}),
    ],
)
def test_the_page_fits_and_has_no_serious_accessibility_fault(visit, demo_url, theme, size, view):
    page = visit(demo_url, theme=theme, size=size, **view).page
    expect(page.locator("html")).to_have_attribute("data-bs-theme", theme)
    expect(page.locator("#search-scope")).to_have_value("summary")
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == list(size)
    found = Axe().run(page).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"][:200]) for v in found if v["impact"] in ("serious", "critical")] == []


def test_the_keyboard_reaches_tooltips_rows_and_the_theme(visit, demo_url):
    page = visit(demo_url).page
    page.locator("#theme").press("Enter")
    expect(page.locator("html")).to_have_attribute("data-bs-theme", "dark")
    page.locator("#x-menu").focus()
    page.keyboard.press("Tab")
    expect(page.locator("#tooltip")).to_contain_text("How well the source supports")
    page.locator("tbody tr").nth(6).press("Enter")
    expect(page.locator("#place")).to_have_text("7 of 360")


def test_the_demo_opens_without_any_model(serve, visit, tmp_path, monkeypatch):
    for name in ("HF_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    url = serve("demo")
    expect(visit(url).page.locator("#place")).to_have_text("1 of 360")
    assert not (tmp_path / "HF_HOME").exists()
