import json
from pathlib import Path

import pytest

from benchmark import GearbenchError, evaluate
from benchmark.results.store import Store
from benchmark.results.tables import build_tables
from toys import QUICK, Toy


def tables():
    return build_tables(Store("results").runs())


def run(data=None, protocol=None, **settings):
    return evaluate(QUICK, data or Toy(), protocol, results="results", **settings)


def test_a_table_holds_only_the_same_data_and_folds_whatever_they_are_called():
    class Renamed(Toy):
        pass

    run()
    run(Renamed(), classifier="knn")
    assert [len(table.rows) for table in tables()] == [2]
    run(Toy(noise=2))
    run(protocol="unseen_load")
    run(snr_db=0)
    run(protocol="random_windows")
    run(protocol={"name": "random_windows", "seed": 1})
    assert sorted(len(table.rows) for table in tables()) == [1, 1, 1, 1, 1, 2]


def test_a_row_shows_its_newest_revision_alone():
    run(name="mine", repeats=2)
    run(name="mine", classifier="chance")
    [row] = tables()[0].rows
    assert (len(row.runs), row.accuracy < 0.5) == (1, True)
    run(name="mine")
    [row] = tables()[0].rows
    assert (len(row.runs), row.accuracy) == (2, 1)


@pytest.mark.parametrize("name", ["record.json", "predictions.npz"])
def test_a_damaged_run_hides_no_other_and_is_run_again(name, capfd):
    run(repeats=2)
    damaged = next(Path("results").rglob(name))
    damaged.write_bytes(damaged.read_bytes()[:40])
    assert len(Store("results").runs()) == 1
    assert "Skipping the damaged run" in capfd.readouterr().err
    run(repeats=2)
    assert len(Store("results").runs()) == 2


def test_a_newer_format_is_refused_and_left_alone():
    run()
    path = next(Path("results").rglob("record.json"))
    path.write_text(json.dumps({"format": 99}))
    with pytest.raises(GearbenchError, match="newer Gearbench"):
        run()
    assert json.loads(path.read_text()) == {"format": 99}


def test_a_stored_run_of_each_format_still_opens_whole():
    """Never write these again: they stand for users' results."""
    [table] = build_tables(Store(Path(__file__).with_name("stored")).runs())
    [row] = table.rows
    assert (row.name, row.accuracy, len(row.record.tuning)) == ("spectrum_lda [tuned, 2 trials]", 0.375, 2)
    assert row.predictions[0].probabilities.shape == (40, 5)
