from playwright.sync_api import expect

from tests.flood import FLOOD
from tests.stores import scored

REFERENCE = ["Forty homes in Kelby were flooded.", "The council promised money for defences."]
ROW = {
    "document": "🙂 " + " ".join(FLOOD),
    "summary:reference": " ".join(REFERENCE),
    "summary:flood": "Flooding on the Orla ruined forty Kelby homes on Sunday.",
    "summary:cat": "A cat called Biscuit slept on a wardrobe.",
}


def test_omissions_show_on_the_source_on_the_reference_and_in_diff(visit, serve, tmp_path):
    page = visit(serve("serve", scored(tmp_path, [ROW], preset="fast").folder), open=[0, "cat"]).page
    missed = page.locator(".target .missed")

    def marked():
        return "".join(missed.all_text_contents())

    expect(page.locator("#next-missed")).to_have_text("3 of 3 key sentences missed")
    assert FLOOD[0] in marked() and "jumble" not in marked()
    page.click("#next-missed")
    expect(page.locator(".target .missed.evidence").first).to_be_visible()
    page.click("[data-layer=missed]")
    expect(missed).to_have_count(0)
    page.click("[data-layer=missed]")

    page.get_by_role("button", name="Plot completeness").click()
    expect(page.locator("#quadrant-scatter .xtitle")).to_contain_text("completeness")

    page.get_by_role("button", name="Diff", exact=True).click()
    expect(page.locator("[data-system=flood] .covered li").first).to_contain_text(FLOOD[0])
    expect(page.locator("[data-system=flood] .dropped")).to_have_count(0)
    page.click("[data-system=flood] .name")
    expect(page.locator("[data-system=cat] .dropped li").first).to_contain_text(FLOOD[0])

    page.get_by_role("button", name="Reference", exact=True).click()
    expect(page.locator(".card.chosen .claim")).to_have_text(["1✓conveyed", "2✕missed"])
    assert marked() == REFERENCE[1]
    assert [own.get_attribute("data-conveyed")[0] for own in page.locator("[data-conveyed]").all()] == ["✓", "✕"]
    page.locator(".card.chosen .claim").first.hover()
    assert "".join(page.locator(".target .evidence").all_text_contents()) == REFERENCE[0]
