"""Compares an assessed answer with its tenant's earlier answers and listed texts, and flags what matches.

An answer is indexed in one short transaction and compared outside it, with those that were indexed before
it. So a retry or a rescore finds the same matches, and never the answer itself or a later copy of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from speakscore.integrity import passages, queries, rules, texts
from speakscore.integrity.copies import find_copy
from speakscore.integrity.passages import Overlap
from speakscore.integrity.queries import HashedWords, IndexedAnswer
from speakscore.languages import get_language
from speakscore.languages.echo import echoed_words
from speakscore.languages.phrases import plain_task
from speakscore.records import Fingerprint, Interval, Recognition
from speakscore.responses.queries import Response
from speakscore.responses.store import Store
from speakscore.result import Assessment, Flag

_MOST_COMPARED = 6  # answers or texts, for each check
_MIN_SHARED_SHINGLES = 2
_NO_KEYS = np.empty(0, np.uint64)


@dataclass(frozen=True)
class _OpenAnswer:
    response: Response
    recognition: Recognition

    def _hashed(self, left_out: frozenset[int]) -> HashedWords:
        words, language = self.recognition.words, get_language(self.response.task.language)
        hashes, indices = passages.hash_words([word.text for word in words], language, left_out)
        times_s = np.array([(word.start_s, word.end_s) for word in words]).reshape(-1, 2)[indices]
        return HashedWords(hashes, np.rint(100 * times_s).astype(np.uint16))

    @cached_property
    def words(self) -> HashedWords:
        return self._hashed(frozenset())

    @cached_property
    def own_words(self) -> HashedWords:
        """The words that are not from the prompt. Finding them takes a while, and is seldom needed."""
        task, written = self.response.task, [word.text for word in self.recognition.words]
        return self._hashed(echoed_words(written, plain_task(task).prompt or "", get_language(task.language)))

    @cached_property
    def shingles(self) -> np.ndarray:
        language = get_language(self.response.task.language)
        asked, _ = passages.hash_words(language.split(plain_task(self.response.task).prompt or ""), language)
        return np.setdiff1d(passages.shingles(self.words.hashes), passages.shingles(asked))

    def overlap(self, other: np.ndarray, needed: int) -> Overlap | None:
        def enough(words: HashedWords) -> Overlap | None:
            found = passages.overlap(words.hashes, other)
            return found if found and found.distinct_word_count >= needed else None

        return enough(self.words) and enough(self.own_words)


def _extent(words: HashedWords, first: int, last: int) -> Interval:
    return Interval(words.times_cs[first, 0] / 100, words.times_cs[last, 1] / 100)


def _times(part: Interval, prefix: str = "") -> dict[str, float]:
    return {f"{prefix}start_s": round(part.start_s, 2), f"{prefix}end_s": round(part.end_s, 2)}


def _matching_answer(code: str, detail: str, part: Interval, other: Response, other_part: Interval) -> Flag:
    fields = {"code": code, "detail": detail, "other_id": other.id}
    return Flag.model_validate(fields | _times(part) | _times(other_part, "other_"))


def _duplicates(
    conn: Connection, response: Response, number: int, fingerprint: Fingerprint
) -> Iterator[Flag]:
    votes = queries.KEYS.find(conn, response.tenant, fingerprint.probes, number)
    for other, summary in queries.load(conn, votes, _MOST_COMPARED):
        by_another = rules.other_candidate(response, other)
        if not summary.landmarks or not (by_another or rules.other_item(response, other)):
            continue
        if copy := find_copy(fingerprint.landmarks, summary.landmarks):
            whose = "by another candidate" if by_another else "for another item"
            detail = f"The same recording was sent {whose}."
            yield _matching_answer("duplicate_audio", detail, copy.part, other, copy.other_part)


def _shared_scripts(conn: Connection, answer: _OpenAnswer, number: int) -> Iterator[Flag]:
    votes = queries.KEYS.find(conn, answer.response.tenant, answer.shingles, number)
    votes.subtract(dict.fromkeys(votes, _MIN_SHARED_SHINGLES - 1))
    for other, summary in queries.load(conn, +votes, _MOST_COMPARED):
        if not summary.words or not rules.other_candidate(answer.response, other):
            continue
        needed = rules.needed_distinct_words(min(len(answer.words.hashes), len(summary.words.hashes)))
        if shared := answer.overlap(summary.words.hashes, needed):
            detail = f"{shared.word_count} words are as in another candidate's answer."
            part = _extent(answer.own_words, shared.first, shared.last)
            other_part = _extent(summary.words, shared.other_first, shared.other_last)
            yield _matching_answer("memorised", detail, part, other, other_part)


def _recited_texts(conn: Connection, answer: _OpenAnswer) -> Iterator[Flag]:
    votes = texts.KEYS.find(conn, answer.response.tenant, answer.shingles)
    numbers = [number for number, _ in votes.most_common(_MOST_COMPARED)]
    for text_id, hashes in texts.word_hashes(conn, numbers).items():
        if shared := answer.overlap(hashes, texts.MIN_DISTINCT_WORDS):
            detail = f"{shared.word_count} words are as in the listed text {text_id!r}."
            fields = {"code": "memorised", "detail": detail, "listed_text": text_id}
            yield Flag.model_validate(fields | _times(_extent(answer.own_words, shared.first, shared.last)))


def _index(
    store: Store, response: Response, fingerprint: Fingerprint | None, answer: _OpenAnswer | None
) -> int | None:
    """Return the answer's number, or None if nothing could make it another's duplicate."""
    known = rules.candidate_of(response) is not None
    if not known and not response.item_id:
        return None
    answer = answer if known else None
    summary = IndexedAnswer(fingerprint.landmarks if fingerprint else None, answer.words if answer else None)
    keys = np.concatenate(
        [fingerprint.keys if fingerprint else _NO_KEYS, answer.shingles if answer else _NO_KEYS]
    )
    if not len(keys):
        return None
    with store.write() as conn:
        return queries.add(conn, response, summary, keys)


def _flags(store: Store, response: Response, recognition: Recognition) -> list[Flag]:
    fingerprint = recognition.fingerprint
    is_long = len(recognition.words) >= texts.MIN_DISTINCT_WORDS
    answer = _OpenAnswer(response, recognition) if is_long and rules.is_in_own_words(response.task) else None
    number = _index(store, response, fingerprint, answer)
    duplicate = memorised = None
    with store.read() as conn:
        if number and fingerprint:
            duplicate = next(_duplicates(conn, response, number, fingerprint), None)
        if answer:
            memorised = next(_recited_texts(conn, answer), None)
        # That a copy has the words of its original says nothing more.
        if answer and number and rules.candidate_of(response) and not (duplicate or memorised):
            memorised = next(_shared_scripts(conn, answer, number), None)
    return [flag for flag in (duplicate, memorised) if flag]


def compare(store: Store, response: Response, recognition: Recognition, assessment: Assessment) -> Assessment:
    """Add the flags `duplicate_audio` and `memorised`. A refused recording matches nothing."""
    if assessment.reason and assessment.reason.kind != "no_model":
        return assessment
    if not (flags := _flags(store, response, recognition)):
        return assessment
    return assessment.model_copy(update={"flags": [*assessment.flags, *flags], "needs_review": True})
