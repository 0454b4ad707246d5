import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.languages.ja import LANGUAGE
from speakscore.languages.ja.furigana import separate
from speakscore.languages.ja.kana import PHONES, kana_of, morae, phones_of
from speakscore.languages.ja.matching import match
from speakscore.languages.ja.readings import read_text

PIECES = [
    *"学校日本一人はをへっーゃんヴヶ々ゝ３7,.%Aｎ。「 \n\0龘😀()（）《》｜",
    "(がく)",
    "<ruby>",
    "<rt>",
    "</rt>",
    "</ruby>",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=8)


def kana(text):
    return "".join(word.pronunciations[0].kana for word in read_text(text))


def is_said(text, transcript):
    return all(word.exact for side in match(read_text(text), read_text(transcript)) for word in side)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("私は日本へ行く", "わたしはにほんへいく"),
        ("1本と3本と10分", "いっぽんとさんぼんとじゅっぷん"),
        ("4月1日の9時", "しがつついたちのくじ"),
        ("２人で8,600円", "ふたりではっせんろっぴゃくえん"),
        ("3つで20%", "みっつでにじゅっぱーせんと"),
        ("NHKのnetで5kg", "えぬえいちけーのねっとでごきろ"),
    ],
)
def test_the_usual_reading(text, expected):
    assert kana(text) == expected


@pytest.mark.parametrize(
    ("text", "plain", "expected"),
    [
        ("毎日学校(がっこう)へ行（い）く", "毎日学校へ行く", "まいにちがっこうへいく"),
        ("<ruby>明日<rp>(</rp><rt>あす</rt><rp>)</rp></ruby>です", "明日です", "あすです"),
        ("<ruby>図<rt>と</rt>書<rt>しょ</rt></ruby>", "図書", "としょ"),
        ("｜日本《にっぽん》の月[るな]さん", "日本の月さん", "にっぽんのるなさん"),
        ("お金(おかね)で食べる(たべる)", "お金で食べる", "おかねでたべる"),
        ("毎日日本語(にほんご)", "毎日日本語", "まいにちにほんご"),
        ("10分(じっぷん)", "10分", "じっぷん"),
        ("りんご(フルーツ)", "りんご(フルーツ)", "りんごふるーつ"),
    ],
)
def test_furigana_are_no_words_and_settle_the_reading(text, plain, expected):
    assert separate(text)[0] == plain == "".join(word.text for word in read_text(text))
    assert kana(text) == expected


@pytest.mark.parametrize(
    ("text", "transcript"),
    [
        ("自己の生命", "事故の声明"),
        ("そのとき", "その時"),
        ("netを見る", "ネットを見る"),
        ("明日は何ですか", "あすはなんですか"),
        ("がっこうへいきます", "学校へ行きます"),
        ("七人", "しちにん"),
        ("一昨日です", "おとといです"),
        ("ヴァイオリンの先生", "バイオリンのセンセー"),
    ],
)
def test_spellings_of_the_same_sounds_match(text, transcript):
    assert is_said(text, transcript)


@pytest.mark.parametrize(
    ("text", "transcript"),
    [("ビール", "ビル"), ("切手", "来て"), ("本屋", "ほや"), ("病院", "美容院"), ("明日(あす)", "あした")],
)
def test_a_length_or_a_reading_against_the_furigana_does_not_match(text, transcript):
    assert not is_said(text, transcript)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(TEXTS, TEXTS)
def test_any_text_has_readings_that_can_be_aligned_and_matched(text, other):
    words = read_text(text)
    if separate(text)[0] == text:
        assert [word.text for word in words] == LANGUAGE.split(text)
    for pronunciation in (p for word in words for p in word.pronunciations):
        phones = phones_of(pronunciation.sound)
        assert phones
        assert set(phones) <= set(PHONES)
        assert morae(kana_of(phones)) == morae(pronunciation.sound)
    assert is_said(text, text)
    assert list(map(len, match(words, read_text(other)))) == [len(words), len(read_text(other))]
