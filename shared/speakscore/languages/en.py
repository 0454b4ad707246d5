"""English: words as written and as said, and their pronunciations in ARPAbet.

The pronunciations here are CMUdict's own, which feature version 1 aligns. Later versions align `lexicon`'s.
"""

import gzip
import re
import unicodedata
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path

from speakscore.languages.en_irregular import BASE_FORMS
from speakscore.languages.en_numbers import cardinal, ordinal, two_digits, year

VOWELS = frozenset("AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split())  # noqa: SIM905
PHONES = tuple(sorted(VOWELS | set("B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split())))  # noqa: SIM905

_DICTIONARY = Path(__file__).parent / "cmudict/cmudict.dict.gz"  # sorted, and without its comments

Pronunciation = tuple[str, ...]

_SYMBOLS = {"&": "and", "%": "percent", "+": "plus", "=": "equals", "@": "at", "°": "degrees"}
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_ABBREVIATIONS = {"mr": "mister", "dr": "doctor", "vs": "versus", "km": "kilometers", "kg": "kilograms"}
_PIECE = re.compile(
    r"(?P<currency>[$£€])?(?P<number>\d+(?:,\d{3})*(?:[.:]\d+)?)(?P<ending>(?:st|nd|rd|th|'?s)\b)?"
    r"|(?P<letters>[^\W\d_]+(?:'[^\W\d_]+)*)|(?P<symbol>[&%+=@°])"
)
# A dash, slash or ellipsis ends a word even with no space after it, as does a comma between letters.
BREAK = re.compile(r"\s+|(?<=[—–…/])(?=\w)|(?<=--)(?=\w)|(?<=\.\.\.)(?=\w)|(?<=[a-zA-Z][,;!?])(?=[a-zA-Z])")
_SPELLINGS = {
    spelling: tuple(phones.split("+"))
    for spelling, phones in re.findall(
        r"(\w+)=(\S+)",
        """tion=SH+AH+N igh=AY tch=CH sch=SH ch=CH sh=SH zh=JH th=TH ph=F ng=NG ck=K qu=K+W wh=W kh=K gh=G
        ee=IY ea=IY ie=IY oo=UW ou=AW ao=AW ai=EY ay=EY ei=EY ey=IY oa=OW ow=OW oi=OY oy=OY au=AO aw=AO
        er=ER ir=ER ur=ER ce=S+EH ci=S+IY ya=Y+AA yo=Y+OW yu=Y+UW a=AA b=B c=K d=D e=EH f=F g=G h=HH i=IY
        j=JH k=K l=L m=M n=N o=OW p=P q=K r=R s=S t=T u=UW v=V w=W x=K+S y=IY z=Z""",
    )
}
_SPELLING = re.compile("|".join(_SPELLINGS))


@cache
def dictionary_lines() -> list[str]:
    """CMUdict's lines, sorted. Bisecting them starts ten times sooner than a dict of 135,000 words."""
    return gzip.decompress(_DICTIONARY.read_bytes()).decode().splitlines()


def dictionary_entries(word: str) -> list[str]:
    """A word's entries in CMUdict: phones with spaces between them, and a stress digit on each vowel."""
    lines = dictionary_lines()
    entries = []
    for prefix in (f"{word} ", f"{word}("):
        index = bisect_left(lines, prefix)
        while index < len(lines) and lines[index].startswith(prefix):
            entries.append(lines[index].partition(" ")[2])
            index += 1
    return entries


def without_stress(entry: str) -> Pronunciation:
    return tuple(phone.rstrip("012") for phone in entry.split())


def listed_pronunciations(word: str) -> list[Pronunciation]:
    return list(dict.fromkeys(map(without_stress, dictionary_entries(word))))


def _grapheme_to_phoneme(word: str) -> Pronunciation:
    """Pronounce a word from a dictionary word inside it if there is one, or else from its spelling."""
    if listed := listed_pronunciations(word):
        return listed[0]
    if word.endswith("'s"):
        return (*_grapheme_to_phoneme(word[:-2]), "Z")
    if word.isascii() and not re.search("[aeiouy]", word) and len(word) <= 5:
        return tuple(phone for letter in word if letter.isalpha() for phone in _grapheme_to_phoneme(letter))
    for length in range(min(len(word) - 1, 20), 4, -1):
        if listed := listed_pronunciations(word[:length]):
            return listed[0] + _letter_to_sound(word[length:])
    return _letter_to_sound(word) or ("AH",)


def _letter_to_sound(letters: str) -> Pronunciation:
    letters = re.sub(r"([^aeiou])\1+", r"\1", letters)
    return tuple(phone for spelling in _SPELLING.findall(letters) for phone in _SPELLINGS[spelling])


@lru_cache(20_000)
def pronunciations(spoken_word: str) -> list[Pronunciation]:
    """A word's dictionary pronunciations, or one from letter-to-sound rules if it has none."""
    return listed_pronunciations(spoken_word) or [_grapheme_to_phoneme(spoken_word)]


def _number_readings(match: re.Match[str]) -> list[str]:
    """The ways to say a number, the likeliest first."""
    number, ending = match["number"].replace(",", ""), match["ending"]
    whole, mark, part = re.split(r"([.:]|$)", number, maxsplit=1)
    by_digit = " ".join(cardinal(int(digit)) for digit in number if digit.isdigit())
    if len(whole) > 15 or len(part) > 15 or (whole.startswith("0") and len(whole) > 1 and not mark):
        return [by_digit, by_digit.replace("zero", "oh")]
    spelt = cardinal(int(whole))
    if match["currency"]:
        unit = _CURRENCIES[match["currency"]] + ("" if int(whole) == 1 else "s")
        cents = cardinal(int(part)) if part.strip("0") else ""
        return [f"{spelt} {unit} {cents}", f"{spelt} {cents}", f"{spelt} {unit} and {cents} cents"]
    if mark == ":":
        minutes = two_digits(int(part))
        return [f"{spelt} {minutes}"] if int(part) else [f"{spelt} o'clock", spelt]
    if mark == ".":
        decimals = " ".join(cardinal(int(digit)) for digit in part)
        return [f"{spelt} point {decimals}", f"{spelt} {cardinal(int(part))}"]
    if ending and not ending.endswith("s"):
        return [ordinal(int(whole))]
    readings = [spelt, spelt.replace(" and ", " "), re.sub("^one ", "a ", spelt), by_digit]
    if len(match["number"]) == 4 and 1100 <= int(whole) < 2100:
        readings.insert(0, year(int(whole)))
    return [re.sub("y$", "ie", reading) + "s" for reading in readings[:2]] if ending else readings


@lru_cache(20_000)
def readings(word: str) -> list[tuple[str, ...]]:
    """The ways to say a written word, the likeliest first."""
    plain = unicodedata.normalize("NFKD", re.sub("[’‘ʼ`´]", "'", word).casefold())
    plain = "".join(character for character in plain if not unicodedata.combining(character))
    expansions: list[tuple[str, ...]] = [()]
    for match in _PIECE.finditer(plain):
        if match["number"]:
            ways = [tuple(re.findall("[a-z']+", way)) for way in _number_readings(match)]
        else:
            ways = [(_SYMBOLS.get(match[0]) or _ABBREVIATIONS.get(match[0], match[0]),)]
        expansions = list(dict.fromkeys(start + way for start in expansions for way in ways))[:6]
    return expansions


@lru_cache(20_000)
def written_pronunciations(word: str) -> list[Pronunciation]:
    """The pronunciations of a written word, which may be several spoken words."""
    variants: list[Pronunciation] = []
    for reading in readings(word):
        if len(reading) == 1:
            variants += pronunciations(reading[0])
        else:
            variants.append(tuple(phone for spoken in reading for phone in pronunciations(spoken)[0]))
    return [phones for phones in dict.fromkeys(variants) if phones] or [("AH",)]


@lru_cache(20_000)
def _stem(spoken_word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    return str(EnglishStemmer().stemWord(BASE_FORMS.get(spoken_word, spoken_word)))


class English:
    code = "en"
    joiner = " "
    fillers = frozenset({"uh", "um", "umm", "uhm", "er", "erm", "ah", "eh", "hm", "hmm", "mm", "mmm"})

    def split(self, text: str) -> list[str]:
        words: list[str] = []
        for piece in BREAK.split(text):
            if readings(piece)[0]:
                words.append(piece)
            elif words:
                words[-1] += piece
        return words

    def spoken(self, word: str) -> list[str]:
        return list(readings(word)[0])

    def stem(self, spoken_word: str) -> str:
        return _stem(spoken_word)

    def syllables(self, word: str) -> int:
        return max(1, sum(phone in VOWELS for phone in written_pronunciations(word)[0]))


LANGUAGE = English()
