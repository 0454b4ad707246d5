from recipes import degrade
from speakscore.audio.decoding import decode
from speakscore.records import Task
from speakscore.responses import rework
from speakscore.runtime import stages
from speakscore.runtime.runner import Runner
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from tests.support.stored import add_bundle, result_of, submit, wav


def test_through_the_stages_only_the_copy_is_flagged_also_after_a_shadow_job_and_a_rescore(store, tmp_path):
    workers = (stages.asr_worker(), stages.features_worker(), stages.scoring_worker())
    runners = [(Runner(store, worker.function), queue) for worker in workers for queue in worker.queues]

    def drain():
        while any(runner.run_next(queue) for runner, queue in runners):
            pass

    add_bundle(store, tmp_path, "shadow")
    changed = degrade.encoded(decode(SAMPLE.read_bytes())[3_210:] / 3, "ogg", "libopus", bit_rate=24_000)
    recordings = (SAMPLE.read_bytes(), changed, wav(seconds=2), wav(seconds=2))
    ids = []
    for speaker, audio in zip("abcd", recordings, strict=True):
        ids.append(submit(store, audio=audio, speaker=speaker, task=Task(text=SAMPLE_TEXT)))
        drain()
    first = [result_of(store, one) for one in ids]
    assert [[flag.other_id for flag in result.flags] for result in first] == [[], [ids[0]], [], []]
    assert first[1].needs_review and first[1].scores["overall"].value > 7

    for one in ids[:2]:
        rework.rescore(store, "default", one)
    drain()
    assert [(result_of(store, one).revision, result_of(store, one).flags) for one in ids[:2]] == [
        (2, result.flags) for result in first[:2]
    ]
