"""Tells time and index columns from signals, and takes the sample rate from them."""

import re
from dataclasses import dataclass, replace

import numpy as np

from benchmark.files.contents import Channel, Contents, Unreadable

_TIME = re.compile(r"(?<![a-z])(time ?(stamp)?|date ?time|zeit|temps|tiempo|elapsed)(?![a-z])|时间|^x_value$")
_WHOLLY_TIME = re.compile(r"(x\W*)?(time[ _]?(stamp)?|date[ _]?time|zeit|temps|tiempo|时间)([ _]?(s|sec|ms|us))?")
_INDEX = re.compile(r"index|idx|id|row|#|no\.?|n|unnamed: 0|samples?[ _]?(no\.?|number|index)?")
_SECONDS = {"s": 1.0, "sec": 1.0, "second": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
_SECONDS |= {"msec": 1e-3, "milliseconds": 1e-3, "microseconds": 1e-6, "min": 60.0}
_SLOWEST_UNSTATED_HZ = 100  # below this, a time column without a unit may be in milliseconds
_SHORTEST_LONE_CLOCK = 32


@dataclass
class _Steps:
    falls: int = 0
    gaps: int = 0
    count: int = 0  # of regular steps
    span: float = 0.0  # their sum
    resolution: float = 0.0


def without_clocks(contents: Contents) -> Contents:
    channels = contents.channels
    if len(channels) == 1 and channels[0].length < _SHORTEST_LONE_CLOCK:
        return contents
    clocks = [at for at, channel in enumerate(channels) if _is_clock(channel)]
    if not clocks:
        return contents
    # As in hours, minutes, seconds, microseconds: whole numbers that barely change, before the running column.
    parts = [at for at in range(clocks[-1]) if at not in clocks]
    if not all(_is_clock_part(channels[at]) for at in parts):
        parts = []
    signals = [channel for at, channel in enumerate(channels) if at not in clocks + parts]
    if not signals:
        raise Unreadable("it holds only a time or index column. Export the signals too")
    for at, one in enumerate(signals):
        if not one.named and re.fullmatch(r"ch\d+", one.name):  # so that the name means the same in every format
            one.name = f"ch{at}"
    dropped = ", ".join(
        channels[at].name if channels[at].named else f"column {at + 1}" for at in sorted(clocks + parts)
    )
    result = replace(contents, channels=signals, notes=[*contents.notes, f"Time or index, not signals: {dropped}."])
    for at in clocks:
        steps, last = _steps(channels[at]), channels[at].length - 1
        result.span = channels[at].read(0, 1).item(), channels[at].read(last, last + 1).item()
        result.gaps = max(result.gaps, steps.gaps + (0 if parts else steps.falls))
        if rate := _rate(channels[at], steps, after_seconds=len(parts) >= 3):
            if contents.sample_rate and abs(rate / contents.sample_rate - 1) > 0.01:
                raise Unreadable(
                    f"it states {contents.sample_rate:g} Hz, but its column {channels[at].name} gives {rate:g} Hz. "
                    "Remove the wrong one"
                )
            result.channels = [replace(one, sample_rate=one.sample_rate or rate) for one in signals]
    return result


def _short_name(channel: Channel) -> str:
    """Without the struct that it lies in."""
    return re.sub(r"^(\w+\.)+(?=\w)", "", channel.name.casefold())


def _is_clock(channel: Channel) -> bool:
    name = _short_name(channel)
    if channel.named and (_WHOLLY_TIME.fullmatch(name) or name == "index"):
        return True
    steps = np.diff(channel.read(0, 1 << 16))
    rises, falls = np.sum(steps > 0), np.sum(steps < 0)
    hinted = channel.named and (_TIME.search(name) or _INDEX.fullmatch(name) or name == "t")
    # No vibration only rises. A clock may wrap round now and then, and a pulse train falls as often as it rises.
    return bool(rises >= (1 if hinted else 7) and falls * 50 <= rises)


def _is_clock_part(channel: Channel) -> bool:
    head = channel.read(0, 1 << 16)
    return bool((head == np.rint(head)).all() and np.mean(np.diff(head) != 0) < 0.02 and np.sum(np.diff(head) < 0) < 3)


def _steps(channel: Channel) -> _Steps:
    found, last = _Steps(), np.empty(0)
    for block in channel.blocks():
        times, last = np.concatenate([last, block]), block[-1:]
        steps = np.diff(times)
        found.falls += int(np.sum(steps < 0))
        steps, digit = steps[steps >= 0], _last_digit(times)[1:][steps >= 0]
        if len(steps):
            # Rounded times make steps uneven, by as much as the last printed digit.
            low, high = np.percentile(steps, [1, 99])
            rounding = max(high - low, np.median(steps[steps > 0]) if low == 0 < steps.max() else 0)
            regular = steps <= 1.5 * np.median(steps) + 1.01 * np.maximum(rounding, digit)
            found.gaps += int(np.sum(~regular))
            found.count += int(regular.sum())
            found.span += float(steps[regular].sum())
            found.resolution = max(found.resolution, float(rounding))
    return found


def _last_digit(times: np.ndarray) -> np.ndarray:
    """The precision of times that were kept to few significant digits, which worsens as they grow."""
    with np.errstate(invalid="ignore", over="ignore"):
        if np.array_equal(times, times.astype(np.float32)) and not np.array_equal(times, np.rint(times)):
            return np.spacing(np.abs(times).astype(np.float32))
        decade = 10 ** np.floor(np.log10(np.maximum(np.abs(times), 1e-30)))
        for digit in (decade * 1e-4, decade * 1e-5, decade * 1e-6):
            if np.allclose(times / digit, np.rint(times / digit), rtol=0, atol=1e-6):
                return digit
    return np.zeros(len(times))


def _rate(channel: Channel, steps: _Steps, after_seconds: bool) -> float | None:
    name = _short_name(channel)
    if not steps.span or (channel.named and _INDEX.fullmatch(name)):
        return None
    unit = _SECONDS.get((channel.unit or re.split(r"[\W_]", name)[-1]).casefold())
    if unit is None and after_seconds and not channel.named and steps.span >= steps.count:
        unit = 1e-6
    rate = steps.count / steps.span / (unit or 1.0)
    # Any column that only rises, such as a temperature, looks like a clock; only a named or an even one gives a rate.
    believable = unit or _TIME.search(name) or name == "t" or not channel.named
    if not believable or (unit is None and rate < _SLOWEST_UNSTATED_HZ):
        return None
    tolerance = rate * max(steps.resolution / steps.span, 1e-9)
    return next(short for digits in range(1, 18) if abs((short := float(f"{rate:.{digits}g}")) - rate) <= tolerance)
