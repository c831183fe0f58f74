"""Two tabs, failed saves, and what is typed."""

import random
import shutil

import pytest
from playwright.sync_api import expect

import summlens
from benchmarks.browser import serving
from summlens.dashboard.widgets import written_values
from tests.stores import pair, scored


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    rows = [pair(f"Rain {i} fell on Oslo.", f"Rain {i} fell.", f"Rain {i} hit Rome" + " today" * i) for i in range(8)]
    store = scored(tmp_path_factory.mktemp("labels"), rows, preset="lexical")
    with serving("serve", store.folder) as url:
        yield store, url


@pytest.fixture
def own(serve, served, tmp_path):
    store = summlens.open(shutil.copytree(served[0].folder, tmp_path / "store"))
    return store, serve("serve", store.folder)


def curate(visit, url, **view):
    page = visit(url, ready=False, section="curate", **view).page
    expect(page.locator(".card.chosen")).to_have_count(1, timeout=90_000)  # the whole page is loading
    return page


def saved(store, *columns):
    return store.labelled()[list(columns)].to_numpy().tolist()


def test_two_tabs_replace_nothing_unseen(visit, own):
    store, url = own
    one, other = curate(visit, url), curate(visit, url)
    other.fill("#note", "Second.")
    one.fill("#note", "First.")
    one.keyboard.press("Enter")
    expect(other.locator(".said")).to_have_text(["“First.”"])
    other.keyboard.press("Enter")
    expect(other.locator("#unsaved")).to_contain_text("somebody else has written “First.”")
    assert saved(store, "note") == [["First."]]
    other.keyboard.press("Enter")
    expect(one.locator(".said")).to_have_text(["“Second.”"])
    one.keyboard.press("z")
    expect(one.get_by_role("alert")).to_contain_text("Not undone")
    assert saved(store, "note") == [["Second."]]

    one.keyboard.press("d")
    expect(other.locator(".kept td").first).to_have_text("7")
    for page, place in ((one, "1 of 8"), (other, "2 of 8")):
        page.get_by_role("button", name="Label random examples").click()
        expect(page.get_by_role("button", name="Stop labelling")).to_be_visible()
        expect(page.locator("#place")).to_have_text(place)


def test_a_note_that_was_not_saved_holds_every_key_until_it_is(visit, own):
    store, url = own
    page = curate(visit, url)
    (store.folder / "labels.sqlite").mkdir()  # so that nothing can be saved
    page.fill("#note", "Wrong city.")
    page.keyboard.press("Enter")
    expect(page.locator("#unsaved")).to_contain_text("is not saved")
    for key in ("u", "ArrowRight"):
        with page.expect_response("**/api/label"):
            page.keyboard.press(key)
    expect(page.locator("#note")).to_have_value("Wrong city.")
    (store.folder / "labels.sqlite").rmdir()
    page.keyboard.press("Enter")
    expect(page.locator(".said")).to_have_text(["“Wrong city.”"])
    expect(page.locator("#unsaved")).to_be_empty()
    expect(page.locator("#place")).to_have_text("1 of 8")
    assert saved(store, "row", "faithful", "note") == [[0, None, "Wrong city."]]


def test_a_key_labels_the_card_that_was_chosen(visit, own):
    store, url = own
    page = curate(visit, url)
    with page.expect_response("**/api/step/0"):
        page.locator(".card[data-system=model] .name").click()
    page.keyboard.press("u")
    expect(page.locator("#place")).to_have_text("2 of 8")
    assert saved(store, "row", "system") == [[0, "model"]]
    expect(page.locator(".card.chosen")).to_have_attribute("data-system", "reference")
    page.locator("#system-picker").get_by_role("button", name="model").click()
    expect(page.locator(".card.chosen")).to_have_attribute("data-system", "model")


def test_after_any_keys_in_two_tabs_both_show_what_the_store_holds(visit, own):
    store, url = own
    chance, pages = random.Random(0), [curate(visit, url, search="Rain 0") for _ in range(2)]
    for turn in range(30):
        page, key = chance.choice(pages), chance.choice("fukdzzn")
        page.keyboard.type(f"n{turn}\n" if key == "n" else key)
    for page in pages:
        for _ in range(2):
            with page.expect_response("**/api/labels"):
                pass
    [[faithful, decision, note]] = saved(store, "faithful", "decision", "note")
    said = [{True: "faithful", False: "unfaithful"}.get(faithful), decision, note and f"“{note}”"]
    for page in pages:
        expect(page.locator(".card.chosen .said")).to_have_text([text for text in said if text])


def test_nothing_typed_is_lost_to_a_button(visit, served):
    page = visit(served[1], open=[0, "model"]).page
    summary, source = page.locator("#trial-summary"), page.locator("#trial-source")
    page.click("#send")
    summary.fill("Rain 0 fell on Oslo.")
    page.click("#trial-undo")
    expect(summary).to_have_value("Rain 0 fell.")
    page.click("#trial-redo")
    source.press("End")
    source.press("Space")
    page.reload()
    expect(page.locator(".card[data-system=before] .passage")).to_have_text("Rain 0 fell.", timeout=120_000)
    page.click("#trial-undo", click_count=2)
    summary.fill("Something else.")
    page.click("#trial-clear")
    found = set()
    while page.is_enabled("#trial-undo"):
        page.click("#trial-undo")
        found.add((source.input_value(), summary.input_value()))
    assert {("Rain 0 fell on Oslo. ", "Rain 0 fell on Oslo."), ("Rain 0 fell on Oslo.", "Something else.")} <= found
    source.fill("A wholly different article.")
    expect(page.locator(".target")).to_contain_text("wholly different")
    expect(page.locator(".card")).to_have_count(1)


def test_a_brushed_bin_says_what_it_counts_and_a_score_stays_under_its_line(visit, served):
    store, url = served
    page = visit(url, x="summary_words").page
    bars = page.locator("[data-brush*=summary_words]")
    bars.press("Shift+ArrowLeft")
    longest = store.scores().summary_words.max()
    expect(page.locator("#active-filters .chip")).to_have_text(f"summary_words < {longest}×")
    expect(page.locator("#selected-count b")).to_have_text("15")
    script = """async (written) => (await import("/assets/scores.js"))
        .scoreList({ written }, ["a", "b", "c"]).map((node) => node.textContent)"""
    written = written_values({"a": 0.496, "b": 0.5, "c": 0.666}, [0.5])
    assert page.evaluate(script, written) == ["a 0.49", "b 0.50", "c 0.67"]
