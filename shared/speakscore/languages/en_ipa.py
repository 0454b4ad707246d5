"""English phones in the International Phonetic Alphabet, as General American is usually transcribed."""

import re
from functools import lru_cache

from speakscore.languages.en import VOWELS, Pronunciation, readings, without_stress
from speakscore.languages.lexicon.entries import entries, listed

_IPA = dict(
    re.findall(
        r"(\w+)=(\S+)",
        """AA=ɑ AE=æ AH=ʌ AO=ɔ AW=aʊ AY=aɪ EH=ɛ ER=ɝ EY=eɪ IH=ɪ IY=i OW=oʊ OY=ɔɪ UH=ʊ UW=u
        B=b CH=tʃ D=d DH=ð F=f G=ɡ HH=h JH=dʒ K=k L=l M=m N=n NG=ŋ P=p R=ɹ S=s SH=ʃ T=t TH=θ
        V=v W=w Y=j Z=z ZH=ʒ""",
    )
)
_UNSTRESSED_IPA = _IPA | {"AH": "ə", "ER": "ɚ"}


def ipa(phone: str, unstressed: bool = False) -> str:
    """An ARPAbet phone in IPA. ARPAbet writes ʌ and ə alike, and ɝ and ɚ, whatever their stress."""
    return (_UNSTRESSED_IPA if unstressed else _IPA)[phone]


@lru_cache(20_000)
def unstressed_vowels(written_word: str, phones: Pronunciation) -> frozenset[int]:
    """The indices of the phones that the dictionary has as unstressed vowels. A guessed word has none."""
    ways = [
        way
        for reading in readings(written_word)
        if all(map(listed, reading))
        for way in (entries(reading[0]) if len(reading) == 1 else [" ".join(entries(w)[0] for w in reading)])
        if without_stress(way) == phones
    ]
    # A word of one syllable that has a weak form is usually said in it.
    is_monosyllable = sum(phone in VOWELS for phone in phones) == 1
    return frozenset(
        index
        for way in (ways if is_monosyllable else ways[:1])
        for index, phone in enumerate(way.split())
        if phone.endswith("0")
    )
