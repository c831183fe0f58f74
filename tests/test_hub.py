"""Downloads, from a stand-in for the Hugging Face hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from summlens.pipeline.models.checkpoint import Checkpoint

FILES = {"config.json": b"{}", "tokenizer.json": b"{ }", "model.safetensors": bytes(range(256)) * 400}
MAIN, PINNED = "main", "b" * 40
SCRIPT = """
import sys, time
time.sleep = lambda seconds: None  # the client waits between its tries
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.models import hub
if sys.argv[1:]:
    hub.PINS["acme/model"] = hub.Pin(*sys.argv[1:])
try:
    print(hub.find_checkpoint("acme/model").fingerprint)
except SummLensError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, server = urlsplit(self.path).path, self.server
        revision = PINNED if PINNED in path else MAIN
        files = server.revisions.get(revision)
        commit = hashlib.sha1(repr(files).encode()).hexdigest() if revision == MAIN else revision
        if server.fault == "outage" or files is None:
            return self.answer(503 if files else 404, b"{}")
        if "/tree/" in path:
            tree = [{"type": "file", "path": name, "size": len(own), "oid": "0" * 40} for name, own in files.items()]
            return self.answer(200, json.dumps(tree).encode())
        if path.startswith("/api/"):
            info = {"id": "acme/model", "sha": commit, "siblings": [{"rfilename": name} for name in files]}
            return self.answer(200, json.dumps(info).encode())
        content = files[path.rpartition("/")[2]]
        headers = {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
        self.answer(200, content, headers, sent=0 if server.fault == "cut" and len(content) > 100 else None)

    do_HEAD = do_GET

    def answer(self, status, body, headers=None, sent=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fault, server.revisions = None, {MAIN: FILES}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path / "hub")}

    def fetch(*pin):
        command = [sys.executable, "-c", SCRIPT, *pin]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.strip()

    server.fetch = fetch
    yield server
    server.shutdown()


@pytest.fixture
def fingerprint(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    return Checkpoint("model", tmp_path).fingerprint


@pytest.mark.parametrize("fault", ["outage", "cut"])
def test_a_broken_download_gets_a_message_and_the_next_one_works(hub, fingerprint, fault):
    hub.fault = fault
    assert "could not be fetched from the Hugging Face hub" in hub.fetch()
    hub.fault = None
    assert hub.fetch() == fingerprint
    hub.fault = "outage"
    assert hub.fetch() == fingerprint


@pytest.mark.parametrize("is_pinned", [False, True])
def test_a_damaged_download_is_fetched_again(hub, fingerprint, tmp_path, is_pinned):
    pin = (PINNED, fingerprint) if is_pinned else ()
    hub.fetch(*pin)
    next(tmp_path.glob("hub/*/snapshots/*/model.safetensors")).write_bytes(b"\0" * 100)
    assert hub.fetch(*pin) == fingerprint


def test_a_change_upstream_leaves_a_pinned_model_as_it_was(hub, fingerprint):
    hub.revisions = {PINNED: FILES, MAIN: FILES | {"model.safetensors": b"retrained"}}
    assert hub.fetch(PINNED, fingerprint) == fingerprint


def test_a_mirror_that_has_only_main_is_judged_by_its_files(hub, fingerprint):
    hub.revisions = {MAIN: FILES | {"config.json": b'{"id2label": {}}'}}
    assert "not those that this version of SummLens was made for" in hub.fetch(PINNED, fingerprint)
    hub.revisions = {MAIN: FILES}
    assert hub.fetch(PINNED, fingerprint) == fingerprint
