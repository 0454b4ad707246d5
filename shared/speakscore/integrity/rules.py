"""Which answers are compared with which, and how much they must share."""

from speakscore.records import Task
from speakscore.responses.queries import SITTING, Response

_MIN_DISTINCT_WORDS, _WORDS_PER_EXTRA_WORD, _MAX_EXTRA_WORDS = 18, 25, 12


def candidate_of(response: Response) -> tuple[str, str] | None:
    """Return who gave an answer, as far as is known. A test without a speaker is a candidate of its own."""
    if response.speaker:
        return "speaker", response.speaker
    return ("test", response.context[SITTING]) if SITTING in response.context else None


def _known_to_differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def other_candidate(response: Response, other: Response) -> bool:
    return _known_to_differ(candidate_of(response), candidate_of(other))


def other_item(response: Response, other: Response) -> bool:
    """Where an `item_id` is missing, one candidate's answers are told apart by their prompts."""
    if response.item_id and other.item_id:
        return response.item_id != other.item_id
    known = candidate_of(response) and candidate_of(other)
    return bool(known) and _known_to_differ(response.task.prompt, other.task.prompt)


def is_in_own_words(task: Task) -> bool:
    """Whether the words are the candidate's own, and not a given text, an option or a blank's filling."""
    return not (task.text or task.choices or task.fillings or task.brief)


def needed_distinct_words(word_count: int) -> int:
    """Return how many different words two answers must share. Long answers share more by chance."""
    return _MIN_DISTINCT_WORDS + min(word_count // _WORDS_PER_EXTRA_WORD, _MAX_EXTRA_WORDS)
