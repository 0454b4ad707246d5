"""One process's connections to the database and the blob store."""

from contextlib import AbstractContextManager

from sqlalchemy import URL, Connection

from speakscore.db.blobs import open_blobs
from speakscore.db.engine import connect
from speakscore.errors import SpeakscoreError
from speakscore.settings import Settings


class Storage:
    """The database and the blob store. Safe to share between threads, but not across a fork."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SpeakscoreError(f"SPEAKSCORE_DATA_DIR cannot be made: {error}") from error
        embedded = URL.create("sqlite", database=str(settings.embedded_database))
        self.database = connect(settings.database_url or embedded)
        self.blobs = open_blobs(settings.storage_url or str(settings.data_dir / "files"))

    def read(self) -> AbstractContextManager[Connection]:
        return self.database.read()

    def write(self) -> AbstractContextManager[Connection]:
        """Open a write transaction. SQLite has one writer at a time, so keep it short."""
        return self.database.write()
