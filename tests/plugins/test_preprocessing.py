import numpy as np
import pytest
from scipy import ndimage, signal

from benchmark import GearbenchError, Windows, create
from toys import random_windows


@pytest.mark.parametrize("noise", [5, 50, 0.01])
def test_kalman_matches_the_textbook_recursion(noise):
    windows = random_windows(2)
    expected = windows.signals.astype(float)
    for series in expected.reshape(-1, 500):
        variance = noise
        for step in range(1, 500):
            gain = (variance + 0.1) / (variance + 0.1 + noise)
            series[step] = series[step - 1] + gain * (series[step] - series[step - 1])
            variance = (1 - gain) * (variance + 0.1)
    filtered = create("preprocessing", "kalman", measurement_noise=noise).transform(windows)
    np.testing.assert_allclose(filtered.signals, expected, atol=1e-5)


def test_scalers_use_the_training_windows_alone():
    train, test = random_windows(700), random_windows(seed=1)
    known = train.signals.astype(float)
    low, high, mean, deviation = (f(known, axis=(0, 2))[:, None] for f in (np.min, np.max, np.mean, np.std))
    for name, expected in [
        ("zscore", (test.signals - mean) / deviation),
        ("minmax", (test.signals - low) / (high - low)),
    ]:
        np.testing.assert_allclose(
            create("preprocessing", name).fit(train).transform(test).signals, expected, atol=1e-5
        )


@pytest.mark.parametrize("order", [2, 6, 8, 10, 16])
@pytest.mark.parametrize("rate", [4000.0, 66666.7])
def test_closed_loop_matches_scipy_at_each_windows_own_speed(order, rate):
    speeds = np.linspace(5, 55, 6)
    windows = random_windows(sample_rate=rate, speed=speeds, mesh_orders=[21.875, 2], roles=["tacho", "vibration"])
    filtered = create("preprocessing", "closed_loop", order=order).transform(windows)
    np.testing.assert_array_equal(filtered.signals[:, 0], windows.signals[:, 0])
    for ours, raw, mesh in zip(filtered.signals[:, 1], windows.signals[:, 1], 21.875 * speeds, strict=True):
        sections = signal.butter(order // 2, [mesh / 2, min(3.5 * mesh, 0.475 * rate)], "band", fs=rate, output="sos")
        np.testing.assert_allclose(ours, signal.sosfiltfilt(sections, raw.astype(float)), atol=2e-5)


def test_closed_loop_cleans_and_smooths_the_speed_of_every_block():
    speed = 30 + np.random.default_rng(0).normal(0, 0.1, (600, 500)).astype(np.float32)
    speed[:, 100] = 90
    ours = create("preprocessing", "closed_loop").transform(random_windows(600, speed=speed, mesh_orders=[20])).speed
    mean = speed.mean(axis=1, keepdims=True, dtype=float)
    cleaned = np.where(np.abs(speed - mean) > 3 * speed.std(axis=1, keepdims=True), mean, speed)
    np.testing.assert_allclose(ours, ndimage.gaussian_filter1d(cleaned, 10, radius=50, mode="nearest"), atol=1e-5)


@pytest.mark.parametrize("speed", [0, 1000])
def test_closed_loop_refuses_a_band_that_cannot_exist(speed):
    with pytest.raises(GearbenchError, match=f"no band to keep at a shaft speed of {speed} Hz"):
        create("preprocessing", "closed_loop").transform(random_windows(speed=speed, mesh_orders=[20]))


def test_shorten_keeps_low_tones_and_drops_those_that_would_alias():
    samples = np.arange(4000)
    low = np.sin(0.05 * samples)
    windows = Windows((low + np.sin(2.5 * samples))[None, None], 1000.0, speed=samples[None])
    short = create("preprocessing", "shorten", samples=500, decimate=4).transform(windows)
    assert (short.shape, short.sample_rate, short.speed[0, -1]) == ((1, 1, 500), 250, 1996)
    np.testing.assert_allclose(short.signals[0, 0, 20:-20], low[80:1920:4], atol=0.01)
