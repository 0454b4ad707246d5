"""The page in Chromium, with a recording as its microphone, and in Firefox.

`finish` stands in for the workers. Times are long, and a test moves the server's clock to pass them.
"""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from speakscore.audio.decoding import decode
from speakscore.runtime.demonstration import BANK
from tests.support.accessibility import accessibility_faults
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
from tests.support.browser import RECORDED, WATCH_MICROPHONE, chromium
from tests.support.firefox import firefox
from tests.support.live_api import live_api
from tests.support.paths import ROOT
from tests.support.proxy import TlsProxy
from tests.support.recordings import finish_next, more_is_stored
from tests.support.servers import eventually
from tests.support.stored import finish, scored, unscorable, wav

MARKUP = "<img src=x onerror=alert(1)> & <b>bold</b>"
LONG = {"preparation_s": 600, "answer_s": 540}
PORTRAIT, LANDSCAPE = {"width": 360, "height": 640}, {"width": 640, "height": 360}
# The ids of the elements that are not wholly on the screen, or that something covers.
OUT_OF_VIEW = """elements => elements.filter((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const points = [[x, top + 1], [x, bottom - 1], [right - 9, y]];
    return !points.every((point) => element.contains(document.elementFromPoint(...point)));
}).map((element) => element.id || element.textContent)"""
# Presses whatever has the focus, a second after the recording has started.
PRESS_LATE = """new MutationObserver((_, observer) => {
    if (document.querySelector("#phase").textContent !== "Recording") return;
    observer.disconnect();
    setTimeout(() => (document.activeElement.click(), (window.pressed = true)), 1000);
}).observe(document.querySelector("#phase"), { childList: true })"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(microphone=microphone_file(tmp_path_factory.mktemp("microphone"))) as launched:
        yield launched


@pytest.fixture
def url(api, monkeypatch):
    with live_api(api.app) as address:
        monkeypatch.setenv("SPEAKSCORE_PUBLIC_URL", address)
        yield address
        api.app.state.waiter.closing = True  # or it waits for the pages' long polls


@pytest.fixture
def proxy(url, monkeypatch, request):
    with TlsProxy(url, websockets=getattr(request, "param", True)) as running:
        monkeypatch.setenv("SPEAKSCORE_PUBLIC_URL", running.url)
        yield running


@pytest.fixture
def page(browser, url):
    errors = []
    with browser.new_context(viewport=PORTRAIT, ignore_https_errors=True) as phone:
        phone.set_default_timeout(PATIENCE_MS)
        phone.add_init_script(WATCH_MICROPHONE)
        phone.on("weberror", lambda error: errors.append(error.error))
        phone.on("dialog", lambda dialog: dialog.accept())
        yield phone.new_page()
    assert errors == []


@pytest.fixture
def start(api, store, url):
    def started(*items: dict, **form) -> Taker:
        put_items(api, bank := {f"item-{number}": LONG | item for number, item in enumerate(items)})
        return Taker.start(api, store, {"mode": "fixed", "items": list(bank)} | form)

    return started


def shows(page, text: str) -> None:
    expect(page.get_by_text(text).first).to_be_visible(timeout=PATIENCE_MS)


def seconds_left(page, phase: str) -> int:
    expect(page.locator("#clock:visible #phase")).to_have_text(phase, timeout=PATIENCE_MS)
    minutes, seconds = page.locator("#seconds").inner_text().split(":")
    return 60 * int(minutes) + int(seconds)


def join(page, taker: Taker) -> None:
    """Open a test whose first question is under way, which saves the microphone check."""
    ok(taker.api.post("/take/api/next", headers=taker.token))
    ok(taker.api.put("/take/api/clock/1?running=true", headers=taker.token))
    page.goto(taker.link)
    press(page, "Continue the test")


def speak(page) -> None:
    press(page, "Start speaking now")
    press(page, "Finish my answer")


def seconds(audio: bytes) -> float:
    return len(decode(audio)) / 16_000


def test_a_whole_test_by_keyboard_on_a_phone(page, api, store, start):
    picture, sound = (
        ok(api.post("/v1/media", files={"file": data}), 201)["id"]
        for data in ((BANK.parent / "travel.png").read_bytes(), wav(seconds=1))
    )
    options = [*CHOICE["options"], "I would like to buy a return ticket to the airport, please."]
    choice = CHOICE | {"prompt": f"{MARKUP} {CHOICE['prompt']}", "options": options}
    timed = BLANK | {"audio": sound, "preparation_s": 1, "answer_s": 3}
    taker = start(choice | {"picture": picture, "audio": sound}, timed, title="Spring placement")
    page.goto(taker.link)
    shows(page, "Check your microphone")
    assert accessibility_faults(page) == []
    pass_microphone_check(page)

    shows(page, "Question 1 of 2")
    expect(page.locator("#prompt")).to_have_text(choice["prompt"])
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 720)
    for size, colours in ((LANDSCAPE, "dark"), (PORTRAIT, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=colours)
        needed = page.locator("#title, h1, #prompt, #picture, #player, #options li, #seconds, button")
        assert needed.evaluate_all(OUT_OF_VIEW) == []
        assert accessibility_faults(page) == []
    speak(page)
    shows(page, "Your answer is saved")
    assert taker.recording(1) == bytes(page.evaluate(RECORDED))

    # The first answer has no score yet. The second question's sound is paused, and its timers run out.
    page.evaluate("player.onplay = () => player.pause()")
    page.evaluate(PRESS_LATE)
    press(page, "Next question")
    shows(page, "It is being scored")
    assert page.evaluate("pressed")
    assert seconds(taker.recording(2)) > 2
    assert np.abs(decode(taker.recording(2))).max() > 0.1

    finish(store, scored(choice=0))
    finish(store, scored(said="Sunday"))
    shows(page, "You have finished")
    expect(page.locator("#figure")).to_have_text("50.0")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="full report").click()
    expect(opened.value.get_by_text("50.0 / 100")).to_have_css("font-size", "28px")
    assert accessibility_faults(page) == []

    taker.expire()
    page.goto(taker.link.replace("#", "/"))
    shows(page, "You have finished")
    shows(page, "ask the organiser for your result")


def test_faults_are_named_and_a_test_that_they_end_is_reopened(page, api, store, start):
    taker = start(BLANK, retries=1)
    join(page, taker)
    shows(page, "Time to prepare")
    page.evaluate("tracks[0].enabled = false")
    press(page, "Start speaking now")
    shows(page, "No sound is coming from the microphone")
    assert accessibility_faults(page) == []
    press(page, "Finish my answer")
    finish_next(store, unscorable("technical", "no_signal"))
    assert np.abs(decode(taker.recording(1))).max() < 1e-4
    shows(page, "See that it is not muted")

    page.evaluate("tracks[0].enabled = true")
    press(page, "Try the question again")
    shows(page, "This question comes again")
    speak(page)
    finish_next(store, unscorable("technical", "too_quiet"))
    for told in ("Technical faults stopped the test", "Speak up", "last answer could not be used", "reopen"):
        shows(page, told)
    assert taker.report["needs_review"]

    page.goto(ok(api.post(f"/v1/tests/{taker.id}/link", json={}))["link"])
    shows(page, "Try the question again")


def test_a_late_fault_is_told_and_an_answer_outlasts_its_link(page, store, start):
    taker = start(BLANK, BLANK, BLANK, retries=1)
    join(page, taker)
    speak(page)
    shows(page, "Your answer is saved")
    finish(store, unscorable("technical", "too_noisy"))
    shows(page, "too much noise")
    press(page, "Try the question again")
    speak(page)
    finish_next(store, unscorable("technical", "too_quiet"))
    for told in ("That answer could not be used", "Speak up", "Question 2 of 3"):
        shows(page, told)

    press(page, "Next question")
    press(page, "Start speaking now")
    more_is_stored(store)
    taker.expire()
    press(page, "Finish my answer")
    for told in ("The time for this test is up", "What you said is saved"):
        shows(page, told)
    assert taker.recording(3) == bytes(page.evaluate(RECORDED))


def test_a_reload_keeps_what_was_said_and_gains_no_time(page, store, start):
    taker = start(BLANK, BLANK)
    page.goto(taker.link)
    pass_microphone_check(page)
    eventually(lambda: (taker.step()["clock"] or {}).get("running"))
    taker.pass_time(200)
    page.reload()
    press(page, "Continue the test")
    assert 300 < seconds_left(page, "Time to prepare") <= 400

    press(page, "Start speaking now")
    more_is_stored(store)
    taker.pass_time(200)
    page.reload()
    press(page, "Continue my answer")
    assert 240 < seconds_left(page, "Recording") <= 340
    more_is_stored(store)

    page.close()
    taker.pass_time(340)
    page = page.context.new_page()
    page.goto(taker.link)
    for told in ("Your answer is saved", "The recording was interrupted", "Question 2 of 2"):
        shows(page, told)
    assert seconds(taker.recording(1)) > 0.5
    finish(store)
    assert [(turn["flags"], turn["showings"]) for turn in taker.report["turns"]] == [(["interrupted"], 3)]


def test_a_lost_reply_or_microphone_costs_no_time(page, store, start):
    def lose_the_reply(route):
        route.fetch()
        taker.pass_time(200)
        route.abort()

    def unplug_for_a_while(phase: str, most_s: int) -> None:
        page.evaluate("tracks.at(-1).stop()")
        shows(page, "The microphone stopped working")
        taker.pass_time(200)
        pass_microphone_check(page, "Continue the test")
        assert seconds_left(page, phase) > most_s - 100

    taker = start(BLANK)
    page.route("**/next", lose_the_reply, times=1)
    page.goto(taker.link)
    pass_microphone_check(page)
    assert seconds_left(page, "Time to prepare") > 500
    unplug_for_a_while("Time to prepare", 600)
    press(page, "Start speaking now")
    more_is_stored(store)
    unplug_for_a_while("Recording", 540)
    press(page, "Finish my answer")
    shows(page, "It is being scored")
    assert seconds(taker.recording(1)) > seconds(bytes(page.evaluate(RECORDED))) + 0.2


def test_a_second_tab_is_told(page, store, start):
    taker, second, third = start(BLANK), page.context.new_page(), page.context.new_page()
    for tab in (page, second):
        join(tab, taker)
        shows(tab, "Time to prepare")
    press(page, "Start speaking now")
    more_is_stored(store)
    third.goto(taker.link)
    shows(third, "This question is open in another tab")
    press(page, "Finish my answer")
    shows(page, "It is being scored")

    press(second, "Start speaking now")
    shows(second, "This tab's was not saved")
    assert taker.recording(1) == bytes(page.evaluate(RECORDED))
    shows(third, "It is being scored")


@pytest.mark.parametrize("proxy", [True, False], ids=["streamed", "uploaded"], indirect=True)
def test_behind_a_tls_proxy_that_restarts_no_byte_is_lost(page, store, start, proxy):
    taker, sockets = start(BLANK), []
    page.on("websocket", lambda socket: sockets.append(socket))
    join(page, taker)
    press(page, "Start speaking now")
    more_is_stored(store)
    proxy.kill()
    proxy.start()
    more_is_stored(store)
    more_is_stored(store)
    press(page, "Finish my answer")
    shows(page, "It is being scored")
    assert taker.recording(1) == bytes(page.evaluate(RECORDED))
    assert not taker.step()["interrupted"]
    assert len(sockets) > 1 if proxy.websockets else 200 in proxy.statuses("/audio")


def test_an_answer_that_was_given_offline_is_sent_after_a_reload(page, store, start, proxy):
    taker = start(BLANK)
    join(page, taker)
    shows(page, "Time to prepare")
    proxy.kill()
    speak(page)
    for told in ("Sending your answer", "The connection is down"):
        shows(page, told)
    recorded = bytes(page.evaluate(RECORDED))
    page.evaluate(
        "import('./take/outbox.js').then((outbox) => outbox.leftBehind(''))"
    )  # waits for its writes
    page.close()
    proxy.start()
    page = page.context.new_page()
    page.goto(taker.link)
    shows(page, "It is being scored")
    assert (taker.recording(1), taker.step()["interrupted"]) == (recorded, False)


def test_an_answer_that_a_proxy_refuses_is_kept_and_sent_again(page, start):
    taker = start(BLANK)
    page.route_web_socket("**/stream", lambda socket: socket.close())
    page.route(re.compile("state=ended"), lambda route: route.fulfill(status=404), times=1)
    join(page, taker)
    speak(page)
    press(page, "Continue here")
    shows(page, "It is being scored")
    assert (taker.recording(1), taker.step()["interrupted"]) == (bytes(page.evaluate(RECORDED)), False)


def test_a_bad_link_and_a_barred_microphone_are_explained(page, url, start):
    page.goto(f"{url}/take/unknown")
    shows(page, "This link is not valid")
    taker = start(BLANK)
    page.add_init_script(
        "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'))"
    )
    page.goto(taker.link)
    press(page, "Check the microphone")
    shows(page, "Allow it in the address bar")
    assert taker.report["turns"] == []


def test_in_firefox_behind_a_tls_proxy(store, start, proxy):
    taker = start(BLANK, BLANK)
    with firefox() as page:
        page.get(taker.link)
        page.execute_script(WATCH_MICROPHONE)
        for label in ("Check the microphone", "Start the test", "Start speaking now"):
            page.press(label)
        more_is_stored(store)
        proxy.kill()
        proxy.start()
        page.press("Finish my answer")
        page.shows("Your answer is saved")
        assert taker.recording(1) == bytes(page.execute_script(f"return {RECORDED}"))

        for label in ("Next question", "Start speaking now"):
            page.press(label)
        more_is_stored(store)
        page.refresh()
        for label in ("Continue my answer", "Finish my answer"):
            page.press(label)
        page.shows("The recording was interrupted")
        for _ in range(2):
            finish(store, scored(said="Saturday"))
        page.shows("100.0")
    assert 101 in proxy.statuses("/stream")
    assert min(np.abs(decode(taker.recording(turn))).max() for turn in (1, 2)) > 0.05


def test_a_japanese_form_has_a_japanese_page_with_furigana(page, store, start):
    text = f"<ruby>今日<rp>(</rp><rt>きょう</rt><rp>)</rp></ruby>は＿＿です。{MARKUP}"
    page.goto(start(BLANK | {"language": "ja", "text": text, "prompt": "Question"}, language="ja").link)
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
    ingest = ROOT / "services/speakscore/ingest"
    catalogue = (ingest / "candidate_page/ja.js").read_text("utf-8")
    scripts = [ingest / f"candidate_page/{name}.js" for name in ("main", "asking", "check", "view")]
    for path in (*scripts, ingest / "recorder/microphone.js"):
        sentences = re.findall(r'"([A-Z][a-z]* [^"]+)"', path.read_text("utf-8"))
        assert sentences
        assert [sentence for sentence in sentences if f'"{sentence}"' not in catalogue] == []
