"""Ono's 383 acoustic features: twelve statistics of each contour and of its delta."""

import numpy as np

from speakscore.features.segment import Family, Segment, Values, frames

STATISTICS = (
    *("min", "max", "range", "minpos", "maxpos", "mean"),
    *("slope", "offset", "error", "sd", "skewness", "kurtosis"),
)
CONTOURS = ("eng", "zcr", "vpr", "f0", *(f"mfc{number}" for number in range(1, 13)))


def statistics(values: np.ndarray) -> np.ndarray:
    """The twelve `STATISTICS` along the last axis.

    Time runs from 0 to 1, so that positions and slopes do not depend on the length.
    """
    time = np.linspace(0, 1, values.shape[-1])
    centred_time = time - time.mean()
    low, high, mean = values.min(axis=-1), values.max(axis=-1), values.mean(axis=-1)
    centred = values - mean[..., None]
    slope = centred @ centred_time / (centred_time @ centred_time or 1)
    sd = centred.std(axis=-1)
    standard = centred / np.where(sd > 1e-9, sd, np.inf)[..., None]
    squared = standard * standard
    columns = [
        *(low, high, high - low, time[values.argmin(axis=-1)], time[values.argmax(axis=-1)], mean),
        *(slope, mean - slope * time.mean(), np.maximum(sd**2 - slope**2 * time.var(), 0), sd),
        *((squared * standard).mean(axis=-1), (squared * squared).mean(axis=-1)),
    ]
    return np.stack(columns, axis=-1)


def _family(prefix: str) -> Family:
    rows = [row for row, contour in enumerate(CONTOURS) if contour.startswith(prefix)]
    names = [
        f"{CONTOURS[row]}{kind}_{name}" for row in rows for kind in ("", "_delta") for name in STATISTICS
    ]

    def measure(segment: Segment) -> Values:
        values = segment.answer.contours[rows[0] : rows[-1] + 1, :, frames(segment.bounds)]
        return dict(zip(names, statistics(values).ravel().tolist(), strict=True)) if values.size else {}

    # The minimum F0 is 0 in any speech, since some frame is always unvoiced.
    return Family(measure, tuple(name for name in names if name != "f0_min"), readable=False)


ENG, ZCR, VPR, F0, MFC = map(_family, ("eng", "zcr", "vpr", "f0", "mfc"))
