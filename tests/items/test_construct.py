"""What `overall` rates in an answer to an item, and that an item's parameters keep their meaning."""

from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import insert, select

from speakscore.db.columns import now
from speakscore.db.schema import MIGRATIONS
from speakscore.items import queries as items
from speakscore.items.checks import ItemError, check_trait
from speakscore.items.item import BankItem, Item
from speakscore.items.marking import mark
from speakscore.items.tables import item_versions
from speakscore.models.bundle import find_bundle
from speakscore.responses.store import Store
from speakscore.responses.tables import responses
from speakscore.result import Flag, ModelName, Reason, Result, Score, Settlement
from speakscore.settings import Settings
from tests.support.stored import scored

OPEN = {"kind": "open_answer", "prompt": "Describe your street."}
SENTENCE = {"kind": "sentence_generation", "required_words": ["rain"]}
CALIBRATED = {"calibrated": True, "discrimination": 1.2, "thresholds": [-1, 0, 1]}


@pytest.mark.parametrize(
    ("fields", "is_open"),
    [
        (OPEN, True),
        ({"kind": "open_answer", "picture": "0" * 64}, True),
        (OPEN | CALIBRATED, False),
        (OPEN | CALIBRATED | {"rates": "speaking"}, True),
        ({"kind": "sentence_generation", "required_words": ["rain"], "topic": "Weather"}, False),
    ],
)
def test_which_items_get_the_speaking_score(fields, is_open):
    item = Item(**fields)
    assert item.task.is_open == Item(**item.model_dump()).task.is_open == is_open


def test_only_a_stated_construct_changes_a_stored_one_and_that_drops_the_calibration(store):
    def put(**fields):
        with store.write() as conn:
            item = items.put(conn, "default", "street", Item(**OPEN, **fields))
        return item.version, item.rates, item.calibrated

    assert put(**CALIBRATED) == put() == (1, "delivery", True)
    assert put(rates="speaking") == put() == (2, "speaking", False)


@pytest.mark.parametrize(
    ("first", "second", "marking"),
    [
        (OPEN | {"rates": "delivery"}, OPEN | {"preparation_s": 20}, ("delivery", None)),
        (OPEN, OPEN | CALIBRATED, ("speaking", None)),
        (SENTENCE | {"without_words": "graded"}, SENTENCE | {"prompt": "Why?"}, (None, "graded")),
        (SENTENCE, SENTENCE | CALIBRATED, (None, "lowest")),
        (SENTENCE, OPEN, ("speaking", None)),
    ],
)
def test_an_edit_keeps_the_marking_rule_that_it_leaves_out(store, first, second, marking):
    with store.write() as conn:
        items.put(conn, "default", "item", Item(**first))
        item = items.put(conn, "default", "item", Item(**second))
    assert (item.version, (item.rates, item.without_words)) == (2, marking)


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_items_and_their_answers_from_before_the_speaking_score_stay_on_delivery(kind, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else None
    with closing(Store(Settings(data_dir=tmp_path, database_url=url))) as store, store.write() as conn:
        config = Config(attributes={"connection": conn})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0005")
        conn.execute(insert(item_versions).values(tenant="t", id="street", version=1, item=OPEN))
        conn.execute(insert(item_versions).values(tenant="t", id="rain", version=1, item=SENTENCE))
        row = {"tenant": "t", "status": "scored", "pending": False, "revision": 1, "language": "en"}
        row |= {"priority": "live", "fingerprint": "", "needs_review": False, "lottery": 0.5}
        row |= {"updated_at": now(), "task": {"prompt": "Café?"}, "metadata": {"note": "\0"}}
        contexts = {"a": {"item_version": 1}, "b": {}}
        conn.execute(insert(responses), [row | {"id": key, "context": c} for key, c in contexts.items()])
        command.upgrade(config, "0006")
        assert items.get(conn, "t", "street", 1).rates == "delivery"
        assert items.get(conn, "t", "rain", 1).without_words == "graded"
        tasks = conn.scalars(select(responses.c.task).order_by(responses.c.id)).all()
    assert tasks == [{"prompt": "Café?", "rates": "delivery"}, {"prompt": "Café?"}]


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "reading", "text": "It rains.", "trait": "grammar"},
        {"kind": "reading", "text": "It rains.", "trait": "content"},
        {"kind": "sentence_generation", "required_words": ["rain"], "trait": "proficiency"},
    ],
)
def test_an_item_cannot_be_marked_on_a_trait_that_its_answers_never_get(fields):
    manifest = find_bundle("en", "en").manifest
    check_trait(Item(**OPEN, trait=fields["trait"], cuts=[5]), manifest)
    with pytest.raises(ItemError, match="for such an item"):
        check_trait(Item(**fields, cuts=[5]), manifest)


def test_an_answer_too_short_for_the_items_trait_gets_the_lowest_category():
    item = BankItem(**OPEN, id="street", version=1, trait="grammar", cuts=[5])
    short = scored(said="It is nice.")
    short.scores["delivery"] = short.scores["overall"]
    outcome = mark(item, Result(**dict(short), id="a", created_at=now(), updated_at=now())).item
    assert (outcome.value, outcome.category, outcome.credit) == (None, 0, 0)


def test_a_rating_of_delivery_does_not_make_a_refused_recording_too_short():
    item = BankItem(**OPEN, id="street", version=1, trait="grammar", cuts=[5])
    refusal = Reason(kind="technical", code="too_noisy", detail="The noise hides the speech.")
    rated = Result(**dict(scored()), id="a", created_at=now(), updated_at=now())
    rated.scores = {"delivery": rated.scores["overall"]}
    rated.settled = Settlement(raters={"delivery": "Ann"}, machine_reason=refusal)
    outcome = mark(item, rated).item
    assert (outcome.category, outcome.credit) == (None, None)


@pytest.mark.parametrize("trait", ["grammar", "vocabulary", "proficiency"])
@pytest.mark.parametrize(
    ("flag", "construct", "rated", "expected"),
    [
        ("off_topic", "speaking", None, (0, 0)),
        ("prompt_echo", "speaking", "content", (0, 0)),
        ("off_topic", "speaking", "the trait", (1, 0.9)),
        ("duplicate_audio", "speaking", None, (1, 0.9)),
        ("off_topic", "delivery", None, (1, 0.9)),
    ],
)
def test_a_gamed_answer_earns_nothing_on_a_language_trait(trait, flag, construct, rated, expected):
    item = BankItem(**OPEN, id="street", version=1, trait=trait, cuts=[5])
    result = Result(**dict(scored()), id="a", created_at=now(), updated_at=now())
    result.model = ModelName(name="en", version="1", construct=construct)
    result.scores = {trait: Score(value=9, low=7, high=10, scale=(0, 10))}
    result.flags = [Flag(code=flag, detail="Constructed.")]
    if rated:
        raters = {trait if rated == "the trait" else rated: "Ann"}
        result.settled = Settlement(raters=raters, machine_scores=result.scores)
    outcome = mark(item, result).item
    assert (outcome.category, outcome.credit) == expected
