"""Leaves out other people who talk in the background, before, after or between the candidate's words."""

import numpy as np

from speakscore.asr.causal_vad import CausalSpeech
from speakscore.asr.integrity import shipped_weights
from speakscore.asr.integrity.speaker_embedding import SEGMENT_FRAMES, embeddings, network_input
from speakscore.asr.spectrogram import mel_spectrogram
from speakscore.asr.vad import Speech, frame_power, runs

_QUIETER_DB = 10.0  # than the candidate's loud vowels, throughout a stretch
_FADE_FRAMES = 12  # the weak sounds of a word lie this near to its vowel
_MIN_MAIN_SHARE = 0.2  # less loud speech than this may be an invigilator's, and the quiet speech the answer
# A candidate who turns away from the microphone is still above these, in feature versions 1 and 2.
_SAME_VOICE_COSINES = 0.35, 0.47

# For what is left of a talker beside the stretches that were left out.
_REACH_FRAMES = 125
_SMOOTHING_FRAMES = 5
_JOINED_FRAMES = 10  # on each side of a loud frame
_ONSET_FRAMES = 6
_PEAK_DB = 6.0  # the candidate's phrases peak this far above the talker, or this near their own loud vowels
_FAINT_DB = 30.0


def _widened(mask: np.ndarray, frame_count: int) -> np.ndarray:
    return np.convolve(mask, np.ones(2 * frame_count + 1))[frame_count:-frame_count] > 0


def _voice(mel: np.ndarray, mask: np.ndarray) -> np.ndarray:
    mean = embeddings(network_input(mel, mask), shipped_weights("speaker")).mean(axis=0)
    return mean / np.linalg.norm(mean)


def _other_voices(
    speech: Speech, near: np.ndarray, same_voice_cosine: float
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the quiet stretches of a second or more: those in another voice, and all of them."""
    mask = speech.mask
    other, quiet = np.zeros_like(mask), np.zeros_like(mask)
    stretches = [slice(start, end) for start, end in runs(~near) if mask[start:end].sum() >= SEGMENT_FRAMES]
    if stretches:
        mel = mel_spectrogram(speech.levelled())
        candidate = _voice(mel, mask & near)
        for stretch in stretches:
            quiet[stretch] = mask[stretch]
            if _voice(mel[2 * stretch.start :], mask[stretch]) @ candidate < same_voice_cosine:
                other[stretch] = mask[stretch]
    return other, quiet


def _no_louder_than(talker: np.ndarray, power: np.ndarray, vowel_power: float) -> np.ndarray:
    """The frames near a talker's that belong to no phrase which is clearly louder than the talker."""
    smoothed = np.convolve(power, np.ones(_SMOOTHING_FRAMES) / _SMOOTHING_FRAMES, "same")
    talker_power, ratio = np.percentile(smoothed[talker], 98), 10 ** (_PEAK_DB / 10)
    louder, left = smoothed > talker_power, _widened(talker, _REACH_FRAMES)
    for start, end in runs(_widened(louder, _JOINED_FRAMES)):
        if smoothed[start:end].max() > min(talker_power * ratio, vowel_power / ratio):
            first, last = start + np.flatnonzero(louder[start:end])[[0, -1]]
            left[max(0, first - _ONSET_FRAMES) : last + 1 + _FADE_FRAMES] = False
    return left


def _faint_start(mask: np.ndarray, near: np.ndarray, power: np.ndarray, vowel_power: float) -> np.ndarray:
    """Faint sounds before the answer, which a causal VAD takes for speech until it has heard a louder one."""
    faint = np.zeros_like(mask)
    for start, end in runs(mask):
        if near[start:end].any():
            break
        faint[start:end] = power[start:end].max() < vowel_power * 10 ** (-_FAINT_DB / 10)
    return faint


def without_background(speech: Speech) -> Speech:
    """The speech without the stretches of a second or more that are much quieter and in another voice.

    From feature version 2, what else lies near them and is no louder is left out too.
    """
    mask, power = speech.mask, frame_power(speech.levelled())
    if not mask.any():
        return speech
    vowel_power, is_causal = np.percentile(power[mask], 95), isinstance(speech, CausalSpeech)
    near = _widened(mask & (power > vowel_power * 10 ** (-_QUIETER_DB / 10)), _FADE_FRAMES)
    if (mask & near).sum() < max(SEGMENT_FRAMES, _MIN_MAIN_SHARE * mask.sum()):
        return speech
    dropped, quiet = _other_voices(speech, near, _SAME_VOICE_COSINES[is_causal])
    if is_causal:
        if dropped.any():
            dropped |= _no_louder_than(dropped, power, vowel_power) & ~quiet
        dropped |= _faint_start(mask, near, power, vowel_power)
    return speech.with_mask(mask & ~dropped) if (mask & dropped).any() else speech
