"""Level, noise, clipping, bandwidth and dropouts of a recording."""

import numpy as np

from speakscore.asr.vad import FRAME_SAMPLES, frame_power, framed, runs
from speakscore.records import DEAD_SIGNAL_DB, FRAME_S, SAMPLE_RATE_HZ, Dropout, Signal

_FLOOR = 1e-12
_MAX_SNR_DB = 60.0
_MIN_DROPOUT_FRAMES = 100
_EDGE_FRAMES = 3  # a codec spreads a cut over these
# The level just before a dead signal, relative to that of the speech: of a cut, and of a noise gate closing.
_CUT_DB, _GATE_DB = -10.0, -25.0


def _decibels(power: float) -> float:
    return float(10 * np.log10(power + _FLOOR))


def measure_signal(samples: np.ndarray, speech_mask: np.ndarray) -> Signal:
    """Measure a recording's quality.

    If the mask has no speech, the whole recording counts as speech, and the level is that of its median
    frame, which the click of a mute switch does not raise.
    """
    duration_s = len(samples) / SAMPLE_RATE_HZ
    if not len(speech_mask):
        return Signal(duration_s, _decibels(0))
    has_speech = speech_mask.any()
    speech_mask = speech_mask if has_speech else ~speech_mask
    power, speech = frame_power(samples), framed(samples)[speech_mask]
    speech_power = float(power[speech_mask].mean() if has_speech else np.median(power))
    # Noise is judged from the first speech to the last, so that silence added at the ends changes nothing.
    first, last = np.flatnonzero(speech_mask)[[0, -1]]
    noise_power = float(np.percentile(power[max(0, first - 10) : last + 10], 5))
    snr_db = _decibels(max(speech_power - noise_power, noise_power / 100)) - _decibels(noise_power)
    # Clipping is judged against the recording's own ceiling, since gain may have been lowered afterwards.
    magnitudes = np.abs(speech)
    clipped_share = float((magnitudes > 0.9 * np.percentile(magnitudes[::2, ::4], 99.9)).mean())
    spectrum = (np.abs(np.fft.rfft(speech[::4] * np.hanning(FRAME_SAMPLES))) ** 2).mean(axis=0)
    highest = np.flatnonzero(spectrum >= spectrum.max() * 1e-5)[-1]
    bandwidth_hz = float(highest * SAMPLE_RATE_HZ / FRAME_SAMPLES)
    return Signal(duration_s, _decibels(speech_power), min(snr_db, _MAX_SNR_DB), clipped_share, bandwidth_hz)


def find_dropouts(samples: np.ndarray, speech_mask: np.ndarray) -> tuple[Dropout, ...]:
    """The long segments of dead signal, after speech began, that look like a microphone's fault.

    Padding follows speech that has faded out, and a noise gate closes in short pauses too. So a segment
    counts if it cuts into speech, or if it ends a recording that was live until then.
    """
    if not speech_mask.any():
        return ()
    power = frame_power(samples)
    dead = runs(power < 10 ** (DEAD_SIGNAL_DB / 10))
    is_long, after_onset = dead[:, 1] - dead[:, 0] >= _MIN_DROPOUT_FRAMES, dead[:, 0] > speech_mask.argmax()
    speech_db = _decibels(power[speech_mask].mean())

    def cuts_speech(start: int, limit_db: float) -> bool:
        edge = slice(max(0, start - _EDGE_FRAMES), start)
        return bool(speech_mask[edge].any()) and _decibels(power[edge].max()) - speech_db > limit_db

    if sum(cuts_speech(start, _GATE_DB) for start, _ in dead[after_onset & ~is_long]) > 1:
        return ()
    is_only = (is_long | after_onset).sum() == 1
    return tuple(
        Dropout(float(start * FRAME_S), float(end * FRAME_S), abrupt)
        for start, end in dead[after_onset & is_long]
        if (abrupt := cuts_speech(start, _CUT_DB)) or (is_only and end == len(power))
    )
