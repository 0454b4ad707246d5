"""Which words of a given text were read, left out or replaced, and what was put in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from speakscore.languages import Language, get_language
from speakscore.languages.en import written_pronunciations
from speakscore.records import Recognition, Task, Word
from speakscore.result import Insertion, Reading, ReadWord

# Limits on the mean peak probability of a word's phones.
_INVENTED_BELOW, _SUBSTITUTED_BELOW, _CLEAR_ABOVE = 0.15, 0.48, 0.7
_SURE, _CLEARER_BY = 0.6, 0.25  # the decoder's confidence in a word, and its lead in that mean
_SQUEEZED_PHONE_S = 0.035
_SHORTEST_WORD_S = 0.13
_REACH_S = 2.0  # speech further than this from a skipped word was not said in its place
_INSERTED_ABOVE = 0.6  # share of a heard word's time that no word of the text took


@dataclass(frozen=True)
class Match:
    """How a word of the text compares with the transcript."""

    exact: bool = False
    heard: tuple[int, ...] = ()  # the transcript's words that stand in its place


def text_of(recognition: Recognition, task: Task) -> str | None:
    return task.text if recognition.choice is None else task.choices[recognition.choice]


def _units(words: Sequence[str], language: Language) -> tuple[list[str], list[int]]:
    """What to compare, and the word that each comes from.

    English goes by sound, so that `two` matches `too` and `ice-cream` matches `ice cream`. Where words have
    no spaces between them, two texts may be split differently, so characters are compared.
    """
    pieces: list[Sequence[str]]
    if language.code == "en":
        pieces = [written_pronunciations(word)[0] for word in words]
    else:
        pieces = [
            language.spoken(word) if language.joiner else "".join(language.spoken(word)) for word in words
        ]
    return [unit for piece in pieces for unit in piece], [i for i, piece in enumerate(pieces) for _ in piece]


def likeness(text: str, recognition: Recognition, language: Language) -> float:
    """From 0 to 1: the share of the transcript that is also in the text, in order."""
    written, _ = _units(language.split(text), language)
    said, _ = _units([word.text for word in recognition.words], language)
    blocks = Levenshtein.opcodes(written, said).as_matching_blocks()
    return sum(block.size for block in blocks if block.size >= min(3, len(written))) / max(len(said), 1)


def match_words(texts: Sequence[str], said: Sequence[Word], language: Language) -> list[Match]:
    """Whole words are matched first, and what lies between them is compared in smaller units."""
    keys = [
        [" ".join(_units([word], language)[0]) for word in side] for side in (texts, [w.text for w in said])
    ]
    matches = [Match()] * len(texts)
    done, heard_done = 0, 0
    for start, heard_start, size in Levenshtein.opcodes(*keys).as_matching_blocks():
        written, owners = _units(texts[done:start], language)
        spoken, speakers = _units([word.text for word in said[heard_done:heard_start]], language)
        equal: dict[int, int] = {}
        heard: dict[int, list[int]] = {}
        for block in Levenshtein.opcodes(written, spoken):
            if block.tag in ("equal", "replace"):
                for a, b in zip(
                    owners[block.src_start : block.src_end], speakers[block.dest_start :], strict=False
                ):
                    heard.setdefault(a, []).append(b)
                    equal[a] = equal.get(a, 0) + (block.tag == "equal")
        for index, others in heard.items():
            # A word of the transcript is one word's at most, unless it is several written as one.
            exact = equal[index] == owners.count(index) and all(
                sum(found.count(other) for found in heard.values()) == speakers.count(other)
                for other in others
            )
            matches[done + index] = Match(exact, tuple(heard_done + other for other in dict.fromkeys(others)))
        for offset in range(size):
            matches[start + offset] = Match(True, (heard_start + offset,))
        done, heard_done = start + size, heard_start + size
    return matches


def _insertions(said: Sequence[Word], places: dict[int, int], language: Language) -> list[Insertion]:
    return [
        Insertion(text=said[index].text, before=before)
        for index, before in places.items()
        if not language.fillers.issuperset(language.spoken(said[index].text))
    ]


def _by_transcript(
    texts: Sequence[str], said: Sequence[Word], language: Language
) -> tuple[list[ReadWord], list[Insertion]]:
    words, owners = [], dict[int, int]()
    for index, (text, match) in enumerate(zip(texts, match_words(texts, said, language), strict=True)):
        owners |= dict.fromkeys(match.heard, index)
        heard = language.joiner.join(said[other].text for other in match.heard)
        if match.exact or not heard:
            words.append(ReadWord(text=text, miscue=None if match.exact else "omitted"))
        else:
            words.append(ReadWord(text=text, miscue="substituted", heard=heard))
    places, before = {}, 0
    for index in range(len(said)):
        if index in owners:
            before = owners[index] + 1
        else:
            places[index] = before
    return words, _insertions(said, places, language)


def overlapping(words: Sequence[Word], others: Sequence[Word]) -> list[list[tuple[int, float]]]:
    """For each word, the others that share time with it, and how many seconds they share."""
    firsts = np.searchsorted([other.end_s for other in others], [word.start_s for word in words], "right")
    lasts = np.searchsorted([other.start_s for other in others], [word.end_s for word in words])
    return [
        [
            (i, min(word.end_s, others[i].end_s) - max(word.start_s, others[i].start_s))
            for i in range(first, last)
        ]
        for word, first, last in zip(words, firsts, lasts, strict=True)
    ]


def _has_sound(word: Word) -> bool:
    """The aligner may squeeze an unspoken word into the edge of its neighbour rather than skip it."""
    return word.duration_s > _SQUEEZED_PHONE_S * len(word.phones) + 0.01


def _peak(word: Word) -> float:
    return sum(phone.peak for phone in word.phones) / max(len(word.phones), 1)


def _places(read: Sequence[Word]) -> list[Word]:
    """Where each word belongs: its own time, or without a sound, all the time between its neighbours."""
    starts_s = np.maximum.accumulate([word.end_s if _has_sound(word) else 0.0 for word in read])
    ends_s = np.minimum.accumulate([w.start_s if _has_sound(w) else np.inf for w in read[::-1]])[::-1]
    return [
        word
        if _has_sound(word)
        else Word(word.text, max(start_s, word.start_s - _REACH_S), min(end_s, word.end_s + _REACH_S))
        for word, start_s, end_s in zip(read, starts_s, ends_s, strict=True)
    ]


def _loose(read: Sequence[Word], said: Sequence[Word], matches: Sequence[Match]) -> set[int]:
    """The transcript's words that the text leaves unexplained, going by time or by their neighbours."""
    taken = {-1, len(said), *(index for match in matches if match.exact for index in match.heard)}
    paired = {index for match in matches for index in match.heard}
    loose = set()
    for index, (word, shared) in enumerate(zip(said, overlapping(said, read), strict=True)):
        apart = sum(seconds for _, seconds in shared) < (1 - _INSERTED_ABOVE) * word.duration_s
        between = index not in paired and {index - 1, index + 1} <= taken and _peak(word) > _CLEAR_ABOVE
        if index not in taken and word.phones and (apart or between):
            loose.add(index)
    return loose


def _is_stray(
    number: int, read: Sequence[Word], shared: Sequence[tuple[int, float]], taken: set[int]
) -> bool:
    """Amid words that were not said, a short one can find its sounds in the edge of one that was."""
    beside = [*read[max(number - 1, 0) : number], *read[number + 1 : number + 2]]
    borrowed_s = sum(seconds for index, seconds in shared if index in taken)
    alone = bool(beside) and not any(map(_has_sound, beside))
    return alone and borrowed_s > read[number].duration_s / 2


def _by_sound(
    read: Sequence[Word], said: Sequence[Word], language: Language
) -> tuple[list[ReadWord], list[Insertion]]:
    """The transcript of accented speech is often wrong, so a miscue needs the sounds to agree."""
    matches = match_words([word.text for word in read], said, language)
    taken = {index for match in matches if match.exact for index in match.heard}
    loose = _loose(read, said, matches)
    words = []
    for number, (word, match, shared) in enumerate(
        zip(read, matches, overlapping(_places(read), said), strict=True)
    ):
        # Whisper may finish a familiar phrase that the speaker did not.
        invented = bool(word.phones) and not _has_sound(word) and _peak(word) < _INVENTED_BELOW
        least_s = 0 if _has_sound(word) else _SHORTEST_WORD_S
        others = [index for index, seconds in shared if seconds > least_s and index not in taken]
        # A short word can find its sounds inside a longer one that was plainly said in its place.
        outdone = any(
            said[i].confidence > _SURE and _peak(said[i]) > _peak(word) + _CLEARER_BY for i in others
        )
        if _has_sound(word) and not match.exact and _is_stray(number, read, shared, taken):
            words.append(ReadWord(text=word.text, miscue="omitted"))
        elif (_peak(word) >= _SUBSTITUTED_BELOW and not outdone) or (match.exact and not invented):
            words.append(ReadWord(text=word.text))
        elif others:
            if not _has_sound(word):  # one word that was said stands for one that was not
                taken.update(others := others[: max(1, len(match.heard))])
            loose -= set(others)
            heard = " ".join(said[index].text for index in others)
            words.append(ReadWord(text=word.text, miscue="substituted", heard=heard))
        else:
            words.append(ReadWord(text=word.text, miscue=None if _has_sound(word) else "omitted"))
    ends_s = [word.end_s for word in read]
    places = {i: int(np.searchsorted(ends_s, said[i].middle_s)) for i in sorted(loose)}
    return words, _insertions(said, places, language)


def judge_reading(recognition: Recognition, task: Task) -> Reading | None:
    text, language = text_of(recognition, task), get_language(task.language)
    if not text or not (texts := language.split(text)):
        return None
    if recognition.text_alignment:
        words, insertions = _by_sound(recognition.text_alignment.words, recognition.words, language)
    else:
        words, insertions = _by_transcript(texts, recognition.words, language)
    completeness = sum(word.miscue != "omitted" for word in words) / len(words)
    return Reading(completeness=round(completeness, 3), words=words, insertions=insertions)
