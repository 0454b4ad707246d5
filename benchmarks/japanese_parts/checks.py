"""The checks across answers, on answers joined from one speaker's sentences."""

from dataclasses import replace

import numpy as np

from benchmarks.integrity_parts.bench import new_bench
from benchmarks.japanese_parts.study import Study, Trials
from recipes import degrade
from speakscore.languages.ja.readings import read_text
from speakscore.records import Recognition, Task
from tests.support.compared import fingerprinted, saying

_SENTENCES = 4


def checks(study: Study) -> Trials:
    answers = [
        own[start : start + _SENTENCES]
        for own in study.by_speaker
        for start in range(0, len(own) - _SENTENCES + 1, _SENTENCES)
    ]
    recordings = [np.concatenate([clip.samples() for clip in clips]) for clips in answers]
    with new_bench() as bench:

        def codes(recognition: Recognition) -> set[str]:
            return {
                flag.code
                for flag in bench.flags(recognition, replace(bench.new_answers(1)[0], task=Task("ja")))
            }

        for clips, samples in zip(answers, recordings, strict=True):
            words = [word.text for clip in clips for word in study.aligner(clip)(Task("ja")).words]
            said = saying(" ".join(words), fingerprinted(samples))
            yield "Honest answers: flagged as a copy or as memorised", bool(codes(said))
            yield "Honest answers: `second_speaker`", bool(said.second_voice)
            copy = fingerprinted(degrade.through_codec(samples, "ogg", "libopus", 24_000))
            yield "`duplicate_audio`: re-encoded", "duplicate_audio" in codes(copy)
            script = " ".join(word.text for clip in clips for word in read_text(clip.text))
            yield "`memorised`: the same sentences", "memorised" in codes(saying(script))
    for clips, samples, others, other in zip(answers, recordings, answers[5:], recordings[5:], strict=False):
        if clips[0].speaker != others[0].speaker:
            both = np.concatenate([samples, other[: len(other) // 2]])
            yield "`second_speaker`: on another microphone", bool(fingerprinted(both).second_voice)
