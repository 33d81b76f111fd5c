import io
import random

from PIL import Image
from skimage import data

from db.stacks import Frame
from devtools.bursts import burst
from indexer.scanning.stacks import _compare


def saved(image, taken=None):
    file, exif = io.BytesIO(), Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = f"2020:04:11 {taken}"
    image.save(file, "JPEG", exif=exif)
    return file.getvalue()


def photo(name):
    return Image.fromarray(getattr(data, name)()).reduce(2)


def stacks(photos):
    photos.scan()
    shown = photos.shown()
    numbers = {each.stack for each in shown.values()} - {None}
    return sorted(sorted(path for path in shown if shown[path].stack == number) for number in numbers)


def test_a_burst_is_one_stack_that_grows_and_shrinks_with_its_files(photos):
    frames = burst(photo("astronaut"), random.Random(1))
    photos.put("0.jpg", saved(photo("coffee")))
    for name, frame in zip("abc", frames, strict=False):
        photos.put(f"{name}.jpg", saved(frame))
    assert stacks(photos) == [["a.jpg", "b.jpg", "c.jpg"]]
    photos.put("d.jpg", saved(frames[3]))
    (photos.root / "a.jpg").unlink()
    assert stacks(photos) == [["b.jpg", "c.jpg", "d.jpg"]]
    for name in "bc":
        (photos.root / f"{name}.jpg").unlink()
    assert stacks(photos) == []


def test_the_same_view_is_a_stack_only_at_the_same_time_in_whatever_folder(photos):
    frames = burst(photo("coffee"), random.Random(2), 3)
    for path, frame, time in zip(
        ("a/1", "b/2", "a/3"), frames, ("10:00:00", "10:00:01", "15:00:00"), strict=True
    ):
        photos.put(f"{path}.jpg", saved(frame, time))
    assert stacks(photos) == [["a/1.jpg", "b/2.jpg"]]


def test_an_edited_version_joins_its_original_however_it_was_cropped(photos):
    image = photo("astronaut")
    photos.put("IMG_0712.JPG", saved(image))
    photos.put("IMG_0713.JPG", saved(photo("coffee")))
    photos.put("IMG_0713.jpeg", saved(photo("camera")))
    photos.put("IMG_E0712.JPG", saved(image.crop((40, 0, 180, 120)).convert("L")))
    assert stacks(photos) == [["IMG_0712.JPG", "IMG_E0712.JPG"]]


def test_changes_at_both_ends_of_a_huge_folder_do_not_load_all_that_lies_between():
    frames, loaded = [Frame(number, b"", f"{number}.jpg", None) for number in range(20_000)], []
    _compare(frames, {0, 19_999}, lambda ids: loaded.extend(ids) or {}, lambda *_: False)
    assert loaded == [*range(2000), *range(17_999, 20_000)]
