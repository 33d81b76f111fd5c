"""Editing people in the viewer, and stacks."""

import pytest
from PIL import Image
from playwright.sync_api import expect
from sqlalchemy import update

from db.pictures import touch
from db.schema import pictures
from devtools.made_index import Made, build_index, found
from indexer import scan
from tests.web.browser.acting import drag, expect_total, in_firefox_too, press, search, swipe, tile
from tests.web.collection import BODY, DUNES, FOG, SWIM, plugged_in
from web.server import Site


def edit(visit, site, picture_id, **how):
    """The page, and a function from the picture's pixels to the screen's."""
    page = visit(site, f"/?picture={picture_id}", **how)
    press(page, "Edit people")
    frame = page.locator(".frame").bounding_box()
    scale = frame["width"] / site.index.picture(picture_id).width
    return page, lambda x, y: (frame["x"] + scale * x, frame["y"] + scale * y)


def saving(page):
    return page.expect_response(lambda response: "/people" in response.url and response.ok)


def boxes(site, picture_id):
    return [pytest.approx(person.box, abs=4) for person in site.index.picture(picture_id).people]


@in_firefox_too
def test_a_mouse_draws_moves_and_removes_a_person_and_each_step_is_undone(visit, site):
    page, at = edit(visit, site, DUNES)
    drag(page, at(100, 100), at(200, 400))
    expect(page.locator("#presence")).to_have_text("1 person (corrected)")
    assert boxes(site, DUNES) == [(100, 100, 100, 300)]
    with saving(page):
        drag(page, at(200, 400), at(220, 420))
    assert boxes(site, DUNES) == [(100, 100, 120, 320)]
    press(page, "Remove the person")
    expect(page.locator("#presence")).to_contain_text("No people")
    page.keyboard.type("uu")
    expect(page.locator("#toast")).to_have_text("Undone: move a person.")
    assert boxes(site, DUNES) == [(100, 100, 100, 300)]


def test_a_finger_accepts_a_doubtful_person_and_moves_a_joint(visit, site):
    page, at = edit(visit, site, FOG, device="phone")
    page.get_by_role("button", name="Doubtful 1").tap()
    with saving(page):
        page.get_by_role("button", name="Accept").tap()
    assert boxes(site, FOG) == [(5, 5, 20, 50)]

    page, at = edit(visit, site, SWIM, device="phone")
    page.get_by_role("button", name="Person 1").tap()
    with saving(page):
        swipe(page, at(320, 180), at(360, 220))
    assert site.index.picture(SWIM).people[0].joints["neck"][:2] == pytest.approx((360, 220), abs=4)


def test_a_keyboard_moves_a_box_adds_a_person_and_takes_a_joint_away(visit, site):
    page, _ = edit(visit, site, SWIM)
    page.keyboard.press("Tab")
    with saving(page):
        for _ in range(3):
            page.keyboard.press("ArrowRight")
    assert boxes(site, SWIM) == [(BODY.box.x + 19, *BODY.box[1:])]
    page.get_by_role("button", name="neck").press("Delete")
    expect(page.get_by_role("button", name="neck")).to_have_count(0)
    page.keyboard.press("a")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator("#presence")).to_contain_text("2 people")
    assert (256, 114, 128, 240) in boxes(site, SWIM)


def test_a_turned_picture_is_upright_in_the_viewer_and_on_its_tile(visit, tmp_path):
    Image.new("RGB", (640, 480), "grey").save(tmp_path / "a.jpg")
    scan([tmp_path], index=tmp_path / "index", engine="classic", workers=1)
    with Site(tmp_path / "index", port=0) as site:
        page = visit(site, "/?picture=1")
        expect(page.locator(".frame .large")).to_have_js_property("naturalWidth", 640)
        page.keyboard.press("r")
        expect(page.locator(".frame .large")).to_have_js_property("naturalWidth", 480)
        page.wait_for_function("() => [...document.images].every(i => i.naturalWidth < i.naturalHeight)")


def test_a_stack_is_one_tile_that_selects_and_opens_all_its_frames_that_match(visit, tmp_path):
    frames = [Made(f"{n}.jpg", findings=found(1 + n // 4, sharpness=n % 3 / 4)) for n in range(1, 6)]
    folder, photos = tmp_path / "index", plugged_in(tmp_path / "photos", "1.jpg")
    with build_index(folder, frames, root=photos, thumbnails=True) as store, store.write() as connection:
        connection.execute(update(pictures).where(pictures.c.id < 5).values(stack=1))
        touch(connection, [1, 2, 3, 4])
    with Site(folder, port=0) as site:
        page = visit(site, "/?q=people:1")
        expect_total(page, "3 pictures")
        expect(page.locator(".tile")).to_have_count(1)
        expect(tile(page, 2).get_by_label("Stack of 3 frames")).to_be_visible()
        tile(page, 2).click()
        expect(page.locator(".tile")).to_have_count(3)
        expect(tile(page, 2).get_by_label("50% sharp")).to_be_visible()
        tile(page, 2).click()
        page.locator(".frame").click(position={"x": 30, "y": 30})
        page.keyboard.press("Shift+ArrowRight")
        expect(page.locator("#viewer-place")).to_have_text("2 of 3")
        expect(page.locator("#viewer-zoom")).to_have_attribute("aria-pressed", "true")
        expect(page.locator("#stage")).to_have_js_property("scrollTop", 0)
        page.go_back()
        page.go_back()
        expect(page.locator(".tile")).to_have_count(1)
        tile(page, 2).get_by_role("checkbox").click()
        expect(page.locator("#selected")).to_have_text("3 selected")
        search(page, "people:2")
        expect(tile(page, 4)).to_be_visible()
