import hashlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.languages.en import PHONES, VOWELS, dictionary_lines, listed_pronunciations
from speakscore.languages.lexicon import in_dictionary, pronunciations, stressed_syllables


def ways(word):
    return [" ".join(phones) for phones in pronunciations(word)]


@pytest.mark.parametrize(
    ("word", "american", "other"),
    [
        ("Father,", "F AA DH ER", "F AA DH AH"),
        ("here", "HH IH R", "HH IH AH"),
        ("baths", "B AE TH S", "B AA TH S"),
        ("stop", "S T AA P", "S T AO P"),
        ("thought", "TH AO T", "TH AA T"),
        ("student", "S T UW D AH N T", "S T Y UW D AH N T"),
        ("hurry", "HH ER IY", "HH AH R IY"),
        ("secretary", "S EH K R AH T EH R IY", "S EH K R AH T R IY"),
        ("missile", "M IH S AH L", "M IH S AY L"),
        ("scheduled", "S K EH JH UH L D", "SH EH D Y UW L D"),
        ("garages", "G ER AA ZH IH Z", "G AE R IH JH IH Z"),
        ("twenty-four", "T W EH N T IY F AO R", "T W EH N T IY F AO"),
        ("her", "HH ER", "ER"),
        ("and", "AH N D", "AH N"),
    ],
)
def test_the_american_pronunciation_is_first_and_other_accents_follow(word, american, other):
    assert ways(word)[0] == american
    assert other in ways(word)[1:]


@pytest.mark.parametrize(
    "pair",
    [
        *("think sink", "three tree", "right light", "very berry", "ship sheep", "full fool", "live leave"),
        *("last lass", "cats cat", "walked walk", "there they", "walk work", "nice niece", "get git"),
    ],
)
def test_no_variant_forgives_a_learners_error(pair):
    first, second = pair.split()
    assert not set(ways(first)) & set(ways(second))


@pytest.mark.parametrize(
    ("word", "phones"), [("gas", "G AA S"), ("classic", "K L AA S IH K"), ("noon", "N Y UW N")]
)
def test_a_british_rule_keeps_to_its_words(word, phones):
    assert phones not in ways(word)


@pytest.mark.parametrize(
    ("word", "syllables"),
    [
        *(("cat", (0,)), ("banana", (1,)), ("hotel", (1,)), ("July", (1,)), ("information", (2,))),
        *(("present", (0, 1)), ("thirteen", (1, 0)), ("afternoon", (2, 0)), ("garage", (1, 0))),
        *(("prioritised", (1,)), ("kertomobile", ()), ("twenty-four", ())),
    ],
)
def test_stressed_syllables(word, syllables):
    assert stressed_syllables(word, pronunciations(word)[0]) == syllables


def test_a_word_is_known_by_its_stem_or_its_american_spelling():
    assert all(map(in_dictionary, ["Podcasts", "manoeuvres", "teapot's", "21"]))
    assert ways("podcasts")[0].endswith("S T S")
    assert not any(map(in_dictionary, ["kertomobile", "..."]))


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("blaiting", "B L EY T IH NG"),
        ("snibe's", "S N AY B Z"),
        ("phrelicious", "F R IH L IH SH AH S"),
        ("nhs", "EH N EY CH EH S"),
    ],
)
def test_an_unknown_word_is_guessed_from_its_spelling(word, phones):
    assert not in_dictionary(word)
    assert phones in ways(word)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text(max_size=20) | st.sampled_from(dictionary_lines()[::50]).map(lambda line: line.split()[0]))
def test_any_word_has_pronunciations_whose_stress_is_on_their_syllables(word):
    assert pronunciations(word)
    for phones in pronunciations(word):
        assert phones and set(phones) <= set(PHONES)
        assert all(
            syllable < sum(p in VOWELS for p in phones) for syllable in stressed_syllables(word, phones)
        )


def test_feature_version_1_keeps_its_entries():
    words = sorted({line.split()[0].partition("(")[0] for line in dictionary_lines()})
    listing = repr([(word, listed_pronunciations(word)) for word in words])
    assert hashlib.sha256(listing.encode()).hexdigest().startswith("1277fb6842afa48a")
