"""After `forget`, no file of the index holds anything of what was forgotten."""

import pytest
from click.testing import CliRunner

from devtools.made_files import jpeg
from indexer.cli import main
from search import Index

SECRETS = (b"zanzibar", b"quokka", b"xylophon", b"wombat")


def traces(photos):
    files = [each for each in photos.index.rglob("*") if each.is_file()]
    return {(each.name, word) for each in files for word in SECRETS if word in each.read_bytes().lower()}


def forget(photos, *arguments):
    result = CliRunner().invoke(main, ["forget", *map(str, arguments), "--yes", "--index", str(photos.index)])
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("past", ["none", "renamed", "written over", "deleted", "copied without its words"])
def test_nothing_is_left_while_another_program_has_the_index_open(photos, past):
    photos.add(*(f"{number}.jpg" for number in range(3)))
    file = photos.put("quokka/zanzibar.jpg", jpeg(1, "xylophone"))
    photos.scan()
    thumbnail = photos.shown()["quokka/zanzibar.jpg"].thumbnail
    with Index(photos.index) as index:
        if past == "copied without its words":
            photos.put("copy.jpg", jpeg(1))
        else:
            index.tag(index.search("keyword:xylophone"), add=["wombat"])
        index.search("").facets()
        index.complete("zanz")
        if past == "renamed":
            file.rename(photos.root / "new name.jpg")
        elif past == "written over":
            file.write_bytes(jpeg(2))
        elif past == "deleted":
            file.unlink()
        photos.scan()
        assert traces(photos)

        forget(photos, file.parent if past != "renamed" else photos.root / "new name.jpg")
        if past == "renamed":
            forget(photos, file.parent)
        assert len(index.search("").facets()) > 0  # It writes its caches anew.
        assert traces(photos) == set()
        assert thumbnail.exists() == (past == "copied without its words")
        assert len(index.search("")) == 3 + thumbnail.exists()


def test_forgetting_a_folder_keeps_its_exclusions(photos):
    photos.add("a.jpg", "x/b.jpg", "x/private/c.jpg")
    photos.scan(photos.root / "x", exclude="private")
    photos.scan()
    forget(photos, photos.root / "x")
    photos.scan()
    assert sorted(photos.shown()) == ["a.jpg", "x/b.jpg"]


@pytest.mark.parametrize("deleted", [False, True])
def test_forgetting_a_catalogue_takes_its_values_back_for_good(photos, tmp_path, deleted):
    photos.add("a.jpg")
    (sheet := tmp_path / "list.csv").write_text("file,caption\na.jpg,Zanzibar\n")
    photos.scan(metadata=sheet)
    assert traces(photos)
    if deleted:
        sheet.unlink()
    forget(photos, sheet)
    photos.scan()
    assert (list(photos.shown()), traces(photos)) == (["a.jpg"], set())
