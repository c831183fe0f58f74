"""A stand-in for a judge's server, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", refusal=None, **more):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish}], **more}, {}


def failure(status, message, code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def verdicts_for(data):
    """It objects to Rome, and quotes the source's first four words."""
    quotation = " ".join(data["source"].split()[:4])
    claims = [
        {"claim": claim["claim"], "quotation": quotation}
        | (
            {"verdict": "contradicted", "reason": "It was <b>Oslo</b>."}
            if "Rome" in claim["text"]
            else {"verdict": "supported", "reason": "It says so."}
        )
        for claim in data["claims"]
    ]
    return json.dumps({"claims": claims})


class StandIn(ThreadingHTTPServer):
    """`fault` may answer in its place: a status, a body and headers, or False to hang up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.keys = [], []
        self.fault = lambda data, request: None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        data = json.loads(request["messages"][-1]["content"])
        if (answer := self.server.fault(data, request)) is False:
            return
        status, body, headers = answer or completion(verdicts_for(data))
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content_Type": "application/json", "Content_Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    with StandIn() as server:
        server.handle_error = lambda *_: None  # a client may have gone
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def rain(i, **more):
    """`old` is wrong in every second example, and `new` in every tenth."""
    right, wrong = f"Rain fell on Oslo on day {i}.", f"Rain fell on Oslo. Snow buried Rome on day {i}."
    return {
        "id": f"day-{i}",
        "document": f"Rain fell on Oslo on day {i}. The harbour stayed open.",
        "summary:old": right if i % 2 else wrong,
        "summary:new": f"On day {i} the harbour stayed open." if i % 10 else f"Rome flooded on day {i}.",
        **more,
    }
