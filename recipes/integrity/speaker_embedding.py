"""Builds the speaker embeddings' weights: `python -m recipes.integrity.speaker_embedding`."""

from collections.abc import Iterator

import numpy as np
from safetensors.numpy import save_file
from scipy import signal

from recipes.degrade import generator
from recipes.integrity.speaker_network import train
from recipes.integrity.speakers import (
    Speaker,
    fitted_speakers,
    on_random_channel,
    read_speech,
)
from speakscore.asr.integrity import weights_file
from speakscore.asr.integrity.speaker_embedding import SEGMENT_FRAMES, network_input
from speakscore.asr.spectrogram import mel_spectrogram
from speakscore.asr.vad import FRAME_SAMPLES

_SPEEDS = (10, 9, 11)  # in tenths; a voice at another speed stands for another speaker
_CHANNELS = 3
_MOST_SEGMENTS = 90


def _utterances(speaker: Speaker) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the samples and speech mask of 4 s of speech or more at a time, without long silences."""
    samples, masks, total = [], [], 0
    for speech in map(read_speech, speaker.files):
        samples += [speech.window_samples(window) for window in speech.windows]
        masks += [speech.mask[window] for window in speech.windows]
        if (count := sum(map(np.sum, masks))) >= 4 * SEGMENT_FRAMES:
            yield np.concatenate(samples), np.concatenate(masks)
            samples, masks, total = [], [], total + count
        if total > _MOST_SEGMENTS * SEGMENT_FRAMES:
            return


def _voices(speaker: Speaker) -> list[list[np.ndarray]]:
    """Return for each speed the network's input as recorded, and then on random channels."""
    rng, utterances, voices = generator(speaker.name), list(_utterances(speaker)), []
    for speed in _SPEEDS if utterances else ():
        inputs = []
        for samples, mask in utterances:
            samples = signal.resample_poly(samples, 10, speed).astype(np.float32)
            mask = mask[np.arange(len(samples) // FRAME_SAMPLES) * speed // 10]
            versions = [samples, *(on_random_channel(samples, rng) for _ in range(_CHANNELS - 1))]
            inputs.append([network_input(mel_spectrogram(version), mask) for version in versions])
        voices.append([np.concatenate(rows, dtype=np.float16) for rows in zip(*inputs, strict=True)])
    return voices


if __name__ == "__main__":
    weights = train([voice for speaker in fitted_speakers() for voice in _voices(speaker)])
    save_file({k: np.ascontiguousarray(v, np.float16) for k, v in weights.items()}, weights_file("speaker"))
