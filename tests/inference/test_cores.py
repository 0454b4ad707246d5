import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from speakscore.inference import cores
from speakscore.inference.cores import Cores, map_on_idle_cores
from speakscore.inference.loading import loaded_once
from speakscore.preemption import at_checkpoints
from tests.support.cores import sharing


def thread_ids(count):
    return map_on_idle_cores(lambda _: time.sleep(0.002) or threading.get_ident(), range(count))


def test_every_idle_core_helps_and_the_caller_does_the_first_item():
    together = threading.Barrier(4, timeout=30)
    with sharing(Cores(4, 4)):
        ids = map_on_idle_cores(lambda _: (together.wait(), threading.get_ident())[1], range(4))
    assert (len(set(ids)), ids[0]) == (4, threading.get_ident())


@pytest.mark.parametrize("shared", [Cores(8, 1), Cores(2, 2, [0, 1]), Cores(2, 2, [0, 5])])
def test_no_core_is_taken_from_another_process_or_past_the_setting(shared):
    with sharing(shared):
        assert (cores.available(), set(thread_ids(5))) == (1, {threading.get_ident()})


def test_a_core_is_taken_when_it_becomes_idle_and_given_back_when_it_is_needed():
    shared, helping, given_back = Cores(2, 2, [0, 1]), threading.Event(), threading.Event()

    def work(number):
        if number == 1:
            shared.busy[1] = 0
        if number == 2:
            helping.wait(30)
            shared.busy[1] = 1
            given_back.set()
            while shared.busy[0] > 1:
                time.sleep(0.001)
        if number == 3:
            helping.set()
            given_back.wait(30)
        return threading.current_thread() is threading.main_thread()

    with sharing(shared):
        assert map_on_idle_cores(work, range(6)) == [True, True, True, False, True, True]


@pytest.mark.parametrize("seed", range(20))
def test_nested_calls_give_what_map_gives_or_an_items_error_and_every_core_comes_back(seed):
    rng = random.Random(seed)
    shared = Cores(rng.randint(1, 5), rng.randint(1, 5))

    def tree(depth):
        return [tree(depth - 1) for _ in range(rng.randint(0, 4))] if depth else rng.randint(seed % 2, 9)

    def inverted(node, mapped):
        if isinstance(node, list):
            return list(mapped(lambda child: inverted(child, mapped), node))
        time.sleep(node / 10_000)
        return 1 / node

    def outcome(node, mapped):
        try:
            return inverted(node, mapped)
        except ZeroDivisionError:
            return "error"

    trees = [tree(3) for _ in range(3)]
    with sharing(shared), ThreadPoolExecutor(3) as callers:
        outcomes = list(callers.map(lambda node: outcome(node, map_on_idle_cores), trees))
    assert (outcomes, shared.busy) == ([outcome(node, map) for node in trees], [0])


def test_a_caller_who_waits_for_a_helper_can_be_preempted():
    preempted = threading.Event()
    with sharing(Cores(2, 2)), at_checkpoints(preempted.set):
        assert cores.side_by_side(lambda: "done", lambda: preempted.wait(30)) == ("done", True)


def test_a_second_core_is_lent_only_while_one_is_idle():
    with sharing(shared := Cores(3, 3, [0, 1])), cores.second_core() as first, cores.second_core() as second:
        assert (first, second, shared.busy) == (True, False, [2, 1])
    assert shared.busy == [0, 1]


def test_a_helpers_error_stops_the_caller_too():
    done = []

    def work(number):
        done.append(1 / (number - 1))
        while shared.busy[0] > 1:
            time.sleep(0.001)

    with sharing(shared := Cores(2, 2)), pytest.raises(ZeroDivisionError):
        map_on_idle_cores(work, range(100))
    assert done == [-1]


def test_no_core_is_lent_beside_a_gpu(monkeypatch):
    monkeypatch.setenv("SPEAKSCORE_THREADS", "4")
    on_the_processor = cores.max_threads()
    monkeypatch.setenv("SPEAKSCORE_DEVICE", "cuda")
    assert (on_the_processor, cores.max_threads()) == (4, 1)


def test_a_new_process_clears_the_count_of_the_one_that_died():
    with sharing(Cores(2, 2, [0, 2], process=1)):
        assert cores.available() == 2


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_helpers_of_its_own():
    with sharing(Cores(2, 2)):
        thread_ids(2)
        if not (child := os.fork()):
            threading.Timer(30, os._exit, [1]).start()
            os._exit(len(set(thread_ids(2))))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2


def test_threads_that_want_a_model_at_once_get_the_same():
    load = loaded_once(lambda name: time.sleep(0.02) or object())
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(load, "aaab"))) == 2
