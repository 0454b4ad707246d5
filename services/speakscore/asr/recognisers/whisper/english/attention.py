"""The decoder's attention, compiled.

Each token is computed alone, and each sum is in a fixed order or in integers. So neither the other tokens nor
the width of the processor's vectors can change its rounding.
"""

import numpy as np

from speakscore.inference.compiled import compiled

DEPTH = 64  # of a head, in every Whisper checkpoint
_WEIGHT_LEVELS = 8191  # times 128 and 1,500 frames, it fits in 32 bits


@compiled()
def self_attention(projected: np.ndarray, cache: np.ndarray, parents: np.ndarray, first: int) -> np.ndarray:
    """Attend from each new token to itself and its ancestors.

    `projected` has the query, key and value of each, side by side. The keys and values go into `cache` from
    row `first`. `parents` has the row of each row's previous token, or -1.
    """
    count, width = len(projected), projected.shape[1] // 3
    context = np.zeros((count, width), np.float32)
    rows = np.empty(first + count, np.int64)
    scores = np.empty(first + count, np.float32)
    for token in range(count):
        for index in range(2 * width):
            cache[first + token, index] = projected[token, width + index]
        length, row = 0, first + token
        while row >= 0:
            rows[length], row = row, parents[row]
            length += 1
        for head in range(0, width, DEPTH):
            query, output = projected[token, head:], context[token, head:]
            peak = np.float32(-1e30)
            for n in range(length):
                key = cache[rows[n], head:]
                s0 = s1 = s2 = s3 = np.float32(0)
                for d in range(0, DEPTH, 4):
                    s0 += query[d] * key[d]
                    s1 += query[d + 1] * key[d + 1]
                    s2 += query[d + 2] * key[d + 2]
                    s3 += query[d + 3] * key[d + 3]
                scores[n] = (s0 + s1) + (s2 + s3)
                peak = max(peak, scores[n])
            total = np.float32(0)
            for n in range(length):
                scores[n] = np.exp(scores[n] - peak)
                total += scores[n]
            for n in range(length):
                value, weight = cache[rows[n], width + head :], scores[n] / total
                for d in range(DEPTH):
                    output[d] += weight * value[d]
    return context


@compiled("nnan", "nsz")
def cross_attention(queries: np.ndarray, memory: np.ndarray, scales: np.ndarray, context: np.ndarray) -> None:
    """Attend from each query to the frames of one window, and write the result into `context`.

    `memory` is int8, with a row of frames for each channel of the keys and then of the values. `scales` has
    the scale of each row.
    """
    width, frame_count = queries.shape[1], memory.shape[1]
    scores, weights = np.empty(frame_count, np.float32), np.empty(frame_count, np.int16)
    for head in range(0, width, DEPTH):
        for token in range(len(queries)):
            scores[:] = 0
            # Four channels to a pass, as each pass rewrites the scores.
            for d in range(head, head + DEPTH, 4):
                q0, q1 = queries[token, d] * scales[d], queries[token, d + 1] * scales[d + 1]
                q2, q3 = queries[token, d + 2] * scales[d + 2], queries[token, d + 3] * scales[d + 3]
                k0, k1, k2, k3 = memory[d], memory[d + 1], memory[d + 2], memory[d + 3]
                for n in range(frame_count):
                    scores[n] += (q0 * np.float32(k0[n]) + q1 * np.float32(k1[n])) + (
                        q2 * np.float32(k2[n]) + q3 * np.float32(k3[n])
                    )
            peak, total = scores[0], np.int32(0)
            for n in range(frame_count):
                peak = max(peak, scores[n])
            for n in range(frame_count):
                # exp(x) is exp(x / 64) squared six times. A polynomial is vectorised, and `np.exp` is not.
                x = max(scores[n] - peak, np.float32(-30)) * np.float32(1 / 64)
                weight = np.float32(1) + x * (np.float32(1) + x * (np.float32(1 / 2) + x * np.float32(1 / 6)))
                for _ in range(6):
                    weight *= weight
                weights[n] = np.int32(weight * np.float32(_WEIGHT_LEVELS) + np.float32(0.5))
                total = np.int32(total + weights[n])
            for d in range(width + head, width + head + DEPTH, 4):
                v0, v1, v2, v3 = memory[d], memory[d + 1], memory[d + 2], memory[d + 3]
                s0 = s1 = s2 = s3 = np.int32(0)
                for n in range(frame_count):
                    s0 = np.int32(s0 + weights[n] * v0[n])
                    s1 = np.int32(s1 + weights[n] * v1[n])
                    s2 = np.int32(s2 + weights[n] * v2[n])
                    s3 = np.int32(s3 + weights[n] * v3[n])
                for index, weighted in enumerate((s0, s1, s2, s3)):
                    context[token, d - width + index] = weighted * scales[d + index] / total
