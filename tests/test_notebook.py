"""A real Jupyter kernel, which the dev extra leaves without ipywidgets."""

import pytest
from jupyter_client.manager import KernelManager

from tests.stores import pair, write_jsonl

CELL = """
import summlens
store = summlens.score("in.jsonl", "store", preset="lexical")
display(store.comparison("0"), store.show())
"""


@pytest.fixture
def kernel(tmp_path):
    manager = KernelManager(transport="ipc", ip=str(tmp_path / "socket"))
    manager.start_kernel(cwd=tmp_path)
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_notebook_scores_and_shows_without_a_warning(kernel, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", [pair("Rain fell all day.", "Rain fell.")])
    outputs = []
    reply = kernel.execute_interactive(
        CELL, output_hook=lambda message: outputs.append(message["content"]), timeout=300
    )
    assert reply["content"]["status"] == "ok", reply["content"]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "1 of 1" in printed and "Warning" not in printed and "\x1b" not in printed
    assert [output["data"]["text/html"][:7] for output in outputs if output.get("data")] == ["<iframe"] * 2
