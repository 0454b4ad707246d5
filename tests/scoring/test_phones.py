from msgspec import structs

from speakscore.languages.en import PHONES
from speakscore.languages.en_ipa import ipa
from speakscore.models.bundle import find_bundle
from speakscore.records import Recognition, Task, TextAlignment
from speakscore.result import Assessment, Reading, ReadWord, Transcript
from speakscore.sample import SAMPLE_TEXT
from speakscore.scoring.phones import add_phones
from speakscore.scoring.stage import assess
from tests.support.phones import aligned_words, pronounced, with_scores
from tests.support.recognised import SPEECH, recognise_and_measure


def test_a_word_has_the_documented_shape_and_survives_json():
    result = pronounced("think TH>S IH NG K-, skipped")
    think, skipped = result.model_dump(mode="json")["reading"]["words"]
    assert think["stress"] is None
    assert think["phones"][:2] == [
        {"phone": "TH", "ipa": "θ", "start_s": 0, "end_s": 0.1, "score": 1.8, "heard": "S"}
        | {"heard_ipa": "s", "wrong": True},
        {"phone": "IH", "ipa": "ɪ", "start_s": 0.1, "end_s": 0.2, "score": 9.0, "heard": None},
    ]
    assert think["phones"][3]["missing"] is True
    assert (skipped["phones"], skipped["stress"]) == ([], None)
    assert Assessment.model_validate_json(result.model_dump_json()) == result


def test_every_phone_has_its_own_symbol_and_unstressed_vowels_are_reduced():
    assert len(set(map(ipa, PHONES))) == len(PHONES)
    script = "The DH AH, cup K AH P, above AH B AH V 1>0, murder M ER D ER 0>0, was W AH Z"
    script += ", understand AH N D ER S T AE N D 2>2, 7000 S EH V AH N TH AW Z AH N D, Zzuv Z AH V"
    said = ["".join(phone.ipa for phone in word.phones) for word in pronounced(script).reading.words]
    assert said == ["ðə", "kʌp", "əbʌv", "mɝdɚ", "wəz", "ʌndɚstænd", "sɛvənθaʊzənd", "zʌv"]


def test_a_written_word_gets_the_phones_and_the_wrong_stress_of_all_that_it_was_said_as():
    said = aligned_words("in IH N, twenty T W EH N T IY 0>0, and, thirteen TH ER T IY N 1>0, oh OW")
    aligned = TextAlignment(said, written=(("in", 1), ("2013", 3), ("O", 1)))
    words = [ReadWord(text="in"), ReadWord(text="2013"), ReadWord(text="O", miscue="omitted")]
    reading = Reading(completeness=1, words=words)
    add_phones(Transcript(text="", words=[]), reading, Recognition(text_alignment=aligned))
    assert [len(word.phones) for word in reading.words] == [2, 11, 0]
    assert reading.words[1].stress.model_dump() == {"expected": 3, "heard": 2}


def test_a_real_reading_shows_phones_only_where_they_were_scored():
    recognition, features = recognise_and_measure(SPEECH, text=SAMPLE_TEXT)

    def assessed(score):
        aligned = recognition.text_alignment
        aligned = structs.replace(aligned, words=with_scores(aligned.words, score))
        words = with_scores(recognition.words, lambda phone: score(phone) and 9.0)
        changed = structs.replace(recognition, words=words, text_alignment=aligned)
        return assess(changed, features, Task(text=SAMPLE_TEXT), find_bundle("en", "en"))

    unscored = assessed(lambda phone: None)
    assert unscored.feedback is None
    assert not any(f'"{key}"' in unscored.model_dump_json() for key in ("phones", "stress", "sounds"))

    result = assessed(lambda phone: 1.0 if phone.symbol == "K" else 9.0)
    assert all(word.phones for word in result.reading.words + result.transcript.words)
    [note] = result.feedback.sounds  # from the reading, as the transcript has no error
    assert (note.phone, note.words, note.share) == ("K", ["because", "cool", "colour"], 1)
