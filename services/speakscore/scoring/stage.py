"""The scoring stage: screening, the reading of a given text, and a model's scores."""

from dataclasses import asdict
from statistics import fmean

from msgspec import structs

from speakscore.languages import get_language
from speakscore.languages.phrases import plain_task
from speakscore.models.bundle import Bundle
from speakscore.records import Features, Recognition, Task, TextAlignment
from speakscore.result import Assessment, AudioFacts, Feedback, Reading, Reason, SpokenWord, Transcript
from speakscore.scoring.blanks import spoken_filling
from speakscore.scoring.explanation import explain
from speakscore.scoring.miscues import judge_reading, text_overlap
from speakscore.scoring.phones import add_phones
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput
from speakscore.scoring.scorers.registry import run_scorers
from speakscore.scoring.screening import dropout_flags, refusal_flags, screen, screening_flags
from speakscore.scoring.voices import voice_flags
from speakscore.sounds import judged_words, recurring_errors

# What Whisper writes for noise or for another language is hallucinated.
_WITHOUT_TRANSCRIPT = ("no_signal", "no_speech", "other_language", "too_noisy")


def transcript_of(recognition: Recognition, language: str) -> Transcript:
    words = [
        SpokenWord(text=w.text, start_s=round(w.start_s, 2), end_s=round(w.end_s, 2))
        for w in recognition.words
    ]
    if language == "ja":
        from speakscore.scoring.japanese.miscues import transcript_words

        for word, read in zip(words, transcript_words(recognition), strict=True):
            word.kana = read.pronunciations[0].kana
    return Transcript(text=recognition.text, words=words)


def result_measures(recognition: Recognition, features: Features) -> dict[str, float]:
    """The measures that a result shows: those of the speech, and those of the recording."""
    signal = {name: value for name, value in asdict(recognition.signal).items() if name != "duration_s"}
    return {name: round(value, 4) for name, value in (features.measures | signal).items()}


def _with_choice(recognition: Recognition, task: Task) -> Recognition:
    """Choose the option closest to the transcript, unless the aligner has already chosen one."""
    if not task.choices or recognition.choice is not None:
        return recognition
    language = get_language(task.language)
    ranks = [(text_overlap(choice, recognition, language), -len(choice)) for choice in task.choices]
    return structs.replace(recognition, choice=ranks.index(max(ranks)))


def _with_filling(recognition: Recognition, task: Task) -> Recognition:
    if not recognition.filling_alignment:
        return recognition
    return structs.replace(recognition, filling=spoken_filling(recognition, task))


def _scorer_output(answer: ScorerInput, bundle: Bundle | None) -> ScorerOutput | None:
    """The model's scores. Without a model there are none, but for the `accuracy` of a Japanese reading."""
    if bundle:
        return run_scorers(answer, bundle) if bundle.manifest.language == answer.task.language else None
    if answer.reading and answer.task.language == "ja":
        from speakscore.scoring.scorers.mora_accuracy import reading_accuracy

        return reading_accuracy(answer.reading)
    return None


def _score_words(
    transcript: Transcript, reading: Reading | None, output: ScorerOutput, aligned: TextAlignment | None
) -> None:
    for said, value in zip(transcript.words, output.transcript_word_scores, strict=False):
        said.score = round(value, 1)
    values = output.text_word_scores
    if values and aligned and aligned.written:
        values = [fmean(values[part]) for part in aligned.written_slices]
    for read, value in zip(reading.words if reading else (), values, strict=False):
        read.score = None if read.miscue == "omitted" else round(value, 1)


def _feedback(result: Assessment, output: ScorerOutput) -> Feedback | None:
    words = judged_words(result)
    sounds = recurring_errors(words) if any(word.phones for word in words) else None
    if sounds is None and output.grammar_notes is None:
        return None
    return Feedback(grammar=list(output.grammar_notes or ()), sounds=sounds)


def assess(recognition: Recognition, features: Features, task: Task, bundle: Bundle | None) -> Assessment:
    recognition, task = _with_filling(_with_choice(recognition, task), task), plain_task(task)
    result = Assessment(
        status="unscorable", language=task.language, model=bundle.model_name if bundle else None
    )
    result.reason = screen(recognition, features, task)
    if recognition.fault:
        return result
    result.audio = AudioFacts(duration_s=round(recognition.signal.duration_s, 2))
    hallucinated = result.reason is not None and result.reason.code in _WITHOUT_TRANSCRIPT
    result.transcript = (
        Transcript(text="", words=[]) if hallucinated else transcript_of(recognition, task.language)
    )
    result.measures = result_measures(recognition, Features() if hallucinated else features)
    if result.reason:
        result.flags = refusal_flags(result.reason, recognition, task)
        if result.reason.kind == "no_attempt":
            result.flags += dropout_flags(recognition, None)
        result.needs_review = bool(result.flags)
        return result
    result.filling = recognition.filling
    result.choice, result.reading = recognition.choice, judge_reading(recognition, task)
    flags = screening_flags(recognition, features, task)
    output = _scorer_output(ScorerInput(recognition, features, task, result.reading, flags), bundle)
    result.flags = [*flags, *(output.flags if output else ()), *voice_flags(recognition)]
    result.flags += dropout_flags(recognition, result.reading)
    result.needs_review = bool(result.flags)
    if output is None:
        detail = f"No scoring model for the language {task.language!r} has been added."
        result.reason = Reason(kind="no_model", code="no_model", detail=detail)
        return result
    _score_words(result.transcript, result.reading, output, recognition.text_alignment)
    add_phones(result.transcript, result.reading, recognition)
    result.status, result.scores = "scored", output.scores
    result.explanation = explain(
        output.scores, output.explanations, (result.reading or result.transcript).words
    )
    result.cefr = output.cefr if "proficiency" in output.scores else None
    result.feedback = _feedback(result, output)
    if bundle and output.construct:
        result.model = bundle.model_name.model_copy(update={"rates": output.construct})
    return result
