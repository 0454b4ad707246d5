from datetime import UTC, datetime

import pytest

from speakscore.items.item import BankItem
from speakscore.items.marking import mark
from speakscore.result import Insertion, Reading, ReadWord, Result, Transcript
from tests.support.banks import BLANK, CHOICE, KINDS, OPEN, READING, SENTENCE
from tests.support.stored import failed, scored, unscorable


def marked(item: dict, assessment) -> Result:
    moment = datetime.now(UTC)
    result = Result(**dict(assessment), id="answer", created_at=moment, updated_at=moment)
    return mark(BankItem(id="item", version=1, **item), result)


@pytest.mark.parametrize(
    ("overall", "category"), [(0, 0), (3.99, 0), (4, 1), (5.99, 1), (6, 2), (8, 3), (10, 3)]
)
def test_a_category_begins_at_its_cut(overall, category):
    outcome = marked(READING, scored(overall)).item
    assert (outcome.category, outcome.categories, outcome.credit) == (
        category,
        4,
        pytest.approx(overall / 10),
    )


@pytest.mark.parametrize("item", KINDS.values(), ids=KINDS)
def test_no_attempt_is_the_lowest_category_and_a_technical_fault_has_none(item):
    heard = {"transcript": Transcript(text="Saturday umbrella family", words=[])}
    outcome = marked(item, unscorable("no_attempt", **heard)).item
    assert (outcome.category, outcome.credit) == (0, 0)
    for spoiled in (unscorable("technical", "too_noisy", **heard), failed()):
        outcome = marked(item, spoiled).item
        assert (outcome.category, outcome.credit, outcome.correct) == (None, None, None)


def test_a_reading_has_miscues_and_can_be_graded_by_completeness():
    words = [
        ReadWord(text="a"),
        ReadWord(text="b", miscue="omitted"),
        ReadWord(text="c", miscue="substituted"),
    ]
    reading = Reading(completeness=0.6, words=words, insertions=[Insertion(text="um", before=0)])
    outcome = marked(READING | {"trait": "completeness", "cuts": [0.5, 0.9]}, scored(9, reading=reading)).item
    assert (outcome.miscues, outcome.completeness, outcome.category) == (3, 0.6, 1)


@pytest.mark.parametrize(
    ("assessment", "option", "correct"),
    [
        (scored(2, choice=0), CHOICE["options"][0], True),
        (scored(10, choice=1), CHOICE["options"][1], False),
        (unscorable("no_attempt", "wrong_text"), None, False),
    ],
)
def test_multiple_choice_is_marked_by_the_option_and_not_by_delivery(assessment, option, correct):
    outcome = marked(CHOICE, assessment).item
    assert (outcome.option, outcome.correct, outcome.category) == (option, correct, int(correct))


@pytest.mark.parametrize(
    ("text", "accepted", "said", "correct"),
    [
        ("She ___ to school.", "goes", "Goes.", True),
        ("She ___ to school.", "goes", "Um, she goes to school!", True),
        ("She ___ to school.", "goes", "She go to school.", False),
        ("She ___ there.", "walks", "walked", False),
        ("I ___ go.", "can", "I can't go", False),
        ("Put it ___ the box.", "in", "inside", False),
        ("One and one make ___.", "two", "2", True),
        ("One and one make ___.", "two", "Too.", True),
        ("Tea ___ coffee?", "or", "are", False),
        ("It is ___ dog.", "a", "Uh, an.", False),
        ("Please ___ the baby.", "look after", "look, uh, after", True),
        ("Please ___ the baby.", "look after", "look", False),
        ("Go to ___ shop near the station.", "the", "The.", True),
        ("Go to ___ shop near the station.", "the", "Go to the shop near the station.", True),
        ("Go to ___ shop near the station.", "the", "Go to a shop near the station.", False),
        ("Go to ___ shop near the station.", "the", "Go to shop near the station.", False),
    ],
)
def test_a_blank_is_filled_by_how_the_answer_sounds(text, accepted, said, correct):
    result = marked(BLANK | {"text": text, "accepted": [accepted]}, scored(said=said))
    assert (result.item.correct, result.item.accepted) == (correct, accepted if correct else None)
    assert not result.needs_review


@pytest.mark.parametrize(("said", "correct"), [("She worse there.", True), ("She walked there.", False)])
def test_a_filling_in_the_sounds_counts_unless_the_transcript_has_another_form(said, correct):
    item = BLANK | {"text": "She ___ there.", "accepted": ["runs", "walks"]}
    assert marked(item, scored(said=said, filling=1)).item.accepted == ("walks" if correct else None)


@pytest.mark.parametrize(
    "said",
    ["It's Saturday.", "Saturday, Saturday", "The day of the Friday is Saturday"],
)
def test_one_answer_needs_no_review_though_its_sentence_is_misheard(said):
    result = marked(BLANK | {"text": "The day after Friday is ___."}, scored(said=said))
    assert (result.item.correct, result.needs_review) == (True, False)


@pytest.mark.parametrize(
    "said",
    [
        "Monday, Tuesday, Saturday, Sunday",
        "Sunday Saturday",
        "The day after Friday is Monday, Tuesday, Wednesday, Thursday, Saturday, Sunday.",
        "The day after Friday is Sunday or Saturday.",
        "The day after Friday is not Saturday.",
        "The day after Saturday is Sunday.",
    ],
)
def test_a_list_of_guesses_goes_to_review(said):
    result = marked(BLANK | {"text": "The day after Friday is ___."}, scored(said=said))
    assert result.needs_review
    marked_again = mark(BankItem(id="item", version=1, **BLANK), result)
    assert [flag.code for flag in marked_again.flags] == ["several_answers"]


def test_a_blank_is_marked_in_a_language_without_a_model():
    item = BLANK | {"language": "ja", "text": "毎日学校へ＿＿。", "accepted": ["行きます"]}
    for said, category in (("毎日学校へいきます。", 1), ("毎日学校へ行きました。", 0)):
        heard = unscorable("no_model", "no_model", transcript=Transcript(text=said, words=[]))
        assert marked(item, heard).item.category == category
    assert marked(READING | {"language": "ja"}, heard).item.category is None


def test_a_made_sentence_has_its_required_words_and_closeness():
    said = scored(
        said="It was raining, and our umbrellas were on the bus.", measures={"sample_similarity": 0.7}
    )
    outcome = marked(SENTENCE | {"trait": "closeness", "cuts": [0.4, 0.65]}, said).item
    assert (outcome.words_used, outcome.words_missing) == (["umbrella", "rain"], ["bus stop"])
    assert (outcome.closeness, outcome.category) == (0.7, 2)


def test_an_open_answer_has_coverage_relevance_and_vocabulary():
    measures = {"prompt_similarity": 0.5, "rare_word_share": 0.1}
    outcome = marked(OPEN, scored(said="I, um, I like cooking for my family.", measures=measures)).item
    assert (outcome.coverage, outcome.relevance) == (0.5, 0.5)
    assert outcome.vocabulary.model_dump() == {"words": 7, "distinct_words": 6, "rare_word_share": 0.1}


def test_the_task_is_the_same_whichever_option_is_right():
    def task(item: dict):
        return BankItem(id="item", version=1, **item).task

    assert task(CHOICE) == task(CHOICE | {"correct": CHOICE["options"][2]})
    assert task(BLANK).brief


@pytest.mark.parametrize(
    ("text", "accepted", "said"),
    [
        ("He ___ a dog.", "has", "He has a dog, owns, keeps, wants, sees."),
        ("He ___ a dog.", "has", "He has a dog. He have a dog."),
        ("I have ___ apple.", "an", "A, an, the."),
        ("They ___ happy.", "are", "Is, are."),
        ("Put the book ___ the table in the kitchen.", "on", "In, on."),
        ("She ___ to school every day.", "goes", "She go, went, goes every day."),
    ],
)
def test_guesses_at_a_point_of_grammar_go_to_review(text, accepted, said):
    assert marked(BLANK | {"text": text, "accepted": [accepted]}, scored(said=said)).needs_review
