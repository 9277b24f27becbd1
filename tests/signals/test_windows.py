import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from benchmark import GearbenchError, Windows, load_method
from toys import random_windows


@pytest.mark.parametrize("speed", [30.0, np.arange(1.0, 5), np.arange(1.0, 11), np.arange(1.0, 41).reshape(4, 10)])
def test_speed_is_one_value_one_a_window_or_one_a_sample(speed):
    windows = Windows(np.zeros((4, 2, 10)), 100.0, speed=speed)
    expected = np.broadcast_to(speed[:, None] if np.shape(speed) == (4,) else speed, (4, 10))
    np.testing.assert_array_equal(windows.speed, expected)
    np.testing.assert_array_equal(windows[[3, 1]].speed, expected[[3, 1]])


def test_indexing_keeps_the_context():
    windows = random_windows(speed=30, mesh_orders=[21.875], roles=["tacho", "vibration"])
    for key, count in [(2, 1), (slice(1, 4), 3), (np.arange(6) % 2 == 0, 3), (([0, 5], ...), 2)]:
        part = windows[key]
        assert (part.shape, part.mesh_orders, part.roles) == ((count, 2, 500), (21.875,), ("tacho", "vibration"))
    assert np.asarray(windows).dtype == np.float32
    np.testing.assert_array_equal(windows.vibration[:, 0], windows[:, 1])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"signals": np.zeros((3, 10))}, "window, channel, sample"),
        ({"signals": np.full((3, 1, 10), np.nan)}, "NaN"),
        ({"sample_rate": 0}, "sample_rate=0"),
        ({"speed": [1, 2]}, "speed has shape"),
        ({"speed": -1}, "negative"),
        ({"roles": ["tach"]}, "Did you mean 'tacho'"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(GearbenchError, match=message):
        Windows(**{"signals": np.zeros((3, 1, 10)), "sample_rate": 1.0} | changes)


@pytest.mark.parametrize("method", ["micm_slr_knn", "lda_ensemble"])
def test_methods_work_in_scikit_learns_cross_validation(method):
    windows = random_windows(60, speed=np.linspace(20, 30, 60), mesh_orders=[20])
    labels = np.arange(60) % 2
    windows.signals[labels == 1] *= 5
    assert cross_val_score(load_method(method), windows, labels, cv=2, error_score="raise").min() > 0.8
