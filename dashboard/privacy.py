"""Who may read the texts through this server, and where the page may send anything."""

import hmac
import ipaddress
import re
import socket
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from dash import Dash
from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from summlens.pipeline.basics.errors import SummLensError


def keep_private(app: Dash, host: str, token: str | None) -> None:
    server: Flask = app.server
    names = {"localhost", host.lower(), *([socket.gethostname().lower()] if token else [])}
    cookie = f"summlens-{(token or '')[:4]}"  # cookies ignore ports, and one machine may serve several stores
    policy = (  # Plotly's WebGL compiles code as it runs, and sets styles inline
        f"default-src 'self'; script-src 'self' 'unsafe-eval' {' '.join(app.csp_hashes())}; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:"
    )

    def is_token(given: str | None) -> bool:
        return hmac.compare_digest((given or "").encode(), (token or "").encode())

    @server.before_request
    def admit() -> AnyResponse | None:
        # Another site can point its own name at this machine, but it cannot pass for a bare address.
        name = urlsplit(f"//{request.host}").hostname or ""
        if name not in names and not _is_address(name, loopback=token is None):
            abort(400, "This server does not answer to that name.")
        if request.origin not in (None, request.host_url.rstrip("/")):
            abort(403)
        if token and is_token(request.args.get("token")):
            entry = redirect("./")  # which keeps the token out of addresses that are passed on
            # Without a path it is sent only below this page, and not to others' servers behind the same proxy.
            entry.set_cookie(cookie, token, path=None, httponly=True, samesite="Lax")
            return entry
        if token and not is_token(request.cookies.get(cookie)):
            abort(403, "Open the address that `summlens serve` printed, with its token.")
        return None

    @server.after_request
    def confine(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", policy)  # an app within this one has its own
        return response


def checked_url(public_url: str) -> str:
    if not re.fullmatch(r"https?://[^/?#@\s]+[^?#\s]*", public_url):
        raise SummLensError(
            f"{public_url} is no address. Give one such as https://hub.example.org/user/ada/proxy/8050/"
        )
    return public_url.rstrip("/") + "/"


def behind_proxy(site: WSGIApplication, public_url: str) -> WSGIApplication:
    """The guards take the proxy's name, and pages that came from it, for this machine's own."""
    scheme, _, name, *_ = public_url.lower().split("/")

    def answer(environ: WSGIEnvironment, start: StartResponse) -> Any:
        if environ.get("HTTP_HOST", "").lower() == name:
            environ["HTTP_HOST"] = "localhost"
        if environ.get("HTTP_ORIGIN") == f"{scheme}//{name}":
            del environ["HTTP_ORIGIN"]
        return site(environ, start)

    return answer


def _is_address(name: str, *, loopback: bool) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback or not loopback
    except ValueError:
        return False
