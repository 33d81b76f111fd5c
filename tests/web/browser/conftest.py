import shutil
from contextlib import suppress
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from db.description import Description
from db.errors import InvalidUserData
from devtools.made_index import Made, build_index, found
from tests.web.browser.acting import MANY, QUIET_FIREFOX, launch
from tests.web.collection import plugged_in
from web.server import Site

PATIENCE_MS = 30_000
DEVICES = {
    "desk": {"viewport": {"width": 1200, "height": 700}},
    "phone": {"viewport": {"width": 390, "height": 700}, "is_mobile": True, "has_touch": True},
    "lying": {"viewport": {"width": 740, "height": 360}, "is_mobile": True, "has_touch": True},
}


@pytest.fixture(scope="package")
def _playwright():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def browser(_playwright):
    return launch(_playwright)


@pytest.fixture(scope="package")
def _firefox(_playwright):
    path = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not installed")
    return _playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, firefox_user_prefs=QUIET_FIREFOX
    )


@pytest.fixture
def engine():
    """A test that is marked `in_firefox_too` has its own."""
    return "chromium"


@pytest.fixture(scope="package")
def _shared_site(built, tmp_path_factory):
    with Site(shutil.copytree(built, tmp_path_factory.mktemp("site") / "index"), port=0) as site:
        yield site


@pytest.fixture
def site(_shared_site):
    """The collection, without earlier tests' user data. One address keeps the browser's cache warm."""
    with suppress(InvalidUserData):
        while True:
            _shared_site.index.undo()
    return _shared_site


@pytest.fixture(scope="package")
def large_site(tmp_path_factory):
    sizes = [(640, 480), (480, 640), (1600, 900), (500, 500), (3000, 1000), (600, 900), (900, 600)]

    def taken(number):
        return Description(taken=f"{2010 + number // 600}-{number // 50 % 12 + 1:02}")

    entries = (
        Made(f"{n:05}.jpg", taken(n), found(n % 3, width=sizes[n % 7][0], height=sizes[n % 7][1]))
        for n in range(MANY)
    )
    folder = tmp_path_factory.mktemp("large")
    build_index(folder, entries, root=plugged_in(folder.with_name("large photos"), "00000.jpg")).close()
    with Site(folder, port=0) as site:
        yield site


@pytest.fixture(scope="package")
def _tabs():
    """One for each device, and what went wrong in them. A new tab for each test would double the cost."""
    faults = []

    @cache
    def tab(browser, device):
        page = browser.new_page(reduced_motion="reduce", **DEVICES[device])
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    return tab, faults


@pytest.fixture
def visit(_tabs, engine, request):
    """Opens a site by its printed link. A script error or a breach of the content policy fails the test."""
    tab, faults = _tabs
    browser = request.getfixturevalue("_firefox" if engine == "firefox" else "browser")
    used = set()
    faults.clear()

    def visit(site, path="/", *, device="desk", scheme="light"):
        if (page := tab(browser, device)) in used:
            _forget(page)
        used.add(page)
        page.set_viewport_size(DEVICES[device]["viewport"])
        page.emulate_media(color_scheme=scheme)
        page.goto(f"{site.origin}{path}{'&' if '?' in path else '?'}token={site.token}")
        return page

    yield visit
    for page in used:
        _forget(page)
    assert faults == []


def _forget(page):
    page.unroute_all(behavior="ignoreErrors")
    # Signed out, its next poll would lead it to the sign-in page, in a race with the next visit.
    page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    # The page stores its selection as it is left.
    page.evaluate("localStorage.clear(); addEventListener('pagehide', () => sessionStorage.clear())")
    page.context.set_offline(False)
    page.context.clear_cookies()
