"""Answers of one voice and of two, joined from read sentences. Both voices share one room, noise and band."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np

from recipes import degrade
from recipes.integrity.speakers import Speaker, filtered, read_speech
from speakscore.asr.vad import FRAME_SAMPLES, Speech, framed
from speakscore.records import FRAME_S


def _in_noisy_room(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return degrade.with_noise(degrade.in_room(samples, 0.3, rng), 20, rng, 1)


CHANNELS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "as recorded": lambda samples, _: samples,
    "a room, noise at 20 dB": _in_noisy_room,
    "that by telephone": lambda samples, rng: degrade.telephone(_in_noisy_room(samples, rng) / 2),
}


@dataclass(frozen=True)
class Mixture:
    samples: np.ndarray
    speakers: tuple[Speaker, ...]
    second_s: float = 0.0  # of the second speaker's speech
    same_spectrum: bool = False


@cache
def _sentences(speaker: Speaker) -> list[Speech]:
    return [read_speech(file) for file in speaker.files]


def _taken(speaker: Speaker, speech_s: float, rng: np.random.Generator) -> list[Speech]:
    """Draw sentences until they hold this much speech. All are at one level."""
    drawn = [_sentences(speaker)[n] for n in rng.permutation(len(speaker.files))]
    return drawn[: 1 + np.searchsorted(np.cumsum([s.mask.sum() * FRAME_S for s in drawn]), speech_s)]


def _spectrum_db(sentences: Sequence[Speech]) -> np.ndarray:
    frames = np.concatenate([framed(sentence.samples)[sentence.mask] for sentence in sentences])
    power = (np.abs(np.fft.rfft(frames * np.hanning(FRAME_SAMPLES))) ** 2).mean(axis=0)
    return np.convolve(np.pad(10 * np.log10(power), 6, "edge"), np.hanning(13) / 6, "valid")


def one_voice(speakers: Sequence[Speaker], count: int, rng: np.random.Generator) -> Iterator[Mixture]:
    """Each has 10 to 45 s of speech."""
    for number in range(count):
        speaker = speakers[number % len(speakers)]
        sentences = _taken(speaker, rng.uniform(10, 45), rng)
        yield Mixture(np.concatenate([sentence.samples for sentence in sentences]), (speaker,))


def two_voices(speakers: Sequence[Speaker], count: int, rng: np.random.Generator) -> Iterator[Mixture]:
    """Two speakers of one corpus, of whom the second says 6 to 15 s, in one turn or two, beside 12 to 25 s.

    Every other pair is of one gender and age group. In two pairs of four the second is filtered to the
    long-term spectrum of the first, which takes away their microphones' difference and some of their voices'.
    """
    for number in range(count):
        shared = slice(None) if number % 2 else slice(1)
        pairs = [(a, b) for a, b in permutations(speakers, 2) if a.group[shared] == b.group[shared]]
        first, second = pairs[rng.integers(len(pairs))]
        main, guest = _taken(first, rng.uniform(12, 25), rng), _taken(second, rng.uniform(6, 15), rng)
        parts, inserted = [s.samples for s in main], [s.samples for s in guest]
        if same_spectrum := number % 4 > 1:
            gains_db = np.clip(_spectrum_db(main) - _spectrum_db(guest), -20, 20)
            inserted = [filtered(samples, np.linspace(0, 1, len(gains_db)), gains_db) for samples in inserted]
        for turn in np.array_split(np.arange(len(inserted)), min(len(inserted), rng.integers(1, 3))):
            parts.insert(rng.integers(len(parts) + 1), np.concatenate([inserted[n] for n in turn]))
        second_s = sum(sentence.mask.sum() for sentence in guest) * FRAME_S
        yield Mixture(np.concatenate(parts), (first, second), second_s, same_spectrum)
