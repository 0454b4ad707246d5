"""What the stages hand to each other. Times are seconds from the start of the recording.

Records are stored as msgpack under their field names, so a renamed field keeps its key through `name=`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np

SAMPLE_RATE_HZ = 16_000
FRAME_S = 0.02  # one state of Whisper's encoder
WORST_NATS = -8.0  # so that one hopeless sound or word does not outweigh the rest
DEAD_SIGNAL_DB = -80.0  # three steps of 16-bit audio; a working microphone gives more in a silent room
WRONG_PHONE_BELOW = 5.0  # a phone with a lower score counts as mispronounced
# Each has its own acoustic weights and queues. New models take the last, and stored ones keep theirs.
FEATURE_VERSIONS = (1, 2)
MAX_ANSWER_S = 3600  # the longest time that a task may allow
DEFAULT_RECOGNISER = "whisper:openai/whisper-base"

Aligner = Literal["encoder", "sphinx", "mora", "none"]


@dataclass(frozen=True)
class Task:
    """What the candidate was asked to do."""

    language: str = "en"
    text: str | None = None
    prompt: str | None = None
    keywords: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()  # model answers, compared in meaning only
    choices: tuple[str, ...] = ()  # texts of which one is to be read
    brief: bool = False  # a single word can be the whole answer
    fillings: tuple[str, ...] = ()  # what may fill a blank; aligned apart from the transcript
    around_blank: tuple[str, ...] = ()  # the sentence before it and after it
    topic: str | None = None  # what the answer should be about; unlike the prompt, it is not shown
    answer_s: float | None = None  # the time that was allowed; without it, the recording's length
    rates: Literal["delivery", "speaking"] | None = None  # what an item wants `overall` to rate
    one_sentence: bool = False  # one sentence is the whole answer, and the keywords are required in it

    @property
    def has_content(self) -> bool:
        """Whether anything says what the answer should be about."""
        return bool(
            (self.prompt or "").strip() or (self.topic or "").strip() or self.keywords or self.samples
        )

    @property
    def is_open(self) -> bool:
        """Whether the candidate was to answer in their own words, so that `overall` is the speaking score."""
        if self.rates:
            return self.rates == "speaking"
        return not self.text and bool((self.prompt or "").strip() or (self.topic or "").strip())


@dataclass(frozen=True)
class Recipe:
    """How an answer must be recognised and measured for a model to score it."""

    recogniser: str = DEFAULT_RECOGNISER  # "whisper:<hub name or folder>" or "vosk:<name or folder>"
    second_recogniser: str | None = None  # feeds the keyword features only
    # "encoder" needs the default recogniser and English, "sphinx" needs English, "mora" needs
    # whisper-small and Japanese, and "none" keeps the recogniser's own word times.
    aligner: Aligner = "encoder"
    families: tuple[str, ...] = ()
    unit: Literal["span", "answer"] = "answer"
    feature_version: int = 1  # also that of a stored recipe that names none
    # Options of the ASR stage. They change scores, so a model of version 1 that was built without one
    # keeps it off. Later versions have them all.
    redecode_gaps: bool = False  # recover speech that Whisper skipped, where content counts
    normalise_text: bool = False  # align the text's numbers and abbreviations in the way that they were said
    drop_background: bool = False  # leave out talkers who are much quieter than the candidate

    def __post_init__(self) -> None:
        if self.feature_version > 1:
            for option in ("redecode_gaps", "normalise_text", "drop_background"):
                object.__setattr__(self, option, True)

    def redecodes_gaps_of(self, task: Task) -> bool:
        return self.redecode_gaps and task.has_content and not task.text

    @property
    def can_stream(self) -> bool:
        """Whether an answer's windows can be recognised while it is spoken."""
        return self.feature_version > 1 and self.aligner == "encoder"

    @property
    def for_recognition(self) -> "Recipe":
        """The part that the ASR stage reads. Recipes that agree in it can share a recognition."""
        return replace(self, families=(), unit="answer")


@dataclass(frozen=True)
class Phone:
    symbol: str  # ARPAbet without stress, or for Japanese one of `ja.kana.PHONES`
    start_s: float
    end_s: float
    log_likelihood: float  # natural log, summed over the phone's frames
    # The rest come from the "encoder" aligner only.
    posterior: float = 0.0  # mean probability of this phone over its frames
    peak: float = 0.0  # its highest probability in any of them
    clarity: float = 0.0  # mean probability of each frame's likeliest phone, whichever that is
    # From feature version 2.
    score: float | None = None  # 0 to 10
    heard: str | None = None  # ARPAbet, only where another sound was clearly said in its place
    missing: bool = False  # it was clearly not said at all

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def is_wrong(self) -> bool:
        return self.score is not None and self.score < WRONG_PHONE_BELOW

    @property
    def nats(self) -> float:
        """The phone's mean log likelihood per frame, floored at `WORST_NATS`."""
        return max(self.log_likelihood * FRAME_S / self.duration_s, WORST_NATS)


@dataclass(frozen=True)
class Stress:
    """Which syllable of a word has the main stress, counting from 0."""

    expected: int
    heard: int

    @property
    def is_wrong(self) -> bool:
        return self.heard != self.expected


@dataclass(frozen=True)
class Word:
    text: str  # as written, with its capitals and punctuation
    start_s: float
    end_s: float
    confidence: float = 1.0  # the recogniser's, 0 to 1
    phones: tuple[Phone, ...] = ()  # empty where no aligner ran or the word could not be aligned
    stress: Stress | None = None  # from feature version 2, for a word of two or more syllables

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2

    @property
    def nats(self) -> float:
        return max(np.log(self.confidence + 1e-9), WORST_NATS)


@dataclass(frozen=True)
class Interval:
    start_s: float
    end_s: float

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


@dataclass(frozen=True)
class Dropout(Interval):
    """A long segment of a recording in which the signal is dead."""

    abrupt: bool  # it cuts into speech, and does not begin in a pause


@dataclass(frozen=True)
class Span:
    """A sentence-sized segment of an answer. Spans do not overlap."""

    start_s: float
    end_s: float
    encoder: np.ndarray | None = None  # encoder statistics; None for a recogniser without an encoder


def span_borders_s(spans: Sequence[Span]) -> list[float]:
    """The middle of each pause between two spans."""
    return [(before.end_s + after.start_s) / 2 for before, after in pairwise(spans)]


def span_numbers(words: Sequence[Word], spans: Sequence[Span]) -> np.ndarray:
    """Return the index of the span that each word lies in, or is nearest to."""
    return np.searchsorted(span_borders_s(spans), [word.middle_s for word in words])


def by_span(words: Sequence[Word], spans: Sequence[Span]) -> list[slice]:
    edges = np.searchsorted(span_numbers(words, spans), np.arange(len(spans) + 1))
    return [slice(start, end) for start, end in pairwise(edges)]


@dataclass(frozen=True)
class FramePredictions:
    """The frame scorer's or the phone scorer's predictions for a sequence of words, from 0 to 10."""

    spans: np.ndarray  # a row for each span: overall, pronunciation, fluency and prosody
    words: np.ndarray


@dataclass(frozen=True)
class Signal:
    """The state of the recording, whatever was said in it."""

    duration_s: float = 0.0
    speech_level_db: float = 0.0  # RMS of the speech, relative to full scale
    snr_db: float = 0.0
    clipped_share: float = 0.0  # of the speech samples
    bandwidth_hz: float = 0.0


@dataclass(frozen=True)
class Fault:
    """Why a recording could not be read."""

    code: str
    detail: str


class TextAlignment(msgspec.Struct, frozen=True):
    """The forced alignment of the given text, which is independent of the transcript."""

    words: tuple[Word, ...]  # the text's words, or see `written`; an omitted one has no phones and no length
    embeddings: np.ndarray | None = None  # the encoder's states and then the decoder's, a row for each word
    # Nats by which the alignment falls short of the likeliest phones: for each frame of speech, or from the
    # "mora" aligner for each phone that was heard.
    alignment_cost: float = msgspec.field(default=0.0, name="misfit")
    predictions: FramePredictions | None = msgspec.field(default=None, name="marks")
    # Where the text was normalised, `words` are as said. This has each written word, and how many it became.
    written: tuple[tuple[str, int], ...] = ()
    feature_version: int = 1  # whose lexicon and phone model aligned it, and whose rules find its miscues

    @property
    def written_slices(self) -> list[slice]:
        """For each written word, where its spoken words are in `words`."""
        counts = [count for _, count in self.written] or [1] * len(self.words)
        return [slice(start, end) for start, end in pairwise([0, *accumulate(counts)])]


@dataclass(frozen=True)
class Landmarks:
    """The peaks of loudness in a recording. They tell one recording from another, and not who speaks."""

    times_cs: np.ndarray  # in hundredths of a second
    codes: np.ndarray  # 64 bits each, of which a copy keeps most


@dataclass(frozen=True)
class Fingerprint:
    landmarks: Landmarks
    keys: np.ndarray  # under which the recording is indexed
    probes: np.ndarray  # the keys that an original of this recording may have


@dataclass(frozen=True)
class FillingAlignment:
    """The forced alignment of the filling that fits a blank best, with the words that were said around it."""

    index: int  # among the task's fillings
    words: tuple[Word, ...]
    start: int  # of the filling's own words
    end: int


class Recognition(msgspec.Struct, frozen=True):
    """The ASR stage's output."""

    signal: Signal = Signal()
    fault: Fault | None = None
    speech_intervals: tuple[Interval, ...] = msgspec.field(default=(), name="voiced")  # from the VAD
    pitch_hz: np.ndarray | None = None  # every 10 ms, 0 where unvoiced; it spares a second decoding
    text: str = ""
    words: tuple[Word, ...] = ()
    spans: tuple[Span, ...] = ()
    second_text: str | None = None
    language_probability: float | None = None  # that the speech is in the task's language
    likeliest_language: str | None = None
    likeliest_probability: float | None = None
    embeddings: np.ndarray | None = None  # encoder statistics, a row for each of `words`
    alignment_cost: float | None = msgspec.field(default=None, name="misfit")  # of the transcript
    predictions: FramePredictions | None = msgspec.field(default=None, name="marks")  # for the transcript
    # Of the task's text, or of the choice that aligns best.
    text_alignment: TextAlignment | None = msgspec.field(default=None, name="fit")
    choice: int | None = None  # index of the choice that `text_alignment` is about
    filling: int | None = None  # index of the task's filling that was heard
    # From the "mora" aligner only: the likeliest, without any text or language model.
    decoded_phones: tuple[Phone, ...] = ()
    filling_alignment: FillingAlignment | None = None  # where the scoring stage is to decide `filling`
    fingerprint: Fingerprint | None = None
    second_voice: tuple[Interval, ...] = ()  # if there are two voices, the turns of the one that says less
    other_language: tuple[Interval, ...] = ()  # the stretches of an English answer that are not English
    dropouts: tuple[Dropout, ...] = ()


@dataclass(frozen=True)
class FeatureTable:
    """One family's features: one row for an answer, or a row for each span. Every value is finite."""

    names: tuple[str, ...]
    values: np.ndarray


@dataclass(frozen=True)
class MeasureWords:
    """The words that most raised and most lowered what a measure adds to a score, by their indices."""

    raising: tuple[int, ...] = ()
    lowering: tuple[int, ...] = ()


@dataclass(frozen=True)
class ErrorMark:
    """An error of grammar in the transcript's words. A missing word is marked on the word after it."""

    first_word: int
    last_word: int
    kind: str


@dataclass(frozen=True)
class Features:
    """The feature stage's output. It is empty for an answer without words."""

    measures: dict[str, float] = field(default_factory=dict)  # readable, about the whole answer
    families: dict[str, FeatureTable] = field(default_factory=dict)  # those of the recipe, in its unit
    measure_words: dict[str, MeasureWords] = field(default_factory=dict)  # for the measures that have any
    error_marks: tuple[ErrorMark, ...] = ()


Record = TypeVar("Record")


def _encode_array(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, value.tobytes()]
    raise NotImplementedError(f"cannot pack a {type(value).__name__}")


def _decode_array(_: type, value: Any) -> np.ndarray:
    dtype, shape, data = value
    return np.frombuffer(data, dtype).reshape(shape)


def pack(record: object) -> bytes:
    """Encode a record as msgpack, which runs no code on loading."""
    return msgspec.msgpack.encode(record, enc_hook=_encode_array)


def unpack(kind: type[Record], data: bytes) -> Record:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_decode_array)
