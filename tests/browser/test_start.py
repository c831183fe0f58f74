import json

import pytest
from playwright.sync_api import expect

import summlens
from summlens.dashboard.server import Server
from summlens.dashboard.start.plan import Order
from tests.stores import demo_rows, write_jsonl

ROWS = [
    {
        "key": f"n{i}",
        "body_text": f"Ferry {i} left the harbour at dawn. <b>It</b> came back late, with nets full of herring.",
        "first_try": f"Ferry {i} left the harbour.",
        "second_try": f"Ferry {i} came back late.",
    }
    for i in range(6)
]
DROP = """([name, text, size]) => {
    const file = new File([text], name), dataTransfer = new DataTransfer();
    if (size) Object.defineProperty(file, "size", { value: size });
    dataTransfer.items.add(file);
    document.querySelector("#drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
SCORED = 180_000  # milliseconds for a process of its own, on a busy machine


@pytest.fixture
def start(visit, tmp_path):
    def open_page():
        page = visit(Server(0).start_in(tmp_path), ready=False).page
        page.wait_for_selector("body[data-takes-files] #drop")
        return page

    return open_page


def test_from_a_dropped_file_to_the_map_and_a_second_system(start, tmp_path):
    page = start()
    page.evaluate(DROP, ["big.jsonl", "", 2e9])
    expect(page.locator("#file-problem")).to_contain_text("larger than 1 GB")
    page.evaluate(DROP, ["ferries.jsonl", "\n".join(map(json.dumps, ROWS)), None])
    expect(page.get_by_label("Role of body_text")).to_have_value("document")
    expect(page.locator("#columns")).to_contain_text("<b>It</b>")
    page.get_by_label("Role of key").select_option("id")
    expect(page.locator("#same-command")).to_contain_text("--id key")
    page.get_by_label("Role of first_try").select_option("summary")
    page.get_by_label("Role of second_try").select_option("summary")
    expect(page.locator(".outcome")).to_have_text("6 examples, with summaries by first_try, second_try.")
    page.locator("#preset label", has_text="lexical").click()
    command = "summlens score uploads/ferries.jsonl -o ferries.summlens --document body_text"
    expect(page.locator("#same-command")).to_have_text(
        f"{command} --summary first_try --summary second_try --id key --preset lexical"
    )
    page.click("#begin")
    expect(page.locator("#selected-count")).to_have_text("12 of 12 summaries", timeout=SCORED)
    expect(page.locator("#scoring")).to_be_hidden(timeout=SCORED)

    write_jsonl(tmp_path / "terse.jsonl", [{"id": row["key"], "summary": "It left."} for row in ROWS])
    page.get_by_text("Add data").click()
    page.select_option("#input", "terse.jsonl")
    expect(page.locator(".outcome")).to_contain_text("by terse. They join the store's examples by id.")
    page.click("#begin")
    expect(page.locator("#selected-count")).to_have_text("18 of 18 summaries", timeout=SCORED)
    assert summlens.open(tmp_path / "ferries.summlens").manifest.systems == ["first_try", "second_try", "terse"]
    page.get_by_text("All stores").click()
    expect(page.locator("#stores")).to_contain_text("6 examples, 3 systems, lexical preset")


def test_the_demo_going_on_stopping_and_a_store_that_nothing_is_scoring(start, tmp_path):
    page = start()
    page.click("#demo")
    page.wait_for_selector(".card")
    order = Order(input="more.jsonl", store="demo.summlens", is_addition=True)  # as an earlier server left it
    write_jsonl(tmp_path / order.input, [own | {"id": f"more-{i}"} for i, own in enumerate(demo_rows())])
    (tmp_path / ".demo.summlens.order.json").write_text(order.model_dump_json())
    page.reload()
    page.click("#run-go-on")
    page.click("#run-stop")
    expect(page.locator("#progress")).to_contain_text("An addition is unfinished")
    page.click("#run-forget")
    expect(page.locator("#scoring")).to_be_hidden()

    page.get_by_text("All stores").click()
    max((tmp_path / "demo.summlens" / "scores").iterdir()).rename(tmp_path / "kept")
    expect(page.locator("#stores")).to_contain_text("unfinished")
    page.click("#stores a")
    expect(page.locator("#progress")).to_contain_text("nothing is scoring any more")
