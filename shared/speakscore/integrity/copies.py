"""Decides from their landmarks whether two recordings are copies of one."""

from dataclasses import dataclass

import numpy as np

from speakscore.records import Interval, Landmarks

_MAX_DIFFERENT_BITS = 16  # of 64; unrelated landmarks differ in 32
_MAX_JITTER_CS = 1
# Each landmark gives this many points less the bits that differ. Two that are all but equal are enough,
# and a single one never is: a word said twice can come close.
_POINTS, _MIN_POINTS = 24, 44
_MIN_SHARE = 0.4  # of the shorter recording's landmarks
_SYLLABLE_S = 0.3


@dataclass(frozen=True)
class Copy:
    """Where the shared speech lies in each recording."""

    part: Interval
    other_part: Interval


def _extent(times_cs: np.ndarray) -> Interval:
    return Interval(max(0.0, times_cs.min() / 100 - _SYLLABLE_S), times_cs.max() / 100 + _SYLLABLE_S)


def find_copy(landmarks: Landmarks, other: Landmarks) -> Copy | None:
    """Look for like landmarks at one time offset, or at several if pauses have been cut out."""
    distances = np.bitwise_count(landmarks.codes[:, None] ^ other.codes)
    here, there = np.nonzero(distances <= _MAX_DIFFERENT_BITS)
    offsets = landmarks.times_cs[here].astype(int) - other.times_cs[there]
    order = np.argsort(offsets)
    here, there, offsets = here[order], there[order], offsets[order]
    points = np.concatenate([[0], np.cumsum(_POINTS - distances[here, there].astype(int))])
    first = np.searchsorted(offsets, offsets - _MAX_JITTER_CS)
    end = np.searchsorted(offsets, offsets + _MAX_JITTER_CS, "right")
    agreed = points[end] - points[first] >= _MIN_POINTS
    matched = np.unique(here[agreed])
    if len(matched) < _MIN_SHARE * min(distances.shape):
        return None
    return Copy(_extent(landmarks.times_cs[matched]), _extent(other.times_cs[there[agreed]]))
