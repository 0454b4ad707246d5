"""Reading miscues: the words of a given text that were omitted or substituted, and those inserted."""

from bisect import bisect_left
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein

from speakscore.languages import Language, get_language
from speakscore.records import Recognition, Task, TextAlignment, Word
from speakscore.result import Insertion, Reading, ReadWord
from speakscore.scoring.miscue_models import network, trees
from speakscore.scoring.word_matching import (
    Comparison,
    comparison_units,
    has_duration,
    match_words,
    mean_peak,
    overlapping,
)

# Thresholds on the mean peak posterior of a word's phones.
_ATTEMPTED_SCORE, _ATTEMPTED_PHONE_S = 6.0, 0.05
_HALLUCINATED_BELOW, _SUBSTITUTED_BELOW, _CLEAR_ABOVE = 0.15, 0.48, 0.7
# A transcript word outscores the text's with this confidence, and this lead in mean peak posterior.
_RIVAL_CONFIDENCE, _RIVAL_MARGIN = 0.6, 0.25
_INSERTED_ABOVE = 0.6  # share of a transcript word's time that no word of the text is aligned to
_APART_S = 0.3
_LINKING_WORDS = ("the", "of", "and", "a")  # may be left out of a date or a number


def text_of(recognition: Recognition, task: Task) -> str | None:
    return task.text if recognition.choice is None else task.choices[recognition.choice]


def text_overlap(text: str, recognition: Recognition, language: Language) -> float:
    """The share of the transcript, from 0 to 1, that is also in the text and in the same order."""
    if language.code == "ja":
        from speakscore.scoring.japanese import miscues

        return miscues.text_overlap(text, recognition)
    text_units, _ = comparison_units(language.split(text), language)
    transcript_units, _ = comparison_units([word.text for word in recognition.words], language)
    blocks = Levenshtein.opcodes(text_units, transcript_units).as_matching_blocks()
    return sum(block.size for block in blocks if block.size >= min(3, len(text_units))) / max(
        len(transcript_units), 1
    )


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


def _is_apart(word: Word, other: Word) -> bool:
    return min(word.end_s, other.end_s) - max(word.start_s, other.start_s) < -_APART_S


def _unexplained(comparison: Comparison, is_first_version: bool) -> set[int]:
    """The indices of the transcript's words that the text does not explain, by time or by context."""
    text_words, transcript, matches = comparison.words, comparison.transcript, comparison.matches
    matched = {-1, len(transcript)}
    for word, match in zip(text_words, matches, strict=True):
        # Of a word that was read twice, the transcript may match one reading and the aligner take the other.
        is_placed = has_duration(word) or (not is_first_version and mean_peak(word) > _SUBSTITUTED_BELOW)
        if match.exact and not (is_placed and _is_apart(word, transcript[match.transcript_indices[0]])):
            matched.update(match.transcript_indices)
    paired = {index for match in matches for index in match.transcript_indices}
    unexplained = set()
    for index, (word, shared) in enumerate(zip(transcript, overlapping(transcript, text_words), strict=True)):
        apart = sum(seconds for _, seconds in shared) < (1 - _INSERTED_ABOVE) * word.duration_s
        between = index not in paired and {index - 1, index + 1} <= matched and mean_peak(word) > _CLEAR_ABOVE
        if index not in matched and word.phones and (apart or between):
            unexplained.add(index)
    return unexplained


def _is_miscue_by_thresholds(word: Word, others: Sequence[Word]) -> bool:
    """The test of a word that the transcript lacks, for a model that was built without text normalisation."""
    # A short word can be aligned inside a longer one that was plainly said in its place.
    outscored = any(
        other.confidence > _RIVAL_CONFIDENCE and mean_peak(other) > mean_peak(word) + _RIVAL_MARGIN
        for other in others
    )
    return outscored or mean_peak(word) < _SUBSTITUTED_BELOW


def _was_attempted(word: Word) -> bool:
    """Whether a word's phones last and score like spoken ones, so that it cannot have been omitted."""
    scores = [phone.score for phone in word.phones if phone.score is not None]
    return (
        bool(scores)
        and fmean(scores) >= _ATTEMPTED_SCORE
        and word.duration_s >= _ATTEMPTED_PHONE_S * len(scores)
    )


def _from_alignment(
    aligned: TextAlignment, transcript: Sequence[Word], language: Language
) -> tuple[list[ReadWord], list[Insertion]]:
    """Find the miscues from the text's forced alignment and the transcript together.

    The transcript of accented speech is often wrong, so a miscue needs the phone posteriors to agree.
    """
    comparison = Comparison.of(aligned.words, transcript, language)
    is_first_version = aligned.feature_version == 1
    misread = (trees if is_first_version else network).misread(comparison) if aligned.written else None
    unexplained, words = _unexplained(comparison, is_first_version), []
    taken: set[int] = set()  # the transcript's words that already stand for one that was not said
    for number, (word, match) in enumerate(zip(aligned.words, comparison.matches, strict=True)):
        others = [index for index in comparison.rivals(number) if index not in taken]
        # The aligner can put a word that was not said at the edge of one that was.
        borrowed = not (match.exact and is_first_version) and comparison.borrowed_share(number, taken) > 0.5
        if match.exact and is_first_version:  # Whisper may finish a familiar phrase that the speaker did not
            wrong = bool(word.phones) and not has_duration(word) and mean_peak(word) < _HALLUCINATED_BELOW
        elif misread is not None:
            wrong = number in misread
        else:
            beside = comparison.neighbours(number)
            borrowed = borrowed and bool(beside) and not any(map(has_duration, beside))
            wrong = borrowed or _is_miscue_by_thresholds(word, [transcript[index] for index in others])
        if not wrong:
            words.append(ReadWord(text=word.text))
        elif others and not borrowed:
            if not has_duration(word):
                taken.update(others := others[: max(1, len(match.transcript_indices))])
            unexplained -= set(others)
            substitute = " ".join(transcript[index].text for index in others)
            words.append(ReadWord(text=word.text, miscue="substituted", heard=substitute))
        elif _was_attempted(word):
            words.append(ReadWord(text=word.text, miscue="substituted"))
        elif borrowed or not has_duration(word):
            words.append(ReadWord(text=word.text, miscue="omitted"))
        elif is_first_version:
            words.append(ReadWord(text=word.text))
        else:  # Whisper repaired or left out what was said here, unless the word is amid unread ones
            was_tried = match.exact or all(map(has_duration, comparison.neighbours(number)))
            words.append(ReadWord(text=word.text, miscue="substituted" if was_tried else "omitted"))
    ends_s = [word.end_s for word in aligned.words]
    positions = {i: int(np.searchsorted(ends_s, transcript[i].middle_s)) for i in sorted(unexplained)}
    return words, _insertions(transcript, positions, language)


def _written_word(text: str, said: Sequence[ReadWord], heard: str) -> ReadWord:
    """Judge a written word by the several words that it is read as."""
    said = [word for word in said if word.miscue != "omitted" or word.text not in _LINKING_WORDS] or said
    if all(word.miscue == "omitted" for word in said):
        return ReadWord(text=text, miscue="omitted")
    if any(word.miscue for word in said):
        return ReadWord(text=text, miscue="substituted", heard=heard or None)
    return ReadWord(text=text)


def _as_written(
    words: Sequence[ReadWord],
    insertions: Sequence[Insertion],
    aligned: TextAlignment,
    transcript: Sequence[Word],
) -> tuple[list[ReadWord], list[Insertion]]:
    """Turn the miscues of a normalised text into those of its written words."""
    texts, slices = [text for text, _ in aligned.written], aligned.written_slices
    places = [Word("", aligned.words[part][0].start_s, aligned.words[part][-1].end_s) for part in slices]
    matches, written = match_words(texts, transcript, get_language("en")), []
    for text, part, match, shared in zip(
        texts, slices, matches, overlapping(places, transcript), strict=True
    ):
        said = words[part]
        if match.exact and said[0].text != text and any(word.miscue != "omitted" for word in said):
            written.append(ReadWord(text=text))  # the transcript has it as it is written
        elif len(said) == 1:
            written.append(said[0].model_copy(update={"text": text}))
        else:
            inside = (transcript[i].text for i, seconds in shared if seconds > transcript[i].duration_s / 3)
            written.append(_written_word(text, said, " ".join(inside)))
    starts = [part.start for part in slices]
    return written, [Insertion(text=one.text, before=bisect_left(starts, one.before)) for one in insertions]


def judge_reading(recognition: Recognition, task: Task) -> Reading | None:
    text, language = text_of(recognition, task), get_language(task.language)
    if not text or not (texts := language.split(text)):
        return None
    if language.code == "ja":
        from speakscore.scoring.japanese import miscues

        words, insertions = miscues.judge(text, recognition)
    elif aligned := recognition.text_alignment:
        if not aligned.words:  # the text was all markup
            return None
        words, insertions = _from_alignment(aligned, recognition.words, language)
        if aligned.written:
            words, insertions = _as_written(words, insertions, aligned, recognition.words)
    else:
        words, insertions = _from_transcript(texts, recognition.words, language)
    completeness = sum(word.miscue != "omitted" for word in words) / max(len(words), 1)
    return Reading(completeness=round(completeness, 3), words=words, insertions=insertions)
