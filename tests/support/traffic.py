"""Constructed traffic for the monitor: speakers who differ, and their answers, stored in bulk."""

import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import numpy as np
from sqlalchemy import insert

from speakscore.db.columns import now
from speakscore.models import archives, rollout
from speakscore.models import queries as bundles
from speakscore.models.queries import StoredBundle
from speakscore.monitor.service import periodic_tasks
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring import workers
from speakscore.monitoring.reference import Observation, build_reference
from speakscore.ratings.tables import ratings as ratings_table
from speakscore.records import Task
from speakscore.responses.store import EMPTIED, Store
from speakscore.responses.tables import responses as responses_table
from speakscore.responses.tables import revisions as revisions_table
from speakscore.result import AudioFacts, Result, Score, SpokenWord, Transcript
from speakscore.settings.monitor import MonitorSettings
from tests.support.stored import make_bundle
from tests.support.toy_worker import QUEUES

# Mean, SD, and the share of variance between speakers.
MEASURES = {
    "wpsec": (2.5, 0.5, 0.6),
    "silmean": (0.4, 0.1, 0.3),
    "l6": (-2, 0.4, 0.5),
    "snr_db": (30, 6, 0.9),
}


def population(
    seed: int,
    speakers: int = 40,
    each: int = 5,
    shift: Mapping[str, float] = {},
    duration_s: float = 4.0,
    measures: Mapping[str, tuple[float, float, float]] = MEASURES,
) -> list[Observation]:
    """`shift` is in SDs. The score rises one point with each SD of `wpsec`."""
    random, shape = np.random.default_rng(seed), (speakers, each)
    standard = {
        name: shift.get(name, 0)
        + icc**0.5 * random.normal(size=(speakers, 1))
        + (1 - icc) ** 0.5 * random.normal(size=shape)
        for name, (_, _, icc) in measures.items()
    }
    scores = np.clip(6 + standard["wpsec"] + random.normal(0, 0.5, shape), 0, 10)
    return [
        Observation(
            {
                name: round(mean + sd * standard[name][place].item(), 3)
                for name, (mean, sd, _) in measures.items()
            },
            {"overall": round(scores[place].item(), 2)},
            f"speaker-{seed}-{place[0]}",
            duration_s,
        )
        for place in np.ndindex(shape)
    ]


def add_model(
    store: Store,
    folder: Path,
    role: str | None = "live",
    tenant: str = "default",
    name: str = "own",
    reference: object = None,
) -> StoredBundle:
    """A bundle whose reference is an unshifted population, unless another is given."""
    made = make_bundle(folder, name)
    document = build_reference(population(0, 125, 8)) if reference is None else reference
    (made / "reference.json").write_text(json.dumps(document))
    bundle = bundles.add(store, tenant, archives.archive(made), lambda _: None)
    if role:
        with store.write() as conn:
            rollout.deploy(conn, tenant, bundle.reference, role)
    return bundle


def store_answers(
    store: Store,
    bundle: StoredBundle,
    answers: Sequence[Observation],
    tenant: str = "default",
    at: datetime | None = None,
    words: int = 0,
    **columns: object,
) -> list[str]:
    """Store answers as scored, bypassing the stages. None is in the audit sample unless asked."""
    rows, revisions = [], []
    spoken = [SpokenWord(text="word", start_s=n / 2, end_s=n / 2 + 0.4, score=7.5) for n in range(words)]
    for answer in answers:
        moment = at or now()
        fields = {
            "id": f"{int(moment.timestamp() * 1e6):014x}{secrets.token_hex(4)}",
            "speaker": answer.speaker,
        }
        fields |= {
            "status": "scored",
            "language": "en",
            "needs_review": False,
            "metadata": {},
            "revision": 1,
        }
        fields |= {"created_at": moment, "updated_at": moment, "lottery": 0.5} | columns
        scores = {t: Score(value=v, low=v - 1, high=v + 1, scale=(0, 10)) for t, v in answer.scores.items()}
        result = Result(
            **fields,
            model=bundle.model_name,
            scores=scores,
            measures=answer.measures,
            audio=AudioFacts(duration_s=answer.duration_s),
            transcript=Transcript(text="word " * words, words=spoken),
        )
        shared = {"tenant": tenant, "bundle_id": bundle.id}
        unused = {
            "pending": False,
            "priority": "live",
            "fingerprint": "",
            "task": asdict(Task()),
            "context": {},
        }
        rows.append(shared | unused | fields)
        first = {"response_id": fields["id"], "revision": 1, "cause": "first", "status": "scored"}
        revisions.append(shared | first | {"result": result.model_dump(mode="json")})
    store.blobs.put(EMPTIED, b"")  # constructed answers have no audio
    with store.write() as conn:
        conn.execute(insert(responses_table), rows)
        conn.execute(insert(revisions_table), revisions)
    return [row["id"] for row in rows]


def store_ratings(
    store: Store,
    ids: Sequence[str],
    values: Sequence[float],
    rater: str = "r1",
    trait: str = "overall",
    tenant: str = "default",
    **columns: object,
) -> None:
    shared = {"rater": rater, "trait": trait, "tenant": tenant, "scale_low": 0, "scale_high": 10}
    shared |= {"final": False, "flagged": False} | columns
    rows = [
        shared | {"response_id": one, "value": float(value)} for one, value in zip(ids, values, strict=True)
    ]
    with store.write() as conn:
        conn.execute(insert(ratings_table), rows)


def marks_near(answers: Sequence[Observation], seed: int, bias: float = 0.0) -> np.ndarray:
    """A constructed rater: the machine's score with noise, in whole points."""
    scores = np.array([answer.scores["overall"] for answer in answers])
    return np.clip(np.round(scores + bias + np.random.default_rng(seed).normal(0, 0.4, len(scores))), 0, 10)


def check(store: Store, **settings: object) -> None:
    """One round of the monitor's work."""

    for task in periodic_tasks(store, MonitorSettings(**settings)):
        task.work()


def report_alive(store: Store) -> None:
    """Leave the signs of life of a worker for each stage, and of the monitor."""
    with store.write() as conn:
        for queue in (*QUEUES, workers.CALLBACKS):
            workers.beat(conn, queue, [queue])
        for task in monitoring.TASKS:
            monitoring.record_success(conn, task)
