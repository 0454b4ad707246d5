"""The readable measures in plain words, for explanations, drift findings and the console."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    direction: Literal[-1, 0, 1]  # 1 where more is expected of better speech, -1 where less, 0 where neither
    grows_with_length: bool = False


# The traits of the shipped model, for a model that is trained on them.
SCORE_MEASURES = {
    f"{trait}_score": Measure(f"the shipped model's {trait} score", "points", 1)
    for trait in (
        *("overall", "delivery", "pronunciation", "fluency", "prosody"),
        *("grammar", "vocabulary", "proficiency", "content"),
    )
}
MEASURES = SCORE_MEASURES | {
    "wdpchk": Measure("length of runs between pauses", "words", 1),
    "wpsec": Measure("speed while speaking", "words/s", 1),
    "silpwd": Measure("silence for each word", "s/word", -1),
    "silmean": Measure("length of pauses", "s", -1),
    "longpmn": Measure("length of long pauses", "s", -1),
    "longpfreq": Measure("frequency of long pauses", "pauses/word", -1),
    "tpsec": Measure("different words for each second of speaking", "words/s", 1),
    "tpsecutt": Measure("different words for each second of the answer", "words/s", 1),
    "lmscore": Measure("likeness of the wording to ordinary English", "nats/word", 1),
    "l6": Measure("fit of the sounds to the words", "nats/letter", 1),
    "vowel_shift": Measure("departure from fluent speakers' vowel lengths", "ratio", -1),
    "voa": Measure("abundance of vocabulary", "ratio", 1, grows_with_length=True),
    "syllable_rate": Measure("syllable rate", "syllables/s", 1),
    "speech_share": Measure("share of the recording that is speech", "share", 1),
    "kwd_first": Measure("keywords heard by the first recogniser", "keywords", 1, grows_with_length=True),
    "kwd_second": Measure("keywords heard by the second recogniser", "keywords", 1, grows_with_length=True),
    "kwd_either": Measure("keywords heard by either recogniser", "keywords", 1, grows_with_length=True),
    "kwd_both": Measure("keywords heard by both recognisers", "keywords", 1, grows_with_length=True),
    "vowel_npvi": Measure("contrast of long and short vowels", "index", 0),
    "vowel_share": Measure("share of speaking time in vowels", "share", 0),
    "pace_variation": Measure("unevenness of pace from word to word", "ratio", 0),
    "pitch_range": Measure("pitch range", "semitones", 0),
    "pitch_sd": Measure("pitch variation", "semitones", 0),
    "filled_pause_rate": Measure("frequency of filled pauses", "pauses/word", -1),
    "unaligned_share": Measure("share of speech that made no word", "share", -1),
    "repeat_rate": Measure("words said twice in a row", "share", -1),
    "repeated_share": Measure("words in repeated phrases", "share", -1, grows_with_length=True),
    "word_count": Measure("length of the answer", "words", 1, grows_with_length=True),
    "word_variety": Measure("variety of words", "share", 1),
    "word_frequency": Measure("commonness of the words", "Zipf", -1),
    "rare_word_share": Measure("share of uncommon words", "share", 1),
    "keyword_coverage": Measure("share of the keywords used", "share", 1, grows_with_length=True),
    "prompt_similarity": Measure("closeness in meaning to the prompt", "cosine", 1),
    "sample_similarity": Measure("closeness in meaning to a sample answer", "cosine", 1),
    "error_rate": Measure("errors of grammar and word choice", "per 100 words", -1),
    "structure_level": Measure("range of grammatical structures", "level", 1, grows_with_length=True),
    "different_words": Measure("different words in a minute", "words", 1, grows_with_length=True),
    "word_level": Measure("difficulty of the words used", "CEFR level", 1),
    "wording_level": Measure("likeness of the phrasing to advanced speakers'", "level", 1),
    "own_words": Measure("words that were neither repeated nor read out", "words", 1, grows_with_length=True),
    "unechoed_words": Measure("words that do not repeat the prompt", "words", 1, grows_with_length=True),
    "talk_time": Measure("time spent answering", "s", 1, grows_with_length=True),
    "echo_share": Measure("share of the words that repeat the prompt", "share", -1),
    "word_order": Measure("likeness of the word order to that of sentences", "nats/word", 1),
    "detail_count": Measure("amount of detail", "words", 1, grows_with_length=True),
    "stock_share": Measure("stock phrases that would fit any subject", "share", -1),
    "original_detail_count": Measure("detail outside stock phrases", "words", 1, grows_with_length=True),
    "off_topic_share": Measure("sentences that stray from the subject", "share", -1),
    "relevant_detail_count": Measure("detail on the subject", "words", 1, grows_with_length=True),
    "off_topic_score": Measure("distance of the whole answer from the subject", "index", -1),
}

# A longer recording has more chances of an extreme frame.
_EXTREMES = ("_min", "_max", "_range")


def grows_with_length(feature: str) -> bool:
    """Tell whether a feature of any family grows with length, and so would extrapolate to long answers."""
    return MEASURES[feature].grows_with_length if feature in MEASURES else feature.endswith(_EXTREMES)
