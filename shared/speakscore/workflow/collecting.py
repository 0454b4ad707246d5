"""Makes a test of answers that are already stored, so that they get one report."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import Connection, insert, select, update

from speakscore.db.columns import new_id
from speakscore.errors import Conflict, Refusal
from speakscore.items import form_queries as forms
from speakscore.items.form import Cuts, FixedForm, Form, Place
from speakscore.items.form_queries import StoredForm
from speakscore.responses import queries as responses
from speakscore.responses.queries import ITEM_VERSION, SITTING, UNFINISHED, Response
from speakscore.responses.store import Store
from speakscore.responses.tables import responses as responses_table
from speakscore.sittings import queries as sittings
from speakscore.sittings import steps
from speakscore.sittings.progress import Verdict, stand_in_id
from speakscore.sittings.queries import Sitting
from speakscore.sittings.tables import sitting_turns
from speakscore.workflow import intake, sitting_intake
from speakscore.workflow.sitting_intake import Enrolment


def _bank_item(answer: Response) -> str | None:
    return answer.item_id if ITEM_VERSION in answer.context else None


def _with_candidate(enrolment: Enrolment, answers: list[Response]) -> Enrolment:
    speakers = sorted({name for name in (enrolment.speaker, *(answer.speaker for answer in answers)) if name})
    if len(speakers) > 1:
        raise Refusal(f"A test is one candidate's, and this names {speakers[0]!r} and {speakers[1]!r}.")
    group = enrolment.group or next((answer.group for answer in answers if answer.group), None)
    return replace(enrolment, speaker=speakers[0] if speakers else None, group=group)


def _in_form_order(stored: StoredForm, answers: list[Response]) -> list[Response]:
    listed = forms.listed_item_ids(stored.form)
    for answer in answers:
        item_id = _bank_item(answer)
        usable = answer.task.language == stored.form.language and (listed is None or item_id in listed)
        if item_id is None or not usable:
            raise Refusal(
                f"The answer {answer.id} is not for an item of the form {stored.id!r}. "
                "Leave the form out to total any answers."
            )
    return sorted(answers, key=lambda answer: listed.index(answer.item_id or "")) if listed else answers


def _own_form(sitting_id: str, answers: list[Response], weights: Mapping[str, float], cuts: Cuts) -> Form:
    places = [
        Place(id=_bank_item(answer) or stand_in_id(sitting_id, number), weight=weights[answer.id])
        for number, answer in enumerate(answers, 1)
    ]
    return FixedForm(mode="fixed", items=places, language=answers[0].task.language, **dict(cuts))


def _earlier(
    conn: Connection, tenant: str, enrolment: Enrolment, weights: Mapping[str, float], cuts: Cuts
) -> Sitting | None:
    """Return the test that the same request made before. An answer cannot be in two."""
    query = select(sitting_turns.c.sitting_id, sitting_turns.c.response_id)
    if (taken := conn.execute(query.where(sitting_turns.c.response_id.in_(weights))).first()) is None:
        return None
    sitting = sittings.get(conn, tenant, taken.sitting_id)
    own_weights = {} if sitting.form.id else sitting.progress.weights
    if (
        sitting.collected
        and {turn.response_id: own_weights.get(turn.item.id, 1) for turn in sitting.turns} == weights
        and (sitting.form.id, sitting.callback_url) == (enrolment.form, enrolment.callback_url)
        and (sitting.metadata == enrolment.metadata)
        and (enrolment.form or all(getattr(sitting.form.form, name) == value for name, value in cuts))
    ):
        return sitting
    raise Conflict(
        f"The answer {taken.response_id} is in the test {sitting.id}. "
        "To total it in another way, first delete that test with `keep_answers=true`."
    )


def _add_turn(conn: Connection, sitting_id: str, number: int, answer: Response) -> None:
    row = {"sitting_id": sitting_id, "number": number, "tenant": answer.tenant, "response_id": answer.id}
    row |= {"item_id": answer.item_id or "", "item_version": answer.context.get(ITEM_VERSION, 0)}
    row |= {"shown_at": answer.created_at, "showings": 1}
    if _bank_item(answer) is None:
        row["kind"] = "reading" if answer.task.text else "open_answer"
    if answer.status not in UNFINISHED:
        row["verdict"] = Verdict.of(responses.result(conn, answer.tenant, answer.id)).model_dump()
    conn.execute(insert(sitting_turns), row)
    context = answer.context | {SITTING: sitting_id, responses.COLLECTED: True}
    conn.execute(update(responses_table).where(responses_table.c.id == answer.id).values(context=context))


def collect(
    store: Store, tenant: str, enrolment: Enrolment, weights: Mapping[str, float], cuts: Cuts
) -> Sitting:
    """Put answers, given by id with their weights, in a new test. It ends once all are scored.

    An enrolment with an empty `form` totals them by these weights and `cuts`.
    """
    intake.check_metadata_and_callback(enrolment.metadata, enrolment.callback_url)
    with store.write() as conn:
        answers = [responses.get(conn, tenant, response_id, lock=True) for response_id in sorted(weights)]
        enrolment = _with_candidate(enrolment, answers)
        if earlier := _earlier(conn, tenant, enrolment, weights, cuts):
            return earlier
        item_ids = Counter(filter(None, map(_bank_item, answers)))
        if repeated := [item_id for item_id, count in item_ids.items() if count > 1]:
            raise Refusal(f"Two of the answers are for the item {repeated[0]!r}. Send the one that counts.")
        sitting_id = new_id()
        if enrolment.form:
            form = forms.get(conn, tenant, enrolment.form)
            answers = _in_form_order(form, answers)
        else:
            form = StoredForm(id="", version=0, form=_own_form(sitting_id, answers, weights, cuts))
        sitting_intake.create(conn, tenant, sitting_id, enrolment, form, collected=True)
        for number, answer in enumerate(answers, 1):
            _add_turn(conn, sitting_id, number, answer)
        sitting = sittings.get(conn, tenant, sitting_id)
        if stop_reason := sitting.progress.stop_reason:
            steps.end(conn, sitting, stop_reason)
        return sittings.get(conn, tenant, sitting_id)
