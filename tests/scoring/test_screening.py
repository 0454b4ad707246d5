import numpy as np
import pytest
from msgspec import structs

from recipes import degrade, sounds
from recipes.corpus import sentences
from speakscore.asr.vad import FRAME_SAMPLES
from speakscore.records import Features, Task, TextAlignment, Word
from speakscore.sample import SAMPLE_TEXT
from speakscore.scoring.screening import screening_flags
from speakscore.scoring.stage import assess
from tests.support import rated
from tests.support.corpus import DATA, needs_corpus
from tests.support.recognised import SPEECH, flags, judge, spoken, talk, values

OTHER_TEXT = "Please bring two pencils and a ruler to the examination on Friday."


def cause(result):
    assert (result.status, result.scores) == ("unscorable", None)
    return result.reason.kind, result.reason.code


def room(rng, level_db=-72, seconds=5):
    return (10 ** (level_db / 20) * rng.standard_normal(int(16_000 * seconds))).astype(np.float32)


@pytest.mark.parametrize(
    "sound",
    [
        lambda _: sounds.silence(5),
        lambda _: sounds.silence(5) + 0.01,
        lambda rng: room(rng, -88),
        lambda rng: np.concatenate([room(rng, -45, 1), room(rng, -10, 0.01), sounds.silence(4)]),
    ],
    ids=["zeros", "an offset", "dither", "muted after a second"],
)
def test_a_dead_signal_is_a_technical_fault(sound):
    assert cause(judge(sound(np.random.default_rng(0)), text=SAMPLE_TEXT)) == ("technical", "no_signal")


@pytest.mark.parametrize("sound", [room, sounds.hiss, sounds.tones, sounds.music])
@pytest.mark.parametrize(("seed", "text"), [(0, None), (1, SAMPLE_TEXT), (2, None)])
def test_a_sound_without_speech_gets_no_invented_sentence(sound, seed, text):
    result = judge(sound(np.random.default_rng(seed)), text=text)
    assert cause(result) == ("no_attempt", "no_speech")
    assert (result.transcript.text, result.transcript.words) == ("", [])


def test_a_beep_that_whisper_thanks_for_is_no_speech():
    assert cause(judge(sounds.tones(np.random.default_rng(21)))) == ("no_attempt", "no_speech")


@pytest.mark.parametrize("length", [1, 100, 319, 320, 700])
def test_a_recording_of_a_moment_holds_no_speech(length):
    expected = ("technical", "no_signal") if length < FRAME_SAMPLES else ("no_attempt", "no_speech")
    assert cause(judge(SPEECH[20_000 : 20_000 + length])) == expected


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda s: degrade.with_noise(s, 0, np.random.default_rng(0)), "too_noisy"),
        (lambda s: s * 50, "clipped"),
        (lambda s: s / 1000, "too_quiet"),
        (lambda s: degrade.encoded(s)[:60_000], "cut_off"),
        (lambda s: degrade.encoded(s, "ogg", "libopus")[:-4000], "cut_off"),
        (lambda s: b"name,score\n" * 99, "not_audio"),
    ],
)
def test_a_spoilt_recording_is_not_the_candidates_fault(spoil, code):
    assert cause(judge(spoil(SPEECH))) == ("technical", code)


def test_marginal_audio_is_scored_and_flagged():
    result = judge(degrade.with_noise(SPEECH, 9, np.random.default_rng(0)))
    assert (result.status, result.needs_review) == ("scored", True)
    assert "marginal_audio" in flags(result)


@pytest.mark.parametrize("model", ["en", "en-classic"])
def test_other_words_in_place_of_the_text_are_refused_and_written_as_said(model):
    result = judge(SPEECH, model, text=OTHER_TEXT)
    assert cause(result) == ("no_attempt", "wrong_text")
    assert "autumn" in result.transcript.text
    assert "pencil" not in result.transcript.text


def test_garbled_speech_gets_no_good_score():
    result = judge(SPEECH[::-1], text=SAMPLE_TEXT)
    assert not result.scores or (result.needs_review and values(result)["overall"] <= 4)


def test_a_few_words_answer_a_prompt_only_if_they_are_on_its_subject_or_brevity_is_allowed():
    asked = {"prompt": "Describe your favourite season of the year."}
    assert cause(judge(spoken("Seven metal spoons."), **asked)) == ("no_attempt", "too_little_speech")
    assert flags(judge(spoken("I like the summer."), **asked)) == ["short_answer"]
    word = judge(spoken("Umbrella."), brief=True, **asked)
    assert (word.status, flags(word)) == ("scored", [])


def test_an_answer_on_another_subject_is_flagged():
    assert flags(judge(talk(), prompt=sounds.PROMPTS[0])) == []
    assert flags(judge(talk(), prompt=sounds.PROMPTS[4])) == ["off_topic"]


def test_one_sentence_repeated_earns_no_clean_score():
    result = judge(np.tile(SPEECH, 5))
    assert result.needs_review
    assert "repeated_phrase" in flags(result)


def test_the_option_that_was_read_is_found_or_none_is():
    close = SAMPLE_TEXT.replace("autumn", "winter")
    assert judge(SPEECH, choices=(OTHER_TEXT, close, SAMPLE_TEXT), brief=True).choice == 2
    unrelated = judge(SPEECH, choices=(OTHER_TEXT, "The train leaves at noon."), brief=True)
    assert (cause(unrelated), unrelated.choice) == (("no_attempt", "wrong_text"), None)


@needs_corpus
def test_japanese_sent_as_english_is_refused_without_a_transcript():
    for path in sorted((DATA / "commonvoice-ja/audio").iterdir())[:3]:
        result = judge(path.read_bytes())
        assert (cause(result), result.transcript.text) == (("no_attempt", "other_language"), "")


@needs_corpus
def test_heavily_accented_english_is_written_in_english_and_scored_low():
    weak = [s for s in sentences("train") if s.ratings[0] == 4 and s.age >= 18][::12][:6]
    results = [judge(sentence.path.read_bytes(), text=sentence.text) for sentence in weak]
    assert all(result.scores and result.transcript.text.isascii() for result in results)
    assert np.mean([values(result)["overall"] for result in results]) < 5.5


@pytest.mark.parametrize(("cost", "reviewed"), [(1.35, True), (2.0, False)])
def test_speech_that_nearly_passes_for_an_option_goes_to_review(cost, reviewed):
    text_alignment = TextAlignment((Word("Maybe", 0, 0),), alignment_cost=cost)
    result = assess(
        structs.replace(rated.recognition(), text_alignment=text_alignment, choice=0),
        Features(),
        Task(choices=("Maybe", "No")),
        None,
    )
    assert (cause(result), result.needs_review) == (("no_attempt", "wrong_text"), reviewed)


def test_a_reading_that_was_given_up_is_flagged_by_a_model_that_does_not_judge_it():
    whole, half = (
        judge(SPEECH, "en-classic", text=text) for text in (SAMPLE_TEXT, f"{SAMPLE_TEXT} {OTHER_TEXT}")
    )
    assert ("unread_text" in flags(whole), "unread_text" in flags(half), half.needs_review) == (
        False,
        True,
        True,
    )


def test_sentences_that_the_recogniser_skipped_go_to_review_where_their_content_counts():
    recognition, features = rated.recognition(spans=6), Features({"unaligned_share": 0.4})
    flags_by_task = [
        screening_flags(recognition, features, task) for task in (Task(), Task(keywords=("train",)))
    ]
    assert [[flag.code for flag in raised] for raised in flags_by_task] == [[], ["unclear_speech"]]
