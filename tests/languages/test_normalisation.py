from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.languages.en import LANGUAGE
from speakscore.languages.normalisation.text import written_words


def can_be_read_as(text, said, feature_version=2):
    """Whether taking one way of each part in turn gives these words."""
    rests = {f"{said} "}
    for ways in (ways for word in written_words(text, feature_version) for ways in word.parts):
        starts = [f"{' '.join(s for word in way.split() for s in LANGUAGE.spoken(word))} " for way in ways]
        rests = {rest.removeprefix(start) for rest in rests for start in starts if rest.startswith(start)}
    return "" in rests


@pytest.mark.parametrize(
    ("text", "ways"),
    [
        ("$0.50", "fifty cents"),
        ("£3.99", "three ninety nine|three pounds ninety nine|three pounds and ninety nine pence"),
        ("$1,500", "fifteen hundred dollars|one thousand five hundred dollars"),
        ("$ 5 million", "five million dollars"),
        ("€2.5bn", "two point five billion euros"),
        ("May 5,", "may fifth|may the fifth"),
        ("3 Sept.", "the third of september|third september"),
        ("12/05/2020", "the twelfth of may twenty twenty|december fifth two thousand twenty"),
        ("2021-03-04", "march fourth twenty twenty one"),
        ("7:45 p.m.", "seven forty five p m|a quarter to eight in the evening"),
        ("19:00", "seven o'clock|nineteen hundred"),
        ("Henry VIII", "henry the eighth"),
        ("World War I", "world war one"),
        ("1½ kg", "one and a half kilos"),
        ("3/4", "three quarters|three out of four"),
        ("-5°C", "minus five degrees celsius|negative five degrees"),
        ("60 km/h", "sixty kilometers an hour"),
        ("10–15%", "ten to fifteen percent"),
        ("555-0123", "five five five oh one two three|triple five zero one two three"),
        ("7349", "seven three four nine|seventy three forty nine"),
        ("the 1990s", "the nineteen nineties"),
        ("No. 5 Baker St.", "number five baker street"),
        ("e.g. the WHO", "for example the w h o"),
        ("anna@example.com", "anna at example dot com"),
        ("manoeuvred the paediatrician", "maneuvered the pediatrician"),
        ("<p>The <b>wea</b>ther.<br>Tom&nbsp;&amp; Ann</p>", "the weather tom and ann"),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_the_usual_ways_to_read_a_text(text, ways, version):
    assert [way for way in ways.split("|") if not can_be_read_as(text, way, version)] == []


def test_further_ways_are_read_from_version_2_on():
    rows = [
        line.split("|")
        for line in Path(__file__).with_name("written_forms.txt").read_text("utf-8").splitlines()
    ]
    assert [(text, way) for text, *ways in rows for way in ways if not can_be_read_as(text, way)] == []
    assert not can_be_read_as("at 7.30", "at half past seven", 1)


@pytest.mark.parametrize(
    ("text", "said"),
    [("$0.50", "fifteen cents"), ("7:30", "half past eight"), ("Then I", "then one"), ("IT IS", "i t is")],
)
def test_other_ways_are_not_accepted(text, said):
    assert not can_be_read_as(text, said)


@pytest.mark.parametrize("change", [str, str.upper])
def test_ordinary_words_are_left_as_they_are(change):
    text = change("“No,” I said—the well-known café isn’t O'Neil's … and/or the sun may mix in.")
    assert [word.parts for word in written_words(text, 2)] == [((word,),) for word in LANGUAGE.split(text)]


@settings(derandomize=True, max_examples=700, deadline=None)
@given(st.text("0123456789 ,.:/-–$£%°@&<>'½²٣IVXkmsté_^~§\"hpAS", max_size=25))
def test_every_word_of_any_text_has_a_way_to_be_said(text):
    for word in written_words(text, 2):
        assert word.parts
        assert all(ways and all(map(LANGUAGE.split, ways)) for ways in word.parts)
