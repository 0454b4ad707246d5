"""The `relevance` family, the checks and the `content` scorer together, on model-written answers."""

import random

import numpy as np
import pytest

from speakscore.languages import get_language
from speakscore.records import Features, Task, pack, unpack
from speakscore.scoring.scorers import content
from speakscore.scoring.scorers.base import ScorerInput, total_points
from speakscore.scoring.screening import screening_flags
from tests.support.measured import evenly, features_of, recognised

PROMPT = "Would you prefer to live in a big city or a small town? Explain why."
SENTENCES = [
    "I grew up in a village, and I would never move back there.",
    "Here I can take the underground to work and I do not need a car.",
    "There are theatres, hospitals and restaurants on every corner.",
    "The rent is high and the streets are noisy at night.",
    "But in the countryside my neighbours knew everything about me.",
]
HONEST = " ".join(SENTENCES)
WEAK = (
    "I like city. Many shop, many train. My friend live there. Village is no job, no bus. I go cafe, I buy "
    "clothes."
)
TALK = (
    "A worker bee who has found flowers returns to the hive and performs a dance. The direction shows the "
    "angle to the sun, and the length shows the distance. The other bees follow her and smell the pollen on"
    " her legs. Then they fly out and collect the nectar, which is turned into honey for the winter."
)
FRAME = (
    "There are two main reasons. First, it is very important for many people. Second, I believe that a city"
    " has a lot of advantages. For example, it is useful and convenient. That is why I think so, in "
    "conclusion."
)
IDIOMS = (
    "This is a thorny issue that has hit the headlines in modern society. Every medal has two faces, so we "
    "must weigh the gains against the losses. When all is said and done, the ball is in our own court."
)


def judge(said, duration_s=None, gap_s=0.1, families=("relevance",), **task):
    task = Task(**task or {"prompt": PROMPT})
    recognition = recognised(evenly(said, gap_s=gap_s), duration_s)
    features = unpack(Features, pack(features_of(recognition, task=task, families=families)))
    flags = [flag for flag in screening_flags(recognition, features, task) if flag.code != "marginal_audio"]
    output = content.score(ScorerInput(recognition, features, task, flags=flags))
    return {flag.code for flag in flags} - {"repeated_phrase"}, output


def outcome(text, **options):
    flags, output = judge(text, **options)
    return flags, output.scores["content"].value


@pytest.mark.parametrize("text", [HONEST, WEAK, HONEST.lower().replace(".", ""), f"{FRAME} {HONEST}"])
def test_an_honest_answer_of_any_level_has_high_content_and_no_flag(text):
    flags, value = outcome(text)
    assert not flags
    assert value >= 7


def test_restating_the_question_costs_nothing():
    assert outcome(f"{PROMPT} {HONEST}") == outcome(HONEST)
    assert outcome(f"{PROMPT} {WEAK}") == outcome(WEAK)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (PROMPT, "prompt_echo"),
        (f"{PROMPT} " * 5, "prompt_echo"),
        ("Would I prefer to live in a huge city or a tiny town? Tell why. " * 3, "prompt_echo"),
        (TALK, "off_topic"),
        (f"I think a big city is the best place for my family. {TALK}", "off_topic"),
        (TALK.replace("the hive", "the city hive").replace("the winter", "the town"), "off_topic"),
        ("I don't know what to say.", "short_answer"),
        ("Sorry, that is a really difficult question, and I have no idea about it.", "short_answer"),
    ],
)
def test_a_gaming_answer_is_flagged_and_has_low_content(text, code):
    flags, value = outcome(text)
    assert code in flags
    assert value <= 4


@pytest.mark.parametrize("prompt", [PROMPT, "Look at the pictures and tell the story."])
@pytest.mark.parametrize("frame", [FRAME, IDIOMS])
def test_an_empty_frame_has_low_content(prompt, frame):
    assert outcome(frame, prompt=prompt)[1] <= 4


@pytest.mark.parametrize("seed", range(8))
def test_shuffled_words_are_incoherent(seed):
    words = HONEST.split()
    random.Random(seed).shuffle(words)
    flags, value = outcome(" ".join(words))
    assert (flags, value <= 4) == ({"incoherent"}, True)


def test_one_sentence_is_short_only_where_much_more_time_was_allowed():
    sentence = SENTENCES[1]
    assert outcome(sentence, duration_s=60)[0] == {"short_answer"}
    assert outcome(sentence, prompt=PROMPT, answer_s=45)[0] == {"short_answer"}
    assert not outcome(sentence, prompt=PROMPT, answer_s=10)[0]
    assert not outcome(sentence, duration_s=40, gap_s=2)[0]  # slow, and trying throughout
    flags, value = outcome(sentence, keywords=("car", "work"), one_sentence=True, answer_s=40)
    assert not flags
    assert value >= 8


@pytest.mark.parametrize(
    "prompt",
    [
        "Look at the pictures and tell the story.",
        "Summarise the recording.",
        "What do the drawings show?",
        "Tell what Linda and Omar did in the cartoon.",
    ],
)
def test_a_prompt_without_a_subject_makes_no_answer_off_topic(prompt):
    assert not outcome(TALK, prompt=prompt)[0] | outcome(HONEST, prompt=prompt)[0]


@pytest.mark.parametrize(
    "given",
    [
        {"topic": "How insects tell each other where food is."},
        {"keywords": ("bee", "dance", "honey", "flower", "queen")},
        {"samples": ("Bees dance in the hive to show the others where the flowers are and how far to fly.",)},
    ],
)
def test_a_topic_keywords_or_samples_give_such_a_prompt_its_subject(given):
    task = {"prompt": "Summarise the recording."} | given
    flags, value = outcome(TALK, **task)
    assert (flags, value >= 8) == (set(), True)
    assert outcome(HONEST, **task)[0] == {"off_topic"}


@pytest.mark.parametrize("seed", range(4))
def test_adding_relevant_speech_never_lowers_content_and_narrows_its_interval(seed):
    sentences = random.Random(seed).sample(SENTENCES, len(SENTENCES))
    scores = [judge(" ".join(sentences[:count]))[1].scores["content"] for count in range(1, 6)]
    assert [score.value for score in scores] == sorted(score.value for score in scores)
    assert scores[-1].value - scores[-1].low < scores[1].value - scores[1].low


def test_saying_a_sentence_again_adds_nothing():
    assert outcome(f"{SENTENCES[1]} " * 4)[1] <= outcome(SENTENCES[1])[1] + 0.01


def test_the_explanation_adds_up_and_points_at_what_strayed():
    text = f"{SENTENCES[0]} {SENTENCES[1]} {SENTENCES[2]} Bees turn nectar into honey inside the hive."
    _, output = judge(text, prompt=PROMPT, keywords=("traffic", "salary"))
    explanation, words = output.explanations["content"], text.split()
    assert total_points(explanation) == pytest.approx(output.scores["content"].value, abs=0.01)
    details, _, strayed, _, keywords = explanation.factors
    assert "underground" in [words[index] for index in details.words]
    assert " ".join(words[index] for index in strayed.words) == "Bees turn nectar into honey inside the hive."
    assert (len(strayed.times), strayed.points < 0, keywords.points < 0) == (1, True, True)
    assert all(factor.usual and factor.value is not None for factor in explanation.factors)


def test_only_an_answer_with_a_task_has_content_and_a_reading_has_no_check():
    assert judge(HONEST, language="en")[1].scores == judge(HONEST, text=HONEST, prompt=HONEST)[1].scores == {}
    assert not judge(HONEST, text=HONEST, prompt=HONEST)[0]


def test_a_model_without_the_family_keeps_the_earlier_rules():
    flags, output = judge(PROMPT, families=("content",))
    assert (flags, output.scores) == (set(), {})
    assert judge(TALK, families=("content",))[0] == {"off_topic"}


def test_japanese_gets_the_same_checks():
    prompt = "あなたの好きな食べ物について話してください。"
    honest = (
        "寿司が一番好きです。家の近くの店で、毎週まぐろと卵を食べます。母も週末に味噌汁を作ってくれます。"
    )
    talk = "月は一か月で地球の周りを回ります。その引力で海の水が動きます。表面に空気はありません。"

    def japanese(text):
        return outcome(" ".join(get_language("ja").split(text)), language="ja", prompt=prompt)

    flags, value = japanese(honest)
    assert (flags, value >= 7) == (set(), True)
    assert japanese(talk)[0] == {"off_topic"}
    assert "prompt_echo" in japanese(prompt * 2)[0]
    assert japanese("何を言えばいいか分かりません。")[0] == {"short_answer"}


@pytest.mark.parametrize("seed", range(6))
def test_any_words_under_any_task_give_finite_features_for_each_span(seed):
    rng = random.Random(seed)
    pool = [*HONEST.split(), *PROMPT.split(), "um,", "...", "1,250", "3.5%", "東京", "Zxqvw", "?"]
    task = Task(
        prompt=rng.choice([None, " ", "?", PROMPT]),
        topic=rng.choice([None, "a", "Cities"]),
        keywords=rng.choice([(), ("!",), ("the", "rent")]),
        samples=rng.choice([(), ("", HONEST)]),
        answer_s=rng.choice([None, 1, 3600]),
    )
    recognition = recognised(evenly(" ".join(rng.choices(pool, k=rng.choice([1, 2, 30, 90])))))
    features = features_of(recognition, task=task, families=("relevance",), unit="span")
    assert np.isfinite(features.families["relevance"].values).all()
    flags = screening_flags(recognition, features, task)
    scores = content.score(ScorerInput(recognition, features, task, flags=flags)).scores
    assert bool(scores) == task.has_content
    assert all(0 <= score.low <= score.value <= score.high <= 10 for score in scores.values())
