from datetime import timedelta

import pytest
from sqlalchemy import func, insert, select

from speakscore.db.columns import now
from speakscore.monitoring.tables import monitor_minutes
from speakscore.responses.tables import outcomes
from tests.support.service import client_for, new_tenant
from tests.support.stored import submit
from tests.support.traffic import add_model, check, population, store_answers


def test_the_queue_holds_flagged_answers_until_settled_and_the_audit_until_rated(any_store, tmp_path):
    store, api = any_store, client_for(any_store)
    bundle, one = add_model(store, tmp_path), population(1, 1, 1)
    (audit,) = store_answers(store, bundle, one, lottery=0.019)
    (flagged,) = store_answers(store, bundle, one, needs_review=True, lottery=0.001)
    store_answers(store, bundle, one, lottery=0.021)
    store_answers(store, bundle, one, lottery=0.001, at=now() - timedelta(days=8))

    def waiting(**request) -> list[tuple[str, str]]:
        queue = api.get("/v1/review", **request).json()
        return [(entry["id"], entry["why"]) for entry in queue["items"]]

    def rate(response_id: str, final: bool) -> None:
        api.post(
            f"/v1/responses/{response_id}/ratings",
            json={"rater": "r", "scores": {"overall": 5}, "final": final},
        )

    assert waiting() == [(audit, "audit"), (flagged, "flagged")]
    assert waiting(params={"why": "audit"}) == [(audit, "audit")]
    assert waiting(headers=new_tenant(store, "other")) == []
    rate(audit, False)
    rate(flagged, False)
    assert waiting() == [(flagged, "flagged")]
    rate(flagged, True)
    assert waiting() == []


def test_pages_of_the_queue_hold_each_answer_once(store, api, tmp_path):
    bundle = add_model(store, tmp_path)
    ids = store_answers(store, bundle, population(1, 4, 1), needs_review=True)
    ids += store_answers(store, bundle, population(2, 5, 1), lottery=0.01)
    pages = [api.get("/v1/review?limit=3").json()]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(api.get("/v1/review", params={"limit": 3, "cursor": cursor}).json())
    assert [entry["id"] for page in pages for entry in page["items"]] == ids
    assert (len(pages), pages[0]["flagged"], pages[0]["audit"]) == (3, 4, 5)


def log_outcomes(store, count: int, ago: timedelta, **columns) -> None:
    row = {
        "tenant": "default",
        "cause": "first",
        "priority": "live",
        "status": "scored",
        "needs_review": False,
    }
    row |= {"latency_s": 1.2, "audio_s": 4, "scores": {}, "created_at": now() - ago} | columns
    with store.write() as conn:
        conn.execute(insert(outcomes), [row] * count)


def test_activity_over_time(any_store):
    store, api = any_store, client_for(any_store)
    other = new_tenant(store, "other")
    log_outcomes(store, 18, timedelta(minutes=30))
    log_outcomes(store, 2, timedelta(minutes=30), latency_s=25, status="unscorable")
    log_outcomes(store, 5, timedelta(hours=5), priority="bulk", latency_s=900)
    submit(store)
    check(store)

    hour, day = (api.get("/v1/activity", params={"hours": hours}).json() for hours in (1, 24))
    (busy,) = [point for point in hour["points"] if point["scored"]]
    assert (busy["scored"], busy["unscorable"], busy["backlog"]) == (18, 2, None)
    assert busy["latency_median_s"] == pytest.approx(1.2, abs=0.3)
    assert busy["latency_p95_s"] == day["total"]["latency_p95_s"] == 25
    assert (hour["backlog"], hour["total"]["backlog"], day["total"]["scored"], day["step_s"]) == (
        1,
        1,
        23,
        1440,
    )
    theirs = api.get("/v1/activity", headers=other).json()
    assert (theirs["total"]["scored"], theirs["backlog"], theirs["total"]["backlog"]) == (0, 0, 0)


def test_old_minutes_are_forgotten(store):
    log_outcomes(store, 1, timedelta(days=8))
    check(store)
    check(store)
    with store.read() as conn:
        assert conn.scalar(select(func.count()).where(monitor_minutes.c.name != "backlog")) == 0
