"""Chen's eleven features of fluency, vocabulary, grammar and pronunciation."""

import json
import math
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

from speakscore.extras import is_installed
from speakscore.features.language_model import log_probability_per_word
from speakscore.features.segment import Family, Segment, Values, at_least, ratio
from speakscore.languages.en import VOWELS
from speakscore.records import Phone

SILENCE_S = 0.15
LONG_PAUSE_S = 0.5
VOWEL_REFERENCE = Path(__file__).with_name("vowel_reference.json")


def _mean(values: list[float]) -> float:
    return ratio(math.fsum(values), len(values))


def relative_vowel_lengths(phones: Iterable[Phone]) -> list[tuple[str, float]]:
    """Each vowel, with its duration over the mean duration of the vowels."""
    vowels = [phone for phone in phones if phone.symbol in VOWELS]
    mean_s = _mean([vowel.duration_s for vowel in vowels])
    return [(vowel.symbol, ratio(vowel.duration_s, mean_s)) for vowel in vowels]


@cache
def reference_vowel_lengths() -> dict[str, float]:
    return json.loads(VOWEL_REFERENCE.read_bytes())["relative_lengths"]


def _pronunciation(segment: Segment, utterance_s: float) -> dict[str, float]:
    values = {}
    if segment.phones:
        aligned_s = sum(word.duration_s for word in segment.words if word.phones)
        letters = sum(character.isalpha() for spoken in segment.spoken for character in spoken)
        likelihood_per_s = ratio(sum(phone.log_likelihood for phone in segment.phones), aligned_s)
        values["l6"] = ratio(likelihood_per_s, ratio(letters, utterance_s))
    if vowels := relative_vowel_lengths(segment.phones):
        reference = reference_vowel_lengths()
        values["vowel_shift"] = _mean([abs(length - reference[symbol]) for symbol, length in vowels])
    return values


def measure(segment: Segment) -> Values:
    words, count, distinct = segment.words, len(segment.tokens), len(set(segment.tokens))
    utterance_s = words[-1].end_s - words[0].start_s
    gaps = [after.start_s - before.end_s for before, after in pairwise(words)]
    silences = [gap for gap in gaps if at_least(gap, SILENCE_S)]
    long_pauses = [gap for gap in gaps if at_least(gap, LONG_PAUSE_S)]
    values = {
        "wdpchk": count / (len(silences) + 1),
        "wpsec": ratio(count, segment.word_time_s),
        "silpwd": sum(silences) / max(count, 1),
        "silmean": _mean(silences),
        "longpmn": _mean(long_pauses),
        "longpfreq": len(long_pauses) / max(count, 1),
        "tpsec": ratio(distinct, segment.word_time_s),
        "tpsecutt": ratio(distinct, utterance_s),
    }
    if count and segment.language.code == "en" and is_installed("pocketsphinx"):
        values["lmscore"] = log_probability_per_word(segment.tokens)
    return values | _pronunciation(segment, utterance_s)


FAMILY = Family(
    measure,
    (
        *("wdpchk", "wpsec", "silpwd", "silmean", "longpmn", "longpfreq"),
        *("tpsec", "tpsecutt", "lmscore", "l6", "vowel_shift"),
    ),
)
