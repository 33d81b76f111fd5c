"""Searching with a picture."""

import io

from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.web.browser.acting import expect_names, expect_total, follow, press
from tests.web.collection import PAIR, photograph

HAND_OVER = """([kind, hex]) => {
    const files = new DataTransfer();
    const bytes = Uint8Array.from(hex.match(/../g), pair => parseInt(pair, 16));
    files.items.add(new File([bytes], "example.jpg"));
    document.body.dispatchEvent(kind === "drop"
        ? new DragEvent(kind, { dataTransfer: files, bubbles: true })
        : new ClipboardEvent(kind, { clipboardData: files, bubbles: true }));
}"""


def test_a_picture_that_is_dropped_pasted_or_chosen_finds_its_content_pose_and_shape(visit, real_site):
    page = visit(real_site)
    expect_total(page, "3 pictures")
    page.evaluate(HAND_OVER, ["drop", photograph("chelsea").hex()])
    expect_names(page, ["chelsea"])
    expect(page.locator(".ways a")).to_have_text(["Content"])
    expect(page.locator("#example")).to_contain_text("No person was found")
    follow(page, "More, less certain")
    expect_total(page, "3 pictures")

    page.evaluate(HAND_OVER, ["paste", photograph("camera").hex()])
    expect_names(page, ["camera"])
    expect(page.locator("#example img")).to_have_js_property("naturalWidth", 512)
    follow(page, "Outfit")
    expect(page.locator("#chips")).to_contain_text("dressed like the upload")
    expect(page.locator(".ways [aria-current]")).to_have_text("Outfit")
    for way, layer in [("Pose", "skeleton"), ("Shape", "outline")]:
        follow(page, way)
        expect(page.locator(f".tile g[data-layer={layer}]").first).to_be_attached()
        expect(page.locator(".tile .name").first).to_have_text("camera.jpg")

    with page.expect_file_chooser() as chooser:
        press(page, "Search with a picture")
    chooser.value.set_files({"name": "diary.txt", "mimeType": "text/plain", "buffer": b"Dear diary"})
    expect(page.locator("#toast")).to_contain_text("cannot be read as a picture")


def drawing(*corners):
    picture, file = Image.new("RGB", (200, 200), "white"), io.BytesIO()
    ImageDraw.Draw(picture).polygon(corners, "black")
    picture.save(file, "PNG")
    return file.getvalue()


def test_a_drawing_opens_on_its_shape_beside_the_words_and_the_latest_example_wins(visit, real_site):
    page = visit(real_site, "/?q=people:any")
    expect_total(page, "2 pictures")
    held = []
    page.route("**/api/examples", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/examples"):
        page.evaluate(HAND_OVER, ["drop", drawing((20, 20), (180, 20), (100, 180)).hex()])
    later = drawing((100, 20), (140, 180), (60, 180))
    page.evaluate(HAND_OVER, ["drop", later.hex()])
    query = f"people:any shape-like:{real_site.index.add_example(later)}"
    expect(page.locator("#q")).to_have_value(query)
    with page.expect_response("**/api/examples"):
        held[0].continue_()
    expect(page.locator(".ways [aria-current]")).to_have_text("Shape")
    expect(page.locator("#q")).to_have_value(query)

    press(page, "Draw a pose")
    press(page, "Standing")
    expect(page.locator("#chips li")).to_have_text(["with people", "drawn pose"])


def test_any_of_an_examples_people_can_be_chosen_and_their_pose_edited(visit, posed_site):
    page = visit(posed_site, f"/?q=people:1 pose-like:{PAIR}")
    expect_names(page, ["cheers"])
    follow(page, "Person 2")
    expect_names(page, ["sits"])
    follow(page, "Edit the pose")
    knee, hip = (page.get_by_role("button", name=f"left {name}") for name in ("knee", "hip"))
    page.wait_for_function(
        "([knee, hip]) => Math.abs(knee.offsetTop - hip.offsetTop) < 10",
        arg=[knee.element_handle(), hip.element_handle()],
    )
    knee.press("ArrowUp")
    expect(page.locator("#chips li")).to_have_text(["1 person", "drawn pose"])
    expect_names(page, ["sits"])
