"""The flag for an answer in which two voices are heard."""

from collections.abc import Iterable, Sequence

from speakscore.records import Interval, Recognition
from speakscore.result import Flag

_MOST_NAMED = 4


def _longest(intervals: Iterable[Interval]) -> Interval:
    return max(intervals, key=lambda interval: interval.duration_s)


def named_times(parts: Sequence[Interval]) -> str:
    times = ", ".join(f"{part.start_s:.0f} to {part.end_s:.0f} s" for part in parts[:_MOST_NAMED])
    return times + (" and later" if len(parts) > _MOST_NAMED else "")


def voice_flags(recognition: Recognition) -> list[Flag]:
    """The flag's times are the longest turn of each voice. Which of them is the candidate's is not known."""
    if not (turns := recognition.second_voice):
        return []
    starts_s = [recognition.speech_intervals[0].start_s, *(turn.end_s for turn in turns)]
    ends_s = [*(turn.start_s for turn in turns), recognition.speech_intervals[-1].end_s]
    second, first = _longest(turns), _longest(map(Interval, starts_s, ends_s))
    flag = Flag(
        code="second_speaker",
        detail=f"The voice at {named_times(turns)} does not seem to be the one in the rest of the answer.",
        start_s=round(second.start_s, 2),
        end_s=round(second.end_s, 2),
        other_start_s=round(first.start_s, 2),
        other_end_s=round(first.end_s, 2),
    )
    return [flag]
