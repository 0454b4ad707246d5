"""Filled pauses and repeats. Whisper leaves most of them out, so speech without a word is evidence too."""

from collections.abc import Sequence

import numpy as np

from speakscore.audio.pitch import FRAME_S
from speakscore.features.segment import Family, Segment, Values, at_least, frames, ratio

_MIN_FILLED_PAUSE_S = 0.2  # less than this is the edge of a word, or the VAD's delay
_PHRASE_WORDS = 3


def _immediate_repeats(tokens: Sequence[str]) -> int:
    """The number of words that repeat the one, two or three words just before them."""
    repeated: set[int] = set()
    for size in range(1, _PHRASE_WORDS + 1):
        for start in range(size, len(tokens) - size + 1):
            if tokens[start : start + size] == tokens[start - size : start]:
                repeated.update(range(start, start + size))
    return len(repeated)


def _words_in_repeated_phrases(tokens: Sequence[str]) -> int:
    seen, repeated = set(), set[int]()
    for start in range(len(tokens) - _PHRASE_WORDS + 1):
        phrase = tuple(tokens[start : start + _PHRASE_WORDS])
        if phrase in seen:
            repeated.update(range(start, start + _PHRASE_WORDS))
        seen.add(phrase)
    return len(repeated)


def measure(segment: Segment) -> Values:
    count = max(len(segment.tokens), 1)
    wordless = [gap for gap in segment.wordless_speech if at_least(gap.duration_s, _MIN_FILLED_PAUSE_S)]
    # Voicing tells "uh" from a breath, or from a short pause that the VAD bridged.
    voiced_s = [np.count_nonzero(segment.answer.pitch_hz[frames(gap)]) * FRAME_S for gap in wordless]
    untranscribed = sum(at_least(duration_s, _MIN_FILLED_PAUSE_S) for duration_s in voiced_s)
    return {
        "filled_pause_rate": (len(segment.spoken) - len(segment.tokens) + untranscribed) / count,
        "unaligned_share": ratio(sum(gap.duration_s for gap in wordless), segment.speech_time_s),
        "repeat_rate": _immediate_repeats(segment.tokens) / count,
        "repeated_share": _words_in_repeated_phrases(segment.tokens) / count,
    }


FAMILY = Family(measure, ("filled_pause_rate", "unaligned_share", "repeat_rate", "repeated_share"))
