import pytest
from playwright.sync_api import expect

from speakscore.sample import SAMPLE
from tests.support.console import MARKUP, visit
from tests.support.phones import LISPED, pronounced
from tests.support.stored import finish, submit

# Notes each excerpt that is played: where it starts, how long it lasts, and the recording's length.
LISTEN = """
  const start = AudioBufferSourceNode.prototype.start;
  window.played = [];
  AudioBufferSourceNode.prototype.start = function (when, offset, length) {
    played.push([offset, length, this.buffer.duration]);
    start.call(this, when, offset, length);
  };
"""


def test_a_words_sounds_are_shown_and_played_by_mouse_and_by_keyboard(page, store):
    answer = submit(store, audio=SAMPLE.read_bytes())
    assessment = pronounced(LISPED + ", skipped")
    assessment.feedback.sounds[0].words.append(MARKUP)
    finish(store, assessment)
    page.add_init_script(LISTEN)
    visit(page, f"answer?id={answer}")
    expect(page.locator(".reading .error-kind")).to_have_text(["θ→s", "θ→s", "stress", "θ→s", "t"])
    expect(page.locator(".recurring")).to_contain_text(f"θ heard as sthink, three, worth, {MARKUP}")
    expect(page.locator("audio")).to_have_js_property("readyState", 4)

    # A pause before the word has begun to play is no error.
    think = page.get_by_role("button", name="think θ→s")
    think.evaluate("word => { word.click(); document.querySelector('audio').pause(); }")
    sounds = page.get_by_role("group", name="Sounds of think").get_by_role("button")
    expect(sounds).to_have_text(["θ 1.8 heard as s", "ɪ 9.0", "ŋ 9.0", "k 9.0"])
    sounds.nth(2).click()
    expect(page.locator("audio")).to_have_js_property("paused", True)

    bananas = page.get_by_role("button", name="bananas")
    bananas.press("Enter")
    expect(sounds).to_have_count(0)
    expect(page.locator(".sounds")).to_contain_text("ˈæ 9.0")
    expect(page.locator(".sounds")).to_contain_text("on syllable 1, and belongs on syllable 2")
    for key in ("Tab", "Tab", "Space", "Escape"):
        page.keyboard.press(key)
    expect(bananas).to_be_focused()
    expect(page.locator(".sounds")).to_have_count(0)
    first, second = page.evaluate("played")
    assert first[:2] + second[:2] == pytest.approx([0.27, 0.16, 0.87, 0.16])
    assert first[2] > 4
