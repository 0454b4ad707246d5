"""Lays the transcript, and the given text, against the phones that the encoder heard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Levenshtein

from speakscore.asr.phone_model import CLASSES, LAYERS, PhoneModel
from speakscore.asr.pooling import spans_of, word_embeddings
from speakscore.asr.speech import FRAME_S
from speakscore.asr.viterbi import Placed, best_path
from speakscore.asr.whisper.decoder import MAX_TOKENS, Tokens
from speakscore.asr.whisper.model import Heard, Whisper
from speakscore.languages.en import LANGUAGE, written_pronunciations
from speakscore.records import Phone, Recognition, Task, TextFit, Word

_NUMBERS = {symbol: number for number, symbol in enumerate(CLASSES)}
_SLACK_WORDS = 20  # how far a window's share of the text can lie from where the transcript puts it
_MAX_WINDOW_WORDS = 600
_LEFT_OUT_FRAMES = 60  # of speech, which is several words
_LEAST_GAIN = 0.7  # nats a frame
_INVENTED_RUN = 3  # transcript words in a row with no sound of their own


def _variants(word: str) -> list[list[int]]:
    return [[_NUMBERS[symbol] for symbol in phones] for phones in written_pronunciations(word)]


@dataclass(frozen=True)
class Window:
    heard: Heard
    log_probabilities: np.ndarray

    def phone(self, placed: Placed) -> Phone:
        frames = self.log_probabilities[placed.start : placed.end]
        own = frames[:, placed.phone].tolist()
        probabilities = np.exp(own)
        return Phone(
            CLASSES[placed.phone],
            round(int(self.heard.frames[placed.start]) * FRAME_S, 2),
            round(int(self.heard.frames[placed.end - 1] + 1) * FRAME_S, 2),
            sum(own),
            float(probabilities.sum()) / len(own),
            float(probabilities.max()),
            float(np.exp(frames.max(axis=1)).sum()) / len(own),
        )

    def align(self, texts: Sequence[str], due: int | None = None) -> tuple[list[Word], float]:
        """A skipped word has no length, and stands where the word before it ends."""
        path, score = best_path(self.log_probabilities, [_variants(text) for text in texts], due)
        every = [tuple(map(self.phone, placed)) for placed in path]
        time_s = next((phones[0].start_s for phones in every if phones), int(self.heard.frames[0]) * FRAME_S)
        words = []
        for text, phones in zip(texts, every, strict=True):
            start_s, time_s = (phones[0].start_s, phones[-1].end_s) if phones else (time_s, time_s)
            words.append(Word(text, start_s, time_s, 0.0, phones))
        return words, score

    @property
    def is_speech(self) -> np.ndarray:
        return self.log_probabilities.argmax(axis=1) != _NUMBERS["silence"]


def _transcript(whisper: Whisper, window: Window) -> tuple[list[Word], float]:
    tokens = window.heard.tokens
    written = whisper.written_words(tokens, LANGUAGE)
    aligned, score = window.align([text for text, _ in written])
    words = [
        replace(word, confidence=float(np.exp(np.mean(tokens.log_probabilities[own]))))
        for word, (_, own) in zip(aligned, written, strict=True)
    ]
    runs = [list(run) for _, run in groupby(words, lambda word: bool(word.phones))]
    if not any(word.phones for word in words):
        return [], score
    return [word for run in runs if run[0].phones or len(run) < _INVENTED_RUN for word in run], score


def _unheard(window: Window, words: Sequence[Word]) -> list[slice]:
    """The frames before the first word and after the last."""
    if not words:
        return []
    start, end = np.searchsorted(window.heard.frames * FRAME_S, [words[0].start_s, words[-1].end_s])
    return [slice(0, start), slice(end, len(window.heard.frames))]


def _whole_transcript(whisper: Whisper, window: Window) -> tuple[list[Word], float]:
    """Whisper sometimes starts late or stops early. What it left is decoded alone, and kept if it fits."""
    words, score = _transcript(whisper, window)
    for part in _unheard(window, words):
        if window.is_speech[part].sum() < _LEFT_OUT_FRAMES:
            continue
        old, new = window.heard.tokens, whisper.decode_part(window.heard, part)
        first, second = (new, old) if part.start == 0 else (old, new)
        tokens = Tokens(first.ids + second.ids, first.log_probabilities + second.log_probabilities)
        longer = replace(window, heard=replace(window.heard, tokens=tokens))
        more, better = _transcript(whisper, longer)
        if better - score > _LEAST_GAIN * window.is_speech[part].sum():
            window, words, score = longer, more, better
    return words, score


def _expected_ends(texts: Sequence[str], transcripts: Sequence[Sequence[Word]]) -> list[int]:
    """How many words of the text have gone by at the end of each window, going by the transcript."""
    said = [[phone for word in words for phone in _variants(word.text)[0]] for words in transcripts]
    written = [_variants(text)[0] for text in texts]
    blocks = Levenshtein.opcodes(
        [p for phones in said for p in phones], [p for phones in written for p in phones]
    )
    matches = [(0, 0)] + [
        (b.src_end, b.dest_end) for b in blocks if b.tag == "equal" and b.src_end - b.src_start > 2
    ]
    positions = np.interp(np.cumsum([len(phones) for phones in said]), *np.transpose(matches))
    return np.searchsorted(np.cumsum([len(phones) for phones in written]), positions, "right").tolist()


def _fit(
    texts: Sequence[str], windows: Sequence[Window], transcripts: Sequence[Sequence[Word]]
) -> tuple[list[list[Word]], float]:
    """The text's words, shared out among the windows in turn, so that the cost grows with the length only."""
    shares, total, done = [], 0.0, 0
    for window, expected in zip(windows, _expected_ends(texts, transcripts), strict=True):
        due = len(texts) if window is windows[-1] else max(done, expected)
        end = min(due + _SLACK_WORDS, done + _MAX_WINDOW_WORDS)
        words, score = window.align(texts[done:end], due - done)
        said = max((index + 1 for index, word in enumerate(words) if word.phones), default=0)
        if window is windows[-1]:
            time_s = words[-1].end_s if words else 0.0
            words += [Word(text, time_s, time_s, 0.0) for text in texts[end:]]
        else:
            words = words[:said]
        shares.append(words)
        total, done = total + score, done + len(words)
    return shares, total


def _as_whisper_writes(texts: Sequence[str]) -> list[str]:
    """One spelling, whatever case and punctuation the text came with."""
    spelt = [" ".join(LANGUAGE.spoken(text)) for text in texts]
    return [" " + (w.capitalize() if i == 0 or w.split("'")[0] == "i" else w) for i, w in enumerate(spelt)]


def _with_confidences(whisper: Whisper, heard: Heard, words: Sequence[Word]) -> list[Word]:
    """Each word gets the probability that the decoder gives it after the words before it."""
    said = [index for index, word in enumerate(words) if word.phones]
    pieces = [whisper.decoder.ids(spelling) for spelling in _as_whisper_writes([words[i].text for i in said])]
    ids = [token for piece in pieces for token in piece][: 2 * MAX_TOKENS]
    if not ids:
        return list(words)
    forced, _ = whisper.decoder.force(whisper.padded(heard.last), "en", ids, len(heard.frames))
    ends = np.cumsum([len(piece) for piece in pieces])
    own = {i: forced[end - len(piece) : end] for i, piece, end in zip(said, pieces, ends, strict=True)}
    return [
        replace(word, confidence=float(np.exp(own[i].mean()))) if len(own.get(i, ())) else word
        for i, word in enumerate(words)
    ]


def align_answer(whisper: Whisper, model: PhoneModel, heard: Sequence[Heard], task: Task) -> Recognition:
    windows = [Window(window, model.log_probabilities(window)) for window in heard]
    speech_frames = max(1, sum(int(window.is_speech.sum()) for window in windows))
    transcripts, scores = zip(*(_whole_transcript(whisper, window) for window in windows), strict=True)
    words = tuple(word for transcript in transcripts for word in transcript)
    recognition = Recognition(
        words=words,
        spans=spans_of(words, heard),
        embeddings=word_embeddings(words, heard, LAYERS),
        misfit=-sum(scores) / speech_frames,
    )
    candidates = task.choices or ([task.text] if task.text else [])
    fits = [_fit(LANGUAGE.split(text), windows, transcripts) for text in candidates]
    if not fits:
        return recognition
    best = max(range(len(fits)), key=lambda index: fits[index][1])
    shares, score = fits[best]
    read = tuple(
        w for h, share in zip(heard, shares, strict=True) for w in _with_confidences(whisper, h, share)
    )
    fit = TextFit(read, word_embeddings(read, heard, LAYERS), -score / speech_frames)
    return replace(recognition, fit=fit, choice=best if task.choices else None)
