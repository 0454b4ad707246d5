import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.languages.en import LANGUAGE, PHONES, readings, written_pronunciations


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("“Don’t!”", "don't"),
        ("21st", "twenty first"),
        ("1,250", "one thousand two hundred and fifty"),
        ("1984", "nineteen eighty four"),
        ("1990s", "nineteen nineties"),
        ("3.14", "three point one four"),
        ("7:05", "seven oh five"),
        ("$1", "one dollar"),
        ("50%", "fifty percent"),
        ("007", "zero zero seven"),
        ("well-known", "well known"),
        ("Café", "cafe"),
        ("Mr.", "mister"),
    ],
)
def test_written_words_as_they_are_said(written, said):
    assert " ".join(LANGUAGE.spoken(written)) == said


def test_a_number_can_be_said_digit_by_digit():
    assert ("eight", "one", "six") in readings("816")


def test_punctuation_is_never_a_word():
    assert LANGUAGE.split("Wait — what? Yes—no,maybe ...") == ["Wait—", "what?", "Yes—", "no,", "maybe..."]


@pytest.mark.parametrize(
    ("word", "count"), [("cat", 1), ("banana", 3), ("Xiaoling", 3), ("BBC", 3), ("12", 1)]
)
def test_syllables(word, count):
    assert LANGUAGE.syllables(word) == count


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.text(max_size=30) | st.text("0123456789$.,:'s-a ", max_size=40))
def test_every_word_of_any_text_has_a_pronunciation(text):
    for word in LANGUAGE.split(text):
        assert LANGUAGE.spoken(word)
        assert all(phones and set(phones) <= set(PHONES) for phones in written_pronunciations(word))
