"""The runner in this process, on both databases."""

import json
import logging
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import func, select, update

from speakscore.db.columns import now
from speakscore.errors import Unavailable
from speakscore.models import queries as bundles
from speakscore.models import rollout
from speakscore.records import Recipe, Recognition
from speakscore.responses import erasure, jobs, rework
from speakscore.responses import queries as responses
from speakscore.responses.tables import handoffs, outcomes, response_features, shadow_scores, stage_runs
from speakscore.responses.tables import jobs as jobs_table
from speakscore.responses.tables import responses as responses_table
from speakscore.responses.tables import revisions as revisions_table
from speakscore.runtime.runner import Runner
from speakscore.settings.logs import JsonFormatter
from tests.support.service import new_tenant
from tests.support.stored import FEATURES, add_bundle, result_of, scored, submit
from tests.support.toy_worker import QUEUES

ASR = QUEUES[0]


class Stages:
    """Scores an answer by its bundle's weight, and notes what was run."""

    def __init__(self):
        self.calls = []

    def __call__(self, work):
        self.calls.append((work.lease.job.response_id, work.lease.job.purpose, work.lease.stage))
        if work.lease.stage == "scoring":
            bundle = work.bundle()
            weight = bundle.arrays.get("weight", [7.0])[0] if bundle else 7.0
            return scored(float(weight), model=bundle and bundle.model_name)
        return Recognition(text="heard") if work.lease.stage == "asr" else FEATURES


def drain(store, function):
    runner = Runner(store, function)
    while any(runner.run_next(queue) for queue in QUEUES):
        pass
    return function


def pass_time(store):
    with store.write() as conn:
        conn.execute(update(jobs_table).values(available_at=now()))


def rows(store, table):
    with store.read() as conn:
        return conn.execute(select(table)).all()


def test_an_answer_passes_the_stages_and_leaves_only_its_result_and_timings(any_store):
    response_id = submit(any_store)
    assert Runner(any_store, Stages()).run_next(ASR)
    assert result_of(any_store, response_id).status == "processing"
    drain(any_store, Stages())

    assert result_of(any_store, response_id).status == "scored"
    assert rows(any_store, jobs_table) == rows(any_store, handoffs) == []
    timings = rows(any_store, stage_runs)
    assert [(run.stage, run.outcome) for run in timings] == [(stage, "done") for stage in jobs.STAGES]
    (outcome,) = rows(any_store, outcomes)
    assert outcome.latency_s >= max(run.wait_s + run.work_s for run in timings) > 0
    assert (outcome.audio_s, outcome.scores) == (4.0, {"overall": 7.0})


def test_live_overtakes_bulk_but_a_flood_of_it_does_not_stop_bulk(any_store):
    bulk = [submit(any_store, priority="bulk") for _ in range(3)]
    live = [submit(any_store) for _ in range(12)]
    order = [one for one, _, stage in drain(any_store, Stages()).calls if stage == "asr"]
    assert order == [*live[:9], bulk[0], *live[9:], *bulk[1:]]


def test_tenants_take_turns_whoever_came_first(any_store):
    new_tenant(any_store, "small")
    flood = [submit(any_store) for _ in range(12)]
    runner = Runner(any_store, stages := Stages())
    for _ in range(4):
        runner.run_next(ASR)
    small = [submit(any_store, "small") for _ in range(3)]
    while runner.run_next(ASR):
        pass
    turns = [one for pair in zip(flood[4:7], small, strict=True) for one in pair]
    assert [one for one, _, _ in stages.calls] == [*flood[:4], *turns, *flood[7:]]


def test_a_worker_that_lost_its_lease_saves_nothing(any_store):
    response_id, stages = submit(any_store), Stages()

    def overtaken(work):
        if work.lease.stage == "scoring":
            pass_time(any_store)
            drain(any_store, stages)
            return scored(1.0)
        return stages(work)

    drain(any_store, overtaken)
    result = result_of(any_store, response_id)
    assert (result.revision, result.scores["overall"].value) == (1, 7.0)
    assert Counter(run.outcome for run in rows(any_store, stage_runs)) == {"done": 3, "lost": 1}


@pytest.mark.parametrize("stage", jobs.STAGES)
def test_an_answer_erased_in_a_workers_hands_stays_erased(any_store, stage):
    response_id = submit(any_store)

    def erasing(work):
        if work.lease.stage == stage:
            erasure.erase(any_store, "default", response_id)
        return Stages()(work)

    drain(any_store, erasing)
    for table in (responses_table, revisions_table, response_features, handoffs, jobs_table):
        assert rows(any_store, table) == []


def test_errors_are_retried_later_and_then_fail_without_quoting_the_transcript(store, caplog):
    response_id = submit(store)

    def raising(work):
        raise KeyError("what the candidate " + "said")

    for attempt in range(store.settings.max_attempts):
        assert result_of(store, response_id).status == ("processing" if attempt else "queued")
        assert Runner(store, raising).run_next(ASR)
        pass_time(store)
    result = result_of(store, response_id)
    assert (result.status, result.reason.code) == ("failed", "stage_error")
    assert result.reason.detail.endswith("KeyError")
    lines = [JsonFormatter().format(r) for r in caplog.records if r.levelno == logging.ERROR]
    assert {json.loads(line)["id"] for line in lines} == {response_id}
    assert "candidate said" not in "".join(lines)


def test_an_outage_of_the_audio_store_spends_no_attempts(store):
    response_id = submit(store)
    away = store.blobs.folder.rename(store.blobs.folder.with_name("away"))
    for _ in range(store.settings.max_attempts + 2):
        assert Runner(store, lambda work: work.audio()).run_next(ASR)
        pass_time(store)
    away.rename(store.blobs.folder)
    drain(store, Stages())
    assert result_of(store, response_id).status == "scored"


def test_finished_work_is_saved_once_the_database_is_back(store, monkeypatch):
    response_id, stages, write = submit(store), Stages(), store.write

    def down_once():
        monkeypatch.setattr(store, "write", write)
        raise Unavailable("The database cannot be used.")

    def meeting_an_outage(work):
        if work.lease.stage == "asr":
            monkeypatch.setattr(store, "write", down_once)
        return stages(work)

    drain(store, meeting_an_outage)
    assert result_of(store, response_id).status == "scored"
    assert len(stages.calls) == 3


def test_many_workers_that_die_at_random_give_each_answer_exactly_one_result(any_store):
    any_store.settings.max_attempts = 1000
    ids = [submit(any_store) for _ in range(20)]

    def work(seed):
        chance, runner = random.Random(seed), Runner(any_store, Stages())
        while rows(any_store, jobs_table):
            queue = chance.choice(QUEUES)
            if chance.random() < 0.2:
                with any_store.write() as conn:
                    jobs.claim(conn, queue, lease_s=0)
            runner.run_next(queue)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert sorted(row.response_id for row in rows(any_store, revisions_table)) == sorted(ids)
    assert {result_of(any_store, one).status for one in ids} == {"scored"}


def test_each_recogniser_has_its_own_queue(store, tmp_path, monkeypatch):
    other = "vosk:some-model"
    monkeypatch.setenv("SPEAKSCORE_RECOGNISERS", f"{Recipe.recogniser},{other}")
    submit(store, model=add_bundle(store, tmp_path, recipe=Recipe(other, aligner="none")))
    assert not Runner(store, Stages()).run_next(ASR)
    assert Runner(store, Stages()).run_next(jobs.stage_queue("asr", Recipe(other)))
    assert jobs.stage_queue("asr", Recipe("whisper:/models/a_b")) != jobs.stage_queue(
        "asr", Recipe("whisper:/models/a-b")
    )


def test_an_answer_in_flight_keeps_its_model(any_store, tmp_path):
    first = add_bundle(any_store, tmp_path, "live", weight=3)
    before = submit(any_store)
    Runner(any_store, Stages()).run_next(ASR)
    second = add_bundle(any_store, tmp_path, "live", weight=5)
    after = submit(any_store)
    drain(any_store, Stages())
    results = [result_of(any_store, one) for one in (before, after)]
    assert [(f"own@{r.model.version}", r.scores["overall"].value) for r in results] == [
        (first, 3),
        (second, 5),
    ]


@pytest.mark.parametrize(
    ("changes", "repeated"),
    [
        ({}, ["scoring"]),
        ({"families": ("ros",)}, ["features", "scoring"]),
        ({"aligner": "none"}, list(jobs.STAGES)),
    ],
)
def test_a_shadow_repeats_only_what_differs_and_changes_no_result(any_store, tmp_path, changes, repeated):
    add_bundle(any_store, tmp_path, "live", weight=3)
    add_bundle(any_store, tmp_path, "shadow", weight=5, recipe=replace(Recipe(feature_version=2), **changes))
    response_id = submit(any_store)
    calls = drain(any_store, Stages()).calls

    assert [stage for _, purpose, stage in calls if purpose == "shadow"] == repeated
    result = result_of(any_store, response_id)
    assert (result.revision, result.scores["overall"].value, result.rescoring) == (1, 3, False)
    assert [row.scores for row in rows(any_store, shadow_scores)] == [{"overall": 5}]
    with any_store.write() as conn:
        rollout.stop_shadow(conn, "default", "en")
        assert bundles.shadow(conn, "default", "en") is None


def test_another_feature_version_has_its_own_queues_and_reuses_nothing(store, tmp_path):
    add_bundle(store, tmp_path, "live", weight=3)
    add_bundle(store, tmp_path, "shadow", weight=5, recipe=Recipe(feature_version=1))
    submit(store)
    assert {purpose for _, purpose, _ in drain(store, Stages()).calls} == {"first"}
    for stage in jobs.STAGES:
        assert Runner(store, Stages()).run_next(jobs.stage_queue(stage, Recipe(feature_version=1)))
    assert [row.scores for row in rows(store, shadow_scores)] == [{"overall": 5}]


def test_a_rescore_keeps_earlier_scores_and_is_not_repeated(any_store, tmp_path):
    add_bundle(any_store, tmp_path, "live", weight=3)
    ids = [submit(any_store, item_id=item) for item in "aab"]
    drain(any_store, Stages())
    better, only_a = add_bundle(any_store, tmp_path, weight=5), responses.Filter(item_id="a")

    assert rework.rescore_all(any_store, "default", better, only_a) == 2
    waiting = result_of(any_store, ids[0])
    assert (waiting.status, waiting.rescoring, waiting.scores["overall"].value) == ("scored", True, 3)
    assert rework.rescore_all(any_store, "default", better, only_a) == 0
    drain(any_store, Stages())
    assert rework.rescore_all(any_store, "default", better, only_a) == 0
    with any_store.read() as conn:
        histories = [[r.scores["overall"].value for r in responses.history(conn, "default", i)] for i in ids]
        assert conn.scalar(select(func.count()).select_from(response_features)) == 3
    assert histories == [[3, 5], [3, 5], [3]]


def test_a_rescore_respects_the_model_that_an_answer_asked_for(any_store, tmp_path):
    add_bundle(any_store, tmp_path, name="rubric", weight=2)
    chosen, plain = submit(any_store, model="rubric"), submit(any_store)
    drain(any_store, Stages())
    add_bundle(any_store, tmp_path, "live", weight=3)
    add_bundle(any_store, tmp_path, name="rubric", weight=4)

    assert rework.rescore_all(any_store, "default", "own", responses.Filter()) == 1
    rework.rescore(any_store, "default", chosen)
    drain(any_store, Stages())
    assert [result_of(any_store, one).scores["overall"].value for one in (chosen, plain)] == [4, 3]


def test_a_rescore_that_fails_leaves_the_result_standing(store):
    store.settings.max_attempts = 1
    response_id = submit(store)
    drain(store, Stages())
    before = result_of(store, response_id)
    rework.rescore(store, "default", response_id)
    drain(store, lambda work: 1 / 0)
    assert result_of(store, response_id) == before
    assert [row.status for row in rows(store, outcomes)] == ["scored", "failed"]
