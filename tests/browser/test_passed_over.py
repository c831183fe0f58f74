from playwright.sync_api import expect

from tests.stores import pair, scored


def test_what_was_passed_over_is_dimmed(visit, serve, tmp_path):
    summary = "<think>Be brief.</think>\n**Staffing:** The school hired cooks [1] today.\nHope this helps!"
    row = pair("The school hired cooks today.", summary, "I cannot summarize that.")
    page = visit(serve("serve", scored(tmp_path, [row], preset="lexical").folder), open=[0, "model"]).page
    card = page.locator(".card.chosen .passage")
    expect(card).to_contain_text("Be brief.")
    assert "".join(card.locator("span:not(.passed)").all_text_contents()) == "The school hired cookstoday."
    expect(page.locator(".card:not(.chosen) .passed")).to_have_text("I cannot summarize that.")
