"""Reading miscues: the words of a given text that were omitted or substituted, and those inserted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from speakscore.languages import Language, get_language
from speakscore.languages.en import written_pronunciations
from speakscore.records import Recognition, Task, Word
from speakscore.result import Insertion, Reading, ReadWord

# Thresholds on the mean peak posterior of a word's phones.
_HALLUCINATED_BELOW, _SUBSTITUTED_BELOW, _CLEAR_ABOVE = 0.15, 0.48, 0.7
# A transcript word outscores the text's with this confidence, and this lead in mean peak posterior.
_RIVAL_CONFIDENCE, _RIVAL_MARGIN = 0.6, 0.25
_SQUEEZED_PHONE_S = 0.035
_MIN_WORD_S = 0.13
_MAX_DISTANCE_S = 2.0  # speech further than this from a skipped word was not said in its place
_INSERTED_ABOVE = 0.6  # share of a transcript word's time that no word of the text is aligned to


@dataclass(frozen=True)
class Match:
    """How a word of the text compares with the transcript."""

    exact: bool = False
    transcript_indices: tuple[int, ...] = ()  # of the transcript's words that stand in its place


def text_of(recognition: Recognition, task: Task) -> str | None:
    return task.text if recognition.choice is None else task.choices[recognition.choice]


def _units(words: Sequence[str], language: Language) -> tuple[list[str], list[int]]:
    """The units in which words are compared, and the index of the word that each unit comes from.

    English is compared in phones, so that `two` matches `too` and `ice-cream` matches `ice cream`. Where
    words have no spaces between them, two texts may be split differently, so characters are compared.
    """
    pieces: list[Sequence[str]]
    if language.code == "en":
        pieces = [written_pronunciations(word)[0] for word in words]
    else:
        pieces = [
            language.spoken(word) if language.joiner else "".join(language.spoken(word)) for word in words
        ]
    return [unit for piece in pieces for unit in piece], [i for i, piece in enumerate(pieces) for _ in piece]


def text_overlap(text: str, recognition: Recognition, language: Language) -> float:
    """The share of the transcript, from 0 to 1, that is also in the text and in the same order."""
    if language.code == "ja":
        from speakscore.scoring.japanese import miscues

        return miscues.text_overlap(text, recognition)
    text_units, _ = _units(language.split(text), language)
    transcript_units, _ = _units([word.text for word in recognition.words], language)
    blocks = Levenshtein.opcodes(text_units, transcript_units).as_matching_blocks()
    return sum(block.size for block in blocks if block.size >= min(3, len(text_units))) / max(
        len(transcript_units), 1
    )


def match_words(texts: Sequence[str], transcript: Sequence[Word], language: Language) -> list[Match]:
    """Match each word of the text with the transcript: whole words first, then the rest in smaller units."""
    keys = [
        [" ".join(_units([word], language)[0]) for word in side]
        for side in (texts, [w.text for w in transcript])
    ]
    matches = [Match()] * len(texts)
    text_end, transcript_end = 0, 0
    for start, transcript_start, size in Levenshtein.opcodes(*keys).as_matching_blocks():
        text_units, text_word_of = _units(texts[text_end:start], language)
        transcript_units, transcript_word_of = _units(
            [word.text for word in transcript[transcript_end:transcript_start]], language
        )
        equal: dict[int, int] = {}
        paired: dict[int, list[int]] = {}
        for block in Levenshtein.opcodes(text_units, transcript_units):
            if block.tag in ("equal", "replace"):
                for a, b in zip(
                    text_word_of[block.src_start : block.src_end],
                    transcript_word_of[block.dest_start :],
                    strict=False,
                ):
                    paired.setdefault(a, []).append(b)
                    equal[a] = equal.get(a, 0) + (block.tag == "equal")
        for index, others in paired.items():
            # A word of the transcript is one word's at most, unless it is several written as one.
            exact = equal[index] == text_word_of.count(index) and all(
                sum(indices.count(other) for indices in paired.values()) == transcript_word_of.count(other)
                for other in others
            )
            matches[text_end + index] = Match(
                exact, tuple(transcript_end + other for other in dict.fromkeys(others))
            )
        for offset in range(size):
            matches[start + offset] = Match(True, (transcript_start + offset,))
        text_end, transcript_end = start + size, transcript_start + size
    return matches


def _insertions(transcript: Sequence[Word], positions: dict[int, int], language: Language) -> list[Insertion]:
    return [
        Insertion(text=transcript[index].text, before=before)
        for index, before in positions.items()
        if not language.fillers.issuperset(language.spoken(transcript[index].text))
    ]


def _from_transcript(
    texts: Sequence[str], transcript: Sequence[Word], language: Language
) -> tuple[list[ReadWord], list[Insertion]]:
    words, text_index_of = [], dict[int, int]()
    for index, (text, match) in enumerate(zip(texts, match_words(texts, transcript, language), strict=True)):
        text_index_of |= dict.fromkeys(match.transcript_indices, index)
        substitute = language.joiner.join(transcript[other].text for other in match.transcript_indices)
        if match.exact or not substitute:
            words.append(ReadWord(text=text, miscue=None if match.exact else "omitted"))
        else:
            words.append(ReadWord(text=text, miscue="substituted", heard=substitute))
    positions, before = {}, 0
    for index in range(len(transcript)):
        if index in text_index_of:
            before = text_index_of[index] + 1
        else:
            positions[index] = before
    return words, _insertions(transcript, positions, language)


def overlapping(words: Sequence[Word], others: Sequence[Word]) -> list[list[tuple[int, float]]]:
    """For each word, the index of each of `others` that overlaps it in time, and the overlap in seconds."""
    firsts = np.searchsorted([other.end_s for other in others], [word.start_s for word in words], "right")
    lasts = np.searchsorted([other.start_s for other in others], [word.end_s for word in words])
    return [
        [
            (i, min(word.end_s, others[i].end_s) - max(word.start_s, others[i].start_s))
            for i in range(first, last)
        ]
        for word, first, last in zip(words, firsts, lasts, strict=True)
    ]


def _has_duration(word: Word) -> bool:
    """Whether an aligned word is long enough to have been said.

    The aligner may squeeze an unspoken word into the edge of its neighbour rather than skip it.
    """
    return word.duration_s > _SQUEEZED_PHONE_S * len(word.phones) + 0.01


def _mean_peak(word: Word) -> float:
    return sum(phone.peak for phone in word.phones) / max(len(word.phones), 1)


def _expected_intervals(text_words: Sequence[Word]) -> list[Word]:
    """Each word with the time where it belongs: its own, or if unspoken, the gap between its neighbours."""
    starts_s = np.maximum.accumulate([word.end_s if _has_duration(word) else 0.0 for word in text_words])
    ends_s = np.minimum.accumulate([w.start_s if _has_duration(w) else np.inf for w in text_words[::-1]])[
        ::-1
    ]
    return [
        word
        if _has_duration(word)
        else Word(
            word.text, max(start_s, word.start_s - _MAX_DISTANCE_S), min(end_s, word.end_s + _MAX_DISTANCE_S)
        )
        for word, start_s, end_s in zip(text_words, starts_s, ends_s, strict=True)
    ]


def _unexplained(
    text_words: Sequence[Word], transcript: Sequence[Word], matches: Sequence[Match]
) -> set[int]:
    """The indices of the transcript's words that the text does not explain, by time or by context."""
    matched = {
        -1,
        len(transcript),
        *(index for match in matches if match.exact for index in match.transcript_indices),
    }
    paired = {index for match in matches for index in match.transcript_indices}
    unexplained = set()
    for index, (word, shared) in enumerate(zip(transcript, overlapping(transcript, text_words), strict=True)):
        apart = sum(seconds for _, seconds in shared) < (1 - _INSERTED_ABOVE) * word.duration_s
        between = (
            index not in paired and {index - 1, index + 1} <= matched and _mean_peak(word) > _CLEAR_ABOVE
        )
        if index not in matched and word.phones and (apart or between):
            unexplained.add(index)
    return unexplained


def _is_false_match(
    number: int, text_words: Sequence[Word], shared: Sequence[tuple[int, float]], matched: set[int]
) -> bool:
    """Whether a word amid unspoken words was only aligned to the edge of another word that was said."""
    beside = [*text_words[max(number - 1, 0) : number], *text_words[number + 1 : number + 2]]
    borrowed_s = sum(seconds for index, seconds in shared if index in matched)
    alone = bool(beside) and not any(map(_has_duration, beside))
    return alone and borrowed_s > text_words[number].duration_s / 2


def _from_alignment(
    text_words: Sequence[Word], transcript: Sequence[Word], language: Language
) -> tuple[list[ReadWord], list[Insertion]]:
    """Find the miscues from the text's forced alignment and the transcript together.

    The transcript of accented speech is often wrong, so a miscue needs the phone posteriors to agree.
    """
    matches = match_words([word.text for word in text_words], transcript, language)
    matched = {index for match in matches if match.exact for index in match.transcript_indices}
    unexplained = _unexplained(text_words, transcript, matches)
    words = []
    for number, (word, match, shared) in enumerate(
        zip(text_words, matches, overlapping(_expected_intervals(text_words), transcript), strict=True)
    ):
        # Whisper may finish a familiar phrase that the speaker did not.
        hallucinated = (
            bool(word.phones) and not _has_duration(word) and _mean_peak(word) < _HALLUCINATED_BELOW
        )
        min_overlap_s = 0 if _has_duration(word) else _MIN_WORD_S
        others = [index for index, seconds in shared if seconds > min_overlap_s and index not in matched]
        # A short word can be aligned inside a longer one that was plainly said in its place.
        outscored = any(
            transcript[i].confidence > _RIVAL_CONFIDENCE
            and _mean_peak(transcript[i]) > _mean_peak(word) + _RIVAL_MARGIN
            for i in others
        )
        if _has_duration(word) and not match.exact and _is_false_match(number, text_words, shared, matched):
            words.append(ReadWord(text=word.text, miscue="omitted"))
        elif (_mean_peak(word) >= _SUBSTITUTED_BELOW and not outscored) or (match.exact and not hallucinated):
            words.append(ReadWord(text=word.text))
        elif others:
            if not _has_duration(word):  # one word that was said stands for one that was not
                matched.update(others := others[: max(1, len(match.transcript_indices))])
            unexplained -= set(others)
            substitute = " ".join(transcript[index].text for index in others)
            words.append(ReadWord(text=word.text, miscue="substituted", heard=substitute))
        else:
            words.append(ReadWord(text=word.text, miscue=None if _has_duration(word) else "omitted"))
    ends_s = [word.end_s for word in text_words]
    positions = {i: int(np.searchsorted(ends_s, transcript[i].middle_s)) for i in sorted(unexplained)}
    return words, _insertions(transcript, positions, language)


def judge_reading(recognition: Recognition, task: Task) -> Reading | None:
    text, language = text_of(recognition, task), get_language(task.language)
    if not text or not (texts := language.split(text)):
        return None
    if language.code == "ja":
        from speakscore.scoring.japanese import miscues

        words, insertions = miscues.judge(text, recognition)
    elif recognition.text_alignment:
        words, insertions = _from_alignment(recognition.text_alignment.words, recognition.words, language)
    else:
        words, insertions = _from_transcript(texts, recognition.words, language)
    completeness = sum(word.miscue != "omitted" for word in words) / max(len(words), 1)
    return Reading(completeness=round(completeness, 3), words=words, insertions=insertions)
