import pickle

import pytest

from search import QueryError

# Query: what the message says, the text that is marked, the suggestion.
FAULTS = {
    "beach peple:2": ("no field", "peple", "beach people:2"),
    "date:2019 beach": ("no field", "date", "taken:2019 beach"),
    "shelf-mrak:a": ("no field", "shelf-mrak", "shelf-mark:a"),
    "Mission: Impossible": ("no field", "Mission", '"Mission: Impossible"'),
    "pose:siting": ("one of", "pose:siting", "pose:sitting"),
    "body-skin:30%": ("bound or a range", "body-skin:30%", "body-skin:>=30%"),
    "bodies:(2x pose:lying)": ("a count and body terms", "2x", None),
    "pose-like:99": ("no picture 99", "pose-like:99", None),
    "id:1 pose-like:1#3": ("no person 3", "pose-like:1#3", None),
    "pose-like:1": ("no joints for anyone", "pose-like:1", None),
    "pose-like:2": ("no counted person", "pose-like:2", None),
    "shape-like:1#2": ("no outline for person 2", "shape-like:1#2", None),
    "pose-like:neck=1,2": ("at least two joints", "pose-like:neck=1,2", None),
    'pose-like:"neck=1,2 left_hip=3,4,0"': (
        "at least two joints",
        'pose-like:"neck=1,2 left_hip=3,4,0"',
        None,
    ),
    "pose-like:neck=1": ("x,y and", "pose-like:neck=1", None),
    "pose-like:neck=1,2,3": ("from 0 to 1", "pose-like:neck=1,2,3", None),
    "pose-like:neck=1,2,neck=3,4": ("twice", "pose-like:neck=1,2,neck=3,4", None),
    "pose-like:nek=1,2,left_hip=3,4": (
        "no joint",
        "pose-like:nek=1,2,left_hip=3,4",
        'pose-like:"neck=1,2,left_hip=3,4"',
    ),
    "people>2": ("needs a colon", "people>2", "people:>2"),
    "people:": ("needs a value", "people:", None),
    "keyword: people:2": ("needs a value", "keyword:", None),
    "people:nome": ("one of", "people:nome", "people:none"),
    "people:2-4": ("count", "people:2-4", "people:2..4"),
    "people:3+": ("count", "people:3+", "people:>=3"),
    "people:4..2": ("backwards", "people:4..2", "people:2..4"),
    "people:-1": ("negative", "people:-1", None),
    "taken:2019-02-30": ("date that exists", "taken:2019-02-30", None),
    "taken:2010-2015": ("date that exists", "taken:2010-2015", "taken:2010..2015"),
    "taken:2010 - 2015": ("date that exists", "taken:2010 - 2015", "taken:2010..2015"),
    'taken:"July 2019"': ("date that exists", 'taken:"July 2019"', "taken:2019-07"),
    "taken:>14/07/2019": ("date that exists", "taken:>14/07/2019", "taken:>2019-07-14"),
    "people:two": ("a count", "people:two", "people:2"),
    "keyword:beach,hut": ("go in brackets", "keyword:beach,hut", "keyword:(beach hut)"),
    "rating:6": ("1 to 5", "rating:6", None),
    "skin:>130%": ("100%", "skin:>130%", None),
    "near:91,0,1km": ("latitude", "near:91,0,1km", None),
    "orientation:portrate": ("one of", "orientation:portrate", "orientation:portrait"),
    "has:walrus": ("everyday objects", "has:walrus", "looks:walrus"),
    "has:umbrela": ("everyday objects", "has:umbrela", "has:umbrella"),
    "title:>x": ("takes no", "title:>x", "title:x"),
    "be*ch": ("end of a word", "be*ch", "be*"),
    "a (b OR c": ("never closed", "(", "a (b OR c)"),
    "a) b": ("closes nothing", ")", "a b"),
    'title:"low tide': ("never closed", '"', 'title:"low tide"'),
    "a ()": ("nothing between", ")", None),
    "dog OR": ("must follow", "OR", "dog"),
    "AND dog": ("must come before", "AND", "dog"),
    "dog NOT": ("must follow", "NOT", "dog"),
    '""': ("nothing in these quotes", '""', None),
    "???": ("nothing here", "?", None),
}


@pytest.mark.parametrize("query", FAULTS)
def test_a_fault_is_named_and_marked_and_its_fix_works(album, query):
    said, marked, suggestion = FAULTS[query]
    with pytest.raises(QueryError, match=said) as caught:
        album.search(query)
    error = caught.value
    assert query[error.position : error.position + error.length] == marked
    assert error.suggestion == suggestion
    if suggestion:
        album.explain(suggestion)


def test_the_caret_stands_under_the_fault_also_after_wide_characters(album):
    with pytest.raises(QueryError) as caught:
        album.search("黒猫 peple:2")
    lines = str(pickle.loads(pickle.dumps(caught.value))).splitlines()
    assert lines[1:] == ["  黒猫 peple:2", "       ^^^^^", "Did you mean: 黒猫 people:2"]


def test_queries_work_up_to_the_limits_and_are_refused_past_them(album):
    nested = "".join(f"-(id:{n + 100} OR " for n in range(50)) + "id:1" + ")" * 50
    assert list(album.search(nested).ids) == [1]
    assert len(album.search(" OR ".join(["id:1"] * 1200))) == 1
    assert len(album.search("NOT " * 2000 + "id:1")) == 1
    assert not album.search("x " * 5000)
    for query, said in [
        ("x" * 10_001, "10,000 characters"),
        (f"({nested})", "50 deep"),
        (" OR ".join(f"looks:w{n}" for n in range(25)), "24 different things"),
    ]:
        with pytest.raises(QueryError, match=said) as caught:
            album.search(query)
        assert len(str(caught.value)) < 500
