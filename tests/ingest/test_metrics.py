import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import insert, update

from speakscore.db.columns import now
from speakscore.monitoring import counters
from speakscore.responses.tables import jobs as jobs_table
from speakscore.responses.tables import stage_runs
from tests.support.paths import DOCS
from tests.support.service import client_for, new_tenant, open_store
from tests.support.stored import failed, finish, scored, submit, unscorable
from tests.support.traffic import add_model, check, marks_near, population, store_answers, store_ratings

NO_KEY = {"Authorization": None}


class Scraped:
    def __init__(self, api, headers=None) -> None:
        request = api.build_request("GET", "/metrics", headers=None if headers is NO_KEY else headers)
        if headers is NO_KEY:
            del request.headers["Authorization"]
        self.text = api.send(request).raise_for_status().text

    def __call__(self, name: str, **labels: str) -> float | None:
        """The sum of the series that have these labels."""
        samples = [
            sample for family in text_string_to_metric_families(self.text) for sample in family.samples
        ]
        matching = [
            s.value for s in samples if s.name == f"speakscore_{name}" and labels.items() <= s.labels.items()
        ]
        return sum(matching) if matching else None


def log_runs(store, count: int, **columns) -> None:
    row = {"tenant": "default", "stage": "asr", "outcome": "done", "wait_s": 0.25, "work_s": 45.0} | columns
    with store.write() as conn:
        conn.execute(insert(stage_runs), [row] * count)


def test_outcomes_latency_and_scores_are_counted(any_store, tmp_path):
    store, api = any_store, client_for(any_store)
    add_model(store, tmp_path)
    assert Scraped(api)("answers_total", status="failed") == 0
    for assessment in (scored(7), scored(2.5, needs_review=True), unscorable(), failed()):
        submit(store)
        finish(store, assessment)
    log_runs(store, 2)
    log_runs(store, 1, stage="callbacks", outcome="error")

    metric = Scraped(api)
    assert [metric("answers_total", status=s) for s in ("scored", "unscorable", "failed")] == [2, 1, 1]
    assert metric("answers_total", reason="no_speech") == metric("flagged_answers_total") == 1
    assert metric("audio_seconds_total") == 8
    assert metric("end_to_end_latency_seconds_count", priority="live") == 4
    assert [metric("stage_wait_seconds_bucket", stage="asr", le=le) for le in ("0.1", "0.25", "+Inf")] == [
        0,
        2,
        2,
    ]
    assert metric("stage_work_seconds_sum", stage="asr") == 90
    assert metric("callback_attempts_total", result="retrying") == 1
    assert [metric("score_ratio_bucket", trait="overall", le=le) for le in ("0.2", "0.3", "0.7")] == [0, 1, 2]


def test_counts_outlast_erasure_and_a_restart_and_ignore_a_rescore(store, api, tmp_path):
    add_model(store, tmp_path)
    submit(store)
    one = finish(store)
    assert Scraped(api)("answers_total") == 1
    api.post(f"/v1/responses/{one}/rescore").raise_for_status()
    finish(store)
    api.delete(f"/v1/responses/{one}")
    with closing(open_store(store.settings.data_dir)) as restarted:
        metric = Scraped(client_for(restarted))
    assert (metric("answers_total"), metric("audio_seconds_total")) == (1, 8)


def test_each_run_is_counted_once_however_many_fold(any_store, monkeypatch):
    monkeypatch.setattr(counters, "_BATCH", 7)

    def write_and_fold(_) -> None:
        log_runs(any_store, 25)
        while counters.aggregate(any_store):
            pass

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_and_fold, range(8)))
    assert Scraped(client_for(any_store))("stage_runs_total") == 200


def test_the_backlog_and_its_age(any_store):
    store, api = any_store, client_for(any_store)
    assert Scraped(api)("backlog_answers") == Scraped(api)("oldest_unfinished_age_seconds") == 0
    submit(store, priority="bulk")
    with store.write() as conn:
        conn.execute(update(jobs_table).values(created_at=now() - timedelta(hours=1)))
    submit(store)
    submit(store)
    metric = Scraped(api)
    assert metric("backlog_answers", stage="asr", priority="live") == 2
    assert metric("oldest_unfinished_age_seconds", priority="bulk") >= 3600
    assert 0 < metric("oldest_unfinished_age_seconds", priority="live") < 3600


def test_without_the_database_there_is_no_backlog_of_zero(store, api):
    with store.write() as conn:
        conn.exec_driver_sql("ALTER TABLE jobs RENAME TO gone")
    metric = Scraped(api)
    assert (metric("database_up"), metric("backlog_answers")) == (0, None)


@pytest.fixture
def two_tenants(store, tmp_path) -> dict[str, dict[str, str]]:
    keys = {name: new_tenant(store, name) for name in ("acme", "bolt")}
    for tenant in keys:
        bundle = add_model(store, tmp_path, tenant=tenant, name=f"{tenant}-model")
        answers = population(1, 60, 1, {"snr_db": -3 if tenant == "acme" else 0})
        ids = store_answers(
            store, bundle, answers, tenant, item_id=f'{tenant} "item"\\\n', group=f"{tenant}-group"
        )
        store_ratings(store, ids, marks_near(answers, 1), tenant=tenant)
        submit(store, tenant)
        finish(store)
    check(store)
    return keys


def test_tenants_are_named_only_to_their_own_key_and_the_operators(api, two_tenants):
    everyone, one_tenant, nobody = Scraped(api), Scraped(api, two_tenants["bolt"]), Scraped(api, NO_KEY)
    assert [everyone("drift_detected", tenant=name) for name in two_tenants] == [1, 0]
    assert everyone("item_drift_detected", item='acme "item"\\\n') == 1
    assert everyone("drift_threshold_ratio", tenant="acme", feature="snr_db") < -1
    assert one_tenant("agreement_statistic", statistic="qwk") > 0.8
    assert "acme" not in one_tenant.text
    assert not any(word in nobody.text for word in ("acme", "bolt", "tenant=", "overall"))
    assert (nobody("drift_detected"), nobody("answers_total")) == (1, 2)
    assert api.get("/metrics", headers={"Authorization": "Bearer revoked"}).status_code == 401


def test_the_names_are_documented_and_follow_prometheuss_conventions(api, two_tenants):
    manual = (DOCS / "monitoring.md").read_text()
    names = re.findall(r"^# TYPE speakscore_(\w+)", Scraped(api).text, re.M)
    assert names
    assert [name for name in names if f"`{name}`" not in manual] == []
    lint = subprocess.run(
        ["promtool", "check", "metrics"], input=Scraped(api).text, text=True, capture_output=True
    )
    assert (lint.returncode, lint.stderr.strip()) == (0, "")
