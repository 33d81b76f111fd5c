from collections import defaultdict

import pytest
from playwright.sync_api import expect

from tests.web.browser.acting import MANY, expect_total, in_firefox_too, press, search, tile
from tests.web.collection import PAIR

TILES = """() => [...document.querySelectorAll(".tile")].map(tile =>
    ({ id: Number(tile.dataset.id), ...tile.getBoundingClientRect().toJSON() }))"""
FILLED = """() => {
    const boxes = [...document.querySelectorAll(".tile")].map(tile => tile.getBoundingClientRect());
    return boxes.some(box => box.top < -500) && boxes.some(box => box.bottom > innerHeight + 500);
}"""


def scroll_to(page, share):
    page.evaluate("share => scrollTo(0, share * document.body.scrollHeight)", share)
    page.evaluate("() => new Promise(requestAnimationFrame)")
    page.wait_for_function(FILLED)


def top_tile(page):
    return next(each for each in page.evaluate(TILES) if each["bottom"] > 0)


def test_rows_are_full_and_uncropped_and_the_page_stays_small(visit, large_site):
    page = visit(large_site, "/?sort=path")
    expect_total(page, "3,000 pictures")
    grid = page.locator("#grid").bounding_box()
    for share in (0.03, 0.5, 0.9):
        scroll_to(page, share)
        tiles = page.evaluate(TILES)
        assert len(tiles) < 80
        assert [each["id"] for each in tiles] == list(range(tiles[0]["id"], tiles[-1]["id"] + 1))
        assert tiles[0]["id"] == pytest.approx(share * MANY, abs=100)
        rows = defaultdict(list)
        for each in tiles:
            picture = large_site.index.picture(each["id"])
            assert each["width"] / each["height"] == pytest.approx(picture.width / picture.height, rel=0.02)
            rows[each["top"]].append(each["right"])
        assert all(row[-1] == pytest.approx(grid["x"] + grid["width"], abs=1) for row in rows.values())


@in_firefox_too
def test_back_and_reload_return_to_the_same_place(visit, large_site):
    page = visit(large_site, "/?sort=path")
    expect_total(page, "3,000 pictures")
    scroll_to(page, 0.6)
    before = top_tile(page)
    search(page, "people:2")
    expect_total(page, "1,000 pictures")
    assert page.evaluate("scrollY") == 0
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(tile(page, before["id"])).to_be_in_viewport()
        assert tile(page, before["id"]).bounding_box()["y"] == pytest.approx(before["top"], abs=1)

    page.set_viewport_size({"width": 700, "height": 700})
    page.wait_for_function(
        "() => [...document.querySelectorAll('.tile')].every(t => t.getBoundingClientRect().right < 700)"
    )
    assert top_tile(page)["id"] == pytest.approx(before["id"], abs=5)


@pytest.mark.parametrize(("sort", "place"), [("oldest", "No date"), ("path", "/doubts")])
def test_a_label_names_the_date_or_folder_that_the_screen_has_reached(visit, site, sort, place):
    page = visit(site, f"/?sort={sort}")
    expect(page.locator(".tile").first).to_be_visible()
    expect(page.locator("#landmark")).to_be_hidden()
    page.evaluate("scrollTo(0, 600)")
    expect(page.locator("#landmark")).to_contain_text(place)


def test_the_keyboard_reaches_and_opens_any_result(visit, large_site):
    page = visit(large_site, "/?sort=path")
    expect_total(page, "3,000 pictures")
    page.get_by_label("Order").press("Tab")
    expect(tile(page, 1).get_by_role("link")).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(tile(page, 1).get_by_role("link")).not_to_be_focused()
    assert page.locator(":focus").bounding_box()["y"] > tile(page, 1).bounding_box()["y"]
    for key, reached in [("Home", 1), ("ArrowRight", 2), ("End", MANY), ("ArrowLeft", MANY - 1)]:
        page.keyboard.press(key)
        expect(tile(page, reached).get_by_role("link")).to_be_focused()
        expect(tile(page, reached)).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("#viewer-place")).to_have_text("2,999 of 3,000")


def test_shift_click_selects_pictures_that_were_never_on_screen(visit, large_site):
    page = visit(large_site, "/?sort=path")
    tile(page, 3).get_by_role("checkbox").click()
    scroll_to(page, 0.5)
    last = top_tile(page)["id"] + 8
    tile(page, last).click(modifiers=["Shift"])
    expect(page.locator("#selected")).to_have_text(f"{last - 2:,} selected")
    press(page, "Select all")
    expect(page.locator("#selected")).to_have_text("3,000 selected")


def test_a_million_results_fit_within_the_height_that_browsers_allow(visit, large_site):
    page = visit(large_site, "/status")
    height, last = page.evaluate("""async () => {
        const { Layout } = await import(new URL("../grid/layout.js", document.scripts[0].src));
        const layout = new Layout({ total: 1e6, pageSize: 100, pages: new Map() }, 355);
        return [layout.height, layout.between(layout.height - 1, layout.height).missing[0].page];
    }""")
    assert height < 17_000_000
    assert last == 9999


def test_the_scrubber_goes_to_a_month_and_is_there_only_in_order_of_date(visit, large_site):
    page = visit(large_site, "/?sort=oldest")
    rail = page.get_by_role("slider", name="Month")
    expect(rail).to_contain_text("2014")
    rail.click(position={"x": 10, "y": rail.bounding_box()["height"] * 0.51})
    expect(rail).to_have_attribute("aria-valuetext", "July 2012")
    expect(tile(page, 1501)).to_be_in_viewport()
    for month in ("August", "September"):
        rail.press("ArrowDown")
        expect(rail).to_have_attribute("aria-valuetext", f"{month} 2012")
    expect(tile(page, 1601)).to_be_in_viewport()
    search(page, "taken:2011-03")
    expect(rail).to_be_hidden()


def test_the_person_who_matched_is_marked_and_can_be_shown_alone(visit, posed_site):
    page = visit(posed_site, "/?q=pose:sitting")
    x, y, width, height = posed_site.index.picture(PAIR).people[1].box
    drawn = tile(page, PAIR).locator("g path").evaluate("path => path.getBBox().x")
    assert drawn == pytest.approx(x)
    page.get_by_label("Show", exact=True).select_option("people")
    view = tile(page, PAIR).locator(".crops svg")
    left, top, across, down = map(float, view.get_attribute("viewBox").split())
    assert left <= x < x + width <= left + across < left + 320
    assert top <= y < y + height <= top + down
