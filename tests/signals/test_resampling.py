import numpy as np
import pytest

from benchmark.signals.resampling import Resampled


@pytest.mark.parametrize("low_pass", [False, True])
@pytest.mark.parametrize(("rate", "target"), [(48000, 12000), (44100, 12800), (12000, 200_000 / 3), (12000, 12000)])
def test_a_tone_keeps_its_size_and_frequency_and_any_stretch_matches_the_whole(rate, target, low_pass):
    tone = np.sin(2 * np.pi * 3000 * np.arange(rate) / rate)
    resampled = Resampled(lambda start, stop: tone[start:stop], rate, rate, target, low_pass)
    whole = resampled[0 : resampled.length]
    assert len(whole) == resampled.length > 0.95 * target
    phase = 2 * np.pi * 3000 * np.arange(len(whole)) / target
    basis = np.c_[np.sin(phase), np.cos(phase)]
    weights = np.linalg.lstsq(basis, whole)[0]
    assert np.hypot(*weights) == pytest.approx(1, abs=1e-6)
    np.testing.assert_allclose(whole, basis @ weights, atol=1e-6)
    for start in np.random.default_rng(0).integers(0, len(whole), 10):
        np.testing.assert_allclose(resampled[start : start + 500], whole[start : start + 500], atol=1e-12)
