import datetime

import pytest

from detector.findings import Box, Text
from devtools.made_index import Made, build_index, found
from search import Index
from search.query.binding import Bodies
from search.query.nodes import Inferred, conjuncts
from search.query.parser import parse
from search.query.text import About

UNDERSTOOD = {
    "pictures with people": ["people:any"],
    "Show me photos of PEOPLE": ["people:any"],
    "a person on a horse": ["people:any", "on a horse"],
    "beach without people": ["people:none", "beach"],
    "without any people": ["people:none"],
    "no people": ["people:none"],
    "not people": ["people:none"],
    "NOT PEOPLE": ["people:none"],
    "a street with nobody in it": ["people:none", "a street"],
    "one person": ["people:1"],
    "exactly 2 persons": ["people:2"],
    "twenty-five people": ["people:25"],
    "at least 3 people": ["people:>=3"],
    "more than two people": ["people:>2"],
    "no more than two people": ["people:<=2"],
    "fewer than 3 people": ["people:<3"],
    "3 or more people": ["people:>=3"],
    "three people or more": ["people:>=3"],
    "3+ people": ["people:>=3"],
    "2 or 3 people": ["people:2..3"],
    "between 2 and 4 people": ["people:2..4"],
    "a couple": ["people:2"],
    "a couple of people": ["people:2"],
    "a group": ["people:3..9"],
    "a group of five people": ["people:5"],
    "a crowd": ["people:>=10"],
    "street without crowds": ["-people:>=10", "street"],
    "one person or a crowd": ["(people:1 OR people:>=10)"],
    "a couple of dogs": ["a couple of dogs"],
    "two dogs": ["two dogs"],
    "two dogs chasing people": ["people:any", "two dogs chasing people"],
    "two women": ["people:2", "two women"],
    "three old people": ["people:3", "three old people"],
    "two men and a child": ["people:>=2", "two men and a child"],
    "two people sitting": ["people:2", "2 × pose:sitting"],
    "two sitting people": ["people:2", "2 × pose:sitting"],
    "two seated women": ["people:2", "2 × pose:sitting", "two seated women"],
    "more than two people lying down": ["people:>2", "3 × pose:lying"],
    "two people sitting or standing": ["people:2", "2 × (pose:sitting OR pose:standing)"],
    "two people, one sitting and one standing": [
        "people:2",
        "individual:(pose:sitting)",
        "individual:(pose:standing)",
    ],
    "one person sitting and another lying": [
        "people:>=1",
        "individual:(pose:sitting)",
        "individual:(pose:lying)",
    ],
    "people standing, no one sitting": ["people:any", "pose:standing", "-bodies:(pose:sitting)"],
    "Sitting with ARMS RAISED": ["pose:sitting", "pose:arms-raised"],
    "a woman crouching on a roof": ["pose:crouching", "a woman on a roof"],
    "a woman crouching": ['someone:"a woman"', "pose:crouching"],
    "a man with wine glasses": ["a man with wine glasses"],
    "nobody or": ["people:none", "or"],
    "no men sitting": ['-about:"men sitting"'],
    "a cat sitting on a sofa": ["a cat sitting on a sofa"],
    "sitting room": ["sitting room"],
    "a child seen from behind": ['someone:"a child"', "view:back"],
    "a child from behind a tree": ["a child from behind a tree"],
    "a car from behind": ["a car from behind"],
    "close-up of one person": ["shot:close-up", "people:1"],
    "close-up of a flower": ["close-up of a flower"],
    "show me closeups": ["shot:close-up"],
    "full-length portrait": ["shot:full", "portrait"],
    "people in the distance": ["people:any", "shot:distant"],
    "people with hills in the distance": ["people:any", "hills in the distance"],
    "people riding horses in 2019": ["people:any", "taken:2019", "riding horses"],
    "beach without dogs or cats": ["-about:dogs", "-about:cats", "beach"],
    "no red cars in a street": ['-about:"red cars"', "in a street"],
    "no people or cars": ["people:none", "-about:cars"],
    "two people with dogs or cats": ["people:2", "(about:dogs OR about:cats)"],
    "black and white photos of trains": ["colour:mono", "trains"],
    "BLACK AND WHITE": ["colour:mono"],
    "not b&w": ["-colour:mono"],
    "the 1930s": ["taken:1930s"],
    "cars in the ’60s": ["taken:1960s", "cars"],
    "men in their 60s": ["men in their 60s"],
    "July 2019": ["taken:2019-07"],
    "taken on 14th July 2019": ["taken:2019-07-14"],
    "July 14, 2019": ["taken:2019-07-14"],
    "before 1950": ["taken:<1950"],
    "from 2010 to 2015": ["taken:2010..2015"],
    "2019 or 2020": ["(taken:2019 OR taken:2020)"],
    "snow in May": ["month:may", "snow"],
    "May pole": ["May pole"],
    "taking photos": ["taking photos"],
    "picture frame": ["picture frame"],
    "show jumping": ["show jumping"],
    "forget me not": ["forget me not"],
    "No. 10": ["No. 10"],
    "all photos": [],
    "show me people": ["people:any"],
    "can you show me pictures of dogs?": ["dogs"],
    "are there any pictures with exactly three people?": ["people:3"],
    "I need an image of two people shaking hands": ["people:2", "shaking hands"],
    # Negation in other words
    "beach w/o people": ["people:none", "beach"],
    "I don’t want any people": ["people:none"],
    "photos that do not contain people": ["people:none"],
    "excluding people": ["people:none"],
    "no poeple": ["people:none"],
    "anything but dogs": ["-about:dogs"],
    "neither dogs nor cats": ["-about:dogs", "-about:cats"],
    "without people, cars or dogs": ["people:none", "-about:cars", "-about:dogs"],
    "without cars, buses, or trains": ["-about:cars", "-about:buses", "-about:trains"],
    "street without people and cars": ["people:none", "-about:cars", "street"],
    "no people and blue sky": ["people:none", "blue sky"],
    "no dogs or people": ["-about:dogs", "people:none"],
    "without dogs and people": ["-about:dogs", "people:none"],
    "without people, black and white": ["people:none", "colour:mono"],
    "people who don't smile": ["people:any", "-about:smile"],
    "nobody, cars or dogs": ["people:none", "-about:cars", "-about:dogs"],
    "no people, beach": ["people:none", "beach"],
    "man without a shirt and with a hat": ['someone:"man with a hat shirtless"'],
    "people not looking at the camera": ["people:any", "-gaze:camera"],
    # Counts
    "<3 people": ["people:<3"],
    ">= 3 people": ["people:>=3"],
    "2 - 3 people": ["people:2..3"],
    "about 5 people": ["people:4..6"],
    "half a dozen people": ["people:6"],
    "hundreds of people": ["people:>=10"],
    "a lone person": ["people:1"],
    "a large crowd": ["people:>=10"],
    "a large group of people": ["people:>=5"],
    "group of five": ["people:5"],
    "group of five dogs": ["group of five dogs"],
    "family of four": ["people:4", "family of four"],
    "two couples": ["people:4", "two couples"],
    "3 businessmen": ["people:3", "3 businessmen"],
    "two baby elephants": ["two baby elephants"],
    "mother and two children": ["people:>=2", "mother and two children"],
    "a couple with a baby": ["people:>=2", "baby"],
    "elderly couple on a bench": ["people:2", "elderly couple on a bench"],
    "human rights protest": ["human rights protest"],
    "one person in a crowd": ["people:>=10", "one person"],
    "nobody but one person": ["people:1"],
    # Slips, and other languages
    "pictures whitout people": ["people:none"],
    "witout people": ["people:none"],
    "thre people": ["people:3"],
    "not closups": ["-shot:close-up"],
    "tree people": ["people:any", "tree people"],
    "sin personas": ["people:none"],
    "Strasse ohne Menschen": ["people:none", "Strasse"],
    "mindestens drei Personen": ["people:>=3"],
    "deux personnes sur la plage": ["people:2", "sur la plage"],
    "spiaggia senza persone": ["people:none", "spiaggia"],
    "com pessoas": ["people:any"],
    "meer dan 4 mensen": ["people:>4"],
    "海滩上没有人": ["people:none", "海滩上"],
    "三个人": ["people:3"],
    "人のいない海": ["people:none", "海"],
    "2人の写真": ["people:2"],
    "无人机": ["无人机"],
    # One person
    "woman in a red jacket": ['someone:"woman in a red jacket"'],
    "woman, red jacket": ['someone:"woman wearing red jacket"'],
    "red jacket": ['someone:"a person wearing red jacket"'],
    "a person wearing jeans 2019": ["people:any", 'someone:"a person wearing jeans"', "taken:2019"],
    "man seen from behind": ["someone:man", "view:back"],
    "back of a woman": ["view:back", 'someone:"a woman"'],
    "back of a truck with men": ["back of a truck with men"],
    "smiling woman looking at the camera": ['someone:"smiling woman"', "gaze:camera"],
    "person on the left with copy space on the right": ["people:any", "at:left", "space:right"],
    "a man in a blue shirt and a woman in a white dress on a beach": [
        'individual:(someone:"a man in a blue shirt")',
        'individual:(someone:"a woman in a white dress")',
        "on a beach",
    ],
    "a man in red hugging a woman in blue": [
        'individual:(someone:"a man in red hugging" about:hugging)',
        'individual:(someone:"a woman in blue")',
    ],
    "two people, one in red": ["people:2", 'someone:"a person in red"'],
    "nobody wearing a mask": ['-bodies:(someone:"a person wearing a mask")'],
    "skier not wearing a helmet": ['someone:"skier not wearing a helmet"'],
    "people without hats or ties": ["people:any", 'someone:"a person without hats without ties"'],
    "man in blue playing tennis in a park": [
        '(someone:"man in blue playing tennis" about:"playing tennis")',
        "in a park",
    ],
    "a dog in a red coat": ["a dog in a red coat"],
    "a man with a dog in a red coat": ["a man with a dog in a red coat"],
    "a woman ironing a white shirt": ["a woman ironing a white shirt"],
    "woman in a red car": ["woman in a red car"],
    "man NOT wearing a hat": ['someone:"man not wearing a hat"'],
    "man in a T\u2011shirt & jeans": ['someone:"man in a t-shirt & jeans"'],
    "runner #502": ["reads:502"],
    "bib 1984": ["reads:1984"],
    "runner number 502 on the left": ["reads:502", "at:left"],
    "man in red with bib #502": ['someone:"man in red"', "reads:502"],
    # Faces, sharpness and places
    "without faces": ["faces:none"],
    "crowd, no recognisable people": ["people:>=10", "faces:none"],
    "without face masks": ['-about:"face masks"'],
    "sharp photos of runners": ["-is:blurred", "runners"],
    "photos in Paris": ["place:Paris"],
    "cafés, taken in New York in 2019": ['place:"New York"', "taken:2019", "cafés"],
    "photos in Rome": ["in Rome"],
    "in Paris Hilton's garden": ["in Paris Hilton's garden"],
    # Dates
    "late 1960s": ["taken:1966..1969"],
    "early 1900s": ["taken:1900..1939"],
    "women in their late 60s": ["women in their late 60s"],
    "nineteenth century portraits": ["taken:1800..1899", "portraits"],
    "19th century church": ["19th century church"],
    "c.1930": ["taken:1925..1935"],
    "1914–18": ["taken:1914..1918"],
    "2010 - 2015": ["taken:2010..2015"],
    "London - 1950": ["taken:1950", "London"],
    "pre-1950": ["taken:<1950"],
    "after the late 1960s": ["taken:>1969"],
    "14/07/2019": ["taken:2019-07-14"],
    "04/07/2019": ["(taken:2019-07-04 OR taken:2019-04-07)"],
    "31/02/2019": ["31/02/2019"],
    "14-16 July 2019": ["taken:2019-07-14..2019-07-16"],
    "November to February 2019": ["taken:2018-11..2019-02"],
    "June to August": ["(month:june OR month:july OR month:august)"],
    "2017, 2018 and 2020": ["(taken:2017 OR taken:2018 OR taken:2020)"],
    "4th of July": ["4th of July"],
    "1920 x 1080": ["1920 x 1080"],
    "Saturday, 13 July 2019": ["taken:2019-07-13"],
    "Easter Sunday 1916": ["taken:1916", "Easter Sunday"],
    "the last year of the war": ["the last year of the war"],
    "2019/2020": ["taken:2019..2020"],
    "in July or August": ["(month:july OR month:august)"],
    "ISO 2000": ["ISO 2000"],
    # Words that lead up to a term
    'two people in "New York"': ["people:2", '"New York"'],
    'the "Queen Mary"': ['"Queen Mary"'],
    "people:2 with has:dog": ["people:2", "has:dog"],
    "beach without keyword:hut": ["beach", "-keyword:hut"],
    # The rest
    "men in the stands": ["men in the stands"],
    "people sat in a sitting room": ["people:any", "pose:sitting", "in a sitting room"],
    "dogs or cats on a beach": ["(about:dogs OR about:cats)", "on a beach"],
    "red or blue car": ["red or blue car"],
    "4 stars or more": ["rating:>=4"],
    "five star hotel": ["five star hotel"],
    "with copy space": ["(space:left OR space:right OR space:top)"],
    "‘low tide’": ['"low tide"'],
    "rock 'n' roll": ["rock 'n' roll"],
    'print 8" x 10"': ['print 8" x 10"'],
    "two people sitting on a beach, 2019, not close-ups, room for a headline on the left": [
        "people:2",
        "2 × pose:sitting",
        "taken:2019",
        "-shot:close-up",
        "space:left",
        "on a beach",
    ],
}


def meanings(typed):
    """Filters in field syntax, without what else they accept, and free text as it is."""

    def written(node):
        node = node.meaning if isinstance(node, Inferred) else node
        if isinstance(node, Bodies) and node.span.low > 1:
            return f"{node.span.low} × {node.each}"
        return node.text if isinstance(node, About) else str(node)

    return [written(node) for node in conjuncts(parse(typed, places=lambda: {"paris", "new york"}))]


@pytest.mark.parametrize("typed", UNDERSTOOD)
def test_plain_english_is_understood_as(album, typed):
    results = album.search(typed)
    assert meanings(typed) == UNDERSTOOD[typed]
    assert list(album.search(results.explanation).ids) == list(results.ids)


@pytest.mark.parametrize(
    ("typed", "kept", "strict"),
    [("Euro 2016", 4, "Euro taken:2016"), ("euro 2016 draw", 4, "euro draw taken:2016")],
)
def test_an_inferred_filter_never_removes_a_picture_whose_metadata_holds_the_words(
    album, typed, kept, strict
):
    assert list(album.search(typed).ids) == [kept]
    assert not album.search(strict)


def test_dates_can_be_told_from_today(album):
    today = datetime.date.today()
    assert meanings("last year") == [f"taken:{today.year - 1}"]
    assert meanings("since yesterday") == [f"taken:>={today - datetime.timedelta(1)}"]


def test_a_noun_for_people_need_not_be_in_the_metadata(album):
    assert list(album.search("storm people").ids) == [1]
    assert list(album.search("tide couple").ids) == [1]


def test_sitting_bull_is_found_by_his_name(album):
    assert list(album.search("Sitting Bull").ids) == [3]


def test_without_excludes_by_metadata_and_by_objects(album):
    assert set(album.search("beach without dogs").ids) == {2, 6}
    assert set(album.search("beach without huts").ids) == {1, 6}


def test_removing_a_part_keeps_the_other_words_as_typed(album):
    parts = album.search("two people on a beach in 2019 has:dog").parts
    assert [part.without for part in parts] == [
        "on a beach in 2019 has:dog",
        "two people on a beach has:dog",
        "two people in 2019 has:dog",
        "two people on a beach in 2019",
    ]


def test_a_race_number_is_on_the_person_described(tmp_path):
    def runners(bearer):
        findings = found(2, texts=(Text("502", Box(0, 0, 9, 9), bearer),))
        return Made(f"{bearer}.jpg", findings=findings)

    build_index(tmp_path, [runners(1), runners(2)]).close()
    with Index(tmp_path) as index:
        assert len(index.search("bib 502")) == 2
        assert list(index.search("runner number 502 on the left").ids) == [1]
