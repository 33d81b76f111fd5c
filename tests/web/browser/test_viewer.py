from pathlib import Path

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from detector.findings import Box, Colours, Face
from devtools.made_index import Made, body, build_index, found
from indexer import scan
from tests.web.browser.acting import expect_total, follow, in_firefox_too, press, tile
from tests.web.collection import ASTRONAUT, BOAT, BODY, DRAWN, DUNES, FOG, PAIR, SITS, SWIM, TIDE, plugged_in
from web.server import Site

# Firefox's getBoundingClientRect would take in the strokes.
ON_SCREEN = """shapes => {
    const [{ x, y, width, height }, { a, d, e, f }] = [shapes.getBBox(), shapes.getScreenCTM()];
    return { x: a * x + e, y: d * y + f, width: a * width, height: d * height };
}"""


@in_firefox_too
def test_arrow_keys_step_through_sharp_pictures_and_back_closes(visit, site):
    page = visit(site, "/?q=keyword:beach&sort=newest")
    tile(page, DUNES).click()
    expect(page.locator(".frame .large")).to_have_js_property("naturalHeight", 640)
    for name in ("swim.jpg", "tide.jpg"):
        page.keyboard.press("ArrowRight")
        expect(page.locator("#viewer-name")).to_have_text(name)
    expect(page.locator(".frame .large")).to_have_js_property("naturalWidth", 1800)
    for fact in ("Low tide", "Nikon D750", "2019-07-14 16:02:11", "2 people", "Why it matched"):
        expect(page.locator("#details")).to_contain_text(fact)

    page.reload()
    expect(page.locator("#viewer-place")).to_have_text("3 of 4")
    page.keyboard.press("z")
    expect(page.locator(".frame")).to_have_js_property("clientWidth", 1800)
    left = page.locator("#stage").evaluate("stage => stage.scrollLeft")
    page.mouse.move(400, 300)
    page.mouse.down()
    page.mouse.move(300, 300)
    page.mouse.up()
    expect(page.locator("#stage")).to_have_js_property("scrollLeft", left + 100)
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    expect(tile(page, TIDE).get_by_role("link")).to_be_focused()


@in_firefox_too
def test_overlays_lie_on_the_picture_and_have_switches_only_where_there_is_something_to_draw(visit, site):
    page = visit(site, f"/?q=keyword:beach&picture={SWIM}")
    switches = page.locator("#switches button")
    expect(switches).to_have_text(["People", "Skeleton", "Limbs", "Outline"])
    for name in ("Skeleton", "Limbs", "Outline"):
        press(page, name)
    expect(page.locator(".overlay-label")).to_have_text(["1"])
    expect(page.locator(".frame .inferred")).to_have_attribute("y1", "130")

    frame = page.locator(".frame").bounding_box()
    scale = frame["width"] / 640
    for layer, expected in [
        ("people", BODY.box),
        ("skeleton", (320, 130, 0, 50)),
        ("limbs", (280, 180, 80, 120)),
        ("outline", (200, 130, 240, 220)),
    ]:
        box = page.locator(f"g[data-layer={layer}]").evaluate(ON_SCREEN)
        drawn = (box["x"] - frame["x"], box["y"] - frame["y"], box["width"], box["height"])
        assert [side / scale for side in drawn] == pytest.approx(expected, abs=2)

    press(page, "People")
    page.goto(f"{site.origin}/?picture={TIDE}")
    expect(switches).to_have_text(["People", "Objects"])
    expect(page.locator(".frame rect")).to_have_count(0)
    page.keyboard.press("b")
    expect(page.locator(".frame rect")).to_have_count(2)


def test_parts_and_skin_are_drawn_on_request(visit, posed_site, real_site):
    page = visit(posed_site, f"/?picture={DRAWN}")
    press(page, "Outline")
    head, torso = (page.locator(".overlay-label").get_by_text(name, exact=True) for name in ("head", "torso"))
    assert head.bounding_box()["y"] < torso.bounding_box()["y"]

    page = visit(real_site, f"/?picture={ASTRONAUT}")
    expect(page.locator("#presence")).to_be_visible()
    page.keyboard.press("k")
    press(page, "Skin-like")
    for layer in ("skin", "skin-like"):
        face = page.locator(f"g[data-layer={layer}] path").first
        assert face.evaluate("path => path.isPointInFill(new DOMPoint(222, 85))")
        assert not face.evaluate("path => path.isPointInFill(new DOMPoint(480, 20))")


def test_each_person_is_described_and_leads_to_the_same_pose_and_shape(visit, posed_site):
    page = visit(posed_site, f"/?q=pose:sitting&picture={PAIR}")
    rows = page.locator(".people > li")
    expect(rows.first).to_contain_text("Matched")
    expect(rows.locator(".chip")).to_have_text(
        [
            "sitting",
            "full length",
            "from the front",
            "standing",
            "arms raised",
            "full length",
            "from the front",
        ]
    )
    page.locator(".overlay-label").get_by_text("2").click()
    expect(page.get_by_label("Person 2", exact=True).locator("visible=true")).to_be_focused()
    expect(page.locator("g.faded")).to_have_attribute("data-person", "1")

    for way, field in [("Same pose", "pose-like"), ("Same shape", "shape-like")]:
        rows.first.get_by_role("link", name=way).click()
        expect(page.locator("#q")).to_have_value(f"{field}:{PAIR}#2")
        expect(tile(page, SITS).locator("g[data-layer] > *").first).to_be_attached()
        tile(page, PAIR).click()


def test_more_like_this_searches_by_the_picture(visit, site):
    page = visit(site, f"/?picture={TIDE}")
    follow(page, "More like this")
    expect(page.locator("#q")).to_have_value(f"like:{TIDE}")
    expect(tile(page, DUNES)).to_be_visible()
    expect(tile(page, FOG)).to_have_count(0)


def test_an_offline_picture_shows_its_thumbnail(visit, site):
    page = visit(site, "/?q=keyword:boat")
    expect(tile(page, BOAT).get_by_label("Offline")).to_be_visible()
    tile(page, BOAT).click()
    expect(page.get_by_text("its file is out of reach")).to_be_visible()
    expect(page.locator(".frame img")).to_have_js_property("naturalWidth", 400)
    expect(page.get_by_label("Download the original")).to_be_hidden()


def test_a_count_can_be_corrected_and_taken_back(visit, site):
    page = visit(site, "/?q=keyword:beach")
    tile(page, TIDE).click()
    page.get_by_label("One person more").click(click_count=2, delay=40)
    expect(page.locator("#presence")).to_have_text("4 people (corrected)")
    press(page, "Nobody")
    expect(page.locator("#presence")).to_have_text("No people (corrected)")
    expect(page.locator("g[data-layer=people]")).to_have_count(0)
    assert site.index.picture(TIDE).presence == "clear"
    press(page, "Take the correction back")
    expect(page.locator("#presence")).to_have_text("2 people")

    page.get_by_label("Number of people").fill("12")
    page.keyboard.press("Enter")
    expect(page.locator("#presence")).to_have_text("12 people (corrected)")
    page.keyboard.press("Escape")
    expect(tile(page, TIDE).get_by_label("12 people")).to_be_visible()
    follow(page, "10 or more 1")
    expect_total(page, "1 picture")


def test_a_double_click_opens_a_picture_whole(visit, site):
    page = visit(site, "/?q=keyword:beach")
    tile(page, SWIM).dblclick(delay=150)
    expect(page.locator(".frame .large")).to_be_visible()
    expect(page.locator("#viewer-zoom")).to_have_attribute("aria-pressed", "false")


def test_a_failed_request_leaves_nothing_of_the_picture_before(visit, site):
    page = visit(site, f"/?q=keyword:beach&sort=newest&picture={TIDE}")
    expect(page.locator("#details")).to_contain_text("Nikon D750")
    page.context.set_offline(True)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#details").get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator("#details")).not_to_contain_text("Nikon D750")
    expect(page.locator("#presence")).to_contain_text("Unsure")
    expect(page.locator("#viewer-like")).to_have_attribute("href", f"/?q=like%3A{FOG}")
    page.context.set_offline(False)
    press(page, "Try again")
    expect(page.locator("#details")).to_contain_text("2016")


def test_a_link_to_a_late_result_keeps_its_search(visit, large_site):
    page = visit(large_site, "/?sort=path&picture=199")
    expect(page.locator("#viewer-place")).to_have_text("199 of 3,000")


def test_stars_and_keywords_are_set_in_the_viewer(visit, site):
    page = visit(site, f"/?picture={SWIM}")
    press(page, "Remove the keyword beach")
    expect(page.locator("#details-keywords")).to_be_empty()
    page.keyboard.type("3tlido, be")
    expect(page.locator("#keywords option")).to_have_attribute("value", "lido, beach")
    page.locator("#keyword").fill("lido")
    page.keyboard.press("Enter")
    expect(page.locator("#details-keywords")).to_have_text("lido")
    described = site.index.picture(SWIM).description
    assert (described.keywords, described.rating) == (("lido",), 3)


def test_a_file_that_is_replaced_or_unreadable_is_said_to_be_so(visit, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    (exif := Image.Exif())[ExifTags.Base.ImageDescription] = "Without metadata it would have no tile"
    for name in ("swapped.jpg", "torn.png"):
        Image.effect_noise((64, 64), 50).save(photos / name, exif=exif)
    whole = (photos / "torn.png").read_bytes()
    (photos / "torn.png").write_bytes(whole[: whole.index(b"IDAT") + 4].ljust(len(whole), b"\xff"))
    scan([photos], index=tmp_path / "index", engine="classic", workers=1)
    Image.new("RGB", (64, 64), "red").save(photos / "swapped.jpg")
    with Site(tmp_path / "index", port=0) as site:
        [torn] = site.index.search("people:unreadable")
        page = visit(site, "/?sort=path")
        expect(tile(page, torn.id).get_by_label("Unreadable")).to_be_visible()
        page.locator(".tile").first.click()
        expect(page.locator(".stage-note")).to_contain_text("has changed since the scan")
        expect(page.get_by_label("Download the original")).to_be_hidden()
        page.keyboard.press("ArrowRight")
        expect(page.locator("#viewer").get_by_text(torn.unreadable)).to_have_count(1)


def test_a_group_is_described_one_at_a_time_from_whoever_matched(visit, tmp_path):
    people = [
        body(at=(200 * place, 60), colours=Colours(top), prominence="main")
        for place, top in enumerate(["blue", "red", "green"])
    ]
    findings = found(people, faces=(Face(Box(240, 60, 40, 50), 0.9, 2),))
    photos = plugged_in(tmp_path / "photos", "a.jpg")
    build_index(tmp_path / "index", [Made("a.jpg", findings=findings)], root=photos, thumbnails=True).close()
    with Site(tmp_path / "index", port=0) as site:
        page = visit(site)
        page.get_by_title("red: 1 picture").click()
        expect(page.locator("#chips li")).to_have_text(["red top"])
        tile(page, 1).click()
        shown = page.locator(".people > li:visible")
        expect(shown).to_contain_text("red top")
        expect(page.locator(".overlay-label:not(.unmatched)")).to_have_text(["2"])
        press(page, "Faces")
        expect(page.locator("g[data-layer=faces] rect")).to_have_attribute("x", "240")
        press(page, "Describe person 3")
        expect(shown).to_contain_text("green top")
        expect(shown.get_by_text("Same outfit")).to_have_attribute("href", "/?q=outfit-like%3A1%233")


def test_paths_of_windows_are_split_at_backslashes_and_others_never(visit, site):
    paths = [r"C:\photos\2019\june\a.jpg", r"\\nas\photos\june\a.jpg", r"/photos/2019/june/a\b.jpg"]
    parts = visit(site, "/status").evaluate(
        """async (paths) => {
            const { fileName, folderName } = await import(new URL("../format.js", document.scripts[0].src));
            return paths.map((path) => [folderName(path), fileName(path)]);
        }""",
        paths,
    )
    assert parts == [[r"2019\june", "a.jpg"], [r"photos\june", "a.jpg"], ["2019/june", r"a\b.jpg"]]


def test_a_files_whole_path_is_shown_and_its_folder_is_a_link(visit, site):
    path = Path(site.index.picture(SWIM).path)
    shown = visit(site, f"/?picture={SWIM}").locator("#details-rest .path").first
    expect(shown).to_have_text(str(path))
    expect(shown.get_by_role("link")).to_have_text(str(path.parent))
