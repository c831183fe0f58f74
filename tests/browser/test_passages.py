from playwright.sync_api import expect

from tests.stores import scored


def test_passages_turns_and_the_instruction_stand_apart(visit, serve, tmp_path):
    passages = [
        {"title": "🧊 <b>Weather</b>", "text": "Ice fell all night."},
        {"title": "Roads", "text": "Roads shut."},
    ]
    turns = [{"speaker": "Ann", "text": "Ice fell all night."}, {"speaker": "Bo", "text": "Yes, and the roads shut."}]
    rows = [
        {"question": "What <i>happened</i>?", "contexts": own, "answer": "Roads shut."} for own in (passages, turns)
    ]
    url = serve("serve", scored(tmp_path, rows, preset="lexical").folder)
    page = visit(url, open=[0, "answer"]).page
    expect(page.locator(".source-passage")).to_have_text(
        ["🧊 <b>Weather</b>\nIce fell all night.", "Roads\nRoads shut."]
    )
    expect(page.locator(".instruction p")).to_have_text("What <i>happened</i>?")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".source-turn .part-label")).to_have_text(["Ann:", "Bo:"])
