"""A beam search that is only as wide as the decoder is unsure, over several windows at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.whisper.english.decoder import EnglishDecoder, Prefix, PrefixTree
from speakscore.asr.recognisers.whisper.english.lattice import Lattice
from speakscore.asr.recognisers.whisper.english.numerals import is_half_spelt
from speakscore.asr.recognisers.whisper.search import SearchResult
from speakscore.languages.en import LANGUAGE
from speakscore.languages.phrases import spoken_words

_BEAM = 3, 3.0  # the most hypotheses, and how many nats below the best they may be
_WIDE_BEAM = 8, 6.0  # in and just after a number, whose spellings would crowd out what else it may be
_N_BEST = 6
_MIN_SHARE_OF_MAX_TOKENS = 0.15  # about a token a second


class _Beam:
    def __init__(
        self, decoder: EnglishDecoder, tree: PrefixTree, root: Prefix, max_tokens: int, draft: Sequence[int]
    ) -> None:
        self._decoder, self._tree, self._root, self._max_tokens = decoder, tree, root, max_tokens
        self._live = [(Hypothesis(), tree.path(root, decoder.prompt[1:])[-1])]
        tree.path(self._live[0][1], draft)
        self._lattice, self._ended, self._looped = Lattice(), list[Hypothesis](), False
        self._min_tokens = _MIN_SHARE_OF_MAX_TOKENS * max_tokens - 4
        self._early: list[Hypothesis] = []

    @property
    def is_done(self) -> bool:
        return not self._live

    @property
    def can_advance(self) -> bool:
        return bool(self._live) and all(prefix.is_evaluated for _, prefix in self._live)

    def _continuations(self, hypothesis: Hypothesis, prefix: Prefix, nats: float) -> dict[int, float]:
        ids = prefix.shortlist
        if not hypothesis.ids:
            ids = np.setdiff1d(ids, self._decoder.text.begin_suppressed_tokens, assume_unique=True)
        options = self._decoder.output.continuations(prefix.state, ids, nats)
        if (
            len(hypothesis.ids) < self._min_tokens
            and (end := options.get(self._decoder.text.end)) is not None
        ):
            # Whisper may stop after a title or a first phrase. The aligner can tell whether that was all.
            self._early.append(replace(hypothesis, total=hypothesis.total + end))
            options = self._decoder.output.continuations(prefix.state, ids[:-1], nats)
        if any(map(self._decoder.output.is_number, hypothesis.ids[-2:])):
            text = self._decoder.text.text
            whole = {t: v for t, v in options.items() if not is_half_spelt(text([*hypothesis.ids[-2:], t]))}
            return whole or {token: value - nats for token, value in options.items()}
        return options

    def advance(self) -> None:
        in_number = any(self._decoder.output.is_number(token) for h, _ in self._live for token in h.ids[-3:])
        size, nats = _WIDE_BEAM if in_number else _BEAM
        options = [
            (hypothesis.total + value, row, token, value)
            for row, (hypothesis, prefix) in enumerate(self._live)
            for token, value in self._continuations(hypothesis, prefix, nats).items()
        ]
        options.sort(reverse=True)
        floor = max([options[0][0], *(ended.total for ended in self._ended)]) - nats
        longer = []
        for total, row, token, value in options[: 2 * size]:
            before = self._live[row][0]
            if total > floor and token == self._decoder.text.end:
                self._ended.append(Hypothesis(before.ids, before.log_probabilities, total))
            elif total > floor:
                longer.append(Hypothesis((*before.ids, token), (*before.log_probabilities, value), total))
        kept = self._lattice.recombined(longer, size)
        best_ended = max((ended.total for ended in self._ended), default=-np.inf)
        if kept and len(kept[0].ids) >= self._max_tokens:
            self._looped = kept[0].total > best_ended
            self._ended, kept = self._ended + kept[: self._looped], []
        elif kept and kept[0].total < best_ended and len(self._ended) >= size:
            kept = [h for h in kept if self._decoder.text.text(h.ids[-1:]) in ".?!"]  # these are about to end
        parents = {hypothesis.ids: prefix for hypothesis, prefix in self._live}
        self._live = [(h, self._tree.path(parents[h.ids[:-1]], h.ids[-1:])[0]) for h in kept]

    def _spoken(self, ids: Sequence[int]) -> str:
        return " ".join(spoken_words(self._decoder.text.text(ids), LANGUAGE))

    def result(self) -> SearchResult:
        n_best = self._lattice.n_best(self._ended, _N_BEST, self._spoken)
        n_best += tuple(sorted(self._early, key=lambda hypothesis: -hypothesis.total)[:1])
        return SearchResult(n_best, self._looped, self._decoder.languages(self._root), self._max_tokens)


def search(
    decoder: EnglishDecoder,
    tree: PrefixTree,
    roots: Sequence[Prefix],
    max_tokens: Sequence[int],
    draft: Sequence[int] = (),
) -> list[SearchResult]:
    """Decode the window of each root. The first step also runs the `draft`, which can only save steps."""
    beams = [_Beam(decoder, tree, *window, draft) for window in zip(roots, max_tokens, strict=True)]
    while not all(beam.is_done for beam in beams):
        tree.evaluate()
        for beam in beams:
            while beam.can_advance:
                beam.advance()
    return [beam.result() for beam in beams]
