import pytest

from speakscore.languages import get_language
from speakscore.languages.phrases import find_phrases


@pytest.mark.parametrize(
    ("code", "phrase", "text", "occurs"),
    [
        ("en", "Solar Panel", "we bought solar panels.", True),
        ("en", "solar panel", "a solar-panel factory", True),
        ("en", "study", "She STUDIED hard", True),
        ("en", "go home", "then we went home", True),
        ("en", "child", "the children played", True),
        ("en", "21 days", "twenty-one days", True),
        ("en", "café", "a cafe", True),
        ("en", "don’t know", "I don't know", True),
        ("en", "cat", "the category", False),
        ("en", "solar panel", "a panel on solar power", False),
        ("en", "?!", "what?!", False),
        ("ja", "食べる", "寿司を食べました。", True),
        ("ja", "読む", "本を読みます", True),
        ("ja", "書く", "手紙を書いた", True),
        ("ja", "高い", "とても高かったです", True),
        ("ja", "勉強する", "毎日勉強しています", True),
        ("ja", "林檎", "リンゴが好きです", True),
        ("ja", "太陽光発電", "私は太陽光発電に賛成です", True),
        ("ja", "三人", "３人で行く", True),
        ("ja", "京都", "東京都に住む", False),
        ("ja", "出る", "歩いて、電車で行きました", False),
    ],
)
def test_a_phrase_is_found_in_any_form(code, phrase, text, occurs):
    assert find_phrases([phrase], text, get_language(code)) == [phrase] * occurs


def test_forms_of_one_phrase_count_once():
    assert find_phrases(["dogs", "cat", "Dog"], "a cat and a dog", get_language("en")) == ["dogs", "cat"]
