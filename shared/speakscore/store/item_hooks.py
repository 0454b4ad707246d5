"""Where the item bank meets an answer: when it is submitted, and at each of its revisions."""

import re
from dataclasses import replace

from sqlalchemy import Connection

from speakscore.assessment import Flag
from speakscore.items.marking import flagged, mark
from speakscore.records import Task
from speakscore.result import Result
from speakscore.store import items, sitting_steps
from speakscore.store.errors import Refusal
from speakscore.store.responses import Response
from speakscore.store.submission import Submission

# Keys of an answer's context.
ITEM_VERSION, SITTING = "item_version", "sitting"
# A browser's timer runs late in a background tab or on a busy phone.
_OVERRUN_S = 5


def prepare(conn: Connection, submission: Submission) -> Submission:
    """`item_id` is an id, or `id@version`. One that the bank does not hold is only a label."""
    pinned = re.fullmatch(r"(.+)@([0-9]{1,9})", submission.item_id or "")
    item = items.find(conn, submission.tenant, pinned[1] if pinned else submission.item_id or "")
    if item is None:
        return submission
    if pinned and (item := items.find(conn, submission.tenant, pinned[1], int(pinned[2]))) is None:
        raise Refusal(f"The item {pinned[1]!r} has no version {pinned[2]}.")
    for name in ("language", "text", "prompt", "keywords"):
        if getattr(submission.task, name) not in (getattr(Task(), name), getattr(item.task, name)):
            raise Refusal(
                f"The item {item.id!r} gives the {name}, and another was sent with it. Leave it out."
            )
    return replace(
        submission,
        task=item.task,
        item_id=item.id,
        model=submission.model or items.model_for(conn, submission.tenant, item),
        context=submission.context | {ITEM_VERSION: item.version},
    )


def complete(conn: Connection, response: Response, result: Result) -> Result:
    """Marks the answer against the version that it was given for, and moves its test on."""
    if response.item_id is None or ITEM_VERSION not in response.context:
        return result
    item = items.get(conn, response.tenant, response.item_id, response.context[ITEM_VERSION])
    result = mark(item, result)
    if sitting_id := response.context.get(SITTING):
        if result.audio and result.audio.duration_s > item.answer_s + _OVERRUN_S:
            detail = (
                f"The recording lasts {result.audio.duration_s:.0f} s, and {item.answer_s} s were allowed."
            )
            result = flagged(result, [Flag(code="over_time", detail=detail)])
        sitting_steps.record(conn, response.tenant, sitting_id, result)
    return result
