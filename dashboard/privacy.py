"""Who may read the texts through this server, and where the page may send anything."""

import hmac
import ipaddress
import socket
from urllib.parse import urlsplit

from dash import Dash
from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse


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
            entry = redirect("/")  # which keeps the token out of addresses that are passed on
            entry.set_cookie(cookie, token, httponly=True, samesite="Lax")
            return entry
        if token and not is_token(request.cookies.get(cookie)):
            abort(403, "Open the address that `summlens serve` printed, with its token.")
        return None

    @server.after_request
    def confine(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        return response


def _is_address(name: str, *, loopback: bool) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback or not loopback
    except ValueError:
        return False
