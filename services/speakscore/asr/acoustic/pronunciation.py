"""Gives aligned words their phone scores, the sounds heard in place of wrong phones, and their stress."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from msgspec import structs

from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.asr.acoustic.phone_scorer import AlignedSpan, PhoneScorer
from speakscore.asr.acoustic.segments import SILENCE
from speakscore.inference.cores import map_on_idle_cores
from speakscore.languages.en import VOWELS
from speakscore.languages.lexicon import stressed_syllables
from speakscore.records import WRONG_PHONE_BELOW, FramePredictions, Phone, Recognition, Stress, Word

# Raters let pass many sounds that a learner needs to hear about, and heard only Mandarin speakers' errors.
# So a phone is also wrong where the classifier's log odds that it was said are under a threshold. A strong
# accent lowers all of them, so the threshold follows their median, which keeps false alarms about as rare.
_THRESHOLDS = {3.0: -3.5, 4.5: -1.7}  # by the span's median
_CEILINGS = {-7.0: 2.0, 0.0: WRONG_PHONE_BELOW - 0.1, 0.4: 10.0}  # by the log odds above the threshold
_CLEAR_SHARE = 0.5  # of the probability of all other sounds, for one of them to be named


def _phones(span: AlignedSpan, ratings: np.ndarray) -> Iterator[Phone]:
    if not (rows := span.segments.is_phone).any():
        return
    log_odds, others = span.classified.log_odds[rows], np.exp(span.classified.said[rows])
    others[np.arange(len(others)), span.segments.phones[rows]] = 0
    margins = log_odds - np.interp(np.median(log_odds), list(_THRESHOLDS), list(_THRESHOLDS.values()))
    ceilings = np.interp(margins, list(_CEILINGS), list(_CEILINGS.values()))
    scores = np.minimum(ratings[rows], ceilings).round(1)
    named = (
        (scores < WRONG_PHONE_BELOW)
        & (log_odds < 0)
        & (others.max(axis=1) > _CLEAR_SHARE * others.sum(axis=1))
    )
    phones = (phone for word in span.words for phone in word.phones)
    for phone, score, said in zip(
        phones, scores.tolist(), np.where(named, others.argmax(axis=1), -1).tolist(), strict=True
    ):
        heard = CLASSES[said] if 0 <= said < SILENCE else None
        yield replace(phone, score=score, heard=heard, missing=said == SILENCE)


def _stress(word: Word, logits: Sequence[float]) -> Stress | None:
    """Natives stress some words in several ways. If one of those was heard, it is the one expected."""
    symbols = [phone.symbol for phone in word.phones]
    of_vowels = [logit for symbol, logit in zip(symbols, logits, strict=True) if symbol in VOWELS]
    if len(of_vowels) < 2 or not (accepted := stressed_syllables(word.text, symbols)):
        return None
    heard = of_vowels.index(max(of_vowels))
    return Stress(heard if heard in accepted else accepted[0], heard)


def _words(span: AlignedSpan, phone_ratings: np.ndarray) -> Iterator[Word]:
    phones, start = tuple(_phones(span, phone_ratings)), 0
    logits = span.classified.stress[span.segments.is_phone].tolist()
    for word in span.words:
        part = slice(start, start := start + len(word.phones))
        yield replace(word, phones=phones[part], stress=_stress(word, logits[part]))


def with_pronunciation(
    recognition: Recognition, aligned: Callable[[int], Sequence[AlignedSpan]], scorer: PhoneScorer
) -> Recognition:
    """Add what the networks make of each span. `aligned` gives them by number, as `span_aligner`'s does."""

    def rated(span: AlignedSpan) -> tuple[list[Word], np.ndarray, np.ndarray]:
        ratings = scorer(span)
        return list(_words(span, ratings.phones)), ratings.span[None], ratings.words

    spans = map_on_idle_cores(lambda number: list(map(rated, aligned(number))), range(len(recognition.spans)))

    def changes(of_text: bool) -> dict[str, object]:
        words, *predictions = zip(*(both[of_text] for both in spans), strict=True)
        return {
            "words": tuple(chain(*words)),
            "predictions": FramePredictions(*map(np.concatenate, predictions)),
        }

    text_alignment = recognition.text_alignment and structs.replace(
        recognition.text_alignment, **changes(True)
    )
    return structs.replace(recognition, text_alignment=text_alignment, **changes(False))
