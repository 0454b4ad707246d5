"""A result's wrong sounds and stress, as a few lines in IPA."""

from collections.abc import Iterable, Sequence

from speakscore.languages.en import VOWELS
from speakscore.result import PronouncedWord, Result, ScoredPhone, SoundNote, SpokenWord
from speakscore.sounds import bare, judged_words

_MAX_LISTED = 6


def _error(sound: ScoredPhone | SoundNote) -> str:
    if sound.heard_ipa:
        return f"/{sound.ipa}/ as /{sound.heard_ipa}/"
    return f"/{sound.ipa}/ not said" if sound.missing else f"/{sound.ipa}/"


def _wrong_phones(word: PronouncedWord) -> list[ScoredPhone]:
    return [phone for phone in word.phones or () if phone.wrong]


def _wrong_sounds(words: Sequence[PronouncedWord]) -> list[str]:
    """Each word that has a wrong sound, the worst first."""
    wrong = [(word, phones) for word in words if (phones := _wrong_phones(word))]
    wrong.sort(key=lambda pair: min(phone.score for phone in pair[1]))
    return [f"{bare(word.text)} ({', '.join(map(_error, phones))})" for word, phones in wrong]


def _stressed_on(syllable: int, phones: Sequence[ScoredPhone]) -> str:
    """The word in IPA, with the stress mark before that syllable's vowel."""
    vowels = [index for index, phone in enumerate(phones) if phone.phone in VOWELS]
    marked = vowels[syllable : syllable + 1]
    return "/" + "".join("ˈ" * (index in marked) + phone.ipa for index, phone in enumerate(phones)) + "/"


def _wrong_stress(words: Sequence[PronouncedWord]) -> list[str]:
    return [
        f"{bare(word.text)} {_stressed_on(stress.expected, word.phones or ())} "
        f"(on syllable {stress.heard + 1}, not {stress.expected + 1})"
        for word in words
        if (stress := word.stress) and stress.is_wrong
    ]


def _briefly(entries: list[str]) -> str:
    distinct = list(dict.fromkeys(entries))
    more = len(distinct) - _MAX_LISTED
    return "; ".join(distinct[:_MAX_LISTED] + [f"and {more} more"] * (more > 0))


def sound_details(result: Result) -> Iterable[tuple[str, str]]:
    words = [word for word in judged_words(result) if not (isinstance(word, SpokenWord) and word.uncertain)]
    notes = result.feedback.sounds if result.feedback else None
    yield "Wrong sounds", _briefly(_wrong_sounds(words))
    yield "Wrong stress", _briefly(_wrong_stress(words))
    yield "Recurring errors", "; ".join(f"{_error(note)} in {', '.join(note.words)}" for note in notes or ())
