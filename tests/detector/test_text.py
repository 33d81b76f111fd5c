from PIL import Image, ImageDraw, ImageFont
from skimage import data

from detector import Detector


def test_a_number_belongs_to_its_wearer_and_a_sign_to_nobody():
    image = Image.new("RGB", (1000, 512), "white")
    image.paste(Image.fromarray(data.astronaut()))
    pen = ImageDraw.Draw(image)
    pen.rectangle((130, 350, 250, 420), "white")
    pen.text((190, 385), "502", "black", ImageFont.load_default(50), "mm")
    pen.text((760, 100), "FINISH", "black", ImageFont.load_default(80), "mm")
    texts = {each.text: each for each in Detector(text=True).detect(image).texts}
    assert (texts["502"].person, texts["FINISH"].person) == (1, None)
    assert 130 < texts["502"].box.x + texts["502"].box.width / 2 < 250


def test_no_text_differs_from_text_that_was_not_read():
    blank = Image.new("RGB", (300, 200), "grey")
    assert (Detector("classic", text=True).detect(blank).texts, Detector("classic").detect(blank).texts) == (
        (),
        None,
    )


def test_a_sliver_has_no_text():
    for size in ((1, 1), (3000, 2), (40, 1900)):
        assert Detector("classic", text=True).detect(Image.new("RGB", size)).texts == ()
