import os

import numpy as np
import pytest

from benchmark import cached_parse
from benchmark.storage import CacheFolder, atomic_write


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "out" / "file"
    with atomic_write(path) as stream:
        stream.write(b"old")
    with pytest.raises(RuntimeError), atomic_write(path) as stream:
        stream.write(b"new")
        raise RuntimeError
    assert [other.read_bytes() for other in path.parent.iterdir()] == [b"old"]


def test_the_cache_evicts_the_least_recently_used(monkeypatch):
    monkeypatch.setenv("GEARBENCH_CACHE_GB", "3.5e-6")
    cache = CacheFolder("test")
    for age, key in enumerate("abc"):
        cache.write(key, lambda stream: stream.write(bytes(1000)))
        os.utime(cache.folder / key, (age, age))
    assert cache.read("a", lambda path: path.read_bytes())
    cache.write("d", lambda stream: stream.write(bytes(1000)))
    assert sorted(path.name for path in cache.folder.iterdir()) == ["a", "c", "d"]


def test_parsing_is_cached_until_the_file_changes_or_the_entry_is_damaged(tmp_path, monkeypatch):
    path, calls = tmp_path / "numbers.txt", []

    def parse(path):
        calls.append(path)
        return np.loadtxt(path)

    path.write_text("1 2")
    assert cached_parse(path, parse).tolist() == cached_parse(path, parse).tolist() == [1, 2]
    assert len(calls) == 1
    path.write_text("3 45")
    assert cached_parse(path, parse).tolist() == [3, 45]
    for entry in (tmp_path / "cache" / "recordings").iterdir():
        entry.write_bytes(entry.read_bytes()[:-3])
    assert cached_parse(path, parse).tolist() == [3, 45]
    monkeypatch.setenv("GEARBENCH_CACHE", str(path / "cannot be a folder"))
    assert cached_parse(path, parse).tolist() == [3, 45]
