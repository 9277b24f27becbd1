import numpy as np
import pytest
from scipy import signal, stats

from benchmark import evaluate, speed_from_pulses
from gearbench_plugins.datasets.planetary_model import simulate
from gearbench_plugins.datasets.wt_rig import STATES

TURNS, STEPS = 128, 1024
MESH, CARRIER, SUN_FAULT = 175 / 8, 7 / 32, 25 / 8


def by_angle(state, assembly=1, envelope=False):
    """The X sensor's order spectrum, resampled by the simulated tacho alone."""
    x, _, tacho = simulate(state, assembly, 40, 170_000, seed=0)
    x = np.abs(signal.hilbert(x)) if envelope else x
    turns = np.cumsum(speed_from_pulses(tacho, 48000.0), dtype=float) / 48000
    resampled = np.interp(2 + np.arange(TURNS * STEPS) / STEPS, turns, x)
    return np.abs(np.fft.rfft(resampled - resampled.mean()))


def prominence(spectrum, order):
    at = round(order * TURNS)
    return spectrum[at] / np.median(spectrum[at - TURNS // 2 : at + TURNS // 2])


@pytest.mark.parametrize("assembly", [1, 2])
def test_mesh_harmonics_and_planet_pass_sidebands(assembly):
    spectrum = by_angle("healthy", assembly)
    for order in (MESH, 2 * MESH, 3 * MESH, MESH - 4 * CARRIER, MESH + 4 * CARRIER):
        assert prominence(spectrum, order) > 4
    assert prominence(spectrum, MESH + 3.5 * CARRIER) < 4


@pytest.mark.parametrize("state", ["broken", "root_crack", "missing_tooth"])
def test_a_damaged_tooth_puts_sidebands_at_the_sun_fault_order(state):
    def sidebands(spectrum):
        return np.mean([prominence(spectrum, k * MESH + side * SUN_FAULT) for k in (1, 2) for side in (-2, -1, 1, 2)])

    assert sidebands(by_angle(state)) > 4 > 2 > sidebands(by_angle("healthy"))


def test_strikes_show_in_the_envelope_and_the_kurtosis():
    lines = {state: prominence(by_angle(state, envelope=True), SUN_FAULT) for state in STATES}
    assert lines["missing_tooth"] > lines["broken"] > 5 > lines["healthy"]
    kurtosis = {state: stats.kurtosis(simulate(state, 1, 40, 96_000, 0)[0]) for state in STATES}
    assert max(kurtosis, key=kurtosis.get) == "missing_tooth"
    assert min(kurtosis, key=kurtosis.get) == "wear"


@pytest.mark.parametrize("speed", [20, 55])
def test_the_tacho_is_like_the_rigs(speed):
    tacho = simulate("wear", 2, speed, 96_000, 0)[2]
    assert tacho.max() == np.float32(9994.76)
    assert 0.055 < np.mean(tacho > 5000) < 0.125
    assert -2200 < np.median(tacho) < -700
    measured = speed_from_pulses(tacho, 48000.0)
    assert measured.mean() == pytest.approx(speed, rel=0.01)
    assert 2e-4 < measured.std() / speed < 5e-3


def test_a_healthy_gearbox_is_about_three_times_louder_in_one_assembly():
    first, second = (simulate("healthy", assembly, 40, 48_000, 0)[0].std() for assembly in (1, 2))
    assert first == pytest.approx(59, rel=0.2)
    assert second == pytest.approx(18, rel=0.2)


def test_it_is_neither_trivial_nor_hopeless():
    assert evaluate("spectrum_lda", protocol="random_windows", max_windows=6).accuracy > 0.9
    assert 0.3 < evaluate("micm_slr_knn", max_windows=6).accuracy < 0.9
