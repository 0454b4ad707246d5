"""Marks a scored answer against its item."""

from bisect import bisect_right
from typing import Any

from speakscore.items.blanks import find_filling
from speakscore.items.item import CONTENT_TRAITS, DEFAULT_TRAIT, BankItem
from speakscore.items.sentences import task_not_done
from speakscore.languages import get_language
from speakscore.languages.phrases import distinct_phrases, find_phrases, plain_task, spoken_words
from speakscore.models.speaking import GAMING_FLAGS, LANGUAGE_TRAITS
from speakscore.result import Flag, ItemOutcome, Result, Vocabulary

_SEVERAL_ANSWERS = Flag(code="several_answers", detail="The accepted answer came among several other words.")


def graded_trait(item: BankItem, result: Result) -> str:
    """The item's trait. For a reading that no model or rater gave `overall`, `accuracy` stands in for it."""
    scores = result.scores or {}
    stands_in = item.kind == "reading" and result.model is None and "accuracy" in scores
    return (
        "accuracy" if stands_in and item.trait == DEFAULT_TRAIT and item.trait not in scores else item.trait
    )


def mark(item: BankItem, result: Result) -> Result:
    """Add the `item` part to a result. A final rating of the item's trait overrides the machine's score."""
    reason = result.settled.machine_reason if result.settled else result.reason
    # Without a model there are no scores, but there is still a transcript to mark.
    has_transcript = result.transcript is not None and (reason is None or reason.kind == "no_model")
    content, flags = _content(item, result) if has_transcript else ({}, [])
    trait = graded_trait(item, result)
    outcome = ItemOutcome(
        id=item.id,
        version=item.version,
        kind=item.kind,
        trait=trait,
        categories=item.categories,
        **content,
    )
    low, high = 0.0, 1.0
    if score := (result.scores or {}).get(trait):
        outcome.value, (low, high) = score.value, score.scale
    elif item.trait in CONTENT_TRAITS[item.kind] and content.get(item.trait) is not None:
        outcome.value = float(content[item.trait])

    not_done = bool(flags) if item.kind == "sentence_generation" else _language_is_doubted(result, item.trait)
    if not_done and not _is_rated(result, item.trait):
        outcome.credit, outcome.category = 0.0, 0
    elif outcome.value is not None:
        outcome.credit = round(min(1.0, max(0.0, (outcome.value - low) / (high - low))), 4)
        outcome.category = bisect_right(item.cuts, outcome.value) if item.cuts else int(outcome.credit > 0.5)
    elif reason.kind == "no_attempt" if reason else _too_short_to_judge(result, item.trait):
        outcome.credit, outcome.category = 0.0, 0
    if item.trait == "correct" and outcome.category is not None:
        outcome.correct = outcome.category == 1
    return flagged(result.model_copy(update={"item": outcome}), flags)


def _language_is_doubted(result: Result, trait: str) -> bool:
    """Whether a language trait rests on words that do not do the task, and so may be memorised."""
    is_speaking_score = result.model is not None and result.model.rates == "speaking"
    gamed = any(flag.code in GAMING_FLAGS for flag in result.flags)
    return is_speaking_score and gamed and trait in LANGUAGE_TRAITS


def _too_short_to_judge(result: Result, trait: str) -> bool:
    """Whether the shipped model left a trait out for want of words. The item must count all the same."""
    return trait in LANGUAGE_TRAITS and "delivery" in (result.scores or {})


def _is_rated(result: Result, trait: str) -> bool:
    """Whether a final rating gave the trait's score, directly or through another trait."""
    if not (settled := result.settled):
        return False
    return trait in settled.raters or (result.scores or {}).get(trait) != (settled.machine_scores or {}).get(
        trait
    )


def check_time_limit(item: BankItem, result: Result) -> Result:
    """Flag the result if the recording is longer than the item allows."""
    if result.audio is None or result.audio.duration_s <= item.answer_s + _OVERRUN_S:
        return result
    detail = f"The recording lasts {result.audio.duration_s:.0f} s, and {item.answer_s} s were allowed."
    return flagged(result, [Flag(code="over_time", detail=detail)])


def flagged(result: Result, flags: list[Flag]) -> Result:
    """Add flags to a result, and ask for review unless a rater has settled it already."""
    new = [flag for flag in flags if flag.code not in {known.code for known in result.flags}]
    needs_review = result.needs_review or (bool(flags) and result.settled is None)
    return result.model_copy(update={"flags": [*result.flags, *new], "needs_review": needs_review})


def _content(item: BankItem, result: Result) -> tuple[dict[str, Any], list[Flag]]:
    language = get_language(item.language)
    said = result.transcript.text if result.transcript else ""
    if item.kind == "reading":
        if not (reading := result.reading):
            return {}, []
        miscues = sum(word.miscue is not None for word in reading.words) + len(reading.insertions)
        return {"completeness": reading.completeness, "miscues": miscues}, []
    if item.kind == "multiple_choice":
        option = None if result.choice is None else item.options[result.choice]
        return {"option": option, "correct": option == item.correct}, []
    if item.kind == "blank_filling":
        if any(flag.code == "doubtful_answer" for flag in result.flags):
            return {"correct": False}, []
        filling = find_filling(item.text or "", item.accepted, said, language, result.filling)
        flags = [_SEVERAL_ANSWERS] if filling.among_others else []
        return {"accepted": filling.accepted, "correct": filling.accepted is not None}, flags

    content: dict[str, Any] = {
        "closeness": result.measures.get("sample_similarity"),
        "relevance": result.measures.get("prompt_similarity"),
    }
    if wanted := list(distinct_phrases(plain_task(item.task).keywords, language).values()):
        used = find_phrases(wanted, said, language)
        content |= {"words_used": used, "words_missing": [word for word in wanted if word not in used]}
        content["coverage"] = round(len(used) / len(wanted), 4)
    if item.kind == "sentence_generation":
        flag = task_not_done(item, said, content.get("words_used", ()), content.get("words_missing", ()))
        return content, [flag] if flag else []
    words = [word for word in spoken_words(said, language) if word not in language.fillers]
    content["vocabulary"] = Vocabulary(
        words=len(words),
        distinct_words=len(set(words)),
        rare_word_share=result.measures.get("rare_word_share"),
    )
    return content, []


# A browser's timer runs late in a background tab or on a busy phone.
_OVERRUN_S = 5
