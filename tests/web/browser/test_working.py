import json
import zipfile

from playwright.sync_api import expect

from db import progress
from devtools.made_index import Made, build_index, found
from indexer import scan
from tests.web.browser.acting import expect_total, follow, press, search, tile
from tests.web.collection import DUNES, FOG, SWIM, TIDE, UNSURE
from web.server import Site


def corrected(site):
    return {picture.id: picture.count for picture in site.index.search("is:corrected")}


def card_ids(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => Number(card.dataset.id))")


def test_without_people_offers_the_unsure_ones_within_the_query(visit, site):
    page = visit(site, "/?q=keyword:beach without people")
    expect(page.locator("#notes")).to_contain_text("1 more picture is unsure")
    follow(page, "Review it")
    expect_total(page, "1 unsure picture within “keyword:beach without people”")
    spot = page.locator(".spots").bounding_box()
    assert page.locator(".spots rect").bounding_box()["height"] > spot["height"] / 2
    page.keyboard.press("n")
    expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    follow(page, "Back to the results")
    expect(tile(page, FOG)).to_be_visible()


def test_a_loose_search_says_so_and_its_review_is_as_loose(visit, site):
    page = visit(site, f"/?q=like:{TIDE}")
    follow(page, "More, less certain")
    expect(page.get_by_role("link", name="Remove less certain too")).to_be_visible()
    expect(tile(page, FOG)).to_be_visible()
    follow(page, "Review")
    expect(page.locator(f".card[data-id='{FOG}']")).to_be_visible()


def test_marking_the_exceptions_accepts_the_rest_of_those_seen_and_can_be_undone(visit, site):
    page = visit(site, "/review")
    page.set_viewport_size({"width": 1200, "height": 800})  # Two rows of five.
    expect_total(page, f"{UNSURE} unsure pictures")
    batch = card_ids(page)
    for place in (1, 4):
        page.locator(".card .mark").nth(place).click()
    press(page, "Accept 2 with people, 8 without")
    expect_total(page, f"{UNSURE - 10} unsure pictures")
    assert corrected(site) == {each: int(place in (1, 4)) for place, each in enumerate(batch[:10])}
    press(page, "Undo")
    expect_total(page, f"{UNSURE} unsure pictures")
    assert (corrected(site), card_ids(page)) == ({}, batch)


def test_one_key_is_one_verdict_however_fast_they_come(visit, site):
    page = visit(site, "/review")
    expect_total(page, f"{UNSURE} unsure pictures")
    batch = card_ids(page)
    page.keyboard.type("pn3pu5v")
    press(page, "One person more")
    expect(page.locator("#presence")).to_have_text("1 person (corrected)")
    page.keyboard.press("Escape")
    expect_total(page, f"{UNSURE - 5} unsure pictures")
    assert corrected(site) == dict(zip(batch, [1, 0, 3, 5, 1], strict=False))
    page.keyboard.type("uu")
    expect_total(page, f"{UNSURE - 3} unsure pictures")
    assert corrected(site) == dict(zip(batch, [1, 0, 3], strict=False))


def test_a_selection_is_kept_as_a_set_and_pictures_can_leave_it(visit, site):
    page = visit(site, "/?q=keyword:beach")
    tile(page, TIDE).get_by_role("checkbox").click()
    tile(page, SWIM).click()
    press(page, "Add to a set")
    page.get_by_label("Name", exact=True).fill("Client A")
    press(page, "Save")
    follow(page, "Client A 2")
    expect_total(page, "2 pictures")
    tile(page, TIDE).get_by_role("link").press("Space")
    press(page, "Remove from the set")
    expect_total(page, "1 picture")
    assert [picture.id for picture in site.index.search('set:"client a"')] == [SWIM]


def test_pictures_are_gathered_from_several_searches_but_all_results_end_with_theirs(visit, site):
    page = visit(site, "/?q=people:2")
    tile(page, TIDE).get_by_role("checkbox").click()
    search(page, "taken:2020")
    tile(page, DUNES).click()
    press(page, "View dunes.heic")
    press(page, "Close")
    expect(page.locator("#viewer")).to_be_hidden()
    page.keyboard.press("Escape")
    press(page, "Undo")
    follow(page, "2 selected")
    expect_total(page, "2 pictures")
    expect(page.locator(".tile.selected")).to_have_count(2)

    press(page, "Select all")
    search(page, "keyword:beach")
    expect_total(page, "4 pictures")
    expect(page.locator("#selection-bar")).to_be_hidden()


def test_all_results_but_one_are_downloaded_and_exported(visit, site, photos):
    page = visit(site, "/?q=keyword:beach")
    expect_total(page, "4 pictures")
    page.keyboard.press("Control+a")
    tile(page, DUNES).click()
    expect(page.locator("#selected")).to_have_text("3 selected")
    with page.expect_download() as download:
        press(page, "Download")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert sorted(archive.namelist()) == ["fog.jpg", "swim.jpg", "tide.jpg"]
        assert archive.read("tide.jpg") == (photos / "beach/tide.jpg").read_bytes()

    press(page, "Export")
    page.get_by_label("coco").check()
    with page.expect_download() as download:
        page.locator("#export-dialog").get_by_role("button", name="Export").click()
    assert download.value.suggested_filename == "pictures.json"
    assert len(json.loads(download.value.path().read_text())["annotations"]) == 3


def test_results_appear_while_the_first_scan_runs(visit, tmp_path):
    store = build_index(tmp_path / "new", [])
    with store, Site(store.folder, port=0) as site, progress.hold(store, "reading") as publish:
        page = visit(site)
        expect(page.get_by_text("No pictures yet")).to_be_visible()
        build_index(store.folder, [Made("a.jpg", findings=found(1)), Made("b.jpg")], thumbnails=True).close()
        publish(progress.Progress("analysing", 1, 2, 2.5, 7200))
        expect_total(page, "2 pictures")
        expect(page.locator("#notes")).to_contain_text("1 picture is not yet analysed")
        follow(page, "Status")
        expect(page.locator("#scan")).to_contain_text("1 of 2 pictures · 2.5 a second · about 2.0 hours left")
        publish(progress.Progress("watching"))
        expect(page.locator("#scan")).to_contain_text("Watching for changes")


def test_the_status_page_lists_offline_folders_and_unreadable_files(visit, tmp_path, photos):
    here, away = tmp_path / "here", tmp_path / "away"
    for root in (here, away):
        root.mkdir()
    (here / "<b>torn.jpg").write_bytes(b"")
    (away / "swim.jpg").write_bytes((photos / "beach/swim.jpg").read_bytes())
    for _ in range(2):
        scan([here, away], index=tmp_path / "scanned", engine="classic", workers=1)
        if away.exists():
            away.rename(tmp_path / "unplugged")
    with Site(tmp_path / "scanned", port=0) as site:
        page = visit(site, "/status")
        expect(page.locator("#folders li", has_text=str(away))).to_contain_text("Offline")
        expect(page.locator("#unreadable li", has_text="<b>torn.jpg")).to_contain_text("empty")
        expect(page.locator("#scan")).to_contain_text("No scan is running")
