"""The VAD of feature version 2, whose decisions depend only on the audio so far and a short look ahead.

So the windows that have closed in the first part of a recording are the first windows of the whole, with the
same levelled samples, and can be recognised while the candidate speaks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from speakscore.asr import silero
from speakscore.asr.vad import (
    FRAME_SAMPLES,
    MAX_WINDOW_FRAMES,
    MIN_RUN_FRAMES,
    OFFSET_THRESHOLD,
    ONSET_THRESHOLD,
    SPEECH_PAD_FRAMES,
    Speech,
    at_speech_level,
    by_frame,
    frame_power,
    framed,
    padded_frames,
    runs,
)
from speakscore.asr.window_cache import WindowCache, cache_key
from speakscore.records import pack, unpack

_BLOCK_FRAMES = 40  # Silero's input has one gain for each block, which is a whole number of its chunks
_BLOCK_CHUNKS = _BLOCK_FRAMES * FRAME_SAMPLES // silero.CHUNK_SAMPLES
_BATCH_FRAMES = 12 * _BLOCK_FRAMES
_LOUD_FRAMES = 13  # the power that so many frames reach stands for the speech's, whatever clicks there are
_ONSET_FRAMES = 15  # how long before it reaches the onset threshold a run of speech may start

# A window ends at the first pause that is long enough. The longer the window, the shorter that pause may be.
_WINDOW_FRAMES, _PAUSE_FRAMES = (500, 850), (40, 4)
_CLOSING_PAUSE_FRAMES = 100  # ends a window whatever follows
_FOLLOWING_FRAMES = 60  # after a shorter pause, half of these must be speech: a lone word is often misheard
_QUIET_FRAMES = 7


@dataclass(frozen=True)
class CausalSpeech(Speech):
    """Speech whose samples are as they came. Each window is brought to the fixed level by its own gain."""

    def levelled(self) -> np.ndarray:
        power = frame_power(self.samples)[self.mask].mean()
        return at_speech_level(self.samples - self.samples.mean(), float(power))

    def window_samples(self, window: np.ndarray) -> np.ndarray:
        frames, mask = framed(self.samples)[window], self.mask[window]
        power = (frames[mask] if mask.any() else frames).var(axis=1).mean()
        return at_speech_level((frames - frames.mean()).ravel(), float(power))

    def with_mask(self, mask: np.ndarray) -> Speech:
        return _speech(self.samples, mask, is_whole=True)


def _levelled_chunks(samples: np.ndarray, power: np.ndarray, first: int) -> np.ndarray:
    """Silero's input for the batch from frame `first`, at a gain that follows the loudest half second so far.

    The first batch has one gain, so that the noise before an answer is seldom raised to the level of speech.
    """
    start = first * FRAME_SAMPLES
    batch = samples[max(0, start - silero.CONTEXT_SAMPLES) : start + _BATCH_FRAMES * FRAME_SAMPLES]
    context = 0 if start else silero.CONTEXT_SAMPLES
    padding = -(context + len(batch) - silero.CONTEXT_SAMPLES) % silero.CHUNK_SAMPLES
    chunks, blocks = silero.chunks_of(np.pad(batch, (context, padding))), []
    for number, block in enumerate(np.split(chunks, range(_BLOCK_CHUNKS, len(chunks), _BLOCK_CHUNKS)), 1):
        end = max(first + number * _BLOCK_FRAMES, _BATCH_FRAMES)
        loud = np.sort(power[:end])[-_LOUD_FRAMES:][0]
        offset = samples[(end - _BATCH_FRAMES) * FRAME_SAMPLES : end * FRAME_SAMPLES].mean()
        blocks.append(at_speech_level(block - offset, float(loud) / 4))
    return np.concatenate(blocks)


def _probabilities(samples: np.ndarray, cache: WindowCache | None) -> np.ndarray:
    """Silero's probability for each chunk. The cache holds its progress at the end of each whole batch."""
    size, keys = _BATCH_FRAMES * FRAME_SAMPLES, list[str]()
    probabilities, state, done = np.empty(0, np.float32), silero.INITIAL_STATE, 0
    if cache is not None:
        for end in range(size, len(samples) + 1, size):
            keys.append("vad-" + cache_key(keys[-1:], samples[end - size : end]))
        for count in range(len(keys), 0, -1):
            if packed := cache.get(keys[count - 1]):
                (probabilities, state), done = unpack(tuple[np.ndarray, np.ndarray], packed), count
                break
    power = frame_power(samples)
    for number in range(done, ceil(len(samples) / size)):
        batch, state = silero.advance(_levelled_chunks(samples, power, number * _BATCH_FRAMES), state)
        probabilities = np.concatenate([probabilities, batch])
        if cache is not None and number == len(keys) - 1:
            cache.put(keys[number], pack((probabilities, state)))
    return probabilities


def _speech_mask(samples: np.ndarray, cache: WindowCache | None) -> np.ndarray:
    mask = np.zeros(len(samples) // FRAME_SAMPLES, bool)
    if not len(mask):
        return mask
    probability = by_frame(_probabilities(samples, cache), len(mask))
    for start, end in runs(probability > OFFSET_THRESHOLD):
        onsets = np.flatnonzero(probability[start:end] > ONSET_THRESHOLD)
        if end - start >= MIN_RUN_FRAMES and len(onsets):
            mask[start + max(0, onsets[0] - _ONSET_FRAMES) : end] = True
    return mask


def _pauses(mask: np.ndarray, known_end: float) -> Iterator[tuple[int, int]]:
    """Yield the frame at which to cut and the length of each pause that may end a window.

    It stops at the first pause whose part depends on frames from `known_end` on. That one has length 0.
    """
    for start, end in runs(~mask).tolist():
        cut = start + min((end - start) // 2, SPEECH_PAD_FRAMES)
        if min(end, known_end) - start >= _CLOSING_PAUSE_FRAMES:
            yield cut, _CLOSING_PAUSE_FRAMES
        elif end + _FOLLOWING_FRAMES > known_end:
            yield start, 0
            return
        elif 2 * mask[end : end + _FOLLOWING_FRAMES].sum() >= _FOLLOWING_FRAMES:
            yield cut, end - start
    yield int(min(known_end, len(mask) + 1)), 0


def _quietest(samples: np.ndarray, mask: np.ndarray, frames: np.ndarray) -> int:
    """The index among the frames of the quietest point, by preference in a pause."""
    power = framed(samples)[frames].var(axis=1) * np.where(mask[frames], 1, 0.1)
    return int(np.argmin(np.convolve(power, np.ones(_QUIET_FRAMES), "valid"))) + _QUIET_FRAMES // 2


def _windows(samples: np.ndarray, mask: np.ndarray, is_whole: bool) -> Iterator[np.ndarray]:
    """Yield the windows. Of a recording that goes on, only those that no later audio can change."""
    frames, start = padded_frames(mask), 0
    known_end = np.inf if is_whole else len(mask) - _ONSET_FRAMES
    for cut, pause_frames in _pauses(mask, known_end):
        # Frames just before an undecided point may yet become the margin of later speech.
        end = int(np.searchsorted(frames, cut if pause_frames or is_whole else cut - SPEECH_PAD_FRAMES))
        while end - start > MAX_WINDOW_FRAMES:
            earliest = start + _WINDOW_FRAMES[0]
            latest = start + MAX_WINDOW_FRAMES - _FOLLOWING_FRAMES
            quietest = earliest + _quietest(samples, mask, frames[earliest:latest])
            yield frames[start:quietest]
            start = quietest
        if pause_frames >= np.interp(end - start, _WINDOW_FRAMES, _PAUSE_FRAMES, left=np.inf):
            yield frames[start:end]
            start = end
    if is_whole and start < len(frames):
        yield frames[start:]


def _speech(samples: np.ndarray, mask: np.ndarray, is_whole: bool) -> Speech:
    if not mask.any():
        return Speech(samples, mask, ())
    return CausalSpeech(samples, mask, tuple(_windows(samples, mask, is_whole)))


def find_speech_causally(samples: np.ndarray, cache: WindowCache | None = None) -> Speech:
    return _speech(samples, _speech_mask(samples, cache), is_whole=True)


def find_speech_so_far(samples: np.ndarray, cache: WindowCache | None = None) -> Speech:
    """The speech in the first part of a recording, with only the windows that have closed."""
    frame_count = len(samples) // FRAME_SAMPLES // _BLOCK_FRAMES * _BLOCK_FRAMES
    samples = samples[: frame_count * FRAME_SAMPLES if frame_count >= _BATCH_FRAMES else 0]
    return _speech(samples, _speech_mask(samples, cache), is_whole=False)
