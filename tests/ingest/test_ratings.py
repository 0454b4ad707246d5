import pytest
from sqlalchemy import select

from speakscore.db.columns import metadata
from speakscore.ratings import queries as ratings
from speakscore.ratings.tables import ratings as ratings_table
from tests.support.service import client_for
from tests.support.stored import add_bundle, finish, scored, submit, unscorable


@pytest.fixture
def rate(any_store, tmp_path):
    """Rates one answer that is queued."""
    add_bundle(any_store, tmp_path, "live", traits={"overall": (0, 10), "fluency": (0, 10)})
    api = client_for(any_store)
    address = f"/v1/responses/{submit(any_store, callback_url='https://platform.example/hook')}"

    def rate(rater, final=False, scales=None, **scores):
        body = {"rater": rater, "scores": scores, "final": final, "scales": scales or {}}
        return api.post(f"{address}/ratings", json=body)

    rate.get = lambda part="": api.get(address + part).json()
    rate.rescore = lambda: api.post(f"{address}/rescore")
    return rate


def events(store):
    with store.read() as conn:
        return list(conn.scalars(select(metadata.tables["callback_events"].c.revision).order_by("revision")))


def test_several_raters_any_trait_and_corrections(rate, any_store):
    assert rate("r1", overall=7, content=55).status_code == 201
    assert rate("r1", final=True, overall=7).status_code == 409
    finish(any_store)
    rate("r2", overall=5)
    assert rate("r1", overall=8).json()["revision"] == 1

    marks = [(m["rater"], m["trait"], m["value"], m["scale"]) for m in rate.get("/ratings")]
    assert marks == [
        ("r1", "content", 55, None),
        ("r1", "overall", 8, [0, 10]),
        ("r2", "overall", 5, [0, 10]),
    ]
    with any_store.read() as conn:
        (answer,) = ratings.rated_answers(conn, "default")
        assert ratings.rated_answers(conn, "other") == []
    assert sorted(mark.value for mark in answer.marks) == [5, 8, 55]

    for refused in (
        rate("r3", fluency=3, overall=70),
        rate("r3"),
        rate("r3", Overall=7),
        rate("r3", overall="7"),
        rate("", overall=7),
    ):
        assert refused.status_code == 422
    assert len(rate.get("/ratings")) == 3
    assert rate("r3", scales={"overall": [0, 100]}, overall=70).status_code == 201


def test_a_final_rating_settles_the_result_and_outlasts_a_rescore(rate, any_store):
    finish(any_store, scored(4.0, needs_review=True))
    settled = rate("chief", final=True, overall=6).json()
    assert (settled["revision"], settled["needs_review"]) == (2, False)
    assert settled["scores"]["overall"] == {"value": 6, "low": 6, "high": 6, "scale": [0, 10]}
    assert settled["settled"]["machine_scores"]["overall"]["value"] == 4
    assert rate("chief", final=True, overall=6).json() == settled == rate.get()
    assert rate("chief", overall=5).status_code == 409

    appealed = rate("appeal", final=True, overall=7).json()
    assert appealed["settled"]["raters"] == {"overall": "appeal"}
    assert appealed["settled"]["machine_scores"]["overall"]["value"] == 4

    rate.rescore()
    finish(any_store, scored(5.0, needs_review=True))
    assert rate("chief", final=True, fluency=9).json()["settled"]["machine_scores"]["overall"]["value"] == 5
    assert [one["scores"]["overall"]["value"] for one in rate.get("/revisions")] == [4, 6, 7, 7, 7]
    assert events(any_store) == [1, 2, 3, 4, 5]
    with any_store.read() as conn:
        assert set(conn.scalars(select(ratings_table.c.flagged))) == {True}


def test_a_final_rating_gives_an_unscorable_answer_its_score(rate, any_store):
    finish(any_store, unscorable("technical", "noisy"))
    assert "scales" in rate("chief", final=True, content=3).json()["detail"]
    settled = rate("chief", final=True, overall=6).json()
    assert (settled["status"], settled["reason"]) == ("scored", None)
    assert (settled["settled"]["machine_scores"], settled["settled"]["machine_reason"]["code"]) == (
        None,
        "noisy",
    )
