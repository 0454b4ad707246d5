import jsonschema_rs

from speakscore.client import Client
from speakscore.ingest.app import create_app
from speakscore.responses import queries
from speakscore.runtime.bundle_check import check_bundle
from speakscore.settings.monitor import monitor_settings
from tests.support.banks import ok
from tests.support.live_api import live_api
from tests.support.phones import pronounced
from tests.support.raters import headers_for, rate
from tests.support.service import KEY, client_for
from tests.support.stored import finish, submit


def answered(store, assessment) -> str:
    submit(store)
    return finish(store, assessment)


def test_phones_reach_the_client_as_the_openapi_document_says_and_outlive_a_final_rating(api, store):
    answer = answered(store, assessment := pronounced())
    ok(rate(api, answer, "Ann", overall=3, final=True), 201)
    with live_api(create_app(store, check_bundle)) as url, Client(url, KEY) as client:
        for result in (client.get(answer), *client.results()):
            assert (result.revision, result.reading, result.feedback) == (
                2,
                assessment.reading,
                assessment.feedback,
            )
    document, body = api.app.openapi(), ok(api.get(f"/v1/responses/{answer}"))
    reply = document["paths"]["/v1/responses/{response_id}"]["get"]["responses"]["200"]
    schema = jsonschema_rs.validator_for(document | reply["content"]["application/json"]["schema"])
    assert schema.is_valid(body)
    body["reading"]["words"][0]["phones"][0]["score"] = "high"
    assert not schema.is_valid(body)


def test_a_blind_rater_sees_no_sounds(api, store, monkeypatch):
    monkeypatch.setattr(monitor_settings(), "audit_rate", 1)
    answer, ann = answered(store, pronounced()), headers_for(store, "rater", "Ann")
    assert ok(api.post("/v1/review/next", headers=ann))["blind"]
    seen = api.get(f"/v1/responses/{answer}", headers=ann)
    assert ok(seen)["id"] == answer
    assert not any(word in seen.text for word in ("phones", "stress", "sounds", "think"))


def test_a_page_of_long_answers_ends_early_and_the_next_goes_on(any_store, monkeypatch):
    monkeypatch.setattr(queries, "MAX_PAGE_PHONES", 60)
    ids, api = [answered(any_store, pronounced()) for _ in range(3)], client_for(any_store)
    ids.append(submit(any_store))
    first = ok(api.get("/v1/responses"))
    second = ok(api.get("/v1/responses", params={"cursor": first["next_cursor"]}))
    assert [[result["id"] for result in page["items"]] for page in (first, second)] == [ids[:0:-1], ids[:1]]
    assert second["next_cursor"] is None
    assert api.get("/v1/export").text.count("I think three bananas") == 3
