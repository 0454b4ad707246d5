"""The speaking score of the shipped model, on synthesised answers through the whole pipeline."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recipes.sounds import silence
from speakscore.models import speaking
from speakscore.models.bundle import find_bundle
from speakscore.records import Task
from speakscore.result import Score
from speakscore.scoring.scorers.base import total_points
from speakscore.scoring.scorers.calibration import bounded_score
from speakscore.scoring.scorers.timing import explain_timing, measure_timing
from speakscore.scoring.stage import assess
from tests.support.measured import evenly, recognised
from tests.support.open_answers import BEGINNER, FLUENT
from tests.support.recognised import flags, judge, recognise_and_measure, spoken, values

HOBBY, SHOPPING = "What is your favourite hobby, and why?", "Do you prefer markets or supermarkets?"
OPENING, REST = FLUENT.split(" What I love")[0], "What I love" + FLUENT.split(" What I love")[1]


@cache
def extracted():
    return recognise_and_measure(spoken(FLUENT), prompt=HOBBY)


def fluent(**task):
    return assess(*extracted(), Task(**task), find_bundle("en", "en"))


def test_an_answer_to_a_prompt_gets_every_trait_a_level_and_the_speaking_score():
    result = fluent(prompt=HOBBY)
    assert list(result.scores) == list(find_bundle("en", "en").manifest.traits)
    assert (result.model.rates, result.flags, result.feedback.grammar) == ("speaking", [], [])
    assert result.scores["overall"].value == result.scores["proficiency"].value > 7.5
    assert result.cefr.level in ("B1", "B2+")
    assert all(score.low < score.value <= score.high for score in result.scores.values())


@pytest.mark.parametrize("task", [{}, {"prompt": HOBBY, "rates": "delivery"}])
def test_without_a_prompt_and_for_an_item_calibrated_on_it_overall_is_delivery(task):
    result = fluent(**task)
    assert (result.model.rates, result.scores["overall"]) == ("delivery", result.scores["delivery"])
    assert result.scores["delivery"] == fluent(prompt=HOBBY).scores["delivery"]


def test_a_reading_gets_no_language_traits():
    result = judge(spoken(OPENING), text=OPENING, prompt=HOBBY)
    assert list(result.scores) == ["overall", "pronunciation", "fluency", "prosody", "delivery"]
    assert (result.model.rates, result.cefr, result.feedback.grammar) == ("delivery", None, [])


def test_poor_language_in_a_good_voice_scores_low_and_each_trait_is_explained():
    result = judge(spoken(BEGINNER), prompt=SHOPPING)
    assert values(result)["overall"] < 5 < 8 < values(result)["delivery"]
    assert result.cefr.level in ("A1", "A2")
    assert result.feedback.grammar
    for trait, explanation in result.explanation.traits.items():
        assert np.clip(total_points(explanation), 0, 10) == pytest.approx(values(result)[trait], abs=0.1)
    assert all(factor.usual for factor in result.explanation.traits["grammar"].factors)


def test_saying_little_is_never_the_best_move():
    eight = judge(
        np.append(spoken("My favourite hobby is gardening in spring time."), silence(57)), prompt=HOBBY
    )
    stopped = judge(np.append(spoken(OPENING), silence(45)), prompt=HOBBY)
    went_on = judge(np.concatenate([spoken(OPENING), silence(30), spoken(REST)]), prompt=HOBBY)
    assert values(eight)["overall"] < 2.5 < values(stopped)["overall"] < values(went_on)["overall"]
    assert values(eight)["fluency"] < values(went_on)["fluency"] > 7
    assert ("short_answer" in flags(eight), "grammar" in eight.scores, flags(went_on)) == (True, False, [])


def test_slow_halting_speech_gets_a_low_fluency_from_its_timing():
    def rating(gap_s):
        words = evenly(" ".join(FLUENT.split()[:26]), 0.4, gap_s)
        timing = measure_timing(recognised(words), Task(prompt=HOBBY, answer_s=words[-1].end_s))
        return total_points(explain_timing(timing, find_bundle("en", "en")))

    assert rating(1.15) < 3 < rating(0.3) < 7.5 < rating(0)  # the first is 26 words in 40 s


points = st.floats(0, 10)


@settings(derandomize=True, max_examples=200)
@given(points, points, points, st.integers(0, 200), st.floats(1, 600))
def test_overall_never_exceeds_proficiency_or_falls_with_more_content_or_words(
    level, one, other, words, time_s
):
    def overall(content, word_count) -> Score:
        ceiling = speaking.amount_ceiling(word_count, time_s)
        return speaking.overall_score(bounded_score(level, 1, 1), bounded_score(content, 1, 1), ceiling)

    less, more = overall(min(one, other), words), overall(max(one, other), words + 1)
    assert less.low <= less.value <= less.high
    assert less.value <= more.value <= round(level, 2)


@pytest.mark.parametrize(("value", "level"), [(0, "A1"), (3.4, "A1"), (3.5, "A2"), (5.5, "B1"), (8.5, "B2+")])
def test_cefr_levels(value, level):
    assert speaking.cefr_of(bounded_score(value, 0, 0)).level == level
