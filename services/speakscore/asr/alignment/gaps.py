"""Recovers speech that Whisper skipped within a window, by encoding and decoding it again on its own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from speakscore.asr.alignment.encoder import Alignment
from speakscore.asr.alignment.rescoring import AlignedHypothesis, best_transcript
from speakscore.asr.alignment.window import Posteriorgram
from speakscore.asr.recognisers.whisper.model import Whisper
from speakscore.asr.vad import Speech
from speakscore.inference.cores import map_on_idle_cores
from speakscore.languages.en import LANGUAGE
from speakscore.records import FRAME_S, Word

_MIN_SPEECH_FRAMES = 40  # about three words
_MIN_HALVED_FRAMES = 200
_MIN_GAIN = 1.0  # nats per frame of speech; a word written for a cough or an "uh" gains less


def _gaps(posteriorgram: Posteriorgram, words: list[Word]) -> Iterator[slice]:
    """The runs of frames that have no word and enough speech."""
    times_s = (posteriorgram.encoded.frames + 0.5) * FRAME_S
    edges = np.searchsorted(times_s, [edge for word in words for edge in (word.start_s, word.end_s)])
    is_speech = posteriorgram.is_speech
    for start, end in np.reshape([0, *edges, len(times_s)], (-1, 2)).tolist():
        if is_speech[start:end].sum() >= _MIN_SPEECH_FRAMES:
            yield slice(start, end)


def _decoded(whisper: Whisper, speech: Speech, whole: Posteriorgram, gap: slice) -> tuple[list[Word], float]:
    """The gap's words, and how far they raise the alignment score. A long gap without any is halved."""
    frames = whole.encoded.frames[gap]
    if len(frames) < len(whole.encoded.frames):  # or the same audio would give the same hypotheses
        (window,) = whisper.encode_and_decode(replace(speech, windows=(frames,)), LANGUAGE)
        part = Posteriorgram(window, whole.log_probabilities[gap], whole.lexicon)
        transcript = best_transcript(whisper, part)
        gain = transcript.score - part.alignment_score([])
        if transcript.words and gain > _MIN_GAIN * part.is_speech.sum():
            filled = _with_gaps_decoded(whisper, speech, part, replace(transcript, score=gain))
            return filled.words, filled.score
    if len(frames) < _MIN_HALVED_FRAMES:
        return [], 0.0
    middle = gap.start + len(speech.halves(frames)[0])
    (first, first_gain), (second, second_gain) = (
        _decoded(whisper, speech, whole, half) for half in (slice(gap.start, middle), slice(middle, gap.stop))
    )
    return first + second, first_gain + second_gain


def _with_gaps_decoded(
    whisper: Whisper, speech: Speech, posteriorgram: Posteriorgram, transcript: AlignedHypothesis
) -> AlignedHypothesis:
    words, score = list(transcript.words), transcript.score
    for gap in _gaps(posteriorgram, transcript.words):
        recovered, gain = _decoded(whisper, speech, posteriorgram, gap)
        words, score = words + recovered, score + gain
    return replace(transcript, words=sorted(words, key=lambda word: word.start_s), score=score)


def with_gaps_decoded(alignment: Alignment, speech: Speech) -> Alignment:
    """The alignment with the words of the speech that its transcript left out, where they fit the sounds."""
    transcripts = map_on_idle_cores(
        partial(_with_gaps_decoded, alignment.whisper, speech),
        alignment.posteriorgrams,
        alignment.transcripts,
    )
    return replace(alignment, transcripts=transcripts)
