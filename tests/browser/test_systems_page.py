"""The Systems page, and the HTML report."""

from playwright.sync_api import expect

from tests.browser.conftest import HOSTILE

A, B = "bart-large-cnn", "flan-t5-base"
OVERFLOWING = """() => [...document.querySelectorAll("html, #systems, .table-responsive")]
    .filter((node) => node.scrollWidth > node.clientWidth + 1).map((node) => node.ariaLabel ?? node.tagName)"""


def test_from_the_answer_to_the_worst_regression(visit, demo_url, demo):
    wide = demo.scores().pivot(index="id", columns="system")
    change = (wide.semantic[B] - wide.semantic[A]).astype(float)
    explorer = visit(demo_url, section="systems")
    page, count = explorer.page, explorer.page.locator("#selected-count b")
    expect(page.locator("#intervals .point")).to_have_count(6)
    expect(page.locator("#systems-table tbody tr", has_text=B)).to_contain_text(f"{wide.semantic[B].mean():.3f}")
    page.select_option("#second-menu", B)
    expect(page.locator(".pair-names")).to_contain_text(f"{B} (B)")
    page.select_option("#first-menu", A)
    expect(page.locator("#answer .headline")).to_contain_text(f"{B} is less well supported than {A}")
    difference = page.locator("#paired tbody tr").first
    expect(difference).to_contain_text(f"{change.mean():+.3f}")
    expect(page.locator("#paired")).to_contain_text("dialogue")
    expect(page.locator("#support-by-copying .legendtext")).not_to_have_count(0)
    page.locator("#regressions tbody tr").first.click()
    expect(page.locator(".heading h2")).to_have_text(change.idxmin())
    expect(page.locator(".card.chosen")).to_have_attribute("data-system", B)

    moves = (wide.quadrant[A] + " to " + wide.quadrant[B])[wide.quadrant[A] != wide.quadrant[B]].value_counts()
    page.get_by_role("button", name=moves.index[0]).click()
    expect(count).to_have_text(str(6 * moves.iloc[0]))
    expect(page.locator("#paired")).to_contain_text(f"Only from {moves.index[0]}")
    expect(difference).to_contain_text(f"{change.mean():+.3f}")
    page.get_by_role("button", name="Swap A and B").click()
    expect(count).to_have_text("360")
    expect(difference).to_contain_text(f"{-change.mean():+.3f}")

    chips = page.locator("#system-picker")
    chips.get_by_role("button", name="t5-small", exact=True).click()
    expect(page.locator("#paired")).to_contain_text("Press a second system")
    chips.get_by_role("button", name=A, exact=True).click()
    expect(page.locator(".pair-names")).to_have_text(f"{A} (B) minus t5-small (A)")
    for width in (390, 1024):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function(f"!({OVERFLOWING})().length")


def test_the_button_saves_one_file_with_the_overview_and_linked_examples(visit, odd_url, tmp_path):
    page = visit(odd_url, section="systems").page
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    download.value.save_as(tmp_path / "report.html")
    said = page.locator("#answer p").all_inner_texts()

    page = visit((tmp_path / "report.html").as_uri(), ready=False, size=(390, 900)).page
    expect(page.locator("#intervals-frame .point")).to_have_count(3)
    assert sorted(page.locator("#answer p").all_inner_texts()) == sorted(said)
    expect(page.locator(".overview .js-plotly-plot")).not_to_have_count(0)
    expect(page.locator("[data-do]:visible, select")).to_have_count(0)
    expect(page.locator("#scatter-caption")).not_to_contain_text("Click")
    expect(page.locator(".card .passage", has_text="<script>")).to_have_text(HOSTILE)
    page.locator(".card .copied").first.hover()
    expect(page.locator(".target .lit")).not_to_have_count(0)
    assert page.evaluate("window.broken") is None
    assert "HTML" not in page.evaluate(OVERFLOWING)
