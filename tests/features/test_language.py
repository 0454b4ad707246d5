"""The families `grammar`, `lexis` and `language_level`, with the real encoder."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.features.language.encoder import word_encoder
from speakscore.features.language.tokens import tokenise
from speakscore.features.lexis import different_words
from speakscore.records import Features, Span, Word, pack, unpack
from tests.support.measured import evenly, features_of, measures_of, recognised
from tests.support.open_answers import BEGINNER, FLUENT, ONE_ERROR, language_features

NAMES = {"error_rate", "structure_level", "different_words", "word_level", "wording_level", "own_words"}


def language_measures(words, **task):
    measures = language_features(words, **task).measures
    return {name: measures[name] for name in NAMES & set(measures)}


def marked(words):
    marks = language_features(words).error_marks
    return [(" ".join(w.text for w in words[m.first_word : m.last_word + 1]), m.kind) for m in marks]


def test_every_measure_prefers_the_fluent_answer():
    fluent, beginner = language_measures(FLUENT), language_measures(BEGINNER)
    assert fluent.pop("error_rate") < 3 and beginner.pop("error_rate") > 20
    assert len(fluent) == 5 and all(fluent[name] > beginner[name] for name in fluent)


def test_a_mark_points_at_the_transcripts_word_past_fillers_numbers_and_restarts():
    assert marked(evenly(ONE_ERROR)) == [("have", "verb agreement")]
    assert marked(evenly(f"Um, in 2021 I I moved here. {ONE_ERROR}")) == [("have", "verb agreement")]
    assert marked(evenly(FLUENT)) == []


@pytest.mark.parametrize("unsure", ["have", "brother"])
def test_no_mark_stands_on_or_beside_a_word_that_the_recogniser_was_unsure_of(unsure):
    words = [Word(w.text, w.start_s, w.end_s, 0.2 if w.text == unsure else 1.0) for w in evenly(ONE_ERROR)]
    assert marked(words) == []
    assert language_measures(words)["error_rate"] < language_measures(ONE_ERROR)["error_rate"]


def test_case_punctuation_and_fillers_change_nothing():
    plain = FLUENT.lower().replace(",", " um").replace(".", "")
    assert language_measures(plain) == language_measures(FLUENT)


def test_saying_it_all_again_changes_nothing():
    assert language_measures(f"{FLUENT} {FLUENT} {FLUENT}") == language_measures(FLUENT)


def test_the_prompt_earns_nothing():
    prompt = "Evaluate whether contemporary architecture should prioritise sustainability over tradition."
    alone = language_measures(BEGINNER, prompt=prompt)
    assert language_measures(f"{prompt} {BEGINNER}", prompt=prompt) == alone
    lifted = language_measures(f"{BEGINNER} Tradition, sustainability, contemporary.", prompt=prompt)
    assert all(lifted[name] == alone[name] for name in ("different_words", "word_level"))


@pytest.mark.parametrize(
    ("text", "task"),
    [
        (FLUENT, {"text": FLUENT}),
        (FLUENT, {"choices": (FLUENT, BEGINNER)}),
        (FLUENT, {"prompt": FLUENT}),
        (FLUENT, {"language": "ja"}),
        ("I like my town because it is quiet.", {}),
        ("I like my town because it is quiet. " * 10, {}),
    ],
)
def test_only_enough_of_a_speakers_own_english_is_rated(text, task):
    assert language_measures(text, **task) == {}


def test_they_are_measured_only_where_the_recipe_names_them():
    assert not NAMES & set(measures_of(FLUENT))
    measures = features_of(recognised(evenly(FLUENT)), families=("lexis",)).measures
    assert NAMES & set(measures) == {"different_words", "word_level"}


def test_each_span_is_rated_by_its_own_words():
    words, border_s = evenly(f"{FLUENT} {BEGINNER}"), evenly(FLUENT)[-1].end_s
    recognition = recognised(words, spans=(Span(0, border_s), Span(border_s, words[-1].end_s)))
    table = features_of(recognition, families=("grammar",), unit="span").families["grammar"]
    fluent, beginner = table.values[:, table.names.index("error_rate")]
    assert fluent < 5 and beginner > 20


def test_marks_and_words_are_stored():
    features = language_features(BEGINNER)
    stored = unpack(Features, pack(features))
    assert stored.error_marks == features.error_marks != ()
    assert stored.measure_words == features.measure_words


def test_a_long_text_is_read_in_windows_that_keep_each_word_in_its_place():
    tokens = [token.text for token in tokenise(evenly(FLUENT))]
    before = ["x" * 900, "猫", *(token.text for token in tokenise(evenly(BEGINNER)))]
    alone, late = (
        word_encoder().encode(tokens)[:, 0],
        word_encoder().encode(before + tokens)[len(before) :, 0],
    )
    nearest = np.linalg.norm(late[:, None] - alone, axis=2).argmin(axis=1)
    assert np.mean(nearest == np.arange(len(tokens))) > 0.9


def test_different_words_are_counted_in_a_minute():
    slow, quick = (tokenise(evenly(FLUENT, word_s)) for word_s in (2.0, 0.3))
    assert different_words(slow, None) <= 31 < different_words(quick, None) == different_words(quick, 120)
    assert different_words(quick, 30) > different_words(quick, 60)
    assert different_words(quick, 1) == different_words(quick, 20)


WORDS = st.lists(st.sampled_from([*FLUENT.split()[:12], "um", "21", "…"]), max_size=40)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(WORDS, WORDS)
def test_more_speech_never_lowers_the_different_words_and_repetition_never_raises_them(first, more):
    def count(words):
        return different_words(tokenise(evenly(" ".join(words))), None)

    assert count(first + first) == count(first) <= count(first + more)
