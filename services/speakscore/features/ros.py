"""Ono's two rates of speech."""

from speakscore.features.stretch import Family, Stretch, Values, ratio


def measure(stretch: Stretch) -> Values:
    syllables = sum(stretch.language.syllables(word.text) for word in stretch.words)
    return {
        "syllable_rate": ratio(syllables, stretch.speech_time_s),
        "speech_share": min(1.0, ratio(stretch.speech_time_s, stretch.bounds.duration_s)),
    }


FAMILY = Family(measure, ("syllable_rate", "speech_share"))
