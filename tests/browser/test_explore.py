import re

import pytest
from playwright.sync_api import expect

from summlens.dashboard.explore.scatter import MAX_POINTS
from tests.stores import demo_rows, pair, scored


@pytest.fixture(scope="module")
def scores(demo):
    return demo.scores()


def expect_count(explorer, count):
    expect(explorer.page.locator("#selected-count b")).to_have_text(f"{count:,}")
    explorer.settle()


def press(explorer, where, name):
    explorer.page.locator(where).get_by_role("button", name=name).first.click()


def test_the_map_names_and_counts_its_quadrants_with_an_example_open(visit, demo_url, scores):
    explorer = visit(demo_url)
    for name, count in scores.quadrant.value_counts().items():
        expect(explorer.page.locator(".annotation", has_text=name.title())).to_contain_text(re.compile(rf"\b{count} ·"))
    assert {trace["type"] for trace in explorer.traces()} == {"scattergl"}
    expect(explorer.page.locator("#comparison")).to_contain_text(demo_rows()[0]["document"][:80])
    expect(explorer.page.locator(".ring")).to_have_count(1)
    expect(explorer.page.locator(".sibling")).to_have_count(5)


def test_after_filtering_a_hover_previews_and_a_click_opens_the_point_under_the_pointer(visit, demo_url, scores):
    explorer = visit(demo_url)
    page, references = explorer.page, scores[scores.system == "reference"]
    quadrant = references.quadrant.mode()[0]
    press(explorer, "#system-picker", "t5-small")
    press(explorer, "#quadrant-chips", quadrant.title())
    press(explorer, "#system-picker", "t5-small")
    press(explorer, "#system-picker", "reference")
    expect_count(explorer, (references.quadrant == quadrant).sum())
    _, x, y = explorer.lone_point()
    wanted = scores.loc[((scores.lexical - x).abs() + (scores.semantic - y).abs()).idxmin()]
    page.mouse.move(*explorer.pixel(x, y))
    expect(page.locator("#tooltip .preview")).to_have_text(wanted.summary)
    explorer.click_point(x, y)
    expect(page.locator(".card.chosen .passage")).to_have_text(wanted.summary)
    assert page.locator(".target .passage").text_content() == demo_rows()[wanted.row]["document"]
    ring = page.locator(".ring").bounding_box()
    assert (ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2) == pytest.approx(
        explorer.pixel(x, y), abs=1.5
    )


def test_a_lasso_filters_and_back_undoes_it(visit, demo_url, scores):
    explorer = visit(demo_url, zoom=[-0.2, 1.2, -0.2, 1.2])
    gap = max(range(30, 70), key=lambda at: (scores.lexical - at / 100).abs().min()) / 100
    explorer.drag(*(explorer.pixel(*corner) for corner in [(-0.1, -0.1), (gap, -0.1), (gap, 1.1), (-0.1, 1.1)]))
    expect_count(explorer, (scores.lexical < gap).sum())
    explorer.page.reload()
    expect_count(explorer, (scores.lexical < gap).sum())
    explorer.page.go_back()
    expect_count(explorer, 360)


def test_a_box_filters_and_a_zoom_does_not(visit, demo_url, scores):
    explorer = visit(demo_url)
    explorer.page.locator("#tool").get_by_text("Box").click()
    explorer.settle()
    explorer.drag(explorer.pixel(0.02, 0.05), explorer.pixel(0.45, 0.9))
    expect(explorer.page.locator("#active-filters .chip")).to_have_count(2)
    ranges = explorer.page.evaluate("JSON.parse(new URLSearchParams(location.search).get('ranges'))")
    assert ranges["lexical"] + ranges["semantic"] == pytest.approx([0.02, 0.45, 0.05, 0.9], abs=0.01)
    expect_count(
        explorer, (scores.lexical.between(*ranges["lexical"]) & scores.semantic.between(*ranges["semantic"])).sum()
    )
    press(explorer, "#active-filters", "Clear all")
    explorer.page.locator("#tool").get_by_text("Zoom").click()
    expect_count(explorer, 360)
    explorer.drag(explorer.pixel(0.6, 0.6), explorer.pixel(0.9, 0.9))
    expect(explorer.page.get_by_role("button", name="Fit")).to_be_visible()
    expect_count(explorer, 360)
    assert explorer.layout()["meta"]["frame"] == pytest.approx([0.6, 0.9, 0.6, 0.9], abs=0.01)


def test_a_moved_line_changes_the_quadrants_everywhere(visit, demo_url, scores):
    explorer = visit(demo_url, quadrants=["extraction"])
    handle = explorer.page.get_by_role("slider", name="Quadrant line on semantic")
    box = handle.bounding_box()
    explorer.drag((box["x"] + 8, box["y"] + 5), explorer.pixel(1, 0.8))
    expect_count(explorer, ((scores.lexical >= 0.5) & (scores.semantic >= 0.8)).sum())
    handle.press("ArrowUp")
    expect(explorer.page.locator("#active-filters")).to_contain_text("semantic line at 0.81")
    explorer.open({"lines": {"semantic": 0}})
    expect(explorer.page.locator(".card .badge.hallucination")).to_have_count(0)


def test_any_two_columns_and_a_colour(visit, demo_url, scores):
    explorer = visit(demo_url)
    page = explorer.page
    page.select_option("#y-menu", "similarity")
    expect(page.get_by_role("slider", name="Quadrant line on similarity")).to_be_visible()
    page.select_option("#x-menu", "rouge1")
    page.select_option("#colour-menu", "input:genre")
    expect(page.locator("#scatter-caption")).to_contain_text(
        f"{scores.rouge1.isna().sum()} with no score on these axes"
    )
    expect(page.locator("#scatter-caption")).to_contain_text("dialogue")
    explorer.settle()
    assert sorted(x for trace in explorer.traces() for x in trace["x"]) == pytest.approx(
        sorted(scores.rouge1.dropna()), abs=1e-6
    )
    assert explorer.layout().get("annotations", []) == []  # the quadrants' names would be untrue here
    page.go_back()
    page.go_back()
    expect(page.locator("#x-menu")).to_have_value("lexical")


def test_a_histogram_is_brushed_by_pointer_and_by_keys(visit, demo_url, scores):
    explorer = visit(demo_url)
    bars = explorer.page.locator("#histograms .bars").first
    box = bars.bounding_box()
    explorer.drag(*((box["x"] + share * box["width"], box["y"] + 10) for share in (0.11, 0.49)))
    expect_count(explorer, scores.lexical.between(0.1, 0.5, inclusive="left").sum())
    bars.press("ArrowLeft")
    expect_count(explorer, scores.lexical.between(0.05, 0.5, inclusive="left").sum())


def test_search_and_facets(visit, demo_url, scores):
    explorer = visit(demo_url, tab="facets")
    rows = demo_rows()
    explorer.page.get_by_label("Search", exact=True).fill("LIBRARY")
    expect_count(explorer, scores.summary.str.lower().str.contains("library").sum())
    explorer.page.select_option("#search-scope", "source")
    expect_count(explorer, 6 * sum("library" in row["document"].lower() for row in rows))
    press(explorer, "#active-filters", "Remove")
    expect(explorer.page.get_by_label("Search", exact=True)).to_have_value("")
    press(explorer, "#facets", "sport")
    expect_count(explorer, 6 * sum(row["genre"] == "sport" for row in rows))


def test_the_table_sorts_and_pages_and_arrow_keys_step_through_it(visit, demo_url, scores):
    explorer = visit(demo_url)
    page = explorer.page
    order = scores.sort_values("semantic", kind="stable")
    press(explorer, "#table", "semantic")
    expect(page.locator("tbody tr").first).to_have_attribute("data-key", str(order.index[0]))
    press(explorer, "#pager", "Next page")
    expect(page.locator("tbody tr").first).to_have_attribute("data-key", str(order.index[20]))
    page.locator("tbody tr").first.click()
    expect(page.locator("#place")).to_have_text("21 of 360")
    for key in ("ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#place")).to_have_text("19 of 360")
    expect(page.locator(".card.chosen .passage")).to_have_text(order.summary.iloc[18])
    expect(page.locator("#pager")).to_contain_text("1–20")
    page.go_back()
    expect(page.locator("#place")).to_have_text("18 of 360")


def test_two_browsers_share_nothing(visit, demo_url):
    one, other = visit(demo_url), visit(demo_url)
    press(one, "#system-picker", "lead-3")
    expect_count(one, 60)
    press(other, "#pager", "Next page")
    expect(other.page.locator("#pager")).to_contain_text("21–40 of 360")
    expect_count(other, 360)


def test_a_large_store_is_sampled_but_counted_whole(serve, visit, tmp_path):
    source = "rain fell on the old town while bells rang and dogs barked at passing carts"
    words = source.split()
    copied = {f"summary:copy{n}": "Rain fell" for n in range(4)}
    rows = [
        pair(source, "x")
        | copied
        | {f"summary:s{n}": " ".join([*words[: 1 + (i + n) % 14], *["zz"] * (1 + i % 9)]) for n in range(4)}
        for i in range(900)
    ]
    url = serve("serve", scored(tmp_path, rows, preset="lexical").folder)
    explorer = visit(url, x="lexical", y="coverage", open=[0, "copy0"])
    page = explorer.page
    expect(page.locator("#scatter-caption")).to_contain_text("density of all 8,100")
    assert explorer.traces()[0]["type"] == "heatmap"
    assert sum(len(trace["keys"]) for trace in explorer.traces()) == MAX_POINTS
    page.get_by_role("button", name="List all 3,600 at this point").click()
    expect(page.locator("#pager")).to_contain_text("of 3,600")
    expect_count(explorer, 3600)
