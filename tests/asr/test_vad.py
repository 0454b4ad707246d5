import numpy as np
import pytest

from recipes.degrade import telephone, with_noise
from speakscore.asr.signal_quality import measure_signal
from speakscore.asr.spans import span_edges
from speakscore.asr.vad import MAX_WINDOW_FRAMES, find_speech
from speakscore.audio.decoding import decode
from speakscore.records import Word
from speakscore.sample import SAMPLE

SPEECH = decode(SAMPLE.read_bytes())


def test_windows_hold_all_the_speech_once_and_no_long_silence():
    speech = find_speech(np.concatenate([np.tile(SPEECH, 5), np.zeros(16000 * 20, np.float32), SPEECH]))
    frames = np.concatenate(speech.windows)
    assert (np.diff(frames) > 0).all()
    assert set(np.flatnonzero(speech.mask)) <= set(frames)
    assert len(frames) < 6 * len(SPEECH) / 320
    assert max(map(len, speech.windows)) <= MAX_WINDOW_FRAMES
    assert not any(speech.mask[window[0]] for window in speech.windows)


def test_the_level_changes_nothing():
    loud, quiet = find_speech(SPEECH), find_speech(SPEECH / 50)
    assert (loud.mask == quiet.mask).all()
    assert quiet.samples == pytest.approx(loud.samples, abs=1e-4)


@pytest.mark.parametrize("count", [0, 1, 319, 320, 16000])
def test_silence_of_any_length_has_no_window(count):
    assert find_speech(np.zeros(count, np.float32)).windows == ()


def test_the_signal_is_measured():
    speech_mask = find_speech(SPEECH).mask
    clean = measure_signal(SPEECH, speech_mask)
    assert measure_signal(SPEECH / 10, speech_mask).speech_level_db == pytest.approx(
        clean.speech_level_db - 20, abs=0.01
    )
    noisy = with_noise(SPEECH, 10, np.random.default_rng(0))
    assert measure_signal(noisy, speech_mask).snr_db == pytest.approx(10, abs=1.5)
    assert measure_signal(telephone(SPEECH), speech_mask).bandwidth_hz < 4500 < clean.bandwidth_hz
    assert (
        clean.clipped_share
        < 0.01
        < 0.2
        < measure_signal(np.clip(SPEECH, -0.02, 0.02), speech_mask).clipped_share
    )


def test_spans_end_with_sentences_and_never_run_long():
    words = [
        Word("end." if i % 8 == 7 else "on", i * 0.4 + i // 8, i * 0.4 + i // 8 + 0.4) for i in range(32)
    ]
    assert span_edges(words) == [0, 8, 16, 24, 32]
    breathless = [Word("on", i * 0.3, i * 0.3 + 0.3) for i in range(200)]
    assert max(np.diff(span_edges(breathless))) * 0.3 <= 10
