"""The page in Chromium, with a recording as its microphone. `finish` stands in for the workers."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from speakscore.audio import decoding
from speakscore.runtime.demonstration import BANK
from tests.support.banks import (
    BLANK,
    CHOICE,
    PATIENCE_MS,
    Taker,
    microphone_file,
    ok,
    pass_microphone_check,
    press,
    put_items,
)
from tests.support.browser import chromium
from tests.support.live_api import live_api
from tests.support.paths import ROOT
from tests.support.stored import finish, scored, unscorable, wav

MARKUP = "<img src=x onerror=alert(1)> & <b>bold</b>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(microphone=microphone_file(tmp_path_factory.mktemp("microphone"))) as launched:
        yield launched


@pytest.fixture
def url(api):
    with live_api(api.app) as address:
        yield address


@pytest.fixture
def page(browser, url):
    with browser.new_context(base_url=url, viewport={"width": 360, "height": 640}) as phone:
        phone.set_default_timeout(PATIENCE_MS)
        page, errors = phone.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []


def visit(page, taker: Taker) -> None:
    page.goto("/take#" + taker.link.partition("#")[2])


def shows(page, text: str) -> None:
    expect(page.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)


def test_a_whole_test_by_keyboard_on_a_phone(page, api, store):
    picture, sound = (
        ok(api.post("/v1/media", files={"file": data}), 201)["id"]
        for data in ((BANK.parent / "travel.png").read_bytes(), wav(seconds=0.3))
    )
    timed = BLANK | {"audio": sound, "preparation_s": 1, "answer_s": 2}
    put_items(
        api, {"choice": CHOICE | {"prompt": MARKUP, "picture": picture, "preparation_s": 600}, "day": timed}
    )
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["choice", "day"]})
    visit(page, taker)
    pass_microphone_check(page)

    for assessment, go_on in (
        (unscorable("technical"), "Try the question again"),
        (scored(choice=0), "Next question"),
    ):
        shows(page, "Time to prepare")
        shows(page, "Question 1 of 2")
        expect(page.locator("#prompt")).to_have_text(MARKUP)
        expect(page.locator("#picture")).to_have_js_property("naturalWidth", 720)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        press(page, "Start speaking now")
        press(page, "Finish my answer")
        shows(page, "It is being scored")
        finish(store, assessment)
        press(page, go_on)

    shows(page, "It is being scored")  # The sound and both timers have run out by themselves.
    samples = decoding.decode(api.get(f"/v1/responses/{finish(store, scored(said='Sunday'))}/audio").content)
    assert len(samples) > 16_000
    assert np.abs(samples).max() > 0.1
    shows(page, "You have finished")
    expect(page.locator("#figure")).to_have_text("50.0")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="full report").click()
    expect(opened.value.get_by_text("50.0 / 100")).to_have_css("font-size", "28px")


def test_a_reload_keeps_the_question_and_an_unsent_answer(page, api, store):
    put_items(api, {"day": BLANK | {"preparation_s": 600}})
    taker = Taker.start(api, store, {"mode": "adaptive", "max_items": 1, "max_exposure": 1})
    visit(page, taker)
    pass_microphone_check(page)
    shows(page, BLANK["text"])
    page.reload()
    pass_microphone_check(page, "Continue the test")

    page.route("**/answers/*", lambda route: route.abort())
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Start speaking now")
    press(page, "Finish my answer")
    shows(page, "The connection is down")
    page.reload()
    shows(page, "The connection is down")
    assert taker.report["status"] == "answering"

    page.unroute("**/answers/*")
    shows(page, "It is being scored")
    finish(store, scored(said="Saturday"))
    shows(page, "have not been calibrated")
    assert [(turn["state"], turn["showings"]) for turn in taker.report["turns"]] == [("scored", 2)]


def test_a_bad_link_and_a_barred_microphone_are_explained(page, api, store):
    page.goto("/take#unknown")
    shows(page, "This link is not valid")
    put_items(api, {"day": BLANK})
    taker = Taker.start(api, store, {"mode": "fixed", "items": ["day"]})
    page.add_init_script(
        "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'))"
    )
    visit(page, taker)
    press(page, "Check the microphone")
    shows(page, "Allow it in the address bar")
    assert taker.report["turns"] == []


def test_a_japanese_form_has_a_japanese_page_with_furigana(page, api, store):
    text = f"<ruby>今日<rp>(</rp><rt>きょう</rt><rp>)</rp></ruby>は＿＿です。{MARKUP}"
    put_items(
        api, {"day": BLANK | {"language": "ja", "text": text, "prompt": "Question", "preparation_s": 600}}
    )
    taker = Taker.start(api, store, {"mode": "fixed", "language": "ja", "items": ["day"]})
    visit(page, taker)
    press(page, "マイクを確認する")
    press(page, "テストを始める")
    shows(page, "問題 1 / 1")
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    expect(page.locator("#text ruby rt")).to_have_text("きょう")
    expect(page.locator("#text")).to_have_text(f"今日きょうは＿＿です。{MARKUP}")
    expect(page.locator("#prompt")).to_have_text("Question")
    press(page, "今すぐ話す")
    press(page, "答えを終わる")
    shows(page, "採点しています")
    finish(store, unscorable(language="ja"))
    shows(page, "1 問は課題に答えていないため")
    assert not re.search("[A-Za-z]", page.locator("body").inner_text())


def test_every_sentence_of_the_page_has_a_japanese_translation():
    folder = ROOT / "services/speakscore/ingest/candidate_page"
    catalogue = (folder / "ja.js").read_text("utf-8")
    for name in ("main.js", "microphone.js", "view.js"):
        sentences = re.findall(r'"([A-Z][a-z]* [^"]+)"', (folder / name).read_text("utf-8"))
        assert sentences
        assert [sentence for sentence in sentences if sentence not in catalogue] == []
