"""Logs as one JSON object a line. Fields go in `extra`, as in `log.info("scored", extra={"id": id})`."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from speakscore.errors import SpeakscoreError
from speakscore.settings import load_settings

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message", "data"}
# These log each request's URL or each message, and a URL can hold a token.
_NOISY_LOGGERS = ("alembic", "celery", "kombu", "httpx", "httpcore", "uvicorn", "filelock")


class JsonFormatter(logging.Formatter):
    """Formats a record as JSON.

    An exception's message may quote a transcript, so by default only those of speakscore's and the system's
    errors are written.
    """

    def __init__(self, *, every_message: bool = False) -> None:
        super().__init__()
        self._every_message = every_message

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        entry |= {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        if record.exc_info and (error := record.exc_info[1]):
            entry |= self._describe(error)
        return json.dumps(entry, default=str)

    def _describe(self, error: BaseException) -> dict[str, Any]:
        quotable = self._every_message or isinstance(error, SpeakscoreError | OSError | ImportError)
        frames = traceback.extract_tb(error.__traceback__)
        fields: dict[str, Any] = {
            "error": f"{type(error).__name__}: {error}" if quotable else type(error).__name__,
            "stack": [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames],
        }
        if isinstance(error, BaseExceptionGroup):
            fields["errors"] = [self._describe(member) for member in error.exceptions]
        return fields


def configure() -> None:
    level = load_settings().log_level
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(every_message=level == "debug"))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _NOISY_LOGGERS:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
