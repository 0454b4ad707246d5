"""A beam search over several windows at once.

The guesses of a window mostly begin alike. So the tokens so far are kept once, as a tree, and each guess sees
its own branch through a mask. Nothing is copied when guesses change places.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.whisper.decoder import Decoder

BEAM = 5  # a step mostly waits for the weights, so five guesses cost little more than one
_HOPELESS = 12.0  # nats below a guess's likeliest next token


def confidence(log_probabilities: Sequence[float] | np.ndarray) -> float:
    """In a word, from those of its tokens."""
    return float(np.exp(np.mean(log_probabilities)))


@dataclass(frozen=True)
class SearchResult:
    guesses: tuple[Hypothesis, ...]  # the likeliest first
    looped: bool  # the search reached its bound
    languages: dict[str, float]  # each one's probability


class _Beam:
    def __init__(self, end: int) -> None:
        self._end = end
        self.live, self.ended = [Hypothesis()], list[Hypothesis]()

    def advance(self, logits: np.ndarray) -> list[int]:
        """From a row for each live guess. Returns the row that each of `BEAM` new ones grew from."""
        options = []
        for row, (guess, own) in enumerate(zip(self.live, logits, strict=False)):
            peak = own.max()
            ids = np.flatnonzero(own > peak - _HOPELESS)
            values = own[ids] - peak
            values -= np.log(np.exp(values).sum())
            best = np.argpartition(-values, min(BEAM, len(ids) - 1))[: BEAM + 1]
            options += [
                (guess.total + v, row, i, v)
                for i, v in zip(ids[best].tolist(), values[best].tolist(), strict=True)
            ]
        live, rows = list[Hypothesis](), []
        for total, row, token, value in sorted(options, reverse=True):
            before = self.live[row]
            if token == self._end:
                self.ended.append(Hypothesis(before.ids, before.log_probabilities, total))
            else:
                live.append(Hypothesis((*before.ids, token), (*before.log_probabilities, value), total))
                rows.append(row)
            if len(live) == BEAM:
                break
        self.live = live
        return rows + rows[-1:] * (BEAM - len(rows))

    @property
    def is_done(self) -> bool:
        """Guesses that stop early must not end the search while a likelier one goes on."""
        if not self.live:
            return True
        lead = max((guess.total for guess in self.ended), default=-np.inf) - self.live[0].total
        return lead > (0 if len(self.ended) >= BEAM else _HOPELESS / 2)

    @property
    def best(self) -> tuple[Hypothesis, ...]:
        guesses = self.ended if self.is_done else self.ended + self.live[:1]
        return tuple(sorted(guesses, key=lambda guess: -guess.mean)[:BEAM])

    @property
    def last_ids(self) -> list[int]:
        return [self.live[min(row, len(self.live) - 1)].ids[-1] for row in range(BEAM)]


class _Tree:
    """The keys and values of the tokens so far. The place of one that no guess sees is used again."""

    def __init__(self, prompts: np.ndarray, window_count: int) -> None:
        self._slots, self._used = prompts, prompts.shape[1]
        self._seen = np.repeat(np.eye(window_count, dtype=bool), self._used // window_count, axis=1)

    def branch(self, rows: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Each new guess sees what its row saw. Returns `seen` and `past` for the decoder's step."""
        self._seen = self._seen[rows]
        seen = np.hstack([self._seen[:, : self._used], np.eye(len(rows), dtype=bool)])
        return seen, self._slots[:, : self._used]

    def grow(self, present: np.ndarray) -> None:
        count = len(self._seen)
        if self._used + count > self._seen.shape[1]:
            more = (0, self._used // 2 + count)
            self._slots, self._seen = (
                np.pad(self._slots, ((0, 0), more, (0, 0))),
                np.pad(self._seen, ((0, 0), more)),
            )
        free = np.flatnonzero(~self._seen.any(axis=0))[:count]
        self._slots[:, free] = present
        self._seen[np.arange(count), free] = True
        self._used = max(self._used, free[-1] + 1)


def _languages(decoder: Decoder, logits: np.ndarray) -> dict[str, float]:
    own = logits[list(decoder.languages.values())]
    return dict(zip(decoder.languages, np.exp(own - np.logaddexp.reduce(own)).tolist(), strict=True))


def search(
    decoder: Decoder, windows: Sequence[np.ndarray], language_code: str, max_tokens: int
) -> list[SearchResult]:
    memory, prompt = decoder.memory(windows), decoder.prompt(language_code)
    first = decoder.read(memory, prompt)
    languages = [_languages(decoder, row) for row in first.logits[:: len(prompt)]]
    logits, tree = first.logits[len(prompt) - 1 :: len(prompt)], _Tree(first.present, len(windows))
    logits[:, decoder.barred_first] = -np.inf
    going = beams = [_Beam(decoder.end) for _ in windows]
    for position in range(len(prompt), len(prompt) + max_tokens):
        logits[:, decoder.barred] = logits[:, decoder.end + 1 :] = -np.inf
        size = len(logits) // len(going)
        grown = [beam.advance(logits[n * size :]) for n, beam in enumerate(going)]
        kept = [n for n, beam in enumerate(going) if not beam.is_done]
        if not kept:
            break
        if len(kept) < len(going):
            going, memory = [going[n] for n in kept], memory.of(kept)
        ids = np.ravel([beam.last_ids for beam in going])
        step = decoder.step(
            memory, ids, position, *tree.branch([n * size + r for n in kept for r in grown[n]])
        )
        tree.grow(step.present)
        logits = step.logits
    return [
        SearchResult(beam.best, not beam.is_done, own) for beam, own in zip(beams, languages, strict=True)
    ]
