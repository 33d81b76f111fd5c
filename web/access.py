"""Letting only the owner in: the token, the Host header, cross-site requests and response headers."""

import hmac
import ipaddress
import os
import secrets
import socket
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from filelock import FileLock
from flask import Flask, abort, g, redirect, request
from werkzeug import Response
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

_COOKIE_SECONDS = 365 * 24 * 3600
_READS = ("GET", "HEAD")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'{nonce}; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def read_token(folder: Path) -> str:
    """The index's token, made at first use and kept, so that bookmarks outlive a restart."""
    path = folder / "token"
    with (
        FileLock(folder / "token.lock", mode=0o600),
        open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
    ):
        with suppress(PermissionError):  # Not every file system has permissions.
            path.chmod(0o600)
        file.seek(0)
        if not (token := file.read().strip()):
            file.write(token := secrets.token_hex(24))
    return token


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def protect(app: Flask, *, token: str, host: str) -> None:
    """Put every route of `app`, which listens on `host`, behind `token`."""
    names = {"localhost", host.lower()}
    if not is_loopback(host):
        machine = socket.gethostname().lower()
        names |= {machine, f"{machine.partition('.')[0]}.local"}

    @lru_cache(16)
    def is_ours(header: str) -> bool:
        name = _host_name(header)
        # Another site can point a name of its own at this machine, but not a bare address.
        return name in names or is_loopback(name) or (not is_loopback(host) and _address(name) is not None)

    def is_token(offered: str | None) -> bool:
        return hmac.compare_digest((offered or "").strip().encode(), token.encode())

    @app.before_request
    def admit() -> Response | None:
        if not is_ours(request.host):
            abort(400, "This site does not answer to that host name. Use the link that was printed.")
        if request.authorization and is_token(request.authorization.token):
            return None
        _refuse_other_sites()
        if request.method in _READS and is_token(request.args.get("token")):
            return _swap_for_cookie(token) if request.blueprint == "pages" else None
        if not is_token(request.cookies.get(_cookie_name())):
            raise Unauthorized(
                "Open the link that `indexer serve` printed, or send its token as a bearer header.",
                www_authenticate=WWWAuthenticate("bearer"),
            )
        if request.method not in _READS and request.origin != request.host_url.rstrip("/"):
            abort(403, "Only this site's own pages may write with its cookie. Send a bearer header.")
        return None

    app.after_request(_add_headers)


def style_nonce() -> str:
    """Allows this response one inline style: a visitor without the token gets no style sheet."""
    nonce: str = g.setdefault("nonce", secrets.token_urlsafe())
    return nonce


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _cookie_name() -> str:
    """Cookies ignore ports, so two indexes served side by side need two names."""
    return f"indexer-{request.host.rpartition(':')[2].strip('[]')}"


def _refuse_other_sites() -> None:
    """Another site may link to a page, and no more. Other ports of this machine are other sites."""
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if foreign and not (request.blueprint == "pages" and request.headers.get("Sec-Fetch-Mode") == "navigate"):
        abort(403, "Requests from other sites are refused.")


def _swap_for_cookie(token: str) -> Response:
    """Takes the token out of the address bar, from where it would be copied along with a search."""
    rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
    response = redirect(f"{request.path}?{rest}" if rest else request.path, 303)
    response.set_cookie(_cookie_name(), token, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response


def _add_headers(response: Response) -> Response:
    nonce = f" 'nonce-{g.nonce}'" if "nonce" in g else ""
    # No proxy may pass an answer on to someone without the token.
    caching = response.headers.get("Cache-Control", "no-store").removeprefix("public, ")
    response.headers["Cache-Control"] = f"private, {caching}"
    response.headers.extend([*_HEADERS.items(), ("Content-Security-Policy", _POLICY.format(nonce=nonce))])
    return response
