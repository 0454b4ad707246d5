"""British spellings, most of which the American pronouncing dictionary lacks."""

import re

from speakscore.languages.en import listed_pronunciations

_RULES = (
    (r"(?<=[iy])s(?=e|ing|ation|abl)", "z"),
    (r"(?<=\w\w)our", "or"),
    (r"oeu", "eu"),
    (r"[ao]e", "e"),
    (r"(?<=[tbvg])re(?=s?$)", "er"),
    (r"(?<=[tbvg])r(?=ed$|ing$|abl)", "er"),
    (r"ll(?=[eioa])", "l"),
    (r"l(?=ful|ment|s?$)", "ll"),
    (r"ence", "ense"),
    (r"ogue", "og"),
    (r"amme", "am"),
    *(("gaol", "jail"), ("jewellery", "jewelry"), ("plough", "plow"), ("draught", "draft")),
    *(("mould", "mold"), ("pyjama", "pajama"), ("scept", "skept"), ("sulph", "sulf"), ("cheque", "check")),
    *(("aero", "air"), ("tyre", "tire"), ("kerb", "curb"), ("cosy", "cozy"), ("practis", "practic")),
)
_MAX_LETTERS = 30


def american(word: str) -> str | None:
    """The dictionary's spelling of a lower-case word that it lacks, if the usual differences lead to one."""
    if len(word) > _MAX_LETTERS or listed_pronunciations(word):
        return None
    spellings = [word]
    for british, other in _RULES:
        spellings += [re.sub(british, other, one) for one in spellings if re.search(british, one)]
    return next(filter(listed_pronunciations, spellings), None)
