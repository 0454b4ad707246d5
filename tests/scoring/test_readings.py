"""Synthesised readings and blanks through `en`."""

import numpy as np
import pytest

from recipes import sounds
from speakscore.sample import SAMPLE_TEXT
from tests.support.recognised import SPEECH, flags, judge, spoken, values


def marked(result):
    return [word.text for word in result.reading.words if word.miscue]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "Pay $0.20, $1,200 or $3 million, with a $10 note or ¥300.",
            "Pay twenty cents, twelve hundred dollars or three million dollars, "
            "with a ten dollar note or three hundred yen.",
        ),
        (
            "On 4 June or July 22, at 6.30, George VI spoke for 5-10 minutes.",
            "On June the fourth or July twenty second, at half past six, "
            "George the sixth spoke for five to ten minutes.",
        ),
        (
            "Keep 1/3 of it at -8°C, e.g. fish, and call 444-0198.",
            "Keep a third of it at minus eight degrees Celsius, for example fish, "
            "and call four four four, oh one nine eight.",
        ),
        (
            "<p>Tell her the <i>EU</i> apologised to bob@school.org for the odour.</p>",
            "Tell 'er the ee you apologized to bob at school dot org for the odor.",
        ),
    ],
)
def test_a_correct_reading_has_no_miscue(text, said):
    result = judge(spoken(said), text=text)
    assert (marked(result), result.reading.insertions, result.flags) == ([], [], [])
    assert values(result)["overall"] > 7


def test_a_british_reading_has_no_miscue():
    text = "Her father can't park the car in the garage on Tuesday."
    assert marked(judge(sounds.spoken(text, sounds.VOICES[2], steady=True), text=text)) == []


@pytest.mark.parametrize(
    ("text", "said", "wrong"),
    [
        ("She played with four ducks.", "She play with four duck.", ["played", "ducks."]),
        ("We need a new thermometer at home.", "We need a new shoomometer at home.", ["thermometer"]),
        (
            "river, pencil, window, garden, yellow, monkey",
            "river, window, garden, monkey",
            ["pencil,", "yellow,"],
        ),
    ],
)
def test_small_errors_are_marked(text, said, wrong):
    assert marked(judge(spoken(said), text=text)) == wrong


def test_a_repeated_line_is_inserted_and_the_rest_of_the_text_is_still_read():
    after = "She played with four duck."
    result = judge(np.concatenate([SPEECH, SPEECH, SPEECH, spoken(after)]), text=f"{SAMPLE_TEXT} {after}")
    assert (marked(result), result.flags) == ([], [])
    assert len(result.reading.insertions) == pytest.approx(2 * len(SAMPLE_TEXT.split()), abs=1)


def test_other_sounds_for_a_text_of_one_word_earn_no_score():
    result = judge(sounds.spoken("Ha ha!", sounds.VOICES[2], steady=True), text="Hello")
    assert result.reason or (flags(result) == ["doubtful_text"] and values(result)["overall"] <= 4)


def test_a_letter_is_read_by_its_name():
    samples = spoken("The last letter is, K.")
    start_s = judge(samples).transcript.words[-1].start_s
    result = judge(np.pad(samples[int(start_s * 16000) :], (4000, 0)), text="K")
    assert (marked(result), result.flags) == ([], [])


def test_a_word_that_whisper_repairs_is_marked_by_its_sounds():
    result = judge(spoken("I think we can go they today."), text="I think we can go there today.")
    wrong = [w.text for w in result.reading.words if w.miscue or any(p.score < 5 for p in w.phones or ())]
    assert wrong == ["there"]


@pytest.mark.parametrize(
    ("said", "key", "is_right"),
    [
        ("The train leaves on Saturday morning.", "Saturday", True),
        ("Saturday.", "Saturday", True),
        ("The train leaves on Saturday morning.", "Sunday", False),
        ("The train leaves on, morning.", "Sunday", False),
        ("The train leaves on the twenty first morning.", "the 21st", True),
    ],
)
def test_a_blank_is_filled_only_by_what_was_said(said, key, is_right):
    around = ("The train leaves on", "morning.")
    result = judge(spoken(said), brief=True, fillings=(key,), around_blank=around)
    assert (result.filling == 0, flags(result)) == (is_right, [])
