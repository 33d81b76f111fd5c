"""The pose editor, and the other ways to ask for bodies."""

from playwright.sync_api import expect

from tests.web.browser.acting import expect_names, expect_total, follow, press, search, swipe


def handle(page, name):
    return page.get_by_role("button", name=name, exact=True)


def place_of(page, name):
    box = handle(page, name).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def on_board(page, x, y):
    board = page.locator("#pose-board").bounding_box()
    return board["x"] + board["width"] * x / 100, board["y"] + board["height"] * y / 100


def expect_query(page, pattern):
    page.wait_for_function(
        "pattern => new RegExp(pattern).test(new URLSearchParams(location.search).get('q'))", arg=pattern
    )


def test_results_follow_a_drag_and_back_undoes_it_whole(visit, posed_site):
    page = visit(posed_site, "/?q=people:1")
    press(page, "Draw a pose")
    press(page, "Standing")
    first = page.locator(".tile .name").first
    expect(first).to_have_text("stands.jpg")
    for name, path in [("left elbow", [(73, 26)]), ("left wrist", [(70, 50), (88, 25)])]:
        page.mouse.move(*place_of(page, name))
        page.mouse.down()
        for x, y in path:
            page.mouse.move(*on_board(page, x, y))
            expect_query(page, f"^people:1 pose-like:.*{name.replace(' ', '_')}={x},{y}")
        if name == "left wrist":
            expect(first).to_contain_text("points")  # The button is still down.
        page.mouse.up()
    page.go_back()
    expect_query(page, "left_elbow=73,26.*left_wrist=65,54")
    expect(handle(page, "left wrist")).to_have_attribute("style", "left: 65%; top: 54%;")


def test_a_pose_lives_in_the_address_with_its_joints_off_and_its_mirroring(visit, posed_site):
    page = visit(posed_site, "/?editor=1")
    press(page, "Arms out")
    for name in ("right elbow", "right wrist"):
        handle(page, name).press("Space")
    press(page, "Legs")
    expect_names(page, ["points left", "points right"])
    page.get_by_label("Or its mirror image").uncheck()
    expect_names(page, ["points left"])
    handle(page, "left wrist").press("ArrowUp")
    handle(page, "left wrist").press("Shift+ArrowRight")
    expect_query(page, "left_wrist=88,22")

    page.reload()
    expect_names(page, ["points left"])
    expect(page.get_by_label("Or its mirror image")).not_to_be_checked()
    expect(page.locator(".handle[aria-pressed=false]")).to_have_count(6)
    expect(handle(page, "left wrist")).to_have_attribute("style", "left: 88%; top: 22%;")
    press(page, "Close the pose editor")
    expect(handle(page, "Draw a pose")).to_be_focused()
    follow(page, "Remove drawn pose")
    expect_total(page, "7 pictures")
    expect(page.locator("#pose-editor")).to_be_hidden()


def test_a_pose_is_a_chip_that_typing_keeps_and_a_preset_switches_every_joint_on(visit, posed_site):
    page = visit(posed_site, "/?editor=1")
    press(page, "Arms")
    expect_query(page, "left_wrist=65,54,0")
    page.reload()
    expect(handle(page, "left wrist")).to_have_attribute("style", "left: 65%; top: 54%;")
    press(page, "Arms raised")
    expect(page.locator(".handle[aria-pressed=false]")).to_have_count(0)
    expect_names(page, ["cheers", "pair"])
    expect(page.locator("#q")).to_have_value("")
    search(page, "one person")
    expect(page.locator("#chips li")).to_have_text(["1 person", "drawn pose"])
    expect(page.locator("#q")).to_have_value("one person")
    expect_names(page, ["cheers"])
    page.go_back()
    expect_names(page, ["cheers", "pair"])
    expect(page.locator("#chips .figure")).to_be_visible()


def test_a_finger_drags_the_nearest_joint_and_a_tap_switches_it_off(visit, posed_site):
    page = visit(posed_site, "/?editor=1", device="phone")
    expect_total(page, "7 pictures")
    swipe(page, on_board(page, 70, 56), on_board(page, 90, 22))
    expect_query(page, "left_wrist=85,20")
    page.touchscreen.tap(*place_of(page, "right ankle"))
    expect_query(page, "right_ankle=43,91,0")
    press(page, "Standing")
    expect(page.locator(".tile").first).to_be_in_viewport()
    assert page.evaluate("scrollY") == 0


def test_the_first_page_and_the_facets_offer_poses_and_shots(visit, posed_site):
    page = visit(posed_site)
    follow(page, "arms raised")
    expect_names(page, ["cheers", "pair"])
    press(page, "Clear the search")
    follow(page, "full length 6")
    expect_total(page, "6 pictures")
    follow(page, "sitting 2")
    expect_names(page, ["pair", "sits"])
