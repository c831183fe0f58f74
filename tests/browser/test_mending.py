"""Corrections, mending and twins on the pages."""

import zipfile

from playwright.sync_api import expect

from tests.browser.test_acting import downloaded
from tests.stores import read_jsonl, scored
from tests.test_mending import MILL, ROWS


def test_a_dataset_is_mended_in_the_browser_and_again_by_its_recipe(serve, visit, tmp_path):
    leak = ROWS[0] | {"id": "<b>leak</b>", "document": f"{MILL} More soon.", "split": "test"}
    store = scored(tmp_path, [*(row | {"split": "train"} for row in ROWS), leak], preset="fast")
    view = {"ranges": {"semantic": [0.5, None]}, "open": [0, "reference"], "against": "reference"}
    page = visit(serve("serve", store.folder), ready=False, section="curate", **view).page
    kept, mending = page.locator(".kept td").first, page.locator("#mending")

    expect(page.locator("#twins")).to_contain_text("<b>leak</b>in split test", timeout=120_000)
    page.locator("#twins button").click()
    expect(page.locator(".heading h2")).to_have_text("<b>leak</b>")
    expect(kept).to_have_text("2")
    page.locator("#cut-rules").get_by_role("button", name="train").click()
    expect(kept).to_have_text("1")

    mending.get_by_role("button", name="Show the effect").click()
    expect(mending.locator("tr", has_text="Trim").locator("td").nth(1)).to_have_text("3", timeout=120_000)
    expect(kept).to_have_text("1")
    for name, size in (("Trim sentences", "3"), ("From model", "4")):
        mending.get_by_role("button", name=name).click()
        expect(kept).to_have_text(size)

    page.evaluate("import('./assets/state.js').then(({ change, put }) => change([put(['open'], [4, 'reference'])]))")
    expect(page.locator(".heading h2")).to_have_text("lost")
    page.get_by_role("button", name="Try a correction").click()
    expect(page.locator("#trial-save")).to_be_disabled()
    page.locator("#trial-summary").fill("The lake froze early this winter.")
    expect(page.locator(".card.chosen .claim.supported")).to_have_count(1, timeout=120_000)  # not in Reference mode
    page.locator("#trial-save").click()
    expect(kept).to_have_text("5")
    expect(page.locator("#cut-cost")).not_to_contain_text("yet to be scored")
    assert store.labelled().correction.tolist() == ["The lake froze early this winter."]

    page.get_by_label("With scores").check()
    exported, recipe, card = (downloaded(page, part, tmp_path) for part in ("kept", "recipe", "card"))
    ways = [row.get("summlens_mended") for row in read_jsonl(exported)]
    assert ways == ["trimmed", "replaced by model", "trimmed", "corrected", None]
    assert "| training side of a leak | 1 |" in card.read_text()
    page.select_option("#format", "source")
    expect(page.locator("#command")).to_contain_text("kept.source --dropped dropped.source --with-scores")
    with zipfile.ZipFile(downloaded(page, "kept", tmp_path)) as archive:
        assert archive.read("kept.target").decode().splitlines()[3] == "The lake froze early this winter."

    page.locator("h2").filter(has_text="Export").click()
    page.keyboard.press("z")
    expect(kept).to_have_text("4")
    store.filter(tmp_path / "again.jsonl", recipe=recipe, with_scores=True)
    assert (tmp_path / "again.jsonl").read_bytes() == exported.read_bytes()
