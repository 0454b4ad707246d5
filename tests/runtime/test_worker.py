"""Real Celery workers, on the folder transport and on Redis."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from queue import Empty

import psutil
import pytest

from speakscore.errors import Unavailable
from speakscore.monitoring import status
from speakscore.queues.broker import MAX_MESSAGES, make_celery
from speakscore.records import Task
from speakscore.responses import rework, sweeper
from speakscore.settings.speech import core_count
from tests.support.paths import ROOT
from tests.support.servers import RedisServer, eventually, kill_tree
from tests.support.service import environment, open_store
from tests.support.stored import result_of, submit, wav
from tests.support.toy_worker import QUEUES


@pytest.fixture
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture
def on_redis(store, redis):
    with closing(open_store(store.settings.data_dir, broker_url=redis.url)) as opened:
        yield opened


@pytest.fixture(params=["store", "on_redis"], ids=["folder", "redis"])
def queued(request):
    return request.getfixturevalue(request.param)


@contextmanager
def toy_worker(store, processes=1, **settings):
    env = environment(store.settings.data_dir, broker_url=store.settings.broker_url or "", **settings)
    with (store.settings.data_dir / "log").open("a") as log:
        command = [sys.executable, "-m", "tests.support.toy_worker", str(processes)]
        process = subprocess.Popen(command, env=env, cwd=ROOT, stderr=log)
    try:
        yield process
    finally:
        kill_tree(process)
        print((store.settings.data_dir / "log").read_text())


def ended(store, response_id, *, sweeping=True):
    def probe():
        if sweeping:
            sweeper.sweep(store)
        result = result_of(store, response_id)
        return result.status not in ("queued", "processing") and result

    return eventually(probe)


def runs(store, response_id):
    path = store.settings.data_dir / f"{response_id}.runs"
    return [int(pid) for pid in path.read_text().split()] if path.exists() else []


def held(store):
    response_id = submit(store, task=Task(text="hold"))
    eventually(lambda: runs(store, response_id))
    return response_id


def release(store):
    (store.settings.data_dir / "released").touch()


def worker_counts(store):
    with store.read() as conn:
        return [stage.workers for stage in status.stages(conn)]


def messages(store):
    with make_celery(store.settings).connection_for_write() as connection:
        return connection.default_channel.queue_declare(QUEUES[0]).message_count


def test_a_backlog_drains_without_the_sweeper_and_sigterm_finishes_the_answer_in_hand(queued):
    backlog = [submit(queued) for _ in range(30)]
    with toy_worker(queued, processes=2) as worker:
        assert {ended(queued, one, sweeping=False).scores["overall"].value for one in backlog} == {2.5}
        assert all(len(runs(queued, one)) == 1 for one in backlog)

        in_hand = [held(queued), held(queued)]
        eventually(lambda: worker_counts(queued) == [2, 2, 2, 0])
        waiting = submit(queued)
        worker.terminate()
        time.sleep(1)
        assert worker.poll() is None
        release(queued)
        assert worker.wait(60) == 0
    with queued.read() as conn:
        left = dict(conn.exec_driver_sql("SELECT response_id, stage FROM jobs WHERE lease IS NULL").all())
    assert left == {in_hand[0]: "features", in_hand[1]: "features", waiting: "asr"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["systemd", "terminal"])
def test_a_signal_to_every_process_finishes_the_answer_in_hand_too(queued, number):
    with toy_worker(queued, processes=3) as worker:
        in_hand = held(queued)
        eventually(lambda: worker_counts(queued)[0] == 3)
        for process in (worker, *psutil.Process(worker.pid).children()):
            process.send_signal(number)
        time.sleep(0.5)
        release(queued)
        worker.wait(30)
    with queued.read() as conn:
        assert conn.exec_driver_sql("SELECT response_id, stage FROM jobs").all() == [(in_hand, "features")]


def test_a_second_ctrl_c_ends_a_worker_at_once_and_loses_nothing(store):
    with toy_worker(store, lease_s=1) as worker:
        in_hand = held(store)
        eventually(lambda: worker.send_signal(signal.SIGINT) or worker.poll() is not None)
    release(store)
    with toy_worker(store):
        assert ended(store, in_hand).status == "scored"


def test_an_answer_may_use_the_cores_that_the_workers_other_processes_leave(store):
    def available():
        ended(store, submit(store, task=Task(text="count cores")))
        return int((store.settings.data_dir / "cores").read_text())

    with toy_worker(store, processes=2, threads=core_count()):
        eventually(lambda: available() == core_count())
        held(store)
        assert available() == max(1, core_count() - 1)


def test_an_answer_that_kills_its_worker_fails_alone_and_can_be_requeued(queued):
    poison = submit(queued, task=Task(text="crash"))
    others = [submit(queued) for _ in range(3)]
    with toy_worker(queued, lease_s=1, max_attempts=2):
        result = ended(queued, poison)
        assert (result.status, result.reason.code, result.scores) == ("failed", "worker_died", None)
        assert len(runs(queued, poison)) == 2
        assert [ended(queued, one).status for one in others] == ["scored"] * 3

        (queued.settings.data_dir / "cured").touch()
        assert rework.requeue(queued, "default", poison).status == "queued"
        result = ended(queued, poison)
        assert (result.status, result.revision) == ("scored", 2)


def test_an_answer_that_never_ends_is_stopped_by_the_time_limit(queued):
    with toy_worker(queued, lease_s=1, max_attempts=1, time_limit_s=3):
        assert ended(queued, held(queued)).reason.code == "worker_died"
        assert ended(queued, submit(queued)).status == "scored"


def test_a_live_worker_keeps_its_lease_and_a_dead_one_loses_it(on_redis):
    with toy_worker(on_redis, processes=2, lease_s=2) as first:
        response_id = held(on_redis)
        for _ in range(10):
            sweeper.sweep(on_redis)
            time.sleep(0.4)
        assert len(runs(on_redis, response_id)) == 1
        kill_tree(first)
    release(on_redis)
    with toy_worker(on_redis):
        assert ended(on_redis, response_id).revision == 1
    assert len(runs(on_redis, response_id)) == 2


def test_a_worker_consumes_again_after_its_acknowledgement_met_an_outage(on_redis, redis):
    with toy_worker(on_redis):
        response_id = held(on_redis)
        redis.kill()
        release(on_redis)
        during = submit(on_redis)
        time.sleep(2)
        redis.start()
        redis.wipe()
        assert [ended(on_redis, one).status for one in (response_id, during)] == ["scored"] * 2
        assert ended(on_redis, submit(on_redis)).status == "scored"


def test_a_child_that_loads_slowly_comes_back_after_its_death(on_redis):
    with toy_worker(on_redis, toy_load_s=5, lease_s=1):
        response_id = held(on_redis)
        os.kill(runs(on_redis, response_id)[0], signal.SIGKILL)
        release(on_redis)
        assert ended(on_redis, response_id).status == "scored"


def test_a_worker_that_cannot_load_its_models_exits_and_spends_no_attempt(queued):
    response_id = submit(queued)
    with toy_worker(queued, toy_broken=1) as worker:
        assert worker.wait(120) == 1
    assert "the model is missing" in (queued.settings.data_dir / "log").read_text()
    assert result_of(queued, response_id).status == "queued"


def test_the_sweeper_does_not_multiply_a_backlog(queued):
    for _ in range(10):
        submit(queued)
        assert sweeper.sweep(queued) == QUEUES[:1]
    queued.broker.close()
    assert 1 <= messages(queued) <= MAX_MESSAGES


def test_redis_holds_no_audio_and_a_wipe_loses_nothing(on_redis, redis):
    response_id = submit(on_redis, audio=wav(seconds=5))
    eventually(lambda: messages(on_redis))
    with redis.client() as client:
        assert sum(len(client.dump(key)) for key in client.scan_iter()) < 5000
    redis.wipe()
    assert messages(on_redis) == 0
    sweeper.sweep(on_redis)
    eventually(lambda: messages(on_redis))
    assert result_of(on_redis, response_id).status == "queued"


def test_answers_are_accepted_while_redis_is_frozen(on_redis, redis):
    on_redis.broker.check()
    redis.process.send_signal(signal.SIGSTOP)
    assert result_of(on_redis, submit(on_redis)).status == "queued"
    with pytest.raises(Unavailable, match="broker"):
        on_redis.broker.check()
    redis.process.send_signal(signal.SIGCONT)
    eventually(lambda: sweeper.sweep(on_redis) and messages(on_redis))


def test_the_folder_gives_each_message_whole_and_once(store):
    app = make_celery(store.settings)
    (store.settings.data_dir / "queues" / "0_cut.race.msg").touch()

    def put_and_get(number):
        with app.connection_for_write() as connection:
            channel, got = connection.default_channel, []
            for index in range(100):
                channel._put("race", {"n": number * 100 + index})
            while True:
                try:
                    got.append(channel._get("race")["n"])
                except Empty:
                    return got

    with ThreadPoolExecutor(4) as pool:
        assert sorted(n for got in pool.map(put_and_get, range(4)) for n in got) == list(range(400))
