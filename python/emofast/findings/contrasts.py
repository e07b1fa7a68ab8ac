"""The groups and the stretches of time in which an emotion stands out from the other rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, xlogy

from emofast._kernels.arrays import Array
from emofast.findings.shares import Shares

# How often pure chance may give any finding at all, among all that are tried for one chart.
_FALSE_ALARMS = 0.01
# With many rows everything is significant, so a share must also differ by this much,
_LEAST_DIFFERENCE = 0.03
# and by this factor in its odds.
_LEAST_ODDS_RATIO = 1.3
# Fewer rows are an anecdote, however unlikely.
_LEAST_ROWS = 5
_MOST_STRETCHES = 3  # for each emotion; more are not worth telling
# Longer stretches are tried in so many lengths only, to keep the search linear.
_MOST_LENGTHS = 200
# With fewer periods, their usual swing cannot be told from one that stands out.
_PERIODS_FOR_SWING = 12
# The median of a squared standard normal variable.
_MEDIAN_SQUARE = 0.455


@dataclass(frozen=True)
class Contrast:
    """An emotion's share in the sets ``start:stop`` of some `Shares`, against that in the others.

    `strength` is the likelihood-ratio statistic G.
    """

    emotion: str
    start: int
    stop: int
    rows: int
    share: float
    elsewhere: float
    strength: float

    @property
    def is_rise(self) -> bool:
        return self.share > self.elsewhere


def standing_out_groups(shares: Shares) -> list[Contrast]:
    """The groups that have clearly more of an emotion than the other rows, strongest first."""
    found, rows = [], shares.rows
    least = _least_strength(len(shares) * len(shares.commonest))
    for emotion in shares.commonest:
        counts = shares.counts[:, emotion]
        strengths, inside, outside = _compare(counts, rows, counts.sum(), rows.sum())
        for at in np.flatnonzero((strengths > least) & (inside > outside)).tolist():
            figures = int(rows[at]), inside[at], outside[at], strengths[at]
            found.append(Contrast(shares.emotions[emotion], at, at + 1, *figures))
    return sorted(found, key=lambda contrast: -contrast.strength)


def standing_out_stretches(shares: Shares) -> list[Contrast]:
    """The runs of periods in which an emotion is clearly more or less common, strongest first.

    A fall is left out where another emotion's rise explains it.
    """
    found = [each for emotion in shares.commonest for each in _stretches(shares, emotion)]
    rises = [contrast for contrast in found if contrast.is_rise]
    falls = [
        fall
        for fall in found
        if not any(rise.start < fall.stop and fall.start < rise.stop for rise in rises)
    ]
    return sorted(rises + falls, key=lambda contrast: -contrast.strength)


def _stretches(shares: Shares, emotion: int) -> list[Contrast]:
    """Kulldorff's scan: take the strongest run of up to half the periods, then look again."""
    n = len(shares)
    if n < 2:
        return []
    lengths = np.unique(np.geomspace(1, (n + 1) // 2, _MOST_LENGTHS).round().astype(int))
    starts = np.concatenate([np.arange(n - length + 1) for length in lengths])
    stops = starts + lengths.repeat(n - lengths + 1)
    counts, rows = shares.counts[:, emotion].copy(), shares.rows.copy()
    least = _least_strength(len(starts) * len(shares.commonest)) * _swing(counts, rows)
    found = list[Contrast]()
    while len(starts) and len(found) < _MOST_STRETCHES:
        count_sums, row_sums = (np.append(0, values.cumsum()) for values in (counts, rows))
        sizes = row_sums[stops] - row_sums[starts]
        strengths, inside, outside = _compare(
            count_sums[stops] - count_sums[starts], sizes, count_sums[-1], row_sums[-1]
        )
        # Half the periods are as high as the other half are low. Of the two, tell the later.
        best = int(np.lexsort((starts, starts - stops, strengths.round(6)))[-1])
        if strengths[best] <= least:
            break
        start, stop = int(starts[best]), int(stops[best])
        figures = int(sizes[best]), inside[best], outside[best], strengths[best]
        found.append(Contrast(shares.emotions[emotion], start, stop, *figures))
        counts[start:stop] = rows[start:stop] = 0
        apart = (stops <= start) | (starts >= stop)
        starts, stops = starts[apart], stops[apart]
    return found


def _compare(counts: Array, rows: Array, all_counts: int, all_rows: int) -> tuple[Array, ...]:
    """G, or 0 where the difference is too small to matter, and the shares inside and outside."""
    other_counts, other_rows = all_counts - counts, all_rows - rows
    inside, outside = counts / np.maximum(rows, 1), other_counts / np.maximum(other_rows, 1)
    gain = _log_likelihood(counts, rows) + _log_likelihood(other_counts, other_rows)
    gain -= _log_likelihood(np.array(all_counts), np.array(all_rows))
    high, low = np.maximum(inside, outside), np.minimum(inside, outside)
    matters = (
        (high - low >= _LEAST_DIFFERENCE)
        & (high * (1 - low) >= _LEAST_ODDS_RATIO * low * (1 - high))
        & (np.minimum(rows, other_rows) >= _LEAST_ROWS)
    )
    return 2 * gain * matters, inside, outside


def _log_likelihood(counts: Array, rows: Array) -> Array:
    share = counts / np.maximum(rows, 1)
    likelihood: Array = xlogy(counts, share) + xlogy(rows - counts, 1 - share)
    return likelihood


def _least_strength(trials: int) -> float:
    """Bonferroni's bound on G."""
    return float(chdtri(1, _FALSE_ALARMS / max(trials, 1)))


def _swing(counts: Array, rows: Array) -> float:
    """How many times more neighbouring periods usually differ than independent rows would."""
    share = counts.sum() / rows.sum()
    if len(rows) < _PERIODS_FOR_SWING or share == 1:
        return 1
    by_chance = share * (1 - share) * (1 / rows[1:] + 1 / rows[:-1])
    return max(1, float(np.median(np.diff(counts / rows) ** 2 / by_chance)) / _MEDIAN_SQUARE)
