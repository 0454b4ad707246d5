"""The figures of docs/languages.md, on Common Voice's read Japanese: python -m benchmarks.japanese

It judges `clips.csv`, half of whose speakers the mora model was trained on; `--unseen` keeps the others.
`--tuning` judges the clips that the thresholds were chosen on, by a model trained without their speakers. It
trains that on first use, which needs what `recipes.japanese.mora_model` needs.

Most errors are made by changing any word of the text, particles included, and keeping the recording. Lone
words are cut out of running speech. A word written in kana in place of kanji counts as a character error.
"""

import argparse
import unicodedata

from rapidfuzz.distance import Levenshtein

from benchmarks.accuracy_parts.study import table
from benchmarks.japanese_parts import blanks, checks, readings, starter
from benchmarks.japanese_parts.study import Study, shares
from recipes.japanese.clips import TRAINING_TABLES, Clip, clips, held_out_clips
from recipes.japanese.mora_model import model_without
from speakscore.asr.acoustic.mora_model import MoraModel, shipped_mora_model
from speakscore.models.recipe import JAPANESE_RECOGNISER
from speakscore.records import Task

PARTS = {
    "miscues": readings.miscues,
    "texts": readings.wrong_texts,
    "blanks": blanks.blanks,
    "checks": checks.checks,
}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def character_error_rate(study: Study) -> float:
    pairs = [(_letters(clip.text), _letters(study.aligner(clip)(Task("ja")).text)) for clip in study.clips]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(text) for text, _ in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="*", choices=[*PARTS, "starter"], default=list(PARTS))
    parser.add_argument("--recogniser", default=JAPANESE_RECOGNISER, help="with any other, kana alone judge")
    parser.add_argument("--unseen", action="store_true")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()

    def model_for(clip: Clip) -> MoraModel | None:
        if options.recogniser != JAPANESE_RECOGNISER:
            return None
        return model_without(clip.fold) if options.tuning else shipped_mora_model()

    chosen = held_out_clips() if options.tuning else clips("clips")
    if options.unseen:
        chosen = [clip for clip in chosen if clip.speaker not in {c.speaker for c in clips(*TRAINING_TABLES)}]
    study = Study(chosen, options.recogniser, model_for, alters_audio=not options.tuning)
    print(f"Character error rate: {character_error_rate(study):.1%} on {len(chosen)} sentences\n", flush=True)
    for part in options.parts:
        if part == "starter":
            print(table(part, ["Change", "Its trait fell", *starter.TRAITS], starter.rows(study)), flush=True)
        else:
            print(table(part, ["Case", "Share"], sorted(shares(PARTS[part](study)).items())), flush=True)


if __name__ == "__main__":
    main()
