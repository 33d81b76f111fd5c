from playwright.sync_api import expect

from db import progress
from detector.steps import Plan
from devtools.made_index import Made, build_index, found
from indexer import scan
from tests.web.browser.acting import expect_total, follow, in_firefox_too, press, search, tile
from tests.web.collection import BOAT, DUNES, FOG, SWIM, TIDE, UNSURE, plugged_in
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
    page.locator("#undo").click()
    expect_total(page, f"{UNSURE} unsure pictures")
    assert (corrected(site), card_ids(page)) == ({}, batch)


@in_firefox_too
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


@in_firefox_too
def test_a_selection_is_kept_as_a_set_and_pictures_can_leave_it(visit, site):
    page = visit(site, "/?q=keyword:beach")
    tile(page, TIDE).get_by_role("checkbox").click()
    tile(page, SWIM).click()
    press(page, "Add to a set")
    page.get_by_label("Name", exact=True).fill("12” «Paris»")
    press(page, "Save")
    follow(page, "12” «Paris» 2")
    expect_total(page, "2 pictures")
    tile(page, TIDE).get_by_role("link").press("Space")
    press(page, "Remove from the set")
    expect_total(page, "1 picture")
    assert [picture.id for picture in site.index.search(page.locator("#q").input_value())] == [SWIM]
    page.keyboard.press("Control+a")
    press(page, "Remove from the set")
    expect(page.locator("#library")).to_be_empty()
    press(page, "Undo")
    tile(page, SWIM).get_by_role("checkbox").click()
    press(page, "Add to a set")
    page.get_by_label("Name", exact=True).fill("12” «paris»")
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text("holds all of these already")
    press(page, "Delete the set 12” «Paris»")
    press(page, "Delete")
    expect(page.locator(".tile")).to_have_count(0)


@in_firefox_too
def test_picks_and_select_all_add_up_and_outlast_searches_and_pages(visit, site):
    page = visit(site, "/?q=keyword:boat")
    tile(page, BOAT).get_by_role("checkbox").click()
    search(page, "keyword:beach")
    expect_total(page, "4 pictures")
    press(page, "Select all")
    tile(page, DUNES).click()
    expect(page.locator("#selected")).to_have_text("4 selected")
    page.get_by_label("Order").select_option("path")
    follow(page, "Status")
    expect_total(page, "Status")
    page.go_back()
    expect(page.locator("#selected")).to_have_text("4 selected")
    page.keyboard.press("Escape")
    press(page, "Undo")
    follow(page, "4 selected")
    expect(tile(page, BOAT)).to_be_visible()
    expect(page.locator(".tile.selected")).to_have_count(4)


def test_accept_leaves_a_count_that_was_typed_in_the_viewer_or_in_another_tab(visit, site):
    page = visit(site, "/review")
    expect_total(page, f"{UNSURE} unsure pictures")
    typed, elsewhere, plain, *_ = card_ids(page)
    page.keyboard.press("v")
    page.get_by_label("Number of people").fill("7")
    page.keyboard.press("Escape")
    expect_total(page, f"{UNSURE - 1} unsure pictures")
    site.index.correct({elsewhere: 3})
    page.locator("#accept").click()
    expect(page.locator(f".card[data-id='{plain}']")).to_have_count(0)
    assert [corrected(site)[each] for each in (typed, elsewhere, plain)] == [7, 3, 0]


def test_in_a_reviews_viewer_keys_judge_and_back_closes(visit, site):
    page = visit(site, "/review")
    expect_total(page, f"{UNSURE} unsure pictures")
    batch = card_ids(page)
    page.keyboard.press("v")
    expect(page.locator("#viewer")).to_be_visible()
    page.keyboard.type("2n")
    expect_total(page, f"{UNSURE - 2} unsure pictures")
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    expect(page.locator(".card").first).to_be_visible()
    assert corrected(site) == {batch[0]: 2, batch[1]: 0}


def test_any_results_are_checked_until_none_is_left(visit, site):
    page = visit(site, "/?q=keyword:beach&sort=newest")
    follow(page, "Check these pictures")
    expect_total(page, "4 pictures left to check within “keyword:beach”")
    page.keyboard.type("c5")
    expect_total(page, "2 pictures left to check within “keyword:beach”")
    page.locator(f".card[data-id='{FOG}'] .mark").click()
    press(page, "Mark 1 as checked")
    expect_total(page, "1 picture left to check within “keyword:beach”")
    assert ({each.id for each in site.index.search("is:checked")}, corrected(site)) == (
        {DUNES, SWIM, TIDE},
        {SWIM: 5},
    )


@in_firefox_too
def test_keys_and_the_tag_form_rate_and_tag_a_tile_or_the_selection(visit, site):
    page = visit(site, "/?q=keyword:beach")
    tile(page, TIDE).get_by_role("link").press("4")
    expect(tile(page, TIDE).get_by_label("4 stars")).to_be_visible()
    page.keyboard.press("x")
    expect(tile(page, TIDE).get_by_label("Rejected")).to_be_visible()
    page.keyboard.press("u")
    expect(tile(page, TIDE).get_by_label("4 stars")).to_be_visible()

    page.keyboard.press("Control+a")
    expect(page.locator("#selected")).to_have_text("4 selected")
    page.keyboard.press("t")
    page.get_by_label("Keywords to add").fill("coast, summer 2019")
    press(page, "Apply")
    expect(page.locator("#toast")).to_contain_text("Tagged 4 pictures.")
    assert site.index.picture(FOG).keywords == ("beach", "coast", "summer 2019")


def test_a_selection_teaches_a_category_which_then_asks(visit, site):
    page = visit(site, "/?q=keyword:beach")
    tile(page, TIDE).get_by_role("checkbox").click()
    press(page, "Teach a category")
    page.get_by_label("Category", exact=True).fill("1")
    press(page, "Teach")
    expect_total(page, "Which of these are “1”?")
    page.locator(f".card[data-id='{SWIM}'] .mark").click()
    press(page, "Answer 1 yes, 2 no")
    expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    follow(page, "Show the category 2")
    expect_total(page, "2 pictures")
    expect(tile(page, SWIM)).to_be_visible()


def test_results_appear_while_the_first_scan_runs(visit, tmp_path):
    store = build_index(tmp_path / "new", [])
    with store, Site(store.folder, port=0) as site, progress.hold(store, "reading") as publish:
        page = visit(site)
        expect(page.get_by_text("No pictures yet")).to_be_visible()
        build_index(store.folder, [Made("a.jpg", findings=found(1)), Made("b.jpg")], thumbnails=True).close()
        publish(progress.Progress("analysing", 1, 2, 2.5, 7200))
        expect_total(page, "2 pictures")
        expect(page.locator("#notes")).to_contain_text("1 picture is not yet analysed")
        page.get_by_role("link", name="Analysing pictures · 1 of 2 pictures").click()
        expect(page.locator("#scan")).to_contain_text("1 of 2 pictures · about 2.0 hours left")
        publish(progress.Progress("watching"))
        expect(page.locator("#scan")).to_contain_text("Watching for changes")


def test_rough_tiles_are_marked_and_go_first_and_follow_the_scan_in_place(visit, tmp_path):
    def entries(findings):
        return [Made(f"{n:03}.jpg", findings=findings) for n in range(1, 41)]

    photos = plugged_in(tmp_path / "photos", "001.jpg")
    store = build_index(
        tmp_path / "index", entries(found(1, versions=Plan.of(quick=True).versions)), root=photos
    )
    with store, Site(store.folder, port=0) as site, progress.hold(store, "analysing"):
        page = visit(site, "/?sort=path")
        expect(tile(page, 1)).to_contain_text("rough")
        assert progress.take_hurried(store)[:3] == [1, 2, 3]
        build_index(store.folder, entries(found(2))[:1], root=photos).close()
        expect(tile(page, 1).get_by_label("2 people")).to_be_visible()
        expect(tile(page, 1)).not_to_contain_text("rough")
        expect(tile(page, 2)).to_contain_text("rough")
        examples, refresh = (page.locator(each).bounding_box() for each in ("#examples", "#refresh"))
        assert refresh["y"] > examples["y"] + examples["height"]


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


def test_the_undo_key_gets_past_a_change_that_was_undone_elsewhere(visit, site):
    page = visit(site, "/?q=keyword:beach")
    for picture_id in (TIDE, FOG):
        tile(page, picture_id).get_by_role("link").press("2")
        expect(tile(page, picture_id).get_by_label("2 stars")).to_be_visible()
    site.index.undo()
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_have_text("That cannot be undone any more.")
    expect(tile(page, FOG).get_by_label("2 stars")).to_be_hidden()
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert not site.index.search("rating:2")
