"""Changes to a recording that leave the speaker's skill as it was, and a few that do not."""

import io
from fractions import Fraction

import av
import numpy as np
from scipy import signal

from speakscore.asr.vad import frame_power
from speakscore.audio.decoding import decode
from speakscore.records import SAMPLE_RATE_HZ


def encoded(
    samples: np.ndarray,
    container: str = "wav",
    codec: str = "pcm_s16le",
    rate_hz: int = SAMPLE_RATE_HZ,
    bit_rate: int | None = None,
) -> bytes:
    """Encode mono samples, or two rows for stereo, as an audio file."""
    channels = np.atleast_2d(np.clip(samples, -1, 1)).astype(np.float32)
    layout = "mono" if len(channels) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
    frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE_HZ, 0, Fraction(1, SAMPLE_RATE_HZ)
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate_hz, layout=layout)
        if bit_rate:
            stream.bit_rate = bit_rate
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


def _same_length(changed: np.ndarray, samples: np.ndarray) -> np.ndarray:
    return np.pad(changed, (0, max(0, len(samples) - len(changed))))[: len(samples)].astype(np.float32)


def through_codec(samples: np.ndarray, container: str, codec: str, bit_rate: int) -> np.ndarray:
    return _same_length(decode(encoded(samples, container, codec, bit_rate=bit_rate)), samples)


def telephone(samples: np.ndarray) -> np.ndarray:
    """Simulate a telephone line: 300 to 3,400 Hz, as 8 kHz mu-law."""
    band = signal.sosfilt(signal.butter(4, [300, 3400], "bandpass", fs=SAMPLE_RATE_HZ, output="sos"), samples)
    return _same_length(decode(encoded(band, "wav", "pcm_mulaw", 8000)), samples)


def noise(count: int, rng: np.random.Generator, tilt: float = 0.0) -> np.ndarray:
    """Gaussian noise of unit power. A spectral tilt of 0 is white and 1 is pink."""
    length = 1 << (count - 1).bit_length()
    spectrum = np.fft.rfft(rng.standard_normal(length))
    shaped = np.fft.irfft(
        spectrum / np.maximum(np.fft.rfftfreq(length, 1 / SAMPLE_RATE_HZ), 50) ** (tilt / 2)
    )
    return (shaped[:count] / shaped.std()).astype(np.float32)


def with_noise(samples: np.ndarray, snr_db: float, rng: np.random.Generator, tilt: float = 0.0) -> np.ndarray:
    """Add noise at this SNR. The speech is taken to be the frames within 30 dB of the loudest."""
    power = frame_power(samples)
    speech_power = float(power[power > power.max() / 1000].mean())
    return samples + noise(len(samples), rng, tilt) * (speech_power / 10 ** (snr_db / 10)) ** 0.5


def in_room(samples: np.ndarray, decay_s: float, rng: np.random.Generator) -> np.ndarray:
    count = int(decay_s * SAMPLE_RATE_HZ)
    tail = rng.standard_normal(count) * 10 ** (-3 * np.arange(count) / count)
    response = np.concatenate([[1], np.zeros(80), 0.5 * tail / np.linalg.norm(tail)])
    return _same_length(signal.oaconvolve(samples, response), samples)


def at_tempo(samples: np.ndarray, tempo: float) -> np.ndarray:
    """Change the tempo but not the pitch. Above 1 is faster."""
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(
            format="flt", sample_rate=SAMPLE_RATE_HZ, layout="mono", time_base=Fraction(1, 16000)
        ),
        graph.add("atempo", str(tempo)),
        graph.add("abuffersink"),
    ).configure()
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
    frame.sample_rate, frame.pts = SAMPLE_RATE_HZ, 0
    graph.push(frame)
    graph.push(None)
    blocks = []
    while True:
        try:
            blocks.append(graph.pull().to_ndarray()[0])
        except av.EOFError:
            return np.concatenate(blocks)


def at_random(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Augment for training with reverberation, noise, a telephone or a codec. Timing is unchanged."""
    if rng.random() < 0.15:
        samples = in_room(samples, rng.uniform(0.15, 0.5), rng)
    if rng.random() < 0.45:
        samples = with_noise(samples, rng.uniform(12, 28), rng, rng.choice([0, 0, 0.5, 1]))
    channel = rng.random()
    if channel < 0.3:
        return telephone(samples)
    return through_codec(samples, "mp3", "libmp3lame", 32_000) if channel < 0.45 else samples


def generator(*names: str) -> np.random.Generator:
    return np.random.default_rng(list(" ".join(names).encode()))
