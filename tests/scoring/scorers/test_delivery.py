from functools import cache

import numpy as np
import pytest

from recipes import degrade, sounds
from recipes.conditions import RECORDINGS
from recipes.corpus import sentences
from speakscore.models.bundle import SHIPPED
from speakscore.sample import SAMPLE_TEXT
from tests.support.corpus import needs_corpus
from tests.support.recognised import SPEECH, judge, recognise_and_measure, talk, values


@cache
def fluent():
    return judge(talk())


def test_a_fluent_talk_scores_high_with_intervals_word_scores_and_reasons():
    result = fluent()
    assert (result.model.name, result.model.rates, result.flags) == ("en", "delivery", [])
    scores = [result.scores[trait] for trait in ("overall", "pronunciation", "fluency", "prosody")]
    assert all(7 < score.low < score.value <= score.high <= 10 for score in scores)
    assert all(0 <= word.score <= 10 for word in result.transcript.words)
    assert result.explanation.raised


def test_a_longer_answer_has_a_narrower_interval():
    long, short = (result.scores["overall"] for result in (fluent(), judge(SPEECH)))
    assert long.value - long.low < short.value - short.low


def test_a_result_does_not_depend_on_what_was_scored_before():
    first = judge(SPEECH, text=SAMPLE_TEXT)
    judge(SPEECH[::-1])
    assert judge(SPEECH, text=SAMPLE_TEXT) == first


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_recording_does_not_decide_the_score(name):
    change, limit = RECORDINGS[name]
    assert values(judge(change(talk())))["overall"] == pytest.approx(values(fluent())["overall"], abs=limit)


@pytest.mark.parametrize(
    "change", [sounds.with_pauses, sounds.with_repeats, lambda samples, *_: degrade.at_tempo(samples, 0.7)]
)
def test_pauses_repeats_and_slow_speech_lower_fluency(change):
    changed = change(talk(), recognise_and_measure(talk())[0].words, np.random.default_rng(0))
    assert values(judge(changed))["fluency"] < values(fluent())["fluency"] - 0.1


def test_a_long_silence_between_sentences_lowers_fluency_and_is_named():
    middle = int(recognise_and_measure(talk())[0].spans[0].end_s * 16000) + 2000
    result = judge(np.insert(talk(), middle, sounds.silence(15)))
    assert values(result)["fluency"] < values(fluent())["fluency"] - 0.4
    assert values(result)["pronunciation"] == pytest.approx(values(fluent())["pronunciation"], abs=0.25)
    assert result.explanation.lowered[0] == "long pauses and repeats"


def test_the_weakest_word_is_named():
    assert judge(SPEECH, text=SAMPLE_TEXT.replace("cool", "warm")).explanation.weakest_words[0] == "warm"


def test_the_bundle_is_small():
    assert sum(path.stat().st_size for path in (SHIPPED / "en").iterdir()) < 10e6


@needs_corpus
def test_scores_follow_the_raters_on_new_speakers():
    sample = sentences("dev")[::31]
    machine = [values(judge(s.path.read_bytes(), text=s.text))["overall"] for s in sample]
    assert np.corrcoef(machine, [s.ratings[0] for s in sample])[0, 1] > 0.75
