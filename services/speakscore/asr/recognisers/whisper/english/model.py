"""The default checkpoint with the English decoder."""

from collections.abc import Sequence
from copy import copy
from math import ceil

import numpy as np

from speakscore.asr.encoded_window import EncodedWindow, Hypothesis
from speakscore.asr.recognisers.whisper.encoder import PortableEncoder
from speakscore.asr.recognisers.whisper.english.convert import converted
from speakscore.asr.recognisers.whisper.english.decoder import EnglishDecoder, Prefix, PrefixTree
from speakscore.asr.recognisers.whisper.english.search import search
from speakscore.asr.recognisers.whisper.forcing import VALUE_LAYERS
from speakscore.asr.recognisers.whisper.model import Whisper
from speakscore.asr.recognisers.whisper.search import SearchResult
from speakscore.inference import cores
from speakscore.languages.en import LANGUAGE
from speakscore.languages.phrases import spoken_words

_BATCH_WINDOWS = 6
_VECTOR_FRAMES = 16  # attention is faster over a multiple of this
_NUMBER_DISCOUNT = 0.5  # the decoder is a poor judge of numbers, so the aligner has more say in them
_MAX_DRAFT_TOKENS = 40
_WORD_COST = 0.5  # nats, since the aligner would rather have any word than none


class EnglishWhisper(Whisper):
    """It shares the tokenizer of the model that it is made from, and on a GPU its encoder.

    A window's result does not depend on the others in its batch.
    """

    def __init__(self, whisper: Whisper, model: str) -> None:
        vars(self).update(vars(whisper))
        folder = converted(model)
        self._english = EnglishDecoder(folder, whisper.decoder)
        if self.settings.device == "cpu":
            self._silence = np.load(folder / "silence.npy")
            self.encoder = PortableEncoder(folder, self.decoder.band_count, self.settings)
        self._draft: Sequence[int] = ()
        self._trees: list[tuple[np.ndarray, PrefixTree, Prefix]] = []

    def expecting(self, text: str) -> "EnglishWhisper":
        """The same model for one short reading, which it tries ahead of the search."""
        expecting = copy(self)
        expecting._draft, expecting._trees = self.decoder.ids(text)[:_MAX_DRAFT_TOKENS], []
        return expecting

    def _batches(self, windows: Sequence[EncodedWindow]) -> list[Sequence[EncodedWindow]]:
        """Equally many batches for each core that is available."""
        core_count = cores.available()
        count = min(len(windows), core_count * ceil(len(windows) / core_count / _BATCH_WINDOWS))
        return [windows[n * len(windows) // count : (n + 1) * len(windows) // count] for n in range(count)]

    def padded(self, last: np.ndarray, speech_frames: int = 0) -> np.ndarray:
        states = super().padded(last, speech_frames)
        end = len(states) + -len(states) % _VECTOR_FRAMES
        return np.concatenate([states, self._silence[len(states) : end]])

    def _decoded_lengths(self, windows: Sequence[np.ndarray]) -> list[int]:
        return list(map(len, windows))

    def _search_padded(
        self, windows: Sequence[np.ndarray], language_code: str, max_tokens: Sequence[int]
    ) -> list[SearchResult]:
        tree = PrefixTree(self._english)
        roots = list(map(tree.root, windows))
        draft = () if self._trees else self._draft
        if draft:
            self._trees.append((windows[0], tree, roots[0]))
        return search(self._english, tree, roots, max_tokens, draft)

    def _tree_of(self, states: np.ndarray) -> tuple[PrefixTree, Prefix]:
        states = self.padded(states)
        for searched, tree, root in self._trees:
            if np.array_equal(searched, states):
                return tree, root
        tree = PrefixTree(self._english)
        return tree, tree.root(states)

    def languages(self, window: EncodedWindow, frames: slice) -> dict[str, float]:
        """The probability of each language in some of a window's frames."""
        tree, root = self._tree_of(window.last[frames])
        tree.evaluate()
        return self._english.languages(root)

    def comparable_scores(self, hypotheses: Sequence[Hypothesis]) -> list[float]:
        scores = []
        for hypothesis in hypotheses:
            tokens = zip(hypothesis.ids, hypothesis.log_probabilities, strict=True)
            in_numbers = sum(value for token, value in tokens if self._english.output.is_number(token))
            word_count = len(spoken_words(self.decoder.text(hypothesis.ids), LANGUAGE))
            scores.append(hypothesis.total - _NUMBER_DISCOUNT * in_numbers - _WORD_COST * word_count)
        return scores

    def teacher_force(self, window: EncodedWindow, ids: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        decoder, (tree, root) = self._english, self._tree_of(window.last)
        path = tree.path(root, [*decoder.prompt[1:], *ids])[-len(ids) - 1 :]
        tree.evaluate()
        log_probabilities = []
        for prefix, token in zip(path, ids, strict=False):
            rivals = prefix.shortlist[:-1]
            ids_with_token = np.append(rivals[rivals != token], token)
            log_probabilities.append(decoder.output.log_probabilities(prefix.state, ids_with_token)[-1])
        values = tree.cache[-VALUE_LAYERS:, [prefix.row for prefix in path[1:]], window.last.shape[1] :]
        return np.maximum(log_probabilities, -20.0), np.hstack(list(values))
