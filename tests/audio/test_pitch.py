import numpy as np
import pytest

from speakscore.audio.pitch import track_pitch
from tests.support.measured import silence, voice


@pytest.mark.parametrize("hz", [65, 80, 110, 155, 220, 333, 490])
@pytest.mark.parametrize("gain", [1, 0.01])
def test_pitch_is_found_through_noise_at_any_level(hz, gain):
    noise = np.random.default_rng(hz).normal(0, 0.02, 16_000).astype(np.float32)
    assert track_pitch(gain * (voice(hz, 1.0) + noise + 0.05)).hz[5:-5] == pytest.approx(hz, rel=0.01)


def test_frames_are_centred_on_their_times():
    voiced = np.flatnonzero(track_pitch(np.concatenate([silence(1), voice(200, 1), silence(1)])).hz)
    assert (voiced[0], voiced[-1]) == pytest.approx((100, 200), abs=2)


def test_faint_hum_in_a_pause_is_no_voice():
    assert not track_pitch(np.concatenate([voice(200, 1), 0.01 * voice(100, 1)])).hz[105:].any()
