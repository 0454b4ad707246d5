"""Keys with roles, and answers that wait for a rater."""

from contextlib import contextmanager

import pytest
from sqlalchemy import update

from speakscore.db.columns import now
from speakscore.models import speaking
from speakscore.ratings.tables import review_claims
from speakscore.responses.store import Store
from speakscore.result import Flag, ModelName, Score, SpokenWord, Transcript
from speakscore.settings.review import review_settings
from speakscore.tenants import keys
from tests.support.stored import finish, scored, submit

OFF_TOPIC = Flag(code="off_topic", detail="Constructed.")


def key_for(store: Store, role: str, rater: str | None = None) -> str:
    with store.write() as conn:
        return keys.add(conn, "default", role=role, rater=rater).key


def headers_for(store: Store, role: str, rater: str | None = None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key_for(store, role, rater)}"}


def flagged_answer(store: Store, **fields) -> str:
    submit(store, **fields)
    return finish(store, scored(needs_review=True, flags=[OFF_TOPIC]))


def with_traits(assessment, **values):
    """Add traits on 0 to 10, each with an interval of 1 either way."""
    scores = {trait: Score(value=v, low=v - 1, high=v + 1, scale=(0, 10)) for trait, v in values.items()}
    return assessment.model_copy(update={"scores": assessment.scores | scores})


def open_answer(proficiency=7.0, content=9.0, words=60, flags=(), **fields):
    """An answer to a prompt, scored by the shipped rule. It takes 60 words to fill its 60 s."""
    spoken = [SpokenWord(text=f"w{n}", start_s=n, end_s=n + 1) for n in range(words)]
    base = scored(flags=flags, needs_review=bool(flags), audio={"duration_s": 60}, **fields)
    scores = with_traits(base, proficiency=proficiency, content=content, grammar=6).scores
    ceiling = min(speaking.amount_ceiling(words, 60), speaking.flag_ceiling([flag.code for flag in flags]))
    scores["overall"] = speaking.overall_score(scores["proficiency"], scores["content"], ceiling)
    changes = {"scores": scores, "transcript": Transcript(text="", words=spoken)}
    changes |= {"model": ModelName(name="own", version="1", construct="speaking")}
    return base.model_copy(update=changes | {"cefr": speaking.cefr_of(scores["proficiency"])})


def rate(api, response_id: str, rater: str | None = None, headers=None, **fields):
    """Fields that a rating lacks are taken for traits."""
    body = {name: fields.pop(name) for name in ("final", "scales", "revision", "comment") if name in fields}
    body |= {"rater": rater, "scores": fields}
    return api.post(f"/v1/responses/{response_id}/ratings", json=body, headers=headers)


@contextmanager
def reviewing(**settings):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setattr(review_settings(), name, value)
        yield


def expire_claims(store: Store) -> None:
    with store.write() as conn:
        conn.execute(update(review_claims).values(expires_at=now()))
