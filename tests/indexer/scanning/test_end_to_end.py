"""From a real file to the search, the site and the exports."""

import os

from click.testing import CliRunner

from devtools.made_files import jpeg
from devtools.made_pictures import bag, xmp
from indexer.cli import main
from search import Index
from web.app import create_app

VALUES = {
    "name": "Marie Curie",
    "rights": "Editorial",
    "place": "Finistère",
    "text": "Storm",
    "keyword": "Harbours",
}
SIDECAR = xmp(
    '<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>'
    '<rdf:li mwg-rs:Name="Marie Curie" mwg-rs:Type="Face"/></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>'
    + bag("xmpRights:UsageTerms", "Editorial", kind="Alt")
    + bag("lr:hierarchicalSubject", "Harbours|Brest"),
    'photoshop:State="Finistère" photoshop:Headline="Storm" xmp:Rating="-1"',
)


def test_an_awkwardly_named_file_and_its_sidecars_values_reach_every_interface(photos, tmp_path):
    name = os.fsdecode(b'-50% #1 "it\'s" caf\xe9.jpg')
    file = photos.put(name, jpeg(1))
    photos.put(f"{name}.XMP", SIDECAR)
    photos.add("other.jpg")
    photos.scan()

    with Index(photos.index) as index:
        for query in ("rating:rejected", *(f'{field}:"{value}"' for field, value in VALUES.items())):
            [picture] = index.search(query)
            assert str(picture.path) == str(file)
        site = create_app(index, token="secret", host="127.0.0.1").test_client()
        site.environ_base["HTTP_AUTHORIZATION"] = "Bearer secret"
        with site.get(f"/pictures/{picture.id}/original") as answer:
            assert answer.data == file.read_bytes()

    for form, to in {"csv": "out.csv", "jsonl": "out.jsonl", "files": "out"}.items():
        options = ["--format", form, "--to", str(tmp_path / to), "--index", str(photos.index)]
        assert CliRunner().invoke(main, ["export", "rating:rejected", *options]).exit_code == 0
    assert [each.read_bytes() for each in (tmp_path / "out").glob("*.jpg")] == [file.read_bytes()]
    for to in ("out.csv", "out.jsonl"):
        written = (tmp_path / to).read_text(errors="replace").replace(r"\u00e8", "è")
        assert [value for value in VALUES.values() if value not in written] == []
