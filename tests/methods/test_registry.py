import json
import sys

import pytest

from benchmark.methods import registry
from toys import TOY

ENTRY_POINTS = """\
[benchmark.features]
peak = outside:Peak
broken = outside.broken:Broken
heavy = outside.broken:Broken [gpu]
level = outside:Peak
[benchmark.methods]
peaky = outside:peaky.yaml
"""


@pytest.fixture(autouse=True)
def outside_package(tmp_path, monkeypatch):
    """Someone else's package, as pip would have installed it."""
    files = {
        "outside/__init__.py": "from toys import Bands\nclass Peak(Bands):\n    'A stranger feature.'\n",
        "outside/broken.py": "raise RuntimeError('no licence server')",
        "outside/peaky.yaml": "description: A stranger method\nfeatures: peak\nclassifier: knn\n",
        "outside-1.0.dist-info/METADATA": 'Name: outside\nVersion: 1.0\nRequires-Dist: not-there>=2; extra == "gpu"\n',
        "outside-1.0.dist-info/entry_points.txt": ENTRY_POINTS,
    }
    for name, text in files.items():
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path / "site")
    caches = registry.installed, registry._all_entry_points
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()
    sys.modules.pop("outside", None)


def test_list_shows_outside_plugins_without_importing_them(cli):
    listed = " ".join(cli("list").out.split())
    assert "outside" not in sys.modules
    assert "A stranger feature." in listed and "peaky A stranger method" in listed
    assert '[not installed] heavy needs a package that is not installed. Run: pip install "not-there>=2"' in listed
    assert "by both gearbench and outside" in listed


def test_a_missing_extra_is_skipped_with_its_install_command(cli):
    done = cli(f"dataset={TOY}", "method=glob(peak*)", "features=heavy,peak")
    assert done.status == 0
    assert 'pip install "not-there>=2"' in done.out


def test_a_broken_or_doubled_plugin_harms_no_other(cli):
    assert cli(f"dataset={TOY}", "method=peaky", "features=broken,level,peak").status == 1
    rows = {row["method"]: row for row in json.loads(cli("leaderboard", "--format", "json").out)}
    assert rows["peaky"]["accuracy"] == 1
    assert "no licence server" in rows["peaky (features=broken)"]["reason"]
    assert "by both gearbench and outside" in rows["peaky (features=level)"]["reason"]
