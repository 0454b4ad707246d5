import base64
from collections.abc import Iterator

import pytest
from playwright.sync_api import Page, expect

from speakscore.audio.decoding import decode
from speakscore.ingest.app import create_app
from speakscore.models import queries as bundles
from speakscore.records import Task
from speakscore.responses import queries as responses
from speakscore.result import Flag, Insertion, Reading, ReadWord, SpokenWord, Transcript
from speakscore.runtime.bundle_check import check_bundle
from speakscore.runtime.pipeline import extract
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from speakscore.scoring.stage import assess
from tests.support.banks import CHOICE, put_items
from tests.support.browser import chromium
from tests.support.live_api import live_api
from tests.support.service import KEY, new_tenant
from tests.support.stored import finish, result_of, scored, submit, unscorable, wav
from tests.support.traffic import add_model, check, marks_near, population, store_answers, store_ratings

MARKUP = "<img src=x>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    microphone = tmp_path_factory.mktemp("microphone") / "noise.wav"
    microphone.write_bytes(wav(seconds=2))
    with chromium(microphone) as running:
        yield running


@pytest.fixture
def page(browser, store) -> Iterator[Page]:
    """Every test also checks that no script failed, nothing was blocked and nothing came from elsewhere."""
    faults, addresses = [], []
    with live_api(create_app(store, check_bundle)) as url, browser.new_context(base_url=url) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
        assert page.locator("main img").count() == 0
    assert (
        faults + [address for address in addresses if not address.startswith((url, "blob:", "data:"))] == []
    )


def visit(page: Page, place: str) -> None:
    page.goto(f"/console#key={KEY}")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    page.goto(f"/console#/{place}")


def test_it_needs_a_key_and_shows_only_that_tenant(page, store):
    key = new_tenant(store, "other")["Authorization"].removeprefix("Bearer ")
    theirs = submit(store)
    page.goto("/")
    for attempt in ("wrong", key):
        page.get_by_label("API key").fill(attempt)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text("valid API key" if attempt == "wrong" else "nothing waiting")).to_be_visible()
    expect(page.get_by_text("The monitor has not reported")).to_be_visible()
    page.goto(f"/console#/answer?id={theirs}")
    expect(page.get_by_role("alert")).to_contain_text("There is no answer")
    page.get_by_role("button", name="Sign out").click()
    page.reload()
    expect(page.get_by_label("API key")).to_be_visible()


def test_the_pictures_of_speed_drift_and_agreement(page, store, tmp_path):
    bundle, answers = add_model(store, tmp_path), population(1, shift={"snr_db": -3})
    ids = store_answers(store, bundle, answers, item_id=MARKUP, group=MARKUP)
    store_ratings(store, ids, marks_near(answers, 1))
    for assessment in (scored(), unscorable()):
        submit(store)
        finish(store, assessment)
    check(store)

    visit(page, "overview")
    assert KEY not in page.url
    expect(page.get_by_text("1 unscorable, 0 failed")).to_be_visible()
    expect(page.get_by_role("img", name="Throughput").locator("rect:not(.hint)")).to_have_count(2)
    expect(page.get_by_role("img", name="reference against live")).to_have_count(5)
    expect(page.get_by_role("img", name="machine against human").locator("circle").first).to_be_visible()
    page.get_by_role("link", name="Agreement", exact=True).click()
    expect(page.get_by_text(f"SMD for {MARKUP}")).to_be_visible()
    page.get_by_role("link", name="Drift", exact=True).click()
    expect(page.get_by_role("row", name=MARKUP)).to_contain_text("(lower)")

    page.get_by_text("Pin a period").click()
    page.get_by_label("From").fill("2020-01-01T00:00")
    page.get_by_label("To", exact=True).fill("2999-01-01T00:00")
    page.get_by_role("button", name="Pin").click()
    expect(page.get_by_text("yet to check")).to_be_visible()
    store_answers(store, bundle, population(2, shift={"snr_db": -3}))
    check(store)
    expect(page.get_by_text("None of 5 features has moved")).to_be_visible()


def test_a_flagged_answer_is_heard_and_settled_from_the_queue(page, store, tmp_path):
    add_model(store, tmp_path)
    times = [("good", 0.0, 0.5, 9), ("fair", 0.55, 1.0, 6), (MARKUP, 1.8, 2.2, 2)]
    words = [
        SpokenWord(text=text, start_s=start, end_s=end, score=score) for text, start, end, score in times
    ]
    read = [ReadWord(text="good", score=9), ReadWord(text="gone", miscue="omitted")]
    assessment = scored(
        needs_review=True,
        flags=[Flag(code="off_topic", detail=MARKUP)],
        measures={"wpsec": 2.5},
        reading=Reading(completeness=0.5, words=read, insertions=[Insertion(text="fair", before=2)]),
    )
    one = submit(store, audio=SAMPLE.read_bytes(), speaker=MARKUP, task=Task(prompt=MARKUP))
    finish(store, assessment.model_copy(update={"transcript": Transcript(text="", words=words)}))

    visit(page, "review")
    page.get_by_role("row", name="off topic").get_by_role("link").click()
    expect(page.locator(".transcript > *")).to_have_text(["good", "fair", "0.8 s", MARKUP])
    expect(page.locator(".transcript .word")).to_have_class(["word good", "word warn", "word bad"])
    expect(page.locator(".reading .omitted")).to_have_text("gone")
    expect(page.get_by_role("row", name="speed while speaking")).to_contain_text("2.5 words/s")
    expect(page.locator("audio")).to_have_js_property("readyState", 4)
    page.locator(".transcript .bad").click()
    assert page.locator("audio").evaluate("audio => audio.currentTime") >= 1.79

    page.get_by_label("Rater").fill("r1")
    page.get_by_role("button", name="Save rating").click()
    expect(page.get_by_role("alert")).to_contain_text("at least one trait")
    page.get_by_role("spinbutton", name="overall").fill("4")
    page.get_by_role("button", name="Save rating").click()
    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert result_of(store, one).scores["overall"].value == 4
    page.get_by_role("link", name="Answers").click()
    page.get_by_role("row", name="overall 4.0").get_by_role("link").click()
    expect(page.get_by_text("settled by r1; machine 7.0")).to_be_visible()


def test_an_items_mark_is_shown(page, store, api):
    put_items(api, {"choice": CHOICE})
    one = submit(store, item_id="choice")
    finish(store, scored(choice=1))
    visit(page, f"answer?id={one}")
    expect(page.locator(".card", has_text="The item").locator("dd")).to_have_text(
        ["wrong", CHOICE["options"][1]]
    )


def test_audit_answers_are_rated_blind_one_after_another(page, store, tmp_path):
    ids = store_answers(store, add_model(store, tmp_path), population(1, 2, 1), lottery=0.0)
    for one in ids:
        store.blobs.put(responses.audio_key("default", one), wav())
    visit(page, "review?why=audit")
    page.locator("tbody a").first.click()
    for one in ids:
        expect(page.get_by_role("heading", name=one)).to_be_visible()
        expect(page.locator(".scores")).to_have_count(0)
        page.get_by_label("Rater").fill("r1")
        page.get_by_role("spinbutton", name="overall").fill("6")
        page.get_by_role("button", name="Save rating").click()
    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert [result_of(store, one).revision for one in ids] == [1, 1]


def sent(page: Page, store) -> tuple[responses.Response, bytes]:
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_text("Scoring…")).to_be_visible()
    with store.read() as conn:
        response = responses.get(conn, "default", page.url.split("id=")[1])
    return response, store.blobs.get(response.audio_key)


def test_a_dropped_file_gets_its_score(page, store):
    visit(page, "try")
    transfer = page.evaluate_handle(
        """data => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], "sample"));
            return transfer;
        }""",
        base64.b64encode(SAMPLE.read_bytes()).decode(),
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": transfer})
    page.get_by_label("Text that was read").fill(SAMPLE_TEXT)
    response, audio = sent(page, store)
    with store.read() as conn:
        stored = bundles.by_id(conn, response.bundle_id)
    assessment = assess(
        *extract(audio, response.task, stored.recipe()), response.task, bundles.load(store, stored.id)
    )
    finish(store, assessment)
    expect(page.locator(".scores .tile")).to_have_count(4)
    expect(page.locator(".transcript .word")).to_have_text(
        [word.text for word in assessment.transcript.words]
    )


def test_a_recording_is_sent_and_a_bad_file_is_refused_with_the_cause(page, store):
    visit(page, "try")
    page.locator("[type=file]").set_input_files(
        {"name": "a.wav", "mimeType": "audio/wav", "buffer": b"words"}
    )
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_role("alert")).to_contain_text("audio")
    page.get_by_role("button", name="Record").click()
    expect(page.locator(".recording")).to_be_visible()
    page.wait_for_timeout(1500)
    page.get_by_role("button", name="Stop").click()
    assert decode(sent(page, store)[1]).size > 0
    finish(store, unscorable())
    expect(page.locator(".banner")).to_contain_text("no speech")
