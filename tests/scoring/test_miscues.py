import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.records import Recognition, Task, Word
from speakscore.sample import SAMPLE_TEXT
from speakscore.scoring.miscues import judge_reading
from tests.support.recognised import SPEECH, judge, recognise_and_measure, spoken, values

VOCABULARY = ["river", "yellow", "window", "carpet", "monkey", "biscuit", "thunder", "giraffe"]


def miscues(reading):
    return {word.text: word.miscue for word in reading.words if word.miscue}


@pytest.mark.parametrize("model", ["en", "en-classic"])
def test_a_word_said_for_another_is_marked_and_its_neighbours_are_not(model):
    result = judge(SPEECH, model, text=SAMPLE_TEXT.replace("weather", "kitchen"))
    assert miscues(result.reading) == {"kitchen": "substituted"}
    assert [word.heard for word in result.reading.words if word.miscue] == ["weather"]
    assert (result.reading.completeness, result.reading.insertions) == (1, [])


def test_a_word_left_out_and_a_word_put_in():
    text = SAMPLE_TEXT.replace("the trees", "the beautiful trees").replace("season ", "")
    reading = judge(SPEECH, text=text).reading
    assert miscues(reading) == {"beautiful": "omitted"}
    assert [(insertion.text, insertion.before) for insertion in reading.insertions] == [("season", 2)]


def test_the_unread_half_of_a_text_is_omitted_and_has_no_scores():
    rest = "Every October we walk through the forest and collect chestnuts for our grandmother to roast."
    result = judge(SPEECH, text=f"{SAMPLE_TEXT} {rest}")
    count = len(SAMPLE_TEXT.split())
    assert [word.miscue for word in result.reading.words] == [None] * count + ["omitted"] * len(rest.split())
    assert [word.score is None for word in result.reading.words] == [False] * count + [True] * len(
        rest.split()
    )
    assert result.reading.completeness == 0.5
    assert max(values(result).values()) <= 4
    assert result.explanation.lowered[0] == "words of the text left unread"


def test_a_reading_given_up_after_two_words_scores_low():
    end_s = recognise_and_measure(SPEECH)[0].words[1].end_s
    result = judge(np.append(SPEECH[: int(end_s * 16000)], np.zeros(8000, np.float32)), text=SAMPLE_TEXT)
    assert values(result)["overall"] < 3


def test_punctuation_digits_hyphens_and_names_are_ordinary_text():
    said = (
        "Yes, Doctor Okonkwo's well known shop sold twenty five tickets in nineteen ninety nine, didn't it?"
    )
    text = "“Yes, Dr. Okonkwo’s well-known shop sold 25 tickets — in 1999, didn’t it?”"
    result = judge(spoken(said), text=text)
    assert (miscues(result.reading), result.reading.insertions) == ({}, [])
    assert len(result.reading.words) == 12
    assert values(result)["overall"] > 7


def test_a_written_form_scores_as_the_words_that_it_was_read_as():
    said = "On the third of May it cost fifty cents, so call seven three four nine at half past seven."
    text = "<p>On 3 May it cost <b>$0.50</b>, so call 7349 at 7:30.</p>"
    samples = spoken(said)
    result = judge(samples, text=text)
    assert (miscues(result.reading), result.reading.insertions) == ({}, [])
    assert [word.text for word in result.reading.words][1::4] == ["3", "$0.50,", "at"]
    assert result.scores == judge(samples, text=said).scores
    wrong = judge(samples, text=text.replace("7349", "7621")).reading
    assert miscues(wrong) == {"7621": "substituted"}


def test_dropped_endings_are_marked():
    result = judge(spoken("He walk home with two cat."), text="He walked home with two cats.")
    assert miscues(result.reading) == {"walked": "substituted", "cats.": "substituted"}


def test_a_sentence_read_twice_is_one_reading_and_an_insertion():
    result = judge(np.tile(SPEECH, 2), text=SAMPLE_TEXT)
    assert (result.flags, miscues(result.reading)) == ([], {})
    assert len(result.reading.insertions) >= len(SAMPLE_TEXT.split()) - 2
    assert values(result)["overall"] > 8


def test_case_and_punctuation_of_the_text_change_no_score():
    shouted = SAMPLE_TEXT.upper().replace(",", "").replace(".", "")
    assert judge(SPEECH, text=shouted).scores == judge(SPEECH, text=SAMPLE_TEXT).scores


@pytest.mark.parametrize(
    "text", ["", "  ", "...", "<|endoftext|>", "日本語", "a " * 3000, "<p></p>", "#", "1/2 " * 500]
)
def test_a_strange_text_still_gets_a_result(text):
    result = judge(SPEECH, text=text)
    assert "autumn" in result.transcript.text
    assert (result.status == "scored") == (result.reason is None)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.permutations(VOCABULARY), st.sets(st.integers(0, 7), max_size=7))
def test_without_an_aligner_exactly_the_words_left_out_are_omitted(words, left_out):
    said = tuple(Word(word, n, n + 0.5) for n, word in enumerate(words) if n not in left_out)
    reading = judge_reading(Recognition(words=said), Task(text=" ".join(words)))
    assert miscues(reading) == {words[n]: "omitted" for n in left_out}
    assert reading.completeness == 1 - len(left_out) / 8
