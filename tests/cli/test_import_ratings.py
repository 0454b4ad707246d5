import pytest

from speakscore.modelling.datasets.ratings_import import import_ratings
from speakscore.modelling.datasets.stored import from_store
from speakscore.ratings import queries as ratings
from speakscore.tabular.reader import parse_table
from speakscore.workflow import rating
from tests.support.stored import finish, submit

SCALES = {"fluency": (0.0, 4.0)}


@pytest.fixture
def answer(store):
    return submit(store)


@pytest.fixture
def load(store, answer):
    def load(text, rater=None):
        table = parse_table(text.replace("@", answer).encode(), ["id"])
        return import_ratings(store, "default", table, SCALES, rater)

    return load


def targets(store, scales=SCALES):
    return [answer.ratings["fluency"].target for answer in from_store(store, "default", scales, "en").answers]


def test_a_final_rating_is_the_target_and_no_further_rater(store, answer):
    finish(store)
    for rater, value, final in (("ann", 5, False), ("bob", 9, False), ("adjudicator", 5, True)):
        rating.rate(store, "default", answer, ratings.Rating(rater, {"overall": value}, final=final))
    (rated,) = from_store(store, "default", {"overall": (0, 10)}, "en").answers
    assert (rated.ratings["overall"].target, rated.ratings["overall"].singles) == (5, (5, 9))


def test_marks_on_another_scale_are_not_mixed_in(store, answer, load):
    rating.rate(store, "default", answer, ratings.Rating("console", {"fluency": 1}))
    assert from_store(store, "default", SCALES, "en").left_out == {"rated on another scale, of 0 to 10": 1}
    load("id,fluency\n@,3")
    assert (targets(store), targets(store, {"fluency": (0, 10)})) == ([3], [1])


def test_a_second_unnamed_rater_does_not_overwrite_the_first(store, load):
    assert [load("id,fluency\n@,1").stored for _ in range(2)] == [1, 1]
    assert "--rater" in str(load("id,fluency\n@,4").problems[0])
    load("id,fluency\n@,4", "bo")
    assert targets(store) == [2.5]
    load("id,fluency\n@,2", "rater")
    assert targets(store) == [3]


@pytest.mark.parametrize(("cells", "left"), [("TD,TD,", []), ("TD,3,", []), ("TD,3,3", [3]), ("2,3,TD", [])])
def test_a_correction_to_td_withdraws_the_marks(store, load, cells, left):
    load("id,fluency_1,fluency_2,fluency\n@,4,4,")
    assert load(f"id,fluency_1,fluency_2,fluency\n@,{cells}").problems
    load(f"id,fluency_1,fluency_2,fluency\n@,{cells}", "rater")
    assert targets(store) == left


def test_the_traits_own_column_is_stored_or_counted_and_a_row_of_totals_stops_nothing(store, load):
    done = load("id,fluency_1,fluency_2,fluency\n@,,,3\n,70,71,72")
    assert (targets(store), [problem.line for problem in done.problems]) == ([3], [3])
    assert load("id,fluency_1,fluency_2,fluency\n@,1,2,4").unsettled == 1
