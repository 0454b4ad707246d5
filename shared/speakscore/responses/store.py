"""One process's connections to the database, the audio store and the broker."""

import logging
import time
from typing import Self

from sqlalchemy import delete, false, select

from speakscore.db import schema
from speakscore.db.storage import Storage
from speakscore.errors import Unavailable, WrongStore
from speakscore.models import queries as bundles
from speakscore.queues.broker import Broker
from speakscore.responses import queries as responses
from speakscore.responses.limits import Limits
from speakscore.responses.tables import loose_audio, streams
from speakscore.responses.tables import responses as responses_table
from speakscore.settings import Settings, load_settings
from speakscore.tenants import queries as tenants

EMPTIED = "emptied"
_RETRY_S = 2.0
_ANSWER = responses_table.c
_SAMPLES = [
    select(_ANSWER.tenant, _ANSWER.id)
    .where(_ANSWER.id.not_in(select(streams.c.response_id)))
    .order_by(order)
    .limit(3)
    for order in (_ANSWER.created_at.desc(), _ANSWER.created_at)
]

log = logging.getLogger(__name__)


class Store(Storage):
    """The storage of a running service, with its broker and its limits on new answers."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._known_audio_key: str | None = None  # a recording that was in the store at the last check
        self.broker = Broker(settings)
        self.limits = Limits(settings, [self.database.folder, self.blobs.folder])

    @classmethod
    def open(cls, settings: Settings | None = None, *, wait: bool = False) -> Self:
        """Open the store, creating or upgrading it. Any number of processes may do so at once.

        A service gives `wait`, so that starting while the database is down does not end it.
        """
        store = cls(settings or load_settings())
        while True:
            try:
                with store.write() as conn:
                    schema.migrate(conn)
                    tenants.ensure_default(conn, store.settings)
                    bundles.register_shipped(conn)
                return store
            except Unavailable as error:
                if not wait:
                    raise
                log.warning("waiting for the database", extra={"error": str(error)})
                time.sleep(_RETRY_S)

    def check_database(self) -> None:
        """Raise `Unavailable` unless the database takes writes. Nothing is changed or synced."""
        with self.write() as conn:
            conn.execute(delete(loose_audio).where(false()))

    def check(self) -> None:
        """Raise `Unavailable` unless an upload could be stored now."""
        self.check_database()
        self.blobs.check()
        self.check_recordings()
        self.limits.check_disks()

    def check_recordings(self) -> None:
        """Raise `WrongStore` if the audio store lacks the database's recordings.

        With a wrong bucket or a missing mount, answers would fail and erasure would leave the audio behind.
        """
        if not (self.settings.database_url or self.settings.storage_url):
            return  # both are in the data folder
        if self._known_audio_key and self.blobs.holds(self._known_audio_key):
            return
        with self.read() as conn:
            keys = [responses.audio_key(*row) for query in _SAMPLES for row in conn.execute(query)]
        self._known_audio_key = next(filter(self.blobs.holds, keys), None)
        if keys and not self._known_audio_key and not self.blobs.holds(EMPTIED):
            raise WrongStore(
                "The audio store is not the database's: it has neither the newest recordings nor the oldest. "
                "Check SPEAKSCORE_STORAGE_URL and its mount. "
                f"If they are gone for good, put an empty file named {EMPTIED} in the store."
            )

    def refuse_wrong_audio_store(self) -> None:
        """Raise `WrongStore` as `check_recordings` does, but tolerate a store that is only unreachable."""
        try:
            self.check_recordings()
        except WrongStore:
            raise
        except Unavailable:
            pass

    def close(self) -> None:
        self.broker.close()
        self.database.engine.dispose()
