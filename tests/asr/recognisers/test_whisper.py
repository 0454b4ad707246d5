from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.whisper import forcing
from speakscore.asr.recognisers.whisper.search import BEAM_SIZE, search
from speakscore.asr.stage import default_whisper
from speakscore.asr.vad import find_speech
from speakscore.audio.decoding import decode
from speakscore.languages.en import LANGUAGE
from speakscore.languages.phrases import spoken_words
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from tests.support.recognised import realigned


@cache
def encoded_window():
    return default_whisper().encode_and_decode(find_speech(decode(SAMPLE.read_bytes())), LANGUAGE)[0]


def words_of(ids):
    return spoken_words(default_whisper().decoder.text(ids), LANGUAGE)


def test_hypotheses_differ_and_the_likeliest_is_what_was_said():
    hypotheses = encoded_window().hypotheses
    assert 1 < len({hypothesis.ids for hypothesis in hypotheses}) == len(hypotheses) <= BEAM_SIZE
    assert [hypothesis.mean for hypothesis in hypotheses] == sorted(
        (hypothesis.mean for hypothesis in hypotheses), reverse=True
    )
    assert [w.replace("favorite", "favourite") for w in words_of(hypotheses[0].ids)] == spoken_words(
        SAMPLE_TEXT, LANGUAGE
    )


def test_each_hypothesis_attended_to_its_own_branch_only():
    """Teacher forcing gives a hypothesis's tokens the same probabilities as the beam search did."""
    for hypothesis in encoded_window().hypotheses:
        alone, _ = default_whisper().teacher_force(encoded_window(), hypothesis.ids)
        assert np.exp(alone) == pytest.approx(np.exp(hypothesis.log_probabilities), abs=0.2)


def test_windows_that_end_at_different_steps_are_written_as_they_are_alone():
    whisper, last = default_whisper(), encoded_window().last
    windows = [
        whisper.padded(part, len(last)) for part in (last[: len(last) // 3], last, last[: len(last) // 3])
    ]
    together = search(whisper.decoder, windows, "en", 80)
    for window, result in zip(windows, together, strict=True):
        [alone] = search(whisper.decoder, [window], "en", 80)
        assert not result.looped
        assert words_of(result.hypotheses[0].ids) in [
            words_of(hypothesis.ids) for hypothesis in alone.hypotheses[:2]
        ]
    assert len(together[0].hypotheses[0].ids) < len(together[1].hypotheses[0].ids) / 2


def test_a_search_that_reaches_its_token_limit_says_so_and_keeps_what_it_has():
    [result] = search(default_whisper().decoder, [default_whisper().padded(encoded_window().last)], "en", 4)
    assert result.looped
    assert words_of(result.hypotheses[0].ids)[:2] == spoken_words(SAMPLE_TEXT, LANGUAGE)[:2]


def test_the_phones_overrule_a_likelier_hypothesis_that_was_not_said():
    def hypothesis(text, log_probability):
        ids = tuple(default_whisper().decoder.ids(f" {text}"))
        return Hypothesis(ids, (log_probability,) * len(ids), log_probability * len(ids))

    hypotheses = hypothesis(SAMPLE_TEXT.replace("weather", "mountain"), -0.10), hypothesis(SAMPLE_TEXT, -0.12)
    recognition = realigned(replace(encoded_window(), hypotheses=hypotheses))
    assert "weather" in [word.text for word in recognition.words]


@pytest.mark.parametrize("seed", range(20))
def test_dtw_finds_the_path_that_was_planted(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 9, rng.integers(1, 12))
    gains = 2 * np.repeat(np.eye(len(lengths)), lengths, axis=1) - 1
    starts = forcing.dtw(gains + rng.uniform(-0.1, 0.1, gains.shape))
    assert starts.tolist() == [0, *np.cumsum(lengths)[:-1]]


def test_more_tokens_than_frames_still_get_times_in_order():
    starts = forcing.dtw(np.random.default_rng(0).standard_normal((9, 3)))
    assert starts[0] == 0 and starts[-1] <= 2 and (np.diff(starts) >= 0).all()
