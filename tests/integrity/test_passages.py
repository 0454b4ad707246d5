import numpy as np
import pytest

from speakscore.integrity.passages import hash_words, overlap, shingles
from speakscore.languages import get_language


def random_words(rng, count):
    return rng.integers(2**16, size=count).astype(np.uint16)


@pytest.mark.parametrize("seed", range(20))
def test_a_passage_is_found_wherever_it_lies_in_spite_of_wrong_lost_and_added_words(seed):
    rng = np.random.default_rng(seed)
    passage, before = random_words(rng, 60), rng.integers(200)
    heard = passage.copy()
    heard[rng.choice(60, 4)] = random_words(rng, 4)
    heard = np.insert(np.delete(heard, rng.choice(60, 2)), rng.choice(58, 2), random_words(rng, 2))
    answer = np.concatenate([random_words(rng, before), heard, random_words(rng, 30)])
    found = overlap(answer, np.concatenate([random_words(rng, 100), passage]))
    assert 38 <= found.word_count <= 60
    assert before <= found.first < found.last < before + 61 and found.other_first >= 100
    assert len(np.intersect1d(shingles(answer), shingles(passage))) >= 2


def test_scattered_stock_phrases_are_no_overlap():
    rng = np.random.default_rng(0)
    phrases = [random_words(rng, 8) for _ in range(6)]
    one, other = (np.concatenate([[*phrase, *random_words(rng, 12)] for phrase in phrases]) for _ in "ab")
    assert overlap(one, other) is None


def test_a_text_that_loops_has_few_different_words():
    loop = np.tile(np.arange(5, dtype=np.uint16), 400)
    assert overlap(loop, loop).distinct_word_count == 5


@pytest.mark.parametrize("count", range(4))
def test_a_few_words_have_no_shingle(count):
    words = np.arange(count, dtype=np.uint16)
    assert len(shingles(words)) == 0 and overlap(words, words) is None


def test_case_punctuation_inflection_fillers_and_digits_make_no_difference():
    english = get_language("en")
    written, _ = hash_words(["She", "um,", "bought", "21", "Apples."], english)
    spoken, indices = hash_words(["she", "buys", "twenty-one", "apple"], english)
    assert written.tolist() == spoken.tolist() and indices.tolist() == [0, 1, 2, 2, 3]
