"""The main path in a stock Firefox, which Playwright cannot drive. Marionette is Firefox's own protocol."""

import itertools
import json
import shutil
import socket
import subprocess
import time

import pytest

from tests.browser.test_frame import OUT_OF_REACH

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE = 120  # seconds


class Firefox:
    def __init__(self, stream):
        self._stream, self._numbers = stream, itertools.count()
        self._read()  # the greeting
        self.ask("NewSession", timeouts={"implicit": 1000 * PATIENCE})

    def _read(self):
        length = b"".join(itertools.takewhile(bytes.isdigit, iter(lambda: self._stream.read(1), b"")))
        return json.loads(self._stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, next(self._numbers), f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, answer = self._read()
        assert not error, error
        return answer and answer.get("value")

    def find(self, query):
        """Waits for what a CSS selector or an XPath names."""
        [node] = self.ask("FindElement", using="xpath" if query[0] == "/" else "css selector", value=query).values()
        return node

    def click(self, query):
        self.ask("ElementClick", id=self.find(query))

    def value(self, script):
        return self.ask("ExecuteScript", script=f"return {script}", args=[])


@pytest.fixture
def firefox(tmp_path):
    (tmp_path / "user.js").write_text('user_pref("marionette.port", 0);')
    port = tmp_path / "MarionetteActivePort"
    with subprocess.Popen([FIREFOX, "--headless", "--marionette", "--profile", tmp_path]) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (port.exists() and port.read_text()) and time.monotonic() < deadline:
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")
def test_the_main_path(firefox, demo_url):
    firefox.ask("Navigate", url=demo_url)
    firefox.find(".card .copied")
    firefox.find("#scatter-overlay .ring")
    firefox.find("#map .point, #map .gl-canvas")
    assert firefox.value("document.querySelector('.no-webgl')") is None
    firefox.click("//*[@id='system-chips']/button[.='t5-small']")
    firefox.find("//*[@id='pager'][contains(., 'of 60')]")
    firefox.click("#table tbody tr:nth-child(2) td")
    firefox.find(".card.chosen[data-system=t5-small]")
    firefox.click("#options button")
    firefox.click("//label[.='Stack the texts']")
    firefox.find(".panes.stacked")
    button, menu = (
        firefox.value(f"document.querySelector('#options {own}').getBoundingClientRect().toJSON()")
        for own in ("button", ".dropdown-menu")
    )
    assert (menu["right"], menu["top"]) == pytest.approx((button["right"], button["bottom"]), abs=6)
    assert firefox.value(f"({OUT_OF_REACH})()") == []
    firefox.click(".to-systems")
    firefox.find("#systems table")
    assert firefox.value(f"({OUT_OF_REACH})()") == []
