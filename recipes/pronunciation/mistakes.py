"""The synthetic part of the training data: phrases in which many sounds and stresses are wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from recipes.cache import cached
from recipes.corpus import clips
from recipes.degrade import generator
from recipes.pronunciation.confusions import COMMONEST, mistaken
from recipes.pronunciation.synthesis import Change, Script, ScriptWord, scripts, synthesised
from recipes.sounds import VOICES
from speakscore.languages.en import PHONES, VOWELS

HELD_OUT_VOICE = VOICES[1]
_PHRASES = {VOICES[0]: 720, VOICES[2]: 180}  # the British voice takes three times as long
_SWAPPED_SHARE, _DROPPED_SHARE, _MOVED_SHARE = 0.17, 0.12, 0.45
_RARE = {"TH", "V", "SH", "CH", "JH", "ZH", "UH", "UW", "Y", "B", "NG"}  # swapped more often
_MORE_PHRASES = {VOICES[2]: 50, VOICES[0]: 400}
_COMMONEST_SHARES = {"TH": 0.65, "DH": 0.45, "V": 0.5, "B": 0.4, "UH": 0.5, "UW": 0.4, "IY": 0.3, "IH": 0.3}
_RARE_WEIGHTS = {"TH": 5, "UH": 2, "V": 1, "B": 1}


@dataclass(frozen=True)
class Phrase:
    script: Script
    samples: np.ndarray


def _with_mistakes(word: ScriptWord, rng: np.random.Generator) -> ScriptWord:
    others = [n for n in range(len(word.vowels)) if n != word.stressed_syllable]
    if others and word.stressed_syllable is not None and rng.random() < _MOVED_SHARE:
        syllable = int(rng.choice(others))
        word, vowel = word.with_stress(syllable), word.vowels[syllable]
        if word.intended[vowel] == "AH" and rng.random() < 0.6:  # a schwa becomes a full vowel
            word = word.with_phone(vowel, str(rng.choice(["AH", "EH", "AA", "AE"])))
        return word
    for index, phone in enumerate(word.intended):
        ends_word = 1 < index == len(word.intended) - 1
        if phone not in VOWELS and rng.random() < _DROPPED_SHARE * (1 if ends_word else 0.1):
            word = word.with_phone(index, "")
        elif rng.random() < _SWAPPED_SHARE * (2 if phone in _RARE else 1):
            word = word.with_phone(index, mistaken(phone, rng))
    return word


def _with_commonest(word: ScriptWord, rng: np.random.Generator) -> ScriptWord:
    for index, phone in enumerate(word.intended):
        options = np.compress(COMMONEST[PHONES.index(phone)], PHONES)
        is_clear = (
            phone not in VOWELS or word.marks[index]
        )  # Piper reduces an unstressed vowel, whichever it is
        if len(options) and is_clear and rng.random() < _COMMONEST_SHARES.get(phone, 0.15):
            word = word.with_phone(index, str(rng.choice(options)))
    return word


def _phrase(script: Script, voice: str, change: Change, rng: np.random.Generator) -> Phrase:
    script = tuple(change(word, rng) for word in script)
    return Phrase(script, synthesised(script, voice, rng.uniform(0.75, 1.15), rng.uniform(0.8, 1.1)))


def _phrases(
    available: Iterator[Script], counts: dict[str, int], change: Change, suffix: str = ""
) -> dict[str, Phrase]:
    phrases = {}
    for voice, count in counts.items():
        for number, script in zip(range(count), available, strict=False):
            key = f"{voice.split('/')[2]}-{number}{suffix}"
            phrases[key] = cached(
                f"phrases/{key}", Phrase, partial(_phrase, script, voice, change, generator(key))
            )
    return phrases


@cache
def _scripts() -> list[Script]:
    texts = [clip.text for table in ("commonvoice-en/clips", "librispeech/train") for clip in clips(table)]
    return list(scripts(texts, VOICES[0]))


@cache
def training_phrases() -> dict[str, Phrase]:
    return _phrases(iter(_scripts()), _PHRASES, _with_mistakes)


@cache
def commonest_mistakes() -> dict[str, Phrase]:
    """More phrases for the phone classifier, since Whisper's encoder hears "think" in "I sink"."""

    def rare_phones(script: Script) -> int:
        return sum(_RARE_WEIGHTS.get(phone, 0) for word in script for phone in word.intended)

    return _phrases(
        iter(sorted(_scripts(), key=rare_phones, reverse=True)), _MORE_PHRASES, _with_commonest, "-commonest"
    )
