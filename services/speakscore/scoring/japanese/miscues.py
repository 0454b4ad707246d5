"""The miscues of a Japanese reading, from the transcript's kana and, where there is one, the alignment."""

from collections.abc import Sequence
from itertools import accumulate

from speakscore.languages.ja import LANGUAGE
from speakscore.languages.ja.kana import differ_in_length, hiragana, morae
from speakscore.languages.ja.matching import WordMatch, is_within, match, overlap
from speakscore.languages.ja.readings import read_text, readable
from speakscore.languages.ja.words import ReadableWord
from speakscore.records import Phone, Recognition, Task
from speakscore.result import Insertion, ReadWord
from speakscore.scoring.japanese.evidence import WordEvidence, heard_kana, strength, utterances, word_evidence

# Costs in nats, chosen on held-out speakers: `python -m benchmarks.japanese --tuning`.
MAX_COST = 2.5  # of a word that the transcript lacks
_UNCLEAR_COST_PER_MORA, _MAX_UNCLEAR_COST = 4.0, 12.0
_MAX_COST_IN_TRANSCRIPT = 18.0
_MAX_LENGTH_COST = 5.0  # Whisper writes the word that it expects, above all where only a length is wrong
_MIN_INSERTED = 10.0


def transcript_words(recognition: Recognition) -> list[ReadableWord]:
    return readable([word.text for word in recognition.words])


def without_fillers(words: Sequence[ReadableWord]) -> list[ReadableWord]:
    return [word for word in words if not LANGUAGE.is_filler(word.text)]


def text_overlap(text: str, recognition: Recognition) -> float:
    """The share of the speech, from 0 to 1, that is also in the text: by the transcript or by the phones."""
    sides = match(read_text(text), without_fillers(transcript_words(recognition)))
    text_sounds, said = ([word.pronunciation.sound for word in side] for side in sides)
    return max(overlap(text_sounds, said), overlap(text_sounds, [heard_kana(recognition.decoded_phones)]))


def _by_transcript(word: ReadableWord, matched: WordMatch, said: Sequence[ReadableWord]) -> ReadWord:
    read = ReadWord(text=word.text, kana=matched.pronunciation.kana)
    if not matched.others:
        read.miscue = "omitted"
    elif not (matched.exact or word.guessed or any(said[n].guessed for n in matched.others)):
        read.miscue, read.heard = "substituted", "".join(said[n].text for n in matched.others)
    return read


def bears_out_transcript(evidence: WordEvidence) -> bool:
    """Whether the sounds allow a word that the transcript has."""
    return evidence.cost <= _MAX_COST_IN_TRANSCRIPT and evidence.length_cost <= _MAX_LENGTH_COST


def unclear_cost(kana: str) -> float:
    """The highest cost that may be due to unclear speech, where the transcript and the phones disagree."""
    return min(_UNCLEAR_COST_PER_MORA * len(morae(kana)), _MAX_UNCLEAR_COST)


def _is_said(written: ReadWord, written_sound: str, evidence: WordEvidence) -> bool:
    if written.miscue is None:
        return bears_out_transcript(evidence)
    agree = not written_sound or is_within(heard_kana(evidence.heard), written_sound)
    if agree or evidence.length_cost or differ_in_length(evidence.sound, written_sound):
        return evidence.cost <= MAX_COST
    return evidence.cost <= unclear_cost(written.kana or "")


def _by_sound(word: ReadableWord, written: ReadWord, written_sound: str, evidence: WordEvidence) -> ReadWord:
    """Judge a word by its alignment, given what the transcript makes of it and has in its place."""
    kana = next((p.kana for p in word.pronunciations if p.sound == evidence.sound), written.kana)
    read = ReadWord(text=word.text, kana=kana)
    if _is_said(written, written_sound, evidence) or (word.guessed and evidence.heard):
        return read
    heard = hiragana(heard_kana(evidence.heard))
    if not heard or (written.miscue == "omitted" and 2 * len(morae(heard)) <= len(morae(kana or ""))):
        read.miscue = "omitted"
    else:
        read.miscue, read.heard = "substituted", written.heard or heard
    return read


def _unpaired(said: Sequence[ReadableWord], of_said: Sequence[WordMatch]) -> list[Insertion]:
    places = accumulate((max(matched.others, default=-1) + 1 for matched in of_said), max)
    return [
        Insertion(text=word.text, before=before)
        for word, matched, before in zip(said, of_said, places, strict=True)
        if not matched.others
    ]


def _inserted(extra: dict[int, Sequence[Phone]], written: Sequence[Insertion]) -> list[Insertion]:
    """The transcript's insertions that the sounds bear out, and clear sounds that Whisper left out."""
    insertions = [word for word in written if extra.keys() & range(word.before - 1, word.before + 2)]
    covered = {word.before + offset for word in insertions for offset in (-1, 0, 1)}
    insertions += [
        Insertion(text=kana, before=before)
        for before, phones in extra.items()
        for part in utterances(phones)
        if before not in covered and strength(part) >= _MIN_INSERTED
        if len(morae(kana := hiragana(heard_kana(part)))) > 1 and not LANGUAGE.is_filler(kana)
    ]
    return sorted(insertions, key=lambda word: word.before)


def judge(text: str, recognition: Recognition) -> tuple[list[ReadWord], list[Insertion]]:
    words, said = read_text(text), transcript_words(recognition)
    # A text may hold a filler of its own.
    if not any(LANGUAGE.is_filler(word.text) for word in words):
        said = without_fillers(said)
    of_text, of_said = match(words, said)
    read = [_by_transcript(word, matched, said) for word, matched in zip(words, of_text, strict=True)]
    insertions = [word for word in _unpaired(said, of_said) if not LANGUAGE.is_filler(word.text)]
    if not recognition.text_alignment:
        return read, insertions
    evidence, extra = word_evidence(words, recognition.text_alignment.words, recognition.decoded_phones)
    sounds = ["".join(of_said[index].pronunciation.sound for index in word.others) for word in of_text]
    return list(map(_by_sound, words, read, sounds, evidence)), _inserted(extra, insertions)


def has_doubtful_choice(recognition: Recognition, task: Task) -> bool:
    """Whether the option that fits best was not said where it differs from another, so may be neither."""
    if recognition.choice is None:
        return False
    chosen = task.choices[recognition.choice]
    wrong = {index for index, word in enumerate(judge(chosen, recognition)[0]) if word.miscue}
    for other in set(task.choices) - {chosen} if wrong else ():
        differing = {
            n for n, word in enumerate(match(read_text(chosen), read_text(other))[0]) if not word.exact
        }
        if differing and differing <= wrong:
            return True
    return False
