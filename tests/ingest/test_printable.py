import re

from speakscore.result import Explanation, Factor, Feedback, GrammarNote, Reading, ReadWord, TraitExplanation
from tests.support.banks import BLANK, OPEN, READING, Taker, ok, put_items, refused
from tests.support.phones import pronounced
from tests.support.raters import OFF_TOPIC, open_answer, with_traits
from tests.support.stored import scored

FORM = {"mode": "fixed", "items": ["read", "blank", "open"], "title": "<b>Entry</b>", "pass_mark": 10}


def explained(**labels: tuple[str, float]) -> Explanation:
    traits = {
        trait: TraitExplanation(baseline=5, factors=[Factor(label=label, points=points)])
        for trait, (label, points) in labels.items()
    }
    return Explanation(traits=traits)


def test_the_candidate_gets_feedback_and_no_flag_or_answer_key(api, store):
    put_items(api, {"read": READING, "blank": BLANK, "open": OPEN | {"answer_s": 60}})
    taker = Taker.start(api, store, FORM, speaker="<i>17")
    refused(api.get("/take/api/report", headers=taker.token), 409)
    weak = [Reading(completeness=1, words=[ReadWord(text=text, score=2)]) for text in ("Boats,", "Saturday")]
    factors = explained(overall=("off_topic", -3), grammar=("errors", -1), content=("detail", 1))
    notes = Feedback(grammar=[GrammarNote(first_word=n, last_word=n + 1, kind="article") for n in (1, 30)])
    taker.answer(
        scored(reading=weak[0]),
        scored(said="Saturday", reading=weak[1]),
        open_answer(flags=[OFF_TOPIC], explanation=factors, feedback=notes),
    )
    page = api.get("/take/api/report", headers=taker.token).text
    assert page == api.get(f"/v1/tests/{taker.id}/report.html").text
    text = " ".join(re.sub("<.*?>", " ", page.partition("<body>")[2]).split())
    for part in (
        *(
            "&lt;b&gt;Entry",
            "&lt;i&gt;17",
            "Provisional.",
            "68.3 / 100",
            "Passed",
            "whether the answers are right (33%)",
        ),
        *(
            "What helped detail (content)",
            "scores back errors (grammar)",
            "article , 2 times … w0 w1 w2 w3 w4 w5 w6 …",
        ),
        "saying boats The",
    ):
        assert part in text
    assert not re.search("Saturday|off.topic|flag", text, re.IGNORECASE)


def test_a_form_that_hides_its_result_hides_the_report_from_the_candidate(api, store):
    put_items(api, {"read": READING})
    form = {"mode": "adaptive", "max_items": 1, "max_exposure": 1, "show_report": False}
    (taker := Taker.start(api, store, form)).answer(scored())
    refused(api.get("/take/api/report", headers=taker.token), 404)
    assert ok(api.get("/take/api/step", headers=taker.token))["summary"] is None
    assert "only a rough guide" in api.get(f"/v1/tests/{taker.id}/report.html").text


def test_sounds_are_pooled_over_the_answers_but_for_those_with_a_key(api, store):
    put_items(api, {"read": READING, "blank": BLANK, "open": OPEN})
    taker = Taker.start(api, store, FORM)
    right = ", ".join(["bed B EH D"] * 6)
    taker.answer(
        pronounced(f"think TH>S IH NG K, about AH B AW T 1>0, {right}"),
        pronounced("Thursday TH>S ER Z D EY 0>1"),
        pronounced("three TH>S R IY", read=False),
    )
    text = " ".join(re.sub("<.*?>", "", api.get(f"/v1/tests/{taker.id}/report.html").text).split())
    assert "/θ/ in think, three: it sounded like /s/ Word stress to practise about on syllable 2 The" in text


def test_an_answer_that_does_not_do_its_task_counts_for_no_skill_as_it_counts_for_no_level(api, store):
    put_items(api, {name: OPEN | {"answer_s": 60} for name in "abc"})
    taker = Taker.start(api, store, {"mode": "fixed", "items": list("abc")})
    too_short = with_traits(scored(2, flags=[OFF_TOPIC], model=open_answer().model), fluency=10)
    taker.answer(
        with_traits(open_answer(4), fluency=5),
        with_traits(open_answer(9, content=2, flags=[OFF_TOPIC]), fluency=9),
        too_short,
    )
    report = ok(api.get(f"/v1/tests/{taker.id}"))
    traits = {trait: (score["value"], score["answers"]) for trait, score in report["traits"].items()}
    assert (report["cefr"]["level"], report["cefr"]["answers"]) == ("A2", 1)
    assert (traits["proficiency"], traits["fluency"], traits["content"]) == ((4, 1), (5, 1), (5.5, 2))
    assert traits["overall"][1] == 3
