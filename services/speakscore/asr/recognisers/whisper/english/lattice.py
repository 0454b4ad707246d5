"""Recombines hypotheses that differ only in their past, and keeps those differences for the n-best list.

A plain beam fills up with variants of an early word or comma, and decodes the rest once for each of them.
"""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from speakscore.asr.encoded_window import Hypothesis

_SHARED_TOKENS = 2  # after which two hypotheses are taken to go on alike
_MAX_LAG = 3  # tokens by which one spelling may be longer than another
_MAX_TRIED = 40


def _start_of(hypothesis: Hypothesis, length: int) -> Hypothesis:
    total = hypothesis.total - sum(hypothesis.log_probabilities[length:])
    return Hypothesis(hypothesis.ids[:length], hypothesis.log_probabilities[:length], total)


def _meeting(behind: Hypothesis, ahead: Hypothesis) -> Hypothesis | None:
    """The start of `ahead` that ends as `behind` does, where that lies after the two have parted."""
    ending = behind.ids[-_SHARED_TOKENS:]
    for length in range(len(ahead.ids), max(_SHARED_TOKENS, len(ahead.ids) - _MAX_LAG) - 1, -1):
        if (
            ahead.ids[length - _SHARED_TOKENS : length] == ending
            and ahead.ids[:length] != behind.ids[:length]
        ):
            return _start_of(ahead, length)
    return None


@dataclass(frozen=True)
class _Alternative:
    kept: Hypothesis
    dropped: Hypothesis  # may stand in its place, at the start of any hypothesis


class Lattice:
    def __init__(self) -> None:
        self._alternatives: list[_Alternative] = []

    def recombined(self, hypotheses: Sequence[Hypothesis], count: int) -> list[Hypothesis]:
        """Up to `count` of the hypotheses, which have one length, of which no two have met."""
        kept: list[Hypothesis] = []
        for new in hypotheses:
            for index, old in enumerate(kept):
                if start := _meeting(new, old):
                    old_start, new_start = start, new
                elif start := _meeting(old, new):
                    old_start, new_start = old, start
                else:
                    continue
                if new_start.total > old_start.total:
                    kept[index], old_start, new_start = new, new_start, old_start
                self._alternatives.append(_Alternative(old_start, new_start))
                break
            else:
                kept.append(new)
            if len(kept) == count:
                break
        return kept

    def n_best(
        self, ended: Sequence[Hypothesis], count: int, spoken: Callable[[Sequence[int]], str]
    ) -> tuple[Hypothesis, ...]:
        """The likeliest whole hypotheses that are not spoken alike, best first."""
        queue = sorted((-h.total, h.ids, h.log_probabilities) for h in ended)
        seen, best = {h.ids for h in ended}, dict[str, Hypothesis]()
        for _ in range(_MAX_TRIED):
            if not queue or len(best) == count:
                break
            cost, ids, values = heapq.heappop(queue)
            whole = Hypothesis(ids, values, -cost)
            alike = best.setdefault(spoken(ids), whole)
            for alternative in self._alternatives:
                kept, dropped = alternative.kept, alternative.dropped
                length = len(kept.ids)
                # What sounds like a better hypothesis offers only the alternatives that the better one lacks.
                if alike is not whole and alike.ids[:length] == kept.ids:
                    continue
                if whole.ids[:length] == kept.ids and (ids := dropped.ids + whole.ids[length:]) not in seen:
                    seen.add(ids)
                    total = whole.total - kept.total + dropped.total
                    values = dropped.log_probabilities + whole.log_probabilities[length:]
                    heapq.heappush(queue, (-total, ids, values))
        return tuple(sorted(best.values(), key=lambda hypothesis: -hypothesis.total))
