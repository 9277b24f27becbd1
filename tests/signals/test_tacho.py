import numpy as np
import pytest

from benchmark import GearbenchError, speed_from_pulses

RATE = 48000.0
SECONDS = np.arange(96000) / RATE


def pulses(hz, per_rev=1, width=0.1, missing=()):
    count = (np.cumsum(np.broadcast_to(hz, SECONDS.shape)) / RATE + 0.37) * per_rev
    return ((count % 1 < width) & ~np.isin(count.astype(int), missing)).astype(float)


@pytest.mark.parametrize("seed", range(12))
def test_any_count_polarity_width_and_level(seed):
    random = np.random.default_rng(seed)
    hz, per_rev, width = random.uniform(8, 55), random.choice([1, 2, 10, 60]), random.uniform(0.1, 0.9)
    signal = pulses(hz, per_rev, width) * random.choice([-1, 1]) * 10 ** random.uniform(-2, 4) + random.normal()
    speed = speed_from_pulses(signal, RATE, per_rev)
    np.testing.assert_allclose(speed, hz, rtol=0.011)
    assert speed.mean() == pytest.approx(hz, rel=2e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_very_narrow_pulses(sign):
    np.testing.assert_allclose(speed_from_pulses(sign * pulses(20, width=0.002), RATE), 20, rtol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_slow_noisy_edges_count_once(seed):
    signal = np.convolve(pulses(30), np.ones(40) / 40, "same") + np.random.default_rng(seed).normal(0, 0.06, 96000)
    np.testing.assert_allclose(speed_from_pulses(signal, RATE), 30, rtol=0.01)


@pytest.mark.parametrize("missing", [[1], [20], [20, 21], [20, 22], range(20, 30), [58]])
def test_missed_pulses_leave_no_dip(missing):
    np.testing.assert_allclose(speed_from_pulses(pulses(30, missing=list(missing)), RATE), 30, rtol=2e-3)


@pytest.mark.parametrize("offset", [200, 500, 800, 1100, 1550])
def test_a_glitch_between_pulses_is_ignored(offset):
    signal = pulses(30)
    signal[np.flatnonzero(np.diff(signal) > 0)[20] + offset] = 3
    np.testing.assert_allclose(speed_from_pulses(signal, RATE), 30, rtol=2e-3)


@pytest.mark.parametrize("per_rev", [1, 10])
def test_follows_a_run_up_with_a_missed_pulse(per_rev):
    hz = 15 + 20 * SECONDS
    inside = slice(6000, -3000)
    speed = speed_from_pulses(pulses(hz, per_rev, missing=[30]), RATE, per_rev)
    np.testing.assert_allclose(speed[inside], hz[inside], rtol=0.012)


@pytest.mark.parametrize(
    "signal",
    [np.zeros(5000), np.random.default_rng(0).normal(size=50000), np.arange(5000) > 2500, np.full(5000, np.nan)],
    ids=["flat", "noise", "one step", "nan"],
)
def test_no_pulses_is_an_error(signal):
    with pytest.raises(GearbenchError, match="no pulses"):
        speed_from_pulses(signal, RATE)
