"""Finding where two texts that should match line by line have slipped, from their lines' lengths.

A long sentence has a long translation (Gale and Church 1993). For standardised log lengths x and y with correlation ρ,
the log-likelihood ratio of "translations" to "unrelated" is (2ρxy - ρ²(x² + y²)) / 2(1 - ρ²) - ½·log(1 - ρ²).
"""

from typing import NamedTuple

import numpy as np

_CORRELATION = 0.85
_ODD_LINES = 0.05  # the share of true translations whose lengths say nothing
_FARTHEST = 40  # lines, beside the difference of the two texts' lengths
_CERTAINTY = 7  # nats, beyond what the luckiest stretch of unrelated lines would reach


class Slip(NamedTuple):
    line: int  # of the first text, from 1, at about which it begins
    shift: int  # how many lines later the second text has the same sentence


def find_slip(first: np.ndarray, second: np.ndarray) -> Slip | None:
    """The earliest stretch that matches much better with a shift than without. The arguments are lines' lengths."""
    ours = _standardised(first)
    theirs = _standardised(second)
    shifts = sorted({*range(-_FARTHEST, _FARTHEST + 1), len(second) - len(first)} - {0})
    needed = np.log(len(first) * len(shifts)) + _CERTAINTY
    unshifted = _evidence(ours, theirs, 0)
    slips = []
    for shift in shifts:
        shifted = _evidence(ours, theirs, shift)
        gains = np.append(0, np.cumsum(shifted - unshifted, dtype=float))
        rises = gains - np.minimum.accumulate(gains)
        end = int(np.argmax(rises))
        start = int(np.argmin(gains[: end + 1]))
        # Where the lines are out of step, any shift seems to gain by luck. It must also match in its own right.
        totals = np.append(0, np.cumsum(shifted[start:end], dtype=float))
        own_rises = totals - np.minimum.accumulate(totals)
        if rises[end] > needed and own_rises.max() > needed:
            matching_from = start + int(np.argmin(totals[: np.argmax(own_rises) + 1]))
            slips.append((matching_from, -own_rises.max(), shift))
    return Slip(min(slips)[0] + 1, min(slips)[2]) if slips else None


def _standardised(lengths: np.ndarray) -> np.ndarray:
    """NaN for an empty line."""
    logs = np.log(np.where(lengths > 0, lengths, np.nan))
    return ((logs - np.nanmean(logs)) / max(np.nanstd(logs), 1e-3)).astype(np.float32)


def _evidence(ours: np.ndarray, theirs: np.ndarray, shift: int) -> np.ndarray:
    """For each line of the first text, that the line `shift` later in the second translates it."""
    start = max(-shift, 0)
    stop = max(min(len(ours), len(theirs) - shift), start)
    x = ours[start:stop]
    y = theirs[start + shift : stop + shift]
    unexplained = 1 - _CORRELATION**2
    exponent = (2 * _CORRELATION * x * y - _CORRELATION**2 * (x * x + y * y)) / (2 * unexplained)
    ratios = np.exp(np.minimum(exponent, 2)) / unexplained**0.5  # no single line decides
    evidence = np.zeros(len(ours), np.float32)
    evidence[start:stop] = np.nan_to_num(np.log(_ODD_LINES + (1 - _ODD_LINES) * ratios))
    return evidence
