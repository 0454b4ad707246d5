import math

import numpy as np
import pytest
import wordfreq

from speakscore.records import Interval, Task, Word
from tests.support.measured import evenly, features_of, measures_of, recognised, silence, voice


def test_abundance_of_vocabulary():
    assert measures_of("The cat and the dog and THE bird.")["voa"] == pytest.approx(5 / math.sqrt(16))


def test_rates_of_speech_count_speech_without_words():
    words = [Word("banana", 1.0, 1.6), Word("bread", 2.0, 2.4)]
    measures = features_of(
        recognised(words, 4.0, speech_intervals=(Interval(1.0, 1.6), Interval(2.0, 3.4)))
    ).measures
    assert measures["syllable_rate"] == pytest.approx(4 / 2.0)
    assert measures["speech_share"] == pytest.approx(2.0 / 4.0)
    assert measures["unaligned_share"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("second_text", "counts"),
    [(None, [2, 2, 2, 2]), ("", [2, 0, 2, 0]), ("wind and coal or oil", [2, 3, 4, 1])],
)
def test_keywords_from_one_decoder_and_from_two(second_text, counts):
    task = Task(keywords=("solar panel", "wind", "Winds", "coal", "oil", "gas"))
    recognition = recognised(evenly("Solar panels, and wind and wind"), second_text=second_text)
    features = features_of(recognition, task=task, families=("kwd",))
    assert features.families["kwd"].values.tolist() == [counts]
    assert features.measures["keyword_coverage"] == counts[2] / 5


def test_closeness_to_the_prompt():
    prompt = "Describe your favourite food."
    on_topic = measures_of("I really love pizza and my mother cooks it on Sundays", prompt=prompt)
    off_topic = measures_of("The train to the airport was late because of snow", prompt=prompt)
    assert on_topic["prompt_similarity"] > off_topic["prompt_similarity"] + 0.2


def test_closeness_to_the_nearest_sample_answer():
    measures = measures_of("I like tea", samples=("The bus is late", "I like tea"))
    assert measures["sample_similarity"] == pytest.approx(1)


def test_written_fillers_are_pauses_and_not_words():
    measures = measures_of("I, um, like uh green tea")
    assert (measures["filled_pause_rate"], measures["word_count"]) == (2 / 4, 4)


@pytest.mark.parametrize(
    ("between", "rate"),
    [(voice(120, 0.5), 0.5), (silence(0.5), 0), (np.random.default_rng(0).normal(0, 0.05, 8000), 0)],
    ids=["hum", "silence", "breath"],
)
def test_a_pitched_sound_without_a_word_is_a_filled_pause(between, rate):
    samples = np.concatenate([voice(150, 0.5), between, voice(150, 0.5)], dtype=np.float32)
    recognition = recognised(evenly("green tea", 0.5, 0.5), speech_intervals=(Interval(0, 1.5),))
    assert features_of(recognition, samples).measures["filled_pause_rate"] == rate


@pytest.mark.parametrize(
    ("text", "immediate", "in_phrases"),
    [
        ("we went to the park", 0, 0),
        ("I I want to, want to go home", 3 / 8, 0),
        ("I like tea and I like tea cakes", 0, 3 / 8),
        ("my town is very nice " * 10, 0, 45 / 50),
        ("no " * 10, 0.9, 0.9),
    ],
)
def test_repeats(text, immediate, in_phrases):
    measures = measures_of(text)
    assert (measures["repeat_rate"], measures["repeated_share"]) == (immediate, in_phrases)


def test_word_frequencies_are_those_of_wordfreq():
    words = ["the", "don't", "house", "umbrella"]
    measures = measures_of(" ".join(words) + " xqzzy")
    expected = [*(wordfreq.zipf_frequency(word, "en") for word in words), 3.0]
    assert measures["word_frequency"] == pytest.approx(np.mean(expected), abs=0.01)
    assert measures["rare_word_share"] == 2 / 5


def test_variety_does_not_depend_on_length():
    phrase = "one two three four five "
    assert measures_of(phrase * 5)["word_variety"] == measures_of(phrase * 50)["word_variety"] == 5 / 25


def test_pitch_range_of_a_glide_over_an_octave():
    glide = voice(110 * 2 ** np.linspace(0, 1, 32_000), 2.0)
    recognition = recognised(evenly("ah ha", 1.0))
    measures = features_of(recognition, glide).measures
    assert measures["pitch_range"] == pytest.approx(0.8 * 12, abs=0.2)
    assert measures["pitch_sd"] == pytest.approx(12 / math.sqrt(12), abs=0.1)
    assert features_of(recognition, voice(200, 2.0)).measures["pitch_range"] < 0.05


def test_pace_is_by_the_syllable():
    even = [Word("banana", 0, 0.6), Word("bread", 0.6, 0.8)]
    uneven = [Word("white", 0, 0.6), Word("bread", 0.6, 0.8)]
    assert features_of(recognised(even)).measures["pace_variation"] == pytest.approx(0)
    assert features_of(recognised(uneven)).measures["pace_variation"] == pytest.approx(0.5)
