"""Sounds that learners of English say in place of others, whatever their first language."""

import numpy as np

from speakscore.languages.en import PHONES, VOWELS

# A mark follows the commonest mistakes, which textbooks teach against.
_USUAL = {
    entry.split(":")[0]: entry.split(":")[1].split(",")
    for entry in """
    TH:S!,T!,F! DH:D!,Z!,V R:L!,L,W! L:R!,R,N V:B!,B,W!,F! B:V!,V,P W:V! F:P!,HH! P:B!,F! T:D,CH D:T,DH K:G
    G:K Z:S!,JH S:SH,Z,TH SH:S!,CH! CH:SH!,JH JH:Y!,ZH,CH,Z ZH:SH,JH,Z Y:JH! N:L,NG,M NG:N M:N HH:F,K IY:IH!
    IH:IY!,IY,EH UW:UH! UH:UW! AE:EH!,AA,AH EH:AE,EY,IH EY:EH,AY,IY AH:AA,UH,EH,OW AA:AH,OW,AE AO:OW,AH
    OW:AA,UW,AW ER:AA,EH,AH AY:IY,EY,AA AW:OW,AA OY:OW,AY
    """.split()  # noqa: SIM905
}
_USUAL_SHARE = 0.75
COMMONEST = np.array([[f"{other}!" in _USUAL[phone] for other in PHONES] for phone in PHONES])


def _chances() -> np.ndarray:
    is_vowel = np.isin(PHONES, list(VOWELS))
    alike = (is_vowel[:, None] == is_vowel) & ~np.eye(len(PHONES), dtype=bool)
    usual = np.array([[_USUAL[phone].count(other) for other in PHONES] for phone in PHONES]) + COMMONEST
    return sum(
        share * table / table.sum(axis=1, keepdims=True)
        for share, table in ((_USUAL_SHARE, usual), (1 - _USUAL_SHARE, alike))
    )


# If a row's phone is mistaken, the chance of each other: mostly a usual one, or any vowel for a vowel.
CHANCES = _chances()


def mistaken(phone: str, rng: np.random.Generator) -> str:
    return str(rng.choice(PHONES, p=CHANCES[PHONES.index(phone)]))
