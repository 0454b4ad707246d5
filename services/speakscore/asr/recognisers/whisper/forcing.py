"""Teacher forcing: the probability of given tokens, and their times from the decoder's cross-attention."""

from collections.abc import Sequence

import numpy as np

from speakscore.asr.recognisers.whisper.decoder import Decoder, DecoderStep

VALUE_LAYERS = 3
_SMOOTHING_FRAMES = 7
_NEGLIGIBLE = 16.0  # nats below the likeliest token


def _prefill(decoder: Decoder, states: np.ndarray, language_code: str, ids: Sequence[int]) -> DecoderStep:
    return decoder.prefill(decoder.memory([states]), [*decoder.prompt(language_code), *ids])


def teacher_force(
    decoder: Decoder, states: np.ndarray, language_code: str, ids: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Each given token's log probability among the text tokens, and its values in the last layers."""
    step = _prefill(decoder, states, language_code, ids)
    rows = step.logits[-len(ids) - 1 : -1, : decoder.end]
    totals = [np.logaddexp.reduce(row[row > row.max() - _NEGLIGIBLE]) for row in rows]
    log_probabilities = rows[np.arange(len(ids)), np.minimum(ids, decoder.end - 1)] - totals
    return np.maximum(log_probabilities, -20.0), np.hstack(
        list(step.present[1::2][-VALUE_LAYERS:, -len(ids) :])
    )


def dtw(gains: np.ndarray) -> np.ndarray:
    """Dynamic time warping: the column where each row starts, on the monotonic path of highest gain."""
    best, entries = np.r_[0.0, np.full(gains.shape[1] - 1, -np.inf)], []
    arrivals = best
    for row in gains:
        so_far = np.cumsum(row)
        entries.append((arrivals - so_far + row, best))
        best = so_far + np.maximum.accumulate(entries[-1][0])
        arrivals = np.maximum(best, np.r_[-np.inf, best[:-1]])
    starts, column = [], gains.shape[1] - 1
    for entry, above in reversed(entries):
        starts.append(column := int(np.argmax(entry[: column + 1])))
        column -= bool(column and above[column - 1] > above[column])
    return np.array(starts[::-1])


def start_frames(
    decoder: Decoder, states: np.ndarray, language_code: str, ids: Sequence[int], frame_count: int
) -> np.ndarray:
    """The frame where each token starts and the last one ends, by DTW on the alignment heads' attention."""
    attention = _prefill(decoder, states, language_code, ids).attention
    weights = np.array(
        [attention[layer][0, head, :, :frame_count] for layer, head in decoder.alignment_heads]
    )
    weights /= weights.sum(axis=2, keepdims=True) + 1e-12
    weights = (weights - weights.mean(axis=1, keepdims=True)) / (weights.std(axis=1, keepdims=True) + 1e-12)
    padded = np.pad(weights[:, -len(ids) - 1 :], ((0, 0), (0, 0), (_SMOOTHING_FRAMES // 2,) * 2), "edge")
    sorted_neighbours = np.sort(np.lib.stride_tricks.sliding_window_view(padded, _SMOOTHING_FRAMES, axis=2))
    return dtw(sorted_neighbours[..., _SMOOTHING_FRAMES // 2].mean(axis=0))
