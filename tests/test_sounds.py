import numpy as np
import pytest

from speakscore.languages.en import PHONES
from speakscore.result import ReadWord, ScoredPhone
from speakscore.sounds import recurring_errors
from tests.support.phones import pronounced

RIGHT = ", ".join(["bed B EH D, moon M UW N"] * 8)


def notes(script):
    return pronounced(f"{script}, {RIGHT}").feedback.sounds


def test_a_recurring_error_is_named_with_its_words():
    [note] = pronounced().feedback.sounds
    assert note.model_dump() == {"phone": "TH", "ipa": "θ", "heard": "S", "heard_ipa": "s"} | {
        "words": ["think", "three", "worth"],
        "count": 3,
        "share": 1,
    }


def test_the_commonest_and_most_consistent_come_first_and_do_not_hide_the_others():
    found = notes(
        "Cat K AE T-, hat HH AE T-, tea T IY, red R>L EH D, run R>L AH N, row R>W OW, ray R? EY, "
        "van V>B AE N, vow V>W AW, vie V>F AY"
    )
    assert [(note.phone, note.heard, note.missing, note.share) for note in found] == [
        ("R", "L", False, 1),
        ("V", None, False, 1),
        ("T", None, True, 0.67),
    ]


@pytest.mark.parametrize(
    "script",
    [
        "think TH>S IH NG K",
        "um AH? M, uh AH?, um AH? M",
        ", ".join(["Siobhan S>SH IY, see S IY, so S OW"] * 4),
    ],
    ids=["once", "fillers", "one name"],
)
def test_what_is_no_recurring_error(script):
    assert notes(script) == []


def test_a_near_miss_counts_and_a_misread_word_does_not():
    words = pronounced(
        f"think TH>S IH NG K, thin TH>S IH N, cat K? AE? T?, tack T? AE? K?, {RIGHT}"
    ).reading.words
    for word in words[:4]:
        word.miscue = "substituted"
    assert [note.phone for note in recurring_errors(words)] == ["TH"]


@pytest.mark.parametrize("rate", [0.01, 0.1, 0.4, 1.0])
def test_errors_that_fall_at_random_are_seldom_called_recurring(rate):
    rng, named = np.random.default_rng(0), 0
    for _ in range(40):
        phones = [
            ScoredPhone(phone=symbol, ipa="", start_s=0, end_s=0, score=0, wrong=rng.random() < rate)
            for symbol in rng.choice(PHONES, 300)
        ]
        named += bool(recurring_errors(ReadWord(text=str(n), phones=[p]) for n, p in enumerate(phones)))
    assert named <= 8
