"""Each stage's plain function, given to the queue's worker. A worker imports only its own stage."""

from speakscore.errors import SpeakscoreError
from speakscore.models.recipe import configured_recognisers
from speakscore.records import Features
from speakscore.responses.jobs import asr_queue
from speakscore.runtime.runner import Work
from speakscore.runtime.worker import StageWorker


def asr_worker(only: str | None = None) -> StageWorker:
    from speakscore.asr import stage

    recognisers = configured_recognisers()
    if only and only not in recognisers:
        raise SpeakscoreError(f"{only!r} is not in SPEAKSCORE_RECOGNISERS ({', '.join(recognisers)}).")
    served = [only] if only else recognisers
    for recogniser in served:
        stage.prepare(recogniser)

    def warm() -> None:
        for recogniser in served:
            stage.warm(recogniser)

    return StageWorker(
        "asr",
        [asr_queue(recogniser) for recogniser in served],
        lambda work: stage.recognise(work.audio(), work.task, work.recipe),
        warm,
    )


def features_worker() -> StageWorker:
    from speakscore.audio.decoding import decode
    from speakscore.features import stage

    def measure(work: Work) -> Features:
        return stage.measure(work.recognition(), work.task, work.recipe, lambda: decode(work.audio()))

    stage.prepare()
    return StageWorker("features", ["features"], measure, stage.warm)


def scoring_worker() -> StageWorker:
    from speakscore.languages import get_language
    from speakscore.scoring.stage import assess

    return StageWorker(
        "scoring",
        ["scoring"],
        lambda work: assess(work.recognition(), work.features(), work.task, work.bundle()),
        lambda: get_language("en").syllables("a"),
    )
