"""Leaves out other people who talk in the background, before, after or between the candidate's words."""

import numpy as np

from speakscore.asr.integrity import shipped_weights
from speakscore.asr.integrity.speaker_embedding import SEGMENT_FRAMES, embeddings, network_input
from speakscore.asr.spectrogram import mel_spectrogram
from speakscore.asr.vad import Speech, frame_power, runs

_QUIETER_DB = 10.0  # than the candidate's loud vowels, throughout a stretch
_FADE_FRAMES = 12  # the weak sounds of a word lie this near to its vowel
_MIN_MAIN_SHARE = 0.2  # less loud speech than this may be an invigilator's, and the quiet speech the answer
_SAME_VOICE_COSINE = 0.35  # a candidate who turns away from the microphone is still above it


def _voice(mel: np.ndarray, mask: np.ndarray) -> np.ndarray:
    mean = embeddings(network_input(mel, mask), shipped_weights("speaker")).mean(axis=0)
    return mean / np.linalg.norm(mean)


def without_background(speech: Speech) -> Speech:
    """The speech without the stretches of a second or more that are much quieter and in another voice."""
    mask, power = speech.mask, frame_power(speech.samples)
    if not mask.any():
        return speech
    loud = mask & (power > np.percentile(power[mask], 95) * 10 ** (-_QUIETER_DB / 10))
    near = np.convolve(loud, np.ones(2 * _FADE_FRAMES + 1))[_FADE_FRAMES:-_FADE_FRAMES] > 0
    stretches = [slice(start, end) for start, end in runs(~near) if mask[start:end].sum() >= SEGMENT_FRAMES]
    main = mask & near
    if not stretches or main.sum() < max(SEGMENT_FRAMES, _MIN_MAIN_SHARE * mask.sum()):
        return speech
    mel, kept = mel_spectrogram(speech.samples), mask.copy()
    candidate = _voice(mel, main)
    for stretch in stretches:
        if _voice(mel[2 * stretch.start :], mask[stretch]) @ candidate < _SAME_VOICE_COSINE:
            kept[stretch] = False
    return speech if np.array_equal(kept, mask) else speech.with_mask(kept)
