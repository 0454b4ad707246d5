"""Recording conditions that must not move a score, each with the points that it may move one by."""

from collections.abc import Callable

import numpy as np

from recipes import degrade
from recipes.degrade import encoded, generator
from recipes.sounds import silence

Change = Callable[[np.ndarray], np.ndarray | bytes]

RECORDINGS: dict[str, tuple[Change, float]] = {
    "Opus, 24 kbit/s": (lambda s: encoded(s, "ogg", "libopus", bit_rate=24_000), 0.25),
    "MP3, 64 kbit/s": (lambda s: encoded(s, "mp3", "libmp3lame", 44_100, 64_000), 0.25),
    "AAC, 64 kbit/s": (lambda s: encoded(s, "ipod", "aac", 44_100, 64_000), 0.25),
    "48 kHz stereo": (lambda s: encoded(np.stack([s, s]), rate_hz=48_000), 0.25),
    "48 kHz stereo, the voice in one channel": (
        lambda s: encoded(np.stack([0 * s, s]), rate_hz=48_000),
        0.25,
    ),
    "15 dB quieter": (lambda s: s * 10 ** (-15 / 20), 0.25),
    "5 s of silence at both ends": (lambda s: np.concatenate([silence(5), s, silence(5)]), 0.25),
    "8 kHz telephone": (degrade.telephone, 0.5),
    "White noise at 20 dB SNR": (lambda s: degrade.with_noise(s, 20, generator(str(len(s)))), 0.5),
}
