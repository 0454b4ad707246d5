"""The families that a model can select. A new one is a module with a `Family`, and a line here."""

from collections.abc import Iterable

from speakscore.errors import SpeakscoreError
from speakscore.features import (
    acoustic,
    chen,
    content,
    disfluency,
    encoder,
    grammar,
    kwd,
    language_level,
    lexis,
    prosody,
    ros,
    voa,
    vocabulary,
)
from speakscore.features.relevance import family as relevance
from speakscore.features.segment import Family

FAMILIES: dict[str, Family] = {
    "chen": chen.FAMILY,
    "voa": voa.FAMILY,
    "ros": ros.FAMILY,
    "kwd": kwd.FAMILY,
    "eng": acoustic.ENG,
    "zcr": acoustic.ZCR,
    "vpr": acoustic.VPR,
    "f0": acoustic.F0,
    "mfc": acoustic.MFC,
    "prosody": prosody.FAMILY,
    "disfluency": disfluency.FAMILY,
    "vocabulary": vocabulary.FAMILY,
    "content": content.FAMILY,
    "grammar": grammar.FAMILY,
    "lexis": lexis.FAMILY,
    "language_level": language_level.FAMILY,
    "relevance": relevance.FAMILY,
    "encoder": encoder.FAMILY,
}


class FamilyError(SpeakscoreError):
    pass


def check_families(names: Iterable[str]) -> None:
    for name in names:
        if name not in FAMILIES:
            raise FamilyError(f"There is no feature family {name!r}. Choose from {', '.join(FAMILIES)}.")


DECODED = ("voa", "ros", "kwd")
ACOUSTIC = ("eng", "zcr", "vpr", "f0", "mfc")
