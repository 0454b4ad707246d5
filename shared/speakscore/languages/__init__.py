"""Languages. Each module here is named by its code and holds a `LANGUAGE`."""

import pkgutil
import re
from functools import cache
from importlib import import_module
from typing import Protocol

from speakscore.errors import SpeakscoreError


class LanguageError(SpeakscoreError):
    pass


class Language(Protocol):
    code: str
    joiner: str  # what stands between words in writing
    fillers: frozenset[str]  # filled pauses, as spoken

    def split(self, text: str) -> list[str]:
        """The words as written. Punctuation stays with a word and is never a word of its own."""

    def spoken(self, word: str) -> list[str]:
        """A written word as it is said, without case or punctuation: `21,` is `twenty`, `one`."""

    def stem(self, spoken_word: str) -> str:
        """One form for all of a word's inflections."""

    def syllables(self, word: str) -> int:
        """The number of syllables in a written word, or of morae where the language counts those."""


def language_codes() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if len(module.name) <= 3]


def language_code(written: str) -> str:
    """Reduce a language tag to its code: `en-GB` and `EN` become `en`."""
    return re.split("[-_]", written.strip().casefold())[0]


@cache
def get_language(code: str) -> Language:
    if code not in language_codes():
        raise LanguageError(f"The language {code!r} is not supported. Use {' or '.join(language_codes())}.")
    try:
        return import_module(f"{__name__}.{code}").LANGUAGE
    except ModuleNotFoundError as error:
        raise LanguageError(
            f"The language {code!r} needs the extra `{code}`. In the clone, run: pip install '.[{code}]'"
        ) from error
