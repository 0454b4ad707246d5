import numpy as np
import pytest

from speakscore.asr.causal_vad import _windows, find_speech_causally, find_speech_so_far
from speakscore.asr.stage import recognise_samples
from speakscore.asr.vad import MAX_WINDOW_FRAMES, padded_frames
from speakscore.audio.decoding import decode
from speakscore.records import Recipe, Task
from speakscore.sample import SAMPLE

SPEECH = decode(SAMPLE.read_bytes())


def answer(seed, count=7):
    """Sentences at different levels, with pauses of any length, in faint noise with an offset."""
    rng = np.random.default_rng(seed)
    parts = [np.pad(SPEECH * rng.uniform(0.1, 1), (int(rng.exponential(12_000)), 0)) for _ in range(count)]
    samples = np.concatenate(parts)
    return (samples + rng.normal(0.01, 1e-4, len(samples))).astype(np.float32)


@pytest.mark.parametrize("seed", range(2))
def test_the_closed_windows_of_a_prefix_are_the_first_windows_of_the_whole(seed):
    samples = answer(seed)
    whole = find_speech_causally(samples)
    for end in [0, 100, *np.random.default_rng(seed).integers(len(samples), size=4), len(samples)]:
        part = find_speech_so_far(samples[:end])
        for closed, window in zip(part.windows, whole.windows[: len(part.windows)], strict=True):
            assert np.array_equal(closed, window)
            assert np.array_equal(part.window_samples(closed), whole.window_samples(window))
    assert len(part.windows) >= max(1, len(whole.windows) - 2)


@pytest.mark.parametrize("seed", range(12))
def test_any_speech_is_cut_once_and_for_all_into_windows_that_hold_it(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.exponential([rng.choice([20, 150, 1500]), rng.choice([3, 30, 100])], (200, 2)) + 1
    mask = np.repeat(np.arange(400) % 2 == 0, lengths.astype(int).ravel())[:4000]
    samples = rng.standard_normal(len(mask) * 320, np.float32)
    whole = [window.tolist() for window in _windows(samples, mask, is_whole=True)]
    assert np.concatenate(whole).tolist() == padded_frames(mask).tolist()
    assert 0 < min(map(len, whole)) <= max(map(len, whole)) <= MAX_WINDOW_FRAMES
    for end in range(15, len(mask), 40):
        unsettled = np.r_[mask[: end - 15], np.full(15, rng.random() < 0.5)]
        closed = [window.tolist() for window in _windows(samples, unsettled, is_whole=False)]
        assert closed == whole[: len(closed)]
        assert len(closed) >= sum(window[-1] < end - 800 for window in whole[:-1])


def test_neither_the_level_nor_silence_at_the_end_changes_a_window():
    samples = np.pad(np.tile(np.pad(SPEECH, 4000), 4), (0, 8000))
    loud, quiet = find_speech_causally(samples), find_speech_causally(np.pad(samples / 50, (0, 80_000)))
    for window, other in zip(loud.windows, quiet.windows, strict=True):
        assert np.allclose(quiet.window_samples(other), loud.window_samples(window), atol=1e-4)


@pytest.mark.parametrize("count", [0, 1, 319, 320, 12_801, 153_601, 400_000])
def test_silence_of_any_length_has_no_window(count):
    assert find_speech_causally(np.zeros(count, np.float32)).windows == ()


def test_version_2_has_every_option_and_hears_an_answer_after_a_long_wait():
    recipe = Recipe(feature_version=2)
    assert recipe.redecode_gaps and recipe.normalise_text and recipe.drop_background
    samples = np.pad(SPEECH, (16_000 * 15, 0))
    samples += np.random.default_rng(0).normal(0, 3e-4, len(samples)).astype(np.float32)
    recognition = recognise_samples(samples, Task(), recipe)
    assert "weather" in recognition.text
    assert recognition.speech_intervals[0].start_s == pytest.approx(15.2, abs=0.3)
