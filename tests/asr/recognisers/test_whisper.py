from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from speakscore.asr.acoustic.phone_model import shipped_phone_model
from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.whisper import forcing
from speakscore.asr.recognisers.whisper.search import BEAM, search
from speakscore.asr.stage import aligned_by_encoder, default_whisper
from speakscore.asr.vad import find_speech
from speakscore.audio.decoding import decode
from speakscore.languages.en import LANGUAGE
from speakscore.languages.phrases import spoken_words
from speakscore.records import Task
from speakscore.sample import SAMPLE, SAMPLE_TEXT


@cache
def heard():
    return default_whisper().hear(find_speech(decode(SAMPLE.read_bytes())), LANGUAGE)[0]


def said(ids):
    return spoken_words(default_whisper().decoder.text(ids), LANGUAGE)


def test_guesses_differ_and_the_likeliest_is_what_was_said():
    guesses = heard().guesses
    assert 1 < len({guess.ids for guess in guesses}) == len(guesses) <= BEAM
    assert [guess.mean for guess in guesses] == sorted((guess.mean for guess in guesses), reverse=True)
    assert [w.replace("favorite", "favourite") for w in said(guesses[0].ids)] == spoken_words(
        SAMPLE_TEXT, LANGUAGE
    )


def test_each_guess_saw_its_own_branch_only():
    """So the decoder gives its tokens the same probabilities when it reads them as a plain sentence."""
    for guess in heard().guesses:
        alone, _ = default_whisper().weigh(heard(), guess.ids)
        assert np.exp(alone) == pytest.approx(np.exp(guess.log_probabilities), abs=0.2)


def test_windows_that_end_at_different_steps_are_written_as_they_are_alone():
    whisper, last = default_whisper(), heard().last
    windows = [
        whisper.padded(part, len(last)) for part in (last[: len(last) // 3], last, last[: len(last) // 3])
    ]
    together = search(whisper.decoder, windows, "en", 80)
    for window, found in zip(windows, together, strict=True):
        [alone] = search(whisper.decoder, [window], "en", 80)
        assert not found.looped
        assert said(found.guesses[0].ids) in [said(guess.ids) for guess in alone.guesses[:2]]
    assert len(together[0].guesses[0].ids) < len(together[1].guesses[0].ids) / 2


def test_a_search_that_reaches_its_bound_says_so_and_keeps_what_it_has():
    [found] = search(default_whisper().decoder, [default_whisper().padded(heard().last)], "en", 4)
    assert found.looped
    assert said(found.guesses[0].ids)[:2] == spoken_words(SAMPLE_TEXT, LANGUAGE)[:2]


def test_the_phones_overrule_a_likelier_guess_that_was_not_said():
    def guess(text, log_probability):
        ids = tuple(default_whisper().decoder.ids(f" {text}"))
        return Hypothesis(ids, (log_probability,) * len(ids), log_probability * len(ids))

    guesses = guess(SAMPLE_TEXT.replace("weather", "mountain"), -0.10), guess(SAMPLE_TEXT, -0.12)
    found = aligned_by_encoder([replace(heard(), guesses=guesses)], Task(), shipped_phone_model(1))
    assert "weather" in [word.text for word in found.words]


@pytest.mark.parametrize("seed", range(20))
def test_warping_finds_the_path_that_was_planted(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 9, rng.integers(1, 12))
    gains = 2 * np.repeat(np.eye(len(lengths)), lengths, axis=1) - 1
    starts = forcing.warp(gains + rng.uniform(-0.1, 0.1, gains.shape))
    assert starts.tolist() == [0, *np.cumsum(lengths)[:-1]]


def test_more_tokens_than_frames_still_get_times_in_order():
    starts = forcing.warp(np.random.default_rng(0).standard_normal((9, 3)))
    assert starts[0] == 0 and starts[-1] <= 2 and (np.diff(starts) >= 0).all()
