"""The queues. A message says only that a queue has work; the database says which job is next.

So priority and fairness are the same on every broker, a queue holds a few messages however long the
backlog is, and a message that is lost or delivered twice costs nothing but the wait for the sweeper.
"""

import logging
import os
import ssl
import threading
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from speakscore.errors import Unavailable
from speakscore.settings import Settings

if TYPE_CHECKING:
    from celery import Celery

TASK = "speakscore.work"
# Each worker that wakes to find more jobs sends another message, so a few are enough for any number.
MAX_MESSAGES = 2
_SOCKET_TIMEOUT_S = 3
_POLL_S = 0.01
_BACKLOG_PAUSE_S = 0.1  # the workers are behind, so asking again for each upload would be wasted

log = logging.getLogger(__name__)


def _transport(settings: Settings) -> dict[str, Any]:
    if settings.broker_url:
        options = {
            "socket_timeout": _SOCKET_TIMEOUT_S,
            "socket_connect_timeout": _SOCKET_TIMEOUT_S,
            "socket_keepalive": True,
            "visibility_timeout": settings.time_limit_s + 60,
            "unacked_restore_interval": 10,
            "unacked_restore_throttle": 1,
        }
        # Kombu would accept any certificate. Options in the URL replace these, and then redis-py verifies.
        verified = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
        # Without remote control, a worker whose acknowledgement meets an outage never consumes again.
        return {
            "broker_url": settings.broker_url,
            "broker_transport_options": options,
            "broker_use_ssl": settings.broker_url.startswith("rediss://") and verified,
            "worker_enable_remote_control": True,
        }
    folder = settings.data_dir / "queues"
    folder.mkdir(parents=True, exist_ok=True)
    folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(folder))
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "speakscore.queues.folder:Transport",
        "broker_transport_options": folders | {"polling_interval": _POLL_S},
        "worker_enable_remote_control": False,
    }


def make_celery(settings: Settings) -> "Celery":
    from celery import Celery  # Commands that only read the store are spared this import.

    # These are meant for some other application, and Celery would put them before its configuration.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        os.environ.pop(name, None)
    app = Celery("speakscore", set_as_current=False)
    app.conf.update(
        _transport(settings),
        accept_content=["json"],
        task_ignore_result=True,
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        task_time_limit=settings.time_limit_s,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        worker_prefetch_multiplier=1,
        worker_lost_wait=0.5,  # a dead child has no result to wait for
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_proc_alive_timeout=600,  # a child loads its models before it reports
    )
    return app


class Broker:
    """Wakes workers from a background thread, so that no upload or stage waits for a broker that is down."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pending_queues: set[str] = set()
        self._changed = threading.Condition()
        self._sender: threading.Thread | None = None
        self._closed = False

    @cached_property
    def _app(self) -> "Celery":
        return make_celery(self._settings)

    def wake(self, *queues: str) -> None:
        with self._changed:
            self._pending_queues.update(queues)
            if self._sender is None:
                self._sender = threading.Thread(target=self._keep_sending, name="broker", daemon=True)
                self._sender.start()
            self._changed.notify()

    def _connect(self) -> Any:
        connection = self._app.connection_for_write()
        connection.ensure_connection(max_retries=0)
        return connection

    def _send(self, connection: Any, queue: str) -> bool:
        """Send one wake-up message. Returns False if the queue already has enough."""
        if connection.default_channel.queue_declare(queue).message_count >= MAX_MESSAGES:
            return False
        self._app.send_task(TASK, [queue], queue=queue, connection=connection)
        return True

    def _keep_sending(self) -> None:
        connection, was_down = None, False
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pending_queues or self._closed)
                queues, self._pending_queues = self._pending_queues, set()
            if not queues:
                break
            try:
                connection = connection or self._connect()
                if not sum(self._send(connection, queue) for queue in queues):
                    time.sleep(_BACKLOG_PAUSE_S)
                was_down = False
            except Exception as error:
                if not was_down:
                    log.warning("the broker cannot be reached; work waits", extra={"error": str(error)})
                if connection:
                    connection.collect()
                connection, was_down = None, True
        if connection:
            connection.collect()

    def check(self) -> None:
        try:
            with self._connect() as connection:
                connection.default_channel.queue_declare("scoring")
        except Exception as error:
            raise Unavailable(f"The broker cannot be reached: {error}") from error

    def close(self) -> None:
        """Send the pending messages, then stop the sender thread."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._sender:
            self._sender.join(2 * _SOCKET_TIMEOUT_S)
