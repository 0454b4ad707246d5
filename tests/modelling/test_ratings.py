import pytest

from speakscore.modelling.datasets.ratings import (
    NO_ATTEMPT,
    TECHNICAL,
    RatingError,
    Ratings,
    combine,
    find_columns,
    parse_traits,
    row_ratings,
)
from speakscore.tabular.reader import Row


def ratings(scale=(1, 4), **cells):
    scales = {"Task Use": scale}
    named = {f"task_use{key.removeprefix('t')}": value for key, value in cells.items()}
    combined = combine(row_ratings(Row(2, named), find_columns(scales, list(named)), scales))
    return combined if isinstance(combined, str) else combined["Task Use"]


def test_the_target_is_the_traits_column_or_else_the_raters_mean():
    assert ratings(t="3", t_1="2", t_2="3") == Ratings(3, (2, 3))
    assert ratings(t_10="4", t_2="", t_3="1") == Ratings(2.5, (1, 4))
    assert ratings(t="", t_1="2,5") == Ratings(2.5, (2.5,))
    assert ratings(t="") == "not rated"


def test_td_and_no_attempt_leave_the_answer_out_unless_settled():
    assert ratings(t="td") == ratings(t_1="3", t_2="TD") == TECHNICAL
    assert ratings(t="0") == ratings(t_1="0", t_2="2") == NO_ATTEMPT
    assert ratings(t="2", t_1="0", t_2="2") == Ratings(2, (2,))
    assert ratings((0, 4), t="0") == Ratings(0)


@pytest.mark.parametrize(
    ("scale", "cells"), [((1, 4), {"t": "5"}), ((2, 6), {"t": "0"}), ((1, 4), {"t": "1", "t_1": "0.5"})]
)
def test_any_other_value_off_the_scale_is_an_error(scale, cells):
    with pytest.raises(RatingError, match="off its scale"):
        ratings(scale, **cells)


@pytest.mark.parametrize(
    "written", [["fluency"], ["a:4:1"], ["a:0:inf"], ["a:nan:1"], [":0:4"], ["a:0:4", "A:1:5"]]
)
def test_a_malformed_trait_is_refused(written):
    with pytest.raises(RatingError):
        parse_traits(written)


def test_a_missing_trait_names_the_columns_that_there_are():
    with pytest.raises(RatingError, match=r"no column 'fluency', nor 'fluency_1'.*audio, fluency_rate"):
        find_columns({"Fluency": (0, 4)}, ["audio", "fluency_rate"])
