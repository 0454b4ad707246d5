"""Recovery of work whose message or worker was lost."""

from speakscore.responses import erasure, jobs
from speakscore.responses.store import Store

INTERVAL_S = 2.0


def sweep(store: Store) -> list[str]:
    """Wake each queue that has a job due, and return their names. Any number of sweepers may run."""
    with store.read() as conn:
        queues = jobs.due_queues(conn)
    for queue in queues:
        store.broker.wake(queue)
    erasure.delete_orphaned_audio(store)
    return queues
