import numpy as np
import pytest

from recipes.sounds import VOICES, silence, spoken
from speakscore.asr.background import without_background
from speakscore.asr.causal_vad import find_speech_causally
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


@pytest.mark.parametrize("find", [find_speech, find_speech_causally])
def test_a_candidate_who_turns_away_from_the_microphone_is_kept(find):
    speech = find(np.concatenate([SPEECH, silence(0.5), quieter(SPEECH, 20)]))
    assert speech.intervals[-1].end_s > 1.5 * len(SPEECH) / 16000
    assert without_background(speech) is speech


@pytest.mark.parametrize("find", [find_speech, find_speech_causally])
def test_a_long_quiet_answer_is_kept_beside_a_short_loud_remark(remark, find):
    speech = find(np.concatenate([quieter(remark, 0), *[quieter(SPEECH, 18)] * 5]))
    assert without_background(speech) is speech


@pytest.mark.parametrize(("decibels", "seconds"), [(18, 12), (45, 12), (45, 0.7)])
def test_a_talker_who_is_heard_long_before_the_candidate_is_left_out(remark, decibels, seconds):
    talker = np.resize(quieter(remark, decibels), int(seconds * 16000))
    lead = np.pad(talker, (0, 200_000 - len(talker)))
    speech = find_speech_causally(np.concatenate([lead, SPEECH]))
    assert speech.intervals[0].start_s < 1
    start_s = without_background(speech).intervals[0].start_s
    assert start_s == pytest.approx(12.5 + find_speech(SPEECH).intervals[0].start_s, abs=0.15)


def test_a_talker_throughout_is_left_out_up_to_the_candidates_first_and_last_word(remark):
    padded = np.pad(SPEECH, 48_000)
    speech = without_background(find_speech_causally(padded + np.resize(quieter(remark, 18), len(padded))))
    alone = find_speech_causally(padded).mask
    assert np.flatnonzero(speech.mask)[[0, -1]] == pytest.approx(np.flatnonzero(alone)[[0, -1]], abs=12)
    assert (alone & ~speech.mask).sum() < 10
