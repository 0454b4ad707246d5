"""A real worker for all three queues, whose stages do what an answer's text says instead of scoring it.

Run as `python -m tests.support.toy_worker [PROCESSES]`.
Files in the data folder steer it and record what it did.
"""

import os
import signal
import sys
import time

from speakscore.inference import cores
from speakscore.records import FEATURE_VERSIONS, Recipe, Recognition
from speakscore.responses.jobs import stage_queue
from speakscore.runtime import worker
from speakscore.runtime.runner import Work
from speakscore.settings import load_settings, logs
from tests.support.stored import FEATURES, scored

QUEUES = [
    stage_queue(name, Recipe(feature_version=FEATURE_VERSIONS[-1])) for name in ("asr", "features", "scoring")
]


def stage(work: Work):
    if work.lease.stage == "features":
        assert work.recognition().text == "heard"
        return FEATURES
    if work.lease.stage == "scoring":
        return scored(work.features().measures["wpsec"])
    work.audio()
    folder, order = work.store.settings.data_dir, work.task.text
    with (folder / f"{work.lease.job.response_id}.runs").open("a") as runs:
        print(os.getpid(), file=runs)
    if order == "count cores":
        (folder / "cores").write_text(str(cores.available()))
    if order == "crash" and not (folder / "cured").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    while order == "hold" and not (folder / "released").exists():
        time.sleep(0.02)
    return Recognition(text="heard")


def warm() -> None:
    time.sleep(float(os.environ.get("SPEAKSCORE_TOY_LOAD_S", 0)))
    if os.environ.get("SPEAKSCORE_TOY_BROKEN"):
        raise OSError("the model is missing")


if __name__ == "__main__":
    logs.configure()
    worker.run(load_settings(), worker.StageWorker("toy", QUEUES, stage, warm), int(sys.argv[1]))
