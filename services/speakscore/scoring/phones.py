"""Puts the scored phones and the stress of aligned words on the words of a result."""

from collections.abc import Sequence

from speakscore.languages.en import VOWELS
from speakscore.languages.en_ipa import ipa, unstressed_vowels
from speakscore.records import Recognition, Word
from speakscore.result import PronouncedWord, Reading, ScoredPhone, Transcript, WordStress


def _have_scores(words: Sequence[Word]) -> bool:
    return any(phone.score is not None for word in words for phone in word.phones)


def _scored_phones(word: Word) -> list[ScoredPhone]:
    unstressed = unstressed_vowels(word.text, tuple(phone.symbol for phone in word.phones))
    return [
        ScoredPhone(
            phone=phone.symbol,
            ipa=ipa(phone.symbol, index in unstressed),
            start_s=round(phone.start_s, 2),
            end_s=round(phone.end_s, 2),
            score=round(phone.score, 1),
            heard=phone.heard,
            heard_ipa=ipa(phone.heard, index in unstressed) if phone.heard else None,
            wrong=phone.is_wrong,
            missing=phone.missing,
        )
        for index, phone in enumerate(word.phones)
        if phone.score is not None
    ]


def _stress(said: Sequence[Word]) -> WordStress | None:
    """The stress of the first wrongly stressed word, or else of the first, with syllables counted on."""
    stresses, before = [], 0
    for word in said:
        if word.stress:
            stresses.append(
                WordStress(expected=before + word.stress.expected, heard=before + word.stress.heard)
            )
        before += sum(phone.symbol in VOWELS for phone in word.phones)
    return max(stresses, key=lambda stress: stress.is_wrong, default=None)


def _describe(word: PronouncedWord, said: Sequence[Word]) -> None:
    word.phones, word.stress = [phone for part in said for phone in _scored_phones(part)], _stress(said)


def add_phones(transcript: Transcript, reading: Reading | None, recognition: Recognition) -> None:
    """Give the words `phones` and `stress`, unless the acoustic models gave no phone scores."""
    if _have_scores(recognition.words):
        for spoken, said in zip(transcript.words, recognition.words, strict=True):
            _describe(spoken, [said])
    aligned = recognition.text_alignment
    if reading and aligned and _have_scores(aligned.words):
        for read, part in zip(reading.words, aligned.written_slices, strict=True):
            _describe(read, () if read.miscue == "omitted" else aligned.words[part])
