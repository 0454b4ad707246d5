"""Decides whether a recording holds two voices, and when the one that says less is heard."""

from collections.abc import Mapping

import numpy as np

from speakscore.asr.integrity.speaker_embedding import SEGMENT_FRAMES, embeddings, network_input
from speakscore.asr.vad import runs
from speakscore.records import FRAME_S, Interval

MIN_SEGMENTS = 4  # of each voice
# Both were chosen on training speakers that the network was not fitted on.
_MIN_DISTANCE = 0.23
_SHRINKAGE_SEGMENTS = 5  # a few seconds of one voice can be far from the rest by chance


def _best_range(cosines: np.ndarray) -> np.ndarray:
    """Mark the run of segments that, set apart from the rest, explains the most variance."""
    count = len(cosines)
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1, keepdims=True) + cosines.mean()
    sums = np.pad(centred.cumsum(axis=0, dtype=float).cumsum(axis=1), (1, 0))
    start, end = np.triu_indices(count + 1, MIN_SEGMENTS)
    size = end - start
    inside = sums[end, end] - 2 * sums[start, end] + sums[start, start]
    gain = inside / (size * np.maximum(count - size, 1))
    best = np.argmax(np.where(count - size >= MIN_SEGMENTS, gain, -np.inf))
    return (start[best] <= np.arange(count)) & (np.arange(count) < end[best])


def _mean_cosines(cosines: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Return each segment's mean cosine with the chosen ones, itself left out."""
    return (cosines @ chosen - chosen * cosines.diagonal()) / (chosen.sum() - chosen)


def _reassigned(cosines: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give each segment, with its neighbours, to the nearer voice, which finds further turns of either."""
    to_second, to_first = _mean_cosines(cosines, second), _mean_cosines(cosines, ~second)
    preference = to_second - to_first - (to_second[second].mean() - to_first[~second].mean()) / 2
    moved = np.convolve(preference, np.ones(3), "same") > 0
    return moved if MIN_SEGMENTS <= moved.sum() <= len(moved) - MIN_SEGMENTS else second


def split_voices(vectors: np.ndarray) -> tuple[float, np.ndarray]:
    """Split the segments in two. Return the cosine distance between the parts, and a mask of the smaller."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = units @ units.T
    second = _reassigned(cosines, _best_range(cosines))
    second = second if second.mean() <= 0.5 else ~second
    to_second, to_first = _mean_cosines(cosines, second), _mean_cosines(cosines, ~second)
    within = max(0.1, (to_second[second].mean() + to_first[~second].mean()) / 2)
    size = second.sum() * (~second).mean()
    return float((1 - to_first[second].mean() / within) * size / (size + _SHRINKAGE_SEGMENTS)), second


def find_second_voice(
    mel: np.ndarray, speech_mask: np.ndarray, weights: Mapping[str, np.ndarray]
) -> tuple[Interval, ...]:
    frames = np.flatnonzero(speech_mask)
    if len(frames) < 2 * MIN_SEGMENTS * SEGMENT_FRAMES:
        return ()
    distance, second = split_voices(embeddings(network_input(mel, speech_mask), weights))
    if distance < _MIN_DISTANCE:
        return ()
    turns = frames[runs(second) * SEGMENT_FRAMES - [0, 1]].tolist()
    return tuple(Interval(first * FRAME_S, (last + 1) * FRAME_S) for first, last in turns)
