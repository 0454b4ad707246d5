"""The corpus's error tags as a label for each spoken word, in a learner's terms."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from recipes.nict_jle import Error, Turn
from speakscore.languages.en import LANGUAGE

CORRECT, MISRECOGNISED = "correct", "misrecognised"
_TAGS_OF_KIND = {
    "article": "at",
    "verb agreement": "v_agr",
    "verb tense": "v_tns v_asp",
    "verb form": "v_fml v_fin v_inf v_vo v_ng",
    "singular or plural": "n_num n_cnt n_inf aj_agr aj_qnt",
    "preposition": "prp_lxc1 prp_lxc2",
    "pronoun": "pn_lxc pn_agr pn_cs pn_inf rel_lxc",
    "word form": "n_cs aj_inf aj_us av_us",
    "word order": "o_odr av_pst v_qst",
    "sentence structure": "v_cmp prp_cmp aj_cmp n_cmp o_uk o_uit",
}
_KIND_OF_TAG = {tag: kind for kind, tags in _TAGS_OF_KIND.items() for tag in tags.split()}
_MISSING = {"article": "missing article", "preposition": "missing preposition"}
KINDS = (*_TAGS_OF_KIND, *_MISSING.values(), "missing word", "extra word", "word choice")
LABELS = (CORRECT, MISRECOGNISED, *KINDS)

Labelled = list[tuple[str, str | None]]  # a word without a label is read and not learnt from


def spoken(words: Iterable[str]) -> list[str]:
    return [token for word in words for token in LANGUAGE.spoken(word) if token not in LANGUAGE.fillers]


def kind_of(error: Error) -> str:
    kind = _KIND_OF_TAG.get(error.tag, "word choice")
    if error.start == error.end:
        return _MISSING.get(kind, "missing word")
    return "extra word" if kind == "word choice" and not error.correction else kind


def _changed_words(error: Error, turn: Turn) -> Iterator[int]:
    """The words that the correction changes. Where it adds a word, the one that follows."""
    said = [word.strip(".,?!").lower() for word in turn.words[error.start : error.end]]
    edits = SequenceMatcher(None, said, error.correction.lower().split()).get_opcodes()
    for operation, start, end, _, _ in edits:
        if operation != "equal":
            for index in range(start, max(end, start + 1)):
                yield min(error.start + index, len(turn.words) - 1)


def labelled(turn: Turn, with_disfluencies: bool = False) -> Labelled:
    """Whisper writes some of a speaker's restarts, which are no errors of grammar."""
    labels = [CORRECT] * len(turn.words)
    for error in reversed(turn.errors):  # of nested tags, the inner one comes first and decides
        for index in _changed_words(error, turn):
            labels[index] = kind_of(error)
    tokens: Labelled = []
    for index, (word, label) in enumerate(zip(turn.words, labels, strict=True)):
        if with_disfluencies:
            restart = spoken(text for place, text in turn.disfluencies if place == index)
            tokens += [(token, None) for token in restart]
        tokens += [(token, CORRECT if number else label) for number, token in enumerate(spoken([word]))]
    return tokens


def corrected(turn: Turn) -> Labelled:
    """The turn with the annotators' corrections made."""
    words, done = list(turn.words), len(turn.words)
    for error in sorted(turn.errors, key=lambda error: error.end)[::-1]:
        if error.end <= done:
            words[error.start : error.end] = error.correction.split()
            done = error.start
    return [(token, CORRECT) for token in spoken(words)]
