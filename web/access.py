"""Letting only the owner in: the token, the Host header, cross-site requests and response headers.

A browser sends a cookie to every port of a host, so a cookie must open nothing of the user's. It gets only
the pages' empty frames and their scripts. Those keep a secret in the storage of their own origin, port
included, and send it as a header. An image or a download can send none, and has a key in its address.
"""

import hmac
import ipaddress
import os
import re
import secrets
import socket
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from filelock import FileLock
from flask import Flask, abort, current_app, g, make_response, redirect, render_template, request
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
    app.config.update(TOKEN=token.encode(), HOST=host)
    app.extensions["tickets"] = set()
    names = {"localhost", host.lower()}
    if not is_loopback(host):
        machine = socket.gethostname().lower()
        names |= {machine, f"{machine.partition('.')[0]}.local"}

    @lru_cache(16)
    def is_ours(header: str) -> bool:
        name = _host_name(header)
        # Another site can point a name of its own at this machine, but not a bare address.
        return name in names or is_loopback(name) or (not is_loopback(host) and _address(name) is not None)

    @app.before_request
    def admit() -> Response | None:
        if not is_ours(request.host):
            abort(400, "This site does not answer to that host name. Use the link that was printed.")
        if request.authorization and _is_one_of(request.authorization.token, token, _derived("bearer")):
            return None
        _refuse_other_sites()
        if request.method in _READS:
            if request.blueprint == "pages":
                return _admit_to_page(token)
            if request.blueprint == "shared":  # Each of its routes asks for a share's own token.
                return None
            if request.endpoint == "static" and _has_cookie():
                return None
            if _has_key() or _is_one_of(request.args.get("token"), token):
                return None
        raise Unauthorized(
            "Open the link that `indexer serve` printed, or send its token as a bearer header.",
            www_authenticate=WWWAuthenticate("bearer"),
        )

    app.after_request(_add_headers)


def ticket(app: Flask) -> str:
    """A `token` argument that signs one browser in, for a command line that other users can read."""
    app.extensions["tickets"].add(issued := secrets.token_hex(24))
    return issued


def key_for(folder: str, version: str = "") -> str:
    """The `key` argument with which the addresses in `folder`, such as /pictures/41, can be read.

    Keys differ by `version`, so that a browser may keep what it has read for good.
    """
    return f"{version}.{_derived(f'{folder}/ {version}')}"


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


def _derived(purpose: str) -> str:
    """A secret that ends with the token, and tells nothing of it."""
    return hmac.digest(current_app.config["TOKEN"], purpose.encode(), "sha256")[:16].hex()


def _is_one_of(offered: str | None, *known: str) -> bool:
    return any(hmac.compare_digest((offered or "").strip().encode(), each.encode()) for each in known)


def _has_cookie() -> bool:
    return _is_one_of(request.cookies.get(_cookie_name()), _derived("cookie"))


def _has_key() -> bool:
    key = request.args.get("key", "")
    return _is_one_of(key, key_for(request.path.rpartition("/")[0], key.rpartition(".")[0]))


def _refuse_other_sites() -> None:
    """Another site may link to a page, and no more. Other ports of this machine are other sites."""
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    is_link = request.blueprint in ("pages", "shared") and request.headers.get("Sec-Fetch-Mode") == "navigate"
    if foreign and not is_link:
        abort(403, "Requests from other sites are refused.")


def _admit_to_page(token: str) -> Response | None:
    """Signs in, and takes the token out of the address bar, from where it would be copied with a search."""
    offered = request.args.get("token")
    if offered is None and _has_cookie():
        return None
    rest = [pair for pair in request.args.items(multi=True) if pair[0] != "token"]
    in_link = re.search(r"token=([^&#\s>]+)", offered or "")
    offered = in_link[1] if in_link else (offered or "").strip()
    if not _is_one_of(offered, token, *current_app.extensions["tickets"]):
        page = render_template("sign_in.html", rest=rest, is_wrong=bool(offered), nonce=style_nonce())
        return make_response(page, 401, {"WWW-Authenticate": "Bearer"})
    current_app.extensions["tickets"].discard(offered)
    address = f"{request.path}?{urlencode(rest)}".removesuffix("?")
    response = redirect(f"{address}#bearer={_derived('bearer')}", 303)
    response.set_cookie(_cookie_name(), _derived("cookie"), _COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response


def _add_headers(response: Response) -> Response:
    nonce = f" 'nonce-{g.nonce}'" if "nonce" in g else ""
    # No proxy may pass an answer on to someone without the token.
    caching = response.headers.get("Cache-Control", "no-store").removeprefix("public, ")
    response.headers["Cache-Control"] = f"private, {caching}"
    response.headers.extend([*_HEADERS.items(), ("Content-Security-Policy", _POLICY.format(nonce=nonce))])
    return response
