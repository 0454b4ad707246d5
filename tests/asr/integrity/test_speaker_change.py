import numpy as np
import pytest
from msgspec import structs

from recipes.integrity.speakers import speakers
from speakscore.asr.integrity.speaker_change import split_voices
from speakscore.asr.stage import recognise_samples
from speakscore.audio.decoding import decode
from speakscore.features.stage import measure
from speakscore.models.bundle import shipped_bundles
from speakscore.records import SAMPLE_RATE_HZ, Task
from speakscore.sample import SAMPLE
from speakscore.scoring.stage import assess
from tests.support.compared import fingerprinted
from tests.support.corpus import needs_corpus


@pytest.mark.parametrize("seed", range(10))
def test_the_turns_of_the_voice_that_says_less_are_found_wherever_they_lie(seed):
    rng = np.random.default_rng(seed)
    voices, turns = (
        rng.normal(size=(2, 96)),
        np.roll(np.repeat([0, 1, 0, 1], [14, 6, 12, 5]), rng.integers(37)),
    )
    noise = rng.normal(size=(len(turns), 96))
    distance, second = split_voices(voices[turns] + noise)
    assert distance > 0.4 and (second != turns).sum() <= 2
    assert split_voices(voices[0] + noise)[0] < 0.1


def test_one_voice_is_not_flagged_when_it_gets_quieter():
    samples = decode(SAMPLE.read_bytes())
    assert fingerprinted(np.concatenate([samples, samples / 5, samples / 5])).second_voice == ()


@needs_corpus
def test_a_second_voice_is_flagged_with_its_times_and_changes_no_score():
    women = [one for one in speakers("speechocean762/dev") if one.group[1:] == ("f", False)]
    first, second = (
        np.concatenate([decode(file.read_bytes()) for file in speaker.files[:count]])
        for speaker, count in zip(women, (4, 3), strict=False)
    )
    bundle, samples, change_s = (
        shipped_bundles()["en"],
        np.concatenate([first, second]),
        len(first) / SAMPLE_RATE_HZ,
    )
    recognition = recognise_samples(samples, Task(), bundle.manifest.recipe)
    features = measure(recognition, Task(), bundle.manifest.recipe, lambda: samples)
    result = assess(recognition, features, Task(), bundle)
    [flag] = [flag for flag in result.flags if flag.code == "second_speaker"]
    (_, earlier_end_s), (later_start_s, _) = sorted(
        [(flag.start_s, flag.end_s), (flag.other_start_s, flag.other_end_s)]
    )
    assert result.needs_review and earlier_end_s == later_start_s == pytest.approx(change_s, abs=2)
    assert (
        result.scores
        == assess(structs.replace(recognition, second_voice=()), features, Task(), bundle).scores
    )
    assert fingerprinted(first).second_voice == ()
