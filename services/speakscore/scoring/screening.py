"""Decides, before any score, whether an answer can be scored fairly, and which flags it gets.

A weak speaker must get a low score and not a refusal, so a refusal needs several signs to agree.
The limits were set on speechocean762's training set; docs/results.md has the error rates.
"""

import math
from collections.abc import Iterator, Sequence
from enum import Enum
from statistics import fmean

from speakscore.languages import get_language
from speakscore.languages.phrases import spoken_words
from speakscore.records import DEAD_SIGNAL_DB, Features, Interval, Recognition, Signal, Task, Word
from speakscore.result import Flag, Reading, Reason
from speakscore.scoring.blanks import doubtful_filling
from speakscore.scoring.content_checks import content_flags
from speakscore.scoring.miscues import text_of, text_overlap
from speakscore.scoring.voices import named_times
from speakscore.scoring.word_matching import has_duration, match_words

# Each pair is the limit for a refusal, then the one for a flag.
_SNR_DB = (5.0, 12.0)
_CLIPPED_SHARE = (0.3, 0.1)
_LEVEL_DB = (-65.0, -55.0)

# Alignment costs, in nats per frame. The best of several options has a lower one by chance.
_MAX_TEXT_COST, _MAX_OPTION_COST = 1.45, 1.25
_MIN_PEAK = 0.33  # the mean of the highest posterior of each of the text's phones
_JAPANESE_OVERLAP = (0.2, 0.5)  # the share of the morae said that are in the text
_MAX_JAPANESE_COST = 1.5  # nats per phone
_FEW_WORDS = 6  # fewer than this make no answer to a prompt, unless they are on its subject
_ON_TOPIC, _OFF_TOPIC = 0.35, 0.2  # cosine similarities
_SENTENCE_WORDS, _NEARLY_ALL = 4, 0.8  # fewer words may be in other speech by chance
_REPEATED_SHARE = 0.5
_UNALIGNED_SHARE = 0.6
_SKIPPED_SHARE, _SKIPPED_S = 1 / 3, 5.0  # where what was said counts, and not only how


class Severity(Enum):
    FINE = "fine"
    DOUBTFUL = "doubtful"
    BAD = "bad"


def _speech_s(recognition: Recognition) -> float:
    return sum(interval.duration_s for interval in recognition.speech_intervals)


def _confidence(recognition: Recognition) -> float:
    return fmean(word.confidence for word in recognition.words)


def _has_no_speech(recognition: Recognition) -> bool:
    """Whether no real word was recognised.

    The VAD can take a beep for speech, and Whisper then hallucinates.
    """
    if not recognition.words or recognition.filling is not None:
        return not recognition.words
    costs = [
        aligned.alignment_cost
        for aligned in (recognition, recognition.text_alignment)
        if aligned and aligned.alignment_cost is not None
    ]
    hallucinated = len(recognition.words) <= 2 and (
        _confidence(recognition) < 0.1 or _speech_s(recognition) < 0.2
    )
    return hallucinated and _speech_s(recognition) < 1 and all(cost > 0.9 for cost in costs)


def _recording_faults(signal: Signal, limit: int) -> Iterator[tuple[str, str]]:
    if signal.speech_level_db < _LEVEL_DB[limit]:
        yield "too_quiet", f"The speech is very quiet, at {signal.speech_level_db:.0f} dBFS."
    if signal.clipped_share > _CLIPPED_SHARE[limit]:
        yield "clipped", f"The recording is too loud: {signal.clipped_share:.0%} of the speech is clipped."
    if signal.snr_db < _SNR_DB[limit]:
        yield "too_noisy", f"The signal-to-noise ratio is only {signal.snr_db:.0f} dB."


def _language_mismatch(recognition: Recognition, task: Task) -> Severity:
    """How strong the evidence is that the speech is in another language than the task's.

    Whisper takes some heavily accented English for another language, but its alignment cost stays low.
    """
    task_probability, top_probability = recognition.language_probability, recognition.likeliest_probability
    if (
        task_probability is None
        or top_probability is None
        or top_probability < 0.85
        or task_probability > 0.1
    ):
        return Severity.FINE
    if recognition.filling is not None or (
        recognition.text_alignment and recognition.text_alignment.alignment_cost < 1.4
    ):
        return Severity.FINE
    if task.brief and _speech_s(recognition) < 1.5:  # one word does not tell its language
        return Severity.FINE
    cost = 1.2 if recognition.alignment_cost is None else recognition.alignment_cost
    foreignness = cost - 0.3 * math.log(task_probability + 1e-9)
    return Severity.BAD if foreignness > 2.7 else Severity.DOUBTFUL if foreignness > 2.0 else Severity.FINE


def _japanese_mismatch(recognition: Recognition, task: Task, overlap: float) -> Severity:
    """Unclear speech is only flagged: Whisper's confidence tells another sentence from a poor reading."""
    from speakscore.scoring.japanese.miscues import has_doubtful_choice

    aligned = recognition.text_alignment
    if overlap > _JAPANESE_OVERLAP[1] or (aligned and aligned.alignment_cost < _MAX_JAPANESE_COST):
        return Severity.DOUBTFUL if has_doubtful_choice(recognition, task) else Severity.FINE
    certain = overlap < _JAPANESE_OVERLAP[0] and _confidence(recognition) > 0.7
    return Severity.BAD if certain else Severity.DOUBTFUL


def _is_in_transcript(text_words: Sequence[Word], transcript: Sequence[Word]) -> bool:
    """Whether a text is all but whole in the transcript, so that the other speech was only put in."""
    matches = match_words([word.text for word in text_words], transcript, get_language("en"))
    said = [match.exact and has_duration(word) for word, match in zip(text_words, matches, strict=True)]
    return len(said) >= _SENTENCE_WORDS and fmean(said) >= _NEARLY_ALL


def _text_mismatch(recognition: Recognition, task: Task) -> Severity:
    """How strong the evidence is that the speech is neither the given text nor a part of it."""
    text, language = text_of(recognition, task), get_language(task.language)
    if not text or not language.split(text):
        return Severity.FINE
    overlap, confident = text_overlap(text, recognition, language), _confidence(recognition) > 0.45
    if language.code == "ja":
        return _japanese_mismatch(recognition, task, overlap)
    if not recognition.text_alignment:
        # The transcript of a weak speaker can have nothing in common with the text.
        if overlap > 0.25:
            return Severity.FINE
        return Severity.BAD if _confidence(recognition) > 0.8 else Severity.DOUBTFUL
    phones = [phone for word in recognition.text_alignment.words for phone in word.phones]
    explained = sum(p.posterior * p.duration_s for p in phones) / _speech_s(recognition)
    if (
        recognition.text_alignment.alignment_cost < (_MAX_OPTION_COST if task.choices else _MAX_TEXT_COST)
        or explained > 0.5
        or overlap > 0.5
        or (not task.choices and _is_in_transcript(recognition.text_alignment.words, recognition.words))
    ):
        # A word or two can be squeezed into other speech at little cost, but without their sounds.
        peak = fmean([phone.peak for phone in phones] or [0])
        is_unheard = recognition.text_alignment.feature_version > 1 and peak < _MIN_PEAK and overlap < 0.25
        return Severity.DOUBTFUL if is_unheard else Severity.FINE
    certain = (
        explained < 0.4
        and overlap < 0.25
        and recognition.text_alignment.alignment_cost > (1.7 if confident else 2.3)
    )
    return Severity.BAD if certain or task.choices else Severity.DOUBTFUL


def _relevance(features: Features) -> float | None:
    similarities = [
        features.measures[n] for n in ("prompt_similarity", "sample_similarity") if n in features.measures
    ]
    return max(similarities, default=None)


def _too_little_speech(recognition: Recognition, features: Features, task: Task) -> Severity:
    if task.brief or text_of(recognition, task) or (relevance := _relevance(features)) is None:
        return Severity.FINE
    if (
        len(spoken_words(recognition.text, get_language(task.language))) >= _FEW_WORDS
        or _speech_s(recognition) > 4
    ):
        return Severity.FINE
    related = relevance >= _ON_TOPIC or features.measures.get("keyword_coverage")
    return Severity.DOUBTFUL if related else Severity.BAD


def _no_attempt(code: str, detail: str) -> Reason:
    return Reason(kind="no_attempt", code=code, detail=detail)


def screen(recognition: Recognition, features: Features, task: Task) -> Reason | None:
    if recognition.fault:
        return Reason(kind="technical", code=recognition.fault.code, detail=recognition.fault.detail)
    if _has_no_speech(recognition):
        if recognition.signal.speech_level_db < DEAD_SIGNAL_DB:
            detail = "The recording holds no signal, as from a muted or disconnected microphone."
            return Reason(kind="technical", code="no_signal", detail=detail)
        return _no_attempt("no_speech", "No speech was heard in the recording.")
    for code, detail in _recording_faults(recognition.signal, 0):
        return Reason(kind="technical", code=code, detail=f"{detail} A score would be unfair.")
    if _language_mismatch(recognition, task) is Severity.BAD:
        detected = recognition.likeliest_language
        return _no_attempt("other_language", f"The speech is in {detected!r}, not in {task.language!r}.")
    if _text_mismatch(recognition, task) is Severity.BAD:
        wanted = "any of the options" if task.choices else "the given text"
        return _no_attempt("wrong_text", f"The speech is not {wanted}.")
    if _too_little_speech(recognition, features, task) is Severity.BAD:
        return _no_attempt("too_little_speech", "A few unrelated words are no answer to the prompt.")
    return None


def refusal_flags(reason: Reason, recognition: Recognition, task: Task) -> list[Flag]:
    """Flag a refused multiple-choice answer if its alignment would have passed for a given text."""
    if (
        reason.code == "wrong_text"
        and task.choices
        and recognition.text_alignment
        and recognition.text_alignment.alignment_cost < _MAX_TEXT_COST
    ):
        return [Flag(code="doubtful_text", detail="The speech may be one of the options, said unclearly.")]
    return []


def _flag_details(recognition: Recognition, features: Features, task: Task) -> Iterator[tuple[str, str]]:
    for _, detail in _recording_faults(recognition.signal, 1):
        yield "marginal_audio", f"{detail} The scores may be too low."
    if _language_mismatch(recognition, task) is Severity.DOUBTFUL:
        yield "doubtful_language", f"The speech may be in {recognition.likeliest_language!r}."
    if _text_mismatch(recognition, task) is Severity.DOUBTFUL:
        yield "doubtful_text", "The speech may not be the given text."
    if recognition.filling_alignment and (doubt := doubtful_filling(recognition, task)):
        yield "doubtful_answer", doubt
    by_similarity = "relevance" not in features.families  # otherwise `content_flags` has the better checks
    if by_similarity and _too_little_speech(recognition, features, task) is Severity.DOUBTFUL:
        yield "short_answer", "The answer is only a few words, which are little to judge by."
    unaligned_share = features.measures.get("unaligned_share", 0)
    skipped = (
        task.has_content
        and unaligned_share > _SKIPPED_SHARE
        and unaligned_share * _speech_s(recognition) > _SKIPPED_S
    )
    if not recognition.text_alignment and (unaligned_share > _UNALIGNED_SHARE or skipped):
        yield "unclear_speech", f"No words were made out in {unaligned_share:.0%} of the speech."
    if text_of(recognition, task) or task.brief:
        return
    relevance = _relevance(features) if by_similarity else None
    if relevance is not None and relevance < _OFF_TOPIC and not features.measures.get("keyword_coverage"):
        yield "off_topic", "The answer does not seem to be about the prompt."
    if (repeated := features.measures.get("repeated_share", 0)) >= _REPEATED_SHARE:
        yield "repeated_phrase", f"{repeated:.0%} of the words repeat an earlier phrase."


def _timed_flag(code: str, detail: str, parts: Sequence[Interval]) -> Flag:
    longest = max(parts, key=lambda part: part.duration_s)
    return Flag(code=code, detail=detail, start_s=round(longest.start_s, 2), end_s=round(longest.end_s, 2))


def _other_language_flags(recognition: Recognition, task: Task) -> list[Flag]:
    """The flag for stretches of another language, unless the whole answer is in doubt. It has the longest."""
    if (
        not (parts := recognition.other_language)
        or _language_mismatch(recognition, task) is not Severity.FINE
    ):
        return []
    detail = f"The speech at {named_times(parts)} may not be English, and its words may be invented."
    return [_timed_flag("doubtful_language", detail, parts)]


def dropout_flags(recognition: Recognition, reading: Reading | None) -> list[Flag]:
    """The flag for a signal that went dead and cut the answer short. Its times are the longest dropout's.

    A dropout that began in a pause looks like padding, so it counts only if the text's end is missing.
    """
    omitted = [word.miscue == "omitted" for word in reading.words] if reading else []
    parts = [part for part in recognition.dropouts if part.abrupt or any(omitted[-1:])]
    if not parts or (reading and not any(omitted)):
        return []
    detail = (
        f"The signal is dead at {named_times(parts)}, as from a muted or disconnected microphone. "
        "Part of the answer may be missing."
    )
    return [_timed_flag("signal_lost", detail, parts)]


def screening_flags(recognition: Recognition, features: Features, task: Task) -> list[Flag]:
    flags = [Flag(code=code, detail=detail) for code, detail in _flag_details(recognition, features, task)]
    return [*flags, *_other_language_flags(recognition, task), *content_flags(recognition, features, task)]
