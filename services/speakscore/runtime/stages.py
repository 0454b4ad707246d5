"""Each stage's plain function, given to the queue's worker. A worker imports only its own stage."""

from collections.abc import Sequence

from speakscore.errors import SpeakscoreError
from speakscore.models.recipe import configured_recognisers, on_demand_recognisers
from speakscore.records import DEFAULT_RECOGNISER, FEATURE_VERSIONS, Features, Recipe, Recognition
from speakscore.responses.jobs import Stage, stage_queue
from speakscore.result import Assessment
from speakscore.runtime.runner import Work
from speakscore.runtime.worker import StageWorker


def _queues(stage: Stage, recognisers: Sequence[str] = (DEFAULT_RECOGNISER,)) -> list[str]:
    return [
        stage_queue(stage, Recipe(recogniser, feature_version=version))
        for recogniser in recognisers
        for version in FEATURE_VERSIONS
    ]


def asr_worker(only: str | None = None) -> StageWorker:
    from speakscore.asr import stage
    from speakscore.inference.onnx_session import release_memory

    recognisers = configured_recognisers()
    if only and only not in recognisers:
        raise SpeakscoreError(f"{only!r} is not in SPEAKSCORE_RECOGNISERS ({', '.join(recognisers)}).")
    served = [only] if only else recognisers
    for recogniser in served:
        stage.prepare(recogniser)

    def warm() -> None:
        for recogniser in served:
            stage.warm(recogniser)

    def recognise(work: Work) -> Recognition | str:
        cache = work.window_cache()
        if work.is_early:
            return stage.recognise_so_far(work.audio(), work.task, work.recipe, cache)
        # A retry goes without the cache, which may be what failed.
        usable = cache.blob_keys and work.lease.attempt == 1
        return stage.recognise(work.audio(), work.task, work.recipe, cache if usable else None)

    return StageWorker(
        "asr", _queues("asr", [*served, *on_demand_recognisers()]), recognise, warm, release_memory
    )


def features_worker() -> StageWorker:
    from speakscore.audio.decoding import decode
    from speakscore.features import stage
    from speakscore.inference.onnx_session import release_memory

    def measure(work: Work) -> Features:
        return stage.measure(work.recognition(), work.task, work.recipe, lambda: decode(work.audio()))

    stage.prepare()
    return StageWorker("features", _queues("features"), measure, stage.warm, release_memory)


def scoring_worker() -> StageWorker:
    from speakscore.integrity.comparison import compare
    from speakscore.languages import get_language
    from speakscore.scoring.stage import assess

    def score(work: Work) -> Assessment:
        recognition = work.recognition()
        assessment = assess(recognition, work.features(), work.task, work.bundle())
        if work.lease.job.purpose == "shadow":  # only its scores are kept
            return assessment
        return compare(work.store, work.response, recognition, assessment)

    return StageWorker("scoring", _queues("scoring"), score, lambda: get_language("en").syllables("a"))
