"""Speech with errors made on purpose. Piper takes phonemes, so it can say any sound and any stress."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from piper import SynthesisConfig
from scipy.signal import resample_poly

from recipes.sounds import piper_voice, silence
from speakscore.languages.en import VOWELS, Pronunciation
from speakscore.records import SAMPLE_RATE_HZ

# espeak's British phonemes, which all three voices take. The first for a phone is the one to say it with.
_PHONEMES = dict(
    entry.split(":")
    for entry in """
    iː:IY i:IY ɪ:IH ɛ:EH a:AE ɒ:AA ɑː:AA ɔː:AO ɔ:AO ʊ:UH uː:UW u:UW ʌ:AH ə:AH ɐ:AH ɜː:ER eɪ:EY aɪ:AY
    ɔɪ:OY əʊ:OW aʊ:AW eə:EH iə:IH ʊə:UH tʃ:CH dʒ:JH θ:TH ð:DH ʃ:SH ʒ:ZH ŋ:NG ɹ:R j:Y h:HH ɡ:G b:B d:D
    f:F k:K l:L m:M n:N p:P s:S t:T v:V w:W z:Z
    """.split()  # noqa: SIM905
)
_SAID_AS = {phone: phoneme for phoneme, phone in reversed(_PHONEMES.items())}
_PHONEME = re.compile(f"([ˈˌ]?)({'|'.join(sorted(_PHONEMES, key=len, reverse=True))})")
_PRIMARY = "ˈ"
_PHRASE_WORDS = 9


@dataclass(frozen=True)
class ScriptWord:
    """A word as Piper is to say it."""

    text: str
    phonemes: tuple[str, ...]  # espeak's; an empty one is left out
    marks: tuple[str, ...]  # the stress mark before each
    intended: Pronunciation
    stress_moved: bool = False

    @property
    def said(self) -> tuple[str, ...]:
        """The phone that is said for each of `intended`, or an empty string."""
        return tuple(_PHONEMES.get(phoneme, "") for phoneme in self.phonemes)

    @property
    def vowels(self) -> list[int]:
        return [index for index, phone in enumerate(self.intended) if phone in VOWELS]

    @property
    def stressed_syllable(self) -> int | None:
        return next((n for n, index in enumerate(self.vowels) if self.marks[index] == _PRIMARY), None)

    def with_phone(self, index: int, phone: str) -> "ScriptWord":
        phonemes = (*self.phonemes[:index], _SAID_AS.get(phone, ""), *self.phonemes[index + 1 :])
        return replace(self, phonemes=phonemes)

    def with_stress(self, syllable: int) -> "ScriptWord":
        marks = tuple(_PRIMARY * (index == self.vowels[syllable]) for index in range(len(self.marks)))
        return replace(self, marks=marks, stress_moved=True)


Script = tuple[ScriptWord, ...]
Change = Callable[[ScriptWord, np.random.Generator], ScriptWord]


def _script_word(text: str, espeak_word: str) -> ScriptWord:
    marks, phonemes = zip(*_PHONEME.findall(espeak_word), strict=True)
    return ScriptWord(text, phonemes, marks, tuple(_PHONEMES[phoneme] for phoneme in phonemes))


def scripts(texts: Sequence[str], voice: str) -> Iterator[Script]:
    """The texts in short phrases, without those in which espeak runs two words together."""
    for text in texts:
        words = re.findall("[a-z']+", text.lower())
        for start in range(0, len(words) - 2, _PHRASE_WORDS):
            phrase = words[start : start + _PHRASE_WORDS]
            espeak_words = "".join(piper_voice(voice).phonemize(" ".join(phrase))[0]).split()
            if len(espeak_words) == len(phrase):
                yield tuple(map(_script_word, phrase, espeak_words))


def synthesised(script: Script, voice: str, pitch: float = 1.0, tempo: float = 1.0) -> np.ndarray:
    """Say a script. `pitch` scales the formants too, which makes the voice another one."""
    text = " ".join("".join(map("".join, zip(word.marks, word.phonemes, strict=True))) for word in script)
    piper, config = piper_voice(voice), SynthesisConfig(length_scale=pitch / tempo)
    samples = piper.phoneme_ids_to_audio(piper.phonemes_to_ids([*text, "."]), config)
    samples = resample_poly(samples, SAMPLE_RATE_HZ // 50, round(piper.config.sample_rate * pitch / 50))
    return np.concatenate(
        [silence(0.3), 0.7 * samples / np.abs(samples).max(), silence(0.3)], dtype=np.float32
    )
