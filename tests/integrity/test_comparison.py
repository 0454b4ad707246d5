from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from speakscore.integrity import texts
from speakscore.integrity.comparison import compare
from speakscore.integrity.tables import compared_answer_keys, compared_answers
from speakscore.records import Recognition, Task
from speakscore.responses import erasure
from speakscore.responses import queries as responses
from speakscore.responses.queries import SITTING
from tests.support.compared import SCRIPT, compared, sample_recording, saying, send
from tests.support.service import new_tenant
from tests.support.stored import scored, submit, unscorable

OPENING = "Well my brother owns a bakery near the harbour, so "
ASKED = Task(prompt="Does technology help pupils?")


def row_counts(store):
    with store.read() as conn:
        count = select(func.count())
        return [conn.scalar(count.select_from(table)) for table in (compared_answers, compared_answer_keys)]


@pytest.mark.parametrize(
    ("first", "second", "flagged"),
    [
        ({"speaker": "a"}, {"speaker": "b"}, True),
        ({"speaker": "a", "item_id": "x"}, {"speaker": "b", "item_id": "x"}, True),
        ({"speaker": "a", "item_id": "x"}, {"speaker": "a", "item_id": "y"}, True),
        ({"item_id": "x"}, {"item_id": "y"}, True),
        ({"context": {SITTING: "1"}}, {"context": {SITTING: "2"}}, True),
        ({"speaker": "a", "task": ASKED}, {"speaker": "a", "task": Task(prompt="Why?")}, True),
        ({"speaker": "a", "item_id": "x"}, {"speaker": "a", "item_id": "x"}, False),
        ({"speaker": "a", "context": {SITTING: "1"}}, {"speaker": "a", "context": {SITTING: "2"}}, False),
        ({"speaker": "a", "task": ASKED}, {"speaker": "a"}, False),
        ({"speaker": "a", "item_id": "x"}, {"item_id": "x"}, False),
        ({"task": ASKED}, {"task": Task(prompt="Why?")}, False),
        ({}, {"speaker": "a", "item_id": "x"}, False),
    ],
)
def test_a_recording_is_a_duplicate_only_if_the_candidate_or_item_is_known_to_differ(
    store, first, second, flagged
):
    original, flags = send(store, sample_recording(), **first)
    assert flags == []
    _, flags = send(store, sample_recording(), **second)
    assert [(flag.code, flag.other_id) for flag in flags] == [("duplicate_audio", original)] * flagged


def test_a_copy_asks_for_review_keeps_its_scores_and_is_judged_alike_a_second_time(any_store):
    recognition = saying(SCRIPT, sample_recording())
    original, _ = send(any_store, recognition, speaker="a")
    copy = submit(any_store, speaker="b")
    result = compared(any_store, copy, recognition)
    assert result.needs_review and result.scores == scored().scores
    assert [flag.code for flag in result.flags] == ["duplicate_audio"]
    counts = row_counts(any_store)
    assert compared(any_store, copy, recognition) == result
    assert compared(any_store, original, recognition) == scored()
    assert row_counts(any_store) == counts


def test_of_copies_that_arrive_together_all_but_one_are_flagged(any_store):
    ids, recognition = [submit(any_store, speaker=str(n)) for n in range(8)], sample_recording()
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda one: compared(any_store, one, recognition), ids))
    assert sorted(len(result.flags) for result in results) == [0] + [1] * 7


def test_a_candidates_own_repeats_do_not_hide_the_original(store):
    original, _ = send(store, sample_recording(), speaker="a")
    assert [send(store, sample_recording(), speaker="b")[1][0].other_id for _ in range(9)] == [original] * 9


def test_tenants_are_not_compared(any_store):
    new_tenant(any_store, "other")
    texts.put(any_store, "default", {"essay": texts.Text(text=SCRIPT)})
    send(any_store, saying(SCRIPT, sample_recording()), speaker="a")
    assert send(any_store, saying(SCRIPT, sample_recording()), "other", speaker="b")[1] == []


def test_refused_silent_and_anonymous_answers_are_not_kept(store):
    refused = unscorable("no_attempt", "wrong_text")
    assert compared(store, submit(store, speaker="a"), sample_recording(), refused) == refused
    assert (
        send(store, Recognition(), speaker="b")[1] == send(store, saying(SCRIPT, sample_recording()))[1] == []
    )
    assert row_counts(store) == [0, 0]


def test_erasure_takes_the_answer_out_of_the_comparison_even_while_it_is_scored(any_store):
    recognition = saying(SCRIPT, sample_recording())
    erased, _ = send(any_store, recognition, speaker="a")
    with any_store.read() as conn:
        response = responses.get(conn, "default", erased)
    erasure.erase(any_store, "default", erased)
    assert compare(any_store, response, recognition, scored()) == scored()
    assert row_counts(any_store) == [0, 0]
    assert send(any_store, recognition, speaker="b")[1] == []


def test_a_shared_script_is_timed_in_both_answers(any_store):
    original, _ = send(any_store, saying(SCRIPT), speaker="a", task=ASKED)
    recited = saying(OPENING + SCRIPT.replace("heavy", "every").replace("own ", ""))
    [flag] = send(any_store, recited, speaker="b", task=ASKED)[1]
    assert (flag.code, flag.other_id, flag.listed_text) == ("memorised", original, None)
    assert (flag.start_s, flag.end_s) == (5, recited.words[-1].end_s)
    assert (flag.other_start_s, flag.other_end_s) == (0, len(SCRIPT.split()) / 2)


@pytest.mark.parametrize(
    "fields",
    [
        {"speaker": "a"},
        {"item_id": "x"},
        {"speaker": "b", "task": Task(text=SCRIPT)},
        {"speaker": "b", "task": Task(choices=(SCRIPT, "No."))},
        {"speaker": "b", "task": Task(prompt=f"Do you agree? {SCRIPT}")},
    ],
)
def test_ones_own_words_a_reading_an_option_and_the_prompt_are_not_memorised(store, fields):
    send(store, saying(SCRIPT), speaker="a")
    assert send(store, saying(SCRIPT), **fields)[1] == []


def test_a_stock_opening_is_not_memorised(store):
    stock = (
        "That is an interesting question. In my opinion there are two main reasons for this. First of all "
    )
    send(store, saying(stock + SCRIPT), speaker="a")
    assert send(store, saying(stock + OPENING + "I eat a lot of bread."), speaker="b")[1] == []


def test_a_listed_text_counts_for_anyone_from_when_it_is_listed_until_it_is_replaced(any_store):
    recited = saying(OPENING + SCRIPT)
    answer, flags = send(any_store, recited)
    assert flags == []
    texts.put(any_store, "default", {"essay": texts.Text(text=SCRIPT)})
    [flag] = compared(any_store, answer, recited).flags
    assert flag.model_dump(exclude={"detail", "end_s"}) == {
        "code": "memorised",
        "start_s": 5,
        "listed_text": "essay",
    }
    assert send(any_store, recited, task=Task(text=SCRIPT))[1] == []
    texts.put(any_store, "default", {"essay": texts.Text(text=" ".join(reversed(SCRIPT.split())))})
    assert compared(any_store, answer, recited).flags == []
