"""Finds the sounds that a speaker gets wrong again and again, from the scored phones of results."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from speakscore.languages.en import LANGUAGE
from speakscore.result import Assessment, PronouncedWord, ReadWord, ScoredPhone, SoundNote, SpokenWord

_MAX_SOUNDS, _MAX_WORDS = 5, 5
_SIGNIFICANCE = 0.01  # for each sound
# A sentence says little of a speaker's error rate, so that starts from one error in this many phones.
_PRIOR_PHONES = 20
_MIN_ERROR_RATE = 0.02
_PUNCTUATION = '.,;:!?"“”()…—–。、'

Attempt = tuple[str, ScoredPhone]  # a phone, with the word that it is in


def bare(word: str) -> str:
    """A written word without the punctuation around it."""
    return word.strip(_PUNCTUATION)


def _is_another_word(word: PronouncedWord) -> bool:
    """Whether a word was misread or may be misheard, which says nothing of how its sounds are pronounced."""
    if isinstance(word, SpokenWord):
        return word.uncertain
    if not isinstance(word, ReadWord) or word.miscue != "substituted":
        return False
    phones = word.phones or []
    return sum(phone.wrong for phone in phones) > max(1, len(phones) / 2)


def _attempts(words: Iterable[PronouncedWord]) -> dict[str, list[Attempt]]:
    by_phone = defaultdict(list)
    for word in words:
        text = bare(word.text).lower()
        if text not in LANGUAGE.fillers and not _is_another_word(word):
            for phone in word.phones or ():
                by_phone[phone.phone].append((text, phone))
    return by_phone


def _binomial_tail(count: int, trials: int, rate: float) -> float:
    """The probability of `count` errors or more."""
    log_orders, log_rate, log_rest = math.lgamma(trials + 1), math.log(rate), math.log1p(-rate)
    return sum(
        math.exp(
            log_orders
            - math.lgamma(k + 1)
            - math.lgamma(trials - k + 1)
            + k * log_rate
            + (trials - k) * log_rest
        )
        for k in range(count, trials + 1)
    )


def _recurs(errors: Sequence[Attempt], trials: int, other_errors: int, other_trials: int) -> bool:
    """Whether a sound is wrong more often than the speaker's other sounds, beyond chance."""
    # One word that is always wrong may only be missing from the dictionary.
    if len(errors) < 2 or (len({word for word, _ in errors}) == 1 and 2 * len(errors) <= trials):
        return False
    rate = max((other_errors + 1) / (other_trials + _PRIOR_PHONES), _MIN_ERROR_RATE)
    return _binomial_tail(len(errors), trials, rate) < _SIGNIFICANCE


def _note(errors: Sequence[Attempt], trials: int) -> SoundNote:
    phones = [phone for _, phone in errors]
    ((symbol, _),) = Counter(phone.ipa for phone in phones).most_common(1)
    named = Counter((phone.heard, phone.missing) for phone in phones if phone.heard or phone.missing)
    heard, missing = next((kind for kind, n in named.most_common(1) if 2 * n >= len(phones)), (None, False))
    worst_first = sorted(errors, key=lambda error: error[1].score)
    return SoundNote(
        phone=phones[0].phone,
        ipa=symbol,
        heard=heard,
        heard_ipa=next(phone.heard_ipa for phone in phones if phone.heard == heard) if heard else None,
        missing=missing,
        words=list(dict.fromkeys(word for word, _ in worst_first))[:_MAX_WORDS],
        count=len(errors),
        share=round(len(errors) / trials, 2),
    )


def recurring_errors(words: Iterable[PronouncedWord]) -> list[SoundNote]:
    """The sounds to practise. Those that are wrong most often, and most consistently, come first."""
    attempts = _attempts(words)
    errors = {symbol: [one for one in tried if one[1].wrong] for symbol, tried in attempts.items()}
    notes: list[SoundNote] = []
    # A recurring error is taken out of the rate that the rest are tested against, or it would hide them.
    while True:
        error_count, trial_count = (sum(len(counts[s]) for s in errors) for counts in (errors, attempts))
        found = [
            symbol
            for symbol, wrong in errors.items()
            if _recurs(
                wrong, len(attempts[symbol]), error_count - len(wrong), trial_count - len(attempts[symbol])
            )
        ]
        if not found:
            return sorted(notes, key=lambda note: -note.count * note.share)[:_MAX_SOUNDS]
        notes += [_note(errors.pop(symbol), len(attempts[symbol])) for symbol in found]


def judged_words(result: Assessment) -> Sequence[PronouncedWord]:
    """The words to judge pronunciation by: the text's, which are known to be meant, or the transcript's."""
    source = result.reading or result.transcript
    return source.words if source else ()
