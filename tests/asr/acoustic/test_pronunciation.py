from itertools import pairwise

import numpy as np
import pytest

from recipes import sounds
from recipes.pronunciation.mistakes import HELD_OUT_VOICE
from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.asr.acoustic.segments import Frames, segments_of
from speakscore.languages.en import VOWELS
from speakscore.records import FRAME_S, Phone, Word
from speakscore.sample import SAMPLE_TEXT
from speakscore.scoring.phones import word_ceilings
from speakscore.scoring.scorers.base import WEAK_WORD
from tests.support.recognised import SPEECH, judge


def read(said, text):
    return judge(sounds.spoken(said, HELD_OUT_VOICE, steady=True), text=text)


def errors(result):
    return [(w.text, p.phone, p.heard) for w in result.reading.words for p in w.phones if p.wrong]


def test_a_good_reading_has_timed_phones_stress_and_no_error():
    result = judge(SPEECH, text=SAMPLE_TEXT)
    assert errors(result) == result.feedback.sounds == result.explanation.weakest_words == []
    for words in (result.reading.words, result.transcript.words):
        times_s = [
            time_s for word in words for phone in word.phones for time_s in (phone.start_s, phone.end_s)
        ]
        assert times_s == sorted(times_s)
        for word in words:
            assert word.phones
            assert (word.stress is not None) == (sum(phone.phone in VOWELS for phone in word.phones) > 1)
            assert not (word.stress and word.stress.is_wrong)


@pytest.mark.parametrize(
    ("said", "text", "error"),
    [
        ("I sink it will rain today.", "I think it will rain today.", ("think", "TH", "S")),
        ("We had fried lice for dinner.", "We had fried rice for dinner.", ("rice", "R", "L")),
        ("The sheep sailed into the port.", "The ship sailed into the port.", ("ship", "IH", "IY")),
        ("It was a berry good film.", "It was a very good film.", ("very", "V", "B")),
        ("He rode his buy into town.", "He rode his bike into town.", ("bike", "K", None)),
    ],
)
def test_a_wrong_sound_is_named_and_makes_its_word_weak(said, text, error):
    result = read(said, text)
    assert errors(result) == [error]
    assert [word.text for word in result.reading.words if word.score < WEAK_WORD] == [error[0]]


def test_a_recurring_error_is_summed_up():
    result = read(
        "I sink the sree sirsty boys want somesing.", "I think the three thirsty boys want something."
    )
    [note] = result.feedback.sounds
    assert (note.phone, note.heard, note.count) == ("TH", "S", 4)


def test_stress_on_the_wrong_syllable_is_heard():
    result = read("My [[kˈɒmpjuːtə]] is in the [[wɪndˈəʊ]] today.", "My computer is in the window today.")
    stresses = [(word.stress.expected, word.stress.heard) for word in result.reading.words if word.stress]
    assert stresses == [(1, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize("said", ["bobbers", "[[bˈɒvɹʊlʃ]]"])
def test_a_word_that_may_be_another_is_uncertain_weak_and_has_no_named_error(said):
    result = judge(sounds.spoken(f"The children were blowing {said} in the garden.", steady=True))
    [word] = (word for word in result.transcript.words if word.uncertain)
    assert word.score < WEAK_WORD and not any(phone.heard for phone in word.phones)
    assert result.explanation.weakest_words == [word.text]


@pytest.mark.parametrize(
    ("text", "confidence", "is_uncertain"),
    [
        *((text, 0.5, False) for text in ("colours,", "organised", "maths", "Zorblat")),
        *((text, 0.9, False) for text in ("podcasts", "snowboarding.")),
        *(("bobbers", 0.7, True), ("zorblat", 0.99, True), ("colours", 0.2, True)),
    ],
)
def test_a_british_spelling_or_a_clear_inflection_is_not_held_down(text, confidence, is_uncertain):
    word = Word(text, 0, 1, confidence, (Phone("AH", 0, 1, 0, score=10),))
    assert (word_ceilings([word], recognised=True)[0] < WEAK_WORD) == is_uncertain


@pytest.mark.parametrize("seed", range(20))
def test_each_segment_is_the_mean_of_its_frames_whatever_is_skipped(seed):
    rng = np.random.default_rng(seed)
    words, frame = [], 0
    for _ in range(rng.integers(6)):
        edges = frame + rng.integers(5) + np.cumsum([0, *rng.integers(1, 6, rng.integers(4))])
        phones = tuple(Phone("AA", a * FRAME_S, b * FRAME_S, 0) for a, b in pairwise(edges))
        words.append(Word("ah", edges[0] * FRAME_S, (frame := edges[-1]) * FRAME_S, 1, phones))
    times_s = (np.arange(frame + 1 + rng.integers(3)) + 0.5) * FRAME_S
    posteriors = np.float32(rng.dirichlet(np.ones(len(CLASSES)), len(times_s)))
    segments = segments_of(words, Frames(times_s, np.float32(times_s[:, None]), posteriors))
    middles_s = [(phone.start_s + phone.end_s) / 2 for word in words for phone in word.phones]
    assert segments.states[segments.is_phone, 0] == pytest.approx(middles_s, abs=1e-5)
    assert set(segments.word_numbers) - {-1} == set(range(len(words)))
    assert np.isfinite(segments.cues).all() and np.isfinite(segments.posteriors).all()
