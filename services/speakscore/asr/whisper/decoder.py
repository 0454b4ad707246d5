"""Whisper's decoder, run by CTranslate2 on states from the ONNX encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from speakscore.speech_settings import SpeechSettings, core_count

MAX_TOKENS = 220  # half of the decoder's context, less its prompt


@dataclass(frozen=True)
class Tokens:
    ids: tuple[int, ...]
    log_probabilities: tuple[float, ...]


def _log_softmax_at(logits: np.ndarray, index: int) -> float:
    shifted = logits - logits.max()
    return float(shifted[index] - np.log(np.exp(shifted[shifted > -20]).sum()))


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

    def generate(self, states: np.ndarray, language_code: str, max_tokens: int) -> list[Tokens]:
        prompt = [*self._start(language_code), *self._controls("<|notimestamps|>")]
        results = self._model.generate(
            _view(states),
            [prompt] * len(states),
            beam_size=1,
            max_length=2 * max_tokens + len(prompt),  # CTranslate2 gives half of this to the output
            return_logits_vocab=True,
        )
        found = []
        for result in results:
            ids = result.sequences_ids[0][:max_tokens]
            logits = (np.asarray(step.to_device(ctranslate2.Device.cpu)).ravel() for step in result.logits[0])
            found.append(Tokens(tuple(ids), tuple(map(_log_softmax_at, logits, ids))))
        return found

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
