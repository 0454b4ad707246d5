"""Readings, options and blanks in Japanese, on constructed recognitions."""

from datetime import UTC, datetime

import pytest

from speakscore.items.checks import ItemError, check_wording
from speakscore.items.item import BankItem
from speakscore.items.marking import mark
from speakscore.records import Features, Task
from speakscore.result import Result
from speakscore.scoring.scorers.base import total_points
from speakscore.scoring.stage import assess
from tests.support.japanese import heard

TEXT = "おばあさんは切手を買いました。"
BLANK = {"kind": "blank_filling", "text": "これは＿＿の野菜です。", "accepted": ["有機"]}
CHOICE = {
    "kind": "multiple_choice",
    "options": ["ビルを見ました。", "ビールを見ました。"],
    "correct": "ビルを見ました。",
}


def read(transcript, kana, text=TEXT):
    task = Task("ja", text)
    return assess(heard(transcript, kana, task), Features(), task, None)


def miscues(result):
    return {word.text: word.miscue for word in result.reading.words if word.miscue}


def marked(fields, transcript, kana):
    item, now = BankItem(id="item", version=1, language="ja", **fields), datetime.now(UTC)
    assessment = assess(heard(transcript, kana, item.task), Features(), item.task, None)
    return mark(item, Result(**dict(assessment), id="answer", created_at=now, updated_at=now))


@pytest.mark.parametrize("kana", [None, "じこのせーめーお まもるとき"])
def test_homophones_and_furigana_make_no_miscues(kana):
    result = read("事故の声明を守る時", kana, "自己(じこ)の<ruby>生命<rt>せいめい</rt></ruby>を守るとき")
    assert (result.status, result.reason, result.model, result.flags) == ("scored", None, None, [])
    assert [(word.kana, word.miscue) for word in result.reading.words[:3]] == [
        ("じこ", None),
        ("の", None),
        ("せいめい", None),
    ]
    assert (result.reading.completeness, result.reading.insertions) == (1, [])
    assert {trait: score.value for trait, score in result.scores.items()} == {"accuracy": 10}
    assert result.transcript.words[0].kana == "じこ"


@pytest.mark.parametrize(
    ("transcript", "kana", "expected"),
    [
        (TEXT, "おばさんわきっておかいました", {"ばあ": "substituted"}),
        (TEXT, "おばーさんわきておかいました", {"切手": "substituted"}),
        (TEXT, "おばーさわきっておかいました", {"さん": "substituted"}),
        (TEXT, "おばーさんわきってんおかいました", {"切手": "substituted"}),
        ("おばあさんは葉書を買いました。", "おばーさんわはがきおかいました", {"切手": "substituted"}),
        ("おばあさんは葉書を買いました。", None, {"切手": "substituted"}),
        ("おばあさんは買いました。", "おばーさんわかいました", {"切手": "omitted", "を": "omitted"}),
        ("おばあさんは切符を買いました。", "おばーさんわきっておかいました", {}),
        ("えーと、おばあさんは切手を買いました。", "えーと おばーさんわー きっておかいました", {}),
    ],
)
def test_the_sounds_decide_where_whisper_mends_or_mishears(transcript, kana, expected):
    result = read(transcript, kana)
    assert (miscues(result), result.reading.insertions) == (expected, [])
    accuracy = result.scores["accuracy"].value
    assert (accuracy < 10) == bool(expected)
    assert total_points(result.explanation.traits["accuracy"]) == pytest.approx(accuracy, abs=0.02)


def test_furigana_rule_out_a_reading_that_the_kanji_allow():
    assert not miscues(read("明日行く", "あしたいく", "明日行く"))
    assert miscues(read("明日は行く", "あしたわいく", "明日(みょうにち)は行く")) == {"明日": "substituted"}


def test_an_added_word_lowers_accuracy():
    result = read("おばあさんは昨日切手を買いました。", "おばーさんわきのーきっておかいました")
    assert [(word.text, word.before) for word in result.reading.insertions] == [("昨日", 4)]
    assert result.scores["accuracy"].value < 9


@pytest.mark.parametrize("kana", [None, "でんしゃがゆきでおくれています"])
def test_another_sentence_is_refused(kana):
    assert read("電車が雪で遅れています。", kana).reason.code == "wrong_text"


def test_a_reading_item_is_graded_by_accuracy_without_a_model():
    item = marked({"kind": "reading", "text": TEXT}, "おばあさんは", "おばーさんわ").item
    assert (item.trait, item.category, item.value) == ("accuracy", 1, 4)


@pytest.mark.parametrize(
    ("transcript", "kana", "correct", "flags"),
    [
        ("勇気", None, True, []),
        ("これは勇気の野菜です。", None, True, []),
        ("ゆき", "ゆーき", True, []),
        ("えーと、勇気です。", "えーと ゆーきです", True, []),
        ("雪", "ゆき", False, []),
        ("これは有機の野菜です。", "これわゆきのやさいです", False, ["doubtful_answer"]),
        ("誘拐", "ゆーかい", False, []),
        ("有給", "ゆーきゅー", False, []),
        ("これは畑の野菜です。", "これわはたけのやさいです", False, []),
        ("国産、有機、地元", "こくさん ゆーき じもと", True, ["several_answers"]),
    ],
)
def test_a_blank_is_marked_by_sound(transcript, kana, correct, flags):
    result = marked(BLANK, transcript, kana)
    assert (result.item.correct, [flag.code for flag in result.flags]) == (correct, flags)
    assert result.needs_review == bool(flags)


def test_an_option_is_chosen_by_sound_and_a_third_word_is_flagged():
    assert marked(CHOICE, "ビールを見ました。", "びるおみました").item.correct
    assert not marked(CHOICE, "ビルを見ました。", "びーるおみました").item.correct
    assert [flag.code for flag in marked(CHOICE, "猫を見ました。", "ねこおみました").flags] == [
        "doubtful_text"
    ]


def test_options_that_sound_the_same_are_refused():
    fields = {"kind": "multiple_choice", "options": ["自己です", "事故です"], "correct": "自己です"}
    with pytest.raises(ItemError, match="sound the same"):
        check_wording(BankItem(id="item", version=1, language="ja", **fields))


def test_required_words_may_have_furigana_or_be_written_as_homophones():
    fields = {"kind": "sentence_generation", "required_words": ["野菜(やさい)", "有機"], "trait": "coverage"}
    result = marked(fields | {"cuts": [0.5]}, "勇気の野菜を食べます。", None)
    assert (result.item.words_used, result.flags) == (["野菜"], [])
