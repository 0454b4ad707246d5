"""Phones and stress: agreement with raters, false alarms on natives, and errors that are made on purpose.

The errors are said by the Piper voice that no model was trained on, in phrases of LibriSpeech's texts.
Piper does not always say what it is given, and nobody has listened to these, so some misses are its own.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from benchmarks.accuracy_parts.study import Study, scores, share, table
from recipes.corpus import TRAITS, clips, phone_ratings
from recipes.degrade import generator
from recipes.pronunciation.mistakes import HELD_OUT_VOICE
from recipes.pronunciation.readings import MISSING, counterparts
from recipes.pronunciation.synthesis import Script, ScriptWord, scripts, synthesised
from recipes.utterances import sentence_utterances
from speakscore.languages.en import VOWELS
from speakscore.languages.lexicon import pronunciations, stressed_syllables
from speakscore.records import Task
from speakscore.result import Assessment, ReadWord
from speakscore.scoring.scorers.base import WEAK_WORD

_SWAPS = {
    "th": {"TH": ("S", "T", "F"), "DH": ("D", "Z")},
    "r and l": {"R": ("L",), "L": ("R",)},
    "v and b": {"V": ("B",), "B": ("V",)},
    "Long and short vowels": {"IY": ("IH",), "IH": ("IY",), "UW": ("UH",), "UH": ("UW",)},
}
_DROPPED, _MOVED = "A final consonant dropped", "Stress moved"
_PHRASES, _MOVED_SHARE = 250, 0.4
Error = tuple[str, int, int]  # its kind, its word, and its phone or syllable


def _words(result: Assessment, count: int) -> list[ReadWord]:
    return result.reading.words if result.reading else [ReadWord(text="")] * count


def learners(study: Study) -> Iterator[str]:
    """A phone that only the corpus has takes its word's mean, and one of an omitted word 0."""
    machine, human, wrong = [], [], []
    for utterance in sentence_utterances(study.split):
        rated = phone_ratings()[utterance.sentences[0].id].values()
        for word, pairs in zip(
            _words(study.judge_utterance(utterance, True), len(rated)), rated, strict=True
        ):
            symbols, ratings = zip(*pairs, strict=True)
            values = [phone.score for phone in word.phones or ()]
            indices = counterparts(symbols, [phone.phone for phone in word.phones or ()])
            machine += [np.mean(values or 0) if n is None else values[n] for n in indices]
            wrong += [n is not None and word.phones[n].wrong for n in indices]
            human += ratings
    rows = [
        ["Pearson r", f"{np.corrcoef(machine, human)[0, 1]:.3f}"],
        ["Marked wrong, of those rated 2", share(np.compress(np.equal(human, 2), wrong))],
    ]
    yield table("Learners' phones", ["", ""], rows)


def natives(study: Study) -> Iterator[str]:
    readings = clips(f"librispeech/{study.split}")[:: 1 if study.split == "dev" else 5]
    results = [study.judge(f"native/{c.path.stem}", c.path.read_bytes, Task(text=c.text)) for c in readings]
    rows = []
    for source in ("reading", "transcript"):
        words = [
            word for result in results if getattr(result, source) for word in getattr(result, source).words
        ]
        phones = share(phone.wrong for word in words for phone in word.phones or ())
        stresses = share(word.stress.is_wrong for word in words if word.stress)
        rows.append([f"`{source}`", phones, stresses, share((w.score or 0) < WEAK_WORD for w in words)])
    means = ", ".join(
        f"{trait} {mean:.1f}" for trait, mean in zip(TRAITS, scores(results).mean(axis=0), strict=True)
    )
    yield (
        table("LibriSpeech", ["", "Phones wrong", "Stress wrong", "Weak words"], rows) + f"\nMean {means}.\n"
    )


def _options(word: ScriptWord, rng: np.random.Generator) -> dict[str, tuple[int, ScriptWord]]:
    """A way to make each kind of error in the word. Vowels are stressed, and r and l come before one."""
    options, phones = {}, word.intended
    for index, (phone, following) in enumerate(zip(phones, (*phones[1:], ""), strict=True)):
        is_clear = word.marks[index] if phone in VOWELS else phone not in "RL" or following in VOWELS
        for kind, swaps in _SWAPS.items():
            if phone in swaps and is_clear:
                options[kind] = index, word.with_phone(index, str(rng.choice(swaps[phone])))
    if phones[-1] not in VOWELS:
        options[_DROPPED] = len(phones) - 1, word.with_phone(len(phones) - 1, MISSING)
    return options


def _with_errors(
    script: Script, counts: dict[str, int], rng: np.random.Generator
) -> tuple[Script, list[Error]]:
    """Make an error in up to three words, of the kind that has been made least."""
    words, errors = list(script), []
    for number in rng.permutation([n for n, word in enumerate(script) if len(word.intended) > 2])[:3]:
        word = words[number]
        accepted = stressed_syllables(word.text, pronunciations(word.text)[0])
        unstressed = [n for n in range(len(word.vowels)) if n not in (*accepted, word.stressed_syllable)]
        if accepted and unstressed and rng.random() < _MOVED_SHARE:
            kind, index = _MOVED, int(rng.choice(unstressed))
            words[number] = word.with_stress(index)
        elif options := _options(word, rng):
            kind = min(options, key=counts.__getitem__)
            index, words[number] = options[kind]
        else:
            continue
        counts[kind] += 1
        errors.append((kind, number, index))
    return tuple(words), errors


def _outcome(kind: str, index: int, scripted: ScriptWord, word: ReadWord) -> tuple[bool, bool, bool]:
    """Whether the error was marked, whether it was rightly named, and whether its word is weak."""
    weak = (word.score or 0) < WEAK_WORD
    if kind == _MOVED:
        found = bool(word.stress and word.stress.is_wrong)
        return found, found and word.stress.heard == index, weak
    place = counterparts(scripted.intended, [phone.phone for phone in word.phones or ()])[index]
    if place is None:
        return False, False, weak
    phone = word.phones[place]
    return phone.wrong, (MISSING if phone.missing else phone.heard) == scripted.said[index], weak


def on_purpose(study: Study) -> Iterator[str]:
    texts = [clip.text for clip in clips(f"librispeech/{study.split}")[::-1]]
    rng, counts, outcomes = generator("errors"), defaultdict(int), defaultdict(list)
    for number, correct in enumerate(islice(scripts(texts, HELD_OUT_VOICE), _PHRASES)):
        script, errors = _with_errors(correct, counts, rng)
        task = Task(text=" ".join(word.text for word in script))
        result = study.judge(
            f"errors/{study.split}-{number}", partial(synthesised, script, HELD_OUT_VOICE), task
        )
        for kind, place, index in errors:
            outcomes[kind].append(_outcome(kind, index, script[place], _words(result, len(script))[place]))
    outcomes["All sounds"] = [outcome for kind in (*_SWAPS, _DROPPED) for outcome in outcomes[kind]]
    rows = [
        [kind, *map(share, zip(*outcomes[kind], strict=True))]
        for kind in (*_SWAPS, _DROPPED, "All sounds", _MOVED)
    ]
    yield table("Errors made on purpose", ["", "Marked", "Rightly named", "The word is weak"], rows)
