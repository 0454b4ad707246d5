from speakscore.cli.views.sounds import sound_details
from tests.support.phones import pronounced
from tests.support.stored import scored


def test_wrong_sounds_and_stress_are_listed_in_ipa():
    assert dict(sound_details(pronounced())) == {
        "Wrong sounds": "think (/θ/ as /s/); three (/θ/ as /s/); worth (/θ/ as /s/); lot (/t/ not said)",
        "Wrong stress": "bananas /bənˈænəz/ (on syllable 1, not 2)",
        "Recurring errors": "/θ/ as /s/ in think, three, worth",
    }


def test_a_long_list_is_cut_short_and_a_result_without_phones_has_none():
    many = pronounced(", ".join(f"w{n} T?" for n in range(20)), read=False)
    assert dict(sound_details(many))["Wrong sounds"].endswith("w5 (/t/); and 14 more")
    assert not any(dict(sound_details(scored())).values())


def test_no_error_is_listed_in_a_word_that_may_be_misheard():
    result = pronounced("lot L AA T-, tea T? IY", read=False)
    result.transcript.words[0].uncertain = True
    assert dict(sound_details(result))["Wrong sounds"] == "tea (/t/)"
