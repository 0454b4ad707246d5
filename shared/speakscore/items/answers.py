"""Finds the item that an answer belongs to."""

import re
from dataclasses import replace

from sqlalchemy import Connection

from speakscore.errors import Refusal
from speakscore.items import queries as items
from speakscore.items.item import BankItem
from speakscore.records import Task
from speakscore.responses.queries import ITEM_VERSION, Response
from speakscore.responses.submission import Submission


def with_item(conn: Connection, submission: Submission) -> Submission:
    """Give a submission its item's task and model. An `item_id` that the bank lacks is only a label."""
    pinned = re.fullmatch(r"(.+)@([0-9]{1,9})", submission.item_id or "")
    item = items.find(conn, submission.tenant, pinned[1] if pinned else submission.item_id or "")
    if item is None:
        return submission
    if pinned and (item := items.find(conn, submission.tenant, pinned[1], int(pinned[2]))) is None:
        raise Refusal(f"The item {pinned[1]!r} has no version {pinned[2]}.")
    for name in ("language", "text", "prompt", "keywords", "topic", "samples", "answer_s"):
        harmless = [getattr(Task(), name), getattr(item.task, name), *[item.topic] * (name == "prompt")]
        if getattr(submission.task, name) not in harmless:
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


def item_of(conn: Connection, response: Response) -> BankItem | None:
    """Return the version of the item that a stored answer belongs to."""
    if response.item_id is None or ITEM_VERSION not in response.context:
        return None
    return items.get(conn, response.tenant, response.item_id, response.context[ITEM_VERSION])
