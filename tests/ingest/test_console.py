import base64
import re

import pytest
from playwright.sync_api import Page, expect

from speakscore.models import queries as bundles
from speakscore.records import Task
from speakscore.responses import queries as responses
from speakscore.result import (
    Feedback,
    Flag,
    GrammarNote,
    Insertion,
    Reading,
    ReadWord,
    SpokenWord,
    Transcript,
)
from speakscore.runtime.pipeline import extract
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from speakscore.scoring.stage import assess
from tests.support.banks import CHOICE, READING, Taker, ok, put_items
from tests.support.browser import RECORDED, WATCH_MICROPHONE
from tests.support.console import MARKUP, visit
from tests.support.raters import expire_claims, flagged_answer, key_for, reviewing
from tests.support.recordings import finish_next, more_is_stored
from tests.support.service import KEY, new_tenant
from tests.support.stored import failed, finish, result_of, scored, submit, unscorable, wav
from tests.support.traffic import add_model, check, marks_near, population, store_answers, store_ratings


def test_it_needs_a_key_and_shows_only_that_tenant(page, store):
    key = new_tenant(store, "other")["Authorization"].removeprefix("Bearer ")
    theirs = submit(store)
    page.goto("/")
    for attempt in ("wrong", key):
        page.get_by_label("API key").fill(attempt)
        page.get_by_role("button", name="Sign in").click()
        expect(
            page.get_by_text("key is not valid" if attempt == "wrong" else "nothing waiting")
        ).to_be_visible()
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
    store_ratings(store, ids, marks_near(answers, 2), "r2")
    for assessment in (scored(), unscorable()):
        submit(store)
        finish(store, assessment)
    check(store)

    visit(page, "overview")
    assert KEY not in page.url
    expect(page.get_by_text("1 unscorable, 0 failed")).to_be_visible()
    expect(page.get_by_role("img", name="Throughput").locator("rect:not(.hint)")).to_have_count(2)
    expect(page.get_by_role("img", name="reference against live")).to_have_count(6)
    expect(page.get_by_role("img", name="machine against human").locator("circle").first).to_be_visible()
    page.get_by_role("link", name="Agreement", exact=True).click()
    expect(page.get_by_role("row", name="Degradation in r")).to_contain_text("at least -0.10")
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
    expect(page.get_by_text(re.compile("None of .* has moved"))).to_be_visible()


def test_a_flagged_answer_is_heard_and_settled_from_the_queue(page, store, tmp_path):
    add_model(store, tmp_path)
    times = [("good", 0.0, 0.5, 9), ("fair", 0.55, 1.0, 6), (MARKUP, 1.8, 2.2, 2)]
    words = [
        SpokenWord(text=text, start_s=start, end_s=end, score=score) for text, start, end, score in times
    ]
    assessment = scored(
        needs_review=True,
        flags=[Flag(code="off_topic", detail=MARKUP)],
        measures={"wpsec": 2.5},
        feedback=Feedback(grammar=[GrammarNote(first_word=1, last_word=1, kind="word form")]),
    )
    one = submit(store, audio=SAMPLE.read_bytes(), speaker=MARKUP, task=Task(prompt=MARKUP))
    finish(store, assessment.model_copy(update={"transcript": Transcript(text="", words=words)}))

    visit(page, "review")
    page.get_by_role("row", name="off topic").get_by_role("link").click()
    expect(page.locator(".transcript > *")).to_have_text(["good", "fair", "word form", "0.8 s", MARKUP])
    expect(page.locator(".transcript .word")).to_have_class(["word good", "word warn grammar", "word bad"])
    expect(page.get_by_role("row", name="speed while speaking")).to_contain_text("2.5 words/s")
    expect(page.locator("audio")).to_have_js_property("readyState", 4)
    page.locator(".transcript .bad").click()
    assert page.locator("audio").evaluate("audio => audio.currentTime") >= 1.79

    page.get_by_label("Rater").fill("r1")
    page.get_by_role("button", name="Save rating").click()
    expect(page.get_by_role("alert")).to_contain_text("at least one trait")
    page.get_by_label("overall", exact=True).fill("4")
    page.get_by_role("button", name="Save rating").click()
    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert result_of(store, one).scores["overall"].value == 4
    page.get_by_role("link", name="Answers").click()
    page.get_by_role("row", name="overall 4.0").get_by_role("link").first.click()
    expect(page.get_by_text("settled by r1; machine 7.0")).to_be_visible()


def test_an_items_mark_is_shown(page, store, api):
    put_items(api, {"choice": CHOICE})
    one = submit(store, item_id="choice")
    finish(store, scored(choice=1))
    visit(page, f"answer?id={one}")
    expect(page.locator(".card", has_text="The item").locator("dd")).to_have_text(
        ["wrong", CHOICE["options"][1]]
    )


def test_a_reading_has_one_view_and_a_refused_one_shows_its_text(page, store, tmp_path):
    add_model(store, tmp_path)
    spoken = [
        SpokenWord(text=text, start_s=n, end_s=n + 0.9, score=2)
        for n, text in enumerate(["Good,", "um", "cat"])
    ]
    read = [ReadWord(text="good", score=9), ReadWord(text="gone", miscue="omitted")]
    read.append(ReadWord(text="cap", miscue="substituted", heard="cat"))
    reading = Reading(completeness=0.5, words=read, insertions=[Insertion(text="um", before=2)])
    one, other = (submit(store, task=Task(text="Good gone cap.")) for _ in "12")
    finish(
        store, scored(reading=reading).model_copy(update={"transcript": Transcript(text="", words=spoken)})
    )
    finish(store, unscorable("no_attempt", "wrong_text"))

    visit(page, f"answer?id={one}")
    kinds = ["word good", "word omitted", "word inserted", "word substituted"]
    expect(page.locator(".words:not(.key) .word")).to_have_class(kinds)
    expect(page.locator(".reading button")).to_have_text(["good", "+ um", "cap → cat"])
    assert set(kinds) < set(
        page.locator(".key span").evaluate_all("keys => keys.map((key) => key.className)")
    )

    visit(page, f"answer?id={other}")
    expect(page.get_by_text("Good gone cap.")).to_be_visible()
    page.get_by_label("Rater").fill("r1")
    page.get_by_label("overall", exact=True).fill("6")
    page.get_by_label("Final").check()
    page.get_by_role("button", name="Save rating").click()
    expect(page.get_by_text("The machine gave no score (wrong text)")).to_be_visible()
    expect(page.locator(".card", has_text="History").locator("td:last-child")).to_have_text(
        ["wrong text", "overall 6.0"]
    )
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("final rating removed")).to_be_visible()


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
    expect(page.locator(".scores .tile")).to_have_count(len(assessment.scores))
    expect(page.locator(".reading button")).to_have_text([word.text for word in assessment.reading.words])


def test_a_bad_file_is_refused_with_the_cause(page):
    visit(page, "try")
    page.locator("[type=file]").set_input_files(
        {"name": "a.wav", "mimeType": "audio/wav", "buffer": b"words"}
    )
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_role("alert")).to_contain_text("audio")


# Lets a test close the page's sockets, and make new ones fail as they do behind a proxy that blocks them.
WATCH_SOCKETS = """{
    window.sockets = [];
    window.WebSocket = class extends WebSocket {
        constructor(url, protocols) {
            super(url, protocols);
            sockets.push(this);
            if (window.blocked) this.close();
        }
    };
}"""


@pytest.mark.parametrize("socket", ["dropped", "blocked half way", "blocked"])
def test_a_recording_is_streamed_or_else_uploaded_whole(page, api, store, socket):
    page.add_init_script(WATCH_MICROPHONE + WATCH_SOCKETS)
    visit(page, "try")
    page.get_by_text("More about an open answer").click()
    for label, typed in (("Topic", "Trains"), ("Sample answers", "One, two.\n\nThree."), ("Seconds", "45")):
        page.get_by_label(label).fill(typed)
    page.evaluate("(socket) => { window.blocked = socket === 'blocked' }", socket)
    page.get_by_role("button", name="Record").dblclick()
    expect(page.locator(".recording")).to_be_visible()
    if socket != "blocked":
        more_is_stored(store)
        page.evaluate("(socket) => { window.blocked = socket !== 'dropped'; sockets[0].close() }", socket)
    page.wait_for_function("() => pieces.length > 4")
    if socket == "dropped":
        more_is_stored(store)
    page.get_by_role("button", name="Stop and score").click()
    answer = finish_next(store, unscorable())
    expect(page.locator("main .banner")).to_contain_text("no speech")

    with store.read() as conn:
        response = responses.get(conn, "default", answer)
    task = response.task
    assert (task.topic, task.samples, task.answer_s) == ("Trains", ("One, two.", "Three."), 45)
    assert store.blobs.get(response.audio_key) == bytes(page.evaluate(RECORDED))
    assert [result["id"] for result in api.get("/v1/responses").json()["items"]] == [answer]
    assert page.evaluate("tracks.map((track) => track.readyState)") == ["ended"]


def test_a_test_that_faults_ended_is_reopened(page, api, store):
    put_items(api, {"read": READING})
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["read"], "retries": 1})
    taker.answer(*[unscorable("technical", "no_signal")] * 2)
    visit(page, f"test?id={taker.id}")
    expect(page.locator("main .banner")).to_contain_text("Technical faults ended the test")
    page.get_by_role("button", name="Reopen the test").click()
    taker.link = page.get_by_label("Give the candidate this link").input_value()
    assert taker.step()["retry"] == "no_signal"


# The least contrast of any badge's text with its background, as WCAG defines it.
LEAST_CONTRAST = """badges => Math.min(...badges.map((badge) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    const [text, ground] = ["color", "backgroundColor"].map((part) => {
        canvas.fillStyle = getComputedStyle(badge)[part];
        canvas.fillRect(0, 0, 1, 1);
        const levels = [...canvas.getImageData(0, 0, 1, 1).data];
        const [r, g, b] = levels.map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    });
    return Math.max(text / ground, ground / text);
}))"""


def test_on_a_phone_a_candidate_is_found_reported_on_and_erased(page, store, api):
    ids = [submit(store, speaker=f"Cand-17{MARKUP}", group="es", metadata={"seat": MARKUP}) for _ in "123"]
    for assessment in (scored(said="long " * 50, needs_review=True), unscorable(), failed()):
        finish(store, assessment)
    ok(api.post("/v1/tests/collect", json={"responses": ids[:2], "pass_mark": 50}), 201)
    page.set_viewport_size({"width": 360, "height": 640})
    visit(page, "answers")
    page.get_by_label("Speaker").fill("cand-1 ")
    page.get_by_label("From").fill("2020-01-01")
    with page.expect_response("**/v1/responses?*speaker_contains*"):
        page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(3)
    expect(page.get_by_label("From")).to_be_focused()
    assert page.evaluate(
        "[...document.querySelectorAll('html, .scroll')].every((n) => n.scrollWidth <= n.clientWidth)"
    )
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.locator(".badge").evaluate_all(LEAST_CONTRAST) >= 4.5

    page.locator("tbody a").first.click()
    expect(page.locator(".card", has_text="The candidate").locator("dd")).to_contain_text(
        ["Cand-17", "es", MARKUP]
    )
    page.get_by_role("button", name="Requeue").click()
    expect(page.get_by_text("Scoring…")).to_be_visible()
    page.get_by_role("link", name="Tests").click()
    page.get_by_role("row", name="provisional").get_by_role("link").first.click()
    expect(page.locator("main .banner")).to_contain_text("1 answer is flagged")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Printable report").click()
    expect(opened.value.get_by_text("Not passed")).to_have_css("font-size", "28px")
    expect(opened.value.get_by_text(f"Candidate Cand-17{MARKUP}")).to_be_visible()

    page.get_by_role("link", name="Cand-17").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Erase this candidate").click()
    expect(page.get_by_text("No answer or test names its speaker")).to_be_visible()


def mark(page: Page, value: str) -> None:
    page.get_by_label("overall", exact=True).fill(value)
    page.get_by_role("button", name="Save rating").click()


def opens(page: Page, response_id: str) -> None:
    expect(page.get_by_role("heading", name=response_id)).to_be_visible()


def start_rating(page: Page, key: str) -> Page:
    visit(page, "review", key)
    page.get_by_role("button", name="Rate the next answer").click()
    return page


def test_two_raters_get_different_answers_and_a_late_save_changes_nothing(new_page, store, api, tmp_path):
    add_model(store, tmp_path)
    first, second, third = (flagged_answer(store, speaker="Jane Roe") for _ in "123")
    ann_key = key_for(store, "rater", "Ann")
    ann = start_rating(new_page(), ann_key)
    opens(ann, first)
    bob = start_rating(new_page(), key_for(store, "rater", "Bob"))
    opens(bob, second)
    expect(ann.locator("nav a")).to_have_text(["Review"])
    expect(ann.locator("audio")).to_have_js_property("readyState", 4)
    assert "Jane" not in ann.content()

    # Bob neither returns to what he rated without Final, nor to what he skipped.
    bob.get_by_label("Final").uncheck()
    mark(bob, "5,5")
    expect(bob.locator("#notices")).to_have_text("Saved: overall 5.5.")
    opens(bob, third)
    expire_claims(store)
    bob.get_by_role("button", name="Skip").click()
    opens(bob, first)
    mark(bob, "8")
    expect(bob.get_by_role("heading", name="Review queue")).to_be_visible()

    mark(ann, "3")
    expect(ann.locator("#notices")).to_contain_text("Not saved")
    assert result_of(store, first).scores["overall"].value == 8
    ann.get_by_role("button", name="Rate the next answer").click()
    opens(ann, second)
    ok(api.delete(f"/v1/keys/{ann_key.split('_')[1]}"), 204)
    mark(ann, "4")
    expect(ann.get_by_role("alert")).to_contain_text("revoked")
    ann.get_by_label("API key").fill(key_for(store, "rater", "Ann"))
    ann.keyboard.press("Enter")
    expect(ann.get_by_label("overall", exact=True)).to_have_value("4")


def test_audit_answers_are_rated_blind_one_after_another_and_then_by_a_second_rater(
    new_page, store, tmp_path
):
    ids = store_answers(store, add_model(store, tmp_path), population(1, 2, 1), lottery=0.0)
    for one in ids:
        store.blobs.put(responses.audio_key("default", one), wav())
    with reviewing(double_rating_rate=0.5):
        visit(page := new_page(), "review?why=audit")
        page.locator("tbody a").first.click()
        opens(page, ids[0])
        expect(page.locator(".scores")).to_have_count(0)
        for rater, value, cause in (
            (" ", "6", "Give your name"),
            ("r1", "x", "not a number"),
            ("r1", "60", "0 to 10"),
        ):
            page.get_by_label("Rater").fill(rater)
            mark(page, value)
            expect(page.get_by_role("alert")).to_contain_text(cause)
        page.get_by_label("Comment").fill(MARKUP)
        page.get_by_role("link", name="Show them").click()
        expect(page.locator(".scores")).to_have_count(1)
        expect(page.get_by_label("Comment")).to_have_value(MARKUP)
        for one in ids:
            opens(page, one)
            mark(page, "6")
        expect(page.get_by_role("link", name="Second rating 2")).to_be_visible()

        second = start_rating(new_page(), key_for(store, "rater", "r2"))
        for one, value in zip(ids, ("2", "5"), strict=True):
            opens(second, one)
            expect(second.locator(".scores, table, [name=final]")).to_have_count(0)
            mark(second, value)
        expect(second.get_by_role("link", name="Third rating 1")).to_be_visible()
    page.get_by_role("link", name="Raters").click()
    expect(page.get_by_role("row", name="r2")).to_contain_text("+1.25")
    assert [result_of(store, one).revision for one in ids] == [1, 1]


def test_the_api_documentation_needs_no_internet_and_its_upload_form_works_as_it_is(page, store):
    page.goto("/docs")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".modal-ux input").fill(KEY)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close").click()
    upload = page.locator("[id$=-submit_response]")
    upload.get_by_role("button").first.click()
    upload.get_by_role("button", name="Try it out").click()
    upload.locator("[type=file]").set_input_files(SAMPLE)
    with page.expect_response("**/v1/responses*") as reply:
        upload.get_by_role("button", name="Execute").click()
    assert reply.value.status == 202, reply.value.text()
    with store.read() as conn:
        response = responses.get(conn, "default", reply.value.json()["id"])
    assert (response.task, response.speaker, response.metadata) == (Task(), None, {})
