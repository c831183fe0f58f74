import http.client
import json
import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import torch

from benchmarks.browser import serving
from summlens import SummLensError
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.presets import ENCODER
from tests.stores import pair, write_jsonl

ROWS = [pair("Rain fell all day.", "It rained.")]


def test_with_its_models_cached_a_run_opens_no_connection(score, tmp_path):
    score(ROWS)
    (tmp_path / "data").mkdir()
    write_jsonl(tmp_path / "data" / "test.jsonl", ROWS)
    script = (
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and os._exit(7))\n"
        "import summlens\n"
        "summlens.score('data', 'store', split='test')\n"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'  # it would connect from native code, unseen by the hook\n"
    )
    environment = os.environ | {"HF_DATASETS_CACHE": str(tmp_path / "cache")}
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment).returncode == 0


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("trap", ["pickle", "code"])
def test_a_models_own_code_is_never_run(score, tmp_path, trap):
    folder = shutil.copytree(find_checkpoint(ENCODER).folder, tmp_path / "model")
    if trap == "pickle":
        (folder / "model.safetensors").unlink()
        torch.save({"weight": Planted(tmp_path / "ran")}, folder / "pytorch_model.bin")
    else:
        (folder / "own.py").write_text(f"import os; os.mkdir({str(tmp_path / 'ran')!r})")
        (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    with pytest.raises(SummLensError, match="cannot be loaded"):
        score(ROWS, preset="fast", encoder=str(folder))
    assert not (tmp_path / "ran").exists()


def get(url, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(url).port)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def test_other_sites_are_refused(demo):
    with serving("serve", demo.folder) as url:
        answers = [get(url), get(url, Host="elsewhere.example"), get(url, Origin="http://elsewhere.example")]
    assert [answer.status for answer in answers] == [200, 400, 403]


def test_beyond_loopback_the_printed_token_is_needed(demo):
    with serving("serve", demo.folder, "--host", "0.0.0.0") as url:
        assert [get(url, path).status for path in ("/", "/_dash-layout", "/?token=guess")] == [403] * 3
        cookie = get(url, f"/?{urlsplit(url).query}").getheader("Set-Cookie").partition(";")[0]
        assert get(url, "/_dash-layout", Cookie=cookie).status == 200
        assert get(url, Cookie=cookie, Host="elsewhere.example").status == 400
