"""The rules of the speaking score. They are set, not learnt: no rated audio joins language with delivery."""

from collections.abc import Collection, Sequence

import numpy as np

from speakscore.languages import get_language
from speakscore.languages.echo import echoed_words
from speakscore.records import Task
from speakscore.result import Cefr, CefrLevel, Score

# An answer with one of these flags has not done the task, however well it was spoken.
GAMING_FLAGS = frozenset({"prompt_echo", "off_topic", "incoherent", "short_answer"})
LANGUAGE_TRAITS = ("grammar", "vocabulary", "proficiency")  # given for about 20 words or more
TASK_NOT_DONE = 4.0  # the most `content` that such an answer earns
_GAMED_CEILING = 3.5  # under the first of an item's default cuts
_CONTENT_CEILINGS = {0.0: 0.0, 4.0: 4.0, 7.0: 10.0}
# A full answer has a word for each second allowed, within these limits. A native speaker says two or three.
_FULL_ANSWER_WORDS = (30, 60)
_AMOUNT_CEILINGS = {0.0: 0.0, 0.25: 3.0, 0.5: 5.5, 1.0: 10.0}  # by the share of a full answer
# SST levels 1 to 3 are A1, 4 and 5 are A2, 6 to 8 are B1, and 9 is B2.
_CEFR_LEVELS: tuple[CefrLevel, ...] = ("A1", "A2", "B1", "B2+")
_CEFR_CUTS = (3.5, 5.5, 8.5)


def interpolate(value: float, points: dict[float, float]) -> float:
    return float(np.interp(value, list(points), list(points.values())))


def full_answer_words(answer_s: float) -> float:
    """The number of words from which the amount of speech no longer holds `overall` down."""
    return float(np.clip(answer_s, *_FULL_ANSWER_WORDS))


def own_word_count(words: Sequence[str], task: Task) -> int:
    """The number of a transcript's words that do not echo the prompt."""
    return len(words) - len(echoed_words(words, task.prompt or "", get_language(task.language)))


def amount_ceiling(word_count: float, answer_s: float) -> float:
    """The highest `overall` that so many words of the candidate's own can earn in the time allowed."""
    return interpolate(word_count / full_answer_words(answer_s), _AMOUNT_CEILINGS)


def content_ceiling(content: float) -> float:
    """The highest `overall` that an answer with this `content` can earn."""
    return interpolate(content, _CONTENT_CEILINGS)


def flag_ceiling(flag_codes: Collection[str]) -> float:
    return _GAMED_CEILING if GAMING_FLAGS.intersection(flag_codes) else 10.0


def overall_score(proficiency: Score, content: Score | None, ceiling: float = 10.0) -> Score:
    """Proficiency, held down by content and by a `ceiling` from the amount of speech or from flags."""
    bounds = {
        bound: round(
            min(
                getattr(proficiency, bound),
                content_ceiling(getattr(content, bound)) if content else ceiling,
                ceiling,
            ),
            2,
        )
        for bound in ("value", "low", "high")
    }
    return Score(**bounds, scale=proficiency.scale)


def cefr_of(proficiency: Score) -> Cefr:
    """The indicative CEFR level of a `proficiency` score, and those of its interval's ends."""
    places = np.searchsorted(_CEFR_CUTS, [proficiency.value, proficiency.low, proficiency.high], "right")
    level, low, high = (_CEFR_LEVELS[place] for place in places)
    return Cefr(level=level, low=low, high=high)
