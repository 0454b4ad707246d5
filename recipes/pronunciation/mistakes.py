"""The synthetic part of the training data: phrases in which many sounds and stresses are wrong."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from recipes.cache import cached
from recipes.corpus import clips
from recipes.degrade import generator
from recipes.pronunciation.confusions import mistaken
from recipes.pronunciation.synthesis import Script, ScriptWord, scripts, synthesised
from recipes.sounds import VOICES
from speakscore.languages.en import VOWELS

HELD_OUT_VOICE = VOICES[1]
_PHRASES = {VOICES[0]: 720, VOICES[2]: 180}  # the British voice takes three times as long
_SWAPPED_SHARE, _DROPPED_SHARE, _MOVED_SHARE = 0.17, 0.12, 0.45
_RARE = {"TH", "V", "SH", "CH", "JH", "ZH", "UH", "UW", "Y", "B", "NG"}  # swapped more often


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


def _phrase(script: Script, voice: str, rng: np.random.Generator) -> Phrase:
    script = tuple(_with_mistakes(word, rng) for word in script)
    return Phrase(script, synthesised(script, voice, rng.uniform(0.75, 1.15), rng.uniform(0.8, 1.1)))


@cache
def training_phrases() -> dict[str, Phrase]:
    texts = [clip.text for table in ("commonvoice-en/clips", "librispeech/train") for clip in clips(table)]
    available, phrases = iter(scripts(texts, VOICES[0])), {}
    for voice, count in _PHRASES.items():
        for number, script in zip(range(count), available, strict=False):
            key = f"{voice.split('/')[2]}-{number}"
            phrases[key] = cached(f"phrases/{key}", Phrase, partial(_phrase, script, voice, generator(key)))
    return phrases
