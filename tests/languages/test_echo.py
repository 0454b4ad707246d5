import random

import pytest

from speakscore.languages import get_language
from speakscore.languages.echo import echoed_words

PROMPT = "Would you prefer to live in a big city or a small town? Explain why."
OWN = "My parents grow apples and I help them every autumn."


def own_words(said, prompt=PROMPT, code="en"):
    language = get_language(code)
    words = language.split(said)
    echoed = echoed_words(words, prompt, language)
    return language.joiner.join(word for index, word in enumerate(words) if index not in echoed)


@pytest.mark.parametrize(
    ("said", "own"),
    [
        (PROMPT, ""),
        (f"{PROMPT} {PROMPT} {PROMPT}", ""),
        ("Would I prefer living in a large city, um, or a little town? Explain why.", ""),
        (f"{PROMPT} {OWN}", OWN),
        (f"{OWN} So I prefer to live in a big city.", f"{OWN} So I"),
        ("A city is loud, and my town is too small to live there.",) * 2,
        ("", ""),
    ],
)
def test_runs_from_the_prompt_are_echoed_and_single_words_are_not(said, own):
    assert own_words(said) == own


def test_a_short_prompt_is_echoed_and_one_word_or_none_cannot_be():
    assert own_words("Describe my hometown.", "Describe your hometown.") == ""
    assert own_words("Travel is fun.", "Travel") == own_words("Travel is fun.", "?") == "Travel is fun."


def test_japanese_is_aligned_by_its_own_words():
    prompt = "週末に何をするのが好きですか。"
    assert own_words(f"{prompt}公園を走ります。", prompt, "ja") == "公園を走ります。"


@pytest.mark.parametrize("seed", range(20))
def test_a_prompt_with_a_few_words_changed_is_echoed_and_the_answer_after_it_is_not(seed):
    rng, words = random.Random(seed), PROMPT.split()
    for index in rng.sample(range(1, len(words) - 1, 2), 3):
        words[index] = rng.choice(["zebra", "", f"{words[index]} zebra"])
    assert own_words(" ".join([*words, OWN])) == OWN
