"""Builders for answers that go through the comparison with others, without a speech model."""

from functools import cache

import numpy as np
from msgspec import structs

from speakscore.asr.integrity.evidence import with_evidence
from speakscore.asr.vad import find_speech
from speakscore.audio.decoding import decode
from speakscore.integrity.comparison import compare
from speakscore.records import Recognition, Word
from speakscore.responses import queries as responses
from speakscore.responses.store import Store
from speakscore.result import Assessment, Flag
from speakscore.sample import SAMPLE
from tests.support.stored import scored, submit

SCRIPT = (
    "Technology has transformed modern education in countless ways. Students who once depended on heavy "
    "textbooks can now reach enormous libraries from their own kitchens, and teachers design lessons that "
    "adapt to every learner. Nevertheless a screen cannot replace the warmth of a patient human guide."
)


def fingerprinted(samples: np.ndarray) -> Recognition:
    return with_evidence(Recognition(), find_speech(samples))


@cache
def sample_recording() -> Recognition:
    return fingerprinted(decode(SAMPLE.read_bytes()))


def saying(text: str, recognition: Recognition | None = None) -> Recognition:
    """Each word takes half a second."""
    words = tuple(Word(word, n / 2, (n + 1) / 2) for n, word in enumerate(text.split()))
    return structs.replace(recognition or Recognition(), words=words, text=text)


def compared(
    store: Store,
    response_id: str,
    recognition: Recognition,
    assessment: Assessment | None = None,
    tenant: str = "default",
) -> Assessment:
    with store.read() as conn:
        response = responses.get(conn, tenant, response_id)
    return compare(store, response, recognition, assessment or scored())


def send(store: Store, recognition: Recognition, tenant: str = "default", **fields) -> tuple[str, list[Flag]]:
    """Submit an answer and compare it. Returns its id and its flags."""
    response_id = submit(store, tenant, **fields)
    return response_id, compared(store, response_id, recognition, tenant=tenant).flags
