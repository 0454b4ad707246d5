"""Recognises the windows of an answer that are not in a cache, and takes the others from it.

From feature version 2, a window's result depends on its own audio alone, so the cache changes no result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from speakscore.asr.acoustic.phone_model import PhoneModel
from speakscore.asr.alignment.encoder import Alignment, as_whisper_writes
from speakscore.asr.alignment.gaps import with_gaps_decoded
from speakscore.asr.alignment.rescoring import AlignedHypothesis
from speakscore.asr.alignment.window import Posteriorgram
from speakscore.asr.causal_vad import CausalSpeech
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.recognisers.whisper import Whisper
from speakscore.asr.recognisers.whisper.english.model import EnglishWhisper
from speakscore.asr.vad import Speech, framed
from speakscore.asr.window_cache import WindowCache, cache_key
from speakscore.languages.en import LANGUAGE
from speakscore.languages.lexicon import lexicon_of
from speakscore.records import Recipe, Task, Word, pack, unpack

_Recognised = tuple[Posteriorgram, AlignedHypothesis]
_STORED_TOGETHER = 6  # windows of a backlog; the answer's own job can use those that are done when it starts


@dataclass(frozen=True)
class WindowRecogniser:
    """Encodes, decodes and aligns the windows of one answer's speech."""

    whisper: Whisper
    phone_model: PhoneModel
    speech: Speech
    task: Task
    recipe: Recipe

    def _for_the_text(self) -> "WindowRecogniser":
        """Where a text is read in one window, it is the likeliest transcript."""
        if not (
            self.task.text and len(self.speech.windows) == 1 and isinstance(self.whisper, EnglishWhisper)
        ):
            return self
        text = "".join(as_whisper_writes(LANGUAGE.split(self.task.text)))
        return replace(self, whisper=self.whisper.expecting(text + "."))

    def _recognise(self, windows: Sequence[np.ndarray]) -> list[_Recognised]:
        encoded = self.whisper.encode_and_decode(replace(self.speech, windows=tuple(windows)), LANGUAGE)
        alignment = Alignment.of(self.whisper, self.phone_model, encoded, self.recipe.feature_version)
        if self.recipe.redecodes_gaps_of(self.task):
            alignment = with_gaps_decoded(alignment, self.speech)
        return list(zip(alignment.posteriorgrams, alignment.transcripts, strict=True))

    def _keys(self) -> list[str]:
        speech, recipe = self.speech, self.recipe
        assert isinstance(speech, CausalSpeech)
        how = (
            recipe.recogniser,
            recipe.feature_version,
            recipe.redecodes_gaps_of(self.task),
            self.whisper.settings.device,
        )
        return [
            cache_key(how, window, speech.mask[window], framed(speech.samples)[window])
            for window in speech.windows
        ]

    def _cached(self, key: str, cache: WindowCache) -> _Recognised | None:
        if (words := cache.get(f"words-{key}")) is None or (states := cache.get(f"states-{key}")) is None:
            return None
        encoded, log_probabilities = unpack(tuple[EncodedWindow, np.ndarray], states)
        lexicon = lexicon_of(self.recipe.feature_version)
        return Posteriorgram(encoded, log_probabilities, lexicon), unpack(AlignedHypothesis, words)

    def alignment(self, cache: WindowCache | None = None) -> Alignment:
        windows, worker = self.speech.windows, self._for_the_text()
        known = (
            [self._cached(key, cache) for key in self._keys()] if cache is not None else [None] * len(windows)
        )
        new = iter(worker._recognise([window for window, hit in zip(windows, known, strict=True) if not hit]))
        posteriorgrams, transcripts = zip(*(hit or next(new) for hit in known), strict=True)
        return Alignment(worker.whisper, posteriorgrams, transcripts, self.recipe.feature_version)

    def store(self, cache: WindowCache) -> list[Word]:
        """Put each window that the cache lacks into it, and return the words of all."""
        transcripts, missing = dict[str, AlignedHypothesis](), dict[str, np.ndarray]()
        for key, window in zip(keys := self._keys(), self.speech.windows, strict=True):
            if (packed := cache.get(f"words-{key}")) is None:
                missing[key] = window
            else:
                transcripts[key] = unpack(AlignedHypothesis, packed)
        while batch := list(islice(missing, _STORED_TOGETHER)):
            recognised = self._recognise([missing.pop(key) for key in batch])
            for key, (posteriorgram, transcript) in zip(batch, recognised, strict=True):
                cache.put(f"states-{key}", pack((posteriorgram.encoded, posteriorgram.log_probabilities)))
                cache.put(f"words-{key}", pack(transcript))
                transcripts[key] = transcript
        return [word for key in keys for word in transcripts[key].words]
