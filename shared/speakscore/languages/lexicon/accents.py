"""Rules that turn an American entry into that of another native accent, in the same phones.

The names in capitals are Wells's lexical sets. ARPAbet has no British LOT vowel, and AO is the nearest.
"""

import re

_VOWEL = r"[AEIOU]\w\d"
_NO_VOWEL_NEXT = rf"(?! {_VOWEL})"
# Spellings of the BATH set. The same sounds follow a short vowel in `gas`, `classic`, `maths` and `ant`.
_BATH = re.compile(
    r"aft|staff|giraffe|half|calf|[hc]alve|laugh|graph(?:s|ed)?$|draught"
    r"|(?:^|[^y])[bp]ath(?:s|ed|ing|room|tub|robe|way|$)|rather|lather"
    r"|(?:cl|gl|gr|br|p)ass(?!i[cfov]|en|ag|at|ac)|(?<![al])ask|lask$|flask|asp(?:s|ed|ing)?$|rasp|rascal"
    r"|(?:[cflmpv]|gh|contr|^n|dis)ast(?!i[cq]|r[oa]|[ao])|nasti|pastor"
    r"|(?:^d|ch|gl|^l|fr|pr|tr|adv|enh)anc(?:e|ing)|(?:^r|br|l)anch|answer|can't|shan't|aunt"
    r"|(?:pl|gr|ch|sl)ant(?!i[cs])|advantag|(?:de|com|re|repri)mand|slander|(?:s|ex)ampl"
    r"|banana|morale|pajama|pyjama|sultana|soprano|moustache|mustache|^trans|panorama|sahara"
)
# Each rule has the spellings that it applies to, the American sounds, and the British ones.
_RULES = [
    (re.compile(spelling), re.compile(sounds), replacement)
    for spelling, sounds, replacement in (
        (r"o|(?:w|wh|qu)a(?!r[^r])|a[uw]|all|yacht", rf"AA(\d)(?! R\b{_NO_VOWEL_NEXT})", r"AO\1"),  # LOT
        (_BATH.pattern, r"AE([12])(?= (?:F|V|S|TH|DH|N|M|L|SH|R)\b)(?!.*AE1)", r"AA\1"),
        (r"^(?:re|de|be|pre)[^aeiou]", r"^([RDB]|P R) IY0", r"\1 IH0"),  # release
        (r"^e[nmx]", "^EH0", "IH0"),  # engage
        (r"[tdn](?:u|ew|eu|ieu)", r"\b([TDN]) UW", r"\1 Y UW"),  # yod
        (r"sum[ei]|rsu[ei]|thusi", r"\b(S|Z|TH) UW", r"\1 Y UW"),
        (
            r"urr[^ei]|urre[nt]|urri[^n]|worr|[cnl]our[ai]|orough",
            rf"ER([12])(?= {_VOWEL})",
            r"AH\1 R",
        ),  # hurry
        (
            r"arr|(?:p|ch|cl|b|gu|^)ar[aio](?!n[gt]|l\b)",
            r"EH([12]) R(?= [AEIOU])(?!.*[12] R )",
            r"AE\1 R",
        ),  # marry
        (r"[aeo]r(?:y|ies)$", r"(1.*) (?:EH|AO)2 R (IY0(?: Z)?)$", r"\1 AH0 R \2"),  # secretary
        (r"[aeo]r(?:y|ies)$", r"(\d.*\w) (?:ER0|AH0 R) (IY0(?: Z)?)$", r"\1 R \2"),
        (r"on(?:y|ies)$", r"OW2 N IY0", "AH0 N IY0"),  # ceremony
        (r"[^aeiou]iles?$", r"(\d.*) (?:AH|IH)0 L( Z)?$", r"\1 AY2 L\2"),  # fertile
        ("", rf"(?:IH|IY)(\d) R\b{_NO_VOWEL_NEXT}", r"IH\1 AH0"),  # NEAR
        ("", rf"(?:UH|UW)(\d) R\b{_NO_VOWEL_NEXT}", r"UH\1 AH0"),  # CURE
        ("", rf"(EH|AY|AW)(\d) R\b{_NO_VOWEL_NEXT}", r"\1\2 AH0"),  # SQUARE, fire, hour
        ("", rf"(?<=\d) R\b{_NO_VOWEL_NEXT}", ""),  # START, NORTH
        ("", rf"ER0{_NO_VOWEL_NEXT}", "AH0"),  # lettER
    )
]


def british(word: str, entry: str) -> list[str]:
    """An entry as it is said in the south of England, where SQUARE may also be one long vowel."""
    for spelling, sounds, replacement in _RULES:
        if spelling.search(word):
            entry = sounds.sub(replacement, entry)
    return list(dict.fromkeys([entry, re.sub(r"(EH\d) AH0", r"\1", entry)]))


def with_cot_caught_merger(entry: str) -> str:
    """An entry as it is said in Canada and much of the United States, where THOUGHT has the vowel of LOT."""
    return re.sub(r"AO(\d)(?! R\b)", r"AA\1", entry)
