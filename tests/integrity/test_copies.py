from itertools import combinations

import numpy as np
import pytest

from recipes import degrade
from speakscore.audio.decoding import decode
from speakscore.integrity.copies import find_copy
from speakscore.sample import SAMPLE
from tests.support.compared import fingerprinted, sample_recording
from tests.support.paths import ROOT

CODES = [0x89236430908AB71A, 0x11D6E006AF427164, 0x495C93D1FA984663]  # three of the sample's
CHANGES = {
    "opus": lambda x: degrade.through_codec(x, "ogg", "libopus", 16_000),
    "mp3": lambda x: degrade.through_codec(x, "mp3", "libmp3lame", 32_000),
    "telephone": degrade.telephone,
    "quieter": lambda x: x / 30,
    "clipped": lambda x: np.clip(2 * x, -1, 1),
    "padded": lambda x: np.pad(x, 80_037),
    "start cut": lambda x: x[24_071:],
    "a piece cut out": lambda x: np.delete(x, slice(40_000, 44_321)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_is_looked_up_and_confirmed(change):
    original = sample_recording().fingerprint
    copy = fingerprinted(CHANGES[change](decode(SAMPLE.read_bytes()))).fingerprint
    assert np.isin(original.keys, copy.probes).any() and np.isin(copy.keys, original.probes).any()
    assert find_copy(copy.landmarks, original.landmarks) and find_copy(original.landmarks, copy.landmarks)


def test_the_shared_part_is_timed_in_both_recordings():
    copy = fingerprinted(np.pad(decode(SAMPLE.read_bytes())[32_000:], (80_000, 0))).fingerprint
    found = find_copy(copy.landmarks, sample_recording().fingerprint.landmarks)
    assert found.part.start_s - found.other_part.start_s == pytest.approx(3, abs=0.02)
    assert 1.7 < found.other_part.start_s < 3.2 and found.other_part.end_s > 5


def test_other_words_in_the_same_voice_and_the_same_words_more_slowly_are_no_copy():
    recordings = [decode(file.read_bytes()) for file in (SAMPLE, *ROOT.glob("tests/support/answers/*.opus"))]
    recordings.append(degrade.at_tempo(recordings[0], 0.85))
    landmarks = [fingerprinted(samples).fingerprint.landmarks for samples in recordings]
    assert not any(find_copy(*pair) for pair in combinations(landmarks, 2))


def test_the_released_weights_still_give_the_codes_that_are_stored():
    codes = sample_recording().fingerprint.landmarks.codes
    assert np.bitwise_count(codes[:, None] ^ np.array(CODES, np.uint64)).min(axis=0).max() <= 2
