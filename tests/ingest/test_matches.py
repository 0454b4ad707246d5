import pytest
from playwright.sync_api import expect

from speakscore.audio.decoding import decode
from speakscore.integrity import texts
from speakscore.responses import erasure
from speakscore.result import Flag
from tests.support.compared import SCRIPT
from tests.support.console import MARKUP, visit
from tests.support.raters import headers_for, key_for
from tests.support.stored import finish, scored, submit, wav

TIMES = {"detail": "Constructed.", "start_s": 1, "end_s": 1.5}
OTHER_TIMES = {"other_start_s": 2, "other_end_s": 2.5}
NAME = "Jane Roe"


@pytest.fixture
def pair(store):
    """An original, and an answer with every flag that points at two things."""
    texts.put(store, "default", {"essay": texts.Text(text=f"{MARKUP} {SCRIPT}")})
    submit(store, audio=wav(1, 3), speaker=NAME)
    original = finish(store)
    submit(store, audio=wav(2, 3), speaker="b")
    flags = [
        Flag(code="second_speaker", **TIMES, **OTHER_TIMES),
        Flag(code="duplicate_audio", other_id=original, **TIMES, **OTHER_TIMES),
        Flag(code="memorised", listed_text="essay", **TIMES),
    ]
    return original, finish(store, scored(needs_review=True, flags=flags))


def test_a_rater_gets_the_matching_part_and_nothing_else_of_the_other_answer(api, store, pair):
    (original, copy), ann = pair, headers_for(store, "rater", "Ann")
    path = f"/v1/responses/{copy}/matching-audio"
    assert api.get(path, headers=ann).status_code == 403
    api.post("/v1/review/next", headers=ann)
    part = decode(api.get(path, headers=ann).content)
    assert part == pytest.approx(decode(wav(1, 3))[32_000:40_000], abs=1.01 / 2**15)
    for route in ("", "/audio", "/matching-audio"):
        assert api.get(f"/v1/responses/{original}{route}", headers=ann).status_code == 403
    assert NAME not in api.get(f"/v1/responses/{copy}", headers=ann).text


def test_a_submit_key_is_not_given_the_id_that_would_open_the_other_result(api, store, pair):
    original, copy = pair
    assert original in api.get(f"/v1/responses/{copy}").text
    reply = api.get(f"/v1/responses/{copy}", headers=headers_for(store, "submit"))
    assert "duplicate_audio" in reply.text and original not in reply.text


def test_an_answer_without_such_a_flag_has_no_match(api, pair):
    for part in ("audio", "text"):
        reply = api.get(f"/v1/responses/{pair[0]}/matching-{part}")
        assert reply.status_code == 404 and "No flag" in reply.json()["detail"]


def test_the_console_plays_both_sides_and_says_when_the_other_is_erased(page, store, pair):
    original, copy = pair
    visit(page, f"answer?id={copy}")
    expect(page.get_by_text(SCRIPT)).to_be_visible()
    for side, end_s in [("the other voice", 2.5), ("this answer", 1.5), ("the other answer", 0.5)]:
        page.get_by_role("button", name=f"Play {side}").first.click()
        audio = page.get_by_label(side, exact=True).first
        expect(audio).to_have_js_property("paused", True)
        assert audio.evaluate("audio => audio.currentTime") >= end_s
        assert audio.evaluate("audio => audio.played.start(0)") == pytest.approx(end_s - 0.5, abs=0.05)
    link = page.get_by_role("link", name="Open the other answer")
    expect(link).to_have_attribute("href", f"#/answer?id={original}")
    erasure.erase(store, "default", original)
    page.reload()
    expect(page.get_by_text("The other answer has been erased.")).to_be_visible()
    expect(link).to_have_count(0)


def test_the_console_lets_a_rater_hear_the_other_answer_but_not_open_it(page, store, pair):
    visit(page, f"answer?id={pair[1]}", key_for(store, "rater", "Ann"))
    expect(page.get_by_role("button", name="Play the other answer")).to_be_enabled()
    expect(page.get_by_role("link", name="Open the other answer")).to_have_count(0)
