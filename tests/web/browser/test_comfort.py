"""Phones, themes and accessibility."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.browser.acting import expect_total, follow, press, swipe, tile
from tests.web.collection import DUNES, PAIR, TIDE


def check(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    violations = page.evaluate("async () => (await axe.run({ resultTypes: ['violations'] })).violations")
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.mark.parametrize(("device", "scheme"), [("desk", "light"), ("phone", "dark")])
def test_no_page_has_a_serious_accessibility_fault_or_scrolls_sideways(
    visit, site, posed_site, device, scheme
):
    page = visit(site, "/?q=keyword:beach -people:1", device=device, scheme=scheme)
    expect(page.locator(".histogram")).to_be_attached()
    page.locator("#q").press_sequentially(" ha")
    expect(page.locator("#completions")).to_be_visible()
    check(page)
    page.keyboard.press("Escape")
    tile(page, TIDE).click()
    expect(page.locator("#presence")).to_be_attached()
    check(page)
    press(page, "Edit people")
    press(page, "Person 1")
    check(page)
    press(page, "Select")
    press(page, "Close")
    check(page)
    press(page, "Export")
    check(page)

    for path, sign in [
        ("/?q=a-rather-long-query-that-must-wrap-somewhere keywrd:a", "mark"),
        ("/review?q=keyword:beach", ".card"),
        ("/status", "#figures a"),
    ]:
        page.goto(site.origin + path)
        expect(page.locator(sign).first).to_be_visible()
        check(page)
    press(page, "Help")
    check(page)

    visit(posed_site, f"/?q=pose-like:{PAIR}&editor=1", device=device, scheme=scheme)
    expect(page.locator(".whom")).to_be_attached()
    check(page)
    page.get_by_role("button", name="neck").press("Escape")
    expect(page.locator("#pose-editor")).to_be_hidden()
    if device == "phone":  # The editor had hidden the example.
        check(page)
    tile(page, PAIR).get_by_role("link").press("Enter")
    expect(page.locator("#presence")).to_be_attached()
    if device == "phone":
        press(page, "Details")
    check(page)


def test_a_phone_filters_in_a_drawer_swipes_between_pictures_and_selects_by_taps(visit, site):
    page = visit(site, "/?sort=newest", device="phone")
    expect(page.locator("#sidebar")).to_be_hidden()
    press(page, "Filters")
    page.touchscreen.tap(350, 300)
    expect(page.locator("#sidebar")).to_be_hidden()
    assert "picture" not in page.url
    press(page, "Filters")
    follow(page, "beach 4")
    expect_total(page, "4 pictures")
    tile(page, DUNES).tap()
    expect(page.locator("#viewer-place")).to_have_text("1 of 4")
    swipe(page, (300, 300), (100, 300))
    expect(page.locator("#viewer-place")).to_have_text("2 of 4")
    press(page, "Close")
    press(page, "Select pictures")
    tile(page, DUNES).tap()
    expect(page.locator("#selected")).to_have_text("1 selected")


def test_the_theme_follows_the_system_until_it_is_switched(visit, site):
    page = visit(site, "/status", scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 23)")
    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_phone_on_its_side_has_room_for_the_picture_beside_its_details(visit, site):
    page = visit(site, f"/?picture={TIDE}", device="lying")
    press(page, "Details")
    expect(page.locator("#presence")).to_be_visible()
    assert page.locator(".frame").bounding_box()["width"] > 400
