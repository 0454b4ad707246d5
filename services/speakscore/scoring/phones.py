"""Puts scored phones and stress on a result's words, and limits each word's score by its phones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from speakscore.languages.en import VOWELS
from speakscore.languages.en_ipa import ipa, unstressed_vowels
from speakscore.languages.lexicon.entries import headword, listed
from speakscore.records import WRONG_PHONE_BELOW, Recognition, Word
from speakscore.result import PronouncedWord, Reading, ScoredPhone, Transcript, WordStress
from speakscore.sounds import bare

_WEAK = 7.5
_CEILINGS = {0.0: 5.5, WRONG_PHONE_BELOW: _WEAK, 6.0: 10.0}  # of a word's score, by its worst phone's
_UNCERTAIN_BELOW = 0.35  # of the decoder's confidence; two thirds of learners' words below it are misheard
_RARE_FORM_UNCERTAIN_BELOW = 0.8  # for a word of which the dictionary has only the stem


def _have_scores(words: Sequence[Word]) -> bool:
    return any(phone.score is not None for word in words for phone in word.phones)


def _is_uncertain(word: Word) -> bool:
    """Whether a word of a transcript may well not be the one that was meant.

    Whisper writes a mispronounced word as it sounds, and may be fairly sure of it: "bobbers" for "bubbles".
    """
    text = bare(word.text)
    if not (text.isalpha() and text.islower()) or headword(text):
        return word.confidence < _UNCERTAIN_BELOW
    return not listed(text) or word.confidence < _RARE_FORM_UNCERTAIN_BELOW


def word_ceilings(words: Sequence[Word], recognised: bool = False) -> np.ndarray:
    """The most that each word may score. A wrong sound makes a weak word, as does being hard to make out."""
    if not _have_scores(words):
        return np.full(len(words), np.inf)
    worst = [min((phone.score or 0 for phone in word.phones), default=10) for word in words]
    ceilings = np.interp(worst, list(_CEILINGS), list(_CEILINGS.values()))
    return np.minimum(ceilings, [_WEAK if recognised and _is_uncertain(word) else 10 for word in words])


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


def _without_claims(word: Word) -> Word:
    """No error can be named in a word that may not be the one that was meant."""
    return replace(word, phones=tuple(replace(phone, heard=None, missing=False) for phone in word.phones))


def add_phones(transcript: Transcript, reading: Reading | None, recognition: Recognition) -> None:
    """Give the words `phones` and `stress`, unless the acoustic models gave no phone scores."""
    if _have_scores(recognition.words):
        for spoken, said in zip(transcript.words, recognition.words, strict=True):
            spoken.uncertain = _is_uncertain(said)
            _describe(spoken, [_without_claims(said) if spoken.uncertain else said])
    aligned = recognition.text_alignment
    if reading and aligned and _have_scores(aligned.words):
        for read, part in zip(reading.words, aligned.written_slices, strict=True):
            _describe(read, () if read.miscue == "omitted" else aligned.words[part])
