import numpy as np
import pytest

from recipes.sounds import VOICES, silence, spoken
from speakscore.asr.background import without_background
from speakscore.asr.vad import find_speech
from speakscore.sample import SAMPLE_TEXT
from tests.support.recognised import SPEECH, judge, values

REMARK = "Please put your bags under the table and wait until everybody has finished."


def quieter(samples, decibels):
    return samples * np.float32(SPEECH.std() / samples.std() * 10 ** (-decibels / 20))


@pytest.fixture(scope="module")
def remark():
    return spoken(REMARK, VOICES[1], steady=True)


@pytest.mark.parametrize("decibels", [18, 25])
def test_a_quiet_talker_before_and_after_a_reading_is_left_out(remark, decibels):
    other = quieter(remark, decibels)
    alone, result = (judge(x, text=SAMPLE_TEXT) for x in (SPEECH, np.concatenate([other, SPEECH, other])))
    assert (result.flags, result.reading.insertions) == ([], [])
    assert values(result) == pytest.approx(values(alone), abs=0.3)


def test_a_candidate_who_turns_away_from_the_microphone_is_kept():
    speech = find_speech(np.concatenate([SPEECH, silence(0.5), quieter(SPEECH, 20)]))
    assert speech.intervals[-1].end_s > 1.5 * len(SPEECH) / 16000
    assert without_background(speech) is speech


def test_a_long_quiet_answer_is_kept_beside_a_short_loud_remark(remark):
    speech = find_speech(np.concatenate([quieter(remark, 0), *[quieter(SPEECH, 18)] * 5]))
    assert without_background(speech) is speech
