"""The inputs and outputs of a feature family."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from speakscore.audio.pitch import FRAME_S, Pitch, track_pitch
from speakscore.languages import Language, get_language
from speakscore.records import Features, Interval, Phone, Recognition, Span, Task, Word

Values = Mapping[str, float]
Result = TypeVar("Result")


@dataclass(frozen=True)
class AnswerAnalysis:
    """The signal analysis that all segments of an answer share, computed on first use."""

    recognition: Recognition
    task: Task
    load_samples: Callable[[], np.ndarray]
    _results: dict[object, Any] = field(default_factory=dict, init=False)

    @cached_property
    def samples(self) -> np.ndarray:
        return self.load_samples()

    @cached_property
    def pitch(self) -> Pitch:
        return track_pitch(self.samples)

    @property
    def pitch_hz(self) -> np.ndarray:
        """The F0 track, from the ASR stage where it gave one, so that the readable measures need no audio."""
        return self.pitch.hz if self.recognition.pitch_hz is None else self.recognition.pitch_hz

    @cached_property
    def contours(self) -> np.ndarray:
        from speakscore.features.contours import contours  # librosa takes seconds to import

        return contours(self.samples, self.pitch)

    def once(self, analyse: Callable[["AnswerAnalysis"], Result]) -> Result:
        """Returns what `analyse` makes of the answer, for families and spans that share it."""
        if analyse not in self._results:
            self._results[analyse] = analyse(self)
        return self._results[analyse]


@dataclass(frozen=True)
class Segment:
    """A whole answer, or one of its spans."""

    answer: AnswerAnalysis
    span: Span | None = None

    @property
    def language(self) -> Language:
        return get_language(self.answer.task.language)

    @cached_property
    def bounds(self) -> Interval:
        if self.span:
            return Interval(self.span.start_s, self.span.end_s)
        return Interval(0.0, max(self.answer.recognition.signal.duration_s, self.words[-1].end_s))

    @cached_property
    def words(self) -> tuple[Word, ...]:
        words = self.answer.recognition.words
        if not self.span:
            return words
        first = bisect_left(words, self.span.start_s, key=lambda word: word.middle_s)
        return words[first : bisect_right(words, self.span.end_s, key=lambda word: word.middle_s)]

    @cached_property
    def text(self) -> str:
        return self.language.joiner.join(word.text for word in self.words)

    @cached_property
    def spoken(self) -> list[str]:
        return [spoken for word in self.words for spoken in self.language.spoken(word.text)]

    @cached_property
    def tokens(self) -> list[str]:
        """The spoken words without the fillers."""
        return [spoken for spoken in self.spoken if spoken not in self.language.fillers]

    @cached_property
    def phones(self) -> list[Phone]:
        return [phone for word in self.words for phone in word.phones]

    @cached_property
    def word_time_s(self) -> float:
        return sum(word.duration_s for word in self.words)

    @cached_property
    def wordless_speech(self) -> list[Interval]:
        """The intervals in which the VAD found speech and no word lies."""
        speech = self.answer.recognition.speech_intervals
        edges = [
            self.bounds.start_s,
            *(s for w in self.words for s in (w.start_s, w.end_s)),
            self.bounds.end_s,
        ]
        intervals = []
        for start_s, end_s in zip(edges[::2], edges[1::2], strict=True):
            first = bisect_right(speech, start_s, key=lambda interval: interval.end_s)
            last = bisect_left(speech, end_s, key=lambda interval: interval.start_s)
            intervals += [Interval(max(start_s, i.start_s), min(end_s, i.end_s)) for i in speech[first:last]]
        return [interval for interval in intervals if interval.duration_s > 0]

    @cached_property
    def speech_time_s(self) -> float:
        return self.word_time_s + sum(interval.duration_s for interval in self.wordless_speech)


@dataclass(frozen=True)
class Family:
    measure: Callable[[Segment], Values]  # leaves out a feature that does not apply
    names: tuple[str, ...] | None = None  # None where the recogniser decides how many there are
    readable: bool = True  # every result carries it, so it must be cheap
    # Of a family whose measures a result carries only where the recipe names it: those, and their words.
    describe: Callable[[Segment], Features] | None = None


def frames(interval: Interval | Word) -> slice:
    return slice(round(interval.start_s / FRAME_S), round(interval.end_s / FRAME_S))


def at_least(duration_s: float, limit_s: float) -> bool:
    """Whether a duration reaches a limit but for rounding, since whole frames often add up to the limit."""
    return duration_s >= limit_s - 1e-6


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0
