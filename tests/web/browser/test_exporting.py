import io
import math
import threading
import zipfile

from PIL import Image
from playwright.sync_api import expect

from search import Picture
from search.export.anonymised import GREY
from tests.web.browser.acting import expect_total, press, tile
from tests.web.collection import BOAT, SWIM, TIDE


def select(page, *ids):
    press(page, "Select pictures")
    for picture_id in ids:
        tile(page, picture_id).click()


def choose(page, format):
    page.locator("#export").click()
    page.locator(f"[name=format][value={format}]").check()


def test_signing_in_takes_the_whole_link_and_keeps_the_page(browser, site):
    with browser.new_context() as context:
        page = context.new_page()
        for _ in range(2):  # The second time there is a cookie, which is not enough.
            page.goto(f"{site.origin}/?q=id:{TIDE}")
            page.get_by_label("Link or token").fill(site.url)
            press(page, "Open")
            expect_total(page, "1 picture")
            expect(tile(page, TIDE).locator("img")).to_have_js_property("complete", True)
            assert tile(page, TIDE).locator("img").evaluate("image => image.naturalWidth")
            assert page.url == f"{site.origin}/?q=id%3A{TIDE}"
            page.evaluate("localStorage.clear()")


def test_the_page_says_what_a_download_lacks(visit, site):
    select(page := visit(site, "/?q=people:any"), TIDE, BOAT)
    with page.expect_download() as download:
        page.locator("#download").click()
    assert zipfile.ZipFile(download.value.path()).namelist() == ["tide.jpg", "NOT INCLUDED.txt"]
    expect(page.get_by_role("dialog", name="1 picture was left out")).to_contain_text(
        "boat.jpg: its file is out of reach"
    )


def test_a_data_set_is_split_on_request(visit, site):
    select(page := visit(site, "/?q=people:any"), TIDE, BOAT)
    choose(page, "coco")
    expect(page.get_by_label("Cover whole people")).to_be_hidden()
    page.get_by_label("Split into train and val").check()
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert zipfile.ZipFile(download.value.path()).namelist() == ["pictures_train.json", "pictures_val.json"]


def test_cancel_cancels_an_export(visit, site, monkeypatch):
    cancelled, read = threading.Event(), Picture.read
    select(page := visit(site, "/?q=people:any"), TIDE, BOAT)
    monkeypatch.setattr(Picture, "read", lambda picture: cancelled.wait(30) and read(picture))
    choose(page, "xmp")
    page.keyboard.press("Enter")
    expect(page.get_by_role("progressbar", name="Export")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "DELETE") as answer:
        press(page, "Cancel")
    cancelled.set()
    bearer = {"Authorization": f"Bearer {site.token}"}
    assert page.request.get(answer.value.url, headers=bearer).json()["stage"] in ("cancelled", "ended")


def test_a_link_to_a_set_works_for_a_stranger_until_it_is_revoked(visit, site, browser):
    site.index.add_to_set("For Gran", [TIDE, BOAT])
    press(page := visit(site), "Share the set For Gran")
    press(page, "Make a link")
    with browser.new_context() as context:
        guest = context.new_page()
        guest.goto(page.get_by_label("The link").input_value())
        assert (
            guest.locator("img").evaluate_all("all => all.map(image => image.naturalWidth > 0)") == [True] * 2
        )
        press(page, "Revoke")
        expect(page.get_by_label("The link")).to_be_hidden()
        assert guest.reload().status == 404


def test_covers_are_shown_before_the_export_and_can_be_added_and_lifted(visit, site):
    select(page := visit(site, "/?q=people:any"), SWIM)
    choose(page, "anonymised")
    page.keyboard.press("Enter")
    page.get_by_role("switch", name="Cover 1").click()
    frame = page.locator("#covers-stage image").bounding_box()
    page.mouse.move(frame["x"] + 4, frame["y"] + 4)
    page.mouse.down()
    page.mouse.move(frame["x"] + frame["width"] / 4, frame["y"] + frame["height"] / 4, steps=3)
    page.mouse.up()
    expect(page.get_by_role("switch", checked=True)).to_have_count(1)
    with page.expect_download() as download:
        press(page, "Export all")
    copy = Image.open(io.BytesIO(zipfile.ZipFile(download.value.path()).read("swim.jpg")))
    added, head = (math.dist(copy.getpixel(place), GREY) < 4 for place in [(80, 60), (320, 155)])
    assert (added, head) == (True, False)


def test_the_undo_key_takes_back_a_cover_mark_and_not_the_change_before_it(visit, site):
    select(page := visit(site, "/?q=people:any"), SWIM)
    page.keyboard.press("3")
    expect(tile(page, SWIM).get_by_label("3 stars")).to_be_visible()
    choose(page, "anonymised")
    page.keyboard.press("Enter")
    with page.expect_response(
        lambda response: response.request.method == "POST" and "covers" in response.url
    ):
        page.get_by_role("switch", name="Cover 1").click()
    assert site.index.picture(SWIM).covers != ((), ())
    page.keyboard.press("Escape")
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("Undone")
    picture = site.index.picture(SWIM)
    assert (picture.covers, picture.description.rating) == (((), ()), 3)
