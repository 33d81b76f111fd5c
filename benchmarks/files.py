"""Agreement with ExifTool on real files: `python -m benchmarks.files DATA`.

DATA/files/expected.json holds ExifTool's raw values. The rules for merging and for placeholders are applied
to those here, apart from the product's code.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from detector.decoding import decode, identify
from detector.errors import UnreadablePicture
from indexer.metadata import describe, sidecars

TARGET = 99.0
FORMAT_NAMES = {"Extended WEBP": "WEBP", "HEIF": "HEIC"}
KEYWORD_LISTS = ("keywords", "xp_keywords", "hierarchical", "digikam_tags")


def expected_fields(entry: dict[str, Any]) -> dict[str, Any]:
    """A sidecar's values and lists replace the file's, and GPS 0, 0 is no place."""
    sources = [source for source in (entry.get("sidecar"), entry) if source]

    def single(name: str) -> Any:
        return next((source[name] for source in sources if source[name] not in (None, [])), None)

    def listed(name: str) -> set[str]:
        kin = KEYWORD_LISTS if name in KEYWORD_LISTS else (name,)
        source = next((source for source in sources if any(source[each] for each in kin)), entry)
        return set(map(str, source[name]))

    trees = listed("hierarchical") | {path.replace("/", "|") for path in listed("digikam_tags")}
    places = [(source["lat"], source["lon"]) for source in sources if source["lat"] or source["lon"]]
    return {
        **{name: single(name) for name in ("title", "caption", "creator", "taken", "rating", "camera")},
        "format": FORMAT_NAMES.get(entry["format"], entry["format"]),
        "size": (entry["width"], entry["height"]),
        "gps": next(iter(places), None),
        "keywords": listed("keywords") | listed("xp_keywords") | {tree.split("|")[-1] for tree in trees},
        "keyword_paths": {tree for tree in trees if "|" in tree},
        "names": listed("people"),
    }


def agrees(name: str, found: Any, expected: Any) -> bool:
    if not found or not expected:
        return (found == 0) == (expected == 0) and not found and not expected
    if name == "gps":
        return all(abs(a - b) < 1e-5 for a, b in zip(found, expected, strict=True))
    if name == "camera":
        maker = (expected["make"] or "").casefold().partition(" ")[0]
        return found.endswith(expected["model"] or "") and maker in found.casefold()
    return type(expected)(found) == expected


def found_fields(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    beside = sidecars.match(os.listdir(path.parent)).get(path.name, [])
    fields = vars(describe(data, [(path.parent / name).read_bytes() for name in beside]))
    try:
        identity = identify(data)
    except UnreadablePicture:
        return fields
    return {**fields, "format": identity.format, "size": (identity.width, identity.height)}


def shape_faults(path: Path, entry: dict[str, Any]) -> Iterator[str]:
    """Size and shape show a quarter turn. Half turns and mirrors are left to the tests."""
    try:
        image, width, height, _ = decode(path)
    except UnreadablePicture as error:
        yield str(error)
        return
    if (width, height) != (entry["width"], entry["height"]):
        yield f"{width} x {height}, expected {entry['width']} x {entry['height']}"
    elif abs(image.height * width / height - image.width) > 0.03 * image.width + 1:
        yield f"pixels of {image.width} x {image.height} for a picture of {width} x {height}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "files"
    entries = json.loads((folder / "expected.json").read_bytes())

    verdicts, with_value, misshapen = [], [], 0
    for name, entry in entries.items():
        found = found_fields(folder / name)
        for field, expected in expected_fields(entry).items():
            verdicts.append(agrees(field, found.get(field), expected))
            if expected or expected == 0 or not verdicts[-1]:
                with_value.append(verdicts[-1])
            if not verdicts[-1]:
                print(f"{name}: {field} is {found.get(field)!r}, expected {expected!r}")
        for fault in () if entry["stub"] else shape_faults(folder / name, entry):
            misshapen += 1
            print(f"{name}: {fault}")

    pictures = sum(not entry["stub"] for entry in entries.values())
    print(f"decoded at the upright size: {pictures - misshapen} of {pictures} pictures")
    for label, each in (("all fields", verdicts), ("fields with a value on either side", with_value)):
        print(f"{label}: {sum(each)} of {len(each)} agree, {100 * sum(each) / len(each):.1f}%")
    return int(misshapen > 0 or 100 * sum(verdicts) / len(verdicts) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
