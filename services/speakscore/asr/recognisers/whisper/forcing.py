"""What the decoder makes of tokens that it is given: how likely each one is, and when it is said."""

from collections.abc import Sequence

import numpy as np

from speakscore.asr.recognisers.whisper.decoder import Decoder, DecoderStep

VALUE_LAYERS = 3
_SMOOTHING_FRAMES = 7
_NEGLIGIBLE = 16.0  # nats below the likeliest token


def _read(decoder: Decoder, states: np.ndarray, language_code: str, ids: Sequence[int]) -> DecoderStep:
    return decoder.read(decoder.memory([states]), [*decoder.prompt(language_code), *ids])


def weigh(
    decoder: Decoder, states: np.ndarray, language_code: str, ids: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Each token's log probability, given that some text follows, and its values in the last layers."""
    step = _read(decoder, states, language_code, ids)
    rows = step.logits[-len(ids) - 1 : -1, : decoder.end]
    totals = [np.logaddexp.reduce(row[row > row.max() - _NEGLIGIBLE]) for row in rows]
    log_probabilities = rows[np.arange(len(ids)), np.minimum(ids, decoder.end - 1)] - totals
    return np.maximum(log_probabilities, -20.0), np.hstack(
        list(step.present[1::2][-VALUE_LAYERS:, -len(ids) :])
    )


def warp(gains: np.ndarray) -> np.ndarray:
    """The column at which each row starts, on the path of most gain that only goes right or down."""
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
    """Where each token starts and the last one ends, going by where the decoder listens."""
    attention = _read(decoder, states, language_code, ids).attention
    weights = np.array([attention[layer][0, head, :, :frame_count] for layer, head in decoder.timing_heads])
    weights /= weights.sum(axis=2, keepdims=True) + 1e-12
    weights = (weights - weights.mean(axis=1, keepdims=True)) / (weights.std(axis=1, keepdims=True) + 1e-12)
    padded = np.pad(weights[:, -len(ids) - 1 :], ((0, 0), (0, 0), (_SMOOTHING_FRAMES // 2,) * 2), "edge")
    nearby = np.sort(np.lib.stride_tricks.sliding_window_view(padded, _SMOOTHING_FRAMES, axis=2))
    return warp(nearby[..., _SMOOTHING_FRAMES // 2].mean(axis=0))
