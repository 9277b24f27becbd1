"""Looks through a whole file for what would spoil a result."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from benchmark.errors import GearbenchError
from benchmark.files.contents import Channel
from benchmark.signals.tacho import speed_from_pulses

_CLIPPED_SHARE = 0.002
_PULSE_SAMPLES = 1 << 19


@dataclass(frozen=True)
class Findings:
    missing: int  # samples that are NaN or infinite
    flat: bool
    clipped: bool
    #: Pulses a sample, if it is a train of pulses.
    pulse_rate: float | None


def examine(channel: Channel) -> Findings:
    missing, extremes = 0, []
    for block in channel.blocks():
        finite = block[np.isfinite(block)]
        missing += len(block) - len(finite)
        extremes += [(value, np.sum(finite == value)) for value in (finite.min(), finite.max())] if len(finite) else []
    values = [value for value, _ in extremes] or [0.0]
    at_rail = max(sum(count for value, count in extremes if value == rail) for rail in (min(values), max(values)))
    flat = min(values) == max(values)
    pulse_rate = None if flat or missing else _pulse_rate(channel.read(0, _PULSE_SAMPLES))
    clipped = not flat and not pulse_rate and at_rail > max(4, _CLIPPED_SHARE * channel.length)
    return Findings(missing, flat, bool(clipped), pulse_rate)


def _pulse_rate(samples: np.ndarray) -> float | None:
    """A tacho rests at two levels, jumps between them at regular times, and does not ring as an impact does."""
    low, high = np.percentile(samples, [0.05, 99.95])
    level = (samples - low) / ((high - low) or 1)
    between = np.mean((level > 0.3) & (level < 0.7))
    if between < 0.25 * min(np.mean(level >= 0.7), np.mean(level <= 0.3)):
        with suppress(GearbenchError):
            return float(np.median(speed_from_pulses(samples, 1.0)))
    return None
