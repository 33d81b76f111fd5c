import re
from pathlib import Path

import pytest

from search.query.fields import FIELDS

MANUAL = (Path(__file__).parents[2] / "docs/fields.md").read_text(encoding="utf-8")
ALL = {1, 2, 3, 4, 5, 6, 7}

MATCHES = {
    "": ALL,
    "*": ALL,
    "people:any": {1, 3, 4},
    "people:none": {2, 7},
    "people:0": {2, 7},
    "people:unsure": {5},
    "people:unanalysed": {6},
    "people:2": {1},
    "people:>=3": {4},
    "people:<2": {2, 3, 7},
    "people:0..2": {1, 2, 3, 7},
    "people:2..": {1, 4},
    "-people:any": {2, 5, 6, 7},
    "has:dog": {1},
    "has:Dogs": {1},
    'has:"sports balls"': {4},
    "has:person": {1, 3, 4},
    "skin:>30%": {1},
    "skin:>=0.3": {1, 2},
    "-skin:>30%": ALL - {1},
    "space:top": {1},
    "space:right": set(),
    "colour:mono": {3},
    "color:color": {1, 2, 4, 5, 7},
    "orientation:portrait": {2},
    "orientation:square": {3},
    "is:duplicate": {6},
    "is:corrected": {7},
    "is:offline": {7},
    'set:"short  list"': {1, 3},
    "id:2..3": {2, 3},
    "keyword:beach": {1, 2, 6},
    "keyword:beaches": {1, 2, 6},
    "keyword:=BEACH": {1, 6},
    "keyword:europe": {1},
    "keyword:=Places": {1},
    'keyword:"Places|Europe"': {1},
    'keyword:"new york"': {5},
    "keyword:vanished": set(),
    "keyword:(red or apple)": {2, 5},
    "keyword:r&b": {4},
    'keyword:"r and b"': {4},
    "caption:runs": {1},
    "caption:runn*": {1},
    'caption:"people runn"*': {1},
    "caption:strasse": {4},
    "caption:GROSSE": {4},
    "caption:黒猫": {5},
    "caption:猫": {5},
    "caption:猫黒": set(),
    "title:ete": {5},
    "title:l’été": {5},
    'title:"tide low"': set(),
    "headline:storm": {1},
    "text:storm": {1},
    "text:img_1234": {2},
    "text:IMG_12*": {2},
    "text:copy": {6},
    "text:muller": set(),
    "name:muller": {1},
    "name:Mu\u0308ller": {1},
    "creator:zoe": {1},
    "creator:o'brien": {1},
    "creator:obrien": {1},
    "rights:editorial": {1},
    'rights:"harbour press"': {1},
    "place:england": {1},
    "camera:d750": {1},
    'camera:="nikon d750"': {1},
    "shelf-mark:a12": {3},
    "Shelf_Mark:plate": set(),
    "column.type:glass": {3},
    "folder:cornwall": {1, 2},
    "folder:2019/Cornwall/hut/": {2},
    "folder:corn": set(),
    "folder:corn*": {1, 2},
    "folder:*away": {6},
    "folder:/photos/far": {5, 6, 7},
    "folder:/far": set(),
    "folder:=/photos/2019/Cornwall": {1},
    "type:jpg": {1, 4, 6, 7},
    "type:.TIF": {3},
    "type:raw": {5},
    "type:dng": {5},
    "taken:2019": {1, 2},
    "taken:2019-07-14": {1},
    "taken:2019-07-14T16:02": {1},
    "taken:>2019": {5},
    "taken:<=2019-7": {1, 3, 4, 7},
    "taken:2019-08..2020": {2, 5},
    "taken:1932": {3},
    "taken:1930s": {3},
    "taken:<1930": set(),
    "-taken:>1900": {6},
    "month:july": {1, 7},
    "month:1": {5},
    "rating:>=4": {1},
    "rating:<3": {2, 4, 5},
    "-rating:>=3": ALL - {1},
    "rating:-1": {4},
    "rating:rejected": {4},
    "rating:none": {3, 5, 6, 7},
    "width:>3000": {1},
    "height:500..800": {2, 3},
    "near:50.1,-5.5,12km": {1},
    "near:50.1,-5.5,10km": set(),
    "near:-16.8,-179.99,3km": {5},
    "near:0,0,30000km": {1, 5},
    "beach": {1, 2, 6},
    "about:dogs": {1},
    "the sand and tide": {1},
    "muller england": {1},
    "glass plate": {3},
    '"low tide"': {1},
    "corn*": {1, 2},
    "beach OR apple has:dog": {1, 2, 6},
    "(beach OR apple) has:dog": {1},
    "NOT has:dog beach": {2, 6},
    "NOT (has:dog beach)": ALL - {1},
    "NOT NOT has:dog": {1},
    "beach AND NOT red": {1, 6},
}

AS_TYPED = {
    "  PEOPLE : >= 3 ": "people:>=3",
    "people:≥3": "people:>=3",
    "people：2": "people:2",
    "taken: 2019-08 .. 2020": "taken:2019-08..2020",
    "taken:2019/07/14": "taken:2019-07-14",
    "near:50.1, -5.5, 12 km": "near:50.1,-5.5,12km",
    "skin:>30 %": "skin:>30%",
    "title:“low tide”": 'title:"low tide"',
    "title:‘low tide’": 'title:"low tide"',
    "„low tide“": '"low tide"',
    "people:2, has:dog": "people:2 has:dog",
    "keyword:red or keyword:apple": "keyword:red OR keyword:apple",
    "keyword:beach and not keyword:red": "keyword:beach -keyword:red",
    "beach –red": "beach -red",
    "beach\u00a0\thut\n": "beach hut",
}


def ids(results):
    return {picture.id for picture in results}


@pytest.mark.parametrize("query", MATCHES)
def test_a_query_and_its_explanation_match_these_pictures(album, query):
    assert ids(album.search(query)) == MATCHES[query]
    assert ids(album.search(album.explain(query))) == MATCHES[query]


@pytest.mark.parametrize("typed", AS_TYPED)
def test_a_query_as_people_type_it_finds_the_same(album, typed):
    assert ids(album.search(typed)) == ids(album.search(AS_TYPED[typed])) != set()


def test_every_example_of_a_field_parses_and_explains_to_itself(album):
    for field in FIELDS.values():
        for example in field.examples:
            explained = album.explain(example)
            assert explained.startswith(f"{field.name}:")
            assert album.explain(explained) == explained


def test_the_manuals_table_of_fields_is_the_declaration():
    rows = (
        f"| {', '.join(map('`{}`'.format, each.examples))} | {each.help}. |\n" for each in FIELDS.values()
    )
    table = f"|---|---|\n{''.join(rows)}\n"
    assert table in MANUAL, f"docs/fields.md should have:\n{table}"


def test_the_manual_names_every_part_of_the_record(album):
    cells = re.findall(r"^\| (.*?) \|", MANUAL.partition("## The record")[2], re.MULTILINE)
    assert set(re.findall("`(.+?)`", " ".join(cells))) == set(album.picture(1).record())


@pytest.mark.parametrize(
    "text", ['a" OR "b', "NEAR(a b)", "{caption}: x", "^x", "x'; DROP TABLE stems; --", "¦ x"]
)
def test_nothing_typed_is_syntax_to_the_database(album, text):
    quoted = '"' + text.replace('"', '\\"') + '"'
    for field in ("keyword", "set", "folder", "shelf-mark", "about"):
        assert not album.search(f"{field}:{quoted}") or field == "about"
    assert album.search("keyword:beach")
