"""Remakes search.webp, editing.webp and covers.webp from a real scan: `python -m docs.screenshot`.

The pictures are bundled with scikit-image, which gives each as CC0 or in the public domain.
"""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import ExifTags, Image, ImageOps
from playwright.sync_api import Page, sync_playwright
from skimage import data

from indexer import scan
from tests.web.browser.acting import launch, press
from web.server import Site

PICTURES = {
    "astronaut": ("Astronaut Eileen Collins", "NASA", "portrait;space"),
    "camera astronaut": ("Two portraits", "Lav Varshney;NASA", "portrait"),
    "rocket": ("Before the launch", "SpaceX", "space;night"),
    "camera": ("Cameraman", "Lav Varshney", "portrait;outdoors"),
    "chelsea": ("Chelsea the cat", "Stefan van der Walt", "animal;portrait"),
    "coffee": ("Coffee", "Rachel Michetti", "still life"),
    "hubble_deep_field": ("Deep field", "NASA", "space;night"),
}


def write_pictures(folder: Path) -> None:
    folder.mkdir(parents=True)
    for names, (caption, creator, keywords) in PICTURES.items():
        exif = Image.Exif()
        exif[ExifTags.Base.ImageDescription] = caption
        exif[ExifTags.Base.XPAuthor] = creator.encode("utf-16-le")
        exif[ExifTags.Base.XPKeywords] = keywords.encode("utf-16-le")
        parts = [Image.fromarray(getattr(data, name)()).convert("RGB") for name in names.split()]
        image = Image.fromarray(np.hstack([ImageOps.contain(part, (2000, 512)) for part in parts]))
        image.save(folder / f"{caption}.jpg", exif=exif, quality=92)


def capture(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    page.evaluate("Promise.all([...document.images].map(image => image.decode()))")
    shot = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    ImageOps.expand(shot, 1, "#c9ced8").save(Path(__file__).with_name(name), quality=82, method=6)


def photograph(page: Page, site: Site) -> None:
    page.goto(f"{site.url}&view=large&q=a woman in an orange suit")
    page.wait_for_selector(".tile svg")
    page.wait_for_selector("#facets[aria-busy=false] .swatches")
    capture(page, "search.webp")

    page.goto(f"{site.origin}/?q=caption:cameraman")
    page.locator(".tile").click()
    press(page, "Edit people")
    press(page, "Person 1")
    page.wait_for_selector(".people")
    capture(page, "editing.webp")

    page.goto(f"{site.origin}/?q=caption:portraits")
    page.locator(".pick").click()
    press(page, "Export")
    page.locator("input[value=anonymised]").check()
    page.locator("#export-dialog .primary").click()
    page.wait_for_selector("#covers-stage [role=switch]")
    capture(page, "covers.webp")


def main() -> None:
    with TemporaryDirectory() as scratch:
        pictures, index = Path(scratch, "Pictures", "Samples"), Path(scratch, "index")
        write_pictures(pictures)
        scan(pictures, index=index, workers=1)
        with Site(index, port=0) as site, sync_playwright() as playwright:
            photograph(launch(playwright).new_page(viewport={"width": 1100, "height": 560}), site)


if __name__ == "__main__":
    main()
