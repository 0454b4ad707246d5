"""Ono's two rates of speech."""

from speakscore.features.segment import Family, Segment, Values, ratio


def measure(segment: Segment) -> Values:
    syllables = sum(segment.language.syllables(word.text) for word in segment.words)
    return {
        "syllable_rate": ratio(syllables, segment.speech_time_s),
        "speech_share": min(1.0, ratio(segment.speech_time_s, segment.bounds.duration_s)),
    }


FAMILY = Family(measure, ("syllable_rate", "speech_share"))
