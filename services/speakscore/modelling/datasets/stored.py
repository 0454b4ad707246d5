"""Rated answers that the service holds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from speakscore.errors import NotFound
from speakscore.modelling.datasets.examples import RatedAnswer
from speakscore.modelling.datasets.rated_set import RatedSet
from speakscore.modelling.datasets.ratings import (
    NOT_RATED,
    RatingError,
    Scales,
    checked,
    combine,
    refuse_off_scale,
)
from speakscore.modelling.extraction import UnreadableError
from speakscore.ratings import queries as ratings
from speakscore.ratings.agreement import independent_ratings
from speakscore.ratings.queries import Mark
from speakscore.responses import extractions
from speakscore.responses.queries import audio_key
from speakscore.responses.store import Store


@contextmanager
def _unless_erased() -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        raise UnreadableError(str(error)) from error


class DatabaseCache:
    def __init__(self, store: Store, tenant: str) -> None:
        self._store, self._tenant = store, tenant

    def audio(self, source: str) -> bytes:
        with _unless_erased():
            return self._store.blobs.get(audio_key(self._tenant, source))

    def get(self, source: str, key: str) -> bytes | None:
        with self._store.read() as conn:
            return extractions.get(conn, self._tenant, source, key)

    def put(self, source: str, key: str, data: bytes) -> None:
        with _unless_erased(), self._store.write() as conn:
            extractions.put(conn, self._tenant, source, key, data)


def _on_scale(
    marks: Sequence[Mark], trait: str, scale: tuple[float, float]
) -> tuple[float | str | None, list[float | str | None]]:
    """The final rating and the single ones. A 3 of 10 must not pass for a 3 of 4."""
    matching = [mark for mark in marks if mark.trait == trait and mark.scale in (None, tuple(scale))]
    final = next((mark.value for mark in matching if mark.final), None)
    singles = independent_ratings((mark.value, mark.final) for mark in matching)
    return checked(final, scale, trait), [checked(value, scale, trait) for value in singles]


def from_store(
    store: Store, tenant: str, scales: Scales, language: str, ignore_text: bool = False
) -> RatedSet:
    """Load the stored rated answers. The target is the final rating, or else the raters' mean."""
    with store.read() as conn:
        stored = [
            answer
            for answer in ratings.rated_answers(conn, tenant)
            if answer.response.task.language == language
        ]
    rated, off_scale = RatedSet(DatabaseCache(store, tenant)), []
    for answer in stored:
        response, place = answer.response, f"Answer {answer.response.id}"
        try:
            combined = combine(
                {trait: _on_scale(answer.marks, trait, scale) for trait, scale in scales.items()}
            )
        except RatingError as error:
            off_scale.append(f"{place}: {error}")
            continue
        if isinstance(combined, str):
            others = [mark for mark in answer.marks if mark.trait in scales and mark.scale]
            if combined == NOT_RATED and others:
                combined = "rated on another scale, of {:g} to {:g}".format(*others[0].scale or ())
            rated.leave_out(combined)
        else:
            task = replace(response.task, text=None) if ignore_text else response.task
            groups = (response.group,) if response.group else ()
            rated.answers.append(RatedAnswer(place, response.id, task, response.speaker, groups, combined))
    refuse_off_scale(off_scale)
    return rated
