"""Prosodic features: rhythm and pitch range."""

import numpy as np

from speakscore.features.segment import Family, Segment, Values, frames, ratio
from speakscore.languages.en import VOWELS

_MIN_PITCH_FRAMES = 10
_MAX_SEMITONES = 10  # from the median; beyond it lie the tracker's octave errors, and creak


def _rhythm(segment: Segment) -> dict[str, float]:
    values = {}
    vowels_s = np.array([phone.duration_s for phone in segment.phones if phone.symbol in VOWELS])
    if len(vowels_s) > 1:
        pairs_s = np.maximum(vowels_s[1:] + vowels_s[:-1], 1e-9)
        values["vowel_npvi"] = 200 * np.mean(np.abs(np.diff(vowels_s)) / pairs_s)
    if segment.phones:
        values["vowel_share"] = ratio(vowels_s.sum(), sum(p.duration_s for p in segment.phones))
    if len(segment.words) > 1:
        paces_s = np.array([w.duration_s / max(1, segment.language.syllables(w.text)) for w in segment.words])
        values["pace_variation"] = ratio(paces_s.std(), paces_s.mean())
    return values


def _intonation(segment: Segment) -> dict[str, float]:
    hz = np.concatenate([segment.answer.pitch_hz[frames(word)] for word in segment.words])
    semitones = np.sort(12 * np.log2(hz[hz > 0]))
    if len(semitones) < _MIN_PITCH_FRAMES:
        return {}
    semitones = semitones[np.abs(semitones - semitones[len(semitones) // 2]) < _MAX_SEMITONES]
    tenth = len(semitones) // 10
    return {"pitch_range": semitones[-1 - tenth] - semitones[tenth], "pitch_sd": semitones.std()}


def measure(segment: Segment) -> Values:
    return _rhythm(segment) | _intonation(segment)


FAMILY = Family(measure, ("vowel_npvi", "vowel_share", "pace_variation", "pitch_range", "pitch_sd"))
