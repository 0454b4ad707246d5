"""A transcript as the language models read it: spoken words, without case, punctuation or repetition."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from speakscore.features.vocabulary import zipf_frequencies
from speakscore.languages.en import LANGUAGE
from speakscore.languages.phrases import spoken_words
from speakscore.records import Word

WEIGHTS = Path(__file__).with_name("nict_jle")  # all that was learnt from that corpus, under its licence
MINUTE_TOKENS = 170  # what a fluent speaker says in a minute
COMMON_ZIPF = 5.5  # about 300 words, which any topic needs, are as frequent
MIN_TOKENS = 20  # of those that count; fewer show too little of a speaker's language

_RESTART_TOKENS = 4  # up to so many, said twice in a row, are a restart
_REPEAT_TOKENS = 5  # shorter phrases come again by chance
_CUT_TOKENS = 8  # a shorter run that does not count is still needed to judge the words around it


@dataclass(frozen=True)
class Token:
    text: str
    word: Word  # as written; `21` gives two tokens
    index: int  # of that word in the transcript
    counts: bool = True  # otherwise it is only context for the others
    prompted: bool = False  # a content word that the prompt holds too


def _without_restarts(tokens: Sequence[Token]) -> list[Token]:
    kept: list[Token] = []
    for token in tokens:
        kept.append(token)
        recent = [earlier.text for earlier in kept[-2 * _RESTART_TOKENS :]]
        for size in range(1, _RESTART_TOKENS + 1):
            if recent[-size:] == recent[-2 * size : -size]:
                del kept[-2 * size : -size]
                break
    return kept


def _repeated(tokens: Sequence[Token]) -> set[int]:
    seen, repeated = set(), set[int]()
    for start in range(len(tokens) - _REPEAT_TOKENS + 1):
        phrase = tuple(token.text for token in tokens[start : start + _REPEAT_TOKENS])
        if phrase in seen:
            repeated.update(range(start, start + _REPEAT_TOKENS))
        seen.add(phrase)
    return repeated


def _content_stems(text: str) -> set[str]:
    zipfs = zipf_frequencies(LANGUAGE.code)
    return {LANGUAGE.stem(word) for word in spoken_words(text, LANGUAGE) if zipfs.get(word, 0) < COMMON_ZIPF}


def tokenise(words: Sequence[Word], left_out: Container[int] = (), prompt: str = "") -> list[Token]:
    """Phrases said before do not count, nor do the words whose indices are `left_out`."""
    given = _content_stems(prompt)
    tokens = _without_restarts(
        [
            Token(spoken, word, index, index not in left_out, LANGUAGE.stem(spoken) in given)
            for index, word in enumerate(words)
            for spoken in LANGUAGE.spoken(word.text)
            if spoken not in LANGUAGE.fillers
        ]
    )
    for index in _repeated(tokens):
        tokens[index] = replace(tokens[index], counts=False)
    kept: list[Token] = []
    after_cut = False
    for counts, group in groupby(tokens, lambda token: token.counts):
        run = list(group)
        if after_cut and kept:  # the join would be taken for an error
            run[0] = replace(run[0], counts=False)
        after_cut = not counts and len(run) >= _CUT_TOKENS
        kept += [] if after_cut else run
    return kept
