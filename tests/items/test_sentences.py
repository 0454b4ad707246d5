import random

import pytest

from speakscore.items.item import BankItem, Item
from speakscore.items.marking import mark
from speakscore.result import Score, Settlement, Transcript
from tests.items.test_marking import marked
from tests.support.stored import scored, unscorable

ITEM = {
    "kind": "sentence_generation",
    "prompt": "You arrive at work with wet clothes. Explain why, with the words umbrella and rain.",
    "required_words": ["umbrella", "rain"],
}
CALIBRATED = {"calibrated": True, "discrimination": 1.2, "thresholds": [-1, 0, 1]}
BY_CLOSENESS = {"samples": ["It rained and I had no umbrella."], "trait": "closeness", "cuts": [0.4, 0.65]}


def outcome(said, **changes):
    result = marked(ITEM | changes, scored(9, said=said, measures={"sample_similarity": 0.7}))
    assert result.needs_review == bool(result.flags)
    return result.item.category, [flag.code for flag in result.flags]


@pytest.mark.parametrize(
    "said",
    [
        "It was raining and I forgot my umbrella.",
        "I arrived at work with wet clothes because I lost my umbrella in the rain.",
        "The reign was heavy, so my umbrella broke.",
    ],
)
def test_a_sentence_with_its_words_is_graded_as_usual(said):
    assert outcome(said) == (3, [])


@pytest.mark.parametrize("changes", [{}, BY_CLOSENESS, CALIBRATED])
@pytest.mark.parametrize("seed", range(5))
def test_the_prompt_read_aloud_gets_the_lowest_category(changes, seed):
    rng, words = random.Random(seed), ITEM["prompt"].split()
    words[rng.randrange(2, 10)] = "zebra"
    assert outcome(" ".join(words * rng.randint(1, 3)), **changes) == (0, ["prompt_echo"])


def test_a_prompt_that_is_to_be_reworked_may_be_said_again():
    item = {"prompt": "Put into the past: She walks to school every day.", "required_words": []}
    item["samples"] = ["She walked to school every day."]
    assert outcome("She walked to school every day.", **item) == (3, [])
    assert outcome(item["prompt"], **item) == (0, ["prompt_echo"])


def test_a_sentence_without_its_words_gets_the_lowest_category_and_no_credit():
    assert outcome("I like football.") == outcome("I lost my umbrella.") == (0, ["missing_words"])
    assert marked(ITEM, scored(9, said="I like football.")).item.credit == 0
    no_model = unscorable("no_model", "no_model", transcript=Transcript(text="I like football.", words=[]))
    assert marked(ITEM, no_model).item.category == 0


def test_an_item_that_is_graded_by_content_gives_partial_credit():
    assert outcome("I lost my umbrella.", **BY_CLOSENESS) == (2, [])
    assert outcome("I got wet.", **BY_CLOSENESS) == (0, ["missing_words"])


def test_an_item_keeps_the_rule_that_it_was_calibrated_under():
    assert outcome("I like football.", **CALIBRATED) == (3, [])
    assert outcome("I like football.", **Item(**ITEM).model_dump() | CALIBRATED) == (0, ["missing_words"])


@pytest.mark.parametrize(("trait", "category"), [("overall", 2), ("fluency", 0)])
def test_a_final_rating_of_the_items_trait_stands_above_the_rule(trait, category):

    result = marked(ITEM, scored(9, said="I like football."))
    rating = {trait: Score(value=7, low=7, high=7, scale=(0, 10))}
    settlement = Settlement(raters={trait: "rater"}, machine_scores=result.scores)
    rated = result.model_copy(update={"scores": result.scores | rating, "settled": settlement})
    assert mark(BankItem(id="item", version=1, **ITEM), rated).item.category == category
