"""Curate, labels, and notebooks."""

import shutil

import pytest
from playwright.sync_api import expect

import summlens
from summlens.pipeline.curate.cut import MEANS
from tests.stores import pair, scored

A, B = "bart-large-cnn", "flan-t5-base"


@pytest.fixture
def own(serve, demo, tmp_path):
    """A copy of the demo that may be labelled, and its address."""
    store = summlens.open(shutil.copytree(demo.folder, tmp_path / "my store"))
    url = serve("serve", store.folder)
    return store, url


def downloaded(page, name, folder):
    with page.expect_download() as download:
        page.locator(f"[data-export={name}]").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def press_and_move_on(page, key):
    before = page.locator("#place").text_content()
    page.keyboard.press(key)
    expect(page.locator("#place")).not_to_have_text(before)
    wait_for_the_open_example(page)


def wait_for_the_open_example(page):
    row = page.evaluate("JSON.parse(new URLSearchParams(location.search).get('open'))[0]")
    expect(page.locator(f".card.chosen #choose-{row * 6}")).to_have_count(1)


def test_a_filter_in_the_browser_is_made_again_by_its_recipe(visit, own, tmp_path):
    store, url = own
    lasso = {"x": "lexical", "y": "semantic", "points": [[-1, -1], [0.3, -1], [0.3, 0.15], [-1, 0.15]]}
    page = visit(url, polygon=lasso).page
    page.get_by_role("button", name="Curate").click()
    page.locator("#cut-rules").get_by_role("button", name="Drop").click()
    references = store.scores().query("system == 'reference'")
    outside = references[(references.lexical > 0.3) | (references.semantic > 0.15)]
    expect(page.locator(".kept td").first).to_have_text(str(len(outside)))
    page.locator("#share").fill("50")
    best = outside.nlargest(round(len(outside) / 2), "semantic")
    expect(page.locator(".kept td")).to_have_text(
        [str(len(best)), *(f"{best[c].mean():.2f}" for c in MEANS if c in best and best[c].notna().any())]
    )
    page.locator("#cut-edge tbody tr").nth(2).click()
    expect(page.locator(".heading h2")).to_have_text(best.id.iloc[-1])
    page.keyboard.press("d")
    expect(page.locator("#cut-cost")).to_contain_text("Labels reversed the filter for 1.")
    expect(page.locator("#cut-edge tbody tr").nth(2)).to_contain_text(best.id.iloc[-2])
    page.get_by_label("Balanced").check()

    kept, dropped, recipe = (downloaded(page, part, tmp_path) for part in ("kept", "dropped", "recipe"))
    expect(page.locator("#command")).to_have_text(
        f"summlens filter '{store.folder}' --recipe recipe.json -o kept.jsonl --dropped dropped.jsonl"
    )
    store.filter(tmp_path / "again.jsonl", tmp_path / "rest.jsonl", recipe=recipe)
    assert ((tmp_path / "again.jsonl").read_bytes(), (tmp_path / "rest.jsonl").read_bytes()) == (
        kept.read_bytes(),
        dropped.read_bytes(),
    )
    page.select_option("#format", "csv")
    assert downloaded(page, "labels", tmp_path).read_text("utf-8-sig").splitlines()[1].endswith(",reference,,drop,,")


def test_a_refused_export_is_explained(serve, visit, tmp_path):
    url = serve("serve", scored(tmp_path, [pair("word " * 7000, "x", "word")], preset="lexical").folder)
    page = visit(url, ready=False, section="curate").page
    expect(page.locator(".kept td").first).to_have_text("1")
    page.select_option("#format", "xlsx")
    page.locator("[data-export=kept]").click()
    expect(page.get_by_role("alert")).to_contain_text("a cell holds 32,767")


def test_one_key_labels_and_moves_on_and_each_browser_undoes_its_own(visit, own):
    store, url = own
    one, other = (visit(url, systems=["reference"]).page for _ in range(2))
    press_and_move_on(one, "u")
    press_and_move_on(one, "k")
    other.keyboard.press("n")
    other.keyboard.type("fund? <b>no</b>\n")
    expect(other.locator(".card.chosen .said")).to_have_text(["unfaithful", "“fund? <b>no</b>”"])
    one.keyboard.press("z")
    expect(one.locator("#place")).to_have_text("2 of 60")
    assert store.labelled()[["row", "faithful", "note"]].to_numpy().tolist() == [[0, False, "fund? <b>no</b>"]]
    one.keyboard.press("z")
    expect(one.locator(".card.chosen .said")).to_have_text(["“fund? <b>no</b>”"])


def test_the_random_queue_hides_scores_and_yields_precision_recall_and_a_threshold(visit, own):
    store, url = own
    references = store.scores().query("system == 'reference'").set_index("id")
    page = visit(url, ready=False, section="curate", share=50).page
    page.get_by_role("button", name="Label random examples").click()
    expect(page.locator("#place")).to_have_text("1 of 60")
    expect(page.locator(".card .badge:visible")).to_have_count(0)
    expect(page.get_by_role("button", name="Stop labelling")).to_be_visible()
    wait_for_the_open_example(page)
    for _ in range(24):
        is_good = references.semantic[page.locator(".heading h2").text_content()] > references.semantic.median()
        press_and_move_on(page, "f" if is_good else "u")
    for text in ("24 labelled at random", "Precision 100%", "Recall 100%", "best parted at"):
        expect(page.locator("#audit")).to_contain_text(text)


def test_a_notebook_shows_a_comparison_and_the_dashboard(browser, demo, tmp_path):
    page = browser.new_page()
    page.set_content(demo.comparison("library-fines", B)._repr_html_())
    expect(page.frame_locator("iframe").locator(".card.chosen")).to_have_attribute("data-system", B)
    expect(page.frame_locator("iframe").locator(".target")).to_contain_text("keeping ferrets")
    (tmp_path / "notebook.html").write_text(demo.show()._repr_html_())
    page.goto((tmp_path / "notebook.html").as_uri())
    expect(page.frame_locator("iframe").locator("#place")).to_have_text("1 of 360", timeout=30_000)
    page.close()


def test_a_notebook_shows_a_result(browser):
    result, page = summlens.Scorer("lexical").score("Oslo won the bid.", "<b>Oslo</b> lost <unk>."), browser.new_page()
    page.set_content(result._repr_html_())
    expect(page.frame_locator("iframe").locator(".target")).to_contain_text("Oslo won the bid.")
    expect(page.frame_locator("iframe").locator(".card .novel").first).to_have_text("lost")
    page.close()
