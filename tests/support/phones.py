"""Builders for words with scored phones."""

from dataclasses import replace

from speakscore.records import Phone, Recognition, Stress, TextAlignment, Word
from speakscore.result import Assessment, Feedback, Reading, ReadWord
from speakscore.scoring.phones import add_phones
from speakscore.scoring.stage import transcript_of
from speakscore.sounds import judged_words, recurring_errors
from tests.support.stored import scored

PHONE_S = 0.1
LISPED = (
    "I AY, think TH>S IH NG K, three TH>S R IY, bananas B AH N AE N AH Z 1>0, are AA R, "
    "worth W ER TH>S, a AH, lot. L AA T-"
)


def _phone(code: str, start_s: float) -> Phone:
    symbol, _, heard = code.rstrip("-?").partition(">")
    score = 9.04 if symbol == code else 1.84
    return Phone(symbol, start_s, start_s + PHONE_S, 0, score=score, heard=heard or None, missing="-" in code)


def aligned_words(script: str) -> tuple[Word, ...]:
    """Words between commas, each with its phones and then its stress, as `expected>heard`.

    `TH>S` was heard as S, `T-` was not said, and `T?` is wrong in no clear way.
    """
    words, start_s = [], 0.0
    for text, *codes in map(str.split, script.split(",")):
        stress = Stress(*map(int, codes.pop().split(">"))) if codes and codes[-1][0].isdigit() else None
        phones = tuple(_phone(code, start_s + PHONE_S * n) for n, code in enumerate(codes))
        words.append(Word(text, start_s, start_s := start_s + PHONE_S * len(phones), 1.0, phones, stress))
    return tuple(words)


def with_scores(words, score=lambda phone: 9.0) -> tuple[Word, ...]:
    return tuple(replace(w, phones=tuple(replace(p, score=score(p)) for p in w.phones)) for w in words)


def pronounced(script: str = LISPED, read: bool = True, **fields) -> Assessment:
    words = aligned_words(script)
    recognition = Recognition(
        text=" ".join(word.text for word in words), words=words, text_alignment=TextAlignment(words)
    )
    result = scored(**fields)
    result.transcript = transcript_of(recognition, "en")
    if read:
        read_words = [ReadWord(text=word.text, miscue=None if word.phones else "omitted") for word in words]
        result.reading = Reading(completeness=1, words=read_words)
    add_phones(result.transcript, result.reading, recognition)
    result.feedback = Feedback(sounds=recurring_errors(judged_words(result)))
    return result
