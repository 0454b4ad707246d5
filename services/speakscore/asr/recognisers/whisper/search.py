"""A beam search over several windows at once.

The hypotheses of a window mostly share a prefix. So the key-value cache is kept once, as a tree, and each
hypothesis attends to its own branch through a mask. Nothing is copied when the beam is reordered.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.whisper.decoder import Decoder

BEAM_SIZE = 5  # a step mostly waits for the weights, so five hypotheses cost little more than one
_PRUNING_NATS = 12.0  # a token this far below the likeliest next token is pruned


def confidence(log_probabilities: Sequence[float] | np.ndarray) -> float:
    """A word's confidence: the geometric mean of its tokens' probabilities."""
    return float(np.exp(np.mean(log_probabilities)))


@dataclass(frozen=True)
class SearchResult:
    hypotheses: tuple[Hypothesis, ...]  # the n-best list, best first
    looped: bool  # the search reached its token limit
    languages: dict[str, float]  # the probability of each language
    max_tokens: int


class _Beam:
    def __init__(self, end: int) -> None:
        self._end = end
        self.live, self.ended = [Hypothesis()], list[Hypothesis]()

    def advance(self, logits: np.ndarray) -> list[int]:
        """Extend the beam, given a row of logits for each live hypothesis.

        Returns each new one's parent row.
        """
        options = []
        for row, (hypothesis, row_logits) in enumerate(zip(self.live, logits, strict=False)):
            peak = row_logits.max()
            ids = np.flatnonzero(row_logits > peak - _PRUNING_NATS)
            values = row_logits[ids] - peak
            values -= np.log(np.exp(values).sum())
            best = np.argpartition(-values, min(BEAM_SIZE, len(ids) - 1))[: BEAM_SIZE + 1]
            options += [
                (hypothesis.total + v, row, i, v)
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
            if len(live) == BEAM_SIZE:
                break
        self.live = live
        return rows + rows[-1:] * (BEAM_SIZE - len(rows))

    @property
    def is_done(self) -> bool:
        """Whether the search can stop.

        Hypotheses that end early must not stop it while a likelier one goes on.
        """
        if not self.live:
            return True
        lead = max((hypothesis.total for hypothesis in self.ended), default=-np.inf) - self.live[0].total
        return lead > (0 if len(self.ended) >= BEAM_SIZE else _PRUNING_NATS / 2)

    @property
    def best(self) -> tuple[Hypothesis, ...]:
        hypotheses = self.ended if self.is_done else self.ended + self.live[:1]
        return tuple(sorted(hypotheses, key=lambda hypothesis: -hypothesis.mean)[:BEAM_SIZE])

    @property
    def last_ids(self) -> list[int]:
        return [self.live[min(row, len(self.live) - 1)].ids[-1] for row in range(BEAM_SIZE)]


class _PrefixTree:
    """The key-value cache of all hypotheses. A slot that no hypothesis attends to is reused."""

    def __init__(self, prompts: np.ndarray, window_count: int) -> None:
        self._slots, self._used = prompts, prompts.shape[1]
        self._visible = np.repeat(np.eye(window_count, dtype=bool), self._used // window_count, axis=1)

    def branch(self, rows: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Give each new hypothesis its parent's prefix.

        Returns `visible` and `past` for the decoder's step.
        """
        self._visible = self._visible[rows]
        visible = np.hstack([self._visible[:, : self._used], np.eye(len(rows), dtype=bool)])
        return visible, self._slots[:, : self._used]

    def grow(self, present: np.ndarray) -> None:
        count = len(self._visible)
        if self._used + count > self._visible.shape[1]:
            more = (0, self._used // 2 + count)
            self._slots, self._visible = (
                np.pad(self._slots, ((0, 0), more, (0, 0))),
                np.pad(self._visible, ((0, 0), more)),
            )
        free = np.flatnonzero(~self._visible.any(axis=0))[:count]
        self._slots[:, free] = present
        self._visible[np.arange(count), free] = True
        self._used = max(self._used, free[-1] + 1)


def _languages(decoder: Decoder, logits: np.ndarray) -> dict[str, float]:
    language_logits = logits[list(decoder.languages.values())]
    return dict(
        zip(
            decoder.languages,
            np.exp(language_logits - np.logaddexp.reduce(language_logits)).tolist(),
            strict=True,
        )
    )


def search(
    decoder: Decoder, windows: Sequence[np.ndarray], language_code: str, max_tokens: int
) -> list[SearchResult]:
    memory, prompt = decoder.memory(windows, keep=len(windows) == 1), decoder.prompt(language_code)
    first = decoder.prefill(memory, prompt)
    languages = [_languages(decoder, row) for row in first.logits[:: len(prompt)]]
    logits, tree = first.logits[len(prompt) - 1 :: len(prompt)], _PrefixTree(first.present, len(windows))
    logits[:, decoder.begin_suppressed_tokens] = -np.inf
    active = beams = [_Beam(decoder.end) for _ in windows]
    for position in range(len(prompt), len(prompt) + max_tokens):
        logits[:, decoder.suppressed_tokens] = logits[:, decoder.end + 1 :] = -np.inf
        size = len(logits) // len(active)
        parents = [beam.advance(logits[n * size :]) for n, beam in enumerate(active)]
        kept = [n for n, beam in enumerate(active) if not beam.is_done]
        if not kept:
            break
        if len(kept) < len(active):
            active, memory = [active[n] for n in kept], memory.of(kept)
        ids = np.ravel([beam.last_ids for beam in active])
        step = decoder.step(
            memory, ids, position, *tree.branch([n * size + r for n in kept for r in parents[n]])
        )
        tree.grow(step.present)
        logits = step.logits
    return [
        SearchResult(beam.best, not beam.is_done, probabilities, max_tokens)
        for beam, probabilities in zip(beams, languages, strict=True)
    ]
