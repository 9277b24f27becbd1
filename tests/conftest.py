import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmark.cli import main


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own cache and working folder."""
    monkeypatch.setenv("GEARBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(monkeypatch, capfd):
    """Runs the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["benchmark", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capfd.readouterr()
        assert "Traceback" not in err
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run


_DATA = Path(os.environ.get("GEARBENCH_DATA", "no data")).resolve()


@pytest.fixture
def real_data(monkeypatch):
    """The folder of a real dataset, or a skip."""

    def folder(name):
        if not (_DATA / name).is_dir():
            pytest.skip(f"$GEARBENCH_DATA/{name} is not there")
        monkeypatch.setenv("GEARBENCH_DATA", str(_DATA))
        return _DATA / name

    return folder
