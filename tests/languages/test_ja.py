import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.languages import get_language
from speakscore.languages.phrases import spoken_words

JAPANESE = get_language("ja")


def test_punctuation_stays_with_its_word():
    words = JAPANESE.split("えーと、私は「りんご」を 2,500個、食べました。")
    assert words == ["えーと、", "私", "は", "「りんご」", "を", "2,500", "個、", "食べ", "まし", "た。"]


@pytest.mark.parametrize(
    ("text", "morae"),
    [
        ("東京", 4),
        ("学校", 4),
        ("きゃく", 2),
        ("コーヒー。", 4),
        ("私は本を読んだ", 10),
        ("25", 4),
        ("ヴォルプニャ", 4),
    ],
)
def test_morae(text, morae):
    assert sum(map(JAPANESE.syllables, JAPANESE.split(text))) == morae


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("わかりません", "分かりません。"),
        ("こども", "子供"),
        ("ﾃﾚﾋﾞ", "テレビ"),
        ("３人", "三人"),
        ("25円", "二十五円"),
    ],
)
def test_spellings_of_the_same_speech_agree(one, other):
    assert spoken_words(one, JAPANESE) == spoken_words(other, JAPANESE)


def test_fillers_are_told_from_words():
    spoken = spoken_words("えーと、あのー、あの本は、うーん、読みません", JAPANESE)
    assert [index for index, word in enumerate(spoken) if word in JAPANESE.fillers] == [0, 1, 5]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text("私は本を読んだえーとっャ「」。、 　\n1０²①.,%aＢ々〜😀", max_size=20))
def test_splitting_loses_nothing_and_every_word_is_said(text):
    words = JAPANESE.split(text)
    assert "".join("".join(words).split()) == "".join(text.split()) or not any(map(str.isalnum, text))
    assert all(JAPANESE.spoken(word) and all(map(JAPANESE.stem, JAPANESE.spoken(word))) for word in words)
