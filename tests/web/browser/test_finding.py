from playwright.sync_api import expect

from tests.web.browser.acting import expect_total, follow, in_firefox_too, press, search, tile
from tests.web.collection import ENTRIES, MARKED_UP, MARKUP, ODD_NAMES, TIDE


@in_firefox_too
def test_a_query_lives_in_the_address_and_its_chips_can_be_removed(visit, site):
    page = visit(site)
    expect_total(page, f"{len(ENTRIES)} pictures")
    assert page.url == f"{site.origin}/"
    follow(page, "pictures with people")
    expect_total(page, "3 pictures")

    search(page, "keyword:beach two people")
    expect(page.locator("#chips li")).to_have_text(["keyword beach", "2 people"])
    assert page.url.endswith("/?q=keyword%3Abeach+two+people")
    follow(page, "Remove 2 people")
    expect_total(page, "4 pictures")
    page.go_back()
    expect_total(page, "1 picture")
    expect(page.locator("#q")).to_have_value("keyword:beach two people")


def test_fields_and_the_collections_keywords_are_completed_from_the_keyboard(visit, site):
    page = visit(site)
    expect_total(page, f"{len(ENTRIES)} pictures")
    page.keyboard.type("/keyw")
    options = page.locator("#completions").get_by_role("option")
    for first in ("keyword:", "beach"):
        expect(options.filter(has_text=first)).to_have_count(1)
        expect(options.first).to_contain_text(first)
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
    expect_total(page, "4 pictures")
    expect(options).to_have_count(0)

    page.locator("#q").fill("keyword:bch people:2")
    page.locator("#q").evaluate("box => box.setSelectionRange(9, 9)")
    page.keyboard.type("e")
    options.filter(has_text="beach").click()
    expect_total(page, "1 picture")


def test_a_refused_query_is_marked_in_place_and_its_fix_is_one_click_away(visit, site):
    page = visit(site, "/?q=people:2 keywrd:beach")
    expect(page.get_by_role("alert").locator("mark")).to_contain_text("keywrd")
    expect(page.locator("#q")).to_have_attribute("aria-invalid", "true")
    follow(page, "Search for people:2 keyword:beach")
    expect_total(page, "1 picture")
    search(page, "people:7")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_facets_and_the_histogram_edit_the_query(visit, site):
    page = visit(site)
    follow(page, "beach 4")
    expect_total(page, "4 pictures")
    page.get_by_title("2019: 2 pictures").click()
    expect_total(page, "2 pictures")
    follow(page, "2019 2")
    expect_total(page, "4 pictures")
    expect(page.locator("#facets")).to_have_attribute("aria-busy", "false")
    page.get_by_role("link", name="beach 4", exact=True).press("Enter")
    expect_total(page, f"{len(ENTRIES)} pictures")
    expect(page.get_by_role("link", name="boat 1", exact=True)).to_be_attached()
    page.keyboard.press("Enter")
    expect_total(page, "4 pictures")
    page.get_by_label("Order").select_option("oldest")
    expect(page.locator(".tile > a")).to_have_text(["fog.jpg", "Low tide", "swim.jpg", "dunes.heic"])


def test_captions_keywords_and_file_names_stay_text(visit, site):
    page = visit(site, "/?q=folder:odd")
    expect(page.locator(".tile .name")).to_have_text(
        [name.encode(errors="surrogateescape").decode(errors="replace") for name in ODD_NAMES]
    )
    page.goto(f"{site.origin}/?picture={MARKED_UP}")
    expect(page.locator("#details").get_by_text(MARKUP)).to_have_count(3)
    page.locator("#details").get_by_role("link", name=MARKUP).click()
    expect_total(page, "1 picture")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_saved_search_keeps_its_order_and_is_not_replaced_unasked(visit, site):
    site.index.save_search("Pairs", "people:2")
    page = visit(site, f"/?q=like:{TIDE}&sort=oldest&loose=1")
    press(page, "Save this search")
    page.get_by_role("combobox", name="Name", exact=True).fill("pairs")
    press(page, "Save")
    expect(page.get_by_text("Replace the search “pairs”?")).to_be_visible()
    assert site.index.searches()[0].query == "people:2"
    press(page, "Replace")
    expect(page.locator("#toast")).to_contain_text("Saved “Pairs”.")
    page.goto(site.origin)
    follow(page, "Pairs")
    expect(page).to_have_url(f"{site.origin}/?q=like%3A{TIDE}&sort=oldest&loose=1")
    press(page, "Delete the search Pairs")
    press(page, "Delete")
    expect(page.locator("#library")).to_be_empty()


def test_a_site_that_has_stopped_says_so_and_can_be_tried_again(visit, site):
    page = visit(site)
    expect(tile(page, TIDE)).to_be_visible()
    page.context.set_offline(True)
    search(page, "people:2")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.context.set_offline(False)
    press(page, "Try again")
    expect_total(page, "1 picture")


def test_a_visitor_without_the_link_is_asked_for_the_token(visit, site):
    page = visit(site, "/status")
    page.context.clear_cookies()
    assert page.goto(f"{site.origin}/?q=people:2").status == 401
    page.get_by_label("Token").fill(site.token)
    press(page, "Open")
    expect_total(page, "1 picture")
