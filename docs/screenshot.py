"""Remakes screenshot.png from a real scan: `python -m docs.screenshot`.

The pictures are bundled with scikit-image, which gives each as CC0 or in the public domain.
"""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import ExifTags, Image, ImageOps
from playwright.sync_api import Page, sync_playwright
from skimage import data

from indexer import scan
from tests.web.browser.acting import launch, press
from web.server import Site

PICTURES = {
    "astronaut": ("Astronaut Eileen Collins", "NASA", "portrait;space"),
    "rocket": ("Before the launch", "SpaceX", "space;night"),
    "camera": ("Cameraman", "Lav Varshney", "portrait;outdoors"),
    "chelsea": ("Chelsea the cat", "Stefan van der Walt", "animal;portrait"),
    "coffee": ("Coffee", "Rachel Michetti", "still life"),
    "hubble_deep_field": ("Deep field", "NASA", "space;night"),
    "gravel": ("Gravel", "CC0Textures", "texture;outdoors"),
    "horse": ("Horse", "Andreas Preuss", "animal"),
    "clock": ("Moving clock", "Stefan van der Walt", "still life"),
    "retina": ("Retina", "Mikael Häggström", "science"),
    "brick": ("Wall", "CC0Textures", "texture"),
}
HEIGHT = 750


def write_pictures(folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, (caption, creator, keywords) in PICTURES.items():
        exif = Image.Exif()
        exif[ExifTags.Base.ImageDescription] = caption
        exif[ExifTags.Base.XPAuthor] = creator.encode("utf-16-le")
        exif[ExifTags.Base.XPKeywords] = keywords.encode("utf-16-le")
        image = Image.fromarray(getattr(data, name)()).convert("RGB")
        image.save(folder / f"{caption}.jpg", exif=exif, quality=92)


def capture(page: Page, sign: str) -> Image.Image:
    page.wait_for_selector(sign)
    page.evaluate("Promise.all([...document.images].map(image => image.decode()))")
    return Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")


def photograph(site: Site) -> tuple[Image.Image, Image.Image]:
    """The first page with the pose editor on a desk, and the viewer on a phone."""
    with sync_playwright() as playwright:
        browser = launch(playwright)
        desk = browser.new_page(viewport={"width": 1400, "height": HEIGHT})
        desk.goto(f"{site.url}&sort=path&editor=1")
        phone = browser.new_page(
            viewport={"width": 375, "height": HEIGHT}, is_mobile=True, color_scheme="dark"
        )
        phone.goto(f"{site.url}&q=caption:cameraman")
        phone.locator(".tile").first.click()
        for name in ("Skeleton", "Outline", "Details"):
            press(phone, name)
        phone.mouse.move(0, 0)
        phone.wait_for_selector("g[data-part]")
        return capture(desk, "#facets li"), capture(phone, "#presence")


def main() -> None:
    with TemporaryDirectory() as scratch:
        pictures, index = Path(scratch, "Pictures", "Samples"), Path(scratch, "index")
        write_pictures(pictures)
        scan(pictures, index=index, workers=1)
        with Site(index, port=0) as site:
            desk, phone = (ImageOps.expand(shot, 1, "#c9ced8") for shot in photograph(site))
    sheet = Image.new("RGB", (desk.width + 20 + phone.width, desk.height), "white")
    sheet.paste(desk)
    sheet.paste(phone, (desk.width + 20, 0))
    palette = sheet.quantize(256, kmeans=1)
    sheet.quantize(palette=palette).save(Path(__file__).with_name("screenshot.png"), optimize=True)


if __name__ == "__main__":
    main()
