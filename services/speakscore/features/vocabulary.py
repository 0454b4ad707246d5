"""Range of vocabulary, and how common its words are."""

import unicodedata
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec

from speakscore.features.segment import Family, Segment, Values
from speakscore.inference.conversion import converted_once
from speakscore.languages import Language

_WINDOW_WORDS = 25
_UNLISTED_ZIPF = 3.0  # the lists end at once in a million words
_RARE_BELOW_ZIPF = 4.0


def fetch_word_list(language_code: str) -> Path:
    """Return the file of wordfreq's short list, copied once because the package is slow to import."""

    def copy(folder: Path) -> None:
        import wordfreq

        is_listed = language_code in wordfreq.available_languages("small")
        bands = wordfreq.get_frequency_list(language_code, "small") if is_listed else []
        (folder / "bands.json").write_bytes(msgspec.json.encode(bands))

    return converted_once(f"wordfreq-{language_code}", version("wordfreq"), copy) / "bands.json"


@cache
def zipf_frequencies(language_code: str) -> dict[str, float]:
    """Return each listed word's Zipf frequency. It is empty for a language that wordfreq lacks."""
    bands = msgspec.json.decode(fetch_word_list(language_code).read_bytes())
    return {word: 9 - centibels / 100 for centibels, band in enumerate(bands) for word in band}


def _zipfs(word: str, language: Language) -> list[float]:
    """The Zipf frequency of a word as written if it is listed so, or else of each spoken form."""
    listed = zipf_frequencies(language.code)
    spoken = [form for form in language.spoken(word) if form not in language.fillers]
    written = "".join(c for c in word.casefold() if c == "'" or not unicodedata.category(c).startswith("P"))
    if len(spoken) == 1 and written in listed:
        return [listed[written]]
    return [listed.get(form, _UNLISTED_ZIPF) for form in spoken]


def measure(segment: Segment) -> Values:
    tokens = segment.tokens
    values: dict[str, float] = {"word_count": len(tokens)}
    if not tokens:
        return values
    size = min(len(tokens), _WINDOW_WORDS)
    distinct = [len(set(tokens[start : start + size])) for start in range(len(tokens) - size + 1)]
    values["word_variety"] = sum(distinct) / len(distinct) / size
    if zipf_frequencies(segment.language.code):
        zipfs = [zipf for word in segment.words for zipf in _zipfs(word.text, segment.language)]
        values["word_frequency"] = sum(zipfs) / len(zipfs)
        values["rare_word_share"] = sum(zipf < _RARE_BELOW_ZIPF for zipf in zipfs) / len(zipfs)
    return values


FAMILY = Family(measure, ("word_count", "word_variety", "word_frequency", "rare_word_share"))
