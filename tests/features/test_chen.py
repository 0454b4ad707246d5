import math

import pytest

from speakscore.features.chen import reference_vowel_lengths
from speakscore.languages.en import VOWELS
from speakscore.records import Phone, Word
from tests.support.measured import evenly, features_of, measures_of, recognised


def test_timing_features_leave_out_the_silence_at_both_ends():
    words = [
        Word("The", 1.0, 1.2),
        Word("cat", 1.3, 1.7),  # after 0.1 s, which is no silence
        Word("saw", 1.9, 2.3),
        Word("the", 3.1, 3.3),
        Word("dog.", 3.3, 4.1),
    ]
    measures = features_of(recognised(words, 9.0)).measures
    expected = {
        "wdpchk": 5 / 3,
        "wpsec": 5 / 2.0,
        "silpwd": 1.0 / 5,
        "silmean": 0.5,
        "longpmn": 0.8,
        "longpfreq": 1 / 5,
        "tpsec": 4 / 2.0,
        "tpsecutt": 4 / 3.1,
    }
    assert {name: measures[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("gap_s", "silent", "long"),
    [(0.14, False, False), (0.15, True, False), (0.49, True, False), (0.5, True, True)],
)
def test_a_gap_at_a_limit_counts(gap_s, silent, long):
    measures = features_of(recognised(evenly("a b c d e f g h", 0.31, gap_s))).measures
    assert measures["wdpchk"] == (1 if silent else 8)
    assert measures["silmean"] == pytest.approx(gap_s * silent)
    assert measures["longpfreq"] == 7 / 8 * long


def test_pronunciation_features_come_from_the_phones():
    see = Word("see", 0.0, 0.4, phones=(Phone("S", 0.0, 0.1, -2.0), Phone("IY", 0.1, 0.4, -4.0)))
    it = Word("it!", 0.8, 1.0, phones=(Phone("IH", 0.8, 0.9, -1.0), Phone("T", 0.9, 1.0, -5.0)))
    measures = features_of(recognised([see, it])).measures
    reference = reference_vowel_lengths()
    assert measures["l6"] == pytest.approx((-12 / 0.6) / (5 / 1.0))
    assert measures["vowel_shift"] == pytest.approx(
        (abs(1.5 - reference["IY"]) + abs(0.5 - reference["IH"])) / 2
    )
    assert measures["vowel_npvi"] == pytest.approx(100)
    assert measures["vowel_share"] == pytest.approx(0.4 / 0.6)


def test_the_reference_has_every_vowel_and_long_diphthongs():
    reference = reference_vowel_lengths()
    assert set(reference) == VOWELS
    assert reference["AH"] < 1 < reference["AY"]


def test_the_language_model_prefers_grammar():
    right = measures_of("I would like to go home")["lmscore"]
    assert right > measures_of("home go to like would I")["lmscore"] + 1
    assert right == measures_of("i WOULD, um, like to go home.")["lmscore"]
    assert measures_of("xqzzy")["lmscore"] == pytest.approx(math.log(1e-9))
