"""The corpora's recordings by speaker, and the channels that the integrity checks must see through."""

import csv
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy import signal

from recipes import degrade
from recipes.corpus import DATA
from speakscore.asr.vad import Speech, find_speech
from speakscore.audio.decoding import decode

TRAINING_TABLES = ("speechocean762/train", "librispeech/train", "commonvoice-en/clips")
REPORTING_TABLES = ("speechocean762/dev", "librispeech/dev")
_HOLD_OUT_EVERY = 6


@dataclass(frozen=True)
class Speaker:
    name: str
    group: tuple[str, str, bool]  # the corpus and, where it gives them, the gender and whether a child
    files: tuple[Path, ...]
    texts: tuple[str, ...]


@cache
def speakers(table: str) -> list[Speaker]:
    path, found = DATA / f"{table}.csv", []
    with path.open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["speaker"])
    for name, group in groupby(rows, lambda row: row["speaker"]):
        clips, corpus = list(group), path.parent.name
        kind = corpus, clips[0].get("gender", ""), int(clips[0].get("age", 18)) < 18
        files, texts = zip(*((path.parent / clip["audio"], clip["text"]) for clip in clips), strict=True)
        found.append(Speaker(f"{corpus}-{name}", kind, files, texts))
    return found


def held_out_speakers() -> list[Speaker]:
    """The training speakers that no weights are fitted on, so that thresholds can be chosen on them."""
    return [speaker for table in TRAINING_TABLES[:2] for speaker in speakers(table)[::_HOLD_OUT_EVERY]]


def fitted_speakers() -> list[Speaker]:
    held_out = held_out_speakers()
    return [speaker for table in TRAINING_TABLES for speaker in speakers(table) if speaker not in held_out]


def read_speech(file: Path) -> Speech:
    return find_speech(decode(file.read_bytes()))


def filtered(samples: np.ndarray, positions: np.ndarray, gains_db: np.ndarray) -> np.ndarray:
    """Apply a frequency response, given at positions from 0 to 1 of the band."""
    taps = signal.firwin2(129, positions, 10 ** (gains_db / 20)).astype(np.float32)
    return signal.oaconvolve(samples, taps, "same").astype(np.float32)


def on_random_microphone(samples: np.ndarray, sd_db: float, rng: np.random.Generator) -> np.ndarray:
    return filtered(samples, np.linspace(0, 1, 9) ** 1.7, rng.normal(0, sd_db, 9))


def on_random_channel(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each speaker of the corpora has a room and a microphone of their own, which must not identify them."""
    if rng.random() < 0.45:
        samples = degrade.in_room(samples, rng.uniform(0.15, 0.6), rng)
    if rng.random() < 0.6:
        samples = degrade.with_noise(samples, rng.uniform(12, 32), rng, rng.choice([0, 0.5, 1, 1.5]))
    samples = on_random_microphone(samples, 4, rng)
    return degrade.telephone(samples / 2) if rng.random() < 0.25 else samples
