"""Whisper's decoder, run by CTranslate2 on states from the ONNX encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from speakscore.speech_settings import SpeechSettings, core_count

MAX_TOKENS = 220  # half of the decoder's context, less its prompt
_BEAM = 5  # a step mostly waits for the weights, so five guesses cost less than two would one by one


@dataclass(frozen=True)
class Guess:
    """One way to write a window."""

    ids: tuple[int, ...]
    log_probability: float  # for each token


def _view(states: np.ndarray) -> ctranslate2.StorageView:
    return ctranslate2.StorageView.from_array(states)


class Decoder:
    def __init__(self, folder: Path, settings: SpeechSettings) -> None:
        self._model = ctranslate2.models.Whisper(
            str(folder),
            settings.device,
            compute_type="int8",
            intra_threads=settings.threads,
            inter_threads=max(1, min(core_count(), 8) // settings.threads),  # answers at once
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.band_count: int = self._model.n_mels
        self.is_multilingual: bool = self._model.is_multilingual

    def _controls(self, *tokens: str) -> list[int]:
        return self._tokenizer.encode("".join(tokens), add_special_tokens=False).ids

    def _start(self, language_code: str) -> list[int]:
        # The language is fixed, or Whisper may write accented speech in the speaker's own language.
        task = [f"<|{language_code}|>", "<|transcribe|>"] if self.is_multilingual else []
        return self._controls("<|startoftranscript|>", *task)

    def ids(self, text: str) -> list[int]:
        # Apart, `<|` and the rest cannot spell a control token.
        return self._tokenizer.encode(text.replace("<|", "< |"), add_special_tokens=False).ids

    def text(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(list(ids))

    def generate(self, states: np.ndarray, language_code: str, max_tokens: int) -> list[list[Guess]]:
        """Each window's guesses, the likeliest first."""
        prompt = [*self._start(language_code), *self._controls("<|notimestamps|>")]
        results = self._model.generate(
            _view(states),
            [prompt] * len(states),
            beam_size=_BEAM,
            num_hypotheses=_BEAM,
            max_length=2 * max_tokens + len(prompt),  # CTranslate2 gives half of this to the output
            return_scores=True,
        )
        return [
            [
                Guess(tuple(ids[:max_tokens]), score)
                for ids, score in zip(r.sequences_ids, r.scores, strict=True)
            ]
            for r in results
        ]

    def force(
        self, states: np.ndarray, language_code: str, ids: Sequence[int], frame_count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each given token's log probability, and the frames at which each starts and the last ends."""
        result = self._model.align(
            _view(states[None]), self._start(language_code), [list(ids)], 2 * frame_count
        )[0]
        tokens, frames = np.array(result.alignments).reshape(-1, 2).T
        starts = np.append(frames, frame_count)[np.searchsorted(tokens, np.arange(len(ids) + 1))]
        return np.log(np.maximum(result.text_token_probs, 1e-9)), starts

    def language_probabilities(self, states: np.ndarray) -> dict[str, float]:
        return {token[2:-2]: value for token, value in self._model.detect_language(_view(states[None]))[0]}
