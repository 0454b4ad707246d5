"""Miscues and wrong texts. Most errors are made by changing the text and keeping the recording."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

import numpy as np
from msgspec import structs

from benchmarks.japanese_parts.study import Aligner, Study, Trials, assessed
from recipes.degrade import generator
from recipes.japanese.clips import Clip
from speakscore.languages.ja.kana import GEMINATE, LONG, NASAL, morae
from speakscore.languages.ja.readings import read_text
from speakscore.languages.ja.words import ReadableWord
from speakscore.records import SAMPLE_RATE_HZ, Recognition, Task, Word
from speakscore.scoring.miscues import judge_reading

_REPEATS = 3
LENGTHS = {LONG: "a long vowel", GEMINATE: "a doubled consonant", NASAL: "ん"}


def _is_marked(aligner: Aligner, texts: Sequence[str], index: int) -> bool:
    """Whether a word has a miscue. The changed text may be split otherwise, so it is found by its letters."""
    task = Task("ja", "".join(texts))
    reading = judge_reading(aligner(task), task)
    plain = [re.sub("<rt>.*?</rt>|</?ruby>|\\s", "", text) for text in texts]
    start, end = len("".join(plain[:index])), len("".join(plain[: index + 1]))
    ends = accumulate(len(word.text) for word in reading.words)
    return any(
        w.miscue and e > start and e - len(w.text) < end for w, e in zip(reading.words, ends, strict=True)
    )


def _with_mended_transcript(aligner: Aligner, task: Task) -> Recognition:
    """Whisper may write the word that a learner meant. Here it writes the text, in kana where changed."""
    texts = [
        w.pronunciations[0].sound if f"<ruby>{w.text}<rt>" in task.text else w.text
        for w in read_text(task.text)
    ]
    return structs.replace(aligner(task), words=tuple(Word(text, 0, 0) for text in texts))


def with_added(word: ReadableWord, mark: str) -> str | None:
    """The word with furigana that ask for one more long vowel, doubled consonant or ん inside it."""
    said = morae(word.pronunciations[0].sound)
    for place in range(1, len(said)):
        can_double = said[place][0] in "カキクケコサシスセソタチツテトパピプペポ"
        if not LENGTHS.keys() & {*said[place - 1 : place + 1]} and (mark != GEMINATE or can_double):
            return f"<ruby>{word.text}<rt>{''.join(said[:place])}{mark}{''.join(said[place:])}</rt></ruby>"
    return None


def _with_removed(word: ReadableWord, mark: str) -> str | None:
    sound = word.pronunciations[0].sound
    return f"<ruby>{word.text}<rt>{sound.replace(mark, '', 1)}</rt></ruby>" if mark in sound[1:-1] else None


def word_bounds(aligned: Sequence[Word], index: int) -> tuple[int, int] | None:
    """The samples of a word that has aligned neighbours. CTC marks a phone a little after it begins."""
    if not 0 < index < len(aligned) - 1 or not all(word.phones for word in aligned[index - 1 : index + 2]):
        return None
    start_s, end_s = aligned[index].start_s, min(aligned[index + 1].start_s, aligned[index].end_s + 0.2)
    return int((start_s - 0.02) * SAMPLE_RATE_HZ), int((end_s - 0.02) * SAMPLE_RATE_HZ)


def longest_word(clip: Clip) -> int:
    """The index of the longest word that is neither first nor last."""
    lengths = [len(morae(word.pronunciations[0].sound)) for word in read_text(clip.text)]
    return 1 + int(np.argmax(lengths[1:-1] or [0]))


def _changes(study: Study, clip: Clip, aligner: Aligner) -> Trials:
    words, rng = read_text(clip.text), generator(clip.path.stem)
    texts = [word.text for word in words]
    for n in rng.integers(len(words), size=_REPEATS):
        changed = [*texts[:n], study.other_word(rng, words[n]).text, *texts[n + 1 :]]
        yield "Marked: another word was said", _is_marked(aligner, changed, n)
        longer = [*texts[:n], study.other_word(rng, *words[max(n - 1, 0) : n + 1]).text, *texts[n:]]
        yield "Marked: a word was dropped", _is_marked(aligner, longer, n)
    for mark, name in LENGTHS.items():
        for change, verb in ((with_added, "lost"), (_with_removed, "added")):
            options = [
                (n, text) for n, w in enumerate(words) if w.text.isalpha() and (text := change(w, mark))
            ]
            if options:
                n, text = options[rng.integers(len(options))]
                changed = [*texts[:n], text, *texts[n + 1 :]]
                yield f"Marked: {name} was {verb}", _is_marked(aligner, changed, n)
                mended = partial(_with_mended_transcript, aligner)
                yield (
                    f"Marked: any length was {verb}, and the transcript mends it",
                    _is_marked(mended, changed, n),
                )
    alignment, n = aligner(Task("ja", clip.text)).text_alignment, longest_word(clip)
    if study.alters_audio and alignment and (bounds := word_bounds(alignment.words, n)):
        cut = study.aligner(clip, "-cut", lambda: np.delete(clip.samples(), slice(*bounds)))
        yield "Marked: a word was cut out of the recording", _is_marked(cut, texts, n)


def miscues(study: Study) -> Trials:
    for clip in study.clips:
        aligner, task = study.aligner(clip), Task("ja", clip.text)
        reading = judge_reading(aligner(task), task)
        for index, word in enumerate(reading.words):
            inserted = any(min(i.before, len(reading.words) - 1) == index for i in reading.insertions)
            yield (
                "Words of correct readings with a miscue, insertions included",
                bool(word.miscue or inserted),
            )
        yield from _changes(study, clip, aligner)


def _is_caught(aligner: Aligner, task: Task) -> tuple[bool, bool]:
    result = assessed(aligner, task)
    refused = result.reason is not None and result.reason.kind != "no_model"
    return refused, refused or any(flag.code == "doubtful_text" for flag in result.flags)


def wrong_texts(study: Study) -> Trials:
    for clip in study.clips:
        aligner, rng = study.aligner(clip), generator("texts", clip.path.stem)
        others = [other.text for other in study.clips if other.text != clip.text]
        yield (
            "Correct readings refused, or flagged as another text",
            _is_caught(aligner, Task("ja", clip.text))[1],
        )
        for text in rng.choice(others, _REPEATS):
            refused, caught = _is_caught(aligner, Task("ja", str(text)))
            yield "Another sentence: refused or flagged", caught
            yield "Another sentence: refused", refused
        words = read_text(clip.text)
        n = rng.integers(len(words))
        near = "".join(
            study.other_word(rng, word).text if i == n else word.text for i, word in enumerate(words)
        )
        options = rng.permutation([clip.text, near, *rng.choice(others, 2)]).tolist()
        result = assessed(aligner, Task("ja", choices=tuple(options), brief=True))
        yield (
            "The option that was read is chosen, of four with one a word apart",
            result.choice == options.index(clip.text),
        )
        task = Task("ja", choices=tuple(rng.choice(others, 4).tolist()), brief=True)
        yield "None of the options: refused or flagged", _is_caught(aligner, task)[1]
