import random
import re

import pytest
from num2words import num2words

from speakscore.languages import en_numbers
from speakscore.languages.ja import numbers as ja_numbers


def numbers(max_digits):
    """The first 2,200, and long ones with many zeros and ones, where the joining rules are."""
    chance = random.Random(0)
    lengths = [chance.randint(4, max_digits) for _ in range(1000)]
    return [*range(2200), *(int("".join(chance.choices("0000011123456789", k=length))) for length in lengths)]


@pytest.mark.parametrize(
    ("form", "values"), [("cardinal", numbers(15)), ("ordinal", numbers(15)), ("year", range(1000, 3000))]
)
def test_english_numbers_are_spelt_as_num2words_spells_them(form, values):
    for number in values:
        assert getattr(en_numbers, form)(number).split() == re.findall("[a-z]+", num2words(number, to=form))


def test_japanese_numbers_are_spelt_as_num2words_spells_them():
    for number in numbers(16):
        assert ja_numbers.cardinal(number) == num2words(number, lang="ja")
