import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.asr.alignment.viterbi import best_path

SILENCE = 9


def posteriors(*phones, frames=4):
    probabilities = np.full((len(phones) * frames, 10), 1e-5)
    probabilities[np.arange(len(probabilities)), np.repeat(phones, frames)] = 1
    return np.log(probabilities)


def times(path):
    return [(word[0].start, word[-1].end) if word else None for word in path]


def test_words_lie_where_their_phones_were_said():
    path, score = best_path(posteriors(SILENCE, 0, 1, SILENCE, 2, 3), [[[0, 1]], [[2, 3]]])
    assert times(path) == [(4, 12), (16, 24)]
    assert score == 0


def test_the_pronunciation_that_was_said_is_chosen():
    path, _ = best_path(posteriors(0, 2), [[[0, 1], [0, 2]]])
    assert [aligned.phone for aligned in path[0]] == [0, 2]


def test_unsaid_words_are_skipped_and_extra_speech_is_left_out():
    words = [[[0, 1]], [[4, 5]], [[2, 3]], [[6]]]
    assert times(best_path(posteriors(0, 1, 2, 3, SILENCE), words)[0]) == [(0, 8), None, (8, 16), None]
    assert times(best_path(posteriors(0, 1, 7, 8, 2, 3), words[::2])[0]) == [(0, 8), (16, 24)]


def test_words_that_are_not_required_cost_nothing():
    assert best_path(posteriors(0, 1), [[[0, 1]], [[2, 3]]], required_count=1)[1] == 0
    assert best_path(posteriors(0, 1), [[[0, 1]], [[2, 3]]])[1] < 0


pronunciation = st.lists(st.integers(0, 8), min_size=1, max_size=4)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(pronunciation, min_size=1, max_size=3), max_size=6),
    st.integers(1, 40),
    st.integers(0, 99),
)
def test_any_path_runs_forwards_through_whole_words(words, frames, seed):
    path, _ = best_path(np.log(np.random.default_rng(seed).dirichlet([0.2] * 10, frames) + 1e-9), words)
    for aligned, pronunciations in zip(path, words, strict=True):
        assert not aligned or [phone.phone for phone in aligned] in pronunciations
    edges = [0, *(edge for word in path for phone in word for edge in (phone.start, phone.end)), frames]
    assert edges == sorted(edges)
    assert all(phone.end > phone.start for word in path for phone in word)
