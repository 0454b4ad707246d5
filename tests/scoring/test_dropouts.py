import numpy as np
import pytest
from msgspec import structs

from recipes import degrade, sounds
from speakscore.asr.signal_quality import find_dropouts
from speakscore.asr.vad import FRAME_SAMPLES, find_speech, frame_power
from speakscore.models.bundle import find_bundle
from speakscore.records import Task
from speakscore.sample import SAMPLE_TEXT
from speakscore.scoring.stage import assess
from tests.support.recognised import SPEECH, flags, judge, recognise_and_measure, spoken

POWER = frame_power(SPEECH)
_THIRD = len(POWER) // 3
IN_A_VOWEL = (_THIRD + int(POWER[_THIRD : 2 * _THIRD].argmax())) * FRAME_SAMPLES


def then_dead(samples, seconds=5):
    return np.concatenate([samples, sounds.silence(seconds)])


def in_a_room(samples):
    return degrade.with_noise(samples, 35, np.random.default_rng(0))


def gated(samples):
    is_open = np.repeat(POWER.max() / 100 < POWER, FRAME_SAMPLES)
    return samples[: len(is_open)] * is_open


@pytest.mark.parametrize("task", [{"text": SAMPLE_TEXT}, {"prompt": "Why do volcanoes erupt?"}])
def test_an_answer_that_a_dead_signal_cut_asks_for_review_and_keeps_its_scores(task):
    recording = degrade.encoded(then_dead(SPEECH[:IN_A_VOWEL]), "webm", "libopus")
    recognition, features = recognise_and_measure(recording, **task)
    result, unflagged = (
        assess(version, features, Task(**task), find_bundle("en", "en"))
        for version in (recognition, structs.replace(recognition, dropouts=()))
    )
    flag = result.flags[-1]
    assert (flag.code, result.needs_review, result.scores) == ("signal_lost", True, unflagged.scores)
    assert (flag.start_s, flag.end_s - 5) == pytest.approx((IN_A_VOWEL / 16_000,) * 2, abs=0.15)


def test_a_dead_signal_from_a_pause_on_counts_if_the_text_is_unfinished():
    said = "The boats leave the harbour at noon."
    recording = then_dead(in_a_room(spoken(said)))
    assert "signal_lost" in flags(judge(recording, text=f"{said} They come back before dark."))
    assert "signal_lost" not in flags(judge(recording, text=said))
    assert "signal_lost" not in flags(judge(recording, prompt="When do the boats leave?"))


@pytest.mark.parametrize(
    "recording",
    [
        lambda: np.pad(in_a_room(SPEECH), 80_000),
        lambda: np.concatenate([then_dead(in_a_room(SPEECH), 15), in_a_room(SPEECH)]),
        lambda: then_dead(spoken("The boats leave at noon. They come back before dark.")),
        lambda: then_dead(gated(SPEECH)),
        lambda: then_dead(SPEECH[:IN_A_VOWEL], 1),
    ],
    ids=["padded", "silence between sentences", "synthetic", "a noise gate", "a short tail"],
)
def test_ordinary_digital_silence_is_no_dropout(recording):
    samples = recording()
    assert find_dropouts(samples, find_speech(samples).mask) == ()
