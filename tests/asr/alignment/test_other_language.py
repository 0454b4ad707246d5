import numpy as np
import pytest

from recipes.corpus import DATA, clips
from speakscore.asr.stage import recognise_samples
from speakscore.audio.decoding import decode
from speakscore.records import SAMPLE_RATE_HZ, Features, Recipe, Task
from speakscore.sample import SAMPLE
from speakscore.scoring.screening import screening_flags

SPEECH = decode(SAMPLE.read_bytes())


def language_flags(samples):
    recognition = recognise_samples(samples, Task(), Recipe(feature_version=2))
    return [flag for flag in screening_flags(recognition, Features(), Task()) if "language" in flag.code]


@pytest.mark.skipif(not (DATA / "commonvoice-ja").is_dir(), reason="needs Common Voice's Japanese clips")
def test_japanese_inside_an_english_answer_is_flagged_with_its_times():
    japanese = clips("commonvoice-ja/clips")[3].samples()
    [flag] = language_flags(np.concatenate([SPEECH, japanese * (SPEECH.std() / japanese.std()), SPEECH]))
    start_s, end_s = np.cumsum([len(SPEECH), len(japanese)]) / SAMPLE_RATE_HZ
    assert start_s - 0.5 < flag.start_s < flag.end_s - 1.5 < end_s - 1


def test_english_is_not_flagged():
    assert language_flags(np.tile(SPEECH, 2)) == []
