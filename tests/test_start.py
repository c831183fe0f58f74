"""The start page's server side. tests/browser/test_start.py has the page."""

import http.client
import io
import shlex
import shutil
from urllib.parse import urlsplit

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import summlens
from summlens import SummLensError
from summlens.dashboard.server import Server
from summlens.dashboard.start.columns import chosen_roles
from summlens.dashboard.start.following import in_words
from summlens.dashboard.start.form import duration
from summlens.dashboard.start.plan import Order, Roles, plan_for, sheets_of
from summlens.dashboard.start.runs import Runs, scoring_of
from summlens.dashboard.start.site import folder_site, store_site
from summlens.dashboard.start.workspace import UPLOAD_LIMIT, Workspace
from summlens.pipeline.store.folder import writing
from tests.stores import scored, write_jsonl

ROWS = [
    {"id": f"n{i}", "article": f"Ferry {i} left the harbour at dawn. It came back late.", "output": f"Ferry {i} left."}
    for i in range(4)
]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, demo):
    """With links to an input, a folder and a store that lie outside it."""
    outside, inside = tmp_path_factory.mktemp("outside"), tmp_path_factory.mktemp("inside")
    write_jsonl(outside / "secret.jsonl", ROWS)
    shutil.copytree(demo.folder, outside / "secret.summlens")
    for name in ("news.jsonl", ".hidden.jsonl", "-o $(x).jsonl"):
        write_jsonl(inside / name, ROWS)
    for name, target in {"link.jsonl": "secret.jsonl", "away": ".", "link.summlens": "secret.summlens"}.items():
        (inside / name).symlink_to(outside / target)
    (inside / "leaky").mkdir()
    shutil.copy(demo.folder / "manifest.json", inside / "leaky")
    (inside / "leaky" / "examples").symlink_to(outside / "secret.summlens" / "examples")
    return Workspace(inside)


def test_nothing_outside_the_folder_is_listed_read_or_written(workspace):
    assert workspace.inputs() == ["-o $(x).jsonl", "news.jsonl"]
    assert "link.summlens" not in workspace.stores()
    secret = (workspace.folder / "link.jsonl").resolve()
    for name in (
        "link.jsonl",
        "away/secret.jsonl",
        str(secret),
        f"../{secret.parent.name}/secret.jsonl",
        ".hidden.jsonl",
    ):
        with pytest.raises(SummLensError, match="not in the folder"):
            plan_for(Order(input=name, store="new"), workspace)
    for name in ("link.summlens", "leaky", "away", "away/new", "..", "../new", str(secret.parent / "new"), ""):
        with pytest.raises(SummLensError, match=r"the folder|plain"):
            plan_for(Order(input="news.jsonl", store=name), workspace)


def test_uploads_do_not_follow_a_link_out(tmp_path, workspace):
    (tmp_path / "uploads").symlink_to(workspace.folder)
    with pytest.raises(SummLensError, match="not in the folder"):
        Workspace(tmp_path).receive("a.csv", io.BytesIO(b"a"))


@given(st.lists(st.sampled_from(["..", "/", "\\", "a", ".", "away", "link", ".jsonl", "\0", "~", "é"]), max_size=6))
def test_any_name_is_refused_or_stays_inside(workspace, parts):
    for resolve in (workspace.input, workspace.store):
        try:
            path = resolve("".join(parts))
        except SummLensError:
            continue
        assert workspace.folder in path.resolve().parents


def test_an_upload_replaces_nothing_and_is_kept_once(tmp_path):
    workspace = Workspace(tmp_path)
    names = [workspace.receive("../a.csv.gz", io.BytesIO(content)) for content in (b"one", b"two", b"one")]
    assert names == ["uploads/_a.csv.gz", "uploads/_a-2.csv.gz", "uploads/_a.csv.gz"]
    assert workspace.receive("manifest.json", io.BytesIO(b"{}")) == "uploads/manifest-2.json"
    with pytest.raises(SummLensError, match="cannot be read"):
        workspace.receive("conftest.py", io.BytesIO(b""))
    assert len(list((tmp_path / "uploads").iterdir())) == len(workspace.inputs()) == 3


def test_the_guards_cover_the_new_routes(tmp_path, demo):
    Workspace(tmp_path).demo()
    paths = ["/", "/_dash-layout", "/stores/demo.summlens/", "/stores/demo.summlens/_dash-layout"]
    client = folder_site(tmp_path, "127.0.0.1", None, {}).test_client()

    def statuses(**headers):
        gets = [client.get(path, headers=headers).status_code for path in paths]
        return {*gets, client.put("/upload?name=a.csv", data=b"a", headers=headers).status_code}

    assert (statuses(Host="elsewhere.example"), statuses(Origin="http://elsewhere.example")) == ({400}, {403})
    assert not (tmp_path / "uploads").exists()
    assert statuses() == {200}
    assert all("default-src 'self'" in client.get(path).headers["Content-Security-Policy"] for path in paths)
    assert client.get("/stores/nowhere/").status_code == 404

    client = folder_site(tmp_path, "0.0.0.0", "sesame", {}).test_client()
    assert statuses() == {403}
    assert client.get("/stores/nowhere/").status_code == 403
    client.get("/?token=sesame")
    assert statuses() == {200}

    client = store_site(demo.queries, "0.0.0.0", "sesame", {}).test_client()
    client.get("/?token=sesame")
    assert client.put("/add/upload?name=a.csv", data=b"a").status_code == 405


def answer(port, method, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse()


def test_too_large_an_upload_is_refused_before_it_is_sent(tmp_path):
    port = urlsplit(Server(0).start_in(tmp_path)).port
    assert answer(port, "PUT", "/upload?name=a.csv", Content_Length=str(UPLOAD_LIMIT + 1)).status == 413
    assert not list(tmp_path.iterdir())


def test_the_start_page_has_a_token_on_loopback_too(tmp_path):
    url = urlsplit(Server(0).start_in(tmp_path))
    assert {answer(url.port, "GET", path).status for path in ("/", "/_dash-layout", "/stores/any/")} == {403}
    cookie = answer(url.port, "GET", f"/?{url.query}").getheader("Set-Cookie").partition(";")[0]
    assert answer(url.port, "GET", "/", Cookie=cookie).status == 200


def test_a_systems_name_keeps_its_dots(tmp_path):
    scored(tmp_path, [{"document": "Rain fell on Oslo.", "summary": "Rain."}], preset="lexical")
    (tmp_path / "llama-3.1.txt").write_text("Rain fell.\n")
    plan = plan_for(Order(input="llama-3.1.txt", store="store", is_addition=True), Workspace(tmp_path))
    assert plan.command() == "summlens add store --summary-file llama-3.1=llama-3.1.txt"


def test_behind_a_proxy_only_its_name_is_admitted_and_with_a_token(tmp_path):
    server = Server(0, public_url="https://hub.example/user/ada/proxy/8050")
    url, port = server.start_in(tmp_path), server._socket.getsockname()[1]
    assert url.startswith("https://hub.example/user/ada/proxy/8050/?token=")
    hub = {"Host": "hub.example", "Origin": "https://hub.example"}
    assert answer(port, "GET", "/", **hub).status == 403
    entry = answer(port, "GET", f"/?{urlsplit(url).query}", **hub)
    assert entry.getheader("Location") == "./"
    hub["Cookie"] = entry.getheader("Set-Cookie").partition(";")[0]
    others = [{}, {"Host": "elsewhere.example"}, {"Origin": "https://elsewhere.example"}]
    assert [answer(port, "GET", "/", **hub | other).status for other in others] == [200, 400, 403]


def test_the_command_that_is_shown_is_the_one_that_runs(workspace):
    roles = Roles(document="article", summary=("output",))
    plan = plan_for(Order(input="-o $(x).jsonl", store="my store", roles=roles, preset="fast"), workspace)
    words = ["--document", "article", "--summary", "output", "--preset", "fast"]
    assert shlex.split(plan.command()) == ["summlens", "score", "./-o $(x).jsonl", "-o", "my store", *words]
    assert plan.arguments() == ["score", str(plan.input), "-o", str(workspace.folder / "my store"), *words]
    assert plan.seconds("lexical") < plan.seconds("fast") < plan.seconds("thorough")


def test_a_role_that_one_column_has_goes_to_the_last_chosen():
    before = Roles(document="b", summary=("c",))
    assert chosen_roles({"a": "document", "b": "document", "c": "summary"}, before) == Roles(
        document="a", summary=("c",)
    )


def test_sheets_and_inputs_without_sources(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame(ROWS).to_excel(book, sheet_name="news", index=False)
        pd.DataFrame([{"reference": "It left.", "prediction": "It went."}]).to_excel(
            book, sheet_name="pairs", index=False
        )
    assert sheets_of(tmp_path / "book.xlsx") == ["news", "pairs"]
    plans = [plan_for(Order(input="book.xlsx", store="s", sheet=own), Workspace(tmp_path)) for own in ("news", "pairs")]
    assert [plan.roles.document for plan in plans] == ["article", None]
    assert plans[1].command().endswith("--sheet pairs --no-source")


def test_durations():
    said = [duration(seconds) for seconds in (20, 70, 1400, 9000, 400_000)]
    assert said == ["under a minute", "about 1 minute", "about 25 minutes", "about 2 hours", "about 5 days"]


def test_a_store_says_whether_anything_is_scoring_it(tmp_path):
    store = summlens.open(tmp_path / Workspace(tmp_path).demo())
    assert in_words(scoring_of(store)) == ""
    max((store.folder / "scores").iterdir()).unlink()
    with writing(store.folder):
        assert in_words(scoring_of(store)).endswith("scored so far")
    assert "nothing is scoring any more" in in_words(scoring_of(store))


def test_a_stopped_addition_goes_on_after_a_restart(tmp_path):
    store = summlens.score(write_jsonl(tmp_path / "a.jsonl", ROWS), tmp_path / "s", preset="lexical", language="en")
    (tmp_path / "terse.txt").write_text("It left.\n" * len(ROWS))
    runs, order = Runs(Workspace(tmp_path)), Order(input="terse.txt", store="s", is_addition=True)
    runs.start(order)
    with pytest.raises(SummLensError, match="is being scored"):
        runs.start(order)
    runs.stop("s")
    runs = Runs(Workspace(tmp_path))
    assert runs.scoring("s", store).can_go_on
    runs.go_on("s")
    assert runs._jobs["s"].wait().state == "finished"
    assert summlens.open(store.folder).manifest.systems == ["output", "terse"]
