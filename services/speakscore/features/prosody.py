"""Rhythm and pitch range."""

import numpy as np

from speakscore.features.stretch import Family, Stretch, Values, frames, ratio
from speakscore.languages.en import VOWELS

_MIN_PITCH_FRAMES = 10
_FARTHEST_SEMITONES = 10  # from the median; beyond it lie the tracker's octave errors, and creak


def _rhythm(stretch: Stretch) -> dict[str, float]:
    values = {}
    vowels_s = np.array([phone.duration_s for phone in stretch.phones if phone.symbol in VOWELS])
    if len(vowels_s) > 1:
        pairs_s = np.maximum(vowels_s[1:] + vowels_s[:-1], 1e-9)
        values["vowel_npvi"] = 200 * np.mean(np.abs(np.diff(vowels_s)) / pairs_s)
    if stretch.phones:
        values["vowel_share"] = ratio(vowels_s.sum(), sum(p.duration_s for p in stretch.phones))
    if len(stretch.words) > 1:
        paces_s = np.array([w.duration_s / max(1, stretch.language.syllables(w.text)) for w in stretch.words])
        values["pace_variation"] = ratio(paces_s.std(), paces_s.mean())
    return values


def _melody(stretch: Stretch) -> dict[str, float]:
    hz = np.concatenate([stretch.answer.pitch_hz[frames(word)] for word in stretch.words])
    semitones = np.sort(12 * np.log2(hz[hz > 0]))
    if len(semitones) < _MIN_PITCH_FRAMES:
        return {}
    semitones = semitones[np.abs(semitones - semitones[len(semitones) // 2]) < _FARTHEST_SEMITONES]
    tenth = len(semitones) // 10
    return {"pitch_range": semitones[-1 - tenth] - semitones[tenth], "pitch_sd": semitones.std()}


def measure(stretch: Stretch) -> Values:
    return _rhythm(stretch) | _melody(stretch)


FAMILY = Family(measure, ("vowel_npvi", "vowel_share", "pace_variation", "pitch_range", "pitch_sd"))
