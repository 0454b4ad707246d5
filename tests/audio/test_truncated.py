import numpy as np
import pytest

from recipes.degrade import encoded
from speakscore.audio.decoding import AudioError, decode, decode_truncated
from speakscore.sample import SAMPLE

SPEECH = decode(SAMPLE.read_bytes())


@pytest.mark.parametrize(
    "form", [("wav", "pcm_s16le", 48000), ("ogg", "libopus", 48000), ("webm", "libopus", 48000)]
)
def test_a_recording_that_breaks_off_decodes_to_the_start_of_the_whole(form):
    data = encoded(SPEECH, *form)
    whole = decode(data)
    assert np.array_equal(decode_truncated(data), whole)
    for size in np.random.default_rng(0).integers(len(data) // 2, len(data), 4):
        start = decode_truncated(data[:size])[:-100]  # the resampler's last samples depend on what follows
        assert len(start) > len(whole) * size / len(data) - 24_000
        assert np.array_equal(start, whole[: len(start)])
    with pytest.raises(AudioError):
        decode_truncated(data[:30])
