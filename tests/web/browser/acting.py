"""What the browser tests do again and again."""

import shutil

import pytest
from playwright.sync_api import expect

MANY = 3000
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-gpu",
]
QUIET_FIREFOX = dict.fromkeys(
    [
        "app.normandy.enabled",
        "app.update.auto",
        "browser.region.update.enabled",
        "datareporting.healthreport.uploadEnabled",
        "datareporting.policy.dataSubmissionEnabled",
        "extensions.systemAddon.update.enabled",
        "extensions.update.enabled",
        "media.gmp-manager.updateEnabled",
        "network.captive-portal-service.enabled",
        "network.connectivity-service.enabled",
        "toolkit.telemetry.enabled",
        "toolkit.telemetry.unified",
    ],
    False,
) | {"app.update.disabledForTesting": True, "services.settings.server": "data:,#remote-settings-dummy/v1"}

in_firefox_too = pytest.mark.parametrize("engine", ["chromium", "firefox"])


def launch(playwright):
    """The system's Chromium, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return playwright.chromium.launch(executable_path=path, args=QUIET)


def search(page, query):
    box = page.get_by_role("combobox", name="Search")
    box.fill(query)
    box.press("Enter")


def expect_total(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text)


def expect_names(page, names):
    """The results are these files, in any order."""
    for name in names:
        expect(page.locator(".tile").get_by_role("link", name=f"{name}.jpg")).to_be_attached()
    expect(page.locator(".tile")).to_have_count(len(names))


def tile(page, picture_id):
    return page.locator(f".tile[data-id='{picture_id}']")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def swipe(page, start, end):
    screen = page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
        screen.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]}
        )


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()
