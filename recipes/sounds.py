"""Recordings that the corpora lack: fluent talks, sounds that are not speech, and disfluent speech."""

from functools import cache
from pathlib import Path

import numpy as np
from piper import PiperVoice, SynthesisConfig
from scipy.signal import resample_poly

from recipes.degrade import noise
from speakscore.inference.hub import fetch
from speakscore.records import SAMPLE_RATE_HZ, Word

TALKS = Path(__file__).with_name("talks.txt").read_text("utf-8").splitlines()
PROMPTS = (
    "Would you prefer to live in a big city or a small town? Explain why.",
    "Summarise the lecture about how bees communicate.",
    "Should employees be allowed to work from home? Give reasons.",
    "Explain how to cook a dish that you like.",
    "Describe the chart about sources of electricity.",
    "Leave a phone message to complain about a service.",
    "Talk about a person who has influenced you.",
    "Tell a story about a trip that did not go as planned.",
    "Should museums charge for entry? What is your opinion?",
)
VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
)


@cache
def piper_voice(name: str) -> PiperVoice:
    folder = fetch("rhasspy/piper-voices", [f"{name}.onnx.json", f"{name}.onnx"])
    return PiperVoice.load(folder / f"{Path(name).name}.onnx")


def spoken(text: str, voice: str = VOICES[0], steady: bool = False) -> np.ndarray:
    """Synthesise a text, with 0.4 s after each sentence. With `steady`, the output is deterministic."""
    parts, noise_scale = [], 0.0 if steady else None
    settings = SynthesisConfig(noise_scale=noise_scale, noise_w_scale=noise_scale)
    for chunk in piper_voice(voice).synthesize(text, settings):
        parts += [
            resample_poly(chunk.audio_float_array * 0.7, SAMPLE_RATE_HZ, chunk.sample_rate),
            silence(0.4),
        ]
    return np.concatenate([silence(0.3), *parts]).astype(np.float32)


def silence(duration_s: float) -> np.ndarray:
    return np.zeros(int(duration_s * SAMPLE_RATE_HZ), np.float32)


def hiss(rng: np.random.Generator) -> np.ndarray:
    return noise(int(rng.uniform(3, 12) * SAMPLE_RATE_HZ), rng, rng.uniform(0, 2)) * 10 ** rng.uniform(
        -3, -0.7
    )


def _note(pitch_hz: float, duration_s: float, harmonics: int, vibrato: float = 0.0) -> np.ndarray:
    times_s = np.arange(int(duration_s * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    phase = 2 * np.pi * pitch_hz * (times_s + vibrato * np.sin(2 * np.pi * 5.5 * times_s) / 35)
    return sum(np.sin(n * phase) / n for n in range(1, harmonics + 1) if n * pitch_hz < 7500)


def tones(rng: np.random.Generator) -> np.ndarray:
    pitch_hz, harmonics = rng.choice([50, 120, 220, 440, 1000, 2500]), rng.choice([1, 12])
    beeps = [
        np.append(_note(pitch_hz, rng.uniform(0.3, 2), harmonics), silence(rng.uniform(0, 0.5)))
        for _ in range(4)
    ]
    return (0.2 * np.concatenate(beeps)).astype(np.float32)


def music(rng: np.random.Generator) -> np.ndarray:
    """A synthesised tune over chords and a drum."""
    scale, beat_s, beats = np.array([0, 2, 4, 5, 7, 9, 11, 12]), rng.uniform(0.2, 0.5), []
    for _ in range(24):
        tune = _note(262 * 2 ** (rng.choice(scale) / 12), beat_s, 10, vibrato=0.02)
        root_hz = 131 * 2 ** (rng.choice([0, 5, 7]) / 12)
        chord = sum(_note(root_hz * ratio, beat_s, 5) for ratio in (1, 1.26, 1.5))
        fade = np.linspace(0, 1, len(tune))
        beats.append((tune + 0.4 * chord) * np.exp(-3 * fade) + noise(len(tune), rng) * np.exp(-30 * fade))
    return (0.1 * np.concatenate(beats)).astype(np.float32)


def _at(time_s: float) -> int:
    return int(time_s * SAMPLE_RATE_HZ)


def with_pauses(samples: np.ndarray, words: tuple[Word, ...], rng: np.random.Generator) -> np.ndarray:
    """Insert a pause of one to two seconds after one word in eight."""
    cuts = sorted(
        _at(words[i].end_s) for i in rng.choice(len(words) - 1, max(1, len(words) // 8), replace=False)
    )
    parts = np.split(samples, cuts)
    return np.concatenate([piece for part in parts for piece in (part, silence(rng.uniform(1, 2)))][:-1])


def with_repeats(samples: np.ndarray, words: tuple[Word, ...], rng: np.random.Generator) -> np.ndarray:
    """Repeat one word in six, after 0.1 s."""
    parts, done = [], 0
    for index in sorted(rng.choice(len(words), max(1, len(words) // 6), replace=False)):
        parts += [samples[done : _at(words[index].end_s)], silence(0.1)]
        done = _at(words[index].start_s)
    return np.concatenate([*parts, samples[done:]])
